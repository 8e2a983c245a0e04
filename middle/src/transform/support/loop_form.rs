//! `loop-simplify`: the form that loop passes work on.
//!
//! Each loop gets one preheader and one latch, and one that is left only at its top gets an exit
//! block of its own. A loop pass asks for the form, so that it can run alone, and restores it after its
//! edits. The levels run this pass first, so that no other is credited with its edits.

use super::weight;
use crate::analysis::{Loop, Loops, Nests};
use crate::ir::{Block, Function, Span};
use crate::pass::Context;
use std::rc::Rc;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    simplify_loops(function, context);
}

/// Brings every loop into that form, and returns the loops.
pub(crate) fn simplify_loops(
    function: &mut Function,
    context: &mut Context<'_>,
) -> Rc<Loops<Block>> {
    merge_entries_and_latches(function, context);
    let loops = context.loops(function);
    for id in loops.inner_first() {
        let header = loops.header(id);
        let is_tested_at_top = loops
            .latch(function, id)
            .is_some_and(|it| function.successors(it).len() == 1);
        let exit = function
            .successors(header)
            .iter()
            .find(|&&it| !loops.contains(id, it));
        if let Some(&exit) =
            exit.filter(|&&it| is_tested_at_top && function.predecessors(it).len() > 1)
            && loops.exits(function, id).len() == 1
        {
            function.split_edge(header, exit, "loop.exit");
        }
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

/// Brings every loop into that form, and finds the counted ones.
pub(crate) fn simplified_nests(function: &mut Function, context: &mut Context<'_>) -> Nests {
    simplify_loops(function, context);
    Nests::new(
        function,
        context.dominators(function),
        context.loops(function),
    )
}

/// Roughly the number of machine instructions in a loop.
pub(crate) fn loop_size(function: &Function, loops: &Loops<Block>, id: Loop) -> u32 {
    let insts = loops
        .blocks(id)
        .iter()
        .flat_map(|&block| function.insts(block));
    insts.map(|inst| weight(function, inst)).sum()
}

/// The source text that stands for a loop in remarks: the test that keeps it going.
pub(crate) fn loop_span(function: &Function, loops: &Loops<Block>, id: Loop) -> Span {
    let exits = loops.exits(function, id);
    let latch = loops.latch(function, id);
    let test = exits
        .iter()
        .find(|&&(from, _)| Some(from) == latch)
        .or(exits.first());
    let block = test.map_or(loops.header(id), |&(from, _)| from);
    let condition = function
        .branch(block)
        .and_then(|it| function.def_inst(it.condition));
    condition.map_or(function.terminator_span(block), |inst| function.span(inst))
}
