//! Expressions: which operands each operator takes, and the conversions between them.
//!
//! The kind of a fault of type depends on what the value is for, so checks take that as a `code`.

use sysyc_middle::ir::{BinaryOp as Op, Constant, Predicate, Span, Type, UnaryOp as IrUnary};

use super::Checker;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::limits::with_stack;
use crate::syntax::ast::{self, Arithmetic, BinaryOp, Comparison, ExprKind as Syntax, UnaryOp};
use crate::syntax::foreign;
use crate::typed::{ExprId, ExprKind};

/// The operators that the specification allows at the current point. We allow all anywhere.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Allowed {
    #[default]
    Arithmetic,
    /// Also `!`: within brackets in a condition.
    Negation,
    /// Also comparisons, `&&` and `||`: at the top of a condition.
    Tests,
}

impl Checker<'_, '_> {
    /// Checks the condition of an `if` or a loop.
    pub(super) fn condition(&mut self, expr: ast::ExprId) -> Option<ExprId> {
        self.syntax = Allowed::Tests;
        let condition = self
            .operand(expr, Code::Operand)
            .and_then(|value| self.test(value));
        self.syntax = Allowed::Arithmetic;
        condition
    }

    /// Checks an expression that is a whole statement.
    pub(super) fn discarded(&mut self, expr: ast::ExprId) -> Option<ExprId> {
        if let Some(span) = self.increment(expr) {
            return self.fail(foreign::operator(self.ast.source.slice(span), span)?);
        }
        let value = self.expr(expr, Code::Operand)?;
        match self.program.exprs[value].ty {
            Some(Type::Ptr) => self.require_operand(value, Code::Operand),
            _ => Some(value),
        }
    }

    pub(super) fn converted(&mut self, expr: ast::ExprId, ty: Type, code: Code) -> Option<ExprId> {
        let value = self.number(expr, code)?;
        Some(self.convert(value, ty))
    }

    /// Checks an expression that must be an `int`, and is not converted from a `float`.
    pub(super) fn integer(&mut self, expr: ast::ExprId, what: &str, code: Code) -> Option<ExprId> {
        let value = self.number(expr, code)?;
        if self.is_float(value) {
            return self.fail(
                Diagnostic::new(code, format!("{what} must be an `int`"))
                    .label(self.ast.exprs[expr].span, "this is a `float`")
                    .help("assign it to an `int` first, which drops the fraction"),
            );
        }
        Some(self.convert(value, Type::I32))
    }

    /// Checks an expression that must be a number or a test.
    pub(super) fn number(&mut self, expr: ast::ExprId, code: Code) -> Option<ExprId> {
        let value = self.expr(expr, code)?;
        self.require_number(value, code)
    }

    pub(super) fn require_number(&mut self, value: ExprId, code: Code) -> Option<ExprId> {
        let expr = &self.program.exprs[value];
        let error = match &expr.kind {
            ExprKind::String(_) => {
                Diagnostic::new(code, "a string can only be the first argument of `putf`")
                    .label(expr.span, "a string")
            }
            ExprKind::Address(place) => self.array_as_number(place, expr.span, code),
            ExprKind::Tensor(tensor) => {
                Diagnostic::new(code, "a tensor cannot be used as a number")
                    .label(expr.span, format!("this is {}", tensor.0))
            }
            ExprKind::Call(callee, _) if expr.ty.is_none() => {
                self.void_as_number(*callee, expr.span, code)
            }
            _ => return Some(value),
        };
        self.fail(error)
    }

