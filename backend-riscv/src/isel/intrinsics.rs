//! The intrinsics, but for the two that are calls.

use super::Selector;
use crate::mir::{Callee, Opcode, Reg, Regions, Sequence};
use crate::target::abi::{self, STACK_ALIGNMENT};
use sysyc_middle::ir::{InstData, Intrinsic, Type, Value};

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
