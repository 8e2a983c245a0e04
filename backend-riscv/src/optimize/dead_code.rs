//! Removes instructions and phis whose results nothing needs, dead cycles included.

use crate::analysis::Groups;
use crate::mir::{Function, Reg, RegMap};

/// The function must be in SSA form.
pub(crate) fn remove_dead_code(function: &mut Function) {
    let mut operands: Vec<(Reg, Reg)> = function.phi_inputs().collect();
    operands.reserve(2 * function.reg_bound());
    let mut roots = Vec::with_capacity(function.reg_bound());
    for inst in function.insts() {
        match inst.is_removable() {
            true => operands.extend(inst.virtual_uses().map(|reg| (inst.rd, reg))),
            false => roots.extend(inst.virtual_uses()),
        }
    }
    let is_needed = spread(function, roots, operands);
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

/// Marks the registers in `pending`, and the second of each of `links` whose first is marked.
pub(super) fn spread(
    function: &Function,
    mut pending: Vec<Reg>,
    links: Vec<(Reg, Reg)>,
) -> RegMap<bool> {
    let keyed: Vec<_> = links
        .into_iter()
        .map(|(from, to)| (from.index() as u32, to))
        .collect();
    let links = Groups::new(function.reg_bound(), &keyed);
    let mut is_marked: RegMap<bool> = function.reg_map();
    while let Some(reg) = pending.pop() {
        if !std::mem::replace(&mut is_marked[reg], true) {
            pending.extend_from_slice(links.get(reg.index()));
        }
    }
    is_marked
}
