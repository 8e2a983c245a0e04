//! Loops that count, and how many iterations they run.
//!
//! A *counter* moves by a constant step, and is compared with an invariant bound once in every
//! iteration. The trip count follows if it cannot jump over the bound and wrap round. That is proved
//! from the step, the range of the bound, or the loop's having to end.

use super::{LoopModel, ScalarEvolution};
use crate::analysis::{Polynomial, Range, Ranges};
use crate::ir::{Block, Constant, Fact, Function, Inst, Predicate, Span, Type, Value, eval};
use std::ops::{Deref, DerefMut};

/// A loop's model, to which it dereferences, with a test that keeps the loop going while
/// `counter predicate bound`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CountedLoop {
    model: LoopModel,
    /// Where the test goes if it passes.
    pub body: Block,
    /// Where it goes if it fails.
    pub exit: Block,
    /// The integer or address that is tested.
    pub counter: Value,
    /// What each iteration adds to it.
    pub step: i64,
    /// An ordering that the counter approaches, or `ne`.
    pub predicate: Predicate,
    /// An invariant.
    pub bound: Value,
    /// The phi of the header that the counter follows. In a [nest](super::Nests) it is the counter.
    pub phi: Inst,
    /// What that phi starts as.
    pub start: Value,
    /// The place of the test in the source.
    pub span: Span,
}

impl Deref for CountedLoop {
    type Target = LoopModel;

    fn deref(&self) -> &LoopModel {
        &self.model
    }
}

impl DerefMut for CountedLoop {
    fn deref_mut(&mut self) -> &mut LoopModel {
        &mut self.model
    }
}

impl CountedLoop {
    /// Whether the counter stops before it reaches the bound.
    pub fn is_strict(&self) -> bool {
        use Predicate::{Sge, Sle, Uge, Ule};
        !matches!(self.predicate, Sle | Sge | Ule | Uge)
    }

    /// How far past the bound the counter can be when an ordering fails.
    pub fn overshoot(&self) -> i64 {
        self.step - self.step.signum() * i64::from(self.is_strict())
    }

    /// Whether the counter is sure not to wrap on its way past a bound that is within `range`.
    pub fn has_room(&self, function: &Function, range: Range) -> bool {
        let mut room = Range::of_type(function.type_of(self.counter));
        if !self.predicate.is_signed() {
            room = room.intersection(Range::between(0, i64::MAX));
        }
        let last = if self.step > 0 {
            range.max()
        } else {
            range.min()
        };
        let furthest = last.checked_add(self.overshoot());
        self.overshoot() == 0
            || (room.contains(range.min()) && furthest.is_some_and(|it| room.contains(it)))
    }
}

/// How often the test of a [`CountedLoop`] passes before it fails: `distance / stride`, unsigned, or
/// zero where the `guard` fails. A loop that is tested at its end runs one iteration more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TripCount {
    /// `i32` for a counter of that type, and otherwise `i64`.
    pub ty: Type,
    /// How far the counter has to go.
    pub distance: Polynomial,
    /// How far it goes in each iteration.
    pub stride: u64,
    /// The first test, unless the formula is right without it: the predicate, counter and bound.
    pub guard: Option<(Predicate, Polynomial, Value)>,
}

impl TripCount {
    /// A count of type `ty` that is known to be `passes`.
    pub fn exactly(ty: Type, passes: Polynomial) -> TripCount {
        TripCount {
            ty,
            distance: passes,
            stride: 1,
            guard: None,
        }
    }

    /// The count, if it takes no division and no test.
    pub fn as_polynomial(&self) -> Option<&Polynomial> {
        (self.stride == 1 && self.guard.is_none()).then_some(&self.distance)
    }

    /// The count, if it is a constant.
    pub fn as_constant(&self) -> Option<u64> {
        let distance = self
            .distance
            .as_constant()
            .filter(|_| self.guard.is_none())?;
        Some(Constant::new(self.ty, distance).unsigned() / self.stride)
    }
}

