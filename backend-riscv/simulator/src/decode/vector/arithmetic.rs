//! Which vector operation the function fields of an instruction name.
//!
//! `funct3` chooses one of three tables, and the kind of the source. `funct6` chooses the row. An
//! operation without a source uses that field to choose further.

use super::inst::Shape::{self, *};
use super::inst::Sign::{self, Signed, Unsigned};
use super::inst::{Addend, FixedOp, FloatOp, IntegerOp, MaskOp, PermuteOp, Source, VectorOp};
use crate::decode::fields::field;

/// The kinds of sources.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Vector,
    Scalar,
    Immediate,
}

#[inline]
pub(super) fn decode(bits: u32, vs1: u8, vs2: u8, reads_v0: bool) -> Option<(VectorOp, Source)> {
    let funct6 = field(bits, 31, 26);
    let (op, source) = match field(bits, 14, 12) {
        1 if matches!(funct6, 0x10 | 0x12 | 0x13) => (unary_float(funct6, vs1)?, Source::None),
        2 if matches!(funct6, 0x10 | 0x12 | 0x14) => (unary(funct6, vs1)?, Source::None),
        3 if funct6 == 0x27 && matches!(vs1, 0 | 1 | 3 | 7) => {
            (VectorOp::Permute(PermuteOp::Copy(vs1 + 1)), Source::None)
        }
        0 => (basic(funct6, Kind::Vector, reads_v0)?, Source::Vector(vs1)),
        1 => (float(funct6, Kind::Vector, reads_v0)?, Source::Vector(vs1)),
        2 => (further(funct6, Kind::Vector)?, Source::Vector(vs1)),
        3 => {
            // Shifts, slides and gathers count from zero.
            let value = match funct6 {
                0x0c..=0x0f | 0x25.. => vs1.cast_signed(),
                _ => (vs1 << 3).cast_signed() >> 3,
            };
            let op = basic(funct6, Kind::Immediate, reads_v0)?;
            (op, Source::Immediate(value))
        }
        4 => (basic(funct6, Kind::Scalar, reads_v0)?, Source::Integer(vs1)),
        5 => (float(funct6, Kind::Scalar, reads_v0)?, Source::Float(vs1)),
        _ => (further(funct6, Kind::Scalar)?, Source::Integer(vs1)),
    };
    let is_malformed = (reads_v0 && !can_be_masked(op)) || (vs2 != 0 && !has_vs2(op));
    (!is_malformed).then_some((op, source))
}

fn can_be_masked(op: VectorOp) -> bool {
    use PermuteOp::*;
    !matches!(
        op,
        VectorOp::Integer(_, Masks, _)
            | VectorOp::Permute(ToInteger | ToFloat | FromScalar | Compress | Copy(_))
    )
}

fn has_vs2(op: VectorOp) -> bool {
    !matches!(
        op,
        VectorOp::Integer(IntegerOp::Second, ..)
            | VectorOp::Float(FloatOp::Second, _)
            | VectorOp::Mask(MaskOp::Index)
            | VectorOp::Permute(PermuteOp::FromScalar)
    )
}

/// Where an operation has both signs, the signed one has the odd code.
fn sign_of(code: u32) -> Sign {
    if code & 1 == 1 { Signed } else { Unsigned }
}

