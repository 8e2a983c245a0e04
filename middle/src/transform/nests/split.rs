//! `loop-split`: cuts the range of a counter where tests of it change their outcome.
//!
//! A test of the counter itself against an invariant, as in a triangle, gives two loops with no
//! test. Tests at the boundary, as in a stencil, give an interior loop without any of them, and the
//! original before and after it. Limits are computed in 64 bits, and the interior ends wherever a
//! tested sum would wrap.

use super::edit::{extreme, prepend_copy, saturated, set_test};
use super::locality::is_short;
use super::planner::{Planner, Refusal, plan_nests};
use crate::analysis::{CountedLoop, Polynomial};
use crate::ir::{BinaryOp, Block, Builder, Function, Odds, Predicate, Type, Value};
use crate::pass::Context;

use crate::transform::scalar::simplifycfg;
use crate::transform::support::{
    CloneMap, Region, expand_widened, loop_size, set_odds_of, simplify_loops, size_of, widened,
};
use rustc_hash::FxHashSet;

/// The largest loop that is copied, in machine instructions.
const MAX_SIZE: u32 = 120;
/// The most cuts of one loop.
const MAX_CUTS: usize = 3;
/// The most tests that an interior is computed from.
const MAX_TESTS: usize = 12;
/// A side of a test that does no more than this is taken to be the exception at a boundary.
const BOUNDARY_WEIGHT: u32 = 2;
/// The largest constant in a tested sum, which keeps its sign plain.
const MAX_SPREAD: i64 = 1 << 20;
const BOUNDARY_REPEATS: Odds = Odds::from_percent(50);

/// A branch on `counter + offset + spread < limit`, where the counter may be absent.
struct Test {
    block: Block,
    has_counter: bool,
    offset: Polynomial,
    /// The least and the most that the counters of short inner loops add.
    spread: [i64; 2],
    /// An invariant, and whether 1 is added to it.
    limit: (Value, bool),
    /// Where it goes if the relation holds, and if not.
    targets: [Block; 2],
    /// The target that the interior takes, if the other does next to nothing.
    usual: Option<usize>,
}

enum Cut {
    At(Test),
    Interior(Vec<Test>),
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut boundaries: FxHashSet<Block> = FxHashSet::default();
    for _ in 0..MAX_CUTS {
        let plans = plan_nests(
            function,
            context,
            "split",
            |planner, counted| match boundaries.contains(&counted.header) {
                true => Ok(None),
                false => plan(planner, counted),
            },
        );
        if plans.is_empty() {
            return;
        }
        context.count("loops split", plans.len());
        for (mut counted, cut) in plans {
            let region = Region::capture(function, counted.blocks());
            match cut {
                Cut::At(test) => cut_at(function, &mut counted, &region, &test),
                Cut::Interior(tests) => {
                    boundaries.extend(cut_interior(function, &mut counted, &region, &tests))
                }
            }
        }
        function.remove_unreachable_blocks();
        simplifycfg::run(function, context);
        simplify_loops(function, context);
    }
}

fn plan(
    planner: &mut Planner<'_, '_>,
    counted: &CountedLoop,
) -> Result<Option<(CountedLoop, Cut)>, Refusal> {
    let (function, nests) = (planner.function, planner.nests);
    let blocks = counted.blocks();
    let is_small = |id| nests.counted(id).is_some_and(|it| is_short(function, it));
    let mut headers = blocks[1..]
        .iter()
        .filter_map(|&it| nests.loops.headed_by(it));
    if counted.step < 0 || is_short(function, counted) || !headers.all(is_small) {
        return Ok(None);
    }
    let tests = blocks[1..]
        .iter()
        .filter_map(|&block| Test::at(planner, counted, block));
    let mut tests: Vec<Test> = tests.take(MAX_TESTS).collect();
    let at_boundary = tests.iter().filter(|it| it.usual.is_some());
    let exact = tests.iter().position(Test::is_exact);
    let cut = if at_boundary.clone().any(|it| it.has_counter)
        && (exact.is_none() || at_boundary.count() > 1)
    {
        tests.retain(|it| it.usual.is_some());
        Cut::Interior(tests)
    } else if let Some(exact) = exact {
        Cut::At(tests.swap_remove(exact))
    } else {
        return Ok(None);
    };
    if loop_size(function, counted) > MAX_SIZE {
        return Err("it is too large to copy".into());
    }
    // Only then is the counter sure not to wrap.
    if !counted.is_quiet(function, &planner.context.program(function)) {
        return Err("its tests cost little beside its input or output".into());
    }
    planner.context.applied(
        counted.span,
        match cut {
            Cut::At(_) => "split in two where a test of its counter changes",
            Cut::Interior(_) => "split, so that its interior has no tests of the boundary",
        },
    );
    Ok(Some((counted.clone(), cut)))
}