    /// Runs `check` on what stands between brackets.
    pub(super) fn bracketed<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.syntax;
        self.syntax = outside.min(Allowed::Negation);
        let result = check(self);
        self.syntax = outside;
        result
    }

    /// Checks an expression of any type.
    pub(super) fn expr(&mut self, id: ast::ExprId, code: Code) -> Option<ExprId> {
        let ast::Expr { ref kind, span } = self.ast.exprs[id];
        with_stack(|| match *kind {
            Syntax::Int(value) => Some(self.add_constant(value, span)),
            Syntax::Float(value) => Some(self.add_constant(value, span)),
            Syntax::String(ref bytes) => {
                Some(self.add(ExprKind::String(bytes.clone()), Type::Ptr, span))
            }
            Syntax::Place(name, ref subscripts) => self.read(name, subscripts, span, code),
            Syntax::Call(name, ref arguments) => {
                self.bracketed(|it| it.call(name, arguments, span))
            }
            Syntax::Parenthesised(inner) => self.bracketed(|it| it.expr(inner, code)),
            Syntax::Unary(op, operand) => {
                self.warn_of_increment(id);
                self.unary(op, operand, span)
            }
            Syntax::Binary(_) => self.chain(id),
            Syntax::Cast(base, operand) => self.converted(operand, base.ty(), Code::Operand),
            Syntax::Choice(operands) => self.choice(operands, span),
            Syntax::Assign { op, target, value } => {
                self.assignment_expression(op, target, value, span)
            }
            Syntax::Step {
                op,
                target,
                is_postfix,
            } => self.step(op, target, is_postfix, span),
            Syntax::Error => None,
        })
    }

    fn choice(&mut self, [test, then, otherwise]: [ast::ExprId; 3], span: Span) -> Option<ExprId> {
        let test = self
            .operand(test, Code::Operand)
            .and_then(|it| self.test(it));
        let [then, otherwise] = [then, otherwise].map(|it| self.number(it, Code::Operand));
        let (test, arms) = (test?, [then?, otherwise?]);
        let is_float = arms.iter().any(|&it| self.is_float(it));
        let ty = if is_float { Type::F32 } else { Type::I32 };
        let [then, otherwise] = arms.map(|it| self.convert(it, ty));
        Some(self.add(ExprKind::Choice([test, then, otherwise]), ty, span))
    }

    fn unary(&mut self, op: UnaryOp, operand: ast::ExprId, span: Span) -> Option<ExprId> {
        if op == UnaryOp::Not && self.syntax == Allowed::Arithmetic {
            self.diagnostics.extension(span, "`!` outside a condition");
        }
        let operand = match op {
            UnaryOp::Complement => self.integer(operand, "the operand of `~`", Code::Operand)?,
            _ => self.operand(operand, Code::Operand)?,
        };
        if op != UnaryOp::Not && self.program.tensor(operand).is_some() {
            return Some(if op == UnaryOp::Minus {
                self.negated_tensor(operand, span)
            } else {
                operand
            });
        }
        Some(match op {
            UnaryOp::Plus => operand,
            UnaryOp::Minus if self.is_float(operand) => {
                self.add(ExprKind::Unary(IrUnary::FNeg, operand), Type::F32, span)
            }
            UnaryOp::Minus => {
                let (zero, operand) =
                    (self.add_constant(0, span), self.convert(operand, Type::I32));
                self.add(ExprKind::Binary(Op::Sub, zero, operand), Type::I32, span)
            }
            UnaryOp::Complement => {
                let ones = self.add_constant(-1, span);
                self.add(ExprKind::Binary(Op::Xor, operand, ones), Type::I32, span)
            }
            UnaryOp::Not => {
                let test = self.test(operand)?;
                self.add(ExprKind::Not(test), Type::I1, span)
            }
        })
    }

    fn chain(&mut self, id: ast::ExprId) -> Option<ExprId> {
        let (first, operations) = self.ast.chain(id);
        let mut result = self.operand(first, Code::Operand);
        for operation in operations {
            if !matches!(operation.op, BinaryOp::Arithmetic(_) | BinaryOp::Product)
                && self.syntax != Allowed::Tests
            {
                let symbol = operation.op.symbol();
                let place = match self.syntax {
                    Allowed::Negation => "within brackets",
                    _ => "outside a condition",
                };
                self.diagnostics
                    .extension(operation.op_span, format_args!("`{symbol}` {place}"));
            }
            let rhs = self.operand(operation.rhs, Code::Operand);
            result = result
                .zip(rhs)
                .and_then(|(lhs, rhs)| self.binary(operation, lhs, rhs));
        }
        result
    }

    pub(super) fn binary(
        &mut self,
        operation: ast::Binary,
        lhs: ExprId,
        rhs: ExprId,
    ) -> Option<ExprId> {
        let is_tensor = |expr| self.program.tensor(expr).is_some();
        if operation.op == BinaryOp::Product || is_tensor(lhs) || is_tensor(rhs) {
            return self.tensor_binary(operation, lhs, rhs);
        }
        let span_of = |expr| self.ast.exprs[expr].span;
        let (lhs_span, rhs_span) = (span_of(operation.lhs), span_of(operation.rhs));
        let is_float = self.is_float(lhs) || self.is_float(rhs);
        let operands = [lhs, rhs];
        let operand_type = match operation.op {
            BinaryOp::Logical(_) => Type::I1,
            _ if is_float => Type::F32,
            _ => Type::I32,
        };
        let (lhs, rhs) = (
            self.convert(lhs, operand_type),
            self.convert(rhs, operand_type),
        );
        let (kind, ty) = match operation.op {
            BinaryOp::Logical(op) => (ExprKind::Logical(op, lhs, rhs), Type::I1),
            BinaryOp::Comparison(op) => (
                ExprKind::Compare(predicate(op, is_float), lhs, rhs),
                Type::I1,
            ),
            BinaryOp::Arithmetic(op) => {
                let op = self.operator(op, operation, operands)?;
                (ExprKind::Binary(op, lhs, rhs), operand_type)
            }
            BinaryOp::Product => unreachable!("`@` is an operation on tensors"),
        };
        Some(self.add(kind, ty, lhs_span.to(rhs_span)))
    }

    /// The IR's operator for `op` on these operands, which are not converted yet.
    pub(super) fn operator(
        &mut self,
        op: Arithmetic,
        operation: ast::Binary,
        [lhs, rhs]: [ExprId; 2],
    ) -> Option<Op> {
        let span_of = |expr| self.ast.exprs[expr].span;
        let is_float = self.is_float(lhs) || self.is_float(rhs);
        let Some(op) = arithmetic(op, is_float) else {
            let (float, syntax) = if self.is_float(lhs) {
                (lhs, operation.lhs)
            } else {
                (rhs, operation.rhs)
            };
            let found = self
                .program
                .tensor(float)
                .map_or("a `float`".to_owned(), |it| it.0.to_string());
            let error = Diagnostic::new(
                Code::Operand,
                format!("`{}` needs two `int` operands", op.symbol()),
            );
            return self.fail(error.label(span_of(syntax), format!("this is {found}")));
        };
        if op.is_division() && self.as_constant(rhs).is_some_and(Constant::is_zero) {
            let warning = Diagnostic::new(Code::DivisionByZero, "division by zero")
                .label(span_of(operation.rhs), "this is 0");
            self.diagnostics
                .report(warning.help("`x / 0` gives -1 and `x % 0` gives `x`"));
        }
        Some(op)
    }

    /// The two signs of `++x` or `--x`, which SysY reads as `+(+x)` and `-(-x)`.
    fn increment(&self, expr: ast::ExprId) -> Option<Span> {
        let exprs = &self.ast.exprs;
        let Syntax::Unary(outer, operand) = exprs[expr].kind else {
            return None;
        };
        let Syntax::Unary(inner, place) = exprs[operand].kind else {
            return None;
        };
        let start = exprs[expr].span.start;
        let is_increment = !self.ast.options.is_extended()
            && outer == inner
            && outer != UnaryOp::Not
            && exprs[operand].span.start == start + 1
            && matches!(exprs[place].kind, Syntax::Place(..));
        let span = Span {
            start,
            end: start + 2,
        };
        (is_increment && self.ast.source.text().is_char_boundary(span.end as usize)).then_some(span)
    }

    fn warn_of_increment(&mut self, expr: ast::ExprId) {
        if let Some(span) = self.increment(expr) {
            let signs = self.ast.source.slice(span);
            self.diagnostics.report(
                Diagnostic::new(Code::DoubleSign, format!("SysY has no `{signs}` operator"))
                    .label(span, "these are two signs, and change no variable")
                    .help(format!(
                        "write `x = x {} 1;` as a statement before this one{}",
                        &signs[..1],
                        foreign::OR_EXTENDED
                    )),
            );
        }
    }
}

