//! `loop-fuse`: makes one loop of two that count alike and visit the same elements.
//!
//! The second then finds in a register what the first has just stored or loaded, and an array that
//! only carried values between them may go altogether. Fusing two nests makes their inner loops
//! neighbours, so the pass repeats.

use super::edit::{fuse, straight_path};
use super::locality::is_short;
use super::planner::{Planner, Refusal, plan_nests};
use crate::analysis::{Access, CountedLoop, Dependences, Level, Scope};
use crate::ir::{Function, Inst, Position};
use crate::pass::Context;
use crate::transform::support::loop_size;
use rustc_hash::FxHashSet;

/// The largest fused loop, in machine instructions: a larger one would run out of registers.
const MAX_SIZE: u32 = 60;
/// Each sweep halves a row of loops, or goes one level deeper.
const MAX_SWEEPS: usize = 5;
/// The most blocks between two loops.
const MAX_GAP: usize = 4;

struct Plan {
    first: CountedLoop,
    second: CountedLoop,
    /// Arithmetic between the two, which moves before both.
    between: Vec<Inst>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_SWEEPS {
        let mut edited = FxHashSet::default();
        let plan = |planner: &mut Planner<'_, '_>, first: &CountedLoop| {
            let Some((second, between)) = neighbour(planner, first) else {
                return Ok(None);
            };
            let is_free = |it: &CountedLoop| it.blocks().iter().all(|it| !edited.contains(it));
            if !is_free(first) || !is_free(&second) {
                return Ok(None);
            }
            check(planner, first, &second, &between)?;
            edited.extend([first.header, second.header]);
            let first = first.clone();
            Ok(Some(Plan {
                first,
                second,
                between,
            }))
        };
        let plans = plan_nests(function, context, "fused with the next loop", plan);
        if plans.is_empty() {
            return;
        }
        context.count("loops fused", plans.len());
        for mut plan in plans {
            for inst in plan.between {
                function.move_inst(inst, Position::End(plan.first.preheader));
            }
            fuse(function, &mut plan.first, &plan.second);
        }
    }
}

/// The small loop that follows `first` and counts like it, with the instructions between them.
fn neighbour(planner: &Planner<'_, '_>, first: &CountedLoop) -> Option<(CountedLoop, Vec<Inst>)> {
    let (function, nests) = (planner.function, planner.nests);
    let onward = std::iter::successors(Some(first.exit), |&it| {
        function.successors(it).first().copied()
    });
    let second = nests.counted(
        onward
            .take(MAX_GAP)
            .find_map(|it| nests.loops.headed_by(it))?,
    )?;
    let is_alike = second.counts_like(first)
        && !is_short(function, first)
        && nests.loops.parent(first.id) == nests.loops.parent(second.id);
    let size = || loop_size(function, first) + loop_size(function, second);
    Some((
        second.clone(),
        straight_path(function, first.exit, second.preheader)
            .filter(|_| is_alike && size() <= MAX_SIZE)?,
    ))
}

fn check(
    planner: &mut Planner<'_, '_>,
    first: &CountedLoop,
    second: &CountedLoop,
    between: &[Inst],
) -> Result<(), Refusal> {
    let (function, tops) = (planner.function, [first, second]);
    let dependences = planner.dependences(&tops)?;
    let of = |top| dependences.accesses.iter().filter(move |it| it.top == top);
    if !of(second.id).any(|b| !b.is_write && of(first.id).any(|a| walk_alike(&dependences, a, b))) {
        return Err("they do not visit the same elements".into());
    }
    if !between.iter().all(|&it| function.data(it).is_pure()) {
        return Err("other work stands between them".into());
    }
    let mut operands = between
        .iter()
        .copied()
        .chain(second.insts(function))
        .flat_map(|it| function.data(it).operands());
    if !operands.all(|it| first.is_invariant(function, it)) {
        return Err("that one needs a result of this one".into());
    }
    // An iteration of the second loop will come before the later ones of the first.
    let levels = [Level {
        counters: [first.counter, second.counter],
        ..Level::earlier(first.counter)
    }];
    if let Some(pair) = dependences
        .conflicts(&levels, |a, b| [a.top, b.top] == [first.id, second.id])
        .next()
    {
        return Err(Refusal::conflict(function, pair));
    }
    planner
        .context
        .applied(first.span, "fused with the next loop");
    Ok(())
}

/// Whether `a` and `b` move, and would be at the same element if their loops were one, level by level.
fn walk_alike(dependences: &Dependences<'_>, a: &Access, b: &Access) -> bool {
    let Scope {
        function, nests, ..
    } = dependences.scope;
    let pairs = a
        .iterations
        .iter()
        .zip(&b.iterations)
        .map(|(a, b)| (a.0, b.0));
    let is_in_step = |(own, other)| {
        let loops = nests
            .counted_by(function, own)
            .zip(nests.counted_by(function, other));
        loops.is_some_and(|(a, b)| a.counts_like(b)) && a.offset().atoms().any(|it| it == own)
    };
    let rename = |atom| {
        pairs
            .clone()
            .find(|it| it.1 == atom)
            .map_or(atom, |it| it.0)
    };
    a.root == b.root
        && a.iterations.len() == b.iterations.len()
        && pairs.clone().all(is_in_step)
        && b.offset().renamed(rename) == a.offset()
}
