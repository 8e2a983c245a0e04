//! Takes instructions apart. The layouts are those of the RISC-V unprivileged specification.

mod compressed;
mod inst;
mod integer;
mod rv32;

pub(crate) use inst::{A0, A7, FA0, FLOAT_REGS, Inst, NOWHERE, Op, RA, SP, TP, Transfer};

use sysyc_cores::Unit;

// The major opcodes.
const LOAD: u32 = 0x03;
const LOAD_FP: u32 = 0x07;
const FENCE: u32 = 0x0f;
const OP_IMM: u32 = 0x13;
const AUIPC: u32 = 0x17;
const OP_IMM_32: u32 = 0x1b;
const STORE: u32 = 0x23;
const STORE_FP: u32 = 0x27;
const ATOMIC: u32 = 0x2f;
const OP: u32 = 0x33;
const LUI: u32 = 0x37;
const OP_32: u32 = 0x3b;
pub(crate) const FMADD: u32 = 0x43;
pub(crate) const FMSUB: u32 = 0x47;
pub(crate) const FNMSUB: u32 = 0x4b;
pub(crate) const FNMADD: u32 = 0x4f;
pub(crate) const OP_FP: u32 = 0x53;
const OP_V: u32 = 0x57;
const BRANCH: u32 = 0x63;
const JALR: u32 = 0x67;
const JAL: u32 = 0x6f;
const SYSTEM: u32 = 0x73;

/// The rounding mode that defers to `frm`.
pub(crate) const DYNAMIC_ROUNDING: u32 = 7;

/// Bits `high` down to `low` of `bits`.
pub(crate) fn field(bits: u32, high: u32, low: u32) -> u32 {
    bits >> low & ((1 << (high - low + 1)) - 1)
}

fn sign_extend(value: u32, width: u32) -> i32 {
    (value << (32 - width)).cast_signed() >> (32 - width)
}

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
        LOAD_FP | STORE_FP if funct3 == 6 => {
            make(Vector, 0, rs1, if at(27, 26) == 2 { rs2 } else { 0 }, whole)
        }
        OP_V => vector(bits, rd, rs1),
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
        0x14 => (Unit::FloatMove, rd, fs1, fs2),
        0x18 | 0x1c => (Unit::FloatMove, rd, fs1, 0),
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

/// Finds the scalar registers. To the timing models, a vector instruction is like an addition.
fn vector(bits: u32, rd: u8, rs1: u8) -> Inst {
    let (rd, rs1) = match (field(bits, 14, 12), field(bits, 31, 26)) {
        (7, _) => (rd, rs1),
        (2, 0x10) => (rd, 0),
        (1, 0x10) => (FLOAT_REGS + rd, 0),
        (4 | 6, _) => (0, rs1),
        (5, _) => (0, FLOAT_REGS + rs1),
        _ => (0, 0),
    };
    make(Op::Vector, rd, rs1, 0, bits.cast_signed())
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
        Mul | Mulh | Mulhsu | Mulhu | Mulw | Mulhw | Mulhsuw | Mulhuw => Unit::Multiply,
        Divw | Divuw | Remw | Remuw => Unit::Divide,
        Div | Divu | Rem | Remu => Unit::LongDivide,
        Sh1add | Sh2add | Sh3add | Sh1addUw | Sh2addUw | Sh3addUw | Min | Minu | Max | Maxu
        | Rol | Ror | Rolw | Rorw | Clz | Ctz | Cpop | Clzw | Ctzw | Cpopw | OrcB => {
            Unit::BitManipulation
        }
        Float if is_double && inst.unit == Unit::FloatArithmetic => Unit::DoubleArithmetic,
        Float if is_double && inst.unit == Unit::FloatDivide => Unit::DoubleDivide,
        Flw | Ld if (FLOAT_REGS..NOWHERE).contains(&inst.rd) => Unit::FloatLoad,
        Lb | Lh | Lw | Ld | Lbu | Lhu | Lwu => Unit::Load,
        Sb | Sh | Sw | Sd => Unit::Store,
        _ => inst.unit,
    };
}
