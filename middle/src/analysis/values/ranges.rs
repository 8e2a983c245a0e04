//! The range of each `i32` and `i64`, where it is defined and in each block that it reaches.
//!
//! Ranges start empty and grow in sweeps over each outermost loop. A phi that keeps growing jumps
//! to the limit that the conditions on its edges allow; once nothing grows, two more sweeps take
//! back what that overshot. A query narrows the range by the [conditions](super::conditions) that
//! hold in the block.

use super::Range;
use super::conditions::{self, Condition, Conditions, is_tracked};
use crate::analysis::{Dominators, Loops};
use crate::ir::{BinaryOp, Block, Function, Inst, InstData, Predicate, Type, UnaryOp, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The sweeps after which a phi that still grows gets the full range.
const MAX_GROWING_SWEEPS: u32 = 10;
/// The sweeps after which the whole loop nest is given up.
const MAX_SWEEPS: u32 = 16;
const NARROWING_SWEEPS: u32 = 2;
/// How far a query looks through instructions whose range was not computed, or not there.
const MAX_FRESH_DEPTH: u32 = 4;

/// Proven bounds of the integers of one function.
#[derive(Debug)]
pub struct Ranges {
    tree: Rc<Dominators<Block>>,
    conditions: Conditions,
    /// The ranges that are taken on trust.
    inputs: FxHashMap<Value, Range>,
    /// The range of each result, with the block whose conditions it rests on.
    results: SecondaryMap<Value, Option<(Range, Block)>>,
}

/// What a sweep does with the phis that close a cycle.
#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    Grow { sweeps_done: u32 },
    Narrow,
    GiveUp,
}

impl Ranges {
    /// Analyses `function`.
    pub fn new(function: &Function, tree: Rc<Dominators<Block>>, loops: &Loops<Block>) -> Ranges {
        Ranges::given(function, tree, loops, [])
    }

    /// Analyses `function`, taking the ranges of some parameters, loads and calls on trust. A value
    /// that is given several is in one of them.
    pub fn given(
        function: &Function,
        tree: Rc<Dominators<Block>>,
        loops: &Loops<Block>,
        inputs: impl IntoIterator<Item = (Value, Range)>,
    ) -> Ranges {
        let mut ranges = Ranges::shallow(function, tree.clone());
        for (value, range) in inputs {
            let known = ranges.inputs.entry(value).or_insert(range);
            *known = known.union(range);
        }
        ranges.results.resize(function.values().len());
        for &block in tree.reverse_postorder() {
            match loops.innermost(block) {
                Some(id) if loops.parent(id).is_none() && loops.header(id) == block => {
                    ranges.solve(function, loops.blocks(id))
                }
                Some(_) => {}
                // A cycle here is irreducible, and its phis may be anything.
                None => _ = ranges.sweep(function, &[block], Sweep::GiveUp),
            }
        }
        ranges
    }

    /// A much cheaper analysis that solves no loop. Each query looks only at the conditions on
    /// its value and on the last few steps of that value's computation.
    pub fn shallow(function: &Function, tree: Rc<Dominators<Block>>) -> Ranges {
        Ranges {
            conditions: Conditions::new(function, &tree),
            tree,
            inputs: FxHashMap::default(),
            results: SecondaryMap::new(),
        }
    }

    /// The range of the integer `value` in `block`. The value need not be defined there yet, so long
    /// as it could be computed there.
    pub fn at(&self, function: &Function, value: Value, block: Block) -> Range {
        self.query(function, value, block, MAX_FRESH_DEPTH)
    }

    /// The range of `value` when control goes from `from` to `to`.
    pub fn on_edge(&self, function: &Function, value: Value, from: Block, to: Block) -> Range {
        self.narrow_on_edge(function, self.at(function, value, from), value, from, to)
    }

    /// The outcome of comparing two integers or addresses in `block`, if it is certain.
    pub fn decide(
        &self,
        function: &Function,
        predicate: Predicate,
        (lhs, rhs): (Value, Value),
        block: Block,
    ) -> Option<bool> {
        let ranges = [lhs, rhs].map(|it| self.at(function, it, block));
        let conditions = self.conditions.in_block(&self.tree, lhs, block);
        conditions
            .fold(Orderings::ALL, |possible, it| possible.given(it, rhs))
            .decide(predicate, ranges)
    }

    /// Like [`decide`](Self::decide), when control goes from `from` to `to`.
    pub fn decide_on_edge(
        &self,
        function: &Function,
        predicate: Predicate,
        (lhs, rhs): (Value, Value),
        (from, to): (Block, Block),
    ) -> Option<bool> {
        let ranges = [lhs, rhs].map(|it| self.on_edge(function, it, from, to));
        let mut possible = Orderings::ALL;
        conditions::on_edge(function, from, to, &mut |value, condition| {
            if value == lhs {
                possible = possible.given(condition, rhs);
            }
        });
        possible
            .decide(predicate, ranges)
            .or_else(|| self.decide(function, predicate, (lhs, rhs), from))
    }

