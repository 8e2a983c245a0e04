//! What each operator computes.
//!
//! This one evaluator serves the front end's constant expressions, the folding passes and the
//! interpreter, so they cannot disagree. Every operation is total, with RISC-V's answer in each
//! corner case. Operands must have types that the operator accepts.

use super::{BinaryOp, Constant, InstData, Predicate, Type, UnaryOp, Value};

/// The only NaNs that RISC-V arithmetic produces. Hosts differ, so theirs are replaced by these.
const CANONICAL_F32: i64 = 0x7fc0_0000;
const CANONICAL_F64: i64 = 0x7ff8 << 48;

/// The result of an arithmetic instruction or comparison, if `known` gives all its operands.
pub fn fold(data: &InstData, known: impl Fn(Value) -> Option<Constant>) -> Option<Constant> {
    match *data {
        InstData::Binary { op, lhs, rhs } => Some(binary(op, known(lhs)?, known(rhs)?)),
        // The only constant address is null.
        InstData::Unary { op, to, operand } => {
            Some(unary(op, to, known(operand)?)).filter(|it| to != Type::Ptr || it.is_zero())
        }
        InstData::Compare {
            predicate,
            lhs,
            rhs,
        } => Some(compare(predicate, known(lhs)?, known(rhs)?).into()),
        _ => None,
    }
}

/// Applies a binary operator to two constants of one type.
pub fn binary(op: BinaryOp, lhs: Constant, rhs: Constant) -> Constant {
    let ty = lhs.ty();
    let (a, b) = (lhs.signed(), rhs.signed());
    let shift = b as u32 & (ty.bits() - 1);
    let bits = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::MulHigh => ((i128::from(a) * i128::from(b)) >> 64) as i64,
        BinaryOp::SDiv | BinaryOp::UDiv if b == 0 => -1,
        BinaryOp::SRem | BinaryOp::URem if b == 0 => a,
        BinaryOp::SDiv => a.wrapping_div(b),
        BinaryOp::SRem => a.wrapping_rem(b),
        BinaryOp::UDiv => (lhs.unsigned() / rhs.unsigned()) as i64,
        BinaryOp::URem => (lhs.unsigned() % rhs.unsigned()) as i64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << shift,
        BinaryOp::LShr => (lhs.unsigned() >> shift) as i64,
        BinaryOp::AShr => a >> shift,
        // A double has so many more bits that rounding to it first leaves the nearest `f32` the same.
        BinaryOp::FAdd => return float_result(ty, lhs.as_f64() + rhs.as_f64()),
        BinaryOp::FSub => return float_result(ty, lhs.as_f64() - rhs.as_f64()),
        BinaryOp::FMul => return float_result(ty, lhs.as_f64() * rhs.as_f64()),
        BinaryOp::FDiv => return float_result(ty, lhs.as_f64() / rhs.as_f64()),
    };
    Constant::new(ty, bits)
}

fn float_result(ty: Type, value: f64) -> Constant {
    match (value.is_nan(), ty) {
        (false, _) => Constant::float(ty, value),
        (true, Type::F32) => Constant::new(ty, CANONICAL_F32),
        (true, _) => Constant::new(ty, CANONICAL_F64),
    }
}

/// Rounds once, where going by way of a double would round twice.
fn nearest_float(ty: Type, number: i128) -> Constant {
    match ty {
        Type::F32 => (number as f32).into(),
        _ => Constant::float(ty, number as f64),
    }
}

/// Rounds toward zero, to one of the integers of type `ty` from `least` on.
fn saturated(ty: Type, least: i128, float: f64) -> Constant {
    let most = least + (1 << ty.bits()) - 1;
    let number = if float.is_nan() { most } else { float as i128 };
    Constant::new(ty, number.clamp(least, most) as i64)
}

