//! Division by a constant where the product of [`division`](super::division) would not fit: of an `i64`,
//! or of an unsigned `i32`. The quotient is then the high half of a product (Granlund and Montgomery).

use crate::ir::{BinaryOp, Builder, Constant, Type, UnaryOp, Value};

/// Emits `dividend op divisor`, if there is a cheaper form.
pub(super) fn emit(
    builder: &mut Builder<'_>,
    op: BinaryOp,
    dividend: Value,
    divisor: Constant,
) -> Option<Value> {
    let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    let size = if is_signed {
        divisor.signed().unsigned_abs()
    } else {
        divisor.unsigned()
    };
    // So large a divisor leaves a quotient of at most 1, and no room for the multiplier.
    if size < 2 || size >> (divisor.ty().bits() - 1) != 0 {
        return None;
    }
    let quotient = match (is_signed, divisor.ty()) {
        (true, Type::I64) => signed(builder, dividend, size),
        (true, _) => return None,
        (false, _) if size.is_power_of_two() => {
            builder.binary_with(BinaryOp::LShr, dividend, size.ilog2().into())
        }
        (false, Type::I64) => unsigned(builder, dividend, size),
        (false, _) => unsigned_word(builder, dividend, size),
    };
    Some(match op {
        BinaryOp::SRem | BinaryOp::URem => {
            let multiple = builder.binary_with(BinaryOp::Mul, quotient, size as i64);
            builder.binary(BinaryOp::Sub, dividend, multiple)
        }
        BinaryOp::SDiv if divisor.signed() < 0 => {
            let zero = builder.constant(0i64);
            builder.binary(BinaryOp::Sub, zero, quotient)
        }
        _ => quotient,
    })
}

/// The least shift from `least` on, with its multiplier `⌊2ˢ/d⌋ + 1`, that is exact up to `2^bits`.
fn reciprocal(divisor: u64, bits: u32, least: u32) -> (u128, u32) {
    let candidates = (least..128).map(|shift| ((1 << shift) / u128::from(divisor) + 1, shift));
    let mut exact = candidates.filter(|&(multiplier, shift)| {
        multiplier * u128::from(divisor) - (1 << shift) <= 1 << (shift - bits)
    });
    exact
        .next()
        .expect("as many more bits as the divisor has are enough")
}

fn signed(builder: &mut Builder<'_>, dividend: Value, divisor: u64) -> Value {
    let sign = builder.binary_with(BinaryOp::AShr, dividend, 63);
    if divisor.is_power_of_two() {
        let shift = i64::from(divisor.ilog2());
        let bias = builder.binary_with(BinaryOp::LShr, sign, 64 - shift);
        let biased = builder.binary(BinaryOp::Add, dividend, bias);
        return builder.binary_with(BinaryOp::AShr, biased, shift);
    }
    let (multiplier, shift) = reciprocal(divisor, 63, 64);
    let high = high_product(builder, dividend, multiplier as u64);
    let floor = builder.binary_with(BinaryOp::AShr, high, (shift - 64).into());
    builder.binary(BinaryOp::Sub, floor, sign)
}

fn unsigned(builder: &mut Builder<'_>, dividend: Value, divisor: u64) -> Value {
    // Once a factor of two is shifted out, the dividend is not negative and the multiplier fits.
    let zeros = divisor.trailing_zeros();
    let dividend = builder.binary_with(BinaryOp::LShr, dividend, zeros.into());
    let (multiplier, shift) = reciprocal(divisor >> zeros, 64 - zeros, 64);
    let mut high = high_product(builder, dividend, multiplier as u64);
    if zeros == 0 {
        let sign = builder.binary_with(BinaryOp::AShr, dividend, 63);
        let missing = builder.binary_with(BinaryOp::And, sign, multiplier as i64);
        high = builder.binary(BinaryOp::Add, high, missing);
    }
    if multiplier >> 64 == 0 {
        return builder.binary_with(BinaryOp::LShr, high, (shift - 64).into());
    }
    // The multiplier's 65th bit adds the dividend. The sum is halved as it is formed, to fit.
    let gap = builder.binary(BinaryOp::Sub, dividend, high);
    let half = builder.binary_with(BinaryOp::LShr, gap, 1);
    let mean = builder.binary(BinaryOp::Add, half, high);
    builder.binary_with(BinaryOp::LShr, mean, (shift - 65).into())
}

fn unsigned_word(builder: &mut Builder<'_>, dividend: Value, divisor: u64) -> Value {
    let wide = builder.unary(UnaryOp::ZExt, Type::I64, dividend);
    let (multiplier, shift) = reciprocal(divisor, 32, 32);
    let quotient = if multiplier >> 32 == 0 {
        let product = builder.binary_with(BinaryOp::Mul, wide, multiplier as i64);
        builder.binary_with(BinaryOp::LShr, product, shift.into())
    } else {
        high_product(builder, wide, (multiplier << (64 - shift)) as u64)
    };
    builder.unary(UnaryOp::Trunc, Type::I32, quotient)
}

/// The high half of the product of a signed value and an unsigned number.
fn high_product(builder: &mut Builder<'_>, value: Value, multiplier: u64) -> Value {
    let high = builder.binary_with(BinaryOp::MulHigh, value, multiplier as i64);
    match multiplier >> 63 {
        0 => high,
        _ => builder.binary(BinaryOp::Add, high, value),
    }
}
