//! `exit-values`: computes in closed form what a loop leaves behind.
//!
//! After a counted loop, a counter or a sum of a polynomial in counters is its evolution at the trip
//! count, which is exact under wrapping. Once nothing uses a loop's values it is dead, and `dce`
//! deletes it. That may give the loop around it a closed form too, so the pass repeats.

use crate::analysis::{Evolution, LoopModel, ScalarEvolution, TripCount};
use crate::ir::{Block, Builder, Function, Type, Use};
use crate::pass::Context;
use crate::transform::scalar::{dce, instcombine, simplifycfg};
use crate::transform::support::{expand_last, loop_models, plural, simplify_loops, trip_count};

/// The deepest nest that is summed.
const MAX_LEVELS: usize = 3;

struct Plan {
    preheader: Block,
    count: TripCount,
    /// How each value evolves, with its type and its uses after the loop.
    values: Vec<(Evolution, Type, Vec<Use>)>,
    empties_loop: bool,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_LEVELS {
        let models = loop_models(function, context);
        let plans: Vec<Plan> = models
            .iter()
            .filter_map(|it| plan(function, context, it))
            .collect();
        for plan in &plans {
            for (evolution, ty, uses) in &plan.values {
                let builder = &mut Builder::at_end(function, plan.preheader);
                let last = expand_last(builder, evolution, *ty, &plan.count);
                function.set_uses(uses, last);
            }
        }
        if !plans.iter().any(|plan| plan.empties_loop) {
            return;
        }
        dce::run(function, context);
        function.remove_unreachable_blocks();
        simplifycfg::run(function, context);
        instcombine::run(function, context);
        simplify_loops(function, context);
    }
}

fn plan(function: &Function, context: &mut Context<'_>, model: &LoopModel) -> Option<Plan> {
    let results: Vec<_> = model.live_out(function).collect();
    // Another exit could be taken in any iteration.
    (!results.is_empty() && model.exits(function).len() == 1).then_some(())?;
    let scev = ScalarEvolution::new(function, model);
    let counted = scev.counted_at(function, model.latch)?;
    let solve = |&it: &_| {
        Some((
            scev.of(function, it)?,
            function.type_of(it),
            model.later_uses(function, it),
        ))
    };
    let values: Vec<_> = results.iter().filter_map(solve).collect();
    values.first()?;
    let Some(count) = trip_count(function, context, &scev, &counted) else {
        let message = "results not computed in closed form: the counter may wrap past its bound";
        context.missed(counted.span, message);
        return None;
    };
    let has_effect = model
        .insts(function)
        .any(|it| function.data(it).writes_or_calls());
    let empties_loop = values.len() == results.len() && !has_effect;
    if !empties_loop && !count.stride.is_power_of_two() {
        let message =
            "results not computed in closed form: that takes a division, and the loop would stay";
        context.missed(counted.span, message);
        return None;
    }
    let what = plural(values.len(), "result");
    let message = format_args!("{what} of the loop computed in closed form");
    context.applied(counted.span, message);
    context.count("exit values replaced", values.len());
    Some(Plan {
        preheader: model.preheader,
        count,
        empties_loop,
        values,
    })
}
