//! The whole compiler, and one more loop pass. It peels iterations off a loop of constant length
//! until the rest is a multiple of `factor`, so that `loop-unroll` needs no loop for the remainder.

use std::process::ExitCode;

use sysyc_middle::analysis::{LoopModel, ScalarEvolution};
use sysyc_middle::ir::Function;
use sysyc_middle::pass::{Context, Pass, PassOption, Registry, UnknownPass};
use sysyc_middle::transform::{Copies, Region, loop_models, retarget, trip_count};

const FACTOR: PassOption = PassOption::new("factor", 4);

fn main() -> Result<ExitCode, UnknownPass> {
    let mut registry = Registry::default();
    let pass = Pass::function("peel-odd", "Leave a multiple of iterations", run);
    registry.register_after("loop-unroll-full", pass.with_options(&[FACTOR]))?;
    Ok(sysyc::main(&registry))
}

fn run(function: &mut Function, context: &mut Context) {
    // Plan first: an edit outdates the analyses, but not the models of the other loops.
    let mut plans = Vec::new();
    for model in loop_models(function, context) {
        let span = model.span(function);
        match odd_iterations(function, context, &model) {
            None => context.missed(span, "not peeled: no innermost loop of constant length"),
            Some(0) => {}
            Some(count) => {
                context.applied(span, format_args!("{count} odd iterations peeled"));
                plans.push((model, count));
            }
        }
    }
    let mut copies = Copies::default();
    for (model, count) in plans {
        peel(function, &model, count, &mut copies);
    }
    copies.repair(function, context);
}

fn odd_iterations(function: &Function, context: &mut Context, model: &LoopModel) -> Option<u64> {
    let scev = ScalarEvolution::new(function, model);
    // After `loop-rotate` the test is in the latch, so the body runs once more than it passes.
    let counted = scev.counted_at(function, model.latch)?;
    let passes = trip_count(function, context, &scev, &counted)?.as_constant()?;
    let odd = (passes.checked_add(1)?).checked_rem(context.option(FACTOR).into())?;
    model.is_innermost().then_some(odd)
}

/// Puts `count` copies of the loop's blocks before it. Each keeps its tests, so any count is legal.
fn peel(function: &mut Function, model: &LoopModel, count: u64, copies: &mut Copies) {
    let region = Region::capture(function, model.blocks());
    let mut entering = model.preheader;
    for _ in 0..count {
        let copy = region.duplicate(function, entering, copies);
        let (header, latch) = (copy.block(model.header), copy.block(model.latch));
        retarget(function, entering, model.header, header);
        retarget(function, latch, header, model.header);
        entering = latch;
    }
}
