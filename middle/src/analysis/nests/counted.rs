//! Loops of the form `while (counter < bound) { ...; counter += step; }`, in either direction.
//!
//! The step is a power of two, so a counter that wrapped would meet the same values again and never
//! stop. In a loop that may be assumed to end, it therefore does not wrap.

use crate::analysis::{Dominators, Loop, Loops, Ranges};
use crate::ir::{BinaryOp, Block, Branch, Function, Inst, InstData, Predicate, Span, Type, Value};
use cranelift_entity::SecondaryMap;
use std::rc::Rc;

/// A loop whose header holds only phis and the test, and is the only way out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountedLoop {
    pub(crate) id: Loop,
    pub(crate) preheader: Block,
    pub(crate) header: Block,
    /// The first block of the body. Only the header leads to it.
    pub(crate) body: Block,
    /// It leads only to the header.
    pub(crate) latch: Block,
    /// Only the header leads to it.
    pub(crate) exit: Block,
    pub(crate) phi: Inst,
    pub(crate) counter: Value,
    pub(crate) start: Value,
    pub(crate) step: i32,
    /// The loop goes on while `counter predicate bound`.
    pub(crate) predicate: Predicate,
    pub(crate) bound: Value,
    /// The place of the test in the source.
    pub(crate) span: Span,
}

impl CountedLoop {
    fn new(function: &Function, loops: &Loops<Block>, id: Loop) -> Option<CountedLoop> {
        let (header, preheader, latch) = (
            loops.header(id),
            loops.preheader(function, id)?,
            loops.latch(function, id)?,
        );
        let Branch {
            condition,
            if_true,
            if_false,
            ..
        } = function.branch(header)?;
        let test = function.def_inst(condition)?;
        let InstData::Compare {
            mut predicate,
            lhs: mut counter,
            rhs: mut bound,
        } = *function.data(test)
        else {
            return None;
        };
        let (mut body, mut exit) = (if_true, if_false);
        if !loops.contains(id, body) {
            (body, exit, predicate) = (exit, body, predicate.negated()?);
        }
        if function.def_block(counter) != Some(header) {
            (counter, bound, predicate) = (bound, counter, predicate.swapped());
        }
        let (phi, _) = function.phis(header).find(|&(_, it)| it == counter)?;
        let step = match *function.def_data(function.phi_input(phi, latch))? {
            InstData::Binary {
                op: BinaryOp::Add,
                lhs,
                rhs,
            } if lhs == counter => function.as_constant(rhs)?.as_i32(),
            _ => return None,
        };
        let approaches = match predicate {
            Predicate::Slt | Predicate::Sle => step > 0,
            Predicate::Sgt | Predicate::Sge => step < 0 && step != i32::MIN,
            _ => predicate == Predicate::Ne && step.unsigned_abs() == 1,
        };
        let is_bare = function
            .insts(header)
            .filter(|&it| !function.data(it).is_phi())
            .count()
            == 2
            && function.block_of(test) == header
            && function.uses(condition).len() == 1;
        let is_counted = approaches
            && is_bare
            && step.unsigned_abs().is_power_of_two()
            && function.type_of(counter) == Type::I32
            && loops.is_invariant(function, id, bound)
            && function.successors(latch).len() == 1
            && [body, exit].iter().all(|&it| {
                function.predecessors(it).len() == 1 && function.phis(it).next().is_none()
            })
            && loops.exits(function, id) == [(header, exit)];
        let (start, span) = (function.phi_input(phi, preheader), function.span(test));
        is_counted.then_some(CountedLoop {
            id,
            preheader,
            header,
            body,
            latch,
            exit,
            phi,
            counter,
            start,
            step,
            predicate,
            bound,
            span,
        })
    }

    /// Whether the counter stops before it reaches the bound.
    pub(crate) fn is_strict(&self) -> bool {
        !matches!(self.predicate, Predicate::Sle | Predicate::Sge)
    }

    /// Whether both loops count through the same values.
    pub(crate) fn counts_like(&self, other: &CountedLoop) -> bool {
        let rounds = |it: &CountedLoop| (it.start, it.step, it.predicate, it.bound);
        rounds(self) == rounds(other)
    }

    /// The number of rounds from one start to one bound.
    fn rounds_between(&self, start: i64, bound: i64) -> i64 {
        let reach = (bound - start) * i64::from(self.step.signum()) - i64::from(self.is_strict());
        reach.div_euclid(self.step.abs().into()).max(-1) + 1
    }

