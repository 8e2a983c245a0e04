//! How many rounds a loop runs.
//!
//! A *counted exit* compares a counter, which moves by a constant step, with an invariant bound.
//! The count follows if the counter cannot jump over the bound and wrap round. That is proved from
//! the step, the range of the bound, or the loop's having to end.

use super::{Inductions, Polynomial, Ranges};
use crate::ir::{
    BinaryOp, Block, Builder, CompareBranch, Constant, Function, Predicate, Type, Value, eval,
};

/// A test that keeps the loop going while `counter predicate bound`.
#[derive(Clone, Debug)]
pub(crate) struct CountedExit {
    /// Where the loop is left for.
    pub(crate) outside: Block,
    pub(crate) counter: Value,
    pub(crate) predicate: Predicate,
    pub(crate) bound: Value,
    /// The counter at the first test.
    pub(crate) start: Polynomial,
    pub(crate) step: i32,
}

/// The number of times that a counted exit is passed before it is taken, as an unsigned `i32`:
/// `distance / stride`, or zero where the `guard` fails.
#[derive(Clone, Debug)]
pub(crate) struct TripCount {
    distance: Polynomial,
    stride: u32,
    /// The first test, unless the formula is right without it.
    guard: Option<(Predicate, Polynomial, Value)>,
}

impl TripCount {
    /// The count, if it takes no division and no test.
    pub(crate) fn as_polynomial(&self) -> Option<&Polynomial> {
        (self.stride == 1 && self.guard.is_none()).then_some(&self.distance)
    }

    pub(crate) fn is_guarded(&self) -> bool {
        self.guard.is_some()
    }

    pub(crate) fn as_constant(&self) -> Option<u32> {
        let distance = self
            .distance
            .as_constant()
            .filter(|_| self.guard.is_none())?;
        Some(distance as u32 / self.stride)
    }

    pub(crate) fn emit(&self, builder: &mut Builder<'_>) -> Value {
        let mut count = self.distance.emit(builder);
        if self.stride != 1 {
            count = builder.binary_with(BinaryOp::UDiv, count, self.stride.into());
        }
        if let Some((predicate, start, bound)) = &self.guard {
            let (start, zero) = (start.emit(builder), builder.constant(0));
            let passes = builder.compare(*predicate, start, *bound);
            count = builder.select(passes, count, zero);
        }
        count
    }
}

impl Inductions<'_> {
    /// If `block` ends by comparing something with an invariant and leaving the loop: the value,
    /// the predicate under which the loop goes on, the invariant, and the block outside.
    pub(crate) fn exit_test(
        &self,
        function: &Function,
        block: Block,
    ) -> Option<(Value, Predicate, Value, Block)> {
        let CompareBranch {
            predicate,
            lhs,
            rhs,
            if_true,
            if_false,
            ..
        } = function.compare_branch(block)?;
        let (predicate, outside) =
            match [if_true, if_false].map(|it| self.loops.contains(self.id, it)) {
                [true, false] => (predicate, if_false),
                [false, true] => (predicate.negated()?, if_true),
                _ => return None,
            };
        if self.is_invariant(function, rhs) {
            return Some((lhs, predicate, rhs, outside));
        }
        (self.is_invariant(function, lhs)).then_some((rhs, predicate.swapped(), lhs, outside))
    }

    /// The counted exit at the end of `block`, which runs once in every round.
    pub(crate) fn counted_exit(&self, function: &Function, block: Block) -> Option<CountedExit> {
        let (counter, predicate, bound, outside) = self.exit_test(function, block)?;
        if function.type_of(counter) != Type::I32 {
            return None;
        }
        let evolution = self.of(function, counter)?;
        let step = evolution.step()?.as_constant()?;
        let approaches = match predicate {
            Predicate::Slt | Predicate::Sle => step > 0,
            Predicate::Sgt | Predicate::Sge => step < 0,
            _ => predicate == Predicate::Ne,
        };
        (approaches && step != i32::MIN).then(|| CountedExit {
            outside,
            counter,
            predicate,
            bound,
            start: evolution.start().clone(),
            step,
        })
    }

    /// The trip count of `exit`. `must_be_taken` says that the loop may be assumed to end and has
    /// no other way to.
    pub(crate) fn trip_count(
        &self,
        function: &Function,
        ranges: &Ranges,
        exit: &CountedExit,
        must_be_taken: bool,
    ) -> Option<TripCount> {
        let (stride, direction) = (exit.step.unsigned_abs(), exit.step.signum());
        let bound = self.polynomial(function, exit.bound);
        let gap = (bound.clone() - &exit.start).scaled(direction);
        // A counter whose step divides 2³² meets the same values again if it wraps.
        let cannot_miss = must_be_taken && stride.is_power_of_two();
        if exit.predicate == Predicate::Ne {
            let lands = gap
                .as_constant()
                .is_some_and(|it| (it as u32).is_multiple_of(stride));
            return (stride == 1 || lands || cannot_miss).then_some(TripCount {
                distance: gap,
                stride,
                guard: None,
            });
        }
        let strict = matches!(exit.predicate, Predicate::Slt | Predicate::Sgt);
        let overshoot = i64::from(stride) - i64::from(strict);
        let range = ranges.at(function, exit.bound, self.preheader);
        let furthest = if direction > 0 {
            range.max() + overshoot
        } else {
            range.min() - overshoot
        };
        if i32::try_from(furthest).is_err() && !cannot_miss {
            return None;
        }
        let mut count = TripCount {
            distance: gap + &Polynomial::from(overshoot as i32),
            stride,
            guard: None,
        };
        if let Some((start, bound)) = exit.start.as_constant().zip(bound.as_constant()) {
            if !eval::compare(exit.predicate, Constant::from(start), Constant::from(bound)) {
                count.distance = Polynomial::default();
            }
        } else if !self.passes_before_start(function, ranges, exit) {
            count.guard = Some((exit.predicate, exit.start.clone(), exit.bound));
        }
        Some(count)
    }

    /// Whether the test is known to pass for the counter's value one step before its start, as
    /// the guard of a rotated loop shows. The distance is then not negative.
    fn passes_before_start(
        &self,
        function: &Function,
        ranges: &Ranges,
        exit: &CountedExit,
    ) -> bool {
        let before = exit.start.clone() - &Polynomial::from(exit.step);
        if let Some(before) = before.as_constant() {
            let range = ranges.at(function, exit.bound, self.preheader);
            let point = super::Range::new(before.into(), before.into());
            let fails = exit.predicate.negated();
            return fails.is_some_and(|fails| point.satisfying(fails, range).is_empty());
        }
        function.phis(self.header).any(|(phi, _)| {
            let first = function.phi_input(phi, self.preheader);
            function.type_of(first) == Type::I32
                && self.polynomial(function, first) == before
                && ranges.decide(
                    function,
                    exit.predicate,
                    (first, exit.bound),
                    self.preheader,
                ) == Some(true)
        })
    }
}
