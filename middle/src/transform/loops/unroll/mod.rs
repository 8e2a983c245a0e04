//! `loop-unroll` and `loop-unroll-full`: copies a loop's body, to run fewer tests and increments.
//!
//! A short loop with a constant trip count is replaced by its rounds ([`full`]). That also shows
//! constants to other passes, so it can run early and alone. Any other innermost loop that counts
//! towards a bound gets a second loop in front that does several rounds at a time ([`partial`]).

mod factor;
mod full;
mod partial;

use crate::ir::{Block, Function};
use crate::pass::Context;
use crate::transform::support::{CloneMap, Copies, Region};

pub(crate) use full::run as run_full;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    full::run(function, context);
    partial::run(function, context);
}

/// Copies a loop `count` times, directly after its preheader.
fn copy_rounds(
    function: &mut Function,
    blocks: &[Block],
    mut after: Block,
    count: u32,
    copies: &mut Copies,
) -> Vec<CloneMap> {
    let region = Region::capture(function, blocks);
    let rounds = (0..count).map(|_| {
        let map = region.duplicate(function, after, copies);
        after = map.block(blocks[blocks.len() - 1]);
        map
    });
    rounds.collect()
}
