//! Symbols: how the declarations of one name add up, and which of them define it (C17 6.2.2, 6.7.4, 6.9).
//!
//! Whether a tentative definition or an inline one counts is known only at the end of the unit.

use rustc_hash::FxHashMap;
use sysyc_frontend::limits::MAX_OBJECT_BYTES;
use sysyc_middle::ir::Inlining;

use super::declaration::Entity;
use super::{Checked, Checker, Meaning};
use crate::options::Standard;
use crate::syntax::ast::{self, Name, Storage};
use crate::typed::*;
use crate::types::{Length, Qualifiers, Type};

/// As in gcc, these are known by name, since the C library does not mark them.
const RETURNING_TWICE: [&str; 5] = ["setjmp", "sigsetjmp", "savectx", "vfork", "getcontext"];

/// What the declarations of a symbol have said so far, beyond what the lowering needs.
#[derive(Clone, Default)]
pub(super) struct History {
    pub(super) defined_at: Option<Site>,
    pub(super) is_tentative: bool,
    /// Whether only a call has declared it.
    pub(super) is_implicit: bool,
    pub(super) is_literal: bool,
    pub(super) is_string: bool,
    alias: Option<String>,
    /// Whether `inline` means for it what it did before C99.
    is_gnu_inline: bool,
    /// Whether a declaration had `inline` without `extern`, and whether one had anything else.
    has_plain_inline: bool,
    has_other_declaration: bool,
    /// Whether its definition is `extern inline`.
    pub(super) is_extern_inline: bool,
}

impl History {
    /// Whether the body only stands in for a definition elsewhere.
    pub(super) fn is_only_inline(&self) -> bool {
        if self.is_gnu_inline {
            self.is_extern_inline && !self.has_plain_inline
        } else {
            !self.has_other_declaration
        }
    }
}

impl Checker<'_, '_> {
    /// Declares a name with linkage, as the symbol that its other declarations have made if there is one.
    pub(super) fn link(
        &mut self,
        name: Name,
        ty: Type,
        storage: Option<Storage>,
    ) -> Checked<SymbolId> {
        let text = self.text(name.spelling);
        let Some(&id) = self.linked.get(&name.spelling) else {
            let id = self.add_symbol(text, ty);
            self.symbols[id].is_public = storage != Some(Storage::Static);
            self.symbols[id].properties.returns_twice =
                RETURNING_TWICE.contains(&text.trim_start_matches('_'));
            self.declare(name, Meaning::Symbol(id))?;
            self.linked.insert(name.spelling, id);
            return Ok(id);
        };
        let (known, first) = (self.symbols[id].ty, Some(self.symbols[id].site));
        // The calls so far keep the type that they assumed.
        let was_guessed =
            std::mem::take(&mut self.histories[id].is_implicit) && self.types.is_function(ty);
        let Some(composite) = (if was_guessed {
            Some(ty)
        } else {
            self.types.composite(known, ty)
        }) else {
            let message = format!(
                "`{text}` is declared as {}, but was {}",
                self.show(ty),
                self.show(known)
            );
            return self.fail_beside(message, first, "first declared here");
        };
        let is_public = self.symbols[id].is_public;
        let conflicts = match storage {
            Some(Storage::Static) => is_public,
            None => !is_public && !self.types.is_function(ty),
            _ => false,
        };
        if conflicts {
            let message = format!("`{text}` is declared both with and without `static`");
            return self.fail_beside(message, first, "first declared here");
        }
        self.symbols[id].ty = composite;
        self.declare(name, Meaning::Symbol(id))?;
        Ok(id)
    }

    pub(super) fn declare_linked(&mut self, entity: Entity<'_>) -> Checked<SymbolId> {
        let storage = entity.specifiers.storage;
        if matches!(storage, Some(Storage::Auto | Storage::Register)) {
            return self.fail("only a variable in a function can be `auto` or `register`");
        }
        if self.types.is_variably_modified(entity.ty) {
            return self.fail("a name with linkage cannot have a variable length");
        }
        let known = self
            .linked
            .get(&entity.name.spelling)
            .map(|&it| &self.symbols[it]);
        if let Some(known) =
            known.filter(|it| it.properties.is_thread_local != entity.specifiers.is_thread_local)
        {
            let message = "this is thread-local in only one of its declarations";
            return self.fail_beside(message, Some(known.site), "first declared here");
        }
        let id = self.link(entity.name, entity.ty, storage)?;
        self.describe(id, entity)?;
        Ok(id)
    }

