//! How long an iteration takes if its loop stays scalar, and how many iterations to expect.

use super::carried::Carried;
use super::shape::Shape;
use crate::Target;
use crate::analysis::{CountedLoop, Polynomial, Ranges, object_size};
use crate::ir::{BinaryOp, Block, Function, Inst, InstData, Module, Value};
use crate::transform::support::weight;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a loop is taken to run, if its bounds do not say that it runs less.
const LONG_LOOP: i64 = 400;
/// The fewest instructions that divide by an invariant.
const RECIPROCAL: f32 = 4.0;
const LOAD_LATENCY: f32 = 4.0;
/// The instructions that step and test an unrolled loop, for each iteration.
const CONTROL: f32 = 1.0;
/// The share of its longest chain that an iteration waits for, if later ones can start beside it, and if not.
const OVERLAPPED: f32 = 0.2;
const SERIAL: f32 = 0.7;
/// How often a branch in the body is mispredicted, and how often a block under it runs.
const MISPREDICTED: f32 = 0.1;
const TAKEN: f32 = 0.5;

/// The numbers of iterations over which costs are averaged.
pub(super) fn likely_counts(
    function: &Function,
    module: &Module,
    ranges: &Ranges,
    counted: &CountedLoop,
) -> [i64; 3] {
    let most = counted
        .most_iterations(function, ranges)
        .min(room_in_arrays(function, module, counted))
        .min(LONG_LOOP);
    match counted.iterations(function) {
        Some(count) => [count.max(1); 3],
        None => [most / 5, most / 2, most].map(|it| it.max(1)),
    }
}

/// The iterations after which some subscript that follows the counter has passed its extent.
fn room_in_arrays(function: &Function, module: &Module, counted: &CountedLoop) -> i64 {
    let results = counted.insts(function).filter_map(|it| function.result(it));
    let rooms = results.filter_map(|it| {
        let subscript = function.as_subscript(it)?;
        let factor = Polynomial::of(function, subscript.index).coefficient(counted.counter);
        let size = object_size(function, module, subscript.base);
        let whole = size.and_then(|it| (it as u32).checked_div(subscript.stride));
        let extent = subscript.extent.or(whole)?;
        i64::from(extent).checked_div(factor.saturating_mul(counted.step).saturating_abs())
    });
    rooms.min().unwrap_or(i64::MAX)
}

pub(super) struct Baseline<'a> {
    pub(super) function: &'a Function,
    pub(super) target: &'a dyn Target,
    pub(super) shape: &'a Shape,
    /// Whether the loads of an iteration must wait for the stores of the one before.
    pub(super) may_depend: bool,
    /// Whether `loop-jam` can run several of the innermost loop's sums side by side.
    pub(super) may_be_jammed: bool,
}

impl Baseline<'_> {
    /// The cycles of one iteration, given the iterations of each inner loop.
    pub(super) fn cycles(&self, inner_counts: &[f32]) -> f32 {
        let (shape, needed) = (self.shape, self.needed());
        let own: Vec<Block> = shape
            .blocks
            .iter()
            .copied()
            .filter(|it| !shape.repeated.contains(it))
            .collect();
        let inner = shape.inner.iter().zip(inner_counts);
        let inner = inner.map(|(it, count)| count * self.cycles_of(&it.blocks()[1..], &needed));
        self.cycles_of(&own, &needed).max(self.recurrence()) + inner.sum::<f32>()
    }

    /// The cycles that each iteration adds to a chain through all of them.
    fn recurrence(&self) -> f32 {
        let chains = self.shape.carried.iter().map(|it| match it.2 {
            _ if self.may_be_jammed => 1,
            Carried::OrderedSum(_) => self.target.latency(BinaryOp::FAdd),
            Carried::Product(_) => self.target.latency(BinaryOp::Mul),
            _ => 1,
        });
        chains.max().unwrap_or(1) as f32
    }

    fn cycles_of(&self, blocks: &[Block], needed: &FxHashSet<Inst>) -> f32 {
        let (function, width) = (self.function, self.target.issue_width() as f32);
        let (mut issue, mut chain, mut branches) = (CONTROL / width, 0f32, 0.0);
        let mut ready: FxHashMap<Value, f32> = FxHashMap::default();
        for inst in function.insts_in(blocks).filter(|it| needed.contains(it)) {
            let data = function.data(inst);
            let share = if self.shape.masked.contains(&function.block_of(inst)) {
                TAKEN
            } else {
                1.0
            };
            let size = weight(function, inst) as f32;
            let (slots, latency) = match *data {
                InstData::Binary { op, rhs, .. }
                    if op == BinaryOp::FDiv
                        || (op.is_division()
                            && !self.shape.counted.is_invariant(function, rhs)) =>
                {
                    let latency = self.target.latency(op) as f32;
                    (latency * width, latency)
                }
                InstData::Binary { op, .. } if op.is_division() => {
                    let size = size.max(RECIPROCAL);
                    (size, size + self.target.latency(BinaryOp::Mul) as f32)
                }
                InstData::Binary { op, .. } => (size, self.target.latency(op) as f32),
                InstData::Load { .. } => (size, LOAD_LATENCY),
                InstData::Compare { predicate, .. } if predicate.is_float() => {
                    (1.0, self.target.latency(BinaryOp::FAdd) as f32)
                }
                _ => (size, size),
            };
            let done = data
                .operands()
                .filter_map(|it| ready.get(&it).copied())
                .fold(0.0, f32::max)
                + share * latency;
            ready.extend(function.result(inst).map(|it| (it, done)));
            (issue, chain) = (issue + share * slots / width, chain.max(done));
            branches += if matches!(data, InstData::Branch { .. }) {
                share
            } else {
                0.0
            };
        }
        let waits = if self.may_depend || branches > 0.0 {
            SERIAL
        } else {
            OVERLAPPED
        };
        issue.max(waits * chain) + branches * MISPREDICTED * self.target.mispredict_penalty() as f32
    }

    /// What is left to do once each walk has a pointer of its own.
    fn needed(&self) -> FxHashSet<Inst> {
        let (function, shape) = (self.function, self.shape);
        let carried = shape
            .carried
            .iter()
            .filter(|it| !matches!(it.2, Carried::Induction(_)));
        let effects = function
            .insts_in(&shape.blocks)
            .filter(|&it| function.data(it).may_have_effect());
        let mut found: Vec<Inst> = carried.map(|it| it.0).chain(effects).collect();
        let mut needed = FxHashSet::default();
        while let Some(inst) = found.pop() {
            if shape.counted.contains(function.block_of(inst)) && needed.insert(inst) {
                let data = function.data(inst);
                let walked = data
                    .accessed_address()
                    .filter(|_| shape.walks.contains_key(&inst));
                let operands = data.operands().filter(|&it| Some(it) != walked);
                found.extend(operands.filter_map(|it| function.def_inst(it)));
            }
        }
        needed
    }
}
