//! `loop-fuse`: makes one loop of two that count alike and visit the same elements.
//!
//! The second then finds in a register what the first has just stored or loaded, and an array that
//! only carried values between them may go altogether. Fusing two nests makes their inner loops
//! neighbours, so the pass repeats.

use super::edit::{fuse, straight_path};
use super::locality::is_short;
use super::planner::{Planner, Refusal, plan_nests};
use crate::analysis::{Access, CountedLoop, Dependences, Level, Polynomial};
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
        let plans = plan_nests(
            function,
            context,
            "fused with the next loop",
            |planner, first| {
                let Some((second, between)) = neighbour(planner, first) else {
                    return Ok(None);
                };
                let is_free = |it: &CountedLoop| {
                    planner
                        .nests
                        .loops
                        .blocks(it.id)
                        .iter()
                        .all(|it| !edited.contains(it))
                };
                if !is_free(first)
                    || !is_free(&second)
                    || !check(planner, first, &second, &between)?
                {
                    return Ok(None);
                }
                edited.extend([first.header, second.header]);
                Ok(Some(Plan {
                    first: *first,
                    second,
                    between,
                }))
            },
        );
        if plans.is_empty() {
            return;
        }
        context.count("loops fused", plans.len());
        for Plan {
            mut first,
            second,
            between,
        } in plans
        {
            between
                .into_iter()
                .for_each(|inst| function.move_inst(inst, Position::End(first.preheader)));
            fuse(function, &mut first, &second);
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
    let size = || {
        loop_size(function, &nests.loops, first.id) + loop_size(function, &nests.loops, second.id)
    };
    Some((
        *second,
        straight_path(function, first.exit, second.preheader)
            .filter(|_| is_alike && size() <= MAX_SIZE)?,
    ))
}

fn check(
    planner: &mut Planner<'_, '_>,
    first: &CountedLoop,
    second: &CountedLoop,
    between: &[Inst],
) -> Result<bool, Refusal> {
    let (function, nests) = (planner.function, planner.nests);
    let tops = [first.id, second.id];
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
        .chain(nests.insts(function, second.id))
        .flat_map(|it| function.data(it).operands());
    if !operands.all(|it| nests.is_invariant(function, first.id, it)) {
        return Err("that one needs a result of this one".into());
    }
    let levels = [Level {
        counters: [first.counter, second.counter],
        ..Level::earlier(first.counter)
    }];
    if let Some(pair) = dependences
        .conflicts(&levels, |a, b| [a.top, b.top] == tops)
        .next()
    {
        return Err(Refusal::conflict(function, pair));
    }
    planner
        .context
        .applied(first.span, "fused with the next loop");
    Ok(true)
}

/// Whether `a` and `b` move, and would be at the same element if their loops were one, level by level.
fn walk_alike(dependences: &Dependences<'_>, a: &Access, b: &Access) -> bool {
    let Some(pairs) = (a.root == b.root && a.rounds.len() == b.rounds.len())
        .then(|| a.rounds.iter().zip(&b.rounds))
    else {
        return false;
    };
    let counted = |counter| {
        dependences
            .scope
            .nests
            .counted_by(dependences.scope.function, counter)
    };
    let in_step = pairs.clone().all(|(a, b)| {
        counted(a.0)
            .zip(counted(b.0))
            .is_some_and(|(a, b)| a.counts_like(b))
    });
    let renamed = b.offset().substitute(|atom| {
        Some(Polynomial::atom(
            pairs
                .clone()
                .find(|it| it.1.0 == atom)
                .map_or(atom, |it| it.0.0),
        ))
    });
    in_step
        && renamed == Some(a.offset())
        && a.rounds
            .iter()
            .all(|&(counter, _)| a.offset().atoms().any(|it| it == counter))
}