    pub(super) fn declare_function(&mut self, entity: Entity<'_>) -> Checked<SymbolId> {
        let (specifiers, is_at_file_scope) = (entity.specifiers, self.names.is_at_file_scope());
        if specifiers.storage == Some(Storage::Static) && !is_at_file_scope {
            return self.fail("a function cannot be declared `static` inside another");
        }
        if specifiers.is_thread_local {
            return self.fail("a function cannot be thread-local");
        }
        let is_gnu_inline = entity.attributes.is_gnu_inline
            || self.options.gnu89_inline
            || self.options.standard == Standard::C89;
        let id = self.declare_linked(entity)?;
        let history = &mut self.histories[id];
        history.is_gnu_inline |= is_gnu_inline;
        if specifiers.is_inline && specifiers.storage.is_none() {
            history.has_plain_inline = true;
        } else {
            history.has_other_declaration |= is_at_file_scope;
        }
        Ok(id)
    }

    pub(super) fn declare_static_local(&mut self, entity: Entity<'_>) -> Checked<SymbolId> {
        let name = format!("{}.{}", self.body.name, self.text(entity.name.spelling));
        let id = self.add_symbol(name, entity.ty);
        self.declare(entity.name, Meaning::Symbol(id))?;
        self.describe(id, entity)?;
        Ok(id)
    }

    /// Adds what one declaration says to what is known of a symbol.
    fn describe(&mut self, id: SymbolId, entity: Entity<'_>) -> Checked<()> {
        let (symbol, new) = (&mut self.symbols[id], entity.attributes.properties);
        if let Some(name) = entity.link_name {
            name.clone_into(&mut symbol.name);
        }
        let known = &mut symbol.properties;
        known.is_read_only =
            symbol.ty.has(Qualifiers::CONST) && !symbol.ty.has(Qualifiers::VOLATILE);
        known.is_thread_local = entity.specifiers.is_thread_local;
        known.is_weak |= new.is_weak;
        known.is_used |= new.is_used;
        known.never_returns |= new.never_returns;
        known.returns_twice |= new.returns_twice;
        known.has_no_effect |= new.has_no_effect;
        known.reads_nothing |= new.reads_nothing;
        known.allocates |= new.allocates;
        known.inlining = (new.inlining.or(known.inlining))
            .or(entity.specifiers.is_inline.then_some(Inlining::Wanted));
        known.is_hidden = new.is_hidden.or(known.is_hidden);
        known.alignment = known.alignment.max(new.alignment);
        known.section = new.section.or(known.section.take());
        for section in new.listed_in {
            if self.types.is_function(symbol.ty) && !known.listed_in.contains(&section) {
                known.listed_in.push(section);
            }
        }
        if known.is_weak && !symbol.is_public {
            return self.fail("a `static` name cannot be weak");
        }
        if entity.attributes.alias.is_some() {
            self.mark_defined(id)?;
            self.histories[id].alias = entity.attributes.alias;
        }
        Ok(())
    }

    pub(super) fn mark_defined(&mut self, id: SymbolId) -> Checked<()> {
        match self.histories[id].defined_at.replace(self.site) {
            None => Ok(()),
            first => {
                let message = format!("`{}` is already defined", self.token_text());
                self.fail_beside(message, first, "first defined here")
            }
        }
    }

    pub(super) fn define_object(
        &mut self,
        id: SymbolId,
        initialiser: ast::InitialiserId,
    ) -> Checked<()> {
        self.mark_defined(id)?;
        let (ty, image) = self.static_initialiser(self.symbols[id].ty, initialiser)?;
        (self.symbols[id].ty, self.symbols[id].definition) = (ty, Definition::Data(image));
        Ok(())
    }

    pub(super) fn define_as_zero(&mut self, id: SymbolId) -> Checked<()> {
        self.object_size(self.symbols[id].ty)?;
        self.symbols[id].definition = Definition::Data(Image::default());
        Ok(())
    }