impl ScalarEvolution {
    /// The loop as counted by the test that ends `block`, which must run once in every iteration:
    /// the header and the latch do.
    pub fn counted_at(&self, function: &Function, block: Block) -> Option<CountedLoop> {
        let test = function.compare_branch(block)?;
        let (mut predicate, body, exit) =
            match [test.if_true, test.if_false].map(|it| self.contains(it)) {
                [true, false] => (test.predicate, test.if_true, test.if_false),
                [false, true] => (test.predicate.negated()?, test.if_false, test.if_true),
                _ => return None,
            };
        let (mut counter, mut bound) = (test.lhs, test.rhs);
        if !self.is_invariant(function, bound) {
            (counter, bound, predicate) = (bound, counter, predicate.swapped());
        }
        self.is_invariant(function, bound).then_some(())?;
        let step = self.of(function, counter)?.step()?.as_constant()?;
        let approaches = match predicate {
            Predicate::Slt | Predicate::Sle | Predicate::Ult | Predicate::Ule => step > 0,
            Predicate::Sgt | Predicate::Sge | Predicate::Ugt | Predicate::Uge => step < 0,
            _ => predicate == Predicate::Ne,
        };
        // A step that is its own negation has no direction, and a small one leaves room to reckon.
        (approaches && step.unsigned_abs() <= i32::MAX as u64).then_some(())?;
        let varies = |&it: &Value| !self.is_invariant(function, it);
        let phi = function.def_inst(self.polynomial(function, counter).atoms().find(varies)?)?;
        Some(CountedLoop {
            model: LoopModel::clone(self),
            start: self.initial(function, phi),
            span: function.span(function.def_inst(function.branch(block)?.condition)?),
            body,
            exit,
            counter,
            step,
            predicate,
            bound,
            phi,
        })
    }

    /// The trip count. `is_only_way_out` says that the loop has [one way out](LoopModel::has_one_way_out),
    /// so that with [`Fact::LoopsEnd`] the test must fail some time.
    pub fn trip_count(
        &self,
        function: &Function,
        ranges: &Ranges,
        counted: &CountedLoop,
        is_only_way_out: bool,
    ) -> Option<TripCount> {
        let first = self.of(function, counted.counter)?.start().clone();
        let bound = self.polynomial(function, counted.bound);
        let direction = counted.step.signum();
        let mut count = TripCount {
            ty: if first.bits() == 32 {
                Type::I32
            } else {
                Type::I64
            },
            distance: (bound.clone() - &first).scaled(direction),
            stride: counted.step.unsigned_abs(),
            guard: None,
        };
        // A counter whose step divides its range meets the same values again if it wraps.
        let repeats_itself = count.stride.is_power_of_two();
        let cannot_miss = repeats_itself && is_only_way_out && function.assumes(Fact::LoopsEnd);
        if counted.predicate == Predicate::Ne {
            let lands = match count.distance.as_constant() {
                Some(it) => Constant::new(count.ty, it)
                    .unsigned()
                    .is_multiple_of(count.stride),
                None => repeats_itself && count.distance.trailing_zeros() >= count.stride.ilog2(),
            };
            return (lands || cannot_miss).then_some(count);
        }
        let range = ranges.at(function, counted.bound, self.preheader);
        (cannot_miss || counted.has_room(function, range)).then_some(())?;
        count
            .distance
            .add_scaled(&counted.overshoot().into(), direction);
        if let Some(ends) = first.as_constant().zip(bound.as_constant()) {
            let [first, bound] = [ends.0, ends.1].map(|it| Constant::new(count.ty, it));
            if !eval::compare(counted.predicate, first, bound) {
                count.distance = Polynomial::default();
            }
        } else if !self.passes_before(function, ranges, counted, first.clone()) {
            count.guard = Some((counted.predicate, first, counted.bound));
        }
        Some(count)
    }

    /// Whether the test is known to pass for the counter's value one step before `first`, as the
    /// guard of a rotated loop shows. The distance is then not negative.
    fn passes_before(
        &self,
        function: &Function,
        ranges: &Ranges,
        counted: &CountedLoop,
        first: Polynomial,
    ) -> bool {
        // If this wraps it lies past the bound, for which the counter has room, and so fails the test.
        let before = first - &counted.step.into();
        if let Some(before) = before.as_constant() {
            let range = ranges.at(function, counted.bound, self.preheader);
            let fails = |predicate| Range::between(before, before).satisfying(predicate, range);
            return counted
                .predicate
                .negated()
                .is_some_and(|it| fails(it).is_empty());
        }
        function.phis(self.header).any(|(phi, _)| {
            let initial = self.initial(function, phi);
            function.type_of(initial) == function.type_of(counted.bound)
                && self.polynomial(function, initial) == before
                && ranges.decide(
                    function,
                    counted.predicate,
                    (initial, counted.bound),
                    self.preheader,
                ) == Some(true)
        })
    }
}
