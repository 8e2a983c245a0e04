//! Builds typed expressions, and folds those whose operands are constant.
//!
//! Folding uses the IR's evaluator, so a constant expression has the value that the same
//! expression would have at run time.

use sysyc_middle::ir::{Constant, Predicate, Span, Type, UnaryOp, eval};

use super::Checker;
use crate::syntax::ast::{Logical, Scalar};
use crate::typed::{Expr, ExprId, ExprKind};

impl Checker<'_, '_> {
    /// Adds an expression of type `ty`, or its value if that is constant.
    pub(super) fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        let kind = self.fold(&kind, ty).map_or(kind, ExprKind::Constant);
        self.program.exprs.push(Expr {
            kind,
            ty: Some(ty),
            span,
        })
    }

    pub(super) fn add_constant(&mut self, value: impl Into<Constant>, span: Span) -> ExprId {
        let value = value.into();
        self.add(ExprKind::Constant(value), value.ty(), span)
    }

    pub(super) fn as_constant(&self, expr: ExprId) -> Option<Constant> {
        match self.program.exprs[expr].kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether it is a `float`, or a tensor of them.
    pub(super) fn is_float(&self, expr: ExprId) -> bool {
        match self.program.tensor(expr) {
            Some((shape, _)) => shape.base == Scalar::Float,
            None => self.program.exprs[expr].ty == Some(Type::F32),
        }
    }

    /// Converts among tests (`i1`), `int` and `float`.
    pub(super) fn convert(&mut self, value: ExprId, to: Type) -> ExprId {
        let Expr { ty, span, .. } = self.program.exprs[value];
        let from = ty.expect("only a number is converted");
        let kind = match (from, to) {
            _ if from == to => return value,
            (_, Type::I1) => {
                let predicate = if from == Type::F32 {
                    Predicate::FNe
                } else {
                    Predicate::Ne
                };
                ExprKind::Compare(
                    predicate,
                    value,
                    self.add_constant(Constant::zero(from), span),
                )
            }
            (_, Type::F32) => ExprKind::Unary(UnaryOp::IntToFloat, self.convert(value, Type::I32)),
            (Type::F32, _) => ExprKind::Unary(UnaryOp::FloatToInt, value),
            _ => ExprKind::Unary(UnaryOp::ZExt, value),
        };
        self.add(kind, to, span)
    }

    fn fold(&self, kind: &ExprKind, ty: Type) -> Option<Constant> {
        let value = |expr| self.as_constant(expr);
        let holds = |expr| value(expr).map(|test| !test.is_zero());
        Some(match *kind {
            ExprKind::Unary(op, operand) => eval::unary(op, ty, value(operand)?),
            ExprKind::Binary(op, lhs, rhs) => eval::binary(op, value(lhs)?, value(rhs)?),
            ExprKind::Compare(predicate, lhs, rhs) => {
                eval::compare(predicate, value(lhs)?, value(rhs)?).into()
            }
            ExprKind::Not(test) => (!holds(test)?).into(),
            ExprKind::Logical(Logical::And, lhs, rhs) => (holds(lhs)? & holds(rhs)?).into(),
            ExprKind::Logical(Logical::Or, lhs, rhs) => (holds(lhs)? | holds(rhs)?).into(),
            ExprKind::Choice([test, then, otherwise]) => {
                let (then, otherwise) = (value(then)?, value(otherwise)?);
                if holds(test)? { then } else { otherwise }
            }
            _ => return None,
        })
    }
}
