//! Random constants for tests, most of them at the boundaries where rewrites go wrong.

use crate::ir::{Constant, Function, Type, Value, ValueDef, eval};

/// What `value`, which is arithmetic on the parameters, comes to for these arguments.
pub(crate) fn evaluate(
    function: &Function,
    value: Value,
    arguments: &[Constant],
) -> Option<Constant> {
    match function.def(value) {
        ValueDef::Inst(inst) => {
            eval::fold(function.data(inst), |it| evaluate(function, it, arguments))
        }
        ValueDef::Param(position) => Some(arguments[position]),
        _ => function.as_constant(value),
    }
}

pub(crate) fn random_constant(random: &mut fastrand::Rng, ty: Type) -> Constant {
    if ty == Type::F64 {
        let single = random_constant(random, Type::F32).as_f64();
        let special = [
            f64::MAX,
            f64::MIN_POSITIVE,
            5e-324,
            2f64.powi(1023),
            f64::from_bits(random.u64(..)),
        ];
        return Constant::float(ty, *special.get(random.usize(..20)).unwrap_or(&single));
    }
    if ty == Type::F32 {
        let special = [
            0.0,
            0.5,
            1.0,
            2.0,
            3.0,
            0.1,
            1e-45,
            1.7014118e38,
            f32::MAX,
            f32::INFINITY,
            f32::NAN,
        ];
        let magnitude = special.get(random.usize(0..special.len() + 3)).copied();
        let magnitude = magnitude.unwrap_or_else(|| f32::from_bits(random.u32(..)));
        return Constant::from(if random.bool() { magnitude } else { -magnitude });
    }
    let near = random.i64(-1..=1);
    let bits = match random.u32(0..8) {
        0 | 1 => near,
        2 => random.i64(0..10),
        3 => random.i64(0..70),
        4 => (1i64 << (ty.bits() - 1)).wrapping_add(near),
        5 => (1i64 << random.u32(0..ty.bits())).wrapping_add(near),
        6 => 1i64 << random.u32(0..ty.bits()),
        _ => random.i64(..) >> random.u32(0..64),
    };
    Constant::new(
        ty,
        if random.u32(0..4) == 0 {
            bits.wrapping_neg()
        } else {
            bits
        },
    )
}
