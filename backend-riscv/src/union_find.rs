//! Disjoint sets of registers.

use crate::mir::{Function, Reg, RegMap};

/// A partition of the registers, in which each starts alone.
pub(crate) struct UnionFind {
    parents: RegMap<Option<Reg>>,
}

impl UnionFind {
    pub(crate) fn new(function: &Function) -> UnionFind {
        UnionFind {
            parents: function.reg_map(),
        }
    }

    /// The register that stands for the set of `reg`.
    pub(crate) fn find(&mut self, mut reg: Reg) -> Reg {
        while let Some(parent) = self.parents[reg] {
            // Halving the path keeps later searches short.
            let next = self.parents[parent].unwrap_or(parent);
            self.parents[reg] = Some(next);
            reg = next;
        }
        reg
    }

    /// Adds the set of `reg` to that of `other`, which keeps the register that stands for it.
    pub(crate) fn merge_into(&mut self, reg: Reg, other: Reg) {
        let (reg, other) = (self.find(reg), self.find(other));
        if reg != other {
            self.parents[reg] = Some(other);
        }
    }
}
