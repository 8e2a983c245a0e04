//! The walk over expressions.

use sysyc_frontend::limits::with_stack;

use super::{Checked, Checker};
use crate::syntax::ast::{self, ExprKind as Syntax};
use crate::syntax::literal::Number;
use crate::typed::*;
use crate::types::Type;

impl Checker<'_, '_> {
    /// Checks an expression, which stays a place if it is one.
    pub(super) fn expression(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let expr = &self.ast.exprs[id];
        with_stack(|| self.at(expr.site, |it| it.expression_kind(&expr.kind)))
    }

    /// The values of two operands. An error in the first does not hide one in the second.
    fn values(&mut self, left: ast::ExprId, right: ast::ExprId) -> Checked<(ExprId, ExprId)> {
        let (left, right) = (self.value(left), self.value(right));
        Ok((left?, right?))
    }

    fn expression_kind(&mut self, kind: &Syntax) -> Checked<ExprId> {
        match *kind {
            Syntax::Name(name) => self.name(name),
            Syntax::Number(number) => Ok(self.literal(number)),
            Syntax::String(ref literal) => Ok(self.string(literal)),
            Syntax::Unary(op, operand) => {
                let operand = self.expression(operand)?;
                self.unary_operator(op, operand)
            }
            Syntax::Step(op, fixity, place) => {
                let (place, one) = (self.expression(place)?, self.number(1, Type::INT));
                self.compound_assignment(op, place, one, fixity)
            }
            Syntax::Binary(op, left, right) => {
                let (left, right) = self.values(left, right)?;
                self.binary_operator(op, left, right)
            }
            Syntax::Logical(op, left, right) => {
                let (left, right) = (self.condition(left), self.condition(right));
                Ok(self.node(ExprKind::Logical(op, left?, right?), Type::INT))
            }
            Syntax::Assign(op, place, value) => {
                let (place, value) = (self.expression(place), self.value(value));
                match op {
                    Some(op) => self.compound_assignment(op, place?, value?, Fixity::Prefix),
                    None => self.assignment(place?, value?),
                }
            }
            Syntax::Conditional(condition, Some(then), otherwise) => {
                let condition = self.condition(condition);
                let (then, otherwise) = self.values(then, otherwise)?;
                self.conditional(condition?, then, otherwise)
            }
            Syntax::Conditional(first, None, otherwise) => self.with_bindings(|it| {
                let (first, otherwise) = it.values(first, otherwise)?;
                let first = it.bind(first);
                let condition = it.truth(first)?;
                it.conditional(condition, first, otherwise)
            }),
            Syntax::Comma(first, then) => {
                let (first, then) = self.values(first, then)?;
                Ok(self.sequence(first, then))
            }
            Syntax::Call(callee, ref arguments) => self.call(callee, arguments),
            Syntax::Index(left, right) => {
                let (left, right) = self.values(left, right)?;
                self.subscript(left, right)
            }
            Syntax::Member(whole, name) => {
                let whole = self.expression(whole)?;
                self.member(whole, name)
            }
            Syntax::Arrow(pointer, name) => {
                let pointer = self.value(pointer)?;
                let whole = self.dereference(pointer)?;
                self.member(whole, name)
            }
            Syntax::Cast(ty, value) => self.with_type(ty, |it, ty| {
                let value = it.value(value)?;
                it.cast(value, ty)
            }),
            Syntax::CompoundLiteral(ty, list) => {
                self.with_type(ty, |it, ty| it.compound_literal(ty, list))
            }
            Syntax::SizeOf(subject) => self.size_query(subject),
            Syntax::AlignOf(subject) => self.alignment_query(subject),
            Syntax::Generic(subject, ref associations) => self.generic(subject, associations),
            Syntax::Statements(ref statements) => self.statement_expression(statements),
            Syntax::LabelAddress(name) => self.label_address(name),
            Syntax::OffsetOf(ty, ref path) => {
                self.with_type(ty, |it, ty| it.offset_query(ty, path))
            }
            Syntax::VaArg(list, ty) => self.with_type(ty, |it, ty| it.next_argument(list, ty)),
            Syntax::TypesCompatible(one, other) => {
                let (one, other) = (self.unevaluated_type(one)?, self.unevaluated_type(other)?);
                let answer = self
                    .types
                    .compatible(one.unqualified(), other.unqualified());
                Ok(self.number(answer, Type::INT))
            }
        }
    }

    fn literal(&mut self, number: Number) -> ExprId {
        match number {
            Number::Integer(value, integer) => self.number(value, Type::integer(integer)),
            Number::Character(byte) => {
                let character = self.number(byte, Type::CHAR);
                self.promote(character)
            }
            Number::Float(value, format) => self.node(ExprKind::Float(value), Type::float(format)),
        }
    }

    /// Checks an expression that starts with a type, whose variable lengths are computed first.
    pub(super) fn with_type(
        &mut self,
        name: ast::TypeNameId,
        check: impl FnOnce(&mut Self, Type) -> Checked<ExprId>,
    ) -> Checked<ExprId> {
        let (ty, lengths) = self.collecting_lengths(|it| it.type_name(name));
        let expr = check(self, ty?)?;
        let Some(lengths) = lengths
            .into_iter()
            .reduce(|first, then| self.sequence(first, then))
        else {
            return Ok(expr);
        };
        if !self.is_place(expr) {
            return Ok(self.sequence(lengths, expr));
        }
        let address = self.address(expr);
        let address = self.sequence(lengths, address);
        self.dereference(address)
    }
}
