//! Function definitions.

use rustc_hash::FxHashSet;

use super::Checker;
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
    pub(super) locals: Vec<VariableId>,
    pub(super) frame_bytes: u64,
    /// For each enclosing loop, whether it has a `break`.
    pub(super) loops: Vec<bool>,
    pub(super) uninitialised: Uninitialised,
    /// The undefined names that were reported here.
    pub(super) undefined: FxHashSet<Symbol>,
}

impl Checker<'_, '_> {
    pub(super) fn function(&mut self, function: &ast::Function) {
        let name = self.ast.names[function.name.symbol];
        let id = self.program.functions.push(Function {
            name,
            span: function.name.span,
            params: Vec::new(),
            result: function.result,
            locals: Vec::new(),
            body: Vec::new(),
            end: function.end,
        });
        self.function = FunctionState {
            id: Some(id),
            ..FunctionState::default()
        };
        let is_main = name == "main";
        let has_params = function
            .params
            .as_ref()
            .is_ok_and(|params| !params.is_empty());
        if is_main && (function.result != Some(Scalar::Int) || has_params) {
            let error = Diagnostic::error("`main` must return `int` and take no parameters");
            self.diagnostics
                .report(error.label(function.name.span, "write `int main()`"));
        }

        self.define(function.name, Meaning::Function(Callee::Defined(id)));
        // The parameters share the scope of the body.
        self.scopes.open();
        let params = self.params(&function.params);
        let is_callable = params.is_some();
        if !is_callable {
            self.scopes.poison_all(&[function.name.symbol]);
        }
        self.program.functions[id].params = params.unwrap_or_default();
        let mut body = Vec::new();
        let flow = self.statements(&function.body, &mut body);
        self.scopes.close();
        if !is_callable {
            self.scopes.poison(function.name.symbol);
        }

        let state = std::mem::take(&mut self.function);
        // What was skipped after an error may have been the assignment or the `return`.
        if !self.diagnostics.has_errors() {
            self.warn_of_uninitialised(state.uninitialised);
            if let (Flow::GoesOn, Some(result), false) = (flow, function.result, is_main) {
                self.diagnostics.report(
                    Diagnostic::warning(format!("`{name}` can reach its end without a `return`"))
                        .label(function.end, "the result is then any value")
                        .label(function.name.span, format!("returns `{result}`")),
                );
            }
        }
        self.program.functions[id].locals = state.locals;
        self.program.functions[id].body = body;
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
        }
        Some(self.add_variable(param.name, param.base, dimensions, Storage::Parameter))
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
