//! Which function a call reaches.
//!
//! Each method has a table of what it is in each class, by tag. An object thus needs no address of a table, only its tag.
//! Where all the classes that a receiver may have agree, the call is direct (class hierarchy analysis, after Dean, Grove and Chambers).

use std::ops::Range;

use rustc_hash::FxHashMap;
use sysyc_middle::ir::{FuncId, GlobalId, Linkage, Piece, Symbol};

use super::Lowering;
use crate::typed::{ClassId, MethodId};

/// What a function is made for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    /// `main`, which starts and ends the runtime.
    Entry,
    /// `(new Main).main()`
    Program,
    /// Takes a site, and makes an object.
    New(ClassId),
    /// Gives the attributes of a class their values, after those of its ancestors.
    Initialise(ClassId),
    Method(MethodId),
}

/// What each class may do in its own way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Selector {
    /// `new SELF_TYPE`
    New,
    /// A method that overrides none, and all that override it.
    Method(MethodId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Function(FuncId),
    /// What the table has for some object that conforms to the class.
    Table(Selector, ClassId),
}

#[derive(Default)]
pub(super) struct Tables {
    columns: FxHashMap<Selector, Column>,
    targets: FxHashMap<(Selector, ClassId), Option<Target>>,
}

struct Column {
    first_tag: u32,
    routines: Vec<Routine>,
    /// It is made when some call needs it.
    global: Option<GlobalId>,
}

impl Column {
    fn part(&self, tags: Range<u32>) -> Range<usize> {
        (tags.start - self.first_tag) as usize..(tags.end - self.first_tag) as usize
    }
}

impl Lowering<'_> {
    /// What `selector` means for an object that conforms to `class`, if there can be one.
    pub(super) fn target(&mut self, selector: Selector, class: ClassId) -> Option<Target> {
        if let Some(&known) = self.tables.targets.get(&(selector, class)) {
            return known;
        }
        let target = match *self.routines(selector, class) {
            [] => None,
            [first, ref others @ ..] if others.iter().all(|&it| it == first) => {
                Some(Target::Function(self.function(first)))
            }
            _ => Some(Target::Table(selector, class)),
        };
        self.tables.targets.insert((selector, class), target);
        target
    }

    /// The routine for each tag that conforms to `class`.
    pub(super) fn routines(&mut self, selector: Selector, class: ClassId) -> &[Routine] {
        let tags = self.layout.tags(self.program, class);
        let column = self.column(selector);
        &column.routines[column.part(tags)]
    }

    /// The table of `selector`, and the index at which the entries for `class` start.
    pub(super) fn dispatch_table(
        &mut self,
        selector: Selector,
        class: ClassId,
    ) -> (GlobalId, usize) {
        let tags = self.layout.tags(self.program, class);
        let column = self.column(selector);
        let start = column.part(tags).start;
        if let Some(global) = column.global {
            return (global, start);
        }
        let mut entries = Vec::new();
        for routine in column.routines.clone() {
            // `self` is never an `Int`, a `Bool` or a `String` where `new SELF_TYPE` can stand.
            entries.push(match routine {
                Routine::New(class) if class.is_value() => Piece::Bytes(0_u64.to_le_bytes().into()),
                _ => {
                    let id = self.function(routine);
                    self.module.set_linkage(id, Linkage::Local);
                    Piece::Address(Symbol::Function(id), 0)
                }
            });
        }
        let name = match selector {
            Selector::New => "new",
            Selector::Method(id) => self.program.methods[id].name,
        };
        let global = self.table(&format!("table.{name}"), entries);
        self.column(selector).global = Some(global);
        (global, start)
    }

    fn column(&mut self, selector: Selector) -> &mut Column {
        let (program, layout) = (self.program, &self.layout);
        self.tables.columns.entry(selector).or_insert_with(|| {
            let Selector::Method(root) = selector else {
                let routines = layout.tagged.iter().map(|&it| Routine::New(it)).collect();
                return Column {
                    first_tag: 0,
                    routines,
                    global: None,
                };
            };
            let tags_of = |method: MethodId| layout.tags(program, program.methods[method].owner);
            let tags = tags_of(root);
            let mut column = Column {
                first_tag: tags.start,
                routines: vec![Routine::Method(root); tags.len()],
                global: None,
            };
            // A class comes after its ancestors, so the nearest definition is written last.
            for &method in &program.methods[root].overriders {
                let part = column.part(tags_of(method));
                column.routines[part].fill(Routine::Method(method));
            }
            column
        })
    }
}
