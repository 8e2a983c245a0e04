//! Removes instructions and phis whose results nothing needs, dead cycles included.

use super::marking::Marking;
use crate::mir::Function;

/// The function must be in SSA form.
pub(crate) fn remove_dead_code(function: &mut Function) {
    let mut needs = Marking::new(function);
    for (_, data) in function.iter() {
        for inst in &data.insts {
            let is_removable = inst.is_removable();
            for reg in [inst.rs1, inst.rs2] {
                match is_removable {
                    true => needs.mark_with(inst.rd, reg),
                    false => needs.mark(reg),
                }
            }
        }
    }
    let is_needed = needs.finish();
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
