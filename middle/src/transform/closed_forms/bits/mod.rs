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

use super::bypass::Bypass;
use crate::analysis::LoopModel;
use crate::ir::{BinaryOp, Builder, Function, InstData, Predicate, Value};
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
    let (mut plans, mut failures) = (Vec::new(), 0);
    for bypass in Bypass::all(function, context) {
        let is_telling = |it| takes_bits_apart(function, context, &bypass.model, function.data(it));
        if failures == MAX_FAILURES || !bypass.model.insts(function).any(is_telling) {
            continue;
        }
        match solve(function, context, &bypass, FULL_WIDTH) {
            Ok(solution) => {
                let message = "replaced by bit operations, for operands that are not negative";
                context.applied(bypass.span, message);
                plans.push((solution, bypass));
            }
            Err(reason) => {
                let message = format_args!("not replaced by bit operations: {reason}");
                context.missed(bypass.span, message);
                failures += 1;
            }
        }
    }
    context.count("loops replaced", plans.len());
    for (solution, bypass) in plans {
        bypass.apply(
            function,
            |it| solution.emit_test(it),
            |it| solution.emit(it),
        );
    }
    power_tables::run(function, context);
    simplify_loops(function, context);
}

impl Solution {
    fn emit_test(&self, builder: &mut Builder<'_>) -> Vec<Value> {
        let all = (self.inputs.iter().copied()).reduce(|a, b| builder.binary(BinaryOp::Or, a, b));
        Vec::from_iter(all.map(|all| match self.width {
            FULL_WIDTH => builder.compare_with(Predicate::Sge, all, 0),
            width => builder.compare_with(Predicate::Ult, all, 1 << width),
        }))
    }

    fn emit(&self, builder: &mut Builder<'_>) -> Vec<Value> {
        let emit = |it: &Formula| it.emit(builder, &self.inputs, self.width);
        self.formulas.iter().map(emit).collect()
    }
}

/// Whether an instruction divides by a power of two or by something that moves, or reads a table.
fn takes_bits_apart(
    function: &Function,
    context: &Context<'_>,
    model: &LoopModel,
    data: &InstData,
) -> bool {
    match *data {
        InstData::Binary { op, rhs, .. } if op.is_division() => function
            .as_integer(rhs)
            .map_or(!model.is_invariant(function, rhs), |it| {
                it.count_ones() == 1
            }),
        InstData::Elem { base, .. } => context.module().constant_at(function, base).is_some(),
        _ => false,
    }
}

fn solve(
    function: &Function,
    context: &Context<'_>,
    bypass: &Bypass,
    width: u32,
) -> Result<Solution, &'static str> {
    let mut execution = Execution::new(function, context.module(), bypass, width);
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
            solve(function, context, bypass, width - 1)
        }
        Ok(_) if execution.inputs.is_empty() => Err("it has no operands"),
        formulas => Ok(Solution {
            inputs: execution.inputs,
            width,
            formulas: formulas?,
        }),
    }
}
