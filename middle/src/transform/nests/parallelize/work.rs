//! The cost model: how much a loop does, as a formula that is evaluated when the program runs.
//!
//! Work is in instructions. An inner loop counts as often as its limits say, where those are known before
//! the outer loop, and otherwise by a guess. A wrong estimate costs only time.

use crate::analysis::{CallGraph, CountedLoop, Frequencies, Loop, Nests, Polynomial, Ranges};
use crate::ir::{BinaryOp, Builder, FuncId, Function, Inst, InstData, Module, Predicate, Value};
use crate::pass::ModuleContext;
use crate::transform::nests::planner::Planner;
use crate::transform::support::{expand_widened, weight};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

/// How many times the usual work a loop needs that only streams through arrays. Moving a line costs as much as the
/// work on it, so it gains only where the arrays are in no core's cache anyway.
const STREAMING_WORK: f32 = 32.0;
/// Such a loop does less than this for each load or store.
const STREAMING_WORK_PER_ACCESS: f32 = 6.0;
/// Uneven work is cut into up to 2 to this power times as many parts as there are threads,
pub(super) const MAX_FINENESS: i32 = 5;
/// in these steps. A step is taken if one part for each thread is still the least work.
const FINENESSES: [i32; 2] = [3, MAX_FINENESS];
/// The iterations of a loop whose count is not known, and the calls of a recursion.
const GUESS: i64 = 16;
/// A division that needs the divider, in instructions.
const DIVISION: f32 = 25.0;
/// Keeps estimates finite.
const MAX_COST: f32 = 1e9;

/// What a call of each function is expected to do, and whether that may vary much.
pub(super) struct Costs(SecondaryMap<FuncId, (f32, bool)>);

impl Costs {
    pub(super) fn new(
        module: &Module,
        graph: &CallGraph,
        context: &mut ModuleContext<'_>,
    ) -> Costs {
        let mut costs = Costs(SecondaryMap::new());
        for id in graph
            .callees_first()
            .filter(|&it| !graph.callers(it).is_empty())
        {
            let Some(function) = module.body(id) else {
                continue;
            };
            let context = &mut context.function(module, id);
            let frequencies = context.frequencies(function);
            let cost = |it| frequencies.block(function.block_of(it)) * costs.of(function, it);
            let calls = if graph.is_recursive(id) {
                GUESS as f32
            } else {
                1.0
            };
            let total = calls * function.all_insts().map(cost).sum::<f32>();
            let varies = graph.is_recursive(id)
                || !context.loops(function).is_empty()
                || graph.calls(id).iter().any(|it| costs.0[it.1].1);
            costs.0[id] = (total.min(MAX_COST), varies);
        }
        costs
    }

    /// What `inst` does, with any function that it calls.
    pub(super) fn of(&self, function: &Function, inst: Inst) -> f32 {
        let own = weight(function, inst) as f32;
        match *function.data(inst) {
            InstData::Call { callee, .. } => own + self.0[callee].0,
            InstData::Binary {
                op: BinaryOp::FDiv, ..
            } => DIVISION,
            InstData::Binary { op, rhs, .. }
                if op.is_division() && function.as_constant(rhs).is_none() =>
            {
                DIVISION
            }
            _ => own,
        }
    }
}

/// One loop of a nest.
struct LoopWork {
    /// Its count is `distance >> shift`.
    distance: Polynomial,
    shift: u32,
    /// What the count is taken to be at compile time, and what it is at most.
    typical: f32,
    most: f32,
    /// What an iteration does outside the loops in it.
    own: f32,
    inner: Vec<LoopWork>,
}

impl LoopWork {
    fn iteration(&self, count: &impl Fn(&LoopWork) -> f32) -> f32 {
        let inner = self.inner.iter().map(|it| count(it) * it.iteration(count));
        (self.own + inner.sum::<f32>()).min(MAX_COST)
    }

    fn emit_iteration(&self, builder: &mut Builder<'_>) -> Value {
        let mut sum = builder.constant(self.own.ceil() as i64);
        for inner in &self.inner {
            let distance = expand_widened(builder, &inner.distance);
            let count = builder.binary_with(BinaryOp::AShr, distance, inner.shift.into());
            let iteration = inner.emit_iteration(builder);
            let product = builder.binary(BinaryOp::Mul, count, iteration);
            sum = builder.binary(BinaryOp::Add, product, sum);
        }
        sum
    }
}

pub(super) struct Work {
    top: LoopWork,
    /// The least that pays.
    least: f32,
    /// Whether some iterations may do much more than others.
    is_uneven: bool,
}

struct Estimator<'a> {
    function: &'a Function,
    nests: &'a Nests,
    ranges: &'a Ranges,
    frequencies: &'a Frequencies,
    hoisted: FxHashSet<Inst>,
    costs: &'a Costs,
    top: &'a CountedLoop,
    is_uneven: bool,
}

impl Work {
    pub(super) fn new(
        planner: &mut Planner<'_, '_>,
        costs: &Costs,
        counted: &CountedLoop,
        least: f32,
    ) -> Work {
        let function = planner.function;
        let mut estimator = Estimator {
            function,
            nests: planner.nests,
            ranges: planner.ranges(),
            frequencies: &planner.context.frequencies(function),
            hoisted: hoisted(function, counted),
            costs,
            top: counted,
            is_uneven: false,
        };
        let top = estimator.level(counted.id);
        let accesses = counted
            .insts(function)
            .filter(|&it| function.data(it).accessed_address().is_some());
        let is_streaming =
            top.inner.is_empty() && top.own < STREAMING_WORK_PER_ACCESS * accesses.count() as f32;
        Work {
            top,
            least: if is_streaming {
                least * STREAMING_WORK
            } else {
                least
            },
            is_uneven: estimator.is_uneven,
        }
    }

