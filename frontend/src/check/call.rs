//! Calls: the number and the kinds of their arguments.

use sysyc_middle::ir::{Span, Type};

use super::place::describe;
use super::scope::{Meaning, Usage};
use super::{Checker, counted};
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::runtime::RuntimeParam;
use crate::syntax::ast::{self, Name, Scalar};
use crate::typed::*;

/// What one parameter takes.
#[derive(Clone, Copy)]
enum Param {
    Defined(VariableId),
    Runtime(RuntimeParam),
}

impl Checker<'_, '_> {
    pub(super) fn call(
        &mut self,
        name: Name,
        arguments: &[ast::ExprId],
        span: Span,
    ) -> Option<ExprId> {
        self.first_non_constant.get_or_insert(span);
        let meaning = self.resolve(name, Usage::Call);
        let values: Vec<_> = arguments
            .iter()
            .map(|&argument| self.expr(argument, Code::ArgumentType))
            .collect();
        let callee = self.callee(name, meaning?)?;
        self.note_call(callee, span);

        let mut params: Vec<_> = match callee {
            Callee::Defined(id) => {
                let params = &self.program.functions[id].params;
                params.iter().copied().map(Param::Defined).collect()
            }
            Callee::Runtime(function) => function
                .params
                .iter()
                .copied()
                .map(Param::Runtime)
                .collect(),
        };
        let takes_line = params.pop_if(|param| matches!(param, Param::Runtime(RuntimeParam::Line)));
        let is_variadic = matches!(params[..], [Param::Runtime(RuntimeParam::Format)]);
        if values.len() < params.len() || (values.len() > params.len() && !is_variadic) {
            let least = if is_variadic { "at least " } else { "" };
            let (text, wanted) = (
                self.ast.names[name.symbol],
                counted(params.len(), "argument"),
            );
            let message = format!(
                "`{text}` takes {least}{wanted}, but is given {}",
                values.len()
            );
            let error = Diagnostic::new(Code::ArgumentCount, message).label(span, "in this call");
            return self.fail(self.with_definition(error, callee, "defined here"));
        }

        let mut passed = Vec::with_capacity(values.len());
        for (index, value) in values.into_iter().enumerate() {
            passed.push(value.and_then(|value| match params.get(index) {
                Some(&param) => self.argument(value, param),
                None => self.variadic_argument(value),
            }));
        }
        if takes_line.is_some() {
            let line = self.ast.source.line(span.start).cast_signed();
            passed.push(Some(self.add_constant(line, span)));
        }
        let passed: Vec<_> = passed.into_iter().collect::<Option<_>>()?;
        let (callee, result) = match callee {
            Callee::Defined(definition) => {
                let id = self.instance(definition, &passed, span)?;
                (
                    Callee::Defined(id),
                    self.program.functions[id].result.clone(),
                )
            }
            Callee::Runtime(function) => (
                callee,
                function.result.map_or(Returns::Nothing, Returns::Number),
            ),
        };
        let call = self.program.exprs.push(Expr {
            kind: ExprKind::Call(callee, passed),
            ty: result.number().map(Scalar::ty),
            span,
        });
        self.function.footprint.calls.push(call);
        match result {
            Returns::Tensor(_, Some((shape, _))) => {
                Some(self.add_tensor(shape, TensorOp::Result(call), span))
            }
            Returns::Tensor(_, None) => {
                self.function.gaps.result_shape = true;
                None
            }
            _ => Some(call),
        }
    }

    pub(super) fn void_as_number(&self, callee: Callee, span: Span, code: Code) -> Diagnostic {
        let name = match callee {
            Callee::Defined(id) => self.program.functions[id].name,
            Callee::Runtime(function) => function.name,
        };
        let error = Diagnostic::new(code, format!("`{name}` returns no value"))
            .label(span, "a number is needed here");
        self.with_definition(error, callee, "defined as `void`")
    }

    pub(super) fn with_definition(
        &self,
        error: Diagnostic,
        callee: Callee,
        label: &str,
    ) -> Diagnostic {
        match self.definition_span(Meaning::Function(callee)) {
            Some(span) => error.label(span, label),
            None => error,
        }
    }

    fn callee(&mut self, name: Name, meaning: Meaning) -> Option<Callee> {
        if let Meaning::Function(callee) = meaning {
            return Some(callee);
        }
        let error = Diagnostic::new(
            Code::NotFunction,
            format!("`{}` is not a function", self.ast.names[name.symbol]),
        )
        .label(name.span, "called here")
        .label(self.definition_span(meaning)?, "defined as a variable");
        self.fail(error)
    }

