//! Takes values apart into the bytes that they have in memory, and puts them together again.
//!
//! The lowest bits come first. All of it is arithmetic on `i32` or `i64`, which `instcombine` tidies.

use crate::ir::{BinaryOp, Builder, Type, UnaryOp, Value};

/// The integer of 1, 2, 4 or 8 bytes that holds so many.
pub(crate) fn integer_of(bytes: u32) -> Type {
    match bytes {
        ..=1 => Type::I8,
        2 => Type::I16,
        3..=4 => Type::I32,
        _ => Type::I64,
    }
}

/// The bytes of `whole` from `offset` on, as a value of type `ty`.
pub(crate) fn extract(builder: &mut Builder<'_>, whole: Value, offset: u32, ty: Type) -> Value {
    let whole_type = builder.function().type_of(whole);
    if whole_type == ty {
        return whole;
    }
    let bits = to_bits(builder, whole, working_type(whole_type));
    let shifted = builder.binary_with(BinaryOp::LShr, bits, (8 * offset).into());
    from_bits(builder, shifted, ty)
}

/// `whole`, with the bytes from `offset` on replaced by those of `part`.
pub(crate) fn insert(builder: &mut Builder<'_>, whole: Value, offset: u32, part: Value) -> Value {
    let [ty, part_type] = [whole, part].map(|it| builder.function().type_of(it));
    if ty.bytes() == part_type.bytes() {
        return extract(builder, part, 0, ty);
    }
    let old = to_bits(builder, whole, working_type(ty));
    let mask = ((1 << part_type.bits()) - 1) << (8 * offset);
    let kept = builder.binary_with(BinaryOp::And, old, !mask);
    let bits = placed(builder, part, offset, working_type(ty));
    let bits = builder.binary(BinaryOp::Or, kept, bits);
    from_bits(builder, bits, ty)
}

/// The value of type `ty` that `parts`, each at its offset, make up.
pub(crate) fn concatenate(builder: &mut Builder<'_>, parts: &[(u32, Value)], ty: Type) -> Value {
    if let &[(_, only)] = parts {
        return extract(builder, only, 0, ty);
    }
    let mut bits = builder.function_mut().integer(working_type(ty), 0);
    for &(offset, part) in parts {
        let part = placed(builder, part, offset, working_type(ty));
        bits = builder.binary(BinaryOp::Or, bits, part);
    }
    from_bits(builder, bits, ty)
}

fn working_type(ty: Type) -> Type {
    integer_of(ty.bytes().max(4))
}

fn placed(builder: &mut Builder<'_>, part: Value, offset: u32, ty: Type) -> Value {
    let bits = to_bits(builder, part, ty);
    builder.binary_with(BinaryOp::Shl, bits, (8 * offset).into())
}

/// The bits of `value`, filled up with zeros to the integer type `to`.
fn to_bits(builder: &mut Builder<'_>, value: Value, to: Type) -> Value {
    let from = builder.function().type_of(value);
    let own = integer_of(from.bytes());
    let bits = match from {
        Type::Ptr => builder.unary(UnaryOp::PtrToInt, own, value),
        Type::F32 | Type::F64 => builder.unary(UnaryOp::FloatBits, own, value),
        _ => value,
    };
    if own == to {
        bits
    } else {
        builder.unary(UnaryOp::ZExt, to, bits)
    }
}

/// The value of type `to` that the low bits of the integer `bits` are.
fn from_bits(builder: &mut Builder<'_>, mut bits: Value, to: Type) -> Value {
    let own = integer_of(to.bytes());
    if builder.function().type_of(bits) != own {
        bits = builder.unary(UnaryOp::Trunc, own, bits);
    }
    match to {
        Type::Ptr => builder.unary(UnaryOp::IntToPtr, to, bits),
        Type::F32 | Type::F64 => builder.unary(UnaryOp::FloatBits, to, bits),
        _ => bits,
    }
}
