//! The operators, each with the types that it takes and the conversions that it applies (C17 6.5).

use super::{Checked, Checker};
use crate::syntax::ast::UnaryOp;
use crate::typed::*;
use crate::types::{Qualifiers, Type};

impl Checker<'_, '_> {
    pub(super) fn unary_operator(&mut self, op: UnaryOp, operand: ExprId) -> Checked<ExprId> {
        if op == UnaryOp::AddressOf {
            return self.address_of(operand);
        }
        let value = self.value_of(operand)?;
        let ty = self.type_of(value);
        let promoted = self.promote(value);
        Ok(match op {
            UnaryOp::Dereference => self.dereference(value)?,
            UnaryOp::Not if self.types.is_scalar(ty) => self.test(Relation::Equal, promoted),
            UnaryOp::Plus if self.types.is_arithmetic(ty) => promoted,
            UnaryOp::Negate if self.types.is_arithmetic(ty) => {
                self.node(ExprKind::Negate(promoted), self.type_of(promoted))
            }
            UnaryOp::Complement if self.types.is_integer(ty) => {
                self.binary_with(BinaryOp::Xor, promoted, -1)
            }
            _ => {
                return self.fail(format!(
                    "`{}` does not take {}",
                    self.token_text(),
                    self.show(ty)
                ));
            }
        })
    }

