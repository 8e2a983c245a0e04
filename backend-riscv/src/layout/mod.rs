//! The order of blocks, and the branches between them.
//!
//! A jump costs an issue slot and a taken branch ends a fetch, so the aim is that the frequent
//! paths fall through. All of it runs on allocated code, where copying a block needs no renaming.

mod chains;
mod duplicate;
pub(crate) mod functions;
pub(crate) mod near_calls;
pub(crate) mod relax;
mod tidy;

use crate::mir::{Block, Function};
use cranelift_entity::SecondaryMap;

/// A block is aligned if it is jumped to more often than this for each call of its function,
const ALIGN_ABOVE_FREQUENCY: f32 = 2.0;
/// and this many times as often as control falls into it through the padding.
const JUMPS_PER_FALL_THROUGH: f32 = 6.0;

pub(crate) fn run(function: &mut Function) {
    tidy::skip_empty_blocks(function);
    tidy::speculate_edge_blocks(function);
    tidy::merge_blocks(function);
    chains::order_blocks(function);
    duplicate::duplicate_tails(function);
    align_targets(function);
}

/// Starts the blocks that are mostly reached by a taken branch on a fresh fetch packet.
fn align_targets(function: &mut Function) {
    let mut arrivals: SecondaryMap<Block, (f32, f32)> = SecondaryMap::new();
    for (position, (_, data)) in function.iter().enumerate() {
        for (edge, target) in data.successors().enumerate() {
            let (jumped, fallen) = &mut arrivals[target];
            let falls = function.order.get(position + 1) == Some(&target);
            *(if falls { fallen } else { jumped }) += data.edge_frequency(edge);
        }
    }
    for (block, &(jumped, fallen)) in arrivals.iter() {
        function.blocks[block].aligned =
            jumped > ALIGN_ABOVE_FREQUENCY && jumped > JUMPS_PER_FALL_THROUGH * fallen;
    }
}
