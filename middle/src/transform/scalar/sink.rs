//! `sink`: moves each computation down to where it runs least often.
//!
//! This is the late half of global code motion (Click); `licm` is the early half. An instruction may
//! stand anywhere on the dominator path from its block to the common dominator of its uses. Users
//! are placed before their operands, so whole expressions move.

use crate::analysis::{Dominators, Frequencies, Loops};
use crate::ir::{Block, Function, Inst, InstData};
use crate::pass::Context;

/// A move must save this share of the executions, since it makes the operands live longer.
const MIN_SAVING: f32 = 0.1;
/// The most blocks considered for one instruction.
const MAX_CANDIDATES: usize = 16;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let frequencies = context.frequencies(function);
    for &block in tree.reverse_postorder().iter().rev() {
        let mut memory_is_settled = true;
        let mut cursor = function
            .terminator(block)
            .and_then(|it| function.previous_inst(it));
        while let Some(inst) = cursor {
            cursor = function.previous_inst(inst);
            let data = function.data(inst);
            memory_is_settled &= !data.may_have_effect();
            let is_load = matches!(data, InstData::Load { .. }) && memory_is_settled;
            // A load goes no further than the next block, so that it passes no store.
            let allows = |target| data.is_pure() || function.predecessors(target) == [block];
            if (data.is_pure() || is_load)
                && let Some(target) =
                    best_block(function, &tree, &loops, &frequencies, inst, allows)
            {
                function.move_inst(inst, function.after_phis(target));
                context.count("instructions sunk", 1);
            }
        }
    }
}

fn best_block(
    function: &Function,
    tree: &Dominators<Block>,
    loops: &Loops<Block>,
    frequencies: &Frequencies,
    inst: Inst,
    allows: impl Fn(Block) -> bool,
) -> Option<Block> {
    let home = function.block_of(inst);
    let mut latest = None;
    for &operand in function.uses(function.result(inst)?) {
        let block = function.use_block(operand);
        latest = Some(latest.map_or(block, |it| tree.common_dominator(it, block)))
            .filter(|&it| it != home);
        latest?;
    }
    let path = tree
        .ancestors(latest?)
        .take_while(|&it| it != home)
        .take(MAX_CANDIDATES);
    let enters_no_loop = |&block: &Block| {
        loops
            .innermost(block)
            .is_none_or(|id| loops.contains(id, home))
    };
    (path.filter(enters_no_loop).filter(|&block| allows(block)))
        .min_by(|&a, &b| frequencies.block(a).total_cmp(&frequencies.block(b)))
        .filter(|&best| frequencies.block(best) < (1.0 - MIN_SAVING) * frequencies.block(home))
}