    pub(super) fn binary_operator(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Checked<ExprId> {
        use BinaryOp::*;
        let (one, other) = (self.type_of(left), self.type_of(right));
        let integers = (self.types.is_integer(one), self.types.is_integer(other));
        let pointers = (self.types.is_pointer(one), self.types.is_pointer(other));
        let common = match op {
            Add | Subtract if pointers.0 && integers.1 => return self.offset(op, left, right),
            Add if integers.0 && pointers.1 => return self.offset(op, right, left),
            Subtract if pointers == (true, true) => return self.distance(left, right),
            Compare(_) if pointers != (false, false) => self.common_pointer(left, right),
            Add | Subtract | Multiply | Divide | Compare(_) => self.types.common(one, other),
            _ if integers != (true, true) => None,
            ShiftLeft | ShiftRight => Some(self.types.promoted(one)),
            Remainder | And | Or | Xor => self.types.common(one, other),
        };
        let Some(common) = common else {
            return self.mismatch(one, other);
        };

        let left = self.convert(left, common);
        Ok(self.binary(op, left, right))
    }

    fn mismatch<T>(&mut self, one: Type, other: Type) -> Checked<T> {
        let operator = self.token_text();
        self.fail(format!(
            "`{operator}` does not take {} and {}",
            self.show(one),
            self.show(other)
        ))
    }

    /// The type in which a pointer meets another operand, in a comparison or after `?`.
    fn common_pointer(&mut self, left: ExprId, right: ExprId) -> Option<Type> {
        let (one, other) = (self.type_of(left), self.type_of(right));
        let (common, is_valid) = match (self.types.pointee(one), self.types.pointee(other)) {
            (Some(_), _) if self.is_null_pointer(right) => (one, true),
            (_, Some(_)) if self.is_null_pointer(left) => (other, true),
            (Some(first), Some(second)) => {
                let both = self
                    .types
                    .composite(first.unqualified(), second.unqualified());
                let qualifiers: Qualifiers = first.qualifiers | second.qualifiers;
                let common = self
                    .types
                    .pointer_to(both.unwrap_or(Type::VOID).qualified(qualifiers));
                (common, self.may_point_alike(first, second))
            }
            (Some(_), None) if self.types.is_integer(other) => (one, false),
            (None, Some(_)) if self.types.is_integer(one) => (other, false),
            _ => return None,
        };
        if !is_valid {
            self.warn(format!(
                "{} and {} are mixed without a cast",
                self.show(one),
                self.show(other)
            ));
        }
        Some(common)
    }

    /// The size of what `pointer` points to.
    fn stride(&mut self, pointer: ExprId) -> Checked<ExprId> {
        let pointee = self
            .types
            .pointee(self.type_of(pointer))
            .expect("it is a pointer");
        let size = self.size_of(pointee)?;
        Ok(self.convert(size, Type::LONG))
    }

    /// A pointer plus or minus an integer.
    pub(super) fn offset(
        &mut self,
        op: BinaryOp,
        pointer: ExprId,
        index: ExprId,
    ) -> Checked<ExprId> {
        let stride = self.stride(pointer)?;
        let mut index = self.promote(index);
        if op == BinaryOp::Subtract || !self.type_of(index).is(Type::INT) {
            index = self.convert(index, Type::LONG);
        }
        if op == BinaryOp::Subtract {
            index = self.node(ExprKind::Negate(index), Type::LONG);
        }
        let kind = match self.as_integer(stride) {
            Some(bytes) => ExprKind::Offset(pointer, index, bytes as u64),
            None => {
                // The length may be set by a cast in `pointer`, so it is read last.
                let index = self.convert(index, Type::LONG);
                ExprKind::Offset(pointer, self.binary(BinaryOp::Multiply, index, stride), 1)
            }
        };
        Ok(self.node(kind, self.type_of(pointer)))
    }

    fn distance(&mut self, left: ExprId, right: ExprId) -> Checked<ExprId> {
        let (one, other) = (self.type_of(left), self.type_of(right));
        let [first, second] =
            [one, other].map(|it| self.types.pointee(it).unwrap_or(it).unqualified());
        if !self.types.compatible(first, second) {
            return self.mismatch(one, other);
        }
        let stride = self.stride(left)?;
        let left = self.convert(left, Type::LONG);
        let bytes = self.binary(BinaryOp::Subtract, left, right);
        Ok(match self.as_integer(stride) {
            Some(1) => bytes,
            // The division is exact, so a shift need not round, and an odd factor has an inverse.
            Some(size @ 2..) => {
                let shifted = self.binary_with(BinaryOp::ShiftRight, bytes, size.trailing_zeros());
                match (size >> size.trailing_zeros()) as u64 {
                    1 => shifted,
                    odd => self.binary_with(BinaryOp::Multiply, shifted, inverse(odd)),
                }
            }
            _ => self.binary(BinaryOp::Divide, bytes, stride),
        })
    }

    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    ) -> Checked<ExprId> {
        let (one, other) = (self.type_of(then), self.type_of(otherwise));
        let common = if one.is_void() || other.is_void() {
            Some(Type::VOID)
        } else if self.types.record(one).is_some() {
            one.is(other).then_some(one)
        } else {
            (self.types.common(one, other)).or_else(|| self.common_pointer(then, otherwise))
        };
        let Some(common) = common else {
            return self.mismatch(one, other);
        };
        let (then, otherwise) = (self.convert(then, common), self.convert(otherwise, common));
        Ok(self.select(condition, then, otherwise))
    }

    pub(super) fn assignment(&mut self, place: ExprId, value: ExprId) -> Checked<ExprId> {
        self.require_modifiable(place)?;
        let value = self.assigned(value, self.type_of(place))?;
        let stored = self.store(place, value);
        Ok(self.as_read_from(place, stored))
    }

    /// `place op= operand`, of which `++` and `--` are cases.
    pub(super) fn compound_assignment(
        &mut self,
        op: BinaryOp,
        place: ExprId,
        operand: ExprId,
        fixity: Fixity,
    ) -> Checked<ExprId> {
        self.require_modifiable(place)?;
        let ty = self.type_of(place);
        let updated = self.with_bindings(|it| {
            // A call in the operand may not come between the read and the write.
            let operand = it.bind(operand);
            it.update(place, fixity, |it, old| {
                let old = it.as_read_from(place, old);
                let new = it.binary_operator(op, old, operand)?;
                it.assigned(new, ty)
            })
        })?;
        Ok(self.as_read_from(place, updated))
    }
}

/// The inverse of `odd` modulo 2⁶⁴. Each of Newton's steps doubles the three bits that are right at first.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |it, _| {
        it.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(it)))
    })
}
