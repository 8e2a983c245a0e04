//! Puts the classes into one tree under `Object`, and numbers them in its preorder.

use rustc_hash::FxHashMap;
use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::ir::Span;

use super::{Checker, SELF_TYPE};
use crate::syntax::ast;
use crate::typed::{Class, ClassId};

/// In the order of their numbers. All but the first inherit from that.
const BASIC: [&str; 5] = ["Object", "Int", "Bool", "String", "IO"];

impl<'c, 'a> Checker<'c, 'a> {
    /// Gives the classes that are written in the program, in the order of their numbers, if they make a tree.
    pub(super) fn arrange_classes(&mut self) -> Option<Vec<(ClassId, &'c ast::Class<'a>)>> {
        let (mut by_name, mut is_sound) = (FxHashMap::default(), true);
        let mut children: FxHashMap<&str, Vec<&ast::Class<'a>>> = FxHashMap::default();
        for class in &self.ast.classes {
            let name = class.name;
            if BASIC.contains(&name.text) || name.text == SELF_TYPE {
                self.error(
                    name.span,
                    format!(
                        "`{}` is part of the language, and cannot be defined",
                        name.text
                    ),
                );
            } else if let Some(first) = by_name
                .get(name.text)
                .map(|it: &&ast::Class<'a>| it.name.span)
            {
                self.report_twice("the class", name, first);
            } else {
                by_name.insert(name.text, class);
                children
                    .entry(class.parent.map_or(BASIC[0], |it| it.text))
                    .or_default()
                    .push(class);
            }
        }
        for parent in self.ast.classes.iter().filter_map(|it| it.parent) {
            if BASIC[1..4].contains(&parent.text) || parent.text == SELF_TYPE {
                self.error(
                    parent.span,
                    format!("no class can inherit from `{}`", parent.text),
                );
            } else if !BASIC.contains(&parent.text) && !by_name.contains_key(parent.text) {
                let message = format!("there is no class `{}` to inherit from", parent.text);
                self.report_unknown(message, parent, |_| {
                    by_name.keys().copied().chain(BASIC).collect()
                });
            } else {
                continue;
            }
            is_sound = false;
        }
        is_sound.then_some(())?;

        for (position, name) in BASIC.into_iter().enumerate() {
            let id = self.add_class(
                name,
                Span::default(),
                (position > 0).then_some(ClassId::OBJECT),
            );
            self.program.classes[id].is_made = id != ClassId::IO;
        }
        let mut written = Vec::new();
        let mut below = |name: &str, id: ClassId| {
            children
                .remove(name)
                .into_iter()
                .flatten()
                .rev()
                .map(move |it| (it, id))
        };
        // `IO` is the last basic class, so its descendants come next.
        let mut open: Vec<_> = below(BASIC[0], ClassId::OBJECT).collect();
        open.extend(below(BASIC[4], ClassId::IO));
        while let Some((class, parent)) = open.pop() {
            let id = self.add_class(class.name.text, class.name.span, Some(parent));
            open.extend(below(class.name.text, id));
            written.push((id, class));
        }
        let classes = &mut self.program.classes;
        for id in classes.keys().rev() {
            if let Some(parent) = classes[id].parent {
                classes[parent].end = classes[parent].end.max(classes[id].end);
            }
        }
        (!self.report_cycles(&by_name)).then_some(written)
    }

    fn add_class(&mut self, name: &'a str, span: Span, parent: Option<ClassId>) -> ClassId {
        let end = self.program.classes.len() as u32 + 1;
        let id = self.program.classes.push(Class {
            name,
            span,
            parent,
            end,
            attributes: Vec::new(),
            is_made: false,
        });
        self.classes.insert(name, id);
        id
    }

    /// Reports each cycle once, and says whether there is any. The classes that got no number are in one, or below one.
    fn report_cycles(&mut self, by_name: &FxHashMap<&str, &ast::Class<'a>>) -> bool {
        let mut walk_of: FxHashMap<&str, usize> = FxHashMap::default();
        for (walk, start) in self.ast.classes.iter().enumerate() {
            let mut next = by_name
                .get(start.name.text)
                .filter(|it| !self.classes.contains_key(it.name.text));
            while let Some((class, parent)) = next.and_then(|it| Some((it, it.parent?))) {
                match walk_of.get(class.name.text) {
                    Some(&earlier) if earlier == walk => {
                        let error = Diagnostic::new(
                            Code::CoolMeaning,
                            format!("`{}` inherits from itself", class.name.text),
                        );
                        self.report(error.label(parent.span, "by way of this"));
                        break;
                    }
                    Some(_) => break,
                    None => _ = walk_of.insert(class.name.text, walk),
                }
                next = by_name.get(parent.text);
            }
        }
        !walk_of.is_empty()
    }
}
