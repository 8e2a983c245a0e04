//! `strength-reduce`: trades each costly operation for cheaper ones.
//!
//! Induction expressions go first (`loop-reduce`). Then subscripts become 64-bit arithmetic
//! ([`address`]), division and remainder by constants become multiplications ([`division`],
//! [`wide_division`]), and
//! multiplications by constants become shifts and additions ([`multiplication`]). The result is
//! harder to analyse, so this runs late.

mod address;
mod division;
mod multiplication;
#[cfg(test)]
mod tests;
mod wide_division;

use crate::analysis::{Range, Ranges};
use crate::ir::{BinaryOp, Builder, Constant, Function, Inst, InstData, Type, Value};
use crate::pass::Context;
use crate::transform::loops::reduce;
use std::rc::Rc;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    reduce::run(function, context);
    let divisions = constant_divisions(function, |function| context.ranges(function));
    replace_divisions(function, context, divisions);
    division::share(function, context);
    address::lower_subscripts(function, context);
    reduce_multiplications(function, context);
}

/// Each division by a constant, with the range of its dividend.
pub(crate) fn constant_divisions(
    function: &Function,
    mut ranges: impl FnMut(&Function) -> Rc<Ranges>,
) -> Vec<(Inst, Range)> {
    let mut divisions: Vec<(Inst, Range)> = Vec::new();
    for inst in function.all_insts() {
        if let InstData::Binary { op, lhs, rhs } = *function.data(inst)
            && op.is_division()
            && function.as_constant(rhs).is_some()
        {
            let ranges = ranges(function);
            divisions.push((inst, ranges.at(function, lhs, function.block_of(inst))));
        }
    }
    divisions
}

/// Replaces those of the [`constant_divisions`] that still exist.
pub(crate) fn replace_divisions(
    function: &mut Function,
    context: &mut Context<'_>,
    divisions: Vec<(Inst, Range)>,
) {
    for (inst, range) in divisions {
        if function.has_inst(inst)
            && let InstData::Binary { op, lhs, rhs } = *function.data(inst)
            && let Some(divisor) = function.as_constant(rhs)
            && let builder = &mut Builder::before(function, inst)
            && let Some(value) = divide(builder, op, (lhs, range), divisor)
        {
            function.replace_with_value(inst, value);
            context.count("divisions reduced", 1);
        }
    }
}

fn divide(
    builder: &mut Builder<'_>,
    op: BinaryOp,
    dividend: (Value, Range),
    divisor: Constant,
) -> Option<Value> {
    let narrow = (divisor.ty() == Type::I32)
        .then(|| division::emit(builder, op, dividend, divisor.as_i32()));
    (narrow.flatten()).or_else(|| wide_division::emit(builder, op, dividend.0, divisor))
}

fn reduce_multiplications(function: &mut Function, context: &mut Context<'_>) {
    for inst in function.all_insts().collect::<Vec<Inst>>() {
        if let InstData::Binary {
            op: BinaryOp::Mul,
            lhs,
            rhs,
        } = *function.data(inst)
            && let Some(factor) = function.as_integer(rhs)
            && let builder = &mut Builder::before(function, inst)
            && let Some(value) = multiplication::emit(builder, context.target(), lhs, factor)
        {
            function.replace_with_value(inst, value);
            context.count("multiplications reduced", 1);
        }
    }
}
