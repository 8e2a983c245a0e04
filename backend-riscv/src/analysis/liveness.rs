//! Which virtual registers are live where.
//!
//! Each register is followed backwards from its uses to its definitions, so the work is the size
//! of the answer, and a register that stays within one block costs nothing. A phi defines its
//! register at the start of its block, and reads each input at the end of a predecessor.

use super::Cfg;
use crate::mir::{Block, BlockData, Function, Inst, Reg, RegClass, RegMap};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::FlowGraph;

/// The registers that are live at the start of each block, before its phis.
pub(crate) struct Liveness {
    live_in: SecondaryMap<Block, Vec<Reg>>,
}

impl Liveness {
    pub(crate) fn new(function: &Function, cfg: &Cfg) -> Liveness {
        Liveness::of(function, cfg, |_| true)
    }

    /// The liveness of the registers that pass `is_wanted`.
    pub(crate) fn of(function: &Function, cfg: &Cfg, is_wanted: impl Fn(Reg) -> bool) -> Liveness {
        let (mut exposed, mut defs) = exposed_uses_and_defs(function, is_wanted);
        exposed.sort_unstable();
        defs.sort_unstable();
        let mut live_in: SecondaryMap<Block, Vec<Reg>> = SecondaryMap::new();
        let mut defines: SecondaryMap<Block, Reg> = SecondaryMap::new();
        let mut defs = defs.into_iter().peekable();
        let mut pending = Vec::new();
        for uses in exposed.chunk_by(|a, b| a.0 == b.0) {
            let reg = uses[0].0;
            while let Some((defined, block)) = defs.next_if(|&(defined, _)| defined <= reg) {
                defines[block] = defined;
            }
            pending.extend(uses.iter().map(|&(_, block)| block));
            while let Some(block) = pending.pop() {
                if live_in[block].last() != Some(&reg) {
                    live_in[block].push(reg);
                    let sources = cfg.predecessors(block).iter();
                    pending.extend(sources.filter(|&&source| defines[source] != reg));
                }
            }
        }
        Liveness { live_in }
    }

    /// In increasing order.
    pub(crate) fn live_in(&self, block: Block) -> &[Reg] {
        &self.live_in[block]
    }

    /// What is live into the successors of a block, perhaps more than once.
    pub(crate) fn live_out(&self, data: &BlockData) -> impl Iterator<Item = Reg> {
        (data.successors()).flat_map(|target| self.live_in[target].iter().copied())
    }
}

type Occurrences = Vec<(Reg, Block)>;

/// The uses that no definition in their own block precedes, and the definitions of those registers.
fn exposed_uses_and_defs(
    function: &Function,
    is_wanted: impl Fn(Reg) -> bool,
) -> (Occurrences, Occurrences) {
    let (mut exposed, mut defs) = (Vec::new(), Vec::new());
    let mut last_seen: RegMap<Option<Block>> = function.reg_map();
    let mut is_exposed: RegMap<bool> = function.reg_map();
    for (block, data) in function.iter() {
        for &phi in &data.phis {
            last_seen[phi] = Some(block);
            defs.push((phi, block));
        }
        let mut note_use = |reg: Reg, last_seen: &mut RegMap<Option<Block>>| {
            if last_seen[reg].replace(block) != Some(block) && is_wanted(reg) {
                is_exposed[reg] = true;
                exposed.push((reg, block));
            }
        };
        for inst in &data.insts {
            for reg in inst.virtual_uses() {
                note_use(reg, &mut last_seen);
            }
            if let Some(reg) = inst.virtual_def() {
                last_seen[reg] = Some(block);
                defs.push((reg, block));
            }
        }
        let inputs = data.edges.iter().flat_map(|edge| &edge.phi_inputs);
        for &input in inputs.filter(|input| input.is_virtual()) {
            note_use(input, &mut last_seen);
        }
    }
    defs.retain(|&(reg, _)| is_exposed[reg]);
    (exposed, defs)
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
