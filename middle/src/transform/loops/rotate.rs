//! `loop-rotate`: moves a loop's test from its top to its bottom.
//!
//! `while (c) body` becomes `if (c) do body while (c)`, by giving the preheader its own copy of the
//! header. Each round then takes one branch and not two, and the body is known to run once the loop
//! is entered, which lets later passes hoist from it.

use crate::analysis::{Loop, Loops};
use crate::ir::{Block, Function};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, loop_span, retarget, simplify_loops, weight};

/// The largest header that is copied. A larger one is the body of the loop more than its test.
const MAX_HEADER_WEIGHT: u32 = 32;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let chosen: Vec<(Block, Block)> = (loops.inner_first())
        .filter_map(|id| {
            let preheader = loops.preheader(function, id)?;
            should_rotate(function, context, &loops, id).then_some((preheader, loops.header(id)))
        })
        .collect();
    if chosen.is_empty() {
        return;
    }
    let mut copies = Copies::default();
    for &(preheader, header) in &chosen {
        let guard =
            Region::capture(function, &[header]).duplicate(function, preheader, &mut copies);
        retarget(function, preheader, header, guard.block(header));
    }
    context.count("loops rotated", chosen.len());
    copies.repair(function, context);
    simplifycfg::run(function, context);
    simplify_loops(function, context);
}

fn should_rotate(
    function: &Function,
    context: &mut Context<'_>,
    loops: &Loops<Block>,
    id: Loop,
) -> bool {
    let exits = |block| {
        function
            .successors(block)
            .iter()
            .any(|&to| !loops.contains(id, to))
    };
    let header = loops.header(id);
    if !exits(header) || loops.latch(function, id).is_none_or(exits) {
        return false;
    }
    let span = loop_span(function, loops, id);
    let size: u32 = function
        .insts(header)
        .map(|inst| weight(function, inst))
        .sum();
    if size > MAX_HEADER_WEIGHT {
        context.missed(span, "not rotated: too much comes before the loop's test");
        return false;
    }
    context.applied(span, "rotated: the test moved to the end of the loop");
    true
}
