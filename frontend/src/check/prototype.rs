//! Prototypes: functions that are called before they are defined.
//!
//! A prototype adds a function with no body, which the definition fills in. The two must have one
//! header. Prototypes also allow cycles of calls. Each such cycle has a call of a function that was
//! not yet complete, so whatever can reach such a call counts as recursive.

use rustc_hash::{FxHashMap, FxHashSet};
use sysyc_middle::ir::Span;

use super::Checker;
use super::function::{describe_result, result_of};
use super::place::describe;
use super::scope::Meaning;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::runtime::RuntimeParam;
use crate::syntax::ast::{self, Name, Scalar};
use crate::typed::*;

#[derive(Default)]
pub(super) struct Prototypes {
    /// The functions whose definitions have not ended yet, each with its first call.
    pending: FxHashMap<FunctionId, Option<Span>>,
    /// The definitions that can reach a call of one that was pending.
    looking_ahead: FxHashSet<FunctionId>,
}

/// What a prototype said of a function.
pub(super) struct Promise {
    header: Header,
    span: Span,
}

/// The types of a function. `None` stands for one that no prototype can have.
#[derive(PartialEq)]
struct Header {
    result: Option<String>,
    params: Vec<Option<(Scalar, Vec<Dimension>)>>,
}

impl Checker<'_, '_> {
    pub(super) fn prototype(&mut self, function: &ast::Function) {
        let name = function.name;
        self.scopes.open();
        let params = self.params(&function.params);
        self.scopes.close();
        let has_tensor =
            function.returns_tensor || function.params.iter().flatten().any(|it| it.is_tensor);
        if has_tensor {
            let error = Diagnostic::new(Code::Prototype, "a prototype cannot have tensors")
                .label(name.span, "its shapes come from its body")
                .help("define the function before its first use");
            self.diagnostics.report(error);
        }
        let Some(params) = params.filter(|_| !has_tensor) else {
            return self.scopes.poison_all(&[name.symbol]);
        };
        if let Some(Meaning::Function(earlier)) = self.scopes.get(name.symbol) {
            let (ours, theirs) = (
                self.header(&result_of(function), &params),
                self.header_of(earlier),
            );
            if ours != theirs {
                let error = self.conflict(name, &ours);
                self.diagnostics.report(self.with_definition(
                    error,
                    earlier,
                    &format!("this {theirs}"),
                ));
            }
            return;
        }
        let id = self.add_function(function);
        let added = &mut self.program.functions[id];
        (added.params, added.has_body) = (params, false);
        self.prototypes.pending.insert(id, None);
        self.define(name, Meaning::Function(Callee::Defined(id)));
    }

    /// The function of this name, if it has only a prototype so far.
    pub(super) fn declared(&self, name: Name) -> Option<FunctionId> {
        match self.scopes.get(name.symbol)? {
            Meaning::Function(Callee::Defined(id)) if !self.program.functions[id].has_body => {
                Some(id)
            }
            _ => None,
        }
    }

    /// Hands a declared function over to its definition.
    pub(super) fn take_promise(&mut self, id: FunctionId, definition: &ast::Function) -> Promise {
        let header = self.header_of(Callee::Defined(id));
        let function = &mut self.program.functions[id];
        (function.result, function.end, function.has_body) =
            (result_of(definition), definition.end, true);
        let span = std::mem::replace(&mut function.span, definition.name.span);
        Promise { header, span }
    }

    /// Compares a checked definition with its prototype.
    pub(super) fn keep_promise(&mut self, id: FunctionId, name: Name, promise: &Promise) {
        self.prototypes.pending.remove(&id);
        let header = self.header_of(Callee::Defined(id));
        let is_poisoned = matches!(self.scopes.get(name.symbol), Some(Meaning::Poisoned));
        if header != promise.header && !is_poisoned {
            let error = self.conflict(name, &header);
            self.diagnostics
                .report(error.label(promise.span, format!("this {}", promise.header)));
        }
    }

    pub(super) fn note_call(&mut self, callee: Callee, span: Span) {
        let (Callee::Defined(id), Some(caller)) = (callee, self.function.definition) else {
            return;
        };
        let Prototypes {
            pending,
            looking_ahead,
        } = &mut self.prototypes;
        let first_call = pending.get_mut(&id).map(|it| it.get_or_insert(span));
        if first_call.is_some() || looking_ahead.contains(&id) {
            looking_ahead.insert(caller);
            self.function.footprint.is_recursive = true;
        }
    }

    /// Reports the functions that are called and have only a prototype.
    pub(super) fn require_bodies(&mut self) {
        // The definition may be in text that was skipped.
        for (id, function) in self.program.functions.iter().filter(|_| !self.has_holes) {
            if let Some(&Some(call)) = self.prototypes.pending.get(&id) {
                let message = format!("`{}` is called but never defined", function.name);
                let error = Diagnostic::new(Code::MissingBody, message).label(call, "called here");
                self.diagnostics
                    .report(error.label(function.span, "only declared"));
            }
        }
    }

    fn conflict(&self, name: Name, header: &Header) -> Diagnostic {
        let message = format!("`{}` already has other types", self.ast.names[name.symbol]);
        Diagnostic::new(Code::Prototype, message).label(name.span, format!("this {header}"))
    }

    fn header(&self, result: &Returns, params: &[VariableId]) -> Header {
        let params = params.iter().map(|&it| &self.program.variables[it]);
        Header {
            result: describe_result(result),
            params: params
                .map(|it| (!it.is_tensor).then(|| (it.base, it.dimensions.clone())))
                .collect(),
        }
    }

    fn header_of(&self, callee: Callee) -> Header {
        let function = match callee {
            Callee::Defined(id) => {
                let Function { result, params, .. } = &self.program.functions[id];
                return self.header(result, params);
            }
            Callee::Runtime(function) => function,
        };
        let params = function.params.iter().filter_map(|&param| match param {
            RuntimeParam::Line => None,
            RuntimeParam::Format => Some(None),
            RuntimeParam::Number(base) => Some(Some((base, Vec::new()))),
            RuntimeParam::ArrayIn(base) | RuntimeParam::ArrayOut(base) => Some(Some((
                base,
                vec![Dimension {
                    extent: None,
                    stride: 1,
                }],
            ))),
        });
        Header {
            result: describe_result(&function.result.map_or(Returns::Nothing, Returns::Number)),
            params: params.collect(),
        }
    }
}

impl std::fmt::Display for Header {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let params = self.params.iter().map(|param| match param {
            Some((base, dimensions)) => describe(*base, dimensions),
            None => "a tensor".to_owned(),
        });
        let (params, result) = (
            params.collect::<Vec<_>>().join(", "),
            self.result.as_deref(),
        );
        write!(
            out,
            "takes ({params}) and returns {}",
            result.unwrap_or("nothing")
        )
    }
}
