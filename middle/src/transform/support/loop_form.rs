//! `loop-simplify`: the form that loop passes work on.
//!
//! Each loop gets one preheader and one latch, and one that is left only at its top gets an exit
//! block of its own. A loop pass asks for the form, so that it can run alone, and restores it after its
//! edits. The levels run this pass first, so that no other is credited with its edits.

use super::size_of;
use crate::analysis::{CountedLoop, LoopModel, Loops, Nests, ScalarEvolution, TripCount};
use crate::ir::{Block, Function};
use crate::pass::Context;
use std::rc::Rc;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    simplify_loops(function, context);
}

/// Gives every loop a preheader and one latch, and an exit block of its own if it is left only at
/// its top. Returns the loops.
pub fn simplify_loops(function: &mut Function, context: &mut Context<'_>) -> Rc<Loops<Block>> {
    merge_entries_and_latches(function, context);
    let loops = context.loops(function);
    let shared_exit = |id| {
        let header = loops.header(id);
        let &exit = function
            .successors(header)
            .iter()
            .find(|&&it| !loops.contains(id, it))?;
        let is_shared = loops.blocks(id).len() > 1 && function.predecessors(exit).len() > 1;
        (is_shared && loops.exits(function, id).len() == 1).then_some((header, exit))
    };
    // A new block would look like one more exit of the loops around it, so all are found first.
    for (header, exit) in Vec::from_iter(loops.inner_first().filter_map(shared_exit)) {
        function.split_edge(header, exit, "loop.exit");
    }
    context.loops(function)
}

fn merge_entries_and_latches(function: &mut Function, context: &mut Context<'_>) {
    let loops = context.loops(function);
    // New blocks are in no loop of the snapshot, so each header's sides are settled beforehand.
    let sides: Vec<(Block, Vec<Block>, Vec<Block>)> = (loops.inner_first())
        .filter(|&id| {
            loops.preheader(function, id).is_none() || loops.latch(function, id).is_none()
        })
        .map(|id| {
            let header = loops.header(id);
            let sources = function.predecessors(header).iter();
            let (inside, outside) = sources.partition(|&&from| loops.contains(id, from));
            (header, inside, outside)
        })
        .collect();
    for (header, inside, outside) in sides {
        if outside.len() > 1 || function.successors(outside[0]).len() > 1 {
            function.split_predecessors(header, &outside, "preheader");
        }
        if inside.len() > 1 {
            let latch = function.split_predecessors(header, &inside, "latch");
            function.move_block_after(latch, inside[inside.len() - 1]);
        }
    }
}

/// Simplifies the loops, and gives the model of each: inner loops first, and later ones before earlier.
pub fn loop_models(function: &mut Function, context: &mut Context<'_>) -> Vec<LoopModel> {
    let loops = simplify_loops(function, context);
    let models = loops
        .inner_first()
        .map(|id| LoopModel::new(function, &loops, id));
    models.flatten().collect()
}

/// Simplifies the loops, and finds those that are counted at their top.
pub fn simplified_nests(function: &mut Function, context: &mut Context<'_>) -> Rc<Nests> {
    simplify_loops(function, context);
    context.nests(function)
}

/// Roughly the number of machine instructions in a loop.
pub fn loop_size(function: &Function, model: &LoopModel) -> u32 {
    size_of(function, model.blocks())
}

/// The trip count of `counted`, by all that the context knows. If the loop has other exits, it may be
/// left sooner.
pub fn trip_count(
    function: &Function,
    context: &mut Context<'_>,
    scev: &ScalarEvolution,
    counted: &CountedLoop,
) -> Option<TripCount> {
    let is_only_way_out = scev.has_one_way_out(function, &context.program(function));
    let count = |ranges: Rc<_>| scev.trip_count(function, &ranges, counted, is_only_way_out);
    // The full ranges are computed only if the shallow ones fall short.
    let quick = count(context.shallow_ranges(function)).filter(|it| it.guard.is_none());
    quick.or_else(|| count(context.ranges(function)))
}
