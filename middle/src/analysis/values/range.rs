//! Intervals of `i32`s, and what each operator makes of them.
//!
//! Bounds are computed in 64 bits. A result that does not fit in 32 may have wrapped, and becomes
//! the full range.

use crate::ir::{BinaryOp, Predicate};
use std::fmt;

/// The signed 32-bit integers from a least to a greatest; there may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    min: i32,
    max: i32,
}

impl Range {
    /// Every `i32`.
    pub const FULL: Range = Range {
        min: i32::MIN,
        max: i32::MAX,
    };

    /// The range of a value that is never computed.
    pub const EMPTY: Range = Range {
        min: i32::MAX,
        max: i32::MIN,
    };

    /// The `i32`s within `min..=max`.
    pub fn new(min: i64, max: i64) -> Range {
        let (min, max) = (min.max(i32::MIN.into()), max.min(i32::MAX.into()));
        if min > max {
            return Range::EMPTY;
        }
        Range {
            min: min as i32,
            max: max as i32,
        }
    }

    /// What numbers in `min..=max` can be once they wrap to 32 bits.
    pub(crate) fn wrapping(min: i64, max: i64) -> Range {
        let fits = i32::try_from(min).is_ok() && i32::try_from(max).is_ok();
        if fits {
            Range::new(min, max)
        } else {
            Range::FULL
        }
    }

    /// The least member.
    pub fn min(self) -> i64 {
        self.min.into()
    }

    /// The greatest member.
    pub fn max(self) -> i64 {
        self.max.into()
    }

    /// Whether there is no member.
    pub fn is_empty(self) -> bool {
        self.min > self.max
    }

    /// The member, if there is exactly one.
    pub fn as_constant(self) -> Option<i32> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether `number` is a member.
    pub fn contains(self, number: i64) -> bool {
        (self.min()..=self.max()).contains(&number)
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Range) -> Range {
        Range::new(self.min().min(other.min()), self.max().max(other.max()))
    }

    /// The members of both.
    pub fn intersection(self, other: Range) -> Range {
        Range::new(self.min().max(other.min()), self.max().min(other.max()))
    }

    /// The greatest absolute value of a member.
    pub(crate) fn magnitude(self) -> i64 {
        self.min().abs().max(self.max().abs())
    }

    /// The members that stand in `predicate` to some member of `other`, or a few more.
    pub(crate) fn satisfying(self, predicate: Predicate, other: Range) -> Range {
        let (min, max) = (self.min(), self.max());
        self.intersection(match predicate {
            Predicate::Eq => other,
            Predicate::Ne if other.as_constant() == Some(self.min) => Range::new(min + 1, max),
            Predicate::Ne if other.as_constant() == Some(self.max) => Range::new(min, max - 1),
            Predicate::Slt => Range::new(min, other.max() - 1),
            Predicate::Sle => Range::new(min, other.max()),
            Predicate::Sgt => Range::new(other.min() + 1, max),
            Predicate::Sge => Range::new(other.min(), max),
            Predicate::Ult if other.min >= 0 => Range::new(0, other.max() - 1),
            Predicate::Ule if other.min >= 0 => Range::new(0, other.max()),
            Predicate::Ugt if min >= 0 && other.min >= 0 => Range::new(other.min() + 1, max),
            Predicate::Uge if min >= 0 && other.min >= 0 => Range::new(other.min(), max),
            _ => self,
        })
    }

    /// A range that holds `a op b` for each `a` in `self` and `b` in `other`.
    pub(crate) fn apply(self, op: BinaryOp, other: Range) -> Range {
        if self.is_empty() || other.is_empty() {
            return Range::EMPTY;
        }
        let (a, b) = (self, other);
        let is_shift = b.min >= 0 && b.max < 32;
        let natural = a.min >= 0 && b.min >= 0;
        match op {
            BinaryOp::Add => Range::wrapping(a.min() + b.min(), a.max() + b.max()),
            BinaryOp::Sub => Range::wrapping(a.min() - b.max(), a.max() - b.min()),
            BinaryOp::Mul => a.corners(b, |x, y| x * y),
            BinaryOp::SDiv if !b.contains(0) => a.corners(b, |x, y| x / y),
            BinaryOp::SDiv if natural => Range::new(-1, a.max()),
            BinaryOp::SDiv => Range::wrapping(-a.magnitude().max(1), a.magnitude()),
            BinaryOp::SRem => {
                let most = if b.contains(0) {
                    i64::MAX
                } else {
                    b.magnitude() - 1
                };
                Range::new(a.min().clamp(-most, 0), a.max().clamp(0, most))
            }
            BinaryOp::UDiv if natural && b.min > 0 => a.corners(b, |x, y| x / y),
            BinaryOp::URem if natural => a.apply(BinaryOp::SRem, b),
            BinaryOp::URem if b.min > 0 => Range::new(0, b.max() - 1),
            BinaryOp::And if natural => Range::new(0, a.max().min(b.max())),
            BinaryOp::And if a.min >= 0 => Range::new(0, a.max()),
            BinaryOp::And if b.min >= 0 => Range::new(0, b.max()),
            BinaryOp::Or | BinaryOp::Xor if natural => {
                let above = (a.max().max(b.max()) as u64 + 1).next_power_of_two();
                Range::new(0, above as i64 - 1)
            }
            BinaryOp::Shl if is_shift => a.corners(b, |x, y| x << y),
            BinaryOp::AShr if is_shift => a.corners(b, |x, y| x >> y),
            BinaryOp::LShr if is_shift && natural => a.corners(b, |x, y| x >> y),
            BinaryOp::LShr if is_shift => Range::wrapping(0, i64::from(u32::MAX) >> b.min),
            _ => Range::FULL,
        }
    }

    /// The range of an operation that is monotonic in each operand.
    fn corners(self, other: Range, operation: fn(i64, i64) -> i64) -> Range {
        let [a, b] = [other.min(), other.max()].map(|y| operation(self.min(), y));
        let [c, d] = [other.min(), other.max()].map(|y| operation(self.max(), y));
        Range::wrapping(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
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
    use crate::ir::{Type, eval};
    use crate::operands::random_constant;

    /// A range and one of its members.
    fn sample(random: &mut fastrand::Rng) -> (Range, i32) {
        let mut three = [(); 3].map(|()| random_constant(random, Type::I32).as_i32());
        three.sort_unstable();
        let [low, high] = [three[random.usize(0..=1)], three[random.usize(1..=2)]];
        (Range::new(low.into(), high.into()), three[1])
    }

    #[test]
    fn ranges_hold_what_the_evaluator_computes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let ((left, a), (right, b)) = (sample(&mut random), sample(&mut random));
            for &op in BinaryOp::ALL.iter().filter(|op| op.accepts(Type::I32)) {
                let result = eval::binary(op, a.into(), b.into()).signed();
                assert!(
                    left.apply(op, right).contains(result),
                    "{left} {op} {right}: {a}, {b}"
                );
            }
            for &predicate in Predicate::ALL.iter().filter(|it| it.accepts(Type::I32)) {
                let kept = left.satisfying(predicate, right).contains(a.into());
                let holds = eval::compare(predicate, a.into(), b.into());
                assert!(kept || !holds, "{left} {predicate} {right}: {a}, {b}");
            }
        }
    }
}
