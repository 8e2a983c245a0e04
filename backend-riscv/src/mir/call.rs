//! Calls, and the fixed sequences of instructions that the passes take for calls.
//!
//! An atomic operation or a move of the stack pointer must stay whole and in its place, with no spill
//! inside it. A call has just those properties, so each is a call whose callee is written in line at
//! the very end. It takes its operands in the argument registers, and changes few others.

use super::{Inst, Opcode, Reg, RegSet};
use smallvec::{SmallVec, smallvec};
use sysyc_middle::ir::FuncId;

/// The integer registers but for `zero`, `sp`, `gp` and `tp`.
const GENERAL_REGISTERS: u32 = 0xffff_ffe2;

/// One call, with the registers that it reads and writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CallSite {
    pub(crate) callee: Callee,
    pub(crate) arguments: RegSet,
    pub(crate) clobbers: RegSet,
    /// The register of a second result. That of the first is the instruction's own.
    pub(crate) second_result: Option<Reg>,
    /// Whether some arguments are on the stack.
    pub(crate) uses_stack: bool,
    /// Whether control can come back from it again, after later code has run.
    pub(crate) returns_twice: bool,
}

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Function(FuncId),
    /// The function whose address is in [`Reg::TARGET`].
    Indirect,
    Sequence(Sequence),
    /// The text of this declaration.
    Assembly(FuncId),
}

/// A few instructions that stand in place of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sequence {
    /// One instruction without operands.
    Plain(Opcode),
    /// An atomic update of the address in `a0` by `a1`, which gives the old value.
    Update(Opcode),
    /// Stores `a2` at the address in `a0` if `a1` is there, and gives the old value.
    CompareSwap {
        load: Opcode,
        store: Opcode,
    },
    /// Adds the thread pointer to `a0`.
    AddThreadPointer,
    /// Lowers the stack pointer by `a0`, and gives it.
    GrowStack,
    ReadStackPointer,
    WriteStackPointer,
    /// Reads the stack pointer, and is taken to change every register, which makes the frames save them.
    SpillRegisters,
    /// Calls the operating system, which leaves its result in `a0`.
    SystemCall,
}

impl Sequence {
    fn insts(self) -> SmallVec<[Inst; 5]> {
        let [a0, a1, a2] = [10, 11, 12].map(Reg::physical);
        let (old, failed) = (Reg::TARGET, Reg::SCRATCH);
        let skip = |rs1, rs2, imm| Inst {
            imm,
            ..Inst::branch(Opcode::Bne, rs1, rs2)
        };
        match self {
            Sequence::Plain(op) => smallvec![Inst::new(op)],
            Sequence::Update(op) => smallvec![Inst::binary(op, a0, a0, a1)],
            // The first four have no compressed form in these registers, so the distances hold.
            Sequence::CompareSwap { load, store } => smallvec![
                Inst::unary(load, old, a0),
                skip(old, a1, 12),
                Inst::binary(store, failed, a0, a2),
                skip(failed, Reg::ZERO, -12),
                Inst::copy(a0, old),
            ],
            Sequence::AddThreadPointer => smallvec![Inst::binary(Opcode::Add, a0, a0, Reg::TP)],
            Sequence::GrowStack => smallvec![
                Inst::binary(Opcode::Sub, Reg::SP, Reg::SP, a0),
                Inst::copy(a0, Reg::SP),
            ],
            Sequence::ReadStackPointer | Sequence::SpillRegisters => {
                smallvec![Inst::copy(a0, Reg::SP)]
            }
            Sequence::SystemCall => smallvec![Inst::new(Opcode::Ecall)],
            Sequence::WriteStackPointer => smallvec![Inst::copy(Reg::SP, a0)],
        }
    }

    /// The registers that it writes. The frame sees to the stack pointer.
    pub(crate) fn clobbers(self) -> RegSet {
        let written: RegSet = self.insts().iter().filter_map(Inst::def).collect();
        match self {
            // The frame pointer is saved as such.
            Sequence::SpillRegisters => {
                RegSet::from_masks(GENERAL_REGISTERS, u32::MAX) - RegSet::of(Reg::FP)
            }
            Sequence::SystemCall => RegSet::of(Reg::physical(10)),
            _ => written - RegSet::of(Reg::SP),
        }
    }
}

impl Callee {
    /// The instructions that `call` stands for, unless it names a function or is text. A branch among them has
    /// its distance in `imm`.
    pub(crate) fn expansion(self, call: Opcode) -> Option<SmallVec<[Inst; 5]>> {
        let jump = match call {
            Opcode::TailCall => Opcode::JumpTable,
            _ => Opcode::Jalr,
        };
        match self {
            Callee::Function(_) | Callee::Assembly(_) => None,
            Callee::Indirect => Some(smallvec![Inst::unary(jump, Reg::ZERO, Reg::TARGET)]),
            Callee::Sequence(sequence) => Some(sequence.insts()),
        }
    }

    /// Whether it is a function, which returns to the address in `ra`.
    pub(crate) fn is_function(self) -> bool {
        matches!(self, Callee::Function(_) | Callee::Indirect)
    }
}
