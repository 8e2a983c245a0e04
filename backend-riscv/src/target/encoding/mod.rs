//! The bits of one instruction, and how long instructions are.
//!
//! `word` has the four-byte forms and `compress` the two-byte ones. This file tells the passes which
//! instructions compress, and what a constant expands to.

mod compress;
mod word;

pub(crate) use compress::{COMPACT, SHORT_NOP, compress};
pub(crate) use word::{NOP, auipc, word};

use super::FETCH_BYTES;
use crate::isa::Isa;
use crate::mir::{Inst, Opcode, Reg, Symbol, fits_immediate, split_offset};
use smallvec::{SmallVec, smallvec};

/// What the registers of an instruction must be for it to have a two-byte form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Compression {
    /// The result must be the first operand, or either one if they commute.
    pub(crate) tied: bool,
    /// Every register must be [`COMPACT`].
    pub(crate) compact: bool,
}

/// The condition on which `inst` compresses, if its opcode and immediate allow that at all.
/// A branch is taken to be near enough. This guides the choice of registers; the encoder decides.
pub(crate) fn compression(inst: &Inst) -> Option<Compression> {
    use Opcode::*;
    let is_small = (-32..32).contains(&inst.imm);
    let is_scaled = |scale: i64, steps: i64| {
        inst.symbol == Symbol::None
            && inst.imm % scale == 0
            && (0..scale * steps).contains(&inst.imm)
    };
    let is_on_stack = inst.rs1 == Reg::SP;
    let (tied, compact) = match inst.op {
        Mv | Jump | JumpTable | Ret => (false, false),
        Li if is_small => (false, false),
        Lui if !(32..0xfffe0).contains(&inst.imm) => (false, false),
        Addi if is_small && inst.rs1 == Reg::ZERO => (false, false),
        Addi if inst.rd == Reg::SP && (-512..512).contains(&inst.imm) => (true, false),
        Addi | Addiw if is_small => (true, false),
        Add | Slli => (true, false),
        Andi if is_small => (true, true),
        Srli | Srai => (true, true),
        Sub | Subw | Addw | And | Or | Xor if inst.uses().count() == 2 => (true, true),
        Lw | Sw if is_on_stack && is_scaled(4, 64) => (false, false),
        Ld | Sd | Fld | Fsd if is_on_stack && is_scaled(8, 64) => (false, false),
        Sw | Sd if inst.rs2 == Reg::ZERO => return None,
        Lw | Sw if is_scaled(4, 32) => (false, true),
        Ld | Sd | Fld | Fsd if is_scaled(8, 32) => (false, true),
        Beq | Bne if inst.rs2 == Reg::ZERO => (false, true),
        _ => return None,
    };
    Some(Compression { tied, compact })
}

/// Whether `inst`, whose registers are physical, has a two-byte form on RV64.
pub(crate) fn compresses(inst: &Inst) -> bool {
    !matches!(inst.op, Opcode::Flw | Opcode::Fsw) && compress(inst).is_some()
}

/// The bytes of `inst`, which is one instruction with all its operands.
pub(crate) fn bytes(inst: &Inst, isa: Isa) -> u64 {
    let is_short = match isa.is_rv32() {
        true => compress(inst).is_some(),
        false => compresses(inst),
    };
    if isa.c && is_short { 2 } else { 4 }
}

/// The most that an alignment takes. An object holds this much, and the linker drops the excess.
pub(crate) fn max_padding(isa: Isa) -> u64 {
    FETCH_BYTES - isa.instruction_alignment()
}

/// The most bytes that a finished instruction can take.
pub(crate) fn max_bytes(inst: &Inst, isa: Isa) -> u64 {
    match inst.op {
        Opcode::FarJump => 8,
        Opcode::JumpTable | Opcode::Ret => isa.instruction_alignment(),
        op if op.is_terminator() && op != Opcode::TailCall => 4,
        // An `auipc` comes first.
        _ if inst.symbol != Symbol::None => 8,
        _ => bytes(inst, isa),
    }
}

