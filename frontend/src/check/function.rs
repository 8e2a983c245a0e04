//! Function definitions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::declaration::tensor_without_dimension;
use super::instance::{Gaps, Instance};
use super::scope::Meaning;
use super::statement::Flow;
use super::uninitialised::Uninitialised;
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
    /// For each enclosing loop, whether it has a `break`.
    pub(super) loops: Vec<bool>,
    pub(super) uninitialised: Uninitialised,
    /// The undefined names that were reported here.
    pub(super) undefined: FxHashSet<Symbol>,
}

impl<'c> Checker<'c, '_> {
    pub(super) fn function(&mut self, function: &'c ast::Function) {
        let id = self.add_function(function);
        let has_params = function
            .params
            .as_ref()
            .is_ok_and(|params| !params.is_empty());
        let Function { name, result, .. } = &self.program.functions[id];
        if *name == "main" && (result.number() != Some(Scalar::Int) || has_params) {
            let error = Diagnostic::error("`main` must return `int` and take no parameters");
            self.diagnostics
                .report(error.label(function.name.span, "write `int main()`"));
        }
        self.define(function.name, Meaning::Function(Callee::Defined(id)));
        self.definition(function, id);
    }

    /// Adds a function that has no parameters or body yet.
    pub(super) fn add_function(&mut self, function: &ast::Function) -> FunctionId {
        self.program.functions.push(Function {
            name: self.ast.names[function.name.symbol],
            span: function.name.span,
            params: Vec::new(),
            result: match function.result {
                None => Returns::Nothing,
                Some(base) if function.returns_tensor => Returns::Tensor(base, None),
                Some(base) => Returns::Number(base),
            },
            locals: Vec::new(),
            body: Vec::new(),
            end: function.end,
            footprint: Footprint::default(),
            is_generic: false,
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
                    Diagnostic::warning(format!("`{name}` can reach its end without a `return`"))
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

    fn params(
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
        let mut dimensions = Vec::new();
        if let Some(extents) = &param.inner_dimensions {
            let Some(inner) = self.dimensions(param.name, extents) else {
                self.define(param.name, Meaning::Poisoned);
                return None;
            };
            dimensions.push(Dimension {
                extent: None,
                stride: element_count(&inner),
            });
            dimensions.extend(inner);
        } else if param.is_tensor {
            self.define(param.name, Meaning::Poisoned);
            return self.fail(tensor_without_dimension(param.name, "[][3]"));
        }
        Some(self.add_variable(
            param.name,
            param.base,
            param.is_tensor,
            dimensions,
            Storage::Parameter,
        ))
    }

    fn warn_of_uninitialised(&mut self, uninitialised: Uninitialised) {
        for (variable, read) in uninitialised.into_reads() {
            let Variable { name, span, .. } = self.program.variables[variable];
            self.diagnostics.report(
                Diagnostic::warning(format!("`{name}` is read before it has a value"))
                    .label(read, "this gives any value")
                    .label(span, "defined here without one"),
            );
        }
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