fn arithmetic(op: Arithmetic, is_float: bool) -> Option<Op> {
    let (on_ints, on_floats) = match op {
        Arithmetic::Add => (Op::Add, Some(Op::FAdd)),
        Arithmetic::Sub => (Op::Sub, Some(Op::FSub)),
        Arithmetic::Mul => (Op::Mul, Some(Op::FMul)),
        Arithmetic::Div => (Op::SDiv, Some(Op::FDiv)),
        Arithmetic::Rem => (Op::SRem, None),
        Arithmetic::And => (Op::And, None),
        Arithmetic::Or => (Op::Or, None),
        Arithmetic::Xor => (Op::Xor, None),
        Arithmetic::ShiftLeft => (Op::Shl, None),
        Arithmetic::ShiftRight => (Op::AShr, None),
    };
    if is_float { on_floats } else { Some(on_ints) }
}

fn predicate(op: Comparison, is_float: bool) -> Predicate {
    let (on_ints, on_floats) = match op {
        Comparison::Equal => (Predicate::Eq, Predicate::FEq),
        Comparison::NotEqual => (Predicate::Ne, Predicate::FNe),
        Comparison::Less => (Predicate::Slt, Predicate::FLt),
        Comparison::LessEqual => (Predicate::Sle, Predicate::FLe),
        Comparison::Greater => (Predicate::Sgt, Predicate::FGt),
        Comparison::GreaterEqual => (Predicate::Sge, Predicate::FGe),
    };
    if is_float { on_floats } else { on_ints }
}
