//! The bits of an `i32` that are the same in every execution.
//!
//! A [`Range`] knows the high bits; this follows the arithmetic a few steps back for the low ones.

use super::Range;
use crate::ir::{BinaryOp, Function, InstData, Type, Value};

/// How many definitions deep a value is traced.
const MAX_DEPTH: u32 = 4;

/// The bits of an `i32` that are known to be zero, and those that are known to be one.
#[derive(Clone, Copy, Debug, Default)]
pub struct KnownBits {
    zeros: u32,
    ones: u32,
}

impl KnownBits {
    /// The known bits of `value`, which is within `range`.
    pub fn of(function: &Function, value: Value, range: Range) -> KnownBits {
        let mut bits = KnownBits::traced(function, value, MAX_DEPTH);
        if range.min() >= 0 && !range.is_empty() {
            bits.zeros |= !(u32::MAX >> (range.max() as u32).leading_zeros().min(31));
        }
        bits
    }

    /// These, with the bits of `mask` known to be zero too.
    pub fn with_zeros(self, mask: i32) -> KnownBits {
        KnownBits {
            zeros: self.zeros | mask as u32,
            ones: self.ones & !mask as u32,
        }
    }

    /// The value's bits within `mask`, if all of those are known.
    pub fn known_in(self, mask: i32) -> Option<i32> {
        ((self.zeros | self.ones) as i32 & mask == mask).then_some(self.ones as i32 & mask)
    }

    fn exactly(bits: u32, mask: u32) -> KnownBits {
        KnownBits {
            zeros: !bits & mask,
            ones: bits & mask,
        }
    }

    fn traced(function: &Function, value: Value, depth: u32) -> KnownBits {
        if let Some(constant) = function.as_constant(value) {
            return KnownBits::exactly(constant.as_i32() as u32, u32::MAX);
        }
        let trace = |operand| KnownBits::traced(function, operand, depth - 1);
        match function
            .def_data(value)
            .filter(|_| depth > 0 && function.type_of(value) == Type::I32)
        {
            Some(&InstData::Binary { op, lhs, rhs }) => trace(lhs).apply(op, trace(rhs)),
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
        }
    }

    fn apply(self, op: BinaryOp, other: KnownBits) -> KnownBits {
        let (a, b) = (self, other);
        let both_known = (a.zeros | a.ones) & (b.zeros | b.ones);
        let low = |count: u32| 1u32.unbounded_shl(count).wrapping_sub(1);
        // The low bits of a sum or a product depend only on the low bits of its operands.
        let settled = low(both_known.trailing_ones());
        let shifted = |shift: fn(u32, u32) -> u32, by: i32| KnownBits {
            zeros: !shift(!a.zeros, by as u32),
            ones: shift(a.ones, by as u32),
        };
        match (op, b.known_in(31)) {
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
            (BinaryOp::Shl, Some(by)) => shifted(|bits, by| bits << by, by),
            (BinaryOp::LShr, Some(by)) => shifted(|bits, by| bits >> by, by),
            (BinaryOp::AShr, Some(by)) => shifted(|bits, by| (bits as i32 >> by) as u32, by),
            _ => KnownBits::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Type, eval};
    use crate::operands::random_constant;

    #[test]
    fn known_bits_are_those_that_the_evaluator_computes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || random_constant(&mut random, Type::I32);
        for _ in 0..50_000 {
            let (a, b) = (draw(), draw());
            let [left, right] =
                [a, b].map(|it| KnownBits::exactly(it.as_i32() as u32, draw().as_i32() as u32));
            for &op in BinaryOp::ALL.iter().filter(|op| op.accepts(Type::I32)) {
                let known = left.apply(op, right);
                let result = eval::binary(op, a, b).as_i32() as u32;
                assert_eq!(
                    (known.zeros & result) | (known.ones & !result),
                    0,
                    "{a} {op} {b}"
                );
            }
        }
    }
}