    fn solve(&mut self, function: &Function, nest: &[Block]) {
        let mut sweeps = (0..MAX_SWEEPS).map(|sweeps_done| Sweep::Grow { sweeps_done });
        if sweeps.all(|sweep| self.sweep(function, nest, sweep)) {
            self.sweep(function, nest, Sweep::GiveUp);
        }
        for _ in 0..NARROWING_SWEEPS {
            if !self.sweep(function, nest, Sweep::Narrow) {
                break;
            }
        }
    }

    /// Recomputes each result in `blocks`, and says whether that may call for another sweep.
    fn sweep(&mut self, function: &Function, blocks: &[Block], sweep: Sweep) -> bool {
        let mut changed = false;
        for &block in blocks {
            let rank = self.tree.rank(block);
            let closes_cycle =
                (function.predecessors(block).iter()).any(|&it| self.tree.rank(it) >= rank);
            for inst in function.insts(block) {
                let result = function.result(inst);
                let Some(value) = result.filter(|&it| is_tracked(function, it)) else {
                    continue;
                };
                let range = if !function.data(inst).is_phi() {
                    self.transfer(function, value, block, 0)
                } else if closes_cycle {
                    let range = self.step_cycle(function, inst, value, sweep);
                    changed |= self.results[value] != Some((range, block));
                    range
                } else {
                    self.join(function, inst, |input, from| self.at(function, input, from))
                };
                self.results[value] = Some((range, block));
            }
        }
        changed
    }

    /// The next range of a phi with an input from further on.
    fn step_cycle(&self, function: &Function, phi: Inst, value: Value, sweep: Sweep) -> Range {
        let block = function.block_of(phi);
        let full = Range::of_type(function.type_of(value));
        let is_back = |from| self.tree.rank(from) >= self.tree.rank(block);
        let with_back = |back: Option<Range>| {
            self.join(function, phi, |input, from| match back {
                Some(back) if is_back(from) && function.def_inst(input).is_some() => {
                    self.narrow(function, back, input, from, 1)
                }
                _ => self.at(function, input, from),
            })
        };
        match (sweep, self.results[value]) {
            (Sweep::GiveUp, _) => full,
            (_, None) => self.join(function, phi, |input, from| match is_back(from) {
                true => Range::EMPTY,
                false => self.at(function, input, from),
            }),
            (Sweep::Narrow, Some((old, _))) => old.intersection(with_back(None)),
            (Sweep::Grow { sweeps_done }, Some((old, _))) => {
                let new = old.union(with_back(None));
                if new == old || old.is_empty() {
                    return new;
                }
                if sweeps_done >= MAX_GROWING_SWEEPS {
                    return full;
                }
                let limit = new.union(with_back(Some(full)));
                let min = if new.min() < old.min() { limit } else { old }.min();
                let max = if new.max() > old.max() { limit } else { old }.max();
                Range::between(min, max)
            }
        }
    }

    fn join(&self, function: &Function, phi: Inst, read: impl Fn(Value, Block) -> Range) -> Range {
        let to = function.block_of(phi);
        (function.phi_inputs(phi))
            .filter(|&(from, _)| self.tree.is_reachable(from))
            .map(|(from, input)| self.narrow_on_edge(function, read(input, from), input, from, to))
            .fold(Range::EMPTY, Range::union)
    }

    /// The range of `value` that follows from those of its operands in `block`.
    fn transfer(&self, function: &Function, value: Value, block: Block, depth: u32) -> Range {
        let (ty, read) = (function.type_of(value), |operand| {
            self.query(function, operand, block, depth)
        });
        let Some(data) = function
            .def_data(value)
            .filter(|_| is_tracked(function, value))
        else {
            return self.input(function, value);
        };
        match *data {
            InstData::Binary { op, lhs, rhs } => {
                let (left, right) = (read(lhs), read(rhs));
                let range = left.apply(op, ty, right);
                // `a - b` is not negative where `a >= b` is known, unless it is so large that it wraps.
                let conditions =
                    (op == BinaryOp::Sub).then(|| self.conditions.in_block(&self.tree, lhs, block));
                conditions
                    .into_iter()
                    .flatten()
                    .fold(range, |range, condition| {
                        let least = match condition {
                            Condition::Relation(Predicate::Sgt, other) if other == rhs => 1,
                            Condition::Relation(Predicate::Sge, other) if other == rhs => 0,
                            _ => return range,
                        };
                        let most = i128::from(left.max()) - i128::from(right.min());
                        range.intersection(Range::wrapping(ty, least, most))
                    })
            }
            InstData::Unary { op, operand, .. } => match (op, function.type_of(operand)) {
                (UnaryOp::ZExt, Type::I1) => Range::new(0, 1),
                (UnaryOp::SExt, Type::I1) => Range::new(-1, 0),
                (UnaryOp::ZExt | UnaryOp::SExt | UnaryOp::Trunc, from) => match read(operand) {
                    range if op == UnaryOp::ZExt && range.min() < 0 => {
                        Range::between(0, (1 << from.bits()) - 1)
                    }
                    range => Range::wrapping(ty, range.min().into(), range.max().into()),
                },
                (UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros, _) => {
                    Range::new(0, ty.bits().into())
                }
                _ => Range::of_type(ty),
            },
            InstData::Select {
                condition,
                if_true,
                if_false,
            } => {
                let arm = |chosen, outcome| {
                    let mut range = read(chosen);
                    conditions::on_outcome(function, condition, outcome, 0, &mut |value, known| {
                        if value == chosen {
                            range = restrict(range, known, read);
                        }
                    });
                    range
                };
                arm(if_true, true).union(arm(if_false, false))
            }
            _ => self.input(function, value),
        }
    }