/// The instructions that put `value` in `rd`.
pub(crate) fn integer_sequence(rd: Reg, value: i64) -> SmallVec<[Inst; 4]> {
    if fits_immediate(value) {
        return smallvec![Inst::li(rd, value)];
    }
    let step = |op, imm| Inst::immediate(op, rd, rd, imm);
    let (high, low) = split_offset(value);
    let mut sequence;
    if i32::try_from(value).is_ok() {
        let upper = Inst::immediate(Opcode::Lui, rd, Reg::ZERO, high >> 12 & 0xfffff);
        sequence = smallvec![upper];
        sequence.extend((low != 0).then(|| step(Opcode::Addiw, low)));
    } else {
        let zeros = high.trailing_zeros();
        // `lui` gives twelve zeros for nothing.
        let fits_lui =
            !fits_immediate(high >> zeros) && i32::try_from(high >> (zeros - 12)).is_ok();
        let shift = if fits_lui { zeros - 12 } else { zeros };
        sequence = integer_sequence(rd, high >> shift);
        sequence.push(step(Opcode::Slli, shift.into()));
        sequence.extend((low != 0).then(|| step(Opcode::Addi, low)));
    }
    sequence
}

/// The instructions that put `value` in `rd`, where the scratch register is free to help.
pub(crate) fn shortest_sequence(rd: Reg, value: i64) -> SmallVec<[Inst; 4]> {
    let (plain, low) = (integer_sequence(rd, value), i64::from(value as i32));
    // Masks and reciprocals often have two like halves.
    if plain.len() <= 4 || rd == Reg::SCRATCH || (low << 32).wrapping_add(low) != value {
        return plain;
    }
    let mut sequence = integer_sequence(rd, low);
    sequence.push(Inst::immediate(Opcode::Slli, Reg::SCRATCH, rd, 32));
    sequence.push(Inst::binary(Opcode::Add, rd, rd, Reg::SCRATCH));
    sequence
}

/// The number of instructions that put `value` in an ordinary register.
pub(crate) fn integer_cost(value: i64) -> u32 {
    shortest_sequence(Reg::TARGET, value).len() as u32
}

/// The number of instructions that run to compute a constant.
pub(crate) fn constant_cost(inst: &Inst) -> u32 {
    let integer = |value| integer_sequence(Reg::SCRATCH, value).len() as u32;
    match (inst.op, inst.symbol) {
        (Opcode::Li, _) => integer_cost(inst.imm),
        (Opcode::Fli | Opcode::FliD, _) if inst.imm == 0 => 1,
        (Opcode::Fli | Opcode::FliD, _) => integer(inst.imm) + 1,
        (_, Symbol::Slot(_)) => 1,
        _ => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(sequence: &[Inst]) -> i64 {
        sequence.iter().fold(0, |value, inst| match inst.op {
            Opcode::Lui => i64::from((inst.imm << 12) as i32),
            Opcode::Slli => value << inst.imm,
            _ if !fits_immediate(inst.imm) => panic!("{inst:?} cannot be encoded"),
            Opcode::Li => inst.imm,
            Opcode::Addi => value.wrapping_add(inst.imm),
            Opcode::Addiw => i64::from((value + inst.imm) as i32),
            op => panic!("{op:?} is unexpected"),
        })
    }

    #[test]
    fn sequences_build_their_value() {
        let mut random = fastrand::Rng::with_seed(1);
        let near_powers = (0..64).flat_map(|bit| {
            [-2049, -2048, -1, 0, 1, 2047, 2048].map(|it| (1i64 << bit).wrapping_add(it))
        });
        let others = (0..10_000).map(|_| random.i64(..) >> random.u32(..64) << random.u32(..32));
        for value in near_powers.chain(others) {
            for value in [value, value.wrapping_neg()] {
                assert_eq!(run(&integer_sequence(Reg::SCRATCH, value)), value);
            }
        }
    }
}
