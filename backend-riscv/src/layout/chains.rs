//! Orders blocks by joining them into chains along the edges that gain the most by falling through
//! (after Pettis and Hansen).
//!
//! An edge from a jump gains more than one from a branch, since the jump vanishes. That alone
//! rotates a loop whose test is at the top: its body comes first, and falls into the test.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Opcode};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::reverse_postorder;

/// What a jump costs beyond being taken, in taken branches.
const JUMP_COST: f32 = 1.5;
/// Of equal edges in a loop, the one that closes it should be the one that is taken.
const BACKWARD_DISCOUNT: f32 = 0.98;
/// Chains that run less than this share as often as their function is called go last.
const COLD_FREQUENCY: f32 = 0.02;

pub(super) fn order_blocks(function: &mut Function) {
    let order = reverse_postorder(&Cfg::new(function));
    let mut ranks: SecondaryMap<Block, usize> = SecondaryMap::new();
    for (rank, &block) in order.iter().enumerate() {
        ranks[block] = rank;
    }
    let mut next: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    let mut has_previous: SecondaryMap<Block, bool> = SecondaryMap::new();
    // For each end of a chain of several blocks, the other end.
    let mut other_end: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
    for (_, from, to) in edges_by_gain(function, &ranks) {
        let (head, tail) = (other_end[from].unwrap_or(from), other_end[to].unwrap_or(to));
        if next[from].is_none() && !has_previous[to] && head != to {
            (next[from], has_previous[to]) = (Some(to), true);
            (other_end[head], other_end[tail]) = (Some(tail), Some(head));
        }
    }
    // Chains keep the order that the blocks had, which keeps loops together and branches short.
    let mut chains: Vec<Vec<Block>> = (function.order.iter())
        .filter(|&&block| !has_previous[block])
        .map(|&head| std::iter::successors(Some(head), |&block| next[block]).collect())
        .collect();
    chains[1..].sort_by_cached_key(|chain| {
        let is_cold = chain
            .iter()
            .all(|&it| function.blocks[it].frequency < COLD_FREQUENCY);
        (is_cold, ranks[chain[0]])
    });
    function.order = chains.concat();
}

/// Each edge that could fall through, with what that gains, best first.
fn edges_by_gain(
    function: &Function,
    ranks: &SecondaryMap<Block, usize>,
) -> Vec<(f32, Block, Block)> {
    let mut edges = Vec::new();
    for (block, data) in function.iter() {
        for (edge, target) in data.successors().enumerate() {
            // If neither edge of a branch falls through, the less likely one needs a jump.
            let jumps = match data.terminator().op {
                Opcode::JumpTable => break,
                Opcode::Jump => data.frequency,
                _ => data.edge_frequency(0).min(data.edge_frequency(1)) / 2.0,
            };
            let gain = data.edge_frequency(edge) + JUMP_COST * jumps;
            let is_backward = ranks[target] <= ranks[block];
            edges.push((
                gain * if is_backward { BACKWARD_DISCOUNT } else { 1.0 },
                block,
                target,
            ));
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    edges
}
