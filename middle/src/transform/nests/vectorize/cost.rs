//! Whether strips are quicker than the scalar loop, and in groups of how many registers.
//!
//! A trial strip is timed as a core would run it in order, once for each grouping that fits. A larger one
//! spreads the cost of a strip over more lanes, but takes as long however few of them are filled. So the
//! groupings are compared over the numbers of iterations that the loop is likely to have.

use super::baseline::{Baseline, likely_counts};
use super::emit::Part;
use super::guard::Guard;
use super::listing::Listing;
use super::shape::Shape;
use crate::ir::{
    BinaryOp, Inst, InstData, MAX_LIVE_VECTORS, Reduction, Type, UnaryOp, Value, VectorOp,
};
use crate::transform::nests::planner::{Planner, Refusal};
use crate::{Spacing, Target, VectorWork};
use rustc_hash::FxHashMap;

/// How many times quicker than the scalar loop the strips must be expected to be.
const MIN_GAIN: f32 = 1.2;
const GROUPINGS: [u32; 4] = [1, 2, 4, 8];
/// A larger grouping must be this much quicker, since it loses more on a loop that turns out short.
const LARGER_GROUP_GAIN: f32 = 1.05;
/// The vectors that are left for what one instruction expands to.
const SPARE_VECTORS: usize = 3;
/// The cycles of the scalar instructions that start a strip, end a round, and make an address.
const STRIP_CYCLES: f32 = 3.0;
const ROUND_CYCLES: f32 = 1.0;
const ADDRESS_CYCLES: f32 = 1.0;
/// A loop is not doubled to save a strip from fewer iterations than this.
const MIN_TESTED_LANES: i64 = 4;

pub(super) struct Choice {
    /// The registers of the widest vector.
    pub(super) grouping: u32,
    /// How many times quicker the strips should be.
    pub(super) gain: f32,
    /// With fewer iterations than this, the scalar loop is quicker.
    pub(super) least_lanes: i64,
}

/// What a round can spend its time on.
#[derive(Clone, Copy, PartialEq)]
enum Expense {
    OrderedSum,
    Scattered,
    Division,
    Masks,
}

/// The cycles of a strip with one grouping.
struct Timing {
    grouping: u32,
    lanes: i64,
    frame: f32,
    round: f32,
    has_rounds: bool,
    expenses: Vec<(Expense, f32)>,
}

pub(super) fn choose(
    planner: &mut Planner<'_, '_>,
    shape: &Shape,
    guard: &Guard,
    listing: &Listing<'_>,
) -> Result<Choice, Refusal> {
    let (function, nests, ranges) = (planner.function, planner.nests, planner.ranges());
    let (target, counted) = (planner.context.target(), &shape.counted);
    // With groups of one register, this counts the vectors.
    if listing.pressure(1) as usize + SPARE_VECTORS
        > target.max_live_vectors().min(MAX_LIVE_VECTORS)
    {
        return Err("it would need too many vector registers".into());
    }
    let counts_of = |it| likely_counts(function, planner.context.module(), ranges, it);
    let inner_counts: Vec<f32> = shape
        .inner
        .iter()
        .map(|it| counts_of(it)[1] as f32)
        .collect();
    let outer = nests
        .loops
        .parent(counted.id)
        .and_then(|it| nests.counted(it));
    let baseline = Baseline {
        function,
        target,
        shape,
        may_depend: guard.may_depend,
        may_be_jammed: outer.is_some_and(|it| nests.rectangular_child(function, it).is_some()),
    };
    let (scalar, counts) = (baseline.cycles(&inner_counts), counts_of(counted));
    let test = guard.size() as f32 / target.issue_width() as f32;
    let mean = |timing: &Timing| {
        counts
            .iter()
            .map(|&it| (test + timing.cycles(it)) / it as f32)
            .sum::<f32>()
            / counts.len() as f32
    };
    let fits = |&it: &u32| it == 1 || listing.pressure(it) <= target.register_count(Type::VI32);
    let timings = GROUPINGS
        .into_iter()
        .filter(fits)
        .map(|it| Timing::new(target, listing, it, guard.limit, &inner_counts));
    let best = timings
        .reduce(|best, larger| {
            if mean(&larger) * LARGER_GROUP_GAIN < mean(&best) {
                larger
            } else {
                best
            }
        })
        .expect("groups of one register fit");
    let gain = scalar / mean(&best);
    if gain < MIN_GAIN {
        let unlimited = |it| Timing::new(target, listing, it, None, &inner_counts);
        let mut timings = GROUPINGS.into_iter().filter(fits).map(unlimited);
        if guard.limit.is_some() && timings.any(|it| scalar / mean(&it) >= MIN_GAIN) {
            return Err(
                "iterations that depend on each other are too near to fill a vector that would pay"
                    .into(),
            );
        }
        return Err(best.obstacle(scalar).into());
    }
    // The scalar loop has to be left too, which it is seldom predicted to be.
    let exit = target.mispredict_penalty() as f32 / 2.0;
    let pays = |&count: &i64| best.cycles(count) <= exit + scalar * count as f32;
    let least_lanes = (1..counts[2]).find(pays).unwrap_or(counts[2]);
    let is_tested = guard.size() > 0 || least_lanes >= MIN_TESTED_LANES;
    Ok(Choice {
        grouping: best.grouping,
        gain,
        least_lanes: if is_tested { least_lanes } else { 1 },
    })
}

