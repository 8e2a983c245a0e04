//! Constant folding, of one node whose operands are already folded.
//!
//! The results are those that the program would compute: integers wrap, a shift takes its amount
//! modulo the width, and a float saturates on its way to an integer. A division by zero is left
//! alone. The IR's evaluator cannot serve here, as it has neither `long double` nor `__int128`.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float as SoftFloat, FloatConvert, Round};

use super::Checker;
use crate::typed::*;
use crate::types::{Float, Integer, Type};

impl Checker<'_, '_> {
    /// Something simpler that has the value of `kind`.
    pub(super) fn fold(&self, kind: &ExprKind, ty: Type) -> Option<ExprKind> {
        let of = |expr: ExprId| &self.exprs[expr].kind;
        match *kind {
            ExprKind::Convert(value) if !ty.is_void() => self.fold_conversion(value, ty),
            ExprKind::Negate(value) => match *of(value) {
                ExprKind::Integer(it) => Some(self.converted_integer(it.wrapping_neg(), true, ty)),
                ExprKind::Float(it) => Some(ExprKind::Float(-it)),
                _ => None,
            },
            ExprKind::Reinterpret(value) => match *of(value) {
                ExprKind::Integer(bits) => Some(self.constant_of_bits(bits as u128, ty)),
                ExprKind::Float(it) => {
                    let format = self.types.float(self.type_of(value))?;
                    Some(self.constant_of_bits(float_bits(it, format), ty))
                }
                _ => None,
            },
            ExprKind::Binary(op, left, right) => match (of(left), of(right)) {
                (&ExprKind::Integer(one), &ExprKind::Integer(other)) => {
                    let integer = self.as_integer_type(self.type_of(left));
                    integers(op, one, other, integer).map(ExprKind::Integer)
                }
                (&ExprKind::Float(one), &ExprKind::Float(other)) => {
                    match self.types.float(self.type_of(left))? {
                        Float::Single => floats::<Single>(op, one, other),
                        Float::Double => floats::<Double>(op, one, other),
                        Float::Quad => floats::<Quad>(op, one, other),
                    }
                }
                _ => self.fold_addresses(op, left, right),
            },
            ExprKind::Offset(pointer, index, stride) => {
                let bytes = self.as_integer(index)?.wrapping_mul(stride.into());
                Some(self.converted_integer(self.as_integer(pointer)? + bytes, true, ty))
            }
            ExprKind::Logical(op, left, right) => {
                let decides = op == LogicalOp::Or;
                let is_decided = (self.as_integer(left)? != 0) == decides;
                let value = if is_decided {
                    decides
                } else {
                    self.as_integer(right)? != 0
                };
                Some(ExprKind::Integer(value.into()))
            }
            ExprKind::Member(whole, offset, bits) => match *of(whole) {
                ExprKind::Member(outer, start, _) => {
                    Some(ExprKind::Member(outer, start + offset, bits))
                }
                _ => None,
            },
            // Before `offsetof` was built in, it was written `&((T *)0)->member`.
            ExprKind::Address(place) => {
                let (whole, offset) = self.whole_and_offset(place);
                let ExprKind::Dereference(pointer) = *of(whole) else {
                    return None;
                };
                match self.as_integer(pointer) {
                    Some(base) => Some(self.converted_integer(base + i128::from(offset), true, ty)),
                    None => (offset == 0).then_some(ExprKind::Convert(pointer)),
                }
            }
            ExprKind::Load(place) if self.wants_constant => self.fold_load(place, ty),
            ExprKind::Expect(value, _) => self.as_integer(value).map(ExprKind::Integer),
            _ => None,
        }
    }

    /// The integer type of an integer, or that with the bits of a pointer.
    fn as_integer_type(&self, ty: Type) -> Integer {
        self.types.integer(ty).unwrap_or(Integer::UnsignedLong)
    }

    /// The scalar of type `ty` that is stored as `bits`.
    pub(super) fn constant_of_bits(&self, bits: u128, ty: Type) -> ExprKind {
        ExprKind::Float(match self.types.float(ty) {
            Some(Float::Single) => reformat(Single::from_bits(bits)),
            Some(Float::Double) => reformat(Double::from_bits(bits)),
            Some(Float::Quad) => Quad::from_bits(bits),
            None => return self.converted_integer(bits as i128, true, ty),
        })
    }

