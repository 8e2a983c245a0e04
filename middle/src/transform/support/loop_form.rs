//! The form that loop passes work on: one preheader and one latch for each loop.

use super::weight;
use crate::analysis::{Loop, Loops, Nests};
use crate::ir::{Block, Function, Span};
use crate::pass::Context;
use std::rc::Rc;

/// Brings every loop into that form, and returns the loops.
pub(crate) fn canonical_loops(
    function: &mut Function,
    context: &mut Context<'_>,
) -> Rc<Loops<Block>> {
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
    context.loops(function)
}

/// Also gives each loop that is left from its header a block of its own to leave for, and finds the
/// counted loops.
pub(crate) fn spaced_nests(function: &mut Function, context: &mut Context<'_>) -> Nests {
    let loops = canonical_loops(function, context);
    for id in loops.inner_first() {
        let header = loops.header(id);
        let exit = function
            .successors(header)
            .iter()
            .copied()
            .find(|&it| !loops.contains(id, it));
        if let Some(exit) = exit.filter(|&it| function.predecessors(it).len() > 1) {
            function.split_edge(header, exit, "loop.exit");
        }
    }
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
