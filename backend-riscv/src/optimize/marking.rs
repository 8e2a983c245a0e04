//! Spreads a mark, such as "is needed", from results back to their operands.

use crate::mir::{Function, Reg, RegMap};

/// The marks of the virtual registers of a function in SSA form. A phi passes its mark on to all its
/// inputs, and an instruction to the operands that it is told to.
pub(super) struct Marking {
    is_marked: RegMap<bool>,
    /// The registers that have yet to pass on their mark.
    pending: Vec<Reg>,
    /// For each register, the index of its latest link.
    latest: RegMap<Option<u32>>,
    links: Vec<Link>,
}

/// A register that another passes its mark on to.
struct Link {
    to: Reg,
    /// The index of the link before this one from the same register.
    previous: Option<u32>,
}

impl Marking {
    pub(super) fn new(function: &Function) -> Marking {
        let mut this = Marking {
            is_marked: function.reg_map(),
            pending: Vec::with_capacity(function.reg_bound()),
            latest: function.reg_map(),
            links: Vec::with_capacity(2 * function.reg_bound()),
        };
        (function.phi_inputs()).for_each(|(phi, input)| this.mark_with(phi, input));
        this
    }

    #[inline]
    pub(super) fn mark(&mut self, reg: Reg) {
        if reg.is_virtual() && !std::mem::replace(&mut self.is_marked[reg], true) {
            self.pending.push(reg);
        }
    }

    /// Marks `operand` if `result` is ever marked.
    #[inline]
    pub(super) fn mark_with(&mut self, result: Reg, operand: Reg) {
        if operand.is_virtual() {
            let previous = self.latest[result].replace(self.links.len() as u32);
            self.links.push(Link {
                to: operand,
                previous,
            });
        }
    }

    /// Which registers end up marked.
    pub(super) fn finish(mut self) -> RegMap<bool> {
        while let Some(reg) = self.pending.pop() {
            let mut next = self.latest[reg];
            while let Some(index) = next {
                let Link { to, previous } = self.links[index as usize];
                self.mark(to);
                next = previous;
            }
        }
        self.is_marked
    }
}
