//! Parameters, calls and returns.
//!
//! The convention's registers appear only in copies right beside the call, the return or the
//! function's start. The allocators then need to know nothing of it but which registers are busy.

use super::Selector;
use crate::mir::{CallSite, Inst, Opcode, Reg, RegClass, RegSet, SlotKind, Symbol};
use crate::target::abi::{self, Place, Places};
use crate::target::class_of;
use sysyc_middle::ir::{FuncId, Value};

impl Selector<'_> {
    pub(super) fn receive_parameters(&mut self) {
        let mut places = Places::default();
        let mut incoming = None;
        let mut later = Vec::new();
        for &param in self.source.params() {
            let class = class_of(self.source.type_of(param));
            let place = places.next(class);
            if let Place::Register(reg) = place {
                self.function.parameters.insert(reg);
                self.regs[param] = self.copy_from(reg);
            }
            later.push((param, class, place));
        }
        for (param, class, place) in later {
            self.regs[param] = match place {
                Place::Register(reg) if reg.class() == class => continue,
                Place::Register(_) => self.emit_unary(Opcode::FmvWX, self.regs[param]),
                Place::Stack(offset) => {
                    let slots = &mut self.function.slots;
                    let slot = *incoming.get_or_insert_with(|| slots.push(SlotKind::Incoming));
                    let op = match class {
                        RegClass::Int => Opcode::Ld,
                        RegClass::Float => Opcode::Flw,
                    };
                    self.define(
                        Inst::immediate(op, Reg::ZERO, Reg::ZERO, offset as i64).in_slot(slot),
                    )
                }
            };
        }
    }

    fn copy_from(&mut self, physical: Reg) -> Reg {
        self.define(Inst::copy(physical, physical))
    }

    /// Gives the register of the result, or `zero` if there is none.
    pub(super) fn call(
        &mut self,
        callee: FuncId,
        arguments: &[Value],
        result: Option<RegClass>,
    ) -> Reg {
        let fixed = self
            .program
            .module
            .declaration(callee)
            .signature
            .params
            .len();
        let mut places = Places::default();
        let mut copies = Vec::new();
        for (position, &argument) in arguments.iter().enumerate() {
            let mut reg = self.reg(argument);
            if position >= fixed && reg.class() == RegClass::Float {
                let double = self.emit_unary(Opcode::FcvtDS, reg);
                reg = self.emit_unary(Opcode::FmvXD, double);
            }
            match places.next(reg.class()) {
                Place::Register(place) if place.class() == reg.class() => {
                    copies.push(Inst::copy(place, reg));
                }
                Place::Register(place) => {
                    copies.push(Inst::copy(place, self.emit_unary(Opcode::FmvXW, reg)));
                }
                Place::Stack(offset) => self.pass_on_stack(reg, offset, places.stack_bytes()),
            }
        }
        let site = CallSite {
            callee,
            arguments: copies.iter().map(|copy| copy.rd).collect::<RegSet>(),
            clobbers: abi::CALLER_SAVED,
            uses_stack: places.stack_bytes() > 0,
        };
        for copy in copies {
            self.emit(copy);
        }
        let result = result.map(abi::result_register);
        let symbol = Symbol::Call(self.function.calls.push(site));
        self.emit(Inst {
            symbol,
            ..Inst::new(Opcode::Call).with_result(result.unwrap_or(Reg::ZERO))
        });
        result.map_or(Reg::ZERO, |reg| self.copy_from(reg))
    }

    fn pass_on_stack(&mut self, reg: Reg, offset: u64, area_bytes: u64) {
        let slots = &mut self.function.slots;
        let slot = *(self.outgoing).get_or_insert_with(|| slots.push(SlotKind::Outgoing(0)));
        if let SlotKind::Outgoing(bytes) = &mut slots[slot] {
            *bytes = area_bytes.max(*bytes);
        }
        let op = match reg.class() {
            RegClass::Int => Opcode::Sd,
            RegClass::Float => Opcode::Fsw,
        };
        self.emit(Inst {
            imm: offset as i64,
            ..Inst::binary(op, Reg::ZERO, Reg::ZERO, reg).in_slot(slot)
        });
    }

    pub(super) fn ret(&mut self, value: Option<Value>) {
        let mut result = Reg::ZERO;
        if let Some(value) = value {
            let reg = self.reg(value);
            result = abi::result_register(reg.class());
            self.emit(Inst::copy(result, reg));
        }
        self.emit(Inst::unary(Opcode::Ret, Reg::ZERO, result));
    }
}
