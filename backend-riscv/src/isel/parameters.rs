//! What a function is given, and what it gives back.

use super::Selector;
use super::address::Address;
use super::conversions::float_opcode;
use super::memory::load_opcode;
use crate::mir::{Inst, Opcode, Reg, Regions, SlotKind};
use crate::target::abi::{self, Place, Places, WORD_BYTES};
use crate::target::class_of;
use sysyc_middle::ir::{Signature, Type, UnaryOp, Value};

/// Room for a result that is returned in two registers.
const PAIR_BYTES: u64 = 2 * WORD_BYTES;

impl<'a> Selector<'a> {
    fn signature(&self) -> &'a Signature {
        &self.program.module.declaration(self.function.id).signature
    }

    pub(super) fn receive_parameters(&mut self) {
        let (signature, mut places) = (self.signature(), Places::new(self.program.options.isa));
        let (own, passed) =
            (self.source.params()).split_at(usize::from(signature.result_pair.is_some()));
        let mut later = Vec::new();
        for &param in passed {
            let place = places.next(class_of(self.source.type_of(param)));
            if let Place::Register(reg) = place {
                self.regs[param] = self.receive(reg);
            }
            later.push((param, place));
        }
        let spare = places.spare_registers().filter(|_| signature.variadic);
        let spare: Vec<Reg> = spare.map(|reg| self.receive(reg)).collect();

        let saved_bytes = WORD_BYTES * spare.len() as u64;
        let needs_slot = signature.variadic || places.stack_bytes() > 0;
        let incoming =
            needs_slot.then(|| self.function.slots.push(SlotKind::Incoming(saved_bytes)));
        let at = |offset| Address::of_slot(incoming.expect("some are on the stack")).plus(offset);
        for (param, place) in later {
            let ty = self.source.type_of(param);
            self.regs[param] = match place {
                Place::Register(reg) if reg.class() == class_of(ty) => continue,
                Place::Register(_) => self.emit_unary(
                    float_opcode(UnaryOp::FloatBits, Type::I64, ty),
                    self.regs[param],
                ),
                Place::Stack(offset) => {
                    let op = if ty.is_float() {
                        load_opcode(ty)
                    } else {
                        Opcode::Ld
                    };
                    self.load_from(op, at(offset as i64), Regions::FRAME)
                }
            };
        }
        if signature.variadic {
            // The spare registers go just below the stack arguments, so that all lie in one row.
            let first = at(places.stack_bytes() as i64 - saved_bytes as i64);
            for (offset, reg) in (0..).step_by(WORD_BYTES as usize).zip(spare) {
                self.store_to(Opcode::Sd, reg, first.plus(offset), Regions::all_objects());
            }
            self.further_arguments = Some(first);
        }
        if let [result] = *own {
            let slot = self.function.slots.push(SlotKind::Object(PAIR_BYTES));
            self.regs[result] = self.define_address(result, Address::of_slot(slot));
        }
    }

    fn receive(&mut self, physical: Reg) -> Reg {
        self.function.parameters.insert(physical);
        self.copy_from(physical)
    }

    pub(super) fn ret(&mut self, value: Option<Value>) {
        let mut results = [Reg::ZERO; 2];
        if let Some(value) = value {
            let reg = self.reg(value);
            results[0] = abi::result_register(reg.class());
            self.emit(Inst::copy(results[0], reg));
        } else if let Some(pair) = self.signature().result_pair {
            let start = self.address(self.source.params()[0]);
            let pieces = pair.map(|(ty, offset)| {
                self.load_from(
                    load_opcode(ty),
                    start.plus(offset.into()),
                    Regions::all_objects(),
                )
            });
            results = abi::result_registers(pieces.map(Reg::class));
            for (result, piece) in results.into_iter().zip(pieces) {
                self.emit(Inst::copy(result, piece));
            }
        }
        self.emit(Inst::binary(Opcode::Ret, Reg::ZERO, results[0], results[1]));
    }
}
