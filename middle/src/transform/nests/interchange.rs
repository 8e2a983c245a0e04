//! `loop-interchange`: swaps two nested loops, so that the inner one walks along rows.
//!
//! The blocks stay where they are. The two counters exchange their starts, steps and tests, and the
//! body reads each in place of the other. Repeating this sorts a deeper nest.

use super::edit::{set_step, set_test};
use super::locality::is_short;
use super::overlap::OverlapTest;
use super::perfect::PerfectNest;
use super::planner::{Planner, Refusal, plan_nests};
use crate::analysis::CountedLoop;
use crate::ir::Function;
use crate::pass::Context;

/// Enough to reverse a nest of three loops.
const MAX_SWAPS: usize = 3;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_SWAPS {
        let plans = plan_nests(function, context, "interchanged", plan);
        if plans.is_empty() {
            return;
        }
        context.count("loops interchanged", plans.len());
        for (mut nest, test) in plans {
            nest.inner.bound = nest.emit_safe_bound(function);
            test.guard(function, context.target(), &mut nest.outer);
            swap(function, &nest);
        }
    }
}

fn plan(
    planner: &mut Planner<'_, '_>,
    outer: &CountedLoop,
) -> Result<Option<(PerfectNest, OverlapTest)>, Refusal> {
    let function = planner.function;
    let nest = PerfectNest::at(function, planner.nests, outer);
    let Some(nest) = nest.filter(|it| !is_short(function, outer) && !is_short(function, &it.inner))
    else {
        return Ok(None);
    };
    let tops = [outer];
    let dependences = planner.dependences(&tops)?;
    if !planner
        .locality(&dependences)
        .prefers_swapped(outer, &nest.inner)
    {
        return Err("the cache would gain little".into());
    }
    let test = nest.check_reordering(&dependences)?;
    let message = "interchanged with the loop inside it, to walk along rows";
    planner.context.applied(outer.span, message);
    Ok(Some((nest, test)))
}

fn swap(function: &mut Function, nest: &PerfectNest) {
    nest.sink_prelude(function);
    let (outer, inner) = (&nest.outer, &nest.inner);
    let uses = [outer, inner].map(|it| function.uses(it.counter).to_vec());
    for (uses, other) in uses.iter().zip([inner, outer]) {
        function.set_uses(uses, other.counter);
    }
    for (place, role) in [(outer, inner), (inner, outer)] {
        function.set_phi_input(place.phi, place.preheader, role.start);
        set_test(function, place, role.predicate, role.bound);
        set_step(function, place, role.step);
    }
}