    pub(super) fn converted_integer(&self, value: i128, is_signed: bool, ty: Type) -> ExprKind {
        fn nearest<F: FloatConvert<Quad>>(value: i128, is_signed: bool) -> Quad {
            let rounded = if is_signed {
                F::from_i128(value)
            } else {
                F::from_u128(value as u128)
            };
            reformat(rounded.value)
        }
        ExprKind::Float(match self.types.float(ty) {
            Some(Float::Single) => nearest::<Single>(value, is_signed),
            Some(Float::Double) => nearest::<Double>(value, is_signed),
            Some(Float::Quad) => nearest::<Quad>(value, is_signed),
            None => return ExprKind::Integer(self.as_integer_type(ty).wrap(value)),
        })
    }

    fn fold_conversion(&self, value: ExprId, ty: Type) -> Option<ExprKind> {
        let number = match self.exprs[value].kind {
            ExprKind::Float(number) => number,
            ExprKind::Integer(number) => {
                let is_signed = self.types.is_signed(self.type_of(value));
                return Some(self.converted_integer(number, is_signed, ty));
            }
            _ => {
                let is_true = ty.is(Type::BOOL) && self.is_static_address(value);
                return is_true.then_some(ExprKind::Integer(1));
            }
        };
        if let Some(format) = self.types.float(ty) {
            return Some(self.constant_of_bits(float_bits(number, format), ty));
        }
        let integer = self.types.integer(ty)?;
        if integer == Integer::Bool {
            return Some(ExprKind::Integer((!number.is_zero()).into()));
        }
        // The machine converts to 32 bits or more, and takes a NaN for the largest number.
        let wide = integer.max(Integer::Int);
        let number = if number.is_nan() {
            Quad::INFINITY
        } else {
            number
        };
        let width = wide.bits() as usize;
        let whole = if wide.is_signed() {
            number.to_i128_r(width, Round::TowardZero, &mut false).value
        } else {
            number.to_u128_r(width, Round::TowardZero, &mut false).value as i128
        };
        Some(ExprKind::Integer(integer.wrap(whole)))
    }
}

fn reformat<From: FloatConvert<To>, To: SoftFloat>(value: From) -> To {
    value.convert(&mut false).value
}

/// Whether `relation` holds of two numbers in this order. Without one, there is a NaN.
pub(super) fn holds(relation: Relation, order: Option<Ordering>) -> bool {
    order.map_or(relation == Relation::NotEqual, |order| match relation {
        Relation::Equal => order.is_eq(),
        Relation::NotEqual => order.is_ne(),
        Relation::Less => order.is_lt(),
        Relation::LessEqual => order.is_le(),
        Relation::Greater => order.is_gt(),
        Relation::GreaterEqual => order.is_ge(),
    })
}

fn integers(op: BinaryOp, left: i128, right: i128, ty: Integer) -> Option<i128> {
    let (is_signed, amount) = (ty.is_signed(), right as u32 % ty.bits());
    let (unsigned_left, unsigned_right) = (left as u128, right as u128);
    Some(ty.wrap(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide | BinaryOp::Remainder if right == 0 => return None,
        BinaryOp::Divide if is_signed => left.wrapping_div(right),
        BinaryOp::Divide => (unsigned_left / unsigned_right) as i128,
        BinaryOp::Remainder if is_signed => left.wrapping_rem(right),
        BinaryOp::Remainder => (unsigned_left % unsigned_right) as i128,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << amount,
        BinaryOp::ShiftRight if is_signed => left >> amount,
        BinaryOp::ShiftRight => (unsigned_left >> amount) as i128,
        BinaryOp::Compare(relation) => {
            let order = if is_signed {
                left.cmp(&right)
            } else {
                unsigned_left.cmp(&unsigned_right)
            };
            holds(relation, Some(order)).into()
        }
    }))
}

fn floats<F: FloatConvert<Quad>>(op: BinaryOp, left: Quad, right: Quad) -> Option<ExprKind>
where
    Quad: FloatConvert<F>,
{
    let (left, right): (F, F) = (reformat(left), reformat(right));
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        BinaryOp::Compare(relation) => {
            return Some(ExprKind::Integer(
                holds(relation, left.partial_cmp(&right)).into(),
            ));
        }
        _ => return None,
    };
    // The machine has one NaN for all results.
    Some(ExprKind::Float(if result.value.is_nan() {
        Quad::NAN
    } else {
        reformat(result.value)
    }))
}