    pub(super) fn finish_symbols(&mut self) {
        for name in &self.ast.weak_names {
            if let Some(&id) = self.linked.get(name) {
                self.symbols[id].properties.is_weak = self.symbols[id].is_public;
            }
        }
        let mut defined = FxHashMap::default();
        for id in self.symbols.keys() {
            let _ = self.at(self.symbols[id].site, |it| {
                it.finish_symbol(id, &mut defined)
            });
        }
        for id in self.symbols.keys() {
            let _ = self.at(self.symbols[id].site, |it| it.resolve_alias(id, &defined));
        }
    }

    fn finish_symbol(
        &mut self,
        id: SymbolId,
        defined: &mut FxHashMap<String, SymbolId>,
    ) -> Checked<()> {
        if self.histories[id].is_tentative && self.histories[id].defined_at.is_none() {
            if let Some((element, Length::Unknown)) = self.types.element(self.symbols[id].ty) {
                self.warn("this array has no length, so it gets one element");
                self.symbols[id].ty = self.types.array_of(element, Length::Fixed(1));
            }
            self.define_as_zero(id)?;
            // The linker merges weak definitions, as it does common ones.
            self.symbols[id].properties.is_weak |=
                self.options.common_symbols && self.symbols[id].is_public;
        }
        self.symbols[id].properties.conduct = self.library_conduct(id);
        let (symbol, history) = (&mut self.symbols[id], &self.histories[id]);
        symbol.definition = match std::mem::replace(&mut symbol.definition, Definition::Elsewhere) {
            Definition::Function(body) if symbol.is_public && history.is_only_inline() => {
                Definition::Inline(body)
            }
            other => other,
        };
        let is_defined = history.alias.is_some()
            || matches!(
                symbol.definition,
                Definition::Data(_) | Definition::Function(_)
            );
        let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '.';
        let is_spelt = symbol.name.chars().all(is_plain)
            && symbol
                .name
                .starts_with(|it: char| it.is_ascii_alphabetic() || it == '_');
        if !is_spelt && (symbol.is_public || !is_defined) {
            let message = format!(
                "the name `{}` is not supported for the linker",
                symbol.name.escape_debug()
            );
            return self.fail(message);
        }
        if is_defined && symbol.is_public && self.options.hidden_visibility {
            symbol.properties.is_hidden.get_or_insert(true);
        }
        if matches!(&symbol.definition, Definition::Data(image) if image.end() > MAX_OBJECT_BYTES) {
            return self.fail(format!("an object may have {MAX_OBJECT_BYTES} bytes"));
        }
        if is_defined && !history.is_literal {
            let first = *defined.entry(symbol.name.clone()).or_insert(id);
            if first != id && self.symbols[id].is_public {
                let message = format!(
                    "`{}` is defined twice for the linker",
                    self.symbols[id].name
                );
                return self.fail_beside(
                    message,
                    Some(self.symbols[first].site),
                    "first defined here",
                );
            }
        }
        Ok(())
    }

    fn resolve_alias(
        &mut self,
        id: SymbolId,
        defined: &FxHashMap<String, SymbolId>,
    ) -> Checked<()> {
        let Some(name) = &self.histories[id].alias else {
            return Ok(());
        };
        let next = |&it: &SymbolId| match self.symbols[it].definition {
            Definition::Alias(resolved) => Some(resolved),
            _ => defined.get(self.histories[it].alias.as_ref()?).copied(),
        };
        let kind = |it: SymbolId| {
            let symbol = &self.symbols[it];
            (
                self.types.is_function(symbol.ty),
                symbol.properties.is_thread_local,
            )
        };
        // A chain that is longer than there are symbols is a cycle.
        let target = std::iter::successors(Some(id), next)
            .take(defined.len() + 1)
            .last();
        match target.filter(|&it| self.histories[it].alias.is_none() && kind(it) == kind(id)) {
            Some(target) => self.symbols[id].definition = Definition::Alias(target),
            None => {
                return self.fail(format!(
                    "this file defines no `{}` of this kind to be an alias of",
                    name.escape_debug()
                ));
            }
        }
        Ok(())
    }
}