/// The table OPI.
fn basic(funct6: u32, kind: Kind, reads_v0: bool) -> Option<VectorOp> {
    use IntegerOp::*;
    use Kind::{Immediate, Scalar, Vector};
    let (op, shape) = match (funct6, kind) {
        (0x00, _) => (Add, Same),
        (0x02, Vector | Scalar) => (Sub, Same),
        (0x03, Scalar | Immediate) => (ReverseSub, Same),
        (0x04 | 0x05, Vector | Scalar) => (Min, Same),
        (0x06 | 0x07, Vector | Scalar) => (Max, Same),
        (0x09, _) => (And, Same),
        (0x0a, _) => (Or, Same),
        (0x0b, _) => (Xor, Same),
        (0x0c, _) => return Some(VectorOp::Permute(PermuteOp::Gather)),
        (0x0e, Vector) => return Some(VectorOp::Permute(PermuteOp::GatherByHalves)),
        (0x0e, _) => return Some(VectorOp::Permute(PermuteOp::SlideUp)),
        (0x0f, Scalar | Immediate) => return Some(VectorOp::Permute(PermuteOp::SlideDown)),
        (0x10, _) if reads_v0 => (AddCarry, Same),
        (0x11, _) => return Some(VectorOp::Integer(CarryOut, Compare, [Unsigned; 2])),
        (0x12, Vector | Scalar) if reads_v0 => (SubBorrow, Same),
        (0x13, Vector | Scalar) => {
            return Some(VectorOp::Integer(BorrowOut, Compare, [Unsigned; 2]));
        }
        (0x17, _) if reads_v0 => (Merge, Same),
        (0x17, _) => (Second, Same),
        (0x18, _) => (Equal, Compare),
        (0x19, _) => (NotEqual, Compare),
        (0x1a | 0x1b, Vector | Scalar) => (Less, Compare),
        (0x1c | 0x1d, _) => (LessOrEqual, Compare),
        (0x1e | 0x1f, Scalar | Immediate) => (Greater, Compare),
        (0x20 | 0x21, _) => (Fixed(FixedOp::SaturatingAdd), Same),
        (0x22 | 0x23, Vector | Scalar) => (Fixed(FixedOp::SaturatingSub), Same),
        (0x25, _) => (ShiftLeft, Same),
        (0x27, Vector | Scalar) => (Fixed(FixedOp::Mul), Same),
        (0x28 | 0x29, _) => (ShiftRight, Same),
        (0x2a | 0x2b, _) => (Fixed(FixedOp::ShiftRight), Same),
        (0x2c | 0x2d, _) => (ShiftRight, Narrow),
        (0x2e | 0x2f, _) => (Fixed(FixedOp::ShiftRight), Narrow),
        (0x30 | 0x31, Vector) => (Add, WidenReduce),
        _ => return None,
    };
    Some(VectorOp::Integer(op, shape, [sign_of(funct6); 2]))
}

/// The table OPM.
fn further(funct6: u32, kind: Kind) -> Option<VectorOp> {
    use IntegerOp::*;
    use Kind::{Scalar, Vector};
    let row = funct6 as usize;
    let multiply_add = |addend, negates| MultiplyAdd { addend, negates };
    let (op, shape) = match (funct6, kind) {
        (0x00..=0x07, Vector) => ([Add, And, Or, Xor, Min, Min, Max, Max][row], Reduce),
        (0x08 | 0x09, _) => (Fixed(FixedOp::AveragingAdd), Same),
        (0x0a | 0x0b, _) => (Fixed(FixedOp::AveragingSub), Same),
        (0x0e, Scalar) => return Some(VectorOp::Permute(PermuteOp::SlideOneUp)),
        (0x0f, Scalar) => return Some(VectorOp::Permute(PermuteOp::SlideOneDown)),
        (0x10, Scalar) => return Some(VectorOp::Permute(PermuteOp::FromScalar)),
        (0x17, Vector) => return Some(VectorOp::Permute(PermuteOp::Compress)),
        (0x18..=0x1f, Vector) => {
            let logic = [AndNot, And, Or, Xor, OrNot, Nand, Nor, Xnor];
            (logic[row - 0x18], Masks)
        }
        (0x20 | 0x21, _) => (Div, Same),
        (0x22 | 0x23, _) => (Rem, Same),
        (0x25, _) => (Mul, Same),
        (0x24 | 0x26 | 0x27, _) => (MulHigh, Same),
        (0x29 | 0x2b, _) => (multiply_add(Addend::Vs2, funct6 == 0x2b), Same),
        (0x2d | 0x2f, _) => (multiply_add(Addend::Vd, funct6 == 0x2f), Same),
        (0x30 | 0x31, _) => (Add, Widen),
        (0x32 | 0x33, _) => (Sub, Widen),
        (0x34 | 0x35, _) => (Add, WidenSource),
        (0x36 | 0x37, _) => (Sub, WidenSource),
        (0x38 | 0x3a | 0x3b, _) => (Mul, Widen),
        (0x3c | 0x3d | 0x3f, _) | (0x3e, Scalar) => (multiply_add(Addend::Vd, false), Widen),
        _ => return None,
    };
    let signs = match funct6 {
        0x26 | 0x3a | 0x3e => [Signed, Unsigned],
        0x3f => [Unsigned, Signed],
        _ => [sign_of(funct6); 2],
    };
    Some(VectorOp::Integer(op, shape, signs))
}