    fn input(&self, function: &Function, value: Value) -> Range {
        let given = self.inputs.get(&value).copied();
        given.unwrap_or(Range::of_type(function.type_of(value)))
    }

    fn query(&self, function: &Function, value: Value, block: Block, depth: u32) -> Range {
        let range = self.defined(function, value, block, depth);
        if range.as_constant().is_some() {
            return range;
        }
        self.narrow(function, range, value, block, 1)
    }

    /// The range that the definition of `value` gives it, as far as that holds in `block`.
    fn defined(&self, function: &Function, value: Value, block: Block, depth: u32) -> Range {
        if let Some(constant) = function.as_integer(value) {
            return Range::between(constant, constant);
        }
        match self.results[value] {
            Some((range, home)) if self.tree.dominates(home, block) => range,
            _ if depth > 0 => self.transfer(function, value, block, depth - 1),
            _ => self.input(function, value),
        }
    }

    /// Applies the conditions of `block`, following `hops` relations to other values' conditions.
    fn narrow(
        &self,
        function: &Function,
        range: Range,
        value: Value,
        block: Block,
        hops: u32,
    ) -> Range {
        let conditions = self.conditions.in_block(&self.tree, value, block);
        conditions.fold(range, |range, condition| {
            restrict(range, condition, |other| {
                let range = self.defined(function, other, block, 0);
                if hops == 0 || range.as_constant().is_some() {
                    return range;
                }
                self.narrow(function, range, other, block, hops - 1)
            })
        })
    }

    fn narrow_on_edge(
        &self,
        function: &Function,
        mut range: Range,
        value: Value,
        from: Block,
        to: Block,
    ) -> Range {
        conditions::on_edge(function, from, to, &mut |subject, condition| {
            if subject == value {
                range = restrict(range, condition, |other| {
                    self.query(function, other, from, 0)
                });
            }
        });
        range
    }
}

fn restrict(range: Range, condition: Condition, read: impl FnOnce(Value) -> Range) -> Range {
    match condition {
        Condition::Within(bounds) => range.intersection(bounds),
        Condition::Relation(predicate, other) => range.satisfying(predicate, read(other)),
    }
}

/// Which of the five ways that two integers can stand to each other are still possible: equal, or
/// less or greater as signed numbers combined with less or greater as unsigned ones.
#[derive(Clone, Copy)]
struct Orderings(u8);

impl Orderings {
    const ALL: Orderings = Orderings(0b11111);

    fn and(self, predicate: Predicate) -> Orderings {
        const EQUAL: u8 = 0b10000;
        const SIGNED_LESS: u8 = 0b0011;
        const SIGNED_GREATER: u8 = 0b1100;
        const UNSIGNED_LESS: u8 = 0b0101;
        const UNSIGNED_GREATER: u8 = 0b1010;
        let allowed = match predicate {
            Predicate::Eq => EQUAL,
            Predicate::Ne => !EQUAL,
            Predicate::Slt => SIGNED_LESS,
            Predicate::Sle => SIGNED_LESS | EQUAL,
            Predicate::Sgt => SIGNED_GREATER,
            Predicate::Sge => SIGNED_GREATER | EQUAL,
            Predicate::Ult => UNSIGNED_LESS,
            Predicate::Ule => UNSIGNED_LESS | EQUAL,
            Predicate::Ugt => UNSIGNED_GREATER,
            Predicate::Uge => UNSIGNED_GREATER | EQUAL,
            _ => Orderings::ALL.0,
        };
        Orderings(self.0 & allowed)
    }

    /// These, given a condition on the left operand. The right one is `rhs`.
    fn given(self, condition: Condition, rhs: Value) -> Orderings {
        match condition {
            Condition::Relation(known, other) if other == rhs => self.and(known),
            _ => self,
        }
    }

    fn decide(self, predicate: Predicate, [left, right]: [Range; 2]) -> Option<bool> {
        let is_excluded = |it| left.satisfying(it, right).is_empty() || self.and(it).0 == 0;
        match is_excluded(predicate) {
            true => Some(false),
            false => is_excluded(predicate.negated()?).then_some(true),
        }
    }
}
