//! Removes the blocks that earlier passes left on edges, where they are no longer needed.

use crate::analysis::{Cfg, physical_liveness};
use crate::mir::{Block, Function, Opcode, Reg};
use crate::target::abi::preserved;
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::reverse_postorder;

/// Makes each edge to a block that only jumps lead on to where that goes.
pub(super) fn skip_empty_blocks(function: &mut Function) {
    let mut forwards: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    // In postorder a chain of empty blocks is resolved from its end, and a cycle of them stays.
    for &block in reverse_postorder(&Cfg::new(function)).iter().rev() {
        let data = &function.blocks[block];
        if data.insts.len() == 1 && data.terminator().op == Opcode::Jump {
            let target = data.edges[0].target;
            forwards[block] = Some(forwards[target].unwrap_or(target));
        }
    }
    function.edit_blocks(|data| {
        for edge in &mut data.edges {
            edge.target = forwards[edge.target].unwrap_or(edge.target);
        }
        if data.terminator().op.is_branch() && data.edges[0].target == data.edges[1].target {
            data.set_jump(data.edges[0].target);
        }
    });
    function.remove_unreachable_blocks();
}

/// Moves a few cheap instructions from an edge to before the branch, if they harm nothing on its
/// other edge and the jump that they save runs more often than they then run in vain.
pub(super) fn speculate_edge_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut live_in = None;
    for block in function.order.clone() {
        for edge in 0..2 {
            let data = &function.blocks[block];
            if !data.terminator().op.is_branch() {
                break;
            }
            let (middle, other) = (data.edges[edge].target, data.edges[1 - edge].target);
            let side = &function.blocks[middle];
            // These cannot fault or write memory, so they can run in vain.
            let is_cheap = side.body().iter().all(|inst| {
                let is_reload = inst.op.is_load() && inst.rs1 == Reg::SP;
                (inst.op.unit().is_alu() || inst.is_copy() || is_reload)
                    && !inst.is_vector()
                    && inst.rd != Reg::SP
            });
            let chance = data.edges[edge].probability;
            let is_worthwhile = side.body().len() as f32 * (1.0 - chance) < chance * JUMP_SHARE;
            // The block is dropped afterwards, so nothing else may lead to it.
            if side.terminator().op != Opcode::Jump
                || !cfg.has_one_way_in(middle)
                || !is_cheap
                || !is_worthwhile
            {
                continue;
            }
            let live_in = live_in.get_or_insert_with(|| {
                physical_liveness(function, &cfg, preserved(function.clobbers))
            });
            let needed = live_in[other] | function.physical_uses(data.terminator());
            // They must not overwrite what the branch or its other edge reads.
            if side.body().iter().all(|inst| !needed.contains(inst.rd)) {
                let (insts, target) = (side.body().to_vec(), side.edges[0].target);
                function.blocks[block].append(insts);
                function.blocks[block].edges[edge].target = target;
            }
        }
    }
    function.remove_unreachable_blocks();
}

/// How often a block on an edge turns out to need a jump, once the blocks are in order.
const JUMP_SHARE: f32 = 0.5;

/// Appends each block that only one jump leads to to the block of that jump.
pub(super) fn merge_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    for block in reverse_postorder(&cfg) {
        while let [edge] = function.blocks[block].edges.as_slice()
            && function.blocks[block].terminator().op == Opcode::Jump
            && cfg.has_one_way_in(edge.target)
        {
            let next = edge.target;
            let mut next = std::mem::take(&mut function.blocks[next]);
            let data = &mut function.blocks[block];
            data.insts.pop();
            data.insts.append(&mut next.insts);
            data.edges = next.edges;
        }
    }
    function.remove_unreachable_blocks();
}
