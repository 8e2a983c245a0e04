//! Where a value is kept while it has no register: in a stack slot, or nowhere if it is a constant.

use crate::mir::{Function, Inst, Reg, RegMap, Slot, SlotKind};
use sysyc_middle::ir::Span;

#[derive(Clone, Copy, Default)]
enum Home {
    #[default]
    Undefined,
    /// The register's only definition is the constant with this index.
    Constant(u32),
    Variable(Option<Slot>),
}

/// A value that had to leave the registers, for a remark.
pub(crate) struct SpillNote {
    /// Where the value is first defined.
    pub(crate) span: Span,
    /// The number of instructions that bring it back.
    pub(crate) reloads: u32,
    pub(crate) is_recomputed: bool,
}

/// The home of every virtual register.
pub(super) struct Homes {
    homes: RegMap<Home>,
    constants: Vec<Inst>,
    spans: RegMap<Span>,
}

impl Homes {
    pub(super) fn new(function: &Function) -> Homes {
        let mut this = Homes {
            homes: function.reg_map(),
            constants: Vec::new(),
            spans: function.reg_map(),
        };
        for inst in function.insts().filter(|inst| inst.rd.is_virtual()) {
            this.homes[inst.rd] = match this.homes[inst.rd] {
                Home::Undefined if inst.is_constant() => {
                    this.constants.push(*inst);
                    Home::Constant(this.constants.len() as u32 - 1)
                }
                _ => Home::Variable(None),
            };
            if !this.spans[inst.rd].is_known() {
                this.spans[inst.rd] = inst.span;
            }
        }
        this
    }

    /// The instruction that computes `reg`, if it is a constant.
    pub(super) fn constant(&self, reg: Reg) -> Option<&Inst> {
        match self.homes[reg] {
            Home::Constant(index) => Some(&self.constants[index as usize]),
            _ => None,
        }
    }

    /// The slot of `reg`, if it has been given one.
    pub(super) fn slot(&self, reg: Reg) -> Option<Slot> {
        match self.homes[reg] {
            Home::Variable(slot) => slot,
            _ => None,
        }
    }

    /// The instruction that brings the value of `reg` back, into `target`.
    pub(super) fn reload(&mut self, function: &mut Function, reg: Reg, target: Reg) -> Inst {
        if let Some(constant) = self.constant(reg) {
            return constant.with_result(target).at(Span::default());
        }
        let slot = (self.slot(reg)).unwrap_or_else(|| function.slots.push(SlotKind::Spill));
        self.homes[reg] = Home::Variable(Some(slot));
        Inst::reload(target, slot)
    }

    /// A note for each register that has any of `reloads`.
    pub(super) fn notes(&self, function: &Function, reloads: &RegMap<u32>) -> Vec<SpillNote> {
        let reloaded = function
            .virtual_regs()
            .iter()
            .filter(|&&it| reloads[it] > 0);
        let notes = reloaded.map(|&reg| SpillNote {
            span: self.spans[reg],
            reloads: reloads[reg],
            is_recomputed: self.constant(reg).is_some(),
        });
        notes.collect()
    }
}
