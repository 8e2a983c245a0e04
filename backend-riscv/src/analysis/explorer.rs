//! The live range of one register at a time, for a caller that may not want to see all of it.

use super::{Cfg, Groups};
use crate::mir::{Block, Function, Reg, RegMap};
use cranelift_entity::EntityRef;
use std::ops::ControlFlow;
use sysyc_middle::analysis::FlowGraph;

/// Finds the blocks that one register at a time is live into.
pub(crate) struct Explorer<'a> {
    cfg: &'a Cfg,
    exposed: Groups<Block>,
    defs: Groups<Block>,
    /// For each block, the latest register that was found to be defined there.
    defines: Vec<Reg>,
    /// For each block, the latest register that was found to be live into it.
    reached: Vec<Reg>,
    pending: Vec<Block>,
}

impl<'a> Explorer<'a> {
    pub(crate) fn new(function: &Function, cfg: &'a Cfg) -> Explorer<'a> {
        let (exposed, defs) = exposed_uses_and_defs(function);
        Explorer {
            cfg,
            exposed,
            defs,
            defines: vec![Reg::ZERO; function.blocks.len()],
            reached: vec![Reg::ZERO; function.blocks.len()],
            pending: Vec::new(),
        }
    }

    /// Visits each block that `reg` is live into, until `visit` breaks off.
    pub(crate) fn explore(&mut self, reg: Reg, mut visit: impl FnMut(Block) -> ControlFlow<()>) {
        let uses = self.exposed.get(reg.index());
        if uses.is_empty() {
            return;
        }
        for block in self.defs.get(reg.index()) {
            self.defines[block.index()] = reg;
        }
        self.pending.extend_from_slice(uses);
        while let Some(block) = self.pending.pop() {
            if std::mem::replace(&mut self.reached[block.index()], reg) == reg {
                continue;
            }
            if visit(block).is_break() {
                return self.pending.clear();
            }
            for &source in self.cfg.predecessors(block) {
                if self.defines[source.index()] != reg {
                    self.pending.push(source);
                }
            }
        }
    }
}

/// For each register, the blocks that read it before they define it, and those that define it.
fn exposed_uses_and_defs(function: &Function) -> (Groups<Block>, Groups<Block>) {
    let bound = function.reg_bound();
    let (mut exposed, mut defs) = (Vec::with_capacity(bound), Vec::with_capacity(bound));
    let mut last_seen: RegMap<Option<Block>> = function.reg_map();
    for (block, data) in function.iter() {
        let mut visit = |reg: Reg, is_def: bool| {
            if reg.is_virtual() {
                let is_first = last_seen[reg].replace(block) != Some(block);
                if is_def {
                    defs.push((reg.index() as u32, block));
                } else if is_first {
                    exposed.push((reg.index() as u32, block));
                }
            }
        };
        data.phis.iter().for_each(|&phi| visit(phi, true));
        for inst in &data.insts {
            visit(inst.rs1, false);
            visit(inst.rs2, false);
            visit(inst.rd, true);
        }
        for edge in &data.edges {
            edge.phi_inputs
                .iter()
                .for_each(|&input| visit(input, false));
        }
    }
    (Groups::new(bound, &exposed), Groups::new(bound, &defs))
}
