//! Function definitions, with a prototype or in the old style (C17 6.9.1).

use rustc_hash::FxHashMap;

use super::declaration::Entity;
use super::declarator::Prototype;
use super::jump::Jumps;
use super::{Checked, Checker, Meaning};
use crate::syntax::ast::{
    self, Declaration, Derivation, FunctionDefinition, Name, Parameters, Storage,
};
use crate::typed::*;
use crate::types::Type;

/// What is known of the function that is being checked.
#[derive(Default)]
pub(super) struct Body<'a> {
    pub(super) name: &'a str,
    /// `None` outside any function.
    pub(super) result: Option<Type>,
    pub(super) is_variadic: bool,
    /// Those so far, of the function or of the innermost statement expression.
    pub(super) statements: Vec<Statement>,
    pub(super) jumps: Jumps,
    /// The `register` variables, each with the register that it asks for.
    pub(super) registers: FxHashMap<LocalId, Option<String>>,
    pub(super) frame_bytes: u64,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn emit(&mut self, statement: Statement) {
        self.body.statements.push(statement);
    }

    /// Evaluates `value` now, into a new local.
    pub(super) fn keep(&mut self, name: &'a str, value: ExprId) -> LocalId {
        let local = self.add_local(name, self.type_of(value));
        self.initialise_whole(local, value);
        local
    }

    pub(super) fn initialise_whole(&mut self, local: LocalId, value: ExprId) {
        let whole = Entry {
            offset: 0,
            bits: None,
            value,
        };
        self.emit(Statement::Initialise(local, vec![whole]));
    }

    pub(super) fn function_definition(&mut self, definition: &FunctionDefinition) -> Checked<()> {
        let FunctionDefinition {
            specifiers,
            declarator,
            ..
        } = definition;
        if specifiers.storage == Some(Storage::Typedef) {
            return self.fail("a `typedef` cannot have a body");
        }
        let base = self.base_type(specifiers)?;
        let (ty, prototype) = self.derive(base, declarator)?;
        let attributes = self.attributes(&[&specifiers.attributes, &declarator.attributes])?;
        let name = declarator.name.expect("the parser demands a name");
        if let Some(&id) = self.linked.get(&name.spelling) {
            // GNU C's `extern inline` gives way to a real definition.
            let history = &mut self.histories[id];
            if history.is_extern_inline && history.is_only_inline() {
                history.defined_at = None;
            }
        }
        let declared = self.prototype_for_old_style(name, ty).unwrap_or(ty);
        let id = self.declare_function(Entity {
            name,
            ty: declared,
            specifiers,
            attributes,
            link_name: None,
        })?;
        self.mark_defined(id)?;
        self.histories[id].is_extern_inline =
            specifiers.is_inline && specifiers.storage == Some(Storage::Extern);

        let function = self
            .types
            .function(ty)
            .expect("the parser saw parameters")
            .clone();
        if !function.result.is_void() {
            self.object_size(function.result)?;
        }
        self.body = Body {
            name: self.text(name.spelling),
            result: Some(function.result),
            is_variadic: function.is_variadic,
            ..Body::default()
        };
        let parameters = self.scoped(|it| it.function_body(id, definition, prototype));
        let addressed_labels = self.finish_jumps();
        let body = std::mem::take(&mut self.body).statements;
        let function = Function {
            parameters: parameters?,
            body,
            addressed_labels,
            start: name.site,
            end: definition.end,
        };
        self.symbols[id].definition = Definition::Function(function);
        Ok(())
    }

    /// As in gcc, an earlier prototype governs a definition in the old style, even with narrow parameters.
    fn prototype_for_old_style(&mut self, name: Name, ty: Type) -> Option<Type> {
        let known = self.symbols[*self.linked.get(&name.spelling)?].ty;
        let (earlier, own) = (self.types.function(known)?, self.types.function(ty)?);
        let (is_governed, results) = (
            earlier.has_prototype && !own.has_prototype,
            (earlier.result, own.result),
        );
        (is_governed && self.types.compatible(results.0, results.1)).then_some(known)
    }

    fn function_body(
        &mut self,
        id: SymbolId,
        definition: &FunctionDefinition,
        mut prototype: Prototype,
    ) -> Checked<Vec<(Type, LocalId)>> {
        for (name, binding) in prototype.names {
            self.names.declare(name, binding);
        }
        for (name, tag) in prototype.tags {
            self.tags.declare(name, tag);
        }
        if let Some(Derivation::Function(Parameters::Names(names))) =
            definition.declarator.derivations.last()
        {
            let (parameters, lengths) =
                self.collecting_lengths(|it| it.old_parameters(names, &definition.parameters));
            (prototype.parameters, prototype.lengths) = (parameters?, lengths);
        }
        let parameters = self.arrivals(id, &prototype.parameters)?;
        self.body
            .statements
            .extend(prototype.lengths.into_iter().map(Statement::Evaluate));
        self.block_items(&definition.body);
        Ok(parameters)
    }

    fn old_parameters(
        &mut self,
        names: &[Name],
        declarations: &[ast::DeclarationId],
    ) -> Checked<Vec<LocalId>> {
        let mut listed: FxHashMap<_, _> = names.iter().map(|it| (it.spelling, None)).collect();
        if listed.len() < names.len() {
            return self.fail("two parameters have the same name");
        }
        for &declaration in declarations {
            let Declaration::List(specifiers, list) = &self.ast.declarations[declaration] else {
                continue;
            };
            let base = self.base_type(specifiers)?;
            for declared in list {
                let name = declared
                    .declarator
                    .name
                    .filter(|_| declared.initialiser.is_none());
                let Some(slot) = name.and_then(|it| listed.get_mut(&it.spelling)) else {
                    return self.fail_at(
                        declared.declarator.site,
                        "only the parameters can be declared here",
                    );
                };
                *slot = Some(self.parameter(base, specifiers, &declared.declarator)?);
            }
        }
        let local = |name: &Name| {
            let local = listed[&name.spelling]
                .unwrap_or_else(|| self.add_local(self.text(name.spelling), Type::INT));
            self.declare(*name, Meaning::Local(local)).map(|()| local)
        };
        names.iter().map(local).collect()
    }

    /// Pairs each parameter with the type in which callers pass it.
    fn arrivals(&mut self, id: SymbolId, locals: &[LocalId]) -> Checked<Vec<(Type, LocalId)>> {
        let function = self
            .types
            .function(self.symbols[id].ty)
            .expect("it is a function")
            .clone();
        let mut matches = !function.has_prototype || function.parameters.len() == locals.len();
        let mut arrivals = Vec::new();
        for (index, &local) in locals.iter().enumerate() {
            let own = self.locals[local].ty.unqualified();
            self.reserve_frame(local)?;
            let promoted = self.types.promoted_argument(own);
            let passed = function.parameters.get(index).map_or(promoted, |&it| it);
            matches &=
                self.types.compatible(passed, own) || self.types.compatible(passed, promoted);
            arrivals.push((passed, local));
        }
        if !matches {
            let first = Some(self.symbols[id].site);
            return self.fail_beside(
                "these parameters differ from the prototype's",
                first,
                "first declared here",
            );
        }
        Ok(arrivals)
    }
}
