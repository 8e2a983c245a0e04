//! `loop-rotate`: moves a loop's test from its top to its bottom.
//!
//! `while (c) body` becomes `if (c) do body while (c)`, by giving the preheader its own copy of the
//! header. Each iteration then takes one branch and not two, and the body is known to run once the
//! loop is entered, which lets later passes hoist from it.

use crate::analysis::LoopModel;
use crate::ir::Function;
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, loop_models, retarget, simplify_loops, size_of};

/// The largest header that is copied. A larger one is the body of the loop more than its test.
const MAX_HEADER_WEIGHT: u32 = 32;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut models = loop_models(function, context);
    models.retain(|it| should_rotate(function, context, it));
    if models.is_empty() {
        return;
    }
    context.count("loops rotated", models.len());
    let mut copies = Copies::default();
    for model in models {
        let (preheader, header) = (model.preheader, model.header);
        let guard =
            Region::capture(function, &[header]).duplicate(function, preheader, &mut copies);
        retarget(function, preheader, header, guard.block(header));
    }
    copies.repair(function, context);
    simplifycfg::run(function, context);
    simplify_loops(function, context);
}

fn should_rotate(function: &Function, context: &mut Context<'_>, model: &LoopModel) -> bool {
    let exits = |block| !(function.successors(block).iter()).all(|&to| model.contains(to));
    if !exits(model.header) || exits(model.latch) {
        return false;
    }
    let span = model.span(function);
    let is_small = size_of(function, &[model.header]) <= MAX_HEADER_WEIGHT;
    match is_small {
        true => context.applied(span, "rotated: the test moved to the end of the loop"),
        false => context.missed(span, "not rotated: too much comes before the loop's test"),
    }
    is_small
}
