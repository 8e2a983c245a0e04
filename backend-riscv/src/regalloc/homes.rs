//! Where a value is kept while it has no register: in a stack slot, or nowhere if it is a constant.

use crate::mir::{Function, Inst, Reg, RegMap, Slot, SlotKind};
use crate::target::encoding::constant_cost;
use sysyc_middle::ir::Span;

#[derive(Clone, Copy, Default)]
enum Home {
    #[default]
    Undefined,
    /// The register's only definition is the constant with this index.
    Constant(u32),
    Variable(Option<Slot>),
}

/// What is known of one of the registers that allocation started with.
#[derive(Clone, Copy, Default)]
struct Variable {
    home: Home,
    span: Span,
    is_reloaded: bool,
}

/// A value that had to leave the registers, for a remark.
pub(crate) struct SpillNote {
    /// Where the value is first defined.
    pub(crate) span: Span,
    pub(crate) is_recomputed: bool,
}

/// The home of every virtual register.
pub(super) struct Homes {
    variables: RegMap<Variable>,
    /// For a register that was split from another, the one that allocation started with.
    originals: RegMap<Option<Reg>>,
    /// Each with the number of instructions that it takes.
    constants: Vec<(Inst, u32)>,
}

impl Homes {
    pub(super) fn new(function: &Function) -> Homes {
        let mut this = Homes {
            variables: function.reg_map(),
            originals: RegMap::new(0),
            constants: Vec::new(),
        };
        for inst in function.insts().filter(|inst| inst.rd.is_virtual()) {
            let variable = &mut this.variables[inst.rd];
            variable.home = match variable.home {
                Home::Undefined if inst.is_constant() => {
                    this.constants.push((*inst, constant_cost(inst)));
                    Home::Constant(this.constants.len() as u32 - 1)
                }
                _ => Home::Variable(None),
            };
            if !variable.span.is_known() {
                variable.span = inst.span;
            }
        }
        this
    }

    fn original(&self, reg: Reg) -> Reg {
        self.originals[reg].unwrap_or(reg)
    }

    /// Gives `piece`, which was split from `whole`, the same home.
    pub(super) fn share(&mut self, piece: Reg, whole: Reg) {
        self.originals[piece] = Some(self.original(whole));
    }

    /// The number of instructions that compute `reg`, if it is a constant.
    pub(super) fn constant_cost(&self, reg: Reg) -> Option<u32> {
        self.constant(reg).map(|&(_, cost)| cost)
    }

    pub(super) fn is_constant(&self, reg: Reg) -> bool {
        self.constant(reg).is_some()
    }

    fn constant(&self, reg: Reg) -> Option<&(Inst, u32)> {
        match self.variables[self.original(reg)].home {
            Home::Constant(index) => Some(&self.constants[index as usize]),
            _ => None,
        }
    }

    /// The slot of `reg`, which it has once it has been reloaded.
    pub(super) fn slot(&self, reg: Reg) -> Option<Slot> {
        match self.variables[self.original(reg)].home {
            Home::Variable(slot) => slot,
            _ => None,
        }
    }

    /// Whether the result of `inst` is in its home already.
    pub(super) fn holds_result_of(&self, inst: &Inst) -> bool {
        let is_reload = inst.slot().is_some() && inst.slot() == self.slot(inst.rd);
        is_reload || self.is_constant(inst.rd)
    }

    /// The instruction that brings the value of `reg` back, into `target`.
    pub(super) fn reload(&mut self, function: &mut Function, reg: Reg, target: Reg) -> Inst {
        let original = self.original(reg);
        self.variables[original].is_reloaded = true;
        if let Some((constant, _)) = self.constant(reg) {
            return constant.with_result(target).at(Span::default());
        }
        let slot = (self.slot(reg)).unwrap_or_else(|| function.slots.push(SlotKind::Spill));
        self.variables[original].home = Home::Variable(Some(slot));
        Inst::reload(target, slot)
    }

    /// A note for each value that was reloaded.
    pub(super) fn notes(&self, function: &Function) -> Vec<SpillNote> {
        let regs = function.virtual_regs().iter();
        let reloaded = regs.filter(|&&reg| self.variables[reg].is_reloaded);
        let notes = reloaded.map(|&reg| SpillNote {
            span: self.variables[reg].span,
            is_recomputed: self.is_constant(reg),
        });
        notes.collect()
    }
}
