//! Tail duplication: a jump to a short block is replaced by a copy of that block.
//!
//! A copy of a return or an indirect jump always saves the jump. A copy of a conditional branch
//! saves it when the branch is taken, or always if one of its targets comes next.

use crate::mir::{Block, Function, Opcode};

/// The longest block that is copied to save a jump that runs in a loop.
const MAX_HOT_INSTS: usize = 10;
/// The longest that is copied otherwise: hardly more code than the jump.
const MAX_COLD_INSTS: usize = 2;
/// A jump counts as hot from this many runs for each call of its function.
const HOT_FREQUENCY: f32 = 0.25;
/// The most blocks that are appended to one, which also ends the copying of a cycle.
const MAX_COPIES: usize = 2;

pub(super) fn duplicate_tails(function: &mut Function) {
    for position in 0..function.order.len() {
        let (block, next) = (
            function.order[position],
            function.order.get(position + 1).copied(),
        );
        for _ in 0..MAX_COPIES {
            let Some(target) = tail_to_copy(function, block, next) else {
                break;
            };
            let tail = function.blocks[target].clone();
            let data = &mut function.blocks[block];
            data.insts.pop();
            data.insts.extend(tail.insts);
            data.edges = tail.edges;
            function.blocks[target].frequency = (tail.frequency - data.frequency).max(0.0);
        }
    }
    function.remove_unreachable_blocks();
}

fn tail_to_copy(function: &Function, block: Block, next: Option<Block>) -> Option<Block> {
    /// A copy of a jump table's block has all its edges, so their number must be bounded too.
    const MAX_EDGES: usize = 256;
    let data = &function.blocks[block];
    let target = data
        .successors()
        .next()
        .filter(|_| data.terminator().op == Opcode::Jump)?;
    let tail = &function.blocks[target];
    // Each copy of an indirect jump is predicted by itself, and how often each runs is only guessed.
    let is_dispatch = tail.terminator().op == Opcode::JumpTable && tail.frequency >= HOT_FREQUENCY;
    let limit = if data.frequency >= HOT_FREQUENCY || is_dispatch {
        MAX_HOT_INSTS
    } else {
        MAX_COLD_INSTS
    };
    let is_short = tail.insts.len() <= limit && tail.edges.len() <= MAX_EDGES;
    // A jump to the next block costs nothing, and a copy of a block in itself saves no jump.
    (is_short && Some(target) != next && target != block).then_some(target)
}
