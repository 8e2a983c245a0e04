//! What is live at the point that a walk backwards through a block has reached.

use super::Liveness;
use crate::mir::{BlockData, Function, Inst, Reg, RegClass, RegMap};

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
    #[inline]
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

    /// Makes what is live out of a block the only members.
    pub(crate) fn reset_to_end(&mut self, data: &BlockData, liveness: &Liveness) {
        // What is live into one successor needs no test for repeats.
        let mut lists = data.successors().map(|target| liveness.live_in(target));
        let first = lists.next().unwrap_or_default();
        self.members.clear();
        self.members.extend_from_slice(first);
        let mut floats = 0;
        for (place, &reg) in first.iter().enumerate() {
            self.places[reg] = place as u32;
            floats += usize::from(reg.class() == RegClass::Float);
        }
        self.counts[RegClass::Int as usize] = first.len() - floats;
        self.counts[RegClass::Float as usize] = floats;
        for list in lists {
            for &reg in list {
                self.insert(reg);
            }
        }
    }

    /// Turns what is live after `inst` into what is live before it.
    pub(crate) fn step_back(&mut self, inst: &Inst) {
        self.remove(inst.rd);
        for reg in [inst.rs1, inst.rs2] {
            if reg.is_virtual() {
                self.insert(reg);
            }
        }
    }
}
