//! Division and remainder of an `i32` by a constant, without dividing (Granlund and Montgomery).
//!
//! With `m = ⌊2ˢ/d⌋ + 1`, the product `x·m/2ˢ` exceeds `x/d` by less than `1/d` if `s` is large
//! enough for the range of `x`, so its floor is the quotient. A negative `x` needs one added. The
//! product fits in 64 bits. A power of two is a shift, after a bias if `x` may be negative.

use crate::analysis::Range;
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Type, UnaryOp, Value};
use crate::pass::Context;
use rustc_hash::FxHashMap;

/// Emits `dividend op divisor`, for a dividend within the given range, if there is a cheaper form.
pub(super) fn emit(
    builder: &mut Builder<'_>,
    op: BinaryOp,
    (dividend, range): (Value, Range),
    divisor: i32,
) -> Option<Value> {
    let size = i64::from(divisor).abs();
    let is_natural = range.min() >= 0;
    let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    if size < 2 || range.is_empty() || !(is_signed || (is_natural && divisor > 0)) {
        return None;
    }
    let is_remainder = matches!(op, BinaryOp::SRem | BinaryOp::URem);
    let quotient = if size.count_ones() == 1 {
        let shift = i64::from(size.trailing_zeros());
        if is_natural && is_remainder {
            return Some(builder.binary_with(BinaryOp::And, dividend, size - 1));
        }
        let biased = if is_natural {
            dividend
        } else {
            bias(builder, dividend, shift)
        };
        if is_remainder {
            let multiple = builder.binary_with(BinaryOp::And, biased, -size);
            return Some(builder.binary(BinaryOp::Sub, dividend, multiple));
        }
        builder.binary_with(BinaryOp::AShr, biased, shift)
    } else {
        multiply_by_reciprocal(builder, dividend, range, size)
    };
    Some(if is_remainder {
        let multiple = builder.binary_with(BinaryOp::Mul, quotient, size);
        builder.binary(BinaryOp::Sub, dividend, multiple)
    } else if divisor < 0 {
        let zero = builder.constant(0);
        builder.binary(BinaryOp::Sub, zero, quotient)
    } else {
        quotient
    })
}

/// Adds `2^shift - 1` to a negative number, so that shifting it rounds toward zero.
fn bias(builder: &mut Builder<'_>, dividend: Value, shift: i64) -> Value {
    let sign = if shift == 1 {
        dividend
    } else {
        builder.binary_with(BinaryOp::AShr, dividend, 31)
    };
    let bias = builder.binary_with(BinaryOp::LShr, sign, 32 - shift);
    builder.binary(BinaryOp::Add, dividend, bias)
}

fn multiply_by_reciprocal(
    builder: &mut Builder<'_>,
    dividend: Value,
    range: Range,
    divisor: i64,
) -> Value {
    let multiplier = |shift: i64| (1i64 << shift) / divisor + 1;
    // For a negative dividend the error may reach the limit; for a positive one it stays below.
    let is_exact = |&shift: &i64| {
        let error = multiplier(shift) * divisor - (1 << shift);
        error * range.max() < 1 << shift && error * -range.min() <= 1 << shift
    };
    // From 32 on, the shifted product is already a sign-extended `i32`.
    let shift = (32..=62)
        .find(is_exact)
        .expect("31 bits more than the divisor has are enough");
    let wide = builder.unary(UnaryOp::SExt, Type::I64, dividend);
    let product = builder.binary_with(BinaryOp::Mul, wide, multiplier(shift));
    let scaled = builder.binary_with(BinaryOp::AShr, product, shift);
    let floor = builder.unary(UnaryOp::Trunc, Type::I32, scaled);
    if range.min() >= 0 {
        return floor;
    }
    let sign = builder.binary_with(BinaryOp::AShr, dividend, 31);
    builder.binary(BinaryOp::Sub, floor, sign)
}

/// Takes a remainder from the quotient of the same operands, where both are computed.
pub(super) fn share(function: &mut Function, context: &mut Context<'_>) {
    let tree = context.dominators(function);
    let mut last_seen: FxHashMap<(Value, Value), Inst> = FxHashMap::default();
    let insts: Vec<Inst> = function.insts_in(tree.preorder()).collect();
    for inst in insts {
        let InstData::Binary {
            op: BinaryOp::SDiv | BinaryOp::SRem,
            lhs,
            rhs,
        } = *function.data(inst)
        else {
            continue;
        };
        let Some(earlier) = last_seen
            .insert((lhs, rhs), inst)
            .filter(|&it| function.has_inst(it))
        else {
            continue;
        };
        let [above, below] = [earlier, inst].map(|it| function.block_of(it));
        if function.data(earlier) == function.data(inst) || !tree.dominates(above, below) {
            continue;
        }
        let quotient = Builder::before(function, earlier).binary(BinaryOp::SDiv, lhs, rhs);
        for division in [earlier, inst] {
            let mut value = quotient;
            if matches!(
                function.data(division),
                InstData::Binary {
                    op: BinaryOp::SRem,
                    ..
                }
            ) {
                let mut builder = Builder::before(function, division);
                let multiple = builder.binary(BinaryOp::Mul, quotient, rhs);
                value = builder.binary(BinaryOp::Sub, lhs, multiple);
            }
            function.replace_with_value(division, value);
        }
        context.count("divisions shared", 1);
    }
}
