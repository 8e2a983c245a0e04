//! `loop-vectorize`: runs many iterations of a loop side by side, one in each lane of a vector.
//!
//! The loop keeps its header, and its body becomes a *strip*: it asks for as many lanes as there are
//! iterations left, does the iterations that it gets, and steps on by that many. So there is no scalar tail,
//! and the code suits any vector length. Branches become masks. Loops inside it stay loops, which all
//! lanes go through together: that is how a float sum is vectorised across its outer loop.
//!
//! Each lane does exactly what its iteration did, so the results are the same bit for bit.

mod carried;
mod cost;
mod division;
mod emit;
mod shape;

use super::overlap::OverlapTest;
use super::planner::{Planner, Refusal, is_cold, plan_nests};
use crate::analysis::{Access, CountedLoop, Level};
use crate::ir::{Function, Inst};
use crate::pass::Context;
use crate::transform::scalar::dce;
use crate::transform::support::{has_vectors, loop_models, simplify_loops};
use shape::Shape;

/// Fewer iterations than this do not pay for setting up a strip.
const MIN_ITERATIONS: i64 = 8;
/// How many times quicker than the scalar loop the strips must be expected to be.
const MIN_GAIN: f32 = 1.25;

struct Plan {
    shape: Shape,
    test: OverlapTest,
    gain: f32,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    // The count of live vectors covers only those of the strip.
    if !context.target().has_vectors() || has_vectors(function) {
        return;
    }
    for model in loop_models(function, context) {
        if context.nests(function).counted(model.id).is_none() && !is_cold(function, &model) {
            let message = "not vectorised: it does not count up or down to its only exit";
            context.missed(model.span(function), message);
        }
    }
    let plans = plan_nests(function, context, "vectorised", |planner, counted| {
        let plan = plan(planner, counted)?;
        let nests = planner.nests;
        let outer = nests
            .loops
            .parent(counted.id)
            .and_then(|it| nests.counted(it));
        let is_only_child = |outer: &&CountedLoop| nests.loops.children(outer.id).len() == 1;
        if outer
            .filter(is_only_child)
            .is_some_and(|outer| self::plan(planner, outer).is_ok_and(|it| it.gain > plan.gain))
        {
            return Err("the loop around it gains more".into());
        }
        planner.context.applied(counted.span, "vectorised");
        Ok(Some(plan))
    });
    if plans.is_empty() {
        return;
    }
    context.count("loops vectorised", plans.len());
    for mut plan in plans {
        plan.test
            .guard(function, context.target(), &mut plan.shape.counted);
        emit::replace_body(function, &plan.shape);
    }
    function.remove_unreachable_blocks();
    dce::run(function, context);
    simplify_loops(function, context);
}

fn plan(planner: &mut Planner<'_, '_>, counted: &CountedLoop) -> Result<Plan, Refusal> {
    let (function, nests) = (planner.function, planner.nests);
    let shape = Shape::new(function, nests, counted)?;
    if counted.most_iterations(function, planner.ranges()) < MIN_ITERATIONS {
        return Err("it is too short".into());
    }
    let gain = cost::gain(function, planner.context.target(), &shape)?;
    if gain < MIN_GAIN {
        return Err("its scattered accesses would leave little gain".into());
    }
    // A strip does each access for all its iterations before the next, but an inner loop mixes them.
    let tops = [counted];
    let dependences = planner.dependences(&tops)?;
    let emitted: Vec<Inst> = function.insts_in(&shape.blocks).collect();
    let place = |access: &Access| emitted.iter().position(|&it| it == access.inst);
    let is_overtaken = |first: &Access, second: &Access| {
        let home = nests.loops.innermost(first.block);
        let is_ordered_scatter =
            first.inst == second.inst && shape.walk(function, first.inst).is_none();
        (home != Some(counted.id) && home == nests.loops.innermost(second.block))
            || (place(second) <= place(first) && !is_ordered_scatter)
    };
    let later = [Level::later(counted.counter)];
    let mut test = OverlapTest::default();
    test.rule_out(&dependences, &later, is_overtaken)?;
    Ok(Plan { shape, test, gain })
}
