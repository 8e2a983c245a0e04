//! The registers that an allocator may hand out.

use crate::mir::{Reg, RegClass, RegSet};
use crate::target::abi;
use crate::target::encoding::COMPACT;

pub(super) struct Registers {
    pub(super) all: RegSet,
    /// For each class, the cheapest first: those that need no saving, and those that compress.
    preferred: [Vec<Reg>; 2],
}

impl Registers {
    pub(super) fn new(all: RegSet) -> Registers {
        let preferred = RegClass::ALL.map(|class| {
            let mut regs: Vec<Reg> = all.in_class(class).iter().collect();
            regs.sort_by_key(|&reg| (abi::SAVED_IF_WRITTEN.contains(reg), !COMPACT.contains(reg)));
            regs
        });
        Registers { all, preferred }
    }

    pub(super) fn preferred(&self, class: RegClass) -> &[Reg] {
        &self.preferred[class as usize]
    }
}