impl Timing {
    fn new(
        target: &dyn Target,
        listing: &Listing<'_>,
        grouping: u32,
        limit: Option<i64>,
        inner_counts: &[f32],
    ) -> Timing {
        let lanes = i64::from(grouping * target.vector_bits() / listing.widest);
        let mut timing = Timing {
            grouping,
            lanes: lanes.min(limit.unwrap_or(lanes)).max(1),
            frame: STRIP_CYCLES,
            round: 0.0,
            has_rounds: listing.code.iter().any(|it| it.1 == Part::Frame),
            expenses: Vec::new(),
        };
        for run in listing.code.chunk_by(|a, b| a.1 == b.1) {
            let mut core = Core {
                target,
                listing,
                grouping,
                now: 0.0,
                ready: FxHashMap::default(),
                pipes: FxHashMap::default(),
                expenses: Vec::new(),
            };
            run.iter().for_each(|it| core.run(it.0));
            let cycles = core.pipes.values().copied().fold(core.now, f32::max) + ROUND_CYCLES;
            let (total, repeats) = match run[0].1 {
                Part::Frame => (&mut timing.frame, 1.0),
                Part::Doubling => (&mut timing.frame, (timing.lanes as f32).log2()),
                Part::Round => (&mut timing.round, 1.0),
                Part::Inner(number) => (&mut timing.round, inner_counts[number]),
            };
            *total += repeats * cycles;
            if matches!(run[0].1, Part::Round | Part::Inner(_)) {
                timing
                    .expenses
                    .extend(core.expenses.iter().map(|it| (it.0, it.1 * repeats)));
            }
        }
        timing
    }

    /// The cycles of a loop of `count` iterations.
    fn cycles(&self, count: i64) -> f32 {
        let (full, partial) = (count / self.lanes, i64::from(count % self.lanes != 0));
        let strips = partial + if self.has_rounds { full.min(1) } else { full };
        strips as f32 * self.frame + (full + partial) as f32 * self.round
    }

    /// Why it gains too little over iterations of `scalar` cycles.
    fn obstacle(&self, scalar: f32) -> &'static str {
        let spent = |kind| {
            self.expenses
                .iter()
                .filter(|it| it.0 == kind)
                .map(|it| it.1)
                .sum::<f32>()
        };
        let kinds = [
            Expense::OrderedSum,
            Expense::Scattered,
            Expense::Division,
            Expense::Masks,
        ];
        let worst = kinds
            .into_iter()
            .max_by(|&a, &b| spent(a).total_cmp(&spent(b)));
        // An expense is to blame if a long loop would gain without it.
        let repeated = self.round + if self.has_rounds { 0.0 } else { self.frame };
        let gains_without =
            |cycles: f32| scalar * self.lanes as f32 >= MIN_GAIN * (repeated - cycles);
        match worst.filter(|&it| gains_without(spent(it))) {
            _ if gains_without(0.0) => {
                "it is likely to be too short to repay the start and the end of a strip"
            }
            Some(Expense::OrderedSum) => {
                "its float sum must stay in order, which leaves little gain"
            }
            Some(Expense::Scattered) => "its strided or scattered accesses would leave little gain",
            Some(Expense::Division) => "its divisions would leave little gain",
            Some(Expense::Masks) => "to test and choose in every lane would leave little gain",
            None => {
                "its vector instructions would take about as long as the scalar ones, or longer"
            }
        }
    }
}

