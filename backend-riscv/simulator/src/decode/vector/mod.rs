//! Takes the instructions of the vector extension (RVV 1.0) apart.
//!
//! An [`Inst`] has room only for their scalar registers and their bits, so they are decoded in full
//! each time they run. What is illegal under every `vtype` is refused here.

mod arithmetic;
mod inst;

pub(crate) use self::inst::{
    Access, Addend, Addressing, FixedOp, FloatOp, IntegerOp, MaskOp, PermuteOp, Shape, Sign,
    Source, VectorInst, VectorOp, Width,
};

use super::fields::{OP_V, STORE_FP, field};
use super::inst::{FLOAT_REGS, Inst, NOWHERE, Op};

/// The `funct3` of `vsetvli` and its kin.
const CONFIGURE: u32 = 7;

impl VectorInst {
    /// `bits` have the opcode of vectors, or that of a float access.
    #[inline]
    pub(crate) fn decode(bits: u32) -> Option<VectorInst> {
        let [vd, vs1, vs2] = [7, 15, 20].map(|low| field(bits, low + 4, low) as u8);
        let reads_v0 = field(bits, 25, 25) == 0;
        let (op, source, reads_v0) = match (field(bits, 6, 0), field(bits, 14, 12)) {
            (OP_V, CONFIGURE) => {
                let (setting, length) = configuration(bits, vs1)?;
                (VectorOp::Configure(setting), length, false)
            }
            (OP_V, _) => {
                let (op, source) = arithmetic::decode(bits, vs1, vs2, reads_v0)?;
                (op, source, reads_v0)
            }
            _ => {
                let op = VectorOp::Access(access(bits, reads_v0)?);
                (op, Source::Integer(vs1), reads_v0)
            }
        };
        Some(VectorInst {
            op,
            vd,
            vs2,
            source,
            reads_v0,
        })
    }
}

/// The instruction with its scalar registers.
pub(super) fn decode(bits: u32) -> Option<Inst> {
    let inst = VectorInst::decode(bits)?;
    let rd = match inst.op {
        VectorOp::Permute(PermuteOp::ToFloat) => FLOAT_REGS + inst.vd,
        VectorOp::Configure(_)
        | VectorOp::Mask(MaskOp::Count | MaskOp::FindFirst)
        | VectorOp::Permute(PermuteOp::ToInteger) => inst.vd,
        _ => 0,
    };
    let rs1 = match inst.source {
        Source::Integer(reg) => reg,
        Source::Float(reg) => FLOAT_REGS + reg,
        _ => 0,
    };
    let rs2 = match inst.op {
        VectorOp::Configure(None) => inst.vs2,
        VectorOp::Access(access) if access.addressing == Addressing::Strided => inst.vs2,
        _ => 0,
    };
    Some(Inst {
        rd: if rd == 0 { NOWHERE } else { rd },
        rs1,
        rs2,
        imm: bits.cast_signed(),
        ..Inst::new(Op::Vector, 0)
    })
}

/// The new `vtype` if it is an immediate, and the length that is asked for.
fn configuration(bits: u32, rs1: u8) -> Option<(Option<u16>, Source)> {
    let setting = |high| Some(field(bits, high, 20) as u16);
    match field(bits, 31, 25) {
        0x00..0x40 => Some((setting(30), Source::Integer(rs1))),
        0x40 => Some((None, Source::Integer(rs1))),
        0x60.. => Some((setting(29), Source::Immediate(rs1.cast_signed()))),
        _ => None,
    }
}

fn access(bits: u32, is_masked: bool) -> Option<Access> {
    let is_store = field(bits, 6, 0) == STORE_FP;
    let fields = field(bits, 31, 29) as u8 + 1;
    let width = match field(bits, 14, 12) {
        0 => Width::Byte,
        5 => Width::Half,
        6 => Width::Word,
        7 => Width::Double,
        _ => return None,
    };
    let is_of_bytes = width == Width::Byte;
    let addressing = match (field(bits, 28, 26), field(bits, 24, 20)) {
        (0, 0x00) => Addressing::Adjacent,
        (0, 0x08) if !is_masked && fields.is_power_of_two() && (is_of_bytes || !is_store) => {
            Addressing::Registers
        }
        (0, 0x0b) if !is_masked && fields == 1 && is_of_bytes => Addressing::Mask,
        (0, 0x10) if !is_store => Addressing::UntilFault,
        (1 | 3, _) => Addressing::Indexed,
        (2, _) => Addressing::Strided,
        _ => return None,
    };
    Some(Access {
        is_store,
        addressing,
        width,
        fields,
    })
}
