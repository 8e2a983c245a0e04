//! `exit-values`: computes in closed form what a loop leaves behind.
//!
//! After a counted loop, a counter or a sum of a polynomial in counters is its evolution at the trip
//! count, which is exact under wrapping. Once nothing uses a loop's values it is dead, and `dce`
//! deletes it. That may give the loop around it a closed form too, so the pass repeats.

use super::trip_count;
use crate::analysis::{Evolution, Inductions, TripCount};
use crate::ir::{Block, Builder, Function, Type, Use};
use crate::pass::Context;
use crate::spelling::counted;
use crate::transform::scalar::{dce, instcombine, simplifycfg};
use crate::transform::support::{loop_span, simplify_loops};

/// The deepest nest that is summed.
const MAX_LEVELS: usize = 3;

struct Plan {
    preheader: Block,
    count: TripCount,
    /// How each value evolves, with its uses after the loop.
    values: Vec<(Evolution, Vec<Use>)>,
    empties_loop: bool,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_LEVELS {
        let loops = simplify_loops(function, context);
        let plans: Vec<Plan> = (loops.inner_first())
            .filter_map(|id| plan(function, context, &Inductions::new(function, &loops, id)?))
            .collect();
        plans.iter().for_each(|plan| apply(function, plan));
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

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
) -> Option<Plan> {
    let (loops, id) = (inductions.loops, inductions.id);
    let exit = inductions.counted_exit(function, inductions.latch)?;
    let insts = || {
        loops
            .blocks(id)
            .iter()
            .flat_map(|&block| function.insts(block))
    };
    let mut values = Vec::new();
    let mut empties_loop =
        insts().all(|it| function.data(it).is_terminator() || !function.data(it).may_have_effect());
    for value in insts().filter_map(|inst| function.result(inst)) {
        let uses = function.uses(value).iter().copied();
        let later: Vec<Use> = uses
            .filter(|it| !loops.contains(id, function.block_of(it.inst())))
            .collect();
        if !later.is_empty() {
            match (function.type_of(value) == Type::I32)
                .then(|| inductions.of(function, value))
                .flatten()
            {
                Some(evolution) => values.push((evolution, later)),
                None => empties_loop = false,
            }
        }
    }
    if values.is_empty() || loops.exits(function, id).len() > 1 {
        return None;
    }
    let span = loop_span(function, loops, id);
    let must_end = super::is_quiet(function, context, loops, id);
    let Some(count) = trip_count(function, context, inductions, &exit, must_end) else {
        context.missed(
            span,
            "results not computed in closed form: the counter may wrap past its bound",
        );
        return None;
    };
    context.applied(
        span,
        format_args!(
            "{} of the loop computed in closed form",
            counted(values.len(), "result")
        ),
    );
    context.count("exit values replaced", values.len());
    Some(Plan {
        preheader: inductions.preheader,
        count,
        values,
        empties_loop,
    })
}

fn apply(function: &mut Function, plan: &Plan) {
    for (evolution, uses) in &plan.values {
        let builder = &mut Builder::at_end(function, plan.preheader);
        let last = match plan
            .count
            .as_polynomial()
            .and_then(|round| evolution.linear_at(round))
        {
            Some(polynomial) => polynomial.emit(builder),
            None => {
                let round = plan.count.emit(builder);
                evolution.emit_at(builder, round)
            }
        };
        uses.iter()
            .for_each(|it| function.set_operand(it.inst(), it.position(), last));
    }
}
