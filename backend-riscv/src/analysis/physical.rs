//! Which physical registers are live into each block of allocated code.

use super::Cfg;
use crate::mir::{Block, Function, RegSet};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::{FlowGraph, reverse_postorder};

/// `at_return` are the registers that the caller is taken to need, besides the result.
pub(crate) fn physical_liveness(
    function: &Function,
    cfg: &Cfg,
    at_return: RegSet,
) -> SecondaryMap<Block, RegSet> {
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
        let at_end = match data.returns() {
            true => at_return,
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