    fn variadic_argument(&mut self, value: ExprId) -> Option<ExprId> {
        let value = self.require_number(value, Code::ArgumentType)?;
        Some(if self.is_float(value) {
            value
        } else {
            self.convert(value, Type::I32)
        })
    }

    fn argument(&mut self, value: ExprId, param: Param) -> Option<ExprId> {
        let Expr { ref kind, ty, span } = self.program.exprs[value];
        let (base, dimensions) = self.param_type(param);
        match (kind, param) {
            (ExprKind::String(_), Param::Runtime(RuntimeParam::Format)) => return Some(value),
            (_, Param::Runtime(RuntimeParam::Format)) => {
                let error = Diagnostic::new(
                    Code::ArgumentType,
                    "the first argument of `putf` must be a string",
                );
                return self.fail(
                    error
                        .label(span, "not a string")
                        .help("write it as in `putf(\"%d\\n\", x)`"),
                );
            }
            (ExprKind::Address(place), _) if self.fits(place, param) => {
                let (array, rank) = (place.variable, self.dimensions_of(place).len());
                if rank != dimensions.len() {
                    self.diagnostics
                        .extension(span, "an array of several dimensions as a flat one");
                }
                self.note_writes(array, param, span);
                return Some(value);
            }
            (ExprKind::Tensor(tensor), _) if self.tensor_fits(&tensor.0, param) => {
                return Some(value);
            }
            _ => {}
        }

        let found = match kind {
            ExprKind::Tensor(tensor) => tensor.0.to_string(),
            ExprKind::Address(place) => self.describe_place(place),
            _ if dimensions.is_empty() || matches!(ty, None | Some(Type::Ptr)) => {
                let value = self.require_number(value, Code::ArgumentType)?;
                return Some(self.convert(value, base.ty()));
            }
            _ => describe(
                if self.is_float(value) {
                    Scalar::Float
                } else {
                    Scalar::Int
                },
                &[],
            ),
        };
        let wanted = describe(base, dimensions);
        let mut error = Diagnostic::new(
            Code::ArgumentType,
            format!("expected an argument of type {wanted}, found {found}"),
        )
        .label(span, format!("this is {found}"));
        if let Param::Defined(param) = param {
            error = error.label(
                self.program.variables[param].span,
                format!("the parameter is {wanted}"),
            );
        }
        self.fail(error)
    }

    fn param_type(&self, param: Param) -> (Scalar, &[Dimension]) {
        match param {
            Param::Defined(id) => (
                self.program.variables[id].base,
                &self.program.variables[id].dimensions,
            ),
            Param::Runtime(RuntimeParam::Number(base)) => (base, &[]),
            Param::Runtime(RuntimeParam::ArrayIn(base) | RuntimeParam::ArrayOut(base)) => (
                base,
                &[Dimension {
                    extent: None,
                    stride: 1,
                }],
            ),
            Param::Runtime(RuntimeParam::Format | RuntimeParam::Line) => (Scalar::Int, &[]),
        }
    }

    /// Whether an array can be passed. The runtime takes any rank, as flat storage.
    fn fits(&self, array: &Place, param: Param) -> bool {
        let (base, [_, inner @ ..]) = self.param_type(param) else {
            return false;
        };
        base == self.program.variables[array.variable].base
            && (matches!(param, Param::Runtime(_)) || self.dimensions_of(array)[1..] == *inner)
    }

    /// Whether a computed tensor can be passed, by the address of a temporary.
    fn tensor_fits(&self, shape: &Shape, param: Param) -> bool {
        let (base, [_, inner @ ..]) = self.param_type(param) else {
            return false;
        };
        let extents = shape.extents[1..].iter().map(|&extent| Some(extent));
        base == shape.base
            && (matches!(param, Param::Runtime(_)) || extents.eq(inner.iter().map(|it| it.extent)))
    }

    /// Follows assignments through array parameters, to warn where they would reach a constant.
    fn note_writes(&mut self, array: VariableId, param: Param, span: Span) {
        let is_written = match param {
            Param::Defined(param) => self.written_arrays.contains(&param),
            Param::Runtime(param) => matches!(param, RuntimeParam::ArrayOut(_)),
        };
        if !is_written {
            return;
        }
        self.note_write(array);
        let variable = &self.program.variables[array];
        if matches!(variable.storage, Storage::Constant(_)) {
            self.diagnostics.report(
                Diagnostic::new(
                    Code::ConstantPassed,
                    format!(
                        "the constant `{}` is passed to a function that may assign to it",
                        variable.name
                    ),
                )
                .label(span, "passed here")
                .label(variable.span, "defined as `const`"),
            );
        }
    }
}
