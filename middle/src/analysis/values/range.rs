//! Intervals of signed integers, and what each operator makes of them.
//!
//! Bounds are computed exactly. A result that does not fit its type may have wrapped, and becomes
//! the full range of that type.

use crate::ir::{BinaryOp, Predicate, Type};
use std::fmt;

/// The signed integers from a least to a greatest; there may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    min: i64,
    max: i64,
}

impl Range {
    /// Every `i32`.
    pub const FULL: Range = Range::of_type(Type::I32);
    /// The range of a value that is never computed.
    pub const EMPTY: Range = Range {
        min: i32::MAX as i64,
        max: i32::MIN as i64,
    };

    /// The `i32`s within `min..=max`.
    pub fn new(min: i64, max: i64) -> Range {
        Range::between(min, max).intersection(Range::FULL)
    }

    /// The integers `min..=max`, of any width.
    pub fn between(min: i64, max: i64) -> Range {
        if min > max {
            Range::EMPTY
        } else {
            Range { min, max }
        }
    }

    /// Every integer of a type from `i8` to `i32`, and otherwise every `i64`.
    pub const fn of_type(ty: Type) -> Range {
        let max = match ty {
            Type::I8 => i8::MAX as i64,
            Type::I16 => i16::MAX as i64,
            Type::I32 => i32::MAX as i64,
            _ => i64::MAX,
        };
        Range { min: !max, max }
    }

    /// What numbers in `min..=max` can be once they wrap to `ty`.
    pub fn wrapping(ty: Type, min: i128, max: i128) -> Range {
        let full = Range::of_type(ty);
        let fits = |it| (full.min.into()..=full.max.into()).contains(&it);
        if fits(min) && fits(max) {
            Range::between(min as i64, max as i64)
        } else {
            full
        }
    }

    /// The least member.
    pub fn min(self) -> i64 {
        self.min
    }

    /// The greatest member.
    pub fn max(self) -> i64 {
        self.max
    }

    /// Whether there is no member.
    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    /// The member, if there is exactly one and it is an `i32`.
    pub fn as_constant(self) -> Option<i32> {
        self.min.try_into().ok().filter(|_| self.min == self.max)
    }

