//! Function definitions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::declaration::tensor_without_dimension;
use super::instance::{Gaps, Instance};
use super::scope::Meaning;
use super::statement::Flow;
use super::uninitialised::Uninitialised;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Scalar, Symbol};
use crate::typed::*;

/// What is known of the function being checked.
#[derive(Default)]
pub(super) struct FunctionState {
    pub(super) id: Option<FunctionId>,
    /// The function that the name being defined stands for. It is `id`, except in an instance.
    pub(super) definition: Option<FunctionId>,
    /// The first extent of each tensor parameter, where the instance knows it.
    pub(super) first_extents: FxHashMap<VariableId, u32>,
    pub(super) gaps: Gaps,
    pub(super) footprint: Footprint,
    pub(super) locals: Vec<VariableId>,
    pub(super) frame_bytes: u64,
    /// What its constants have added to the size of the globals.
    pub(super) constant_bytes: u64,
    /// For each enclosing loop or `switch`, whether it has a `break`.
    pub(super) breaks: Vec<bool>,
    /// For each enclosing loop, whether it has a `continue`.
    pub(super) continues: Vec<bool>,
    pub(super) uninitialised: Uninitialised,
    /// The undefined names that were reported here.
    pub(super) undefined: FxHashSet<Symbol>,
}

impl<'c> Checker<'c, '_> {
    pub(super) fn function(&mut self, function: &'c ast::Function) {
        let declared = self.declared(function.name);
        let id = declared.unwrap_or_else(|| self.add_function(function));
        let promise = declared.map(|it| self.take_promise(it, function));
        for param in function
            .params
            .iter()
            .flatten()
            .filter(|it| it.name.is_none())
        {
            let error = Diagnostic::new(Code::Syntax, "a parameter of a definition needs a name");
            self.diagnostics
                .report(error.label(param.span, "this has none"));
        }
        let has_params = function
            .params
            .as_ref()
            .is_ok_and(|params| !params.is_empty());
        let Function { name, result, .. } = &self.program.functions[id];
        if *name == "main" && (result.number() != Some(Scalar::Int) || has_params) {
            let error = Diagnostic::new(
                Code::Main,
                "`main` must return `int` and take no parameters",
            );
            self.diagnostics
                .report(error.label(function.name.span, "write `int main()`"));
        }
        if declared.is_none() {
            self.define(function.name, Meaning::Function(Callee::Defined(id)));
        }
        self.definition(function, id);
        if let Some(promise) = promise {
            self.keep_promise(id, function.name, &promise);
        }
    }

    /// Adds a function that has no parameters or body yet.
    pub(super) fn add_function(&mut self, function: &ast::Function) -> FunctionId {
        self.program.functions.push(Function {
            name: self.ast.names[function.name.symbol],
            span: function.name.span,
            params: Vec::new(),
            result: result_of(function),
            locals: Vec::new(),
            body: Vec::new(),
            end: function.end,
            footprint: Footprint::default(),
            is_generic: false,
            has_body: true,
        })
    }

    /// Walks the parameters and the body once, and tells what that had to leave out.
    pub(super) fn walk(&mut self, function: &ast::Function, instance: &Instance) -> Gaps {
        let id = instance.id;
        self.function = FunctionState {
            id: Some(id),
            definition: Some(instance.definition),
            ..FunctionState::default()
        };
        // The parameters share the scope of the body.
        self.scopes.open();
        let params = self.params(&function.params);
        let is_callable = params.is_some();
        if !is_callable {
            self.scopes.poison_all(&[function.name.symbol]);
        }
        let params = params.unwrap_or_default();
        let extents = params.iter().zip(&instance.first_extents);
        self.function.first_extents =
            (extents.filter_map(|(&param, &extent)| Some((param, extent?)))).collect();
        self.program.functions[id].params = params;
        let mut body = Vec::new();
        let flow = self.statements(&function.body, &mut body);
        self.scopes.close();
        if !is_callable {
            self.scopes.poison(function.name.symbol);
        }

        let state = std::mem::take(&mut self.function);
        // A walk with gaps is thrown away, and its constants with it.
        if state.gaps != Gaps::default() {
            self.program.global_bytes -= state.constant_bytes;
        }
        // What was skipped after an error may have been the assignment or the `return`.
        if !self.diagnostics.has_errors() && state.gaps == Gaps::default() {
            self.warn_of_uninitialised(state.uninitialised);
            let Function { name, result, .. } = &self.program.functions[id];
            if let (Flow::GoesOn, Some(result), false) =
                (flow, describe_result(result), *name == "main")
            {
                self.diagnostics.report(
                    Diagnostic::new(
                        Code::MissingReturn,
                        format!("`{name}` can reach its end without a `return`"),
                    )
                    .label(function.end, "the result is then any value")
                    .label(function.name.span, format!("returns {result}")),
                );
            }
        }
        let function = &mut self.program.functions[id];
        (function.locals, function.body) = (state.locals, body);
        function.footprint = state.footprint;
        state.gaps
    }

    pub(super) fn params(
        &mut self,
        params: &Result<Vec<ast::Param>, ast::Skipped>,
    ) -> Option<Vec<VariableId>> {
        let params = params
            .as_ref()
            .inspect_err(|names| self.scopes.poison_all(names))
            .ok()?;
        let checked: Vec<_> = params.iter().map(|param| self.param(param)).collect();
        checked.into_iter().collect()
    }

    fn param(&mut self, param: &ast::Param) -> Option<VariableId> {
        let id = self.param_dimensions(param).map(|dimensions| {
            self.program.variables.push(Variable {
                name: param.name.map_or("", |it| self.ast.names[it.symbol]),
                span: param.span,
                base: param.base,
                is_tensor: param.is_tensor,
                dimensions,
                storage: Storage::Parameter,
                owner: None,
            })
        });
        if let Some(name) = param.name {
            self.define(name, id.map_or(Meaning::Poisoned, Meaning::Variable));
        }
        id
    }

    fn param_dimensions(&mut self, param: &ast::Param) -> Option<Vec<Dimension>> {
        match &param.inner_dimensions {
            Some(extents) => {
                let inner = self.dimensions(param.span, extents)?;
                let first = Dimension {
                    extent: None,
                    stride: element_count(&inner),
                };
                Some([first].into_iter().chain(inner).collect())
            }
            None if param.is_tensor => self.fail(tensor_without_dimension(param.span, "[][3]")),
            None => Some(Vec::new()),
        }
    }

    fn warn_of_uninitialised(&mut self, uninitialised: Uninitialised) {
        for (variable, read) in uninitialised.into_reads() {
            let Variable { name, span, .. } = self.program.variables[variable];
            self.diagnostics.report(
                Diagnostic::new(
                    Code::Uninitialised,
                    format!("`{name}` is read before it has a value"),
                )
                .label(read, "this gives any value")
                .label(span, "defined here without one"),
            );
        }
    }
}

pub(super) fn result_of(function: &ast::Function) -> Returns {
    match function.result {
        None => Returns::Nothing,
        Some(base) if function.returns_tensor => Returns::Tensor(base, None),
        Some(base) => Returns::Number(base),
    }
}

/// A result type as the function's header has it, unless that is `void`.
pub(super) fn describe_result(result: &Returns) -> Option<String> {
    match result {
        Returns::Nothing => None,
        Returns::Number(base) => Some(format!("`{base}`")),
        Returns::Tensor(base, _) => Some(format!("`tensor {base}`")),
    }
}
