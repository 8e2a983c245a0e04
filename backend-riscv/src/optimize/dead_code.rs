//! Removes instructions and phis whose results nothing needs, dead cycles included.

use crate::mir::{Function, Reg, RegMap};

/// The function must be in SSA form.
pub(crate) fn remove_dead_code(function: &mut Function) {
    let is_needed = needed_regs(function);
    for position in 0..function.order.len() {
        let block = function.order[position];
        let mut edges = std::mem::take(&mut function.blocks[block].edges);
        for edge in &mut edges {
            let mut phis = function.blocks[edge.target].phis.iter();
            (edge.phi_inputs).retain(|_| phis.next().is_some_and(|&phi| is_needed[phi]));
        }
        function.blocks[block].edges = edges;
    }
    function.edit_blocks(|data| {
        data.phis.retain(|&phi| is_needed[phi]);
        (data.insts).retain(|inst| !inst.is_removable() || is_needed[inst.rd]);
    });
}

fn needed_regs(function: &Function) -> RegMap<bool> {
    let mut operands: RegMap<[Reg; 2]> = function.reg_map();
    let mut phi_inputs: Vec<(Reg, Reg)> = function.phi_inputs().collect();
    phi_inputs.sort_unstable();
    let mut pending = Vec::new();
    for inst in function.insts() {
        if inst.is_removable() {
            operands[inst.rd] = [inst.rs1, inst.rs2];
        } else {
            pending.extend(inst.virtual_uses());
        }
    }
    let mut is_needed: RegMap<bool> = function.reg_map();
    while let Some(reg) = pending.pop() {
        if reg.is_virtual() && !std::mem::replace(&mut is_needed[reg], true) {
            pending.extend(operands[reg]);
            let first = phi_inputs.partition_point(|&(phi, _)| phi < reg);
            let inputs = phi_inputs[first..].iter().take_while(|it| it.0 == reg);
            pending.extend(inputs.map(|&(_, input)| input));
        }
    }
    is_needed
}
