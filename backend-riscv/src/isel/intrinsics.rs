//! The intrinsics, but for the two that are calls.

use super::Selector;
use super::address::{Address, Base};
use super::memory::{load_opcode, store_opcode};
use crate::mir::{Callee, Opcode, Reg, Regions, Sequence};
use crate::target::abi::{self, STACK_ALIGNMENT};
use sysyc_middle::ir::{InstData, Intrinsic, Type, Value};

/// The most stores that copy or fill memory in line. A copy holds all that it moves in registers.
const MAX_PIECES: usize = 8;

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
            (I::VolatileStore | I::Copy | I::Fill, ..) => {
                match *arguments {
                    [value, address] => self.store(value, address, Regions::VOLATILE),
                    [to, from, bytes] if intrinsic == I::Copy => self.copy(to, from, bytes),
                    [to, byte, bytes] => self.fill(to, byte, bytes),
                    _ => unreachable!("`{intrinsic}` takes other arguments"),
                }
                return Reg::ZERO;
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

    fn copy(&mut self, to: Value, from: Value, bytes: Value) {
        let [target, source] = [to, from].map(|it| self.address(it));
        let Some(pieces) = self.pieces(bytes, &[target, source]) else {
            let memmove = Callee::Function(self.program.library.memmove);
            self.call_on_values(memmove, &[to, from, bytes], false);
            return;
        };
        // All is read before any is written, since the two may overlap.
        let regions = Regions::all_objects();
        let loads = pieces
            .iter()
            .map(|&(ty, at)| self.load_from(load_opcode(ty), source.plus(at), regions));
        for (reg, (ty, at)) in Vec::from_iter(loads).into_iter().zip(pieces) {
            self.store_to(store_opcode(ty), reg, target.plus(at), regions);
        }
    }

    fn fill(&mut self, to: Value, byte: Value, bytes: Value) {
        let target = self.address(to);
        let Some((pieces, byte)) = self.pieces(bytes, &[target]).zip(self.number(byte)) else {
            let memset = Callee::Function(self.program.library.memset);
            self.call_on_values(memset, &[to, byte, bytes], false);
            return;
        };
        let pattern = self.integer(i64::from_ne_bytes([byte as u8; 8]));
        for (ty, at) in pieces {
            self.store_to(
                store_opcode(ty),
                pattern,
                target.plus(at),
                Regions::all_objects(),
            );
        }
    }

    /// The types and offsets of a few accesses that cover `bytes`, and are aligned at each of `starts`.
    fn pieces(&self, bytes: Value, starts: &[Address]) -> Option<Vec<(Type, i64)>> {
        let bytes = self.number(bytes).filter(|&it| it >= 0)?;
        let (mut pieces, mut at) = (Vec::new(), 0);
        while at < bytes && pieces.len() < MAX_PIECES {
            let fits = |ty: &Type| {
                let width = i64::from(ty.bytes());
                let is_aligned = |it: &Address| {
                    matches!(it.base, Base::Symbol(_)) && it.plus(at).offset % width == 0
                };
                width <= bytes - at && starts.iter().all(is_aligned)
            };
            let ty = [Type::I64, Type::I32, Type::I16]
                .into_iter()
                .find(fits)
                .unwrap_or(Type::I8);
            pieces.push((ty, at));
            at += i64::from(ty.bytes());
        }
        (at == bytes).then_some(pieces)
    }
}
