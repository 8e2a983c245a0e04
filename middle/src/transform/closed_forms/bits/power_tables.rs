//! Shifts that are spelt with a constant table of powers of two, as in `x / POWER[n] % 2`.

use crate::ir::{
    BinaryOp, Builder, Contents, Effect, Function, Inst, InstData, Module, Subscript, Type, Value,
    ValueDef,
};
use crate::pass::Context;

pub(super) fn run(function: &mut Function, context: &mut Context<'_>) {
    let module = context.module();
    let loads: Vec<(Inst, Value)> = function
        .all_insts()
        .filter_map(|it| Some((it, exponent(function, module, it)?)))
        .collect();
    for (load, _) in loads {
        // An earlier load may have been this one's subscript.
        let Some((loaded, exponent)) = function.result(load).zip(exponent(function, module, load))
        else {
            continue;
        };
        context.applied(
            function.span(load),
            "table of powers of two replaced by a shift",
        );
        context.count("table loads replaced", 1);
        let mut builder = Builder::before(function, load);
        let one = builder.constant(1);
        let power = builder.binary(BinaryOp::Shl, one, exponent);
        let mut users: Vec<Inst> = function.users(loaded).collect();
        users.sort_unstable();
        users.dedup();
        function.replace_with_value(load, power);
        for user in users {
            if let Some(value) = by_shifts(function, user, power, exponent) {
                function.replace_with_value(user, value);
            }
        }
    }
}

/// The subscript of a load from a table of all the first powers of two, none of them negative.
fn exponent(function: &Function, module: &Module, inst: Inst) -> Option<Value> {
    let (Effect::Reads(address), Some(Type::I32)) =
        (function.data(inst).effect(), function.accessed_type(inst))
    else {
        return None;
    };
    let Subscript { base, index, .. } = function
        .as_displacement(address)
        .filter(|it| it.stride == 4)?;
    let ValueDef::Global(id) = function.def(base) else {
        return None;
    };
    let table = Some(module.global(id)).filter(|it| it.constant)?;
    let Contents::Elements {
        ty: Type::I32,
        count: count @ ..32,
        values,
    } = &table.contents
    else {
        return None;
    };
    (values.len() == *count as usize && values.iter().all(|(at, it)| it.signed() == 1 << at))
        .then_some(index)
}

fn by_shifts(function: &mut Function, inst: Inst, power: Value, exponent: Value) -> Option<Value> {
    let InstData::Binary { op, lhs, rhs } = *function.data(inst) else {
        return None;
    };
    let mut builder = Builder::before(function, inst);
    if op == BinaryOp::Mul {
        return Some(builder.binary(
            BinaryOp::Shl,
            if rhs == power { lhs } else { rhs },
            exponent,
        ));
    }
    (matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && rhs == power).then(|| {
        // A negative number is raised by the divisor less one, so that it rounds toward zero.
        let below = builder.binary_with(BinaryOp::Sub, power, 1);
        let sign = builder.binary_with(BinaryOp::AShr, lhs, 31);
        let bias = builder.binary(BinaryOp::And, sign, below);
        let biased = builder.binary(BinaryOp::Add, lhs, bias);
        if op == BinaryOp::SDiv {
            return builder.binary(BinaryOp::AShr, biased, exponent);
        }
        let low = builder.binary(BinaryOp::And, biased, below);
        builder.binary(BinaryOp::Sub, low, bias)
    })
}
