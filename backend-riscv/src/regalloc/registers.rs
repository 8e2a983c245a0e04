//! The registers that an allocator may hand out.

use crate::mir::{Reg, RegClass, RegSet};
use crate::target::abi;
use crate::target::encoding::COMPACT;

pub(super) struct Registers {
    pub(super) all: RegSet,
    /// For each class, the cheapest first.
    preferred: [Vec<Reg>; 2],
}

/// The members of `regs` in sets of equal cost, the cheapest first: those that need no saving, and
/// those that compress.
pub(super) fn by_cost(regs: RegSet) -> [RegSet; 4] {
    let (unsaved, saved) = (regs - abi::SAVED_IF_WRITTEN, regs & abi::SAVED_IF_WRITTEN);
    [
        unsaved & COMPACT,
        unsaved - COMPACT,
        saved & COMPACT,
        saved - COMPACT,
    ]
}

impl Registers {
    pub(super) fn new(all: RegSet) -> Registers {
        let preferred = RegClass::ALL.map(|class| {
            let sets = by_cost(all.in_class(class));
            sets.into_iter().flat_map(RegSet::iter).collect()
        });
        Registers { all, preferred }
    }

    pub(super) fn preferred(&self, class: RegClass) -> &[Reg] {
        &self.preferred[class as usize]
    }
}