    /// The number of rounds, if it is a constant.
    pub(crate) fn rounds(&self, function: &Function) -> Option<i64> {
        Some(self.rounds_between(
            function.as_integer(self.start)?,
            function.as_integer(self.bound)?,
        ))
    }

    /// A number of rounds that is never exceeded.
    pub(crate) fn most_rounds(&self, function: &Function, ranges: &Ranges) -> i64 {
        let [start, bound] =
            [self.start, self.bound].map(|it| ranges.at(function, it, self.preheader));
        match self.step > 0 {
            true => self.rounds_between(start.min(), bound.max()),
            false => self.rounds_between(start.max(), bound.min()),
        }
    }

    /// The phis of the header besides the counter.
    pub(crate) fn carried(&self, function: &Function) -> impl Iterator<Item = (Inst, Value)> {
        function
            .phis(self.header)
            .filter(|&(phi, _)| phi != self.phi)
    }
}

/// The loops of a function, and which of them are counted.
pub(crate) struct Nests {
    pub(crate) loops: Rc<Loops<Block>>,
    pub(crate) tree: Rc<Dominators<Block>>,
    counted: SecondaryMap<Loop, Option<CountedLoop>>,
}

impl Nests {
    pub(crate) fn new(
        function: &Function,
        tree: Rc<Dominators<Block>>,
        loops: Rc<Loops<Block>>,
    ) -> Nests {
        let mut counted = SecondaryMap::new();
        for id in loops.inner_first().filter(|_| loops.is_reducible()) {
            counted[id] = CountedLoop::new(function, &loops, id);
        }
        Nests {
            loops,
            tree,
            counted,
        }
    }

    pub(crate) fn counted(&self, id: Loop) -> Option<&CountedLoop> {
        self.counted[id]
            .as_ref()
            .filter(|it| it.predicate != Predicate::Ne)
    }

    /// The counted loops, and those that step by one while `counter != bound`, and so may wrap.
    pub(crate) fn counted_or_wrapping(&self) -> impl Iterator<Item = &CountedLoop> {
        self.counted.values().flatten()
    }

    /// The counted loop whose counter is `value`.
    pub(crate) fn counted_by(&self, function: &Function, value: Value) -> Option<&CountedLoop> {
        let id = self.loops.headed_by(function.def_block(value)?)?;
        self.counted(id).filter(|it| it.counter == value)
    }

    /// The only loop directly inside `outer`, if it is counted, runs in every round, and counts
    /// through the same values each time.
    pub(crate) fn rectangular_child(
        &self,
        function: &Function,
        outer: &CountedLoop,
    ) -> Option<&CountedLoop> {
        let &[child] = self.loops.children(outer.id) else {
            return None;
        };
        self.counted(child).filter(|inner| {
            self.tree.dominates(inner.header, outer.latch)
                && [inner.start, inner.bound]
                    .iter()
                    .all(|&it| self.is_invariant(function, outer.id, it))
        })
    }

    /// Whether `value` is defined outside the loop `id`.
    pub(crate) fn is_invariant(&self, function: &Function, id: Loop, value: Value) -> bool {
        self.loops.is_invariant(function, id, value)
    }

    /// The instructions of a loop and of those inside it, definitions before their uses.
    pub(crate) fn insts(&self, function: &Function, id: Loop) -> impl Iterator<Item = Inst> {
        self.loops
            .blocks(id)
            .iter()
            .flat_map(|&block| function.insts(block))
    }

    /// Whether `value`, of the loop `id`, is used after it.
    pub(crate) fn escapes(&self, function: &Function, id: Loop, value: Value) -> bool {
        function
            .users(value)
            .any(|user| !self.loops.contains(id, function.block_of(user)))
    }

    /// The loops that hold `block`, smallest first, up to and including `top`.
    pub(crate) fn up_to(&self, block: Block, top: Loop) -> impl Iterator<Item = Loop> {
        self.loops
            .around(block)
            .take_while(move |&it| self.loops.encloses(top, it))
    }

    /// Whether `block` runs in every round of every loop from `top` inwards, all of them counted
    /// between bounds that `top` leaves alone.
    pub(crate) fn is_regular(&self, function: &Function, mut block: Block, top: Loop) -> bool {
        self.up_to(block, top).all(|id| {
            self.counted(id).is_some_and(|it| {
                self.tree
                    .dominates(std::mem::replace(&mut block, it.header), it.latch)
                    && [it.start, it.bound]
                        .iter()
                        .all(|&limit| self.is_invariant(function, top, limit))
            })
        })
    }
}
