//! The four-byte form of an instruction: its opcode's fixed bits, with its operands filled in.

use crate::mir::{Format, Inst, Opcode, Reg, Second, Symbol, VectorFormat, VectorReg};

pub(super) const NOP: u32 = 0x13;
pub(super) const ECALL: u32 = 0x73;
const AUIPC: u32 = 0x17;

pub(super) fn number(reg: Reg) -> u32 {
    debug_assert!(reg.is_physical());
    reg.index() as u32 % 32
}

/// Scatters an immediate. Each piece is its bits from `high` down to `low`, and where they go.
pub(super) fn scatter(imm: i64, pieces: &[(u32, u32, u32)]) -> u32 {
    let piece = |&(high, low, place): &(u32, u32, u32)| {
        ((imm >> low) as u32 & ((1 << (high - low + 1)) - 1)) << place
    };
    pieces.iter().map(piece).sum()
}

/// Encodes `inst`, ignoring any symbol that names a place. A branch or a jump has its distance in `imm`, and one that
/// needs an `auipc` is the `jalr` after it.
pub(super) fn word(inst: &Inst) -> u32 {
    let (rd, rs1, rs2) = (
        number(inst.rd) << 7,
        number(inst.rs1) << 15,
        number(inst.rs2) << 20,
    );
    let imm = |pieces: &[_]| scatter(inst.imm, pieces);
    let operands = match (inst.op, inst.op.format()) {
        (Opcode::Fneg | Opcode::Fmv, _) => rd | rs1 | number(inst.rs1) << 20,
        (Opcode::Lui, _) => rd | imm(&[(19, 0, 12)]),
        (Opcode::Jump, _) => rd | imm(&[(20, 20, 31), (10, 1, 21), (11, 11, 20), (19, 12, 12)]),
        (Opcode::JumpTable, _) => rs1,
        (Opcode::Ret, _) => 0,
        (_, Format::Vector(format)) => vector_fields(inst, format),
        (_, Format::Binary(..)) => rd | rs1 | rs2,
        (_, Format::Unary(..)) => rd | rs1,
        (_, Format::Store(..)) => rs1 | rs2 | imm(&[(11, 5, 25), (4, 0, 7)]),
        (_, Format::Branch) => {
            rs1 | rs2 | imm(&[(12, 12, 31), (10, 5, 25), (4, 1, 8), (11, 11, 7)])
        }
        (
            _,
            Format::Immediate
            | Format::Shift(_)
            | Format::Constant(_)
            | Format::Address
            | Format::Load(..)
            | Format::Control,
        ) => rd | rs1 | imm(&[(11, 0, 20)]),
    };
    inst.op.bits() | operands
}

/// The fields of a vector instruction that has its registers.
fn vector_fields(inst: &Inst, format: VectorFormat) -> u32 {
    let scalars = number(inst.rd) << 7 | number(inst.rs1) << 15 | number(inst.rs2) << 20;
    let (imm, operands) = match (format, inst.symbol) {
        (VectorFormat::SetRounding, _) => return scatter(inst.imm, &[(4, 0, 15)]),
        (VectorFormat::SetLength, _) => return scalars | scatter(inst.imm, &[(1, 0, 20)]),
        (_, Symbol::Vectors(operands)) => (inst.imm, operands.map(VectorReg::number)),
        _ => unreachable!("a vector has no register"),
    };
    // Beside the operand, these turn the kind in `funct3` from vectors to a scalar or an immediate.
    let second = match operands.second {
        Second::None => 0,
        Second::Vector(number) => number << 15,
        Second::Scalar => 4 << 12,
        Second::Immediate => 3 << 12 | scatter(imm, &[(4, 0, 15)]),
    };
    let [result, first] = [operands.result, operands.first].map(Option::unwrap_or_default);
    scalars | second | result << 7 | first << 20 | u32::from(operands.mask.is_none()) << 25
}

/// Adds `distance`, a multiple of 4,096, to the instruction's own address.
pub(super) fn auipc(rd: Reg, distance: i64) -> u32 {
    AUIPC | number(rd) << 7 | scatter(distance, &[(31, 12, 12)])
}