/// Applies a negation or conversion, giving a constant of type `to`.
pub fn unary(op: UnaryOp, to: Type, operand: Constant) -> Constant {
    match op {
        UnaryOp::FNeg => Constant::new(to, operand.signed() ^ 1 << (to.bits() - 1)),
        UnaryOp::ZExt => Constant::new(to, operand.unsigned() as i64),
        UnaryOp::SExt if operand.ty() == Type::I1 => Constant::new(to, -operand.signed()),
        UnaryOp::SExt | UnaryOp::Trunc | UnaryOp::FloatBits => Constant::new(to, operand.signed()),
        UnaryOp::PtrToInt | UnaryOp::IntToPtr => Constant::new(to, operand.signed()),
        UnaryOp::Misalignment => Constant::new(to, operand.signed() & 7),
        UnaryOp::CountOnes => Constant::new(to, operand.unsigned().count_ones().into()),
        UnaryOp::LeadingZeros => Constant::new(
            to,
            (operand.unsigned().leading_zeros() + to.bits() - 64).into(),
        ),
        UnaryOp::TrailingZeros => Constant::new(
            to,
            operand.unsigned().trailing_zeros().min(to.bits()).into(),
        ),
        UnaryOp::SwapBytes => Constant::new(to, operand.signed().swap_bytes() >> (64 - to.bits())),
        UnaryOp::IntToFloat => nearest_float(to, operand.signed().into()),
        UnaryOp::UnsignedToFloat => nearest_float(to, operand.unsigned().into()),
        UnaryOp::FloatToInt => saturated(to, -1 << (to.bits() - 1), operand.as_f64()),
        UnaryOp::FloatToUnsigned => saturated(to, 0, operand.as_f64()),
        UnaryOp::FloatExtend | UnaryOp::FloatTruncate => float_result(to, operand.as_f64()),
    }
}

/// Tests a relation between two constants of one type.
pub fn compare(predicate: Predicate, lhs: Constant, rhs: Constant) -> bool {
    match predicate {
        Predicate::Eq => lhs == rhs,
        Predicate::Ne => lhs != rhs,
        Predicate::Slt => lhs.signed() < rhs.signed(),
        Predicate::Sle => lhs.signed() <= rhs.signed(),
        Predicate::Sgt => lhs.signed() > rhs.signed(),
        Predicate::Sge => lhs.signed() >= rhs.signed(),
        Predicate::Ult => lhs.unsigned() < rhs.unsigned(),
        Predicate::Ule => lhs.unsigned() <= rhs.unsigned(),
        Predicate::Ugt => lhs.unsigned() > rhs.unsigned(),
        Predicate::Uge => lhs.unsigned() >= rhs.unsigned(),
        Predicate::FEq => lhs.as_f64() == rhs.as_f64(),
        Predicate::FNe => lhs.as_f64() != rhs.as_f64(),
        Predicate::FLt => lhs.as_f64() < rhs.as_f64(),
        Predicate::FLe => lhs.as_f64() <= rhs.as_f64(),
        Predicate::FGt => lhs.as_f64() > rhs.as_f64(),
        Predicate::FGe => lhs.as_f64() >= rhs.as_f64(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_i32(op: BinaryOp, lhs: i32, rhs: i32) -> i32 {
        binary(op, lhs.into(), rhs.into()).as_i32()
    }

    #[test]
    fn division_has_the_corner_cases_of_risc_v() {
        assert_eq!(on_i32(BinaryOp::SDiv, 7, 0), -1);
        assert_eq!(on_i32(BinaryOp::SRem, 7, 0), 7);
        assert_eq!(on_i32(BinaryOp::SDiv, i32::MIN, -1), i32::MIN);
        assert_eq!(on_i32(BinaryOp::SRem, i32::MIN, -1), 0);
        assert_eq!(on_i32(BinaryOp::SDiv, -7, 2), -3);
        assert_eq!(on_i32(BinaryOp::UDiv, -1, 2), i32::MAX);
    }

    #[test]
    fn integers_wrap_and_shift_modulo_their_width() {
        assert_eq!(on_i32(BinaryOp::Add, i32::MAX, 1), i32::MIN);
        assert_eq!(on_i32(BinaryOp::Shl, 1, 33), 2);
        assert_eq!(on_i32(BinaryOp::LShr, -1, 28), 15);
        assert_eq!(on_i32(BinaryOp::AShr, -16, 2), -4);
    }

    #[test]
    fn conversion_to_int_saturates() {
        let convert = |value: f32| unary(UnaryOp::FloatToInt, Type::I32, value.into()).as_i32();
        assert_eq!(convert(-2.9), -2);
        assert_eq!(convert(1e20), i32::MAX);
        assert_eq!(convert(-1e20), i32::MIN);
        assert_eq!(convert(-f32::NAN), i32::MAX);
    }

    #[test]
    fn arithmetic_gives_the_canonical_nan() {
        let nan = binary(BinaryOp::FDiv, 0f32.into(), 0f32.into());
        assert_eq!(nan.unsigned(), 0x7fc0_0000);
        assert!(compare(Predicate::FNe, nan, nan));
        assert!(!compare(Predicate::FLe, nan, nan));
    }
}