    /// What an iteration is expected to do.
    pub(super) fn iteration(&self) -> f32 {
        self.top.iteration(&|it| it.typical)
    }

    /// Whether an iteration is expected to do at least `other`, or that is not to matter.
    pub(super) fn outweighs(&self, other: f32) -> bool {
        self.least == 0.0 || self.iteration() >= other
    }

    /// Whether the test can pass.
    pub(super) fn may_pay(&self) -> bool {
        self.top.most * self.top.iteration(&|it| it.most) >= self.least
    }

    /// Emits the work of `count` iterations, and whether it pays for threads.
    pub(super) fn emit_test(&self, builder: &mut Builder<'_>, count: Value) -> (Value, Value) {
        if self.least == 0.0 {
            return (
                builder.constant(MAX_COST as i64),
                builder.compare_with(Predicate::Sgt, count, 1),
            );
        }
        let iteration = self.top.emit_iteration(builder);
        let total = builder.binary(BinaryOp::Mul, count, iteration);
        if let Some(each) = builder.function().as_integer(iteration) {
            let fewest = (self.least as i64 / each.max(1)).max(2);
            return (total, builder.compare_with(Predicate::Sge, count, fewest));
        }
        let pays = builder.compare_with(Predicate::Sge, total, self.least as i64);
        // The product of two negative counts is positive.
        let has_several = builder.compare_with(Predicate::Sgt, count, 1);
        (total, builder.binary(BinaryOp::And, pays, has_several))
    }

    /// Emits the power of two by which there are to be more parts than threads, for `total` work.
    pub(super) fn emit_fineness(&self, builder: &mut Builder<'_>, total: Value) -> Value {
        let mut fineness = builder.constant(0);
        for finer in FINENESSES.into_iter().filter(|_| self.is_uneven) {
            let is_large =
                builder.compare_with(Predicate::Sge, total, (self.least as i64) << finer);
            let finer = builder.constant(finer);
            fineness = builder.select(is_large, finer, fineness);
        }
        fineness
    }
}

/// What gives the same in every iteration, and so will leave the loop once that is rotated. No call in a
/// shared loop reads what it writes.
fn hoisted(function: &Function, counted: &CountedLoop) -> FxHashSet<Inst> {
    let mut found = FxHashSet::default();
    for inst in counted.insts(function) {
        let data = function.data(inst);
        let is_fixed = |it| {
            counted.is_invariant(function, it)
                || function.def_inst(it).is_some_and(|it| found.contains(&it))
        };
        if (data.is_pure() || data.callee().is_some()) && data.operands().all(is_fixed) {
            found.insert(inst);
        }
    }
    found
}

impl Estimator<'_> {
    fn level(&mut self, id: Loop) -> LoopWork {
        let (function, nests) = (self.function, self.nests);
        let latch = nests.loops.latch(function, id);
        let mut own = 0.0;
        for &block in nests.loops.blocks(id) {
            if nests.loops.innermost(block) != Some(id) {
                continue;
            }
            let iterations = self.frequencies.block(latch.unwrap_or(block));
            let share = (self.frequencies.block(block) / iterations).min(1.0);
            for inst in function
                .insts(block)
                .filter(|it| !self.hoisted.contains(it))
            {
                own += share * self.costs.of(function, inst);
                self.is_uneven |= function
                    .data(inst)
                    .callee()
                    .is_some_and(|it| self.costs.0[it].1);
            }
        }
        let children = nests.loops.children(id);
        let is_skipped = |&it: &Loop| {
            latch.is_none_or(|latch| !nests.tree.dominates(nests.loops.header(it), latch))
        };
        self.is_uneven |= children.iter().any(is_skipped);
        let inner = children.iter().map(|&it| self.level(it)).collect();

        let counted = nests.counted(id);
        let most = counted.map_or(GUESS, |it| it.most_iterations(function, self.ranges));
        let (distance, shift) = counted.and_then(|it| self.count(it)).unwrap_or_else(|| {
            self.is_uneven = true;
            (most.min(GUESS).into(), 0)
        });
        let known = distance.as_constant().map(|it| (it >> shift).max(0));
        LoopWork {
            distance,
            shift,
            typical: known.unwrap_or(most.min(GUESS)) as f32,
            most: known.unwrap_or(most) as f32,
            own: own.min(MAX_COST),
            inner,
        }
    }

    /// The mean count of a loop, in what is known before the top one, as a distance and a shift.
    fn count(&mut self, counted: &CountedLoop) -> Option<(Polynomial, u32)> {
        let function = self.function;
        let ends = |it: &CountedLoop| [it.start, it.bound].map(|it| Polynomial::of(function, it));
        let [start, bound] = ends(counted);
        let mut distance = (bound - &start).scaled(counted.step.signum())
            + &i64::from(!counted.is_strict()).into();
        let mut shift = counted.step.trailing_zeros();
        let around = self.nests.up_to(counted.preheader, self.top.id);
        for outer in around.filter_map(|it| self.nests.counted(it)) {
            // In a triangle, the mean is that of the first count and the last.
            if distance.atoms().any(|it| it == outer.counter) {
                self.is_uneven |= outer.id == self.top.id;
                let [first, last] = ends(outer).map(|end| {
                    distance.substitute(|it| {
                        Some(if it == outer.counter {
                            end.clone()
                        } else {
                            Polynomial::atom(it)
                        })
                    })
                });
                (distance, shift) = (first? + &last?, shift + 1);
            }
        }
        let is_known = distance
            .atoms()
            .all(|it| self.top.is_invariant(function, it));
        (is_known && shift < i32::BITS).then_some((distance, shift))
    }
}
