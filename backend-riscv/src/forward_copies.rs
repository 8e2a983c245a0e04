//! After allocation, reads a value where it came from instead of where it was copied to.
//!
//! The copy then leaves the critical path, and a copy back to a register that still holds the value
//! goes altogether. That is common where a parameter is saved and then passed on.

use crate::mir::{Function, Inst, Reg, RegSet};
use crate::target::encoding::compresses;

pub(crate) fn run(function: &mut Function) {
    for block in function.order.clone() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        // Each register that holds a copy of another that has not changed since.
        let mut copies: Vec<(Reg, Reg)> = Vec::new();
        insts.retain_mut(|inst| {
            if !copies.is_empty() {
                forward(inst, &copies);
                if inst.is_self_copy() || (inst.is_copy() && copies.contains(&(inst.rd, inst.rs1)))
                {
                    return false;
                }
                // A write to either end makes the two differ.
                let written: RegSet = function.physical_defs(inst);
                copies.retain(|&(to, from)| !written.contains(to) && !written.contains(from));
            }
            if inst.is_copy() && inst.rs1 != Reg::ZERO {
                copies.push((inst.rd, inst.rs1));
            }
            true
        });
        function.blocks[block].insts = insts;
    }
}

fn forward(inst: &mut Inst, copies: &[(Reg, Reg)]) {
    let source = |reg| copies.iter().find(|it| it.0 == reg).map_or(reg, |it| it.1);
    let forwarded = Inst {
        rs1: source(inst.rs1),
        rs2: source(inst.rs2),
        ..*inst
    };
    // A return names the register that the convention fixes, and a jump through `ra` looks like one.
    let is_free = !inst.op.is_terminator() || inst.op.is_branch();
    if is_free && (compresses(&forwarded) || !compresses(inst)) {
        *inst = forwarded;
    }
}