impl Test {
    fn at(planner: &Planner<'_, '_>, counted: &CountedLoop, block: Block) -> Option<Test> {
        let (function, nests) = (planner.function, planner.nests);
        let branch = function.compare_branch(block)?;
        let (mut predicate, mut lhs, mut rhs) = (branch.predicate, branch.lhs, branch.rhs);
        let is_invariant = |value| counted.is_invariant(function, value);
        if !is_invariant(rhs) {
            (predicate, lhs, rhs) = (predicate.swapped(), rhs, lhs);
        }
        if !predicate.is_signed()
            || function.type_of(lhs) != Type::I32
            || !is_invariant(rhs)
            || nests.loops.headed_by(block).is_some()
        {
            return None;
        }
        let sum = Polynomial::of(function, lhs);
        let offset = sum.part(is_invariant);
        let (mut has_counter, mut spread) = (false, [0; 2]);
        for (atoms, factor) in (sum - &offset).terms() {
            let inner = nests
                .counted_by(function, atoms[0])
                .filter(|it| atoms.len() == 1 && it.contains(block))?;
            if inner.id == counted.id && factor == 1 {
                has_counter = true;
                continue;
            }
            let first = function
                .as_integer(inner.start)
                .filter(|_| inner.id != counted.id)?;
            let last = first + (inner.iterations(function)? - 1).max(0) * inner.step;
            let ends = [first, last].map(|it| it * factor);
            ends.iter().all(|it| it.abs() <= MAX_SPREAD).then_some(())?;
            spread = [
                spread[0] + ends[0].min(ends[1]),
                spread[1] + ends[0].max(ends[1]),
            ];
        }
        let is_below = matches!(predicate, Predicate::Slt | Predicate::Sle);
        let mut targets = [branch.if_true, branch.if_false];
        targets.rotate_left((!is_below).into());
        let [first, second] =
            targets.map(|side| side_weight(planner, counted, side) > BOUNDARY_WEIGHT);
        Some(Test {
            block,
            has_counter,
            offset,
            spread,
            limit: (rhs, matches!(predicate, Predicate::Sle | Predicate::Sgt)),
            targets,
            usual: (first != second).then_some(second.into()),
        })
    }

    fn is_exact(&self) -> bool {
        self.has_counter && self.offset == Polynomial::default() && self.spread == [0; 2]
    }

    fn emit_limit(&self, builder: &mut Builder<'_>) -> Value {
        let limit = widened(builder, self.limit.0);
        builder.binary_with(BinaryOp::Add, limit, self.limit.1.into())
    }

    /// Emits the counters `from..to` for which the test goes to the target `usual`. If it does not
    /// depend on the counter, they are to be compared with zero.
    fn emit_range(&self, builder: &mut Builder<'_>, usual: usize) -> [Value; 2] {
        let offset = expand_widened(builder, &self.offset);
        let mut sums =
            [i64::from(i32::MIN), i64::from(i32::MAX) + 1].map(|it| builder.constant(it));
        sums[1 - usual] = self.emit_limit(builder);
        [0, 1].map(|end| {
            let moved = builder.binary(BinaryOp::Sub, sums[end], offset);
            builder.binary_with(BinaryOp::Sub, moved, self.spread[end])
        })
    }

