//! Removes the blocks that earlier passes left on edges, where they are no longer needed.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Opcode, Reg, RegSet};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::{FlowGraph, reverse_postorder};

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
            let live_in = live_in.get_or_insert_with(|| physical_liveness(function, &cfg));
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

/// The physical registers that are live into each block. A return needs all that are not scratch.
fn physical_liveness(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, RegSet> {
    // What the body of each block reads before it writes it, and all that it writes.
    let mut effects: SecondaryMap<Block, (RegSet, RegSet)> = SecondaryMap::new();
    for (block, data) in function.iter() {
        let (exposed, written) = &mut effects[block];
        for inst in data.body() {
            *exposed |= function.physical_uses(inst) - *written;
            *written |= function.physical_defs(inst);
        }
    }
    let mut live_in: SecondaryMap<Block, RegSet> = SecondaryMap::new();
    let mut pending = reverse_postorder(cfg);
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        let at_end = match data.edges.is_empty() {
            true => crate::target::abi::SAVED_IF_WRITTEN,
            false => (data.successors()).fold(RegSet::EMPTY, |live, it| live | live_in[it]),
        };
        // A tail call clobbers `ra` as any call does, but only after the callee has returned to it.
        let at_end = at_end | function.physical_uses(data.terminator());
        let (exposed, written) = effects[block];
        let live = (at_end - written) | exposed;
        if std::mem::replace(&mut live_in[block], live) != live {
            pending.extend(cfg.predecessors(block));
        }
    }
    live_in
}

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
