//! Takes instructions apart. The layouts are those of the RISC-V unprivileged specification.

mod compressed;
mod fields;
mod inst;
mod integer;
mod rv32;
pub(crate) mod vector;

pub(crate) use fields::{DYNAMIC_ROUNDING, FMADD, FMSUB, FNMADD, FNMSUB, OP_FP, field};
pub(crate) use inst::{A0, A7, FA0, FLOAT_REGS, Inst, NOWHERE, Op, RA, SP, TP, Transfer};

use self::fields::*;
use sysyc_cores::Unit;

/// The instruction that `bits` start with. What is none decodes as [`Op::Illegal`].
pub(crate) fn decode(bits: u32, address: u32, is_rv32: bool) -> Inst {
    let (bits, size, decoded) = match bits & 3 {
        3 if is_rv32 => (bits, 4, rv32::full(bits, address)),
        _ if is_rv32 => (bits & 0xffff, 2, rv32::compressed(bits & 0xffff)),
        3 => (bits, 4, full(bits)),
        _ => (bits & 0xffff, 2, compressed::decode(bits & 0xffff)),
    };
    let mut inst = decoded.unwrap_or(make(Op::Illegal, 0, 0, 0, bits.cast_signed()));
    (inst.address, inst.size) = (address, size);
    classify(&mut inst);
    inst
}

fn make(op: Op, rd: u8, rs1: u8, rs2: u8, imm: i32) -> Inst {
    Inst {
        rd: if rd == 0 { NOWHERE } else { rd },
        rs1,
        rs2,
        imm,
        ..Inst::new(op, 0)
    }
}

fn full(bits: u32) -> Option<Inst> {
    use Op::*;
    let at = |high, low| field(bits, high, low);
    let [rd, rs1, rs2] = [7, 15, 20].map(|low| at(low + 4, low) as u8);
    let (funct3, whole) = (at(14, 12) as usize, bits.cast_signed());
    let (immediate, upper) = (whole >> 20, whole & !0xfff);
    let store_offset = sign_extend(at(31, 25) << 5 | at(11, 7), 12);
    Some(match at(6, 0) {
        LUI => make(Add, rd, 0, 0, upper),
        AUIPC => make(Auipc, rd, 0, 0, upper),
        OP => make(integer::on_registers(at(31, 25), funct3)?, rd, rs1, rs2, 0),
        OP_32 => make(integer::on_words(at(31, 25), funct3, rs2)?, rd, rs1, rs2, 0),
        OP_IMM => make(
            integer::on_immediate(at(31, 20), funct3)?,
            rd,
            rs1,
            0,
            immediate,
        ),
        OP_IMM_32 => {
            let op = integer::on_word_and_immediate(at(31, 20), funct3)?;
            make(op, rd, rs1, 0, immediate)
        }
        LOAD => make(
            *[Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu].get(funct3)?,
            rd,
            rs1,
            0,
            immediate,
        ),
        STORE => make(*[Sb, Sh, Sw, Sd].get(funct3)?, 0, rs1, rs2, store_offset),
        LOAD_FP | STORE_FP if matches!(funct3, 0 | 5..) => vector::decode(bits)?,
        OP_V => vector::decode(bits)?,
        LOAD_FP => {
            let op = *[Flw, Ld].get(funct3.checked_sub(2)?)?;
            make(op, FLOAT_REGS + rd, rs1, 0, immediate)
        }
        STORE_FP => {
            let op = *[Sw, Sd].get(funct3.checked_sub(2)?)?;
            make(op, 0, rs1, FLOAT_REGS + rs2, store_offset)
        }
        BRANCH if !matches!(funct3, 2 | 3) => {
            let op = [Beq, Bne, Illegal, Illegal, Blt, Bge, Bltu, Bgeu][funct3];
            let offset = at(31, 31) << 12 | at(7, 7) << 11 | at(30, 25) << 5 | at(11, 8) << 1;
            make(op, 0, rs1, rs2, sign_extend(offset, 13))
        }
        JAL => {
            let offset = at(31, 31) << 20 | at(19, 12) << 12 | at(20, 20) << 11 | at(30, 21) << 1;
            make(Jal, rd, 0, 0, sign_extend(offset, 21))
        }
        JALR if funct3 == 0 => make(Jalr, rd, rs1, 0, immediate),
        // One thread, and code that never changes, leave nothing to order.
        FENCE if funct3 <= 1 => make(Add, 0, 0, 0, 0),
        SYSTEM if bits == SYSTEM => make(Ecall, 0, 0, 0, 0),
        SYSTEM if funct3 & 3 != 0 => make(Csr, rd, if funct3 < 4 { rs1 } else { 0 }, 0, whole),
        ATOMIC if matches!(funct3, 2 | 3) => Inst {
            unit: Unit::Load,
            ..make(Atomic, rd, rs1, rs2, whole)
        },
        FMADD | FMSUB | FNMSUB | FNMADD => Inst {
            rs3: FLOAT_REGS + at(31, 27) as u8,
            unit: Unit::FloatArithmetic,
            ..make(
                Float,
                FLOAT_REGS + rd,
                FLOAT_REGS + rs1,
                FLOAT_REGS + rs2,
                whole,
            )
        },
        OP_FP => float(bits, [rd, rs1, rs2]),
        _ => return None,
    })
}