    /// Whether `number` is a member.
    pub fn contains(self, number: i64) -> bool {
        (self.min()..=self.max()).contains(&number)
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Range) -> Range {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Range::between(self.min.min(other.min), self.max.max(other.max)),
        }
    }

    /// The members of both.
    pub fn intersection(self, other: Range) -> Range {
        Range::between(self.min.max(other.min), self.max.min(other.max))
    }

    /// The greatest absolute value of a member.
    pub fn magnitude(self) -> i128 {
        self.min.unsigned_abs().max(self.max.unsigned_abs()).into()
    }

    /// The members that stand in `predicate` to some member of `other`, or a few more.
    pub fn satisfying(self, predicate: Predicate, other: Range) -> Range {
        let below = |end: i64| {
            end.checked_sub(1)
                .map_or(Range::EMPTY, |it| Range::between(i64::MIN, it))
        };
        let above = |end: i64| {
            end.checked_add(1)
                .map_or(Range::EMPTY, |it| Range::between(it, i64::MAX))
        };
        self.intersection(match predicate {
            Predicate::Eq => other,
            Predicate::Ne if [other.min, other.max] == [self.min; 2] => above(self.min),
            Predicate::Ne if [other.min, other.max] == [self.max; 2] => below(self.max),
            Predicate::Slt => below(other.max),
            Predicate::Sle => Range::between(self.min, other.max),
            Predicate::Sgt => above(other.min),
            Predicate::Sge => Range::between(other.min, self.max),
            Predicate::Ult if other.min >= 0 => below(other.max).intersection(above(-1)),
            Predicate::Ule if other.min >= 0 => Range::between(0, other.max),
            Predicate::Ugt if self.min >= 0 && other.min >= 0 => above(other.min),
            Predicate::Uge if self.min >= 0 && other.min >= 0 => {
                Range::between(other.min, self.max)
            }
            _ => self,
        })
    }

    /// A range that holds `a op b`, at the type `ty`, for each `a` in `self` and `b` in `other`.
    pub fn apply(self, op: BinaryOp, ty: Type, other: Range) -> Range {
        if self.is_empty() || other.is_empty() {
            return Range::EMPTY;
        }
        let (a, b) = (self, other);
        let is_shift = b.min >= 0 && b.max < ty.bits().into();
        let natural = a.min >= 0 && b.min >= 0;
        match op {
            BinaryOp::Add => a.corners(ty, b, |x, y| x + y),
            BinaryOp::Sub => a.corners(ty, b, |x, y| x - y),
            BinaryOp::Mul => a.corners(ty, b, |x, y| x * y),
            BinaryOp::SDiv if !b.contains(0) => a.corners(ty, b, |x, y| x / y),
            BinaryOp::SDiv if natural => Range::between(-1, a.max),
            BinaryOp::SDiv => Range::wrapping(ty, -a.magnitude().max(1), a.magnitude()),
            BinaryOp::SRem if b.contains(0) => Range::between(a.min.min(0), a.max.max(0)),
            BinaryOp::SRem => {
                let most = (b.magnitude() - 1) as i64;
                Range::between(a.min.clamp(-most, 0), a.max.clamp(0, most))
            }
            BinaryOp::UDiv if natural && b.min > 0 => a.corners(ty, b, |x, y| x / y),
            BinaryOp::URem if natural => a.apply(BinaryOp::SRem, ty, b),
            BinaryOp::URem if b.min > 0 => Range::between(0, b.max - 1),
            BinaryOp::And if natural => Range::between(0, a.max.min(b.max)),
            BinaryOp::And if a.min >= 0 => Range::between(0, a.max),
            BinaryOp::And if b.min >= 0 => Range::between(0, b.max),
            BinaryOp::Or | BinaryOp::Xor if natural => {
                let above = (a.max.max(b.max) as u64 + 1).next_power_of_two();
                Range::between(0, (above - 1) as i64)
            }
            BinaryOp::Shl if is_shift => a.corners(ty, b, |x, y| x << y),
            BinaryOp::AShr if is_shift => a.corners(ty, b, |x, y| x >> y),
            BinaryOp::LShr if is_shift && natural => a.corners(ty, b, |x, y| x >> y),
            BinaryOp::LShr if is_shift => Range::wrapping(ty, 0, ((1 << ty.bits()) - 1) >> b.min),
            _ => Range::of_type(ty),
        }
    }

    /// The range of an operation that is monotonic in each operand.
    fn corners(self, ty: Type, other: Range, operation: impl Fn(i128, i128) -> i128) -> Range {
        let [a, b] = [other.min, other.max].map(|y| operation(self.min.into(), y.into()));
        let [c, d] = [other.min, other.max].map(|y| operation(self.max.into(), y.into()));
        Range::wrapping(ty, a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_empty() {
            true => out.write_str("empty"),
            false => write!(out, "{}..={}", self.min, self.max),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Constant, eval};
    use crate::operands::random_constant;

    /// A range and one of its members.
    fn sample(random: &mut fastrand::Rng, ty: Type) -> (Range, Constant) {
        let mut three = [(); 3].map(|()| random_constant(random, ty).signed());
        three.sort_unstable();
        let [low, high] = [three[random.usize(0..=1)], three[random.usize(1..=2)]];
        (Range::between(low, high), Constant::new(ty, three[1]))
    }

    #[test]
    fn ranges_hold_what_the_evaluator_computes() {
        let mut random = fastrand::Rng::with_seed(1);
        for ty in [Type::I32, Type::I64].repeat(50_000) {
            let ((left, a), (right, b)) = (sample(&mut random, ty), sample(&mut random, ty));
            for &op in BinaryOp::ALL.iter().filter(|op| op.accepts(ty)) {
                let result = eval::binary(op, a, b).signed();
                assert!(
                    left.apply(op, ty, right).contains(result),
                    "{left} {op} {right}: {a}, {b}"
                );
            }
            for &predicate in Predicate::ALL.iter().filter(|it| it.accepts(ty)) {
                let kept = left.satisfying(predicate, right).contains(a.signed());
                assert!(
                    kept || !eval::compare(predicate, a, b),
                    "{left} {predicate} {right}: {a}, {b}"
                );
            }
        }
    }
}
