//! `loop-unroll` and `loop-unroll-full`: copies a loop's body, to run fewer tests and increments.
//!
//! A short loop with a constant trip count is replaced by its iterations ([`full`]). That also shows
//! constants to other passes, so it can run early and alone. Any other innermost loop that counts
//! towards a bound gets a second loop in front that does several iterations at a time ([`partial`]).

mod factor;
mod full;
mod partial;

use crate::analysis::{CountedLoop, LoopModel, ScalarEvolution};
use crate::ir::Function;
use crate::pass::Context;
use crate::transform::support::{CloneMap, Copies, Region, trip_count};

pub(crate) use {factor::FACTOR, full::run as run_full};

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    full::run(function, context);
    partial::run(function, context);
}

/// The number of iterations of a loop that is counted at its latch, if that is a constant.
fn constant_iterations(
    function: &Function,
    context: &mut Context<'_>,
    scev: &ScalarEvolution,
    counted: &CountedLoop,
) -> Option<u64> {
    // Most loops are seen to have none without any ranges.
    let first = scev.of(function, counted.counter)?;
    scev.polynomial(function, counted.bound)
        .distance_from(first.start())?;
    trip_count(function, context, scev, counted)?
        .as_constant()?
        .checked_add(1)
}

/// Copies a loop `count` times, directly after its preheader.
fn copy_iterations(
    function: &mut Function,
    model: &LoopModel,
    count: u32,
    copies: &mut Copies,
) -> Vec<CloneMap> {
    let (blocks, mut after) = (model.blocks(), model.preheader);
    let region = Region::capture(function, blocks);
    let iterations = (0..count).map(|_| {
        let map = region.duplicate(function, after, copies);
        after = map.block(blocks[blocks.len() - 1]);
        map
    });
    iterations.collect()
}
