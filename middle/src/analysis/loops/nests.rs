//! The loops that nest passes can reorder: `while (counter < bound) { ...; counter += step; }`, in
//! either direction, with an `i32` counter and no other exit.
//!
//! Such a counter does not wrap in a loop that does no input or output. Either it has room past its
//! bound, or its step is a power of two, so that it would meet the same values again and never stop.

use super::{CountedLoop, LoopModel, ScalarEvolution};
use crate::analysis::{Dominators, Loop, Loops, Range, Ranges};
use crate::ir::{Block, Fact, Function, Inst, Predicate, Type, Value};
use cranelift_entity::SecondaryMap;
use std::rc::Rc;

/// The loops of a function, and which of them are counted at their top.
///
/// In those, the header holds only phis and the test, which is the loop's only exit. The counter is an
/// `i32` phi, to which an `add` gives plus or minus a power of two. `instcombine` and `licm` bring loops
/// into that form, by turning `sub` into `add` and moving the bound out.
#[non_exhaustive]
pub struct Nests {
    /// Every loop.
    pub loops: Rc<Loops<Block>>,
    /// The dominator tree.
    pub tree: Rc<Dominators<Block>>,
    counted: SecondaryMap<Loop, Option<CountedLoop>>,
}

impl Nests {
    /// Finds them.
    pub fn new(function: &Function, tree: Rc<Dominators<Block>>, loops: Rc<Loops<Block>>) -> Nests {
        let mut counted: SecondaryMap<Loop, Option<CountedLoop>> = SecondaryMap::new();
        // A cycle that is no loop would repeat an access within one iteration.
        let is_reducible = |&id: &Loop| loops.is_reducible_within(id);
        for id in loops.inner_first().filter(is_reducible) {
            // Iterations that are reordered or skipped must be known to end.
            let ends = |it: &CountedLoop| {
                let bound = function
                    .as_integer(it.bound)
                    .map_or(Range::FULL, |it| Range::new(it, it));
                it.has_room(function, bound)
                    && loops.children(id).iter().all(|&it| counted[it].is_some())
            };
            counted[id] = LoopModel::new(function, &loops, id)
                .and_then(|model| counted_at_top(function, &model))
                .filter(|it| function.assumes(Fact::LoopsEnd) || ends(it));
        }
        Nests {
            loops,
            tree,
            counted,
        }
    }

    /// The loop `id`, if it is counted towards a bound by an ordering.
    pub fn counted(&self, id: Loop) -> Option<&CountedLoop> {
        self.counted[id]
            .as_ref()
            .filter(|it| it.predicate != Predicate::Ne)
    }

    /// The counted loops, and those that step by one while `counter != bound`, and so may wrap.
    pub fn counted_or_wrapping(&self) -> impl Iterator<Item = &CountedLoop> {
        self.counted.values().flatten()
    }

    /// The counted loop whose counter is `value`.
    pub fn counted_by(&self, function: &Function, value: Value) -> Option<&CountedLoop> {
        let id = self.loops.headed_by(function.def_block(value)?)?;
        self.counted(id).filter(|it| it.counter == value)
    }

    /// The only loop directly inside `outer`, if it is counted, runs in every iteration, and counts
    /// through the same values each time.
    pub fn rectangular_child(
        &self,
        function: &Function,
        outer: &CountedLoop,
    ) -> Option<&CountedLoop> {
        let &[child] = self.loops.children(outer.id) else {
            return None;
        };
        self.counted(child).filter(|inner| {
            self.tree.dominates(inner.header, outer.latch)
                && inner.has_limits_from_outside(function, outer)
        })
    }

    /// The loops that hold `block`, smallest first, up to and including `top`.
    pub fn up_to(&self, block: Block, top: Loop) -> impl Iterator<Item = Loop> {
        self.loops
            .around(block)
            .take_while(move |&it| self.loops.encloses(top, it))
    }

    /// Whether `block` runs in every iteration of every loop from `top` inwards, all of them counted
    /// between bounds that `top` leaves alone.
    pub fn is_regular(&self, function: &Function, mut block: Block, top: Loop) -> bool {
        self.up_to(block, top).all(|id| {
            self.counted(id)
                .zip(self.counted(top))
                .is_some_and(|(it, top)| {
                    let inner = std::mem::replace(&mut block, it.header);
                    self.tree.dominates(inner, it.latch)
                        && it.has_limits_from_outside(function, top)
                })
        })
    }
}

fn counted_at_top(function: &Function, model: &LoopModel) -> Option<CountedLoop> {
    let condition = function.branch(model.header)?.condition;
    let mut others = function
        .insts(model.header)
        .filter(|&it| !function.data(it).is_phi());
    let is_plain =
        |&it: &Block| function.predecessors(it).len() == 1 && function.phis(it).next().is_none();
    let is_bare = others.next() == function.def_inst(condition)
        && others.next() == function.terminator(model.header)
        && function.uses(condition).len() == 1;
    let has_form = is_bare
        && function.successors(model.header).iter().all(is_plain)
        && function.successors(model.latch).len() == 1
        && model.exits(function).len() == 1;
    let counted = has_form
        .then(|| ScalarEvolution::new(function, model))?
        .counted_at(function, model.header)?;
    let stride = counted.step.unsigned_abs();
    // Nest passes compute new limits as signed numbers in 64 bits. A longer step could pass `ne`.
    let is_fit = function.type_of(counted.counter) == Type::I32
        && function.is_step_from(counted.next(function, counted.phi), counted.counter)
        && function.result(counted.phi) == Some(counted.counter)
        && stride.is_power_of_two()
        && (counted.predicate.is_signed() || (counted.predicate == Predicate::Ne && stride == 1));
    is_fit.then_some(counted)
}

/// These hold of the loops that [`Nests`] gives.
impl CountedLoop {
    /// Whether both loops count through the same values.
    pub fn counts_like(&self, other: &CountedLoop) -> bool {
        (self.start, self.bound) == (other.start, other.bound)
            && (self.step, self.predicate) == (other.step, other.predicate)
    }

    /// Whether its start and its bound are invariant in `outer`.
    pub fn has_limits_from_outside(&self, function: &Function, outer: &LoopModel) -> bool {
        outer.is_invariant(function, self.start) && outer.is_invariant(function, self.bound)
    }

    /// The number of iterations, if it is a constant.
    pub fn iterations(&self, function: &Function) -> Option<i64> {
        let [start, bound] = [self.start, self.bound].map(|it| function.as_integer(it));
        Some(self.iterations_between(start?, bound?))
    }

    /// A number of iterations that is never exceeded.
    pub fn most_iterations(&self, function: &Function, ranges: &Ranges) -> i64 {
        let [start, bound] =
            [self.start, self.bound].map(|it| ranges.at(function, it, self.preheader));
        match self.step > 0 {
            true => self.iterations_between(start.min(), bound.max()),
            false => self.iterations_between(start.max(), bound.min()),
        }
    }

    /// The phis of the header besides the counter, each with its result.
    pub fn carried(&self, function: &Function) -> impl Iterator<Item = (Inst, Value)> {
        function.phis(self.header).filter(|it| it.0 != self.phi)
    }

    fn iterations_between(&self, start: i64, bound: i64) -> i64 {
        let reach = (bound - start) * self.step.signum() - i64::from(self.is_strict());
        reach.div_euclid(self.step.abs()).max(-1) + 1
    }
}
