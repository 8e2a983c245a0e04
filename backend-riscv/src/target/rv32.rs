//! The instructions of RV32, in terms of those of RV64.
//!
//! RV64 holds an `i32` sign-extended, and has a second form of an instruction where the first would not keep it so. RV32 does
//! the same work by the first form. So selection and the frame write RV64, of values that all have 32 bits, and this renames it.

use crate::isa::Isa;
use crate::mir::{Inst, Opcode::*};

/// What `inst` is on the machine `isa`.
pub(crate) fn fitted(inst: Inst, isa: Isa) -> Inst {
    if !isa.is_rv32() {
        return inst;
    }
    let op = match inst.op {
        Addw => Add,
        Addiw => Addi,
        Subw => Sub,
        Sllw => Sll,
        Srlw => Srl,
        Sraw => Sra,
        Slliw => Slli,
        Srliw => Srli,
        Sraiw => Srai,
        Mulw => Mul,
        Divw => Div,
        Divuw => Divu,
        Remw => Rem,
        Remuw => Remu,
        // These move a whole register.
        Ld => Lw,
        Sd => Sw,
        Fld if isa.float_bytes() == 4 => Flw,
        Fsd if isa.float_bytes() == 4 => Fsw,
        Fmv if isa.float_bytes() == 4 => FmvS,
        other => other,
    };
    // Every bit from the 32nd on is the sign.
    let imm = if op == Srai {
        inst.imm.min(31)
    } else {
        inst.imm
    };
    Inst { op, imm, ..inst }
}
