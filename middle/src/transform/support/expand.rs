//! Turns what the analyses found into instructions: polynomials, evolutions and trip counts.

use crate::analysis::{Evolution, Polynomial, TripCount, gcd};
use crate::ir::{BinaryOp, Builder, Type, UnaryOp, Value};

/// The multiplicative inverse of 3 modulo 2⁶⁴, and so modulo 2³².
const ONE_THIRD: i64 = 0xaaaa_aaaa_aaaa_aaab_u64 as i64;

/// Emits `polynomial` as a value of type `ty`, which is no wider than it. An address must have one
/// address among its atoms, from which it is then derived.
pub fn expand(builder: &mut Builder<'_>, polynomial: &Polynomial, ty: Type) -> Value {
    if ty == Type::Ptr {
        let root = polynomial
            .atoms()
            .find(|&it| builder.function().type_of(it) == ty);
        let offset = expand(builder, &polynomial.part(|it| Some(it) != root), Type::I64);
        let root = root.unwrap_or_else(|| builder.function_mut().integer(ty, 0));
        return displaced(builder, root, offset);
    }
    // A factor common to all terms is multiplied in once.
    let common = polynomial
        .terms()
        .fold(0, |all, (_, by)| gcd(all, by.unsigned_abs())) as i64;
    let mut terms: Vec<_> = polynomial
        .terms()
        .map(|(it, by)| (it, by.wrapping_div(common)))
        .collect();
    terms.sort_by_key(|&(_, coefficient)| coefficient < 0);
    let mut sum = None;
    for (factors, coefficient) in terms {
        let mut term = converted(builder, factors[0], ty, UnaryOp::SExt);
        for &factor in &factors[1..] {
            let factor = converted(builder, factor, ty, UnaryOp::SExt);
            term = builder.binary(BinaryOp::Mul, term, factor);
        }
        if coefficient.unsigned_abs() != 1 {
            term = builder.binary_with(BinaryOp::Mul, term, coefficient.wrapping_abs());
        }
        let before = sum.unwrap_or_else(|| builder.function_mut().integer(ty, 0));
        sum = Some(match coefficient > 0 {
            true if sum.is_none() => term,
            true => builder.binary(BinaryOp::Add, before, term),
            false => builder.binary(BinaryOp::Sub, before, term),
        });
    }
    let Some(mut sum) = sum else {
        return builder
            .function_mut()
            .integer(ty, polynomial.constant_term());
    };
    if common != 1 {
        sum = builder.binary_with(BinaryOp::Mul, sum, common);
    }
    match polynomial.constant_term() {
        0 => sum,
        constant => builder.binary_with(BinaryOp::Add, sum, constant),
    }
}

/// Emits a trip count with its guard, as an unsigned number of its own type. All that it reads is there
/// at the end of the preheader.
pub fn expand_count(builder: &mut Builder<'_>, count: &TripCount) -> Value {
    let mut passes = expand(builder, &count.distance, count.ty);
    if count.stride != 1 {
        passes = builder.binary_with(BinaryOp::UDiv, passes, count.stride as i64);
    }
    let Some((predicate, ref first, bound)) = count.guard else {
        return passes;
    };
    let first = expand(builder, first, builder.function().type_of(bound));
    let starts = builder.compare(predicate, first, bound);
    let zero = builder.function_mut().integer(count.ty, 0);
    builder.select(starts, passes, zero)
}

/// Emits what a value of type `ty` has evolved to when the test of its loop fails.
pub fn expand_last(
    builder: &mut Builder<'_>,
    evolution: &Evolution,
    ty: Type,
    count: &TripCount,
) -> Value {
    // As one polynomial, terms may cancel. An address would lose track of its root.
    if let Some(passes) = count.as_polynomial().filter(|_| ty == count.ty)
        && let Some(travel) = evolution.step().and_then(|it| it.times(passes))
    {
        return expand(builder, &(travel + evolution.start()), ty);
    }
    let iteration = expand_count(builder, count);
    let number = if ty == Type::Ptr { Type::I64 } else { ty };
    // Halving has no inverse, so it is done before the iteration is narrowed or a product wraps.
    let wide = converted(builder, iteration, number.max(count.ty), UnaryOp::ZExt);
    let (mut sum, mut binomial) = (expand(builder, evolution.start(), ty), wide);
    for (degree, coefficient) in evolution.coefficients().iter().enumerate().skip(1) {
        if degree == 2 {
            let half = builder.binary_with(BinaryOp::LShr, wide, 1);
            let previous = builder.binary_with(BinaryOp::Add, wide, -1);
            let odd_one = builder.binary_with(BinaryOp::Or, previous, 1);
            binomial = builder.binary(BinaryOp::Mul, half, odd_one);
        } else if degree == 3 {
            let factor = builder.binary_with(BinaryOp::Add, wide, -2);
            let product = builder.binary(BinaryOp::Mul, binomial, factor);
            binomial = builder.binary_with(BinaryOp::Mul, product, ONE_THIRD);
        }
        let times = converted(builder, binomial, number, UnaryOp::ZExt);
        let coefficient = expand(builder, coefficient, number);
        let term = builder.binary(BinaryOp::Mul, times, coefficient);
        sum = builder.add(sum, term);
    }
    sum
}

/// Emits an integer or an address as the integer type `ty`. `widening` says how to extend it.
pub(crate) fn converted(
    builder: &mut Builder<'_>,
    mut value: Value,
    ty: Type,
    widening: UnaryOp,
) -> Value {
    if builder.function().type_of(value) == Type::Ptr {
        value = builder.unary(UnaryOp::PtrToInt, Type::I64, value);
    }
    match builder.function().type_of(value) {
        own if own == ty => value,
        own if own.bits() < ty.bits() => builder.unary(widening, ty, value),
        _ => builder.unary(UnaryOp::Trunc, ty, value),
    }
}

/// Emits an `i32` as an `i64`.
pub(crate) fn widened(builder: &mut Builder<'_>, value: Value) -> Value {
    match builder.function().as_integer(value) {
        Some(constant) => builder.constant(constant),
        None => converted(builder, value, Type::I64, UnaryOp::SExt),
    }
}

/// Emits as an `i64` a polynomial whose value fits in an `i32`.
pub(crate) fn expand_widened(builder: &mut Builder<'_>, polynomial: &Polynomial) -> Value {
    let narrow = expand(builder, polynomial, Type::I32);
    widened(builder, narrow)
}

/// Emits the address that is `bytes` after `base`, for a number that fits in an `i32`.
pub(crate) fn expand_address(builder: &mut Builder<'_>, base: Value, bytes: &Polynomial) -> Value {
    let offset = expand_widened(builder, bytes);
    displaced(builder, base, offset)
}

fn displaced(builder: &mut Builder<'_>, base: Value, offset: Value) -> Value {
    match builder.function().as_integer(offset) {
        Some(0) => base,
        _ => builder.ptr_add(base, offset),
    }
}
