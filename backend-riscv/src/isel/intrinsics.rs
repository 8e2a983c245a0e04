//! The intrinsics, but for the two that are calls.

use super::Selector;
use super::control::Destination;
use crate::mir::{Callee, Inst, Opcode, Reg, RegClass, Regions, Sequence};
use crate::target::abi::{self, STACK_ALIGNMENT};
use sysyc_middle::ir::{InstData, Intrinsic, Type, Value};

/// How often an allocation is expected to find its region full.
const REFILL_CHANCE: f32 = 0.005;

impl Selector<'_> {
    /// Gives the register of the result, or `zero` if there is none.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Value],
        result: Option<Value>,
    ) -> Reg {
        use {Intrinsic as I, Opcode::*};
        let is_word = result.is_some_and(|it| self.source.type_of(it) == Type::I32);
        let sized = |word, double| if is_word { word } else { double };
        let sequence = match (intrinsic, arguments, result) {
            (I::VolatileLoad, &[address], Some(result)) => {
                return self.load(result, address, Regions::VOLATILE);
            }
            (I::AtomicLoad, ..) => return self.between_fences(I::VolatileLoad, arguments, result),
            (I::AtomicStore, ..) => {
                return self.between_fences(I::VolatileStore, arguments, result);
            }
            (I::VaStart, ..) => {
                return self.address_reg(self.further_arguments.expect("the function is variadic"));
            }
            (I::StackAllocate, &[bytes], _) => return self.allocate(bytes),
            (I::ThreadLocal, &[global], _) => return self.thread_local(global),
            (I::VolatileStore, &[value, address], _) => {
                self.store(value, address, Regions::VOLATILE);
                return Reg::ZERO;
            }
            (I::Copy | I::CopyApart | I::Fill, ..) => {
                let library = &self.program.library;
                let function = match intrinsic {
                    I::Copy => library.memmove,
                    I::CopyApart => library.memcpy,
                    _ => library.memset,
                };
                return self.call_on_values(Callee::Function(function), &arguments[..3], false);
            }
            (I::Allocate, &[bytes, region, refill, note], _) => {
                return self.bump(bytes, region, refill, note);
            }
            (I::SystemCall, &[number, ref rest @ ..], _) => return self.system_call(number, rest),
            (I::StackPointer, ..) => return self.emit_immediate(Addi, Reg::SP, 0),
            (I::ThreadPointer, ..) => {
                return self.call_with(
                    Callee::Sequence(Sequence::AddThreadPointer),
                    &[Reg::ZERO],
                    true,
                );
            }
            (I::SpillRegisters, ..) => {
                // Such a function keeps its frame from its start to its end.
                self.function.has_frame_pointer = true;
                Sequence::SpillRegisters
            }
            (I::Unreachable, ..) => return Reg::ZERO,
            (I::Trap, ..) => Sequence::Plain(Ebreak),
            (I::Fence, ..) => Sequence::Plain(Fence),
            (I::StackSave, ..) => Sequence::ReadStackPointer,
            (I::StackRestore, ..) => {
                self.function.has_frame_pointer = true;
                Sequence::WriteStackPointer
            }
            (I::AtomicSwap, ..) => Sequence::Update(sized(AmoswapW, AmoswapD)),
            (I::AtomicAdd, ..) => Sequence::Update(sized(AmoaddW, AmoaddD)),
            (I::AtomicAnd, ..) => Sequence::Update(sized(AmoandW, AmoandD)),
            (I::AtomicOr, ..) => Sequence::Update(sized(AmoorW, AmoorD)),
            (I::AtomicXor, ..) => Sequence::Update(sized(AmoxorW, AmoxorD)),
            (I::AtomicCompareSwap, ..) => Sequence::CompareSwap {
                load: sized(LrW, LrD),
                store: sized(ScW, ScD),
            },
            _ => unreachable!("no rule selects `{intrinsic}`"),
        };
        self.call_on_values(Callee::Sequence(sequence), arguments, result.is_some())
    }

    fn call_on_values(&mut self, callee: Callee, arguments: &[Value], has_result: bool) -> Reg {
        let regs: Vec<Reg> = arguments.iter().map(|&it| self.reg(it)).collect();
        self.call_with(callee, &regs, has_result)
    }

    fn between_fences(
        &mut self,
        access: Intrinsic,
        arguments: &[Value],
        result: Option<Value>,
    ) -> Reg {
        self.intrinsic(Intrinsic::Fence, &[], None);
        let reg = self.intrinsic(access, arguments, result);
        self.intrinsic(Intrinsic::Fence, &[], None);
        reg
    }

    fn allocate(&mut self, bytes: Value) -> Reg {
        // Every allocation leaves room below itself for the stack arguments of any call.
        let room = *self.room_for_arguments.get_or_insert_with(|| {
            let counts = self
                .source
                .all_insts()
                .map(|it| match self.source.data(it) {
                    InstData::Call { arguments, .. } => arguments.len(),
                    _ => 0,
                });
            abi::max_stack_bytes(counts.max().unwrap_or(0))
        });
        self.reserve_outgoing(room);
        self.function.has_frame_pointer = true;
        let (bytes, alignment) = (self.reg(bytes), STACK_ALIGNMENT as i64);
        let padded = self.with_number(Opcode::Add, bytes, alignment - 1);
        let rounded = self.with_number(Opcode::And, padded, -alignment);
        let bottom = self.call_with(Callee::Sequence(Sequence::GrowStack), &[rounded], true);
        self.with_number(Opcode::Add, bottom, room as i64)
    }

    /// Takes `bytes` from `region`, or else calls `refill`. The middle never sees this sum, so it cannot
    /// reckon one object's address from another's, which would hide it from the collector.
    fn bump(&mut self, bytes: Value, region: Value, refill: Value, note: Value) -> Reg {
        let (region, anything) = (self.address(region), Regions::all_objects());
        let object = self.load_from(Opcode::Ld, region, anything);
        let end = self.load_from(Opcode::Ld, region.plus(abi::WORD_BYTES as i64), anything);
        let next = match self.number(bytes) {
            Some(bytes) => self.with_number(Opcode::Add, object, bytes),
            None => {
                let bytes = self.reg(bytes);
                self.emit_binary(Opcode::Add, object, bytes)
            }
        };
        let frequency = self.function.blocks[self.current].frequency;
        let [fits, is_full, after] = [1.0 - REFILL_CHANCE, REFILL_CHANCE, 1.0]
            .map(|share| self.function.add_block(frequency * share));
        let sides = [is_full, fits].map(|it| Destination::Block(it, None));
        self.two_way(Inst::branch(Opcode::Bltu, end, next), REFILL_CHANCE, sides);

        self.current = fits;
        self.store_to(Opcode::Sd, next, region, anything);
        self.jump(Destination::Block(after, Some(object)));

        self.current = is_full;
        let arguments = [bytes, note].map(|it| self.reg(it));
        let refilled = self.call_address(refill, &arguments);
        self.jump(Destination::Block(after, Some(refilled)));

        self.current = after;
        self.add_phi(after, RegClass::Int)
    }

    fn system_call(&mut self, number: Value, arguments: &[Value]) -> Reg {
        let callee = Callee::Sequence(Sequence::SystemCall);
        if self.program.options.venus {
            let regs: Vec<Reg> = [number]
                .iter()
                .chain(arguments)
                .map(|&it| self.reg(it))
                .collect();
            return self.call_with(callee, &regs, true);
        }
        // For Linux the number goes in the last of the argument registers.
        let mut regs = [Reg::ZERO; 8];
        for (reg, &argument) in regs.iter_mut().zip(arguments) {
            *reg = self.reg(argument);
        }
        regs[7] = self.reg(number);
        self.call_with(callee, &regs, true)
    }

    fn thread_local(&mut self, global: Value) -> Reg {
        // A shared library may be loaded late, when a variable is at no fixed distance from `tp`.
        let (op, callee) = match self.program.options.position_independent {
            true => (
                Opcode::LaTlsGd,
                Callee::Function(self.program.library.tls_get_addr),
            ),
            false => (
                Opcode::LaTlsIe,
                Callee::Sequence(Sequence::AddThreadPointer),
            ),
        };
        let symbol = self.source.as_symbol(global).expect("it takes a global");
        let key = self.linked_constant(op, symbol);
        self.call_with(callee, &[key], true)
    }
}
