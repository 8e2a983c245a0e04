//! The bits of an integer that are the same in every execution.
//!
//! A [`Range`] knows the high bits; this follows the arithmetic a few steps back for the low ones.

use super::Range;
use crate::ir::{BinaryOp, Function, InstData, Type, UnaryOp, Value};

/// How many definitions deep a value is traced.
const MAX_DEPTH: u32 = 4;

/// The bits of an integer that are known to be zero, and those that are known to be one. Those above its
/// width count as zeros.
#[derive(Clone, Copy, Debug, Default)]
pub struct KnownBits {
    zeros: u64,
    ones: u64,
}

/// The lowest `count` bits.
fn low(count: u32) -> u64 {
    1u64.unbounded_shl(count).wrapping_sub(1)
}

impl KnownBits {
    /// The known bits of `value`, which is within `range`.
    pub fn of(function: &Function, value: Value, range: Range) -> KnownBits {
        let mut bits = KnownBits::traced(function, value, MAX_DEPTH);
        if range.min() >= 0 && !range.is_empty() {
            bits.zeros |= !low(64 - range.max().max(1).leading_zeros());
        }
        bits
    }

    /// The known bits of `value`, of any width, from the way it is computed alone.
    pub fn by_definition(function: &Function, value: Value) -> KnownBits {
        KnownBits::traced(function, value, MAX_DEPTH)
    }

    /// These, with the bits of `mask` known to be zero too.
    pub fn with_zeros(self, mask: i32) -> KnownBits {
        let mask = u64::from(mask as u32);
        KnownBits {
            zeros: self.zeros | mask,
            ones: self.ones & !mask,
        }
    }

    /// The value's bits within `mask`, if all of those are known.
    pub fn known_in(self, mask: i32) -> Option<i32> {
        ((self.zeros | self.ones) as i32 & mask == mask).then_some(self.ones as i32 & mask)
    }

    /// The bits that may be ones, which make the largest unsigned number that the value can be.
    pub fn unsigned_max(self) -> u64 {
        !self.zeros
    }

    fn exactly(bits: u64, mask: u64) -> KnownBits {
        KnownBits {
            zeros: !bits & mask,
            ones: bits & mask,
        }
    }

    fn traced(function: &Function, value: Value, depth: u32) -> KnownBits {
        if let Some(constant) = function.as_constant(value) {
            return KnownBits::exactly(constant.unsigned(), u64::MAX);
        }
        let ty = function.type_of(value);
        let trace = |operand| KnownBits::traced(function, operand, depth - 1);
        let bits = match function
            .def_data(value)
            .filter(|_| depth > 0 && ty.is_integer())
        {
            Some(&InstData::Binary { op, lhs, rhs }) => trace(lhs).apply(op, ty, trace(rhs)),
            Some(&InstData::Unary { op, operand, .. }) => match op {
                UnaryOp::ZExt | UnaryOp::Trunc => trace(operand),
                UnaryOp::SExt => trace(operand).sign_extended(function.type_of(operand)),
                _ => KnownBits::default(),
            },
            Some(&InstData::Select {
                if_true, if_false, ..
            }) => {
                let (a, b) = (trace(if_true), trace(if_false));
                KnownBits {
                    zeros: a.zeros & b.zeros,
                    ones: a.ones & b.ones,
                }
            }
            _ => KnownBits::default(),
        };
        KnownBits {
            zeros: bits.zeros | !low(ty.bits()),
            ones: bits.ones & low(ty.bits()),
        }
    }

    /// With what is known of the top bit of a `ty` repeated above it.
    fn sign_extended(self, ty: Type) -> KnownBits {
        let spare = 64 - ty.bits();
        let [zeros, ones] =
            [self.zeros, self.ones].map(|it| ((it << spare) as i64 >> spare) as u64);
        KnownBits { zeros, ones }
    }

    /// Only the bits of `ty` count in the result.
    fn apply(self, op: BinaryOp, ty: Type, other: KnownBits) -> KnownBits {
        let (a, b) = (self, other);
        let both_known = (a.zeros | a.ones) & (b.zeros | b.ones);
        // The low bits of a sum or a product depend only on the low bits of its operands.
        let settled = low(both_known.trailing_ones());
        let shifted = |bits: KnownBits, shift: fn(u64, i32) -> u64, by: i32| KnownBits {
            zeros: !shift(!bits.zeros, by),
            ones: shift(bits.ones, by),
        };
        match (op, b.known_in(ty.bits() as i32 - 1)) {
            (BinaryOp::And, _) => KnownBits {
                zeros: a.zeros | b.zeros,
                ones: a.ones & b.ones,
            },
            (BinaryOp::Or, _) => KnownBits {
                zeros: a.zeros & b.zeros,
                ones: a.ones | b.ones,
            },
            (BinaryOp::Xor, _) => KnownBits::exactly(a.ones ^ b.ones, both_known),
            (BinaryOp::Add, _) => KnownBits::exactly(a.ones.wrapping_add(b.ones), settled),
            (BinaryOp::Sub, _) => KnownBits::exactly(a.ones.wrapping_sub(b.ones), settled),
            (BinaryOp::Mul, _) => {
                let zeros = low(a.zeros.trailing_ones() + b.zeros.trailing_ones());
                KnownBits::exactly(a.ones.wrapping_mul(b.ones), settled | zeros)
            }
            (BinaryOp::Shl, Some(by)) => shifted(a, |bits, by| bits << by, by),
            (BinaryOp::LShr, Some(by)) => shifted(a, |bits, by| bits >> by, by),
            (BinaryOp::AShr, Some(by)) => shifted(
                a.sign_extended(ty),
                |bits, by| (bits as i64 >> by) as u64,
                by,
            ),
            _ => KnownBits::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::eval;
    use crate::operands::random_constant;

    #[test]
    fn known_bits_are_those_that_the_evaluator_computes() {
        let mut random = fastrand::Rng::with_seed(1);
        for ty in [Type::I32, Type::I64].repeat(50_000) {
            let mut draw = || random_constant(&mut random, ty);
            let (a, b, own) = (draw(), draw(), low(ty.bits()));
            let [left, right] =
                [a, b].map(|it| KnownBits::exactly(it.unsigned(), draw().unsigned() | !own));
            for &op in BinaryOp::ALL.iter().filter(|op| op.accepts(ty)) {
                let known = left.apply(op, ty, right);
                let result = eval::binary(op, a, b).unsigned();
                assert_eq!(
                    ((known.zeros & result) | (known.ones & !result)) & own,
                    0,
                    "{a} {op} {b}"
                );
            }
        }
    }
}
