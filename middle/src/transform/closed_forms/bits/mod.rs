//! `bit-operations`: finds the `&`, `|`, `^` and shifts that a program had to spell with arithmetic.
//!
//! No spelling is matched. A loop is [followed](execute) for all inputs at once, which gives each
//! bit of its results as a [canonical function](bdd) of the input bits. If those are simple, a
//! [formula] replaces the loop, for inputs that are not negative.

mod bdd;
mod execute;
mod formula;
mod power_tables;
mod word;

use super::results::PureLoop;
use crate::ir::{BinaryOp, Function, InstData, Predicate, Value, ValueDef};
use crate::pass::Context;
use crate::transform::support::simplify_loops;
use execute::Execution;
use formula::Formula;

/// The most loops of one function that are followed in vain, since each takes a millisecond or so.
const MAX_FAILURES: usize = 16;

/// The bits of an integer that is not negative.
const FULL_WIDTH: u32 = 31;

/// A formula for each result of a loop, which holds if the inputs fit in `width` bits.
struct Solution {
    inputs: Vec<Value>,
    width: u32,
    formulas: Vec<Formula>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let (mut plans, mut failures) = (Vec::new(), 0);
    for pure in loops
        .inner_first()
        .filter_map(|id| PureLoop::new(function, &loops, id))
    {
        if failures == MAX_FAILURES
            || !pure
                .code(function)
                .any(|it| takes_bits_apart(function, context, &pure, it))
        {
            continue;
        }
        match solve(function, context, &pure, FULL_WIDTH) {
            Ok(solution) => {
                context.applied(
                    pure.span,
                    "replaced by bit operations, for operands that are not negative",
                );
                plans.push((solution, pure));
            }
            Err(reason) => {
                context.missed(
                    pure.span,
                    format_args!("not replaced by bit operations: {reason}"),
                );
                failures += 1;
            }
        }
    }
    context.count("loops replaced", plans.len());
    for (
        Solution {
            inputs,
            width,
            formulas,
        },
        pure,
    ) in plans
    {
        let mut builder = pure.before(function);
        let all = inputs
            .iter()
            .copied()
            .reduce(|a, b| builder.binary(BinaryOp::Or, a, b));
        let conditions = all
            .into_iter()
            .map(|all| match width {
                FULL_WIDTH => builder.compare_with(Predicate::Sge, all, 0),
                _ => builder.compare_with(Predicate::Ult, all, 1 << width),
            })
            .collect();
        pure.bypass(function, conditions, |builder| {
            formulas
                .iter()
                .map(|it| it.emit(builder, &inputs, width))
                .collect()
        });
    }
    power_tables::run(function, context);
    simplify_loops(function, context);
}

/// Whether an instruction divides by a power of two or by something that moves, or reads a table.
fn takes_bits_apart(
    function: &Function,
    context: &Context<'_>,
    pure: &PureLoop<'_>,
    data: &InstData,
) -> bool {
    match *data {
        InstData::Binary { op, rhs, .. } if op.is_division() => function
            .as_integer(rhs)
            .map_or(!pure.is_invariant(function, rhs), |it| it.count_ones() == 1),
        InstData::Elem { base, .. } => {
            matches!(function.def(base), ValueDef::Global(id) if context.module().global(id).constant)
        }
        _ => false,
    }
}

fn solve(
    function: &Function,
    context: &Context<'_>,
    pure: &PureLoop<'_>,
    width: u32,
) -> Result<Solution, &'static str> {
    let mut execution = Execution::new(function, context.module(), pure, width);
    let formulas = execution.results().and_then(|results| {
        let formulas = results
            .iter()
            .map(|it| Formula::new(&execution.diagrams, it));
        formulas
            .collect::<Option<_>>()
            .ok_or("the bits of its result follow no simple rule")
    });
    match formulas {
        Err(_) if execution.has_overflowed && width == FULL_WIDTH => {
            solve(function, context, pure, width - 1)
        }
        Ok(_) if execution.inputs.is_empty() => Err("it has no operands"),
        formulas => Ok(Solution {
            inputs: execution.inputs,
            width,
            formulas: formulas?,
        }),
    }
}
