//! Conversions: from a place to its value, as if by assignment, and by a cast (C17 6.3, 6.5.4, 6.5.16).

use super::{Checked, Checker};
use crate::syntax::ast;
use crate::typed::*;
use crate::types::{Integer, Member, Qualifiers, RecordKind, Type};

impl Checker<'_, '_> {
    /// Checks an expression for its value.
    pub(super) fn value(&mut self, expr: ast::ExprId) -> Checked<ExprId> {
        let checked = self.expression(expr)?;
        self.value_of(checked)
    }

    /// Reads a place, or turns an array or a function into a pointer.
    pub(super) fn value_of(&mut self, expr: ExprId) -> Checked<ExprId> {
        if !self.is_place(expr) {
            return Ok(expr);
        }
        let ty = self.type_of(expr);
        self.at(self.exprs[expr].site, |it| {
            if let Some((element, _)) = it.types.element(ty) {
                return Ok(it.address_as(expr, element));
            }
            if it.types.is_function(ty) {
                return Ok(it.address(expr));
            }
            if ty.is_void() {
                let address = it.address(expr);
                return Ok(it.convert(address, Type::VOID));
            }
            it.require_accessible(ty)?;
            let value = it.load(expr);
            Ok(it.as_read_from(expr, value))
        })
    }

    /// `value`, which came from `place`. That of a bit-field is promoted by its width, not its type.
    pub(super) fn as_read_from(&mut self, place: ExprId, value: ExprId) -> ExprId {
        let ty = self.type_of(value);
        match self.bit_field(place).map(|it| it.width) {
            Some(..32) => self.convert(value, Type::INT),
            Some(32) => self.convert(
                value,
                Type::integer(Integer::sized(4, self.types.is_signed(ty))),
            ),
            _ => value,
        }
    }

    /// An integer that is zero if the scalar `value` is.
    pub(super) fn truth(&mut self, value: ExprId) -> Checked<ExprId> {
        let ty = self.type_of(value);
        if !self.types.is_scalar(ty) {
            let message = format!(
                "a condition must be a number or a pointer, not {}",
                self.show(ty)
            );
            return self.fail_at(self.exprs[value].site, message);
        }
        Ok(if self.types.is_integer(ty) {
            value
        } else {
            self.test(Relation::NotEqual, value)
        })
    }

    pub(super) fn condition(&mut self, expr: ast::ExprId) -> Checked<ExprId> {
        let value = self.value(expr)?;
        self.at(self.exprs[value].site, |it| it.truth(value))
    }

    pub(super) fn is_null_pointer(&self, value: ExprId) -> bool {
        let ty = self.type_of(value);
        self.as_integer(value) == Some(0) && (self.types.is_integer(ty) || ty.is(Type::ADDRESS))
    }

    /// Converts `value` as an assignment to an object of type `to` does.
    pub(super) fn assigned(&mut self, value: ExprId, to: Type) -> Checked<ExprId> {
        let (from, types) = (self.type_of(value), &self.types);
        let is_plain = (from.is(to) && !to.is_void())
            || (types.is_arithmetic(from) && types.is_arithmetic(to))
            || (types.is_pointer(from) && to.is(Type::BOOL))
            || (types.is_pointer(to) && self.is_null_pointer(value));
        if !is_plain {
            self.at(self.exprs[value].site, |it| {
                it.check_odd_assignment(from, to.unqualified())
            })?;
        }
        Ok(self.convert(value, to))
    }

    fn check_odd_assignment(&mut self, from: Type, to: Type) -> Checked<()> {
        let doubt = match (self.types.pointee(from), self.types.pointee(to)) {
            (Some(source), Some(target)) if !self.may_point_alike(source, target) => {
                "without a cast"
            }
            (Some(source), Some(target)) if target.has(source.qualifiers) => return Ok(()),
            (Some(source), Some(_)) if source.has(Qualifiers::ATOMIC) => return Ok(()),
            (Some(_), Some(_)) => "and loses a qualifier",
            _ if self.is_word(from) && self.is_word(to) => "without a cast",
            _ => {
                return self.fail(format!(
                    "expected {}, found {}",
                    self.show(to),
                    self.show(from)
                ));
            }
        };
        self.warn(format!(
            "{} is converted to {} {doubt}",
            self.show(from),
            self.show(to)
        ));
        Ok(())
    }

    /// Whether pointers to these mix without a cast. As in gcc, the sign of an integer does not count.
    pub(super) fn may_point_alike(&mut self, one: Type, other: Type) -> bool {
        let unsigned = |ty| self.types.integer(ty).map(Integer::unsigned);
        one.is_void()
            || other.is_void()
            || (unsigned(one).is_some() && unsigned(one) == unsigned(other))
            || self
                .types
                .compatible(one.unqualified(), other.unqualified())
    }

    /// Whether this is an integer or a pointer.
    pub(super) fn is_word(&self, ty: Type) -> bool {
        self.types.is_integer(ty) || self.types.is_pointer(ty)
    }

    pub(super) fn cast(&mut self, value: ExprId, to: Type) -> Checked<ExprId> {
        let from = self.type_of(value);
        let is_valid = to.is_void()
            || from.is(to)
            || (self.types.is_arithmetic(from) && self.types.is_arithmetic(to))
            || (self.is_word(from) && self.is_word(to));
        if is_valid {
            return Ok(self.convert(value, to));
        }
        let mut members = self.union_members(to).into_iter();
        match members.find(|it| self.types.compatible(it.ty.unqualified(), from)) {
            Some(member) => Ok(self.union_of(to, member, value)),
            None => self.fail(format!(
                "{} cannot be cast to {}",
                self.show(from),
                self.show(to)
            )),
        }
    }

    pub(super) fn union_members(&self, ty: Type) -> Vec<Member> {
        let layout = self
            .types
            .layout(ty)
            .filter(|it| it.kind == RecordKind::Union);
        layout.map_or(Vec::new(), |it| it.members.clone())
    }

    /// A union of type `ty` whose `member` is `value`.
    pub(super) fn union_of(&mut self, ty: Type, member: Member, value: ExprId) -> ExprId {
        let value = self.convert(value, member.ty);
        let local = self.add_local("union", ty.unqualified());
        let entry = Entry {
            offset: 0,
            bits: member.bits,
            value,
        };
        let literal = self.node(ExprKind::Literal(local, vec![entry]), ty.unqualified());
        self.load(literal)
    }
}