    fn decide(&self, function: &mut Function, map: &CloneMap, target: usize) {
        function.set_jump(map.block(self.block), map.block(self.targets[target]));
    }
}

/// The work in the loop that runs only after `side`.
fn side_weight(planner: &Planner<'_, '_>, counted: &CountedLoop, side: Block) -> u32 {
    let (function, nests) = (planner.function, planner.nests);
    if function.predecessors(side).len() > 1 {
        return 0;
    }
    let below = nests.tree.subtree(side);
    let own = below.iter().take_while(|&&it| counted.contains(it)).count();
    size_of(function, &below[..own])
}

/// Puts before `counted` a copy that stops at the `i64` `limit` if it has not before.
fn prepend_until(
    function: &mut Function,
    counted: &mut CountedLoop,
    region: &Region,
    limit: Value,
) -> (CountedLoop, CloneMap) {
    let mut builder = Builder::at_end(function, counted.preheader);
    let bound = widened(builder.at(counted.span), counted.bound);
    let end = builder.binary_with(BinaryOp::Add, bound, (!counted.is_strict()).into());
    let end = extreme(&mut builder, Predicate::Slt, end, limit);
    let end = saturated(
        &mut builder,
        end,
        &[i32::MIN, i32::MAX][..=usize::from(!counted.is_strict())],
    );
    let (copy, map) = prepend_copy(function, counted, region);
    set_test(function, &copy, Predicate::Slt, end);
    (copy, map)
}

fn cut_at(function: &mut Function, counted: &mut CountedLoop, region: &Region, test: &Test) {
    let mut builder = Builder::at_end(function, counted.preheader);
    builder.at(counted.span);
    // Each end, and whether the counter reaches it.
    let (predicate, end) = match [(counted.bound, !counted.is_strict()), test.limit] {
        [(a, true), (b, true)] => (Predicate::Sle, extreme(&mut builder, Predicate::Slt, a, b)),
        [(a, false), (b, false)] => (Predicate::Slt, extreme(&mut builder, Predicate::Slt, a, b)),
        [(last, true), (end, false)] | [(end, false), (last, true)] => {
            let is_sooner = builder.compare(Predicate::Slt, last, end);
            let after_last = builder.binary_with(BinaryOp::Add, last, 1);
            (Predicate::Slt, builder.select(is_sooner, after_last, end))
        }
    };
    let (copy, map) = prepend_copy(function, counted, region);
    set_test(function, &copy, predicate, end);
    test.decide(function, &map, 0);
    test.decide(function, &CloneMap::default(), 1);
}

/// Returns the headers of the loops at the boundary.
fn cut_interior(
    function: &mut Function,
    counted: &mut CountedLoop,
    region: &Region,
    tests: &[Test],
) -> [Block; 2] {
    let mut builder = Builder::at_end(function, counted.preheader);
    builder.at(counted.span);
    let never = builder.constant(i64::from(i32::MIN));
    let [mut from, mut to] = [never, builder.constant(i64::from(i32::MAX))];
    let usual_tests = || tests.iter().filter_map(|test| Some((test, test.usual?)));
    for (test, usual) in usual_tests() {
        let [least, end] = test.emit_range(&mut builder, usual);
        if test.has_counter {
            from = extreme(&mut builder, Predicate::Sgt, from, least);
            to = extreme(&mut builder, Predicate::Slt, to, end);
        } else {
            let sides = [(Predicate::Sle, least), (Predicate::Sgt, end)]
                .map(|(predicate, it)| builder.compare_with(predicate, it, 0));
            let holds = builder.binary(BinaryOp::And, sides[0], sides[1]);
            to = builder.select(holds, to, never);
        }
    }
    let (before, _) = prepend_until(function, counted, region, from);
    let (_, map) = prepend_until(function, counted, region, to);
    usual_tests().for_each(|(test, usual)| test.decide(function, &map, usual));
    [&before, &*counted].map(|it| {
        set_odds_of(function, it.header, it.body, BOUNDARY_REPEATS);
        it.header
    })
}
