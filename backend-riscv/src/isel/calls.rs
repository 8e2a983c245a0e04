//! Calls.
//!
//! The convention's registers appear only in copies right beside the call, the return or the
//! function's start. The allocators then need to know nothing of it but which registers are busy.

use super::Selector;
use super::address::Address;
use super::conversions::float_opcode;
use super::memory::store_opcode;
use crate::isa::Isa;
use crate::mir::{
    CallSite, Callee, Inst, Opcode, Reg, RegClass, RegSet, Regions, Slot, SlotKind, Symbol,
};
use crate::target::abi::{self, Place, Places};
use crate::target::class_of;
use sysyc_middle::ir::{FuncId, Intrinsic, Promise, Type, UnaryOp, Value, ValueDef};

/// The arguments of one call, as far as they have been placed.
struct Arguments {
    places: Places,
    /// These are emitted last, directly before the call.
    copies: Vec<Inst>,
}

impl Selector<'_> {
    /// Gives the register of the result, or `zero` if there is none.
    pub(super) fn call(&mut self, id: FuncId, values: &[Value], result: Option<Value>) -> Reg {
        let declaration = self.program.module.declaration(id);
        let signature = &declaration.signature;
        let (mut fixed, further) = values.split_at(signature.params.len());
        let mut arguments = Arguments::new(self.program.options.isa);
        let callee = match declaration.intrinsic {
            None => Callee::Function(id),
            Some(Intrinsic::Assembly) => Callee::Assembly(id),
            Some(Intrinsic::Call) => {
                let target = fixed.split_off_last().expect("it takes an address");
                self.aim_at(*target, &mut arguments)
            }
            Some(intrinsic) => return self.intrinsic(intrinsic, values, result),
        };
        for &value in &fixed[usize::from(signature.result_pair.is_some())..] {
            let reg = self.reg(value);
            self.pass(reg, self.source.type_of(value), &mut arguments);
        }
        for &value in further {
            let reg = self.further_argument(value);
            self.pass(reg, Type::I64, &mut arguments);
        }

        let pair = signature.result_pair;
        let pair_regs = pair.map(|it| abi::result_registers(it.map(|(ty, _)| class_of(ty))));
        let site = CallSite {
            second_result: pair_regs.map(|[_, second]| second),
            returns_twice: declaration.promises(Promise::ReturnsTwice),
            ..arguments.site(callee)
        };
        let class = signature
            .result
            .or(pair.map(|[(ty, _), _]| ty))
            .map(class_of);
        let first = self.emit_call(site, arguments.copies, class);
        if let Some((pair, second)) = pair.zip(site.second_result) {
            let pieces = [first, self.copy_from(second)];
            for ((ty, offset), piece) in pair.into_iter().zip(pieces) {
                let address = self.address(values[0]).plus(offset.into());
                self.store_to(store_opcode(ty), piece, address, Regions::all_objects());
            }
        }
        match (callee, signature.result) {
            // The text need not leave an `i32` sign-extended.
            (Callee::Assembly(_), Some(Type::I32)) => self.emit_immediate(Opcode::Addiw, first, 0),
            _ => first,
        }
    }

    /// A call that selection adds, on integers.
    pub(super) fn call_with(&mut self, callee: Callee, regs: &[Reg], has_result: bool) -> Reg {
        let mut arguments = Arguments::new(self.program.options.isa);
        for &reg in regs {
            self.pass(reg, Type::I64, &mut arguments);
        }
        let result = has_result.then_some(RegClass::Int);
        self.emit_call(arguments.site(callee), arguments.copies, result)
    }

    /// Such a call of the function that `address` leads to, which has a result.
    pub(super) fn call_address(&mut self, address: Value, regs: &[Reg]) -> Reg {
        let mut arguments = Arguments::new(self.program.options.isa);
        let callee = match self.source.def(address) {
            ValueDef::Function(id) => Callee::Function(id),
            _ => self.aim_at(address, &mut arguments),
        };
        for &reg in regs {
            self.pass(reg, Type::I64, &mut arguments);
        }
        self.emit_call(
            arguments.site(callee),
            arguments.copies,
            Some(RegClass::Int),
        )
    }

    fn aim_at(&mut self, address: Value, arguments: &mut Arguments) -> Callee {
        arguments
            .copies
            .push(Inst::copy(Reg::TARGET, self.reg(address)));
        Callee::Indirect
    }

    /// An argument that has no parameter travels in an integer register, and a float as a double.
    fn further_argument(&mut self, value: Value) -> Reg {
        let mut reg = self.reg(value);
        if self.source.type_of(value) == Type::F32 {
            reg = self.emit_unary(Opcode::FcvtDS, reg);
        }
        match reg.class() {
            RegClass::Float => self.emit_unary(Opcode::FmvXD, reg),
            RegClass::Int => reg,
        }
    }

    fn pass(&mut self, mut reg: Reg, ty: Type, arguments: &mut Arguments) {
        match arguments.places.next(reg.class()) {
            Place::Register(place) => {
                if place.class() != reg.class() {
                    reg = self.emit_unary(float_opcode(UnaryOp::FloatBits, ty, Type::I64), reg);
                }
                arguments.copies.push(Inst::copy(place, reg));
            }
            Place::Stack(offset) => {
                let slot = self.reserve_outgoing(arguments.places.stack_bytes());
                let op = if ty.is_float() {
                    store_opcode(ty)
                } else {
                    Opcode::Sd
                };
                self.store_to(
                    op,
                    reg,
                    Address::of_slot(slot).plus(offset as i64),
                    Regions::FRAME,
                );
            }
        }
    }

    /// The slot for arguments on the stack, which has at least `least` bytes from now on.
    pub(super) fn reserve_outgoing(&mut self, least: u64) -> Slot {
        let slots = &mut self.function.slots;
        let slot = *(self.outgoing).get_or_insert_with(|| slots.push(SlotKind::Outgoing(0)));
        if let SlotKind::Outgoing(bytes) = &mut slots[slot] {
            *bytes = least.max(*bytes);
        }
        slot
    }

    fn emit_call(&mut self, site: CallSite, copies: Vec<Inst>, result: Option<RegClass>) -> Reg {
        for copy in copies {
            self.emit(copy);
        }
        let result = result.map(|class| match site.callee {
            Callee::Assembly(_) => abi::assembly_result_register(class),
            _ => abi::result_register(class),
        });
        let symbol = Symbol::Call(self.function.calls.push(site));
        self.emit(Inst {
            symbol,
            ..Inst::new(Opcode::Call).with_result(result.unwrap_or(Reg::ZERO))
        });
        result.map_or(Reg::ZERO, |reg| self.copy_from(reg))
    }

    pub(super) fn copy_from(&mut self, physical: Reg) -> Reg {
        self.define(Inst::copy(physical, physical))
    }
}

impl Arguments {
    fn new(isa: Isa) -> Arguments {
        Arguments {
            places: Places::new(isa),
            copies: Vec::new(),
        }
    }

    fn site(&self, callee: Callee) -> CallSite {
        CallSite {
            callee,
            arguments: self.copies.iter().map(|copy| copy.rd).collect::<RegSet>(),
            clobbers: match callee {
                Callee::Sequence(sequence) => sequence.clobbers(),
                _ => abi::CALLER_SAVED,
            },
            second_result: None,
            uses_stack: self.places.stack_bytes() > 0,
            returns_twice: false,
        }
    }
}
