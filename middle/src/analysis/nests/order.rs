//! Proves that one integer is at most another, from the limits of the counters that they are made of.

use super::Nests;
use crate::analysis::{Loop, Ranges};
use crate::ir::{BinaryOp, Block, Function, InstData, Predicate, Value};

/// The most steps from a value to a bound on it.
const MAX_DEPTH: u32 = 4;

/// Answers questions about one block.
pub(crate) struct Order<'a> {
    pub(crate) function: &'a Function,
    pub(crate) nests: &'a Nests,
    pub(crate) ranges: &'a Ranges,
    pub(crate) block: Block,
    /// A loop around it that does no input or output, so that no counter in it wraps.
    pub(crate) within: Loop,
}

impl Order<'_> {
    /// Whether `a + gap <= b`, in true integers.
    pub(crate) fn is_at_most(&self, a: Value, gap: i64, b: Value) -> bool {
        self.prove(a, gap, b, MAX_DEPTH)
    }

    fn prove(&self, a: Value, gap: i64, b: Value, depth: u32) -> bool {
        let [low, high] = [a, b].map(|it| self.ranges.at(self.function, it, self.block));
        let predicate = if gap > 0 {
            Predicate::Slt
        } else {
            Predicate::Sle
        };
        let is_plain = (a == b && gap <= 0)
            || low.max() + gap <= high.min()
            || (gap <= 1
                && self
                    .ranges
                    .decide(self.function, predicate, (a, b), self.block)
                    == Some(true));
        is_plain
            || depth > 0
                && (self
                    .bound(a, 1)
                    .is_some_and(|(above, added)| self.prove(above, gap + added, b, depth - 1))
                    || self
                        .bound(b, -1)
                        .is_some_and(|(below, added)| self.prove(a, gap - added, below, depth - 1)))
    }

    /// A value and a constant whose sum `value` does not pass in `direction`.
    fn bound(&self, value: Value, direction: i32) -> Option<(Value, i64)> {
        if let Some(counted) = self
            .nests
            .counted_by(self.function, value)
            .filter(|it| self.nests.loops.encloses(self.within, it.id))
        {
            return match counted.step.signum() == direction {
                true => self
                    .nests
                    .tree
                    .dominates(counted.body, self.block)
                    .then_some((
                        counted.bound,
                        -i64::from(direction) * i64::from(counted.is_strict()),
                    )),
                false => self
                    .nests
                    .loops
                    .contains(counted.id, self.block)
                    .then_some((counted.start, 0)),
            };
        }
        let &InstData::Binary {
            op: BinaryOp::Add,
            lhs,
            rhs,
        } = self.function.def_data(value)?
        else {
            return None;
        };
        let (added, range) = (
            self.function.as_integer(rhs)?,
            self.ranges.at(self.function, lhs, self.block),
        );
        [range.min(), range.max()]
            .iter()
            .all(|it| i32::try_from(it + added).is_ok())
            .then_some((lhs, added))
    }
}
