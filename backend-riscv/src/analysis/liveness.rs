//! Which virtual registers are live where.
//!
//! Each register is followed backwards from its uses to its definitions, so the work is the size
//! of the answer, and a register that stays within one block costs nothing. A phi defines its
//! register at the start of its block, and reads each input at the end of a predecessor.

use super::{Cfg, Groups};
use crate::mir::{Block, BlockData, Function, Inst, Reg, RegClass, RegMap};
use cranelift_entity::EntityRef;
use std::ops::ControlFlow;
use sysyc_middle::analysis::FlowGraph;

/// The registers that are live at the start of each block, before its phis.
pub(crate) struct Liveness {
    live_in: Groups<Reg>,
}

impl Liveness {
    pub(crate) fn new(function: &Function, cfg: &Cfg) -> Liveness {
        Liveness::of(function, cfg, |_| true)
    }

    /// The liveness of the registers that pass `is_wanted`.
    pub(crate) fn of(function: &Function, cfg: &Cfg, is_wanted: impl Fn(Reg) -> bool) -> Liveness {
        let mut explorer = Explorer::new(function, cfg);
        let mut live_in = Vec::with_capacity(16 * function.order.len());
        for &reg in function
            .virtual_regs()
            .iter()
            .filter(|&&reg| is_wanted(reg))
        {
            explorer.explore(reg, |block| {
                live_in.push((block.as_u32(), reg));
                ControlFlow::Continue(())
            });
        }
        Liveness {
            live_in: Groups::new(function.blocks.len(), &live_in),
        }
    }

    /// In increasing order.
    pub(crate) fn live_in(&self, block: Block) -> &[Reg] {
        self.live_in.get(block.index())
    }

    /// What is live into the successors of a block, perhaps more than once.
    pub(crate) fn live_out(&self, data: &BlockData) -> impl Iterator<Item = Reg> {
        (data.successors()).flat_map(|target| self.live_in(target).iter().copied())
    }
}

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

/// A set of virtual registers that is quick to change, to list and to empty.
pub(crate) struct LiveSet {
    members: Vec<Reg>,
    /// Where each member stands among them; stale for the others.
    places: RegMap<u32>,
    counts: [usize; 2],
}

impl LiveSet {
    pub(crate) fn new(function: &Function) -> LiveSet {
        LiveSet {
            members: Vec::new(),
            places: function.reg_map(),
            counts: [0; 2],
        }
    }

    pub(crate) fn members(&self) -> &[Reg] {
        &self.members
    }

    pub(crate) fn count(&self, class: RegClass) -> usize {
        self.counts[class as usize]
    }

    pub(crate) fn contains(&self, reg: Reg) -> bool {
        self.members.get(self.places[reg] as usize) == Some(&reg)
    }

    /// Whether `reg` is new to the set.
    pub(crate) fn insert(&mut self, reg: Reg) -> bool {
        let is_new = !self.contains(reg);
        if is_new {
            self.places[reg] = self.members.len() as u32;
            self.members.push(reg);
            self.counts[reg.class() as usize] += 1;
        }
        is_new
    }

    /// Whether `reg` was a member.
    pub(crate) fn remove(&mut self, reg: Reg) -> bool {
        let was_member = self.contains(reg);
        if was_member {
            self.counts[reg.class() as usize] -= 1;
            let place = self.places[reg];
            self.members.swap_remove(place as usize);
            if let Some(&moved) = self.members.get(place as usize) {
                self.places[moved] = place;
            }
        }
        was_member
    }

    /// Makes `regs` the only members.
    pub(crate) fn reset(&mut self, regs: impl IntoIterator<Item = Reg>) {
        self.members.clear();
        self.counts = [0; 2];
        for reg in regs {
            self.insert(reg);
        }
    }

    /// Turns what is live after `inst` into what is live before it.
    pub(crate) fn step_back(&mut self, inst: &Inst) {
        self.remove(inst.rd);
        for reg in inst.virtual_uses() {
            self.insert(reg);
        }
    }
}
