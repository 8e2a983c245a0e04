//! Orders blocks by joining them into chains along the edges that gain the most by falling through
//! (after Pettis and Hansen).
//!
//! An edge from a jump gains more than one from a branch, since the jump vanishes. When a chain
//! would close into a cycle, one edge of the cycle must be taken, and the loop is rotated to make
//! that the cheapest: usually a test whose other edge can then fall out of the loop.

use crate::analysis::Cfg;
use crate::mir::{Block, Edge, Function, Opcode};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::{FlowGraph, reverse_postorder};

/// What a jump costs beyond being taken, in taken branches.
const JUMP_COST: f32 = 1.5;
/// Chains go last if they run less than this share as often as their function is called, and only after
/// a rare edge. A long series of guesses also gives a small frequency, but means little.
const COLD_FREQUENCY: f32 = 0.02;
/// The chance below which one of two edges is rare.
const RARE_EDGE: f32 = 0.04;
/// A cycle of more blocks is not rotated: one jump matters little there, and the search takes time.
const MAX_ROTATED_BLOCKS: usize = 48;

pub(super) fn order_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    let mut ranks: SecondaryMap<Block, usize> = SecondaryMap::new();
    for (rank, block) in reverse_postorder(&cfg).into_iter().enumerate() {
        ranks[block] = rank;
    }
    let mut chains = Chains {
        function,
        cfg: &cfg,
        next: SecondaryMap::new(),
        has_previous: SecondaryMap::new(),
        other_end: SecondaryMap::new(),
    };
    let mut edges = Vec::new();
    for (block, data) in function.iter() {
        if data.terminator().op != Opcode::JumpTable {
            edges.extend(data.successors().map(|to| Link {
                from: block,
                to,
                weight: chains.gain(block, to),
            }));
        }
    }
    edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    for Link { from, to, .. } in edges {
        chains.offer(from, to);
    }
    let heads = function
        .order
        .iter()
        .filter(|&&block| !chains.has_previous[block]);
    let mut chains: Vec<Vec<Block>> = heads.map(|&head| chains.from(head).collect()).collect();
    let is_expected = expected_blocks(function);
    // Reverse postorder keeps loops together and branches short.
    chains[1..].sort_by_cached_key(|chain| {
        let is_cold = chain.iter().all(|&it| !is_expected[it]);
        (is_cold, ranks[chain[0]])
    });
    function.order = chains.concat();
}

/// The blocks that are reached by edges of which none is known to be rare.
fn expected_blocks(function: &Function) -> SecondaryMap<Block, bool> {
    let mut is_expected: SecondaryMap<Block, bool> = SecondaryMap::new();
    let mut pending = vec![function.entry()];
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_expected[block], true) {
            continue;
        }
        let data = &function.blocks[block];
        let is_rare = |edge: &Edge| {
            let even_share = 2.0 / data.edges.len() as f32;
            edge.probability < RARE_EDGE * even_share
                && function.blocks[edge.target].frequency < COLD_FREQUENCY
        };
        pending.extend(
            data.edges
                .iter()
                .filter(|it| !is_rare(it))
                .map(|it| it.target),
        );
    }
    is_expected
}

/// An edge that could fall through, with what is gained if it does or lost if it does not.
struct Link {
    from: Block,
    to: Block,
    weight: f32,
}

struct Chains<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    next: SecondaryMap<Block, Option<Block>>,
    has_previous: SecondaryMap<Block, bool>,
    /// For each end of a chain of several blocks, the other end.
    other_end: SecondaryMap<Block, Option<Block>>,
}

impl Chains<'_> {
    fn from(&self, head: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(head), |&block| self.next[block])
    }

    /// How often `from` goes to `to`, and how often it needs a jump if no edge of it falls through.
    fn frequencies(&self, from: Block, to: Block) -> (f32, f32) {
        let data = &self.function.blocks[from];
        match data.terminator().op {
            Opcode::JumpTable => (0.0, 0.0),
            Opcode::Jump => (data.frequency, data.frequency),
            _ => (
                data.edge_frequency(usize::from(data.edges[0].target != to)),
                data.edge_frequency(0).min(data.edge_frequency(1)),
            ),
        }
    }

    /// What falling through from `from` to `to` is likely to gain.
    fn gain(&self, from: Block, to: Block) -> f32 {
        let (taken, jumps) = self.frequencies(from, to);
        // Either edge of a branch saves its jump, so each gets half the credit.
        taken + JUMP_COST * jumps / self.function.blocks[from].edges.len() as f32
    }

    /// Lets `from` fall through to `to`, if they are still the ends of chains.
    fn offer(&mut self, from: Block, to: Block) {
        if self.next[from].is_some() || self.has_previous[to] {
            return;
        }
        let (head, tail) = (
            self.other_end[from].unwrap_or(from),
            self.other_end[to].unwrap_or(to),
        );
        if head == to {
            self.rotate(head);
        } else {
            (self.next[from], self.has_previous[to]) = (Some(to), true);
            (self.other_end[head], self.other_end[tail]) = (Some(tail), Some(head));
        }
    }

    /// Cuts the cycle that the chain from `head` forms where that loses the least.
    fn rotate(&mut self, head: Block) {
        let cycle: Vec<Block> = self.from(head).take(MAX_ROTATED_BLOCKS + 1).collect();
        if cycle.len() > MAX_ROTATED_BLOCKS {
            return;
        }
        let last = cycle[cycle.len() - 1];
        let links = std::iter::once((last, head)).chain(cycle.windows(2).map(|it| (it[0], it[1])));
        let losses = links.map(|(from, to)| Link {
            from,
            to,
            weight: self.loss(from, to, &cycle),
        });
        if let Some(Link { from, to, .. }) = losses.min_by(|a, b| a.weight.total_cmp(&b.weight)) {
            (self.next[last], self.has_previous[head]) = (Some(head), true);
            (self.next[from], self.has_previous[to]) = (None, false);
            (self.other_end[from], self.other_end[to]) = (Some(to), Some(from));
        }
    }

    /// What is lost if `cycle` starts at `to` and ends at `from`.
    fn loss(&self, from: Block, to: Block, cycle: &[Block]) -> f32 {
        let (taken, jumps) = self.frequencies(from, to);
        let mut exits = self.function.blocks[from].successors();
        let ending = match exits.find(|it| !self.has_previous[*it] && !cycle.contains(it)) {
            Some(exit) => taken - self.frequencies(from, exit).0,
            None => taken + JUMP_COST * jumps,
        };
        let sources = self.cfg.predecessors(to).iter().take(MAX_ROTATED_BLOCKS);
        let entrances = sources.filter(|&it| self.next[*it].is_none() && !cycle.contains(it));
        ending - entrances.map(|&it| self.gain(it, to)).fold(0.0, f32::max)
    }
}