fn unary(funct6: u32, code: u8) -> Option<VectorOp> {
    Some(match (funct6, code) {
        (0x10, 0x00) => VectorOp::Permute(PermuteOp::ToInteger),
        (0x10, 0x10) => VectorOp::Mask(MaskOp::Count),
        (0x10, 0x11) => VectorOp::Mask(MaskOp::FindFirst),
        (0x12, 0x02..=0x07) => {
            let signs = [sign_of(code.into()); 2];
            VectorOp::Integer(IntegerOp::First, Extend(4 - code / 2), signs)
        }
        (0x14, 0x01) => VectorOp::Mask(MaskOp::BeforeFirst),
        (0x14, 0x02) => VectorOp::Mask(MaskOp::OnlyFirst),
        (0x14, 0x03) => VectorOp::Mask(MaskOp::IncludingFirst),
        (0x14, 0x10) => VectorOp::Mask(MaskOp::Iota),
        (0x14, 0x11) => VectorOp::Mask(MaskOp::Index),
        _ => return None,
    })
}

/// The table OPF.
fn float(funct6: u32, kind: Kind, reads_v0: bool) -> Option<VectorOp> {
    use FloatOp::*;
    use Kind::{Scalar, Vector};
    let multiply_add = |addend| MultiplyAdd {
        addend,
        negates_product: funct6 & 1 == 1,
        negates_addend: matches!(funct6 & 3, 1 | 2),
    };
    let (op, shape) = match (funct6, kind) {
        (0x00, _) => (Add, Same),
        (0x01, Vector) => (Add, Reduce),
        (0x02, _) => (Sub, Same),
        (0x03, Vector) => (OrderedAdd, Reduce),
        (0x04, _) => (Min, Same),
        (0x05, Vector) => (Min, Reduce),
        (0x06, _) => (Max, Same),
        (0x07, Vector) => (Max, Reduce),
        (0x08, _) => (CopySign, Same),
        (0x09, _) => (CopyNegatedSign, Same),
        (0x0a, _) => (XorSign, Same),
        (0x0e, Scalar) => return Some(VectorOp::Permute(PermuteOp::SlideOneUp)),
        (0x0f, Scalar) => return Some(VectorOp::Permute(PermuteOp::SlideOneDown)),
        (0x10, Scalar) => return Some(VectorOp::Permute(PermuteOp::FromScalar)),
        (0x17, Scalar) if reads_v0 => (Merge, Same),
        (0x17, Scalar) => (Second, Same),
        (0x18, _) => (Equal, Compare),
        (0x19, _) => (LessOrEqual, Compare),
        (0x1b, _) => (Less, Compare),
        (0x1c, _) => (NotEqual, Compare),
        (0x1d, Scalar) => (Greater, Compare),
        (0x1f, Scalar) => (GreaterOrEqual, Compare),
        (0x20, _) => (Div, Same),
        (0x21, Scalar) => (ReverseDiv, Same),
        (0x24, _) => (Mul, Same),
        (0x27, Scalar) => (ReverseSub, Same),
        (0x28..=0x2b, _) => (multiply_add(Addend::Vs2), Same),
        (0x2c..=0x2f, _) => (multiply_add(Addend::Vd), Same),
        (0x30, _) => (Add, Widen),
        (0x31, Vector) => (Add, WidenReduce),
        (0x32, _) => (Sub, Widen),
        (0x33, Vector) => (OrderedAdd, WidenReduce),
        (0x34, _) => (Add, WidenSource),
        (0x36, _) => (Sub, WidenSource),
        (0x38, _) => (Mul, Widen),
        (0x3c..=0x3f, _) => (multiply_add(Addend::Vd), Widen),
        _ => return None,
    };
    Some(VectorOp::Float(op, shape))
}

fn unary_float(funct6: u32, code: u8) -> Option<VectorOp> {
    let op = match (funct6, code) {
        (0x10, 0x00) => return Some(VectorOp::Permute(PermuteOp::ToFloat)),
        (0x12, _) => return conversion(code),
        (0x13, 0x00) => FloatOp::SquareRoot,
        (0x13, 0x04) => FloatOp::ReciprocalRoot,
        (0x13, 0x05) => FloatOp::Reciprocal,
        (0x13, 0x10) => FloatOp::Class,
        _ => return None,
    };
    Some(VectorOp::Float(op, Same))
}

fn conversion(code: u8) -> Option<VectorOp> {
    let shape: Shape = *[Same, Widen, Narrow].get(usize::from(code >> 3))?;
    let (sign, variant) = (sign_of(code.into()), code & 7);
    let op = match (variant, shape) {
        (0 | 1 | 6 | 7, _) => FloatOp::ToInteger {
            sign,
            truncates: variant >= 6,
        },
        (2 | 3, _) => FloatOp::FromInteger(sign),
        (4, Widen | Narrow) | (5, Narrow) => FloatOp::ToFloat {
            rounds_to_odd: variant == 5,
        },
        _ => return None,
    };
    Some(VectorOp::Float(op, shape))
}
