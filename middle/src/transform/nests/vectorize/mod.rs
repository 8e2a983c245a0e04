//! `loop-vectorize`: runs many iterations of a loop side by side, one in each lane of a vector.
//!
//! The loop keeps its header, and its body becomes a *strip*: it asks for as many lanes as there are
//! iterations left, does the iterations that it gets, and steps on by that many. So there is no scalar tail,
//! and the code suits any vector length. Branches become masks. Loops inside it stay loops, which all
//! lanes go through together: that is how a float sum is vectorised across its outer loop.
//!
//! Each lane does exactly what its iteration did, so the results are the same bit for bit. To learn whether
//! that pays, the strip is built in a copy of the function and timed by the target's costs.

mod baseline;
mod body;
mod carried;
mod cost;
mod division;
mod emit;
mod fold;
mod guard;
mod lanes;
mod listing;
mod shape;

use super::planner::{Planner, Refusal, is_cold, plan_nests};
use crate::analysis::{CountedLoop, ScalarEvolution};
use crate::ir::Function;
use crate::pass::Context;
use crate::transform::scalar::dce;
use crate::transform::support::{has_vectors, loop_models, plural, simplify_loops};
use cost::Choice;
use guard::Guard;
use listing::Listing;
use shape::Shape;

/// Fewer iterations than this do not pay for setting up a strip.
const MIN_ITERATIONS: i64 = 8;

struct Plan {
    shape: Shape,
    guard: Guard,
    choice: Choice,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    // The count of live vectors covers only those of the strip.
    if !context.target().has_vectors() || has_vectors(function) {
        return;
    }
    report_uncounted(function, context);
    let mut scratch = None;
    let plans = plan_nests(function, context, "vectorised", |planner, counted| {
        let plan = plan(planner, counted, &mut scratch)?;
        let nests = planner.nests;
        let outer = nests
            .loops
            .parent(counted.id)
            .and_then(|it| nests.counted(it));
        let is_only_child = |outer: &&CountedLoop| nests.loops.children(outer.id).len() == 1;
        let gains_more = |outer| {
            self::plan(planner, outer, &mut scratch)
                .is_ok_and(|it| it.choice.gain > plan.choice.gain)
        };
        if outer.filter(is_only_child).is_some_and(gains_more) {
            return Err("the loop around it gains more".into());
        }
        let registers = plural(plan.choice.grouping as usize, "register");
        (planner.context).applied(
            counted.span,
            format_args!("vectorised, in groups of {registers}"),
        );
        Ok(Some(plan))
    });
    if plans.is_empty() {
        return;
    }
    context.count("loops vectorised", plans.len());
    for Plan {
        mut shape,
        guard,
        choice,
    } in plans
    {
        let limit = guard.emit(
            function,
            context.target(),
            &mut shape.counted,
            choice.least_lanes,
        );
        emit::build(function, &shape, choice.grouping, limit).replace_body(function, &shape);
    }
    function.remove_unreachable_blocks();
    dce::run(function, context);
    simplify_loops(function, context);
}

/// Whether `exit-values` or `dce` can do without the loop.
fn has_closed_form(function: &Function, counted: &CountedLoop) -> bool {
    if counted
        .insts(function)
        .any(|it| function.data(it).writes_or_calls())
    {
        return false;
    }
    let evolution = ScalarEvolution::new(function, counted);
    let mut next_values = function
        .phis(counted.header)
        .map(|it| counted.next(function, it.0));
    next_values.all(|it| evolution.of(function, it).is_some())
}

fn report_uncounted(function: &mut Function, context: &mut Context<'_>) {
    for model in loop_models(function, context) {
        if context.nests(function).counted(model.id).is_some() || is_cold(function, &model) {
            continue;
        }
        let reason = match model.exits(function)[..] {
            [(from, _)] if from != model.header => "its test is not the first thing that it does",
            [_] if !model.is_innermost() => {
                "it or a loop inside it has no plain count of iterations"
            }
            [] | [_] => {
                "it is not known to count to a fixed bound, in 32 bits and by a power of two"
            }
            _ => "it has more than one exit",
        };
        context.missed(
            model.span(function),
            format_args!("not vectorised: {reason}"),
        );
    }
}

/// `scratch` is the copy of the function in which strips are tried.
fn plan(
    planner: &mut Planner<'_, '_>,
    counted: &CountedLoop,
    scratch: &mut Option<Function>,
) -> Result<Plan, Refusal> {
    let function = planner.function;
    let shape = Shape::new(function, planner.nests, counted)?;
    if counted.most_iterations(function, planner.ranges()) < MIN_ITERATIONS {
        return Err("it is too short".into());
    }
    if has_closed_form(function, counted) {
        return Err("a formula gives its results".into());
    }
    let guard = Guard::new(planner, &shape)?;
    let scratch = scratch.get_or_insert_with(|| function.clone());
    let trial = emit::build(scratch, &shape, 1, None);
    let choice = cost::choose(planner, &shape, &guard, &Listing::new(scratch, &trial))?;
    Ok(Plan {
        shape,
        guard,
        choice,
    })
}