/// Finds the registers and the unit. What is illegal shows when it runs.
fn float(bits: u32, [rd, rs1, rs2]: [u8; 3]) -> Inst {
    let [fd, fs1, fs2] = [rd, rs1, rs2].map(|it| FLOAT_REGS + it);
    let funct5 = field(bits, 31, 27);
    let (unit, rd, rs1, rs2) = match funct5 {
        0x00..=0x02 => (Unit::FloatArithmetic, fd, fs1, fs2),
        0x03 => (Unit::FloatDivide, fd, fs1, fs2),
        0x0b => (Unit::FloatDivide, fd, fs1, 0),
        0x08 => (Unit::FloatMove, fd, fs1, 0),
        0x14 => (Unit::FloatToInteger, rd, fs1, fs2),
        0x18 | 0x1c => (Unit::FloatToInteger, rd, fs1, 0),
        0x1a | 0x1e => (Unit::FloatMove, fd, rs1, 0),
        _ => (Unit::FloatMove, fd, fs1, fs2),
    };
    let is_common = field(bits, 26, 25) == 0 && field(bits, 14, 12) == DYNAMIC_ROUNDING;
    let quick = [Op::FaddS, Op::FsubS, Op::FmulS, Op::FdivS].get(funct5 as usize);
    let op = quick.copied().filter(|_| is_common).unwrap_or(Op::Float);
    Inst {
        unit,
        ..make(op, rd, rs1, rs2, bits.cast_signed())
    }
}

/// Fills in what the timing models want to know.
fn classify(inst: &mut Inst) {
    use Op::*;
    inst.transfer = match inst.op {
        Beq | Bne | Blt | Bge | Bltu | Bgeu => Transfer::Conditional,
        Jal | Jalr if inst.rd == RA => Transfer::Call,
        Jal => Transfer::Jump,
        Jalr if inst.rs1 == RA => Transfer::Return,
        Jalr => Transfer::Indirect,
        _ => Transfer::None,
    };
    let is_double = field(inst.bits(), 26, 25) == 1;
    inst.unit = match inst.op {
        _ if inst.transfer != Transfer::None => Unit::Branch,
        Mulw | Mulhw | Mulhsuw | Mulhuw => Unit::Multiply,
        Mul | Mulh | Mulhsu | Mulhu => Unit::LongMultiply,
        Divw | Divuw | Remw | Remuw => Unit::Divide,
        Div | Divu | Rem | Remu => Unit::LongDivide,
        Sh1add | Sh2add | Sh3add | Sh1addUw | Sh2addUw | Sh3addUw => Unit::ShiftAdd,
        Min | Minu | Max | Maxu | Rol | Ror | Rolw | Rorw | Clz | Ctz | Cpop | Clzw | Ctzw
        | Cpopw | OrcB => Unit::BitManipulation,
        Float if is_double && inst.unit == Unit::FloatArithmetic => Unit::DoubleArithmetic,
        Float if is_double && inst.unit == Unit::FloatDivide => Unit::DoubleDivide,
        Flw | Ld if (FLOAT_REGS..NOWHERE).contains(&inst.rd) => Unit::FloatLoad,
        Lb | Lh | Lw | Ld | Lbu | Lhu | Lwu => Unit::Load,
        Sb | Sh | Sw | Sd => Unit::Store,
        _ => inst.unit,
    };
}
