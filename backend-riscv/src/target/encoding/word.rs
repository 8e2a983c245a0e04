//! The four-byte form of an instruction: its opcode's fixed bits, with its operands filled in.

use crate::mir::{
    Addressing, Format, Inst, Opcode, Reg, Second, Symbol, VectorFormat, VectorReg, Width,
};

pub(crate) const NOP: u32 = 0x13;
const AUIPC: u32 = 0x17;

pub(super) fn number(reg: Reg) -> u32 {
    debug_assert!(reg.is_physical());
    reg.index() as u32 % 32
}

/// A run of an immediate's bits, and where the lowest of them goes in an instruction.
#[derive(Clone, Copy)]
pub(super) struct Field {
    high: u32,
    low: u32,
    place: u32,
}

/// What the specification writes as `imm[high:low]`.
pub(super) fn bits(high: u32, low: u32) -> Field {
    Field {
        high,
        low,
        place: 0,
    }
}

impl Field {
    pub(super) fn at(self, place: u32) -> Field {
        Field { place, ..self }
    }
}

/// Puts the bits of an immediate in their `fields`.
pub(super) fn scatter(imm: i64, fields: &[Field]) -> u32 {
    let placed = |&Field { high, low, place }: &Field| {
        ((imm >> low) as u32 & ((1 << (high - low + 1)) - 1)) << place
    };
    fields.iter().map(placed).sum()
}

/// Encodes `inst`, ignoring any symbol that names a place. A branch or a jump has its distance in `imm`, and one that
/// needs an `auipc` is the `jalr` after it.
pub(crate) fn word(inst: &Inst) -> u32 {
    let (rd, rs1, rs2) = (
        number(inst.rd) << 7,
        number(inst.rs1) << 15,
        number(inst.rs2) << 20,
    );
    let imm = |fields: &[_]| scatter(inst.imm, fields);
    let operands = match (inst.op, inst.op.format()) {
        (Opcode::Fneg | Opcode::FnegD | Opcode::Fmv | Opcode::FmvS, _) => {
            rd | rs1 | number(inst.rs1) << 20
        }
        (Opcode::Lui, _) => rd | imm(&[bits(19, 0).at(12)]),
        (Opcode::Jump, _) => {
            rd | imm(&[
                bits(20, 20).at(31),
                bits(10, 1).at(21),
                bits(11, 11).at(20),
                bits(19, 12).at(12),
            ])
        }
        (Opcode::JumpTable | Opcode::Jalr, _) => rs1,
        (Opcode::Ret, _) => 0,
        (_, Format::Vector(format)) => vector_fields(inst, format),
        (_, Format::Binary(..) | Format::Atomic) => rd | rs1 | rs2,
        (_, Format::Unary(..)) => rd | rs1,
        (_, Format::Store(..)) => rs1 | rs2 | imm(&[bits(11, 5).at(25), bits(4, 0).at(7)]),
        (_, Format::Branch) => {
            rs1 | rs2
                | imm(&[
                    bits(12, 12).at(31),
                    bits(10, 5).at(25),
                    bits(4, 1).at(8),
                    bits(11, 11).at(7),
                ])
        }
        (
            _,
            Format::Immediate
            | Format::Shift(_)
            | Format::Constant(_)
            | Format::Address
            | Format::Load(..)
            | Format::Control,
        ) => rd | rs1 | imm(&[bits(11, 0).at(20)]),
    };
    inst.op.bits() | operands
}

/// The fields of a vector instruction that has its registers.
fn vector_fields(inst: &Inst, format: VectorFormat) -> u32 {
    let scalars = number(inst.rd) << 7 | number(inst.rs1) << 15 | number(inst.rs2) << 20;
    let (imm, operands) = match (format, inst.symbol) {
        (VectorFormat::SetRounding, _) => return scatter(inst.imm, &[bits(4, 0).at(15)]),
        (VectorFormat::SetLength, _) => return scalars | scatter(inst.imm, &[bits(5, 0).at(20)]),
        (_, Symbol::Vectors(operands)) => (inst.imm, operands.map(VectorReg::number)),
        _ => unreachable!("a vector has no register"),
    };
    // Beside the operand, these turn the kind in `funct3` from vectors to a scalar or an immediate.
    let second = match operands.second {
        Second::None => 0,
        Second::Vector(number) => number << 15,
        Second::Scalar => 4 << 12,
        Second::Immediate => 3 << 12 | scatter(imm, &[bits(4, 0).at(15)]),
    };
    let [result, first] = [operands.result, operands.first].map(Option::unwrap_or_default);
    let width = match format {
        VectorFormat::Load(addressing) | VectorFormat::Store(addressing)
            if addressing != Addressing::Indexed =>
        {
            [0, 5, 6, 7][Width::from_code(imm) as usize] << 12
        }
        _ => 0,
    };
    scalars | width | second | result << 7 | first << 20 | u32::from(operands.mask.is_none()) << 25
}

/// Adds `distance`, a multiple of 4,096, to the instruction's own address.
pub(crate) fn auipc(rd: Reg, distance: i64) -> u32 {
    AUIPC | number(rd) << 7 | scatter(distance, &[bits(31, 12).at(12)])
}
