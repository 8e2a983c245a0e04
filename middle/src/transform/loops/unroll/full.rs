//! Replaces a loop whose trip count is a small constant by that many copies of its body.
//!
//! Each copy's back edge goes to the next copy, and the counted test, whose outcome is known, becomes
//! a jump. Other exits stay. An unrolled loop may make the loop around it innermost, so the pass
//! repeats.

use super::{constant_iterations, copy_iterations};
use crate::analysis::{CountedLoop, LoopModel, ScalarEvolution};
use crate::ir::{Function, InstData};
use crate::pass::Context;
use crate::transform::scalar::{instcombine, simplifycfg};
use crate::transform::support::{Copies, loop_models, loop_size, plural, retarget, simplify_loops};

/// The largest result, in machine instructions: a small share of the instruction cache.
const MAX_UNROLLED_SIZE: u64 = 200;
/// The most iterations. Beyond that the saving for each is small, and partial unrolling gets most of it.
const MAX_ITERATIONS: u64 = 32;
/// The deepest nest that is flattened.
const MAX_LEVELS: usize = 4;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_LEVELS {
        let models = loop_models(function, context);
        let innermost = models.iter().filter(|it| it.is_innermost());
        let plans: Vec<_> = innermost
            .filter_map(|it| plan(function, context, it))
            .collect();
        if plans.is_empty() {
            return;
        }
        let mut copies = Copies::default();
        for (counted, iterations) in &plans {
            apply(function, counted, *iterations, &mut copies);
        }
        context.count("loops unrolled fully", plans.len());
        copies.repair(function, context);
        simplifycfg::run(function, context);
        instcombine::run(function, context);
        simplifycfg::run(function, context);
        simplify_loops(function, context);
    }
}

/// The loop as counted at its latch, and its number of iterations.
fn plan(
    function: &Function,
    context: &mut Context<'_>,
    model: &LoopModel,
) -> Option<(CountedLoop, u32)> {
    let scev = ScalarEvolution::new(function, model);
    let counted = scev.counted_at(function, model.latch)?;
    let iterations = constant_iterations(function, context, &scev, &counted)?;
    // The increment and the test disappear.
    let size = loop_size(function, model).saturating_sub(2);
    let room = MAX_UNROLLED_SIZE << u32::from(reads_table(function, context, &scev));
    if iterations > MAX_ITERATIONS || (iterations > 1 && u64::from(size) * iterations > room) {
        let size = plural(size as usize, "instruction");
        let message =
            format_args!("not unrolled fully: {iterations} iterations of {size} are too many");
        context.missed(counted.span, message);
        return None;
    }
    let count = plural(iterations as usize, "iteration");
    context.applied(counted.span, format_args!("unrolled fully: {count}"));
    Some((counted, iterations as u32))
}

/// Whether the counter subscripts a constant array, so that unrolling turns loads into constants.
fn reads_table(function: &Function, context: &Context<'_>, scev: &ScalarEvolution) -> bool {
    let mut users = function
        .phis(scev.header)
        .flat_map(|(_, it)| function.users(it));
    let is_table = |base| context.module().constant_at(function, base).is_some();
    users.any(|user| match *function.data(user) {
        InstData::Elem { base, index, .. } => is_table(base) && scev.of(function, index).is_some(),
        _ => false,
    })
}

fn apply(function: &mut Function, counted: &CountedLoop, iterations: u32, copies: &mut Copies) {
    let mut edge = (counted.preheader, counted.header);
    for copy in copy_iterations(function, counted, iterations - 1, copies) {
        let (header, latch) = (copy.block(counted.header), copy.block(counted.latch));
        retarget(function, edge.0, edge.1, header);
        function.set_jump(latch, header);
        edge = (latch, header);
    }
    // The original blocks are the last iteration.
    retarget(function, edge.0, edge.1, counted.header);
    function.set_jump(counted.latch, counted.exit);
}
