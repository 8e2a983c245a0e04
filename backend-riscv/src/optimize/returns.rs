//! Gives each path its own return, and turns a call directly before a return into a jump.
//!
//! With a return of its own, a path that needs no frame never meets one that does, and its result
//! is computed straight into the result register.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Inst, Opcode, Reg, SlotKind};
use rustc_hash::FxHashMap;
use sysyc_middle::analysis::FlowGraph;

/// The longest returning block that is copied, its copy to the result register included.
const MAX_COPIED_INSTS: usize = 6;
/// Each copy gets an epilogue, so a block with more ways in than this stays shared.
const MAX_COPIES: usize = 32;

pub(crate) fn split_returns(function: &mut Function) {
    let cfg = Cfg::new(function);
    // A copy can make its predecessor a short returning block in turn.
    let mut pending = function.order.clone();
    while let Some(block) = pending.pop() {
        let data = &function.blocks[block];
        let sources = cfg.predecessors(block);
        // Nothing follows a returning block, so no other block reads what a copy renames.
        if !data.edges.is_empty()
            || data.insts.len() > MAX_COPIED_INSTS
            || sources.len() > MAX_COPIES
            || data.insts.iter().any(|inst| inst.op == Opcode::Call)
        {
            continue;
        }
        for &source in sources {
            for edge in 0..function.blocks[source].edges.len() {
                let is_jump = function.blocks[source].terminator().op == Opcode::Jump;
                if function.blocks[source].edges[edge].target != block {
                    continue;
                } else if is_jump {
                    append_copy(function, source, block);
                    pending.push(source);
                } else if sources.len() > 1 {
                    let middle = function.split_edge(source, edge);
                    append_copy(function, middle, block);
                }
            }
        }
    }
    function.remove_unreachable_blocks();
}

/// Replaces the jump from `source` to the returning block `target` by a copy of that block.
fn append_copy(function: &mut Function, source: Block, target: Block) {
    let inputs = function.blocks[source].edges.remove(0).phi_inputs;
    let phis = function.blocks[target].phis.iter().copied();
    let mut renamed: FxHashMap<Reg, Reg> = phis.zip(inputs).collect();
    function.blocks[source].insts.pop();
    for mut inst in function.blocks[target].insts.clone() {
        inst.map_uses(|reg| renamed.get(&reg).copied().unwrap_or(reg));
        if let Some(old) = inst.virtual_def() {
            inst.rd = function.new_reg(old.class());
            renamed.insert(old, inst.rd);
        }
        function.blocks[source].insts.push(inst);
    }
}

/// Gives the number of calls that became jumps.
pub(crate) fn make_tail_calls(function: &mut Function) -> usize {
    // The callee might be given an address in the frame, or jump back into it, and it is gone by then.
    let is_addressed =
        |kind: &SlotKind| matches!(kind, SlotKind::Object(_) | SlotKind::Incoming(1..));
    if function.slots.values().any(is_addressed)
        || function.has_frame_pointer
        || function.may_be_reentered()
    {
        return 0;
    }
    let mut count = 0;
    for position in 0..function.order.len() {
        let block = function.order[position];
        // Arguments on the stack lie in the frame, which is gone before the jump.
        if let Some(index) = call_in_tail_position(&function.blocks[block].insts)
            && (function.call_site(&function.blocks[block].insts[index]))
                .is_some_and(|it| it.callee.is_function() && !it.uses_stack)
        {
            let data = &mut function.blocks[block];
            data.insts.truncate(index + 1);
            (data.insts[index].op, data.insts[index].rd) = (Opcode::TailCall, Reg::ZERO);
            count += 1;
        }
    }
    count
}

/// The index of a call after which `insts` only return its result, or nothing.
fn call_in_tail_position(insts: &[Inst]) -> Option<usize> {
    match insts {
        [.., call, ret] if call.op == Opcode::Call && ret.op == Opcode::Ret => {
            Some(insts.len() - 2)
        }
        [.., call, take, give, ret] if call.op == Opcode::Call && ret.op == Opcode::Ret => {
            let is_passed_on = take.is_copy() && give.is_copy() && take.rs1 == call.rd;
            (is_passed_on && give.rs1 == take.rd && give.rd == call.rd).then_some(insts.len() - 4)
        }
        _ => None,
    }
}
