//! Decodes RV32IMAFDC, as the instructions of RV64 that do the same.
//!
//! A register holds its 32 bits sign-extended, as RV64 holds a word. So most arithmetic becomes its word form, and comparisons
//! and logic stay as they are. Memory lies below 2 GiB, where an address is the same in both.

use super::Op::*;
use super::{ATOMIC, FLOAT_REGS, Inst, OP_32, OP_FP, OP_IMM, OP_IMM_32, RA, SP, field, make};

pub(super) fn full(bits: u32, address: u32) -> Option<Inst> {
    let at = |high, low| field(bits, high, low);
    let is_wide = match at(6, 0) {
        OP_32 | OP_IMM_32 => true,
        OP_IMM => at(13, 12) == 1 && at(25, 25) == 1,
        ATOMIC => at(14, 12) == 3,
        // Conversions of longs, and moves of a double's bits.
        OP_FP => match at(31, 27) {
            0x18 | 0x1a => at(21, 21) == 1,
            0x1c | 0x1e => at(25, 25) == 1 && at(14, 12) == 0,
            _ => false,
        },
        _ => false,
    };
    let inst = super::full(bits).filter(|_| !is_wide)?;
    match inst.op {
        Auipc => Some(Inst {
            op: Addw,
            imm: inst.imm.wrapping_add_unsigned(address),
            ..inst
        }),
        // The counters have 64 bits, which would take two registers.
        Csr if at(31, 30) == 3 => None,
        _ => narrowed(inst),
    }
}

pub(super) fn compressed(bits: u32) -> Option<Inst> {
    let at = |high, low| field(bits, high, low);
    // In the places of `c.ld` and `c.sd` stand the accesses of a float, which are written as those of a word.
    let as_word = || super::compressed::decode(bits & !0x2000);
    match (at(1, 0), at(15, 13)) {
        (0, 3) => as_word().map(|it| Inst {
            op: Flw,
            rd: FLOAT_REGS + it.rd,
            ..it
        }),
        (2, 3) => {
            let offset = at(12, 12) << 5 | at(6, 4) << 2 | at(3, 2) << 6;
            Some(make(
                Flw,
                FLOAT_REGS + at(11, 7) as u8,
                SP,
                0,
                offset.cast_signed(),
            ))
        }
        (0 | 2, 7) => as_word().map(|it| Inst {
            rs2: FLOAT_REGS + it.rs2,
            ..it
        }),
        // `c.jal` is written as `c.j`, in the place of `c.addiw`.
        (1, 1) => super::compressed::decode(bits | 0x8000).map(|it| Inst { rd: RA, ..it }),
        (2, 0) if at(12, 12) == 1 => None,
        (1, 4) if at(12, 12) == 1 && at(11, 10) != 2 => None,
        _ => narrowed(super::compressed::decode(bits)?),
    }
}

fn narrowed(inst: Inst) -> Option<Inst> {
    let is_float = |reg: u8| (FLOAT_REGS..2 * FLOAT_REGS).contains(&reg);
    let op = match inst.op {
        Add => Addw,
        Sub => Subw,
        Sll => Sllw,
        Srl => Srlw,
        Sra => Sraw,
        Mul => Mulw,
        Mulh => Mulhw,
        Mulhsu => Mulhsuw,
        Mulhu => Mulhuw,
        Div => Divw,
        Divu => Divuw,
        Rem => Remw,
        Remu => Remuw,
        Ld if is_float(inst.rd) => Ld,
        Sd if is_float(inst.rs2) => Sd,
        same @ (And | Or | Xor | Slt | Sltu | Lb | Lh | Lw | Lbu | Lhu | Flw | Sb | Sh | Sw) => {
            same
        }
        same @ (Beq | Bne | Blt | Bge | Bltu | Bgeu | Jal | Jalr | Atomic | Csr | Ecall) => same,
        same @ (FaddS | FsubS | FmulS | FdivS | Float) => same,
        _ => return None,
    };
    Some(Inst { op, ..inst })
}
