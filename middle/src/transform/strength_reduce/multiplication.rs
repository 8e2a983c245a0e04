//! Multiplication by a constant of the form `±2ᵃ` or `2ᵃ ± 2ᵇ`, as shifts and an addition.

use crate::Target;
use crate::ir::{BinaryOp, Builder, Constant, Value};

/// Three instructions in the place of one pay only if a multiplication takes this long.
const LATENCY_WORTH_THREE: u32 = 5;

/// Emits `value * factor`, if that is cheaper without multiplying.
pub(super) fn emit(
    builder: &mut Builder<'_>,
    target: &dyn Target,
    value: Value,
    factor: i64,
) -> Option<Value> {
    let ty = builder.function().type_of(value);
    let log2 = |number: i64| {
        let unsigned = Constant::new(ty, number).unsigned();
        unsigned
            .is_power_of_two()
            .then(|| unsigned.trailing_zeros())
    };
    if let Some(shift) = log2(factor) {
        return Some(shifted(builder, value, shift));
    }
    if let Some(shift) = log2(factor.wrapping_neg()) {
        let zero = builder.constant(Constant::zero(ty));
        let product = shifted(builder, value, shift);
        return Some(builder.binary(BinaryOp::Sub, zero, product));
    }
    let lowest = factor & factor.wrapping_neg();
    let low = log2(lowest)?;
    let (op, left, right) = match (
        log2(factor.wrapping_sub(lowest)),
        log2(factor.wrapping_add(lowest)),
    ) {
        (Some(high), _) => (BinaryOp::Add, high, low),
        (_, Some(high)) => (BinaryOp::Sub, high, low),
        _ => (BinaryOp::Sub, low, log2(lowest.wrapping_sub(factor))?),
    };
    if op == BinaryOp::Add && target.has_shift_add(left - right) {
        let multiple = shifted(builder, value, left - right);
        let odd = builder.binary(op, multiple, value);
        return Some(shifted(builder, odd, low));
    }
    if low > 0 && target.latency(BinaryOp::Mul) < LATENCY_WORTH_THREE {
        return None;
    }
    let left = shifted(builder, value, left);
    let right = shifted(builder, value, right);
    Some(builder.binary(op, left, right))
}

fn shifted(builder: &mut Builder<'_>, value: Value, amount: u32) -> Value {
    match amount {
        0 => value,
        _ => builder.binary_with(BinaryOp::Shl, value, amount.into()),
    }
}