/// A core that starts instructions in order, each when its operands and its pipe are ready.
struct Core<'a> {
    target: &'a dyn Target,
    listing: &'a Listing<'a>,
    grouping: u32,
    now: f32,
    ready: FxHashMap<Value, f32>,
    /// When each is free.
    pipes: FxHashMap<usize, f32>,
    expenses: Vec<(Expense, f32)>,
}

impl Core<'_> {
    fn run(&mut self, inst: Inst) {
        let function = self.listing.function;
        let (op, operands) = match function.data(inst) {
            InstData::Vector { op, operands, .. } if *op != VectorOp::Length => (*op, operands),
            // The other scalar instructions are mostly hoisted, or run while a vector one does.
            InstData::Load { .. } => return self.now += ADDRESS_CYCLES,
            _ => return,
        };
        let types: Vec<Type> = function.lane_types(inst).collect();
        let is_vector = |at: usize| function.type_of(operands[at]).is_vector();
        let lane = match op {
            VectorOp::Unary(_) => types.iter().copied().max_by_key(|it| it.bits()),
            _ => types.first().copied(),
        };
        let lane = lane.unwrap_or(Type::I1);
        let mut work = VectorWork::new(op, lane, self.listing.registers(lane, self.grouping));
        if matches!(op, VectorOp::Load | VectorOp::Store) {
            self.now += ADDRESS_CYCLES;
            work.spacing = match function.as_integer(operands[2]) {
                _ if is_vector(2) => Spacing::Indexed,
                Some(stride) if stride == i64::from(work.lane.bytes()) => Spacing::Adjacent,
                _ => Spacing::Strided,
            };
        }
        let mut ready = operands
            .iter()
            .filter_map(|it| self.ready.get(it).copied())
            .fold(0.0, f32::max);
        // Few operations can take a number in this place.
        let spreads = match op {
            VectorOp::Select | VectorOp::Store => !is_vector(3),
            VectorOp::Reduce(_) => !is_vector(2),
            VectorOp::Binary(_) | VectorOp::Compare(_) => !is_vector(1) && !is_vector(2),
            _ => false,
        };
        if spreads {
            let splat = VectorWork::new(VectorOp::Splat, lane, work.grouping);
            ready = ready.max(self.start(splat, 0.0));
        }
        let done = self.start(work, ready);
        self.ready
            .extend(function.result(inst).map(|it| (it, done)));
        if let VectorOp::Unary(UnaryOp::Trunc) = op {
            // Each halving is an instruction.
            self.now += (work.lane.bits() / types[0].bits() / 4) as f32
                * self.target.vector_cost(work).occupancy as f32;
        }
        // The move of its number out of a register follows at once, and all else waits behind that.
        if matches!(op, VectorOp::Reduce(_) | VectorOp::First) {
            self.now = done;
        }
    }

    /// Gives the time of its result.
    fn start(&mut self, work: VectorWork, ready: f32) -> f32 {
        let cost = self.target.vector_cost(work);
        let free = self.pipes.entry(cost.pipe).or_default();
        let start = self.now.max(ready).max(*free);
        *free = start + cost.occupancy as f32;
        self.now = start + 1.0 / self.target.issue_width() as f32;
        self.expenses
            .extend(expense(work).map(|it| (it, cost.latency as f32)));
        start + cost.latency as f32
    }
}

fn expense(work: VectorWork) -> Option<Expense> {
    match work.op {
        _ if work.spacing != Spacing::Adjacent => Some(Expense::Scattered),
        VectorOp::Reduce(Reduction::OrderedSum) => Some(Expense::OrderedSum),
        VectorOp::Binary(op)
            if op.is_division() || matches!(op, BinaryOp::FDiv | BinaryOp::MulHigh) =>
        {
            Some(Expense::Division)
        }
        VectorOp::Compare(_) | VectorOp::Select | VectorOp::Not => Some(Expense::Masks),
        _ => None,
    }
}
