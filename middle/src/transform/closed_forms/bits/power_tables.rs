//! Shifts that are spelt with a constant table of powers of two, as in `x / POWER[n] % 2`.

use crate::ir::{BinaryOp, Builder, Contents, Function, Inst, InstData, Module, Type, Value};
use crate::pass::Context;
use crate::transform::support::divide_by_power;

pub(super) fn run(function: &mut Function, context: &mut Context<'_>) {
    let module = context.module();
    for load in function.all_insts().collect::<Vec<Inst>>() {
        // It may have gone already, as a user of an earlier one.
        let exponent = function
            .has_inst(load)
            .then(|| exponent(function, module, load));
        let Some((exponent, loaded)) = exponent.flatten().map(|it| (it, function.result(load)))
        else {
            continue;
        };
        let message = "table of powers of two replaced by a shift";
        context.applied(function.span(load), message);
        context.count("table loads replaced", 1);
        let mut builder = Builder::before(function, load);
        let one = builder.constant(1);
        let power = builder.binary(BinaryOp::Shl, one, exponent);
        let mut users: Vec<Inst> = loaded
            .into_iter()
            .flat_map(|it| function.users(it))
            .collect();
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
    let &InstData::Load {
        ty: Type::I32,
        address,
    } = function.data(inst)
    else {
        return None;
    };
    let step = function.as_displacement(address)?;
    let table = module.constant_at(function, step.base)?;
    let Contents::Elements {
        ty: Type::I32,
        count: count @ ..32,
        values,
    } = &table.contents
    else {
        return None;
    };
    let are_powers = values.iter().all(|(at, it)| it.signed() == 1 << at);
    (step.stride == 4 && values.len() == *count as usize && are_powers).then_some(step.index)
}

fn by_shifts(function: &mut Function, inst: Inst, power: Value, exponent: Value) -> Option<Value> {
    let InstData::Binary { op, lhs, rhs } = *function.data(inst) else {
        return None;
    };
    let mut builder = Builder::before(function, inst);
    let other = if rhs == power { lhs } else { rhs };
    match op {
        BinaryOp::Mul => Some(builder.binary(BinaryOp::Shl, other, exponent)),
        BinaryOp::SDiv if rhs == power => Some(divide_by_power(&mut builder, lhs, exponent)[0]),
        BinaryOp::SRem if rhs == power => Some(divide_by_power(&mut builder, lhs, exponent)[1]),
        _ => None,
    }
}
