//! Assignments within expressions: `=`, `+=` and its like, `++` and `--`.
//!
//! The place must be evaluated only once. So `x += y` is checked as `x = p + y`, where `p` is a leaf
//! that stands for what the place held, and the rules of `+` are those of any other sum.

use sysyc_middle::ir::Span;

use super::Checker;
use crate::code::Code;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Arithmetic, BinaryOp};
use crate::typed::*;

impl Checker<'_, '_> {
    pub(super) fn assignment_expression(
        &mut self,
        op: Option<Arithmetic>,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let place = self.updated_place(target, span);
        let Some(op) = op else {
            let value = self.expr(value, Code::ValueType);
            let (place, value) = (place?, self.require_number(value?, Code::ValueType)?);
            self.function
                .uninitialised
                .assign(place.variable, self.ast.exprs[target].span);
            return Some(self.update(place, value, UpdateKind::Plain, span));
        };
        let previous = place.as_ref().map(|it| self.previous(it, target));
        let operand = self.number(value, Code::Operand);
        let value = self.binary(operation(op, target, value, span), previous?, operand?)?;
        Some(self.update(place?, value, UpdateKind::Compound, span))
    }

    /// `++` or `--`.
    pub(super) fn step(
        &mut self,
        op: Arithmetic,
        target: ast::ExprId,
        is_postfix: bool,
        span: Span,
    ) -> Option<ExprId> {
        let place = self.updated_place(target, span)?;
        let (previous, one) = (self.previous(&place, target), self.add_constant(1, span));
        let value = self.binary(operation(op, target, target, span), previous, one)?;
        let kind = if is_postfix {
            UpdateKind::Postfix
        } else {
            UpdateKind::Compound
        };
        Some(self.update(place, value, kind, span))
    }

    fn updated_place(&mut self, target: ast::ExprId, span: Span) -> Option<Place> {
        self.first_non_constant.get_or_insert(span);
        let place = self.assignable(target)?;
        if self.dimensions_of(&place).is_empty() {
            return Some(place);
        }
        self.fail(
            Diagnostic::new(
                Code::Operand,
                "a tensor is assigned to only by a statement with `=`",
            )
            .label(
                self.ast.exprs[target].span,
                format!("this is {}", self.describe_place(&place)),
            )
            .help("write `t += x` as `t = t + x;`"),
        )
    }

    fn previous(&mut self, place: &Place, target: ast::ExprId) -> ExprId {
        let span = self.ast.exprs[target].span;
        self.function.uninitialised.read(place.variable, span);
        self.add(
            ExprKind::Previous,
            self.program.variables[place.variable].base.ty(),
            span,
        )
    }

    fn update(&mut self, place: Place, value: ExprId, kind: UpdateKind, span: Span) -> ExprId {
        let ty = self.program.variables[place.variable].base.ty();
        let (is_element, value) = (!place.subscripts.is_empty(), self.convert(value, ty));
        let id = self.add(
            ExprKind::Update(Box::new(Update { place, value, kind })),
            ty,
            span,
        );
        self.function
            .footprint
            .updates
            .extend(is_element.then_some(id));
        id
    }
}

fn operation(op: Arithmetic, lhs: ast::ExprId, rhs: ast::ExprId, op_span: Span) -> ast::Binary {
    ast::Binary {
        op: BinaryOp::Arithmetic(op),
        op_span,
        lhs,
        rhs,
    }
}
