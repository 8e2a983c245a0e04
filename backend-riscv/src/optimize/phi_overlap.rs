//! Ends the life of a phi before that of its next value begins, so that they can share a register.
//!
//! If `p` is read after `next = p + 4` is computed, the loop needs a copy in every round. The
//! addition can often wait until the last read of `p`. Where it cannot, an access at `8(p)` can
//! be made at `4(next)`.

use crate::analysis::Structure;
use crate::mir::{Block, BlockData, Function, Inst, Opcode, Reg, RegMap, fits_immediate};

pub(crate) fn run(function: &mut Function) {
    let mut phi_of: RegMap<Option<Reg>> = function.reg_map();
    for (phi, input) in function
        .phi_inputs()
        .filter(|(_, input)| input.is_virtual())
    {
        phi_of[input] = Some(phi);
    }
    if function.iter().any(|(_, data)| !data.phis.is_empty()) {
        let mut reads = function.reg_map();
        function.edit_blocks(|data| delay_definitions(data, &phi_of, &mut reads));
        rebase_accesses(function, &phi_of);
    }
}

/// `reads` is room for the first and last instruction to read each register, and is left empty.
fn delay_definitions(
    data: &mut BlockData,
    phi_of: &RegMap<Option<Reg>>,
    reads: &mut RegMap<Option<(usize, usize)>>,
) {
    for (index, inst) in data.insts.iter().enumerate() {
        for reg in inst.virtual_uses() {
            reads[reg].get_or_insert((index, index)).1 = index;
        }
    }
    let end = data.body().len();
    // An instruction that keeps its place has an even key, and one that moves the next odd one.
    let mut keys: Vec<usize> = (0..data.insts.len()).map(|index| 2 * index).collect();
    for (index, inst) in data.insts.iter().enumerate() {
        if let Some((_, last_read)) = phi_of[inst.rd].and_then(|phi| reads[phi])
            && inst.op.is_pure()
            && !inst.is_copy()
            && (index + 1..reads[inst.rd].map_or(end, |(first, _)| first)).contains(&last_read)
        {
            keys[index] = 2 * last_read + 1;
        }
    }
    for reg in data.insts.iter().flat_map(Inst::virtual_uses) {
        reads[reg] = None;
    }
    if !keys.is_sorted() {
        let mut keyed: Vec<_> = keys.into_iter().zip(data.insts.drain(..)).collect();
        keyed.sort_by_key(|&(key, _)| key);
        data.insts.extend(keyed.into_iter().map(|(_, inst)| inst));
    }
}

fn rebase_accesses(function: &mut Function, phi_of: &RegMap<Option<Reg>>) {
    let dominators = Structure::new(function).dominators;
    // For each phi, the latest register that is it plus a constant and becomes its next value.
    let mut steps: RegMap<Option<(Block, Reg, i64)>> = function.reg_map();
    for &block in dominators.preorder() {
        for inst in &mut function.blocks[block].insts {
            let takes_offset = inst.op == Opcode::Addi || inst.op.access_bytes().is_some();
            if let Some((home, next, step)) = steps[inst.rs1].filter(|_| takes_offset)
                && dominators.dominates(home, block)
                && fits_immediate(inst.imm - step)
            {
                (inst.rs1, inst.imm) = (next, inst.imm - step);
            } else if inst.op == Opcode::Addi && phi_of[inst.rd] == Some(inst.rs1) {
                steps[inst.rs1] = Some((block, inst.rd, inst.imm));
            }
        }
    }
}
