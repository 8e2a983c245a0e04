//! Proves that one integer is at most another, from the limits of the counters that they are made of.

use super::{LoopModel, Nests};
use crate::analysis::Ranges;
use crate::ir::{BinaryOp, Block, Function, Predicate, Value};

/// The most steps from a value to a bound on it.
const MAX_DEPTH: u32 = 4;

/// Answers questions about the `i32`s in one block.
pub struct Order<'a> {
    /// The function.
    pub function: &'a Function,
    /// Its counted loops.
    pub nests: &'a Nests,
    /// Its ranges.
    pub ranges: &'a Ranges,
    /// The block.
    pub block: Block,
    /// A loop around it that does no input or output, so that no counter in it wraps.
    pub within: &'a LoopModel,
}

impl Order<'_> {
    /// Whether `a + gap <= b`, in true integers.
    pub fn is_at_most(&self, a: Value, gap: i64, b: Value) -> bool {
        self.prove(a, gap, b, MAX_DEPTH)
    }

    fn prove(&self, a: Value, gap: i64, b: Value, depth: u32) -> bool {
        let [low, high] = [a, b].map(|it| self.ranges.at(self.function, it, self.block));
        let predicate = if gap > 0 {
            Predicate::Slt
        } else {
            Predicate::Sle
        };
        let is_tested = || {
            self.ranges
                .decide(self.function, predicate, (a, b), self.block)
        };
        let from_above = |(above, added)| self.prove(above, gap + added, b, depth - 1);
        let from_below = |(below, added)| self.prove(a, gap - added, below, depth - 1);
        (a == b && gap <= 0)
            || low.max() + gap <= high.min()
            || (gap <= 1 && is_tested() == Some(true))
            || (depth > 0 && self.bound(a, 1).is_some_and(from_above))
            || (depth > 0 && self.bound(b, -1).is_some_and(from_below))
    }

    /// A value and a constant whose sum `value` does not pass in `direction`.
    fn bound(&self, value: Value, direction: i64) -> Option<(Value, i64)> {
        let counted = self.nests.counted_by(self.function, value);
        if let Some(counted) = counted.filter(|it| self.within.contains(it.header)) {
            let has_passed_test = self.nests.tree.dominates(counted.body, self.block);
            let short = -direction * i64::from(counted.is_strict());
            return match counted.step.signum() == direction {
                true => has_passed_test.then_some((counted.bound, short)),
                false => counted.contains(self.block).then_some((counted.start, 0)),
            };
        }
        // The sum is the true one only if it cannot wrap.
        let (lhs, added) = self.function.as_binary_with(BinaryOp::Add, value)?;
        let range = self.ranges.at(self.function, lhs, self.block);
        let fits = |end: i64| i32::try_from(end + added).is_ok();
        (fits(range.min()) && fits(range.max())).then_some((lhs, added))
    }
}
