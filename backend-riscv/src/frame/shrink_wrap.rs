//! Shrink-wrapping: the part of a function that needs a frame.
//!
//! It is every block that needs one, and every block between two of those. No path enters such a region
//! twice, so a prologue on each edge into it and an epilogue on each way out of it pair up on every path,
//! whatever the shape of the graph. A path that never returns, such as one that reports an error,
//! needs no epilogue, and needs a frame only for its slots.

use crate::analysis::Cfg;
use crate::mir::{Block, BlockData, Function, Inst, Opcode};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::{FlowGraph, reverse_postorder};

/// The most copies of the prologue, and of the epilogue on edges.
const MAX_EDGES: usize = 4;
/// A region that is entered on a greater share of the calls than this is not worth having.
const MAX_SHARE_ENTERING: f32 = 0.98;

/// An edge, as its block and its index there.
type EdgeAt = (Block, usize);

/// The blocks that run with the frame in place, when those are not all.
pub(crate) struct FramedRegion {
    blocks: SecondaryMap<Block, bool>,
    returning: SecondaryMap<Block, bool>,
    entrances: Vec<EdgeAt>,
    exits: Vec<EdgeAt>,
    frequency: f32,
}

impl FramedRegion {
    /// The region for the slots, and for the blocks that `uses_saved` registers, unless the whole function
    /// will do as well.
    pub(crate) fn around(
        function: &Function,
        cfg: &Cfg,
        uses_saved: impl Fn(Block, &BlockData) -> bool,
    ) -> Option<FramedRegion> {
        let returning = cfg.returning(function);
        let needs_frame = |&(block, data): &(Block, &BlockData)| {
            data.insts.iter().any(|it| it.slot().is_some())
                || (returning[block] && uses_saved(block, data))
        };
        let needy: Vec<Block> = function.iter().filter(needs_frame).map(|it| it.0).collect();
        needy.first().filter(|&&it| it != function.entry())?;
        let after = function.reachable_from(needy.iter().copied());
        let order = reverse_postorder(cfg);
        let region = |blocks| FramedRegion::of(function, cfg, &order, blocks, returning.clone());

        // The address of a slot may be used anywhere after it is taken, and so may a frame that is jumped back into.
        let takes_address = |it: &Inst| it.op == Opcode::La && it.slot().is_some();
        if function.may_be_reentered() || function.insts().any(takes_address) {
            return region(after);
        }
        let mut between = cfg.leading_to(needy);
        order.iter().for_each(|&it| between[it] &= after[it]);
        region(between).or_else(|| region(after))
    }

    fn of(
        function: &Function,
        cfg: &Cfg,
        order: &[Block],
        mut blocks: SecondaryMap<Block, bool>,
        returning: SecondaryMap<Block, bool>,
    ) -> Option<FramedRegion> {
        // A block that always leads into the region may as well be in it: what it computes can then
        // go straight to saved registers, and its ways in need one prologue instead of several.
        for &block in order.iter().rev() {
            let data = &function.blocks[block];
            blocks[block] |= !data.edges.is_empty() && data.successors().all(|it| blocks[it]);
        }
        // Likewise for a block that is only reached from the region, and for the epilogue.
        for &block in &order[1..] {
            blocks[block] |= cfg.predecessors(block).iter().all(|&it| blocks[it]);
        }
        let (mut entrances, mut exits, mut frequency) = (Vec::new(), Vec::new(), 0.0);
        for (block, data) in function.iter() {
            for (edge, target) in data.successors().enumerate() {
                if !blocks[block] && blocks[target] {
                    entrances.push((block, edge));
                    frequency += data.edge_frequency(edge);
                } else if blocks[block] && !blocks[target] && returning[target] {
                    exits.push((block, edge));
                }
            }
        }
        let is_worthwhile = !blocks[function.entry()]
            && entrances.len().max(exits.len()) <= MAX_EDGES
            && frequency <= MAX_SHARE_ENTERING;
        is_worthwhile.then_some(FramedRegion {
            blocks,
            returning,
            entrances,
            exits,
            frequency,
        })
    }

    pub(crate) fn contains(&self, block: Block) -> bool {
        self.blocks[block]
    }

    /// Whether a saved register in `block` would make the region grow.
    pub(crate) fn spares(&self, block: Block) -> bool {
        !self.blocks[block] && self.returning[block]
    }

    /// The edges into the region.
    pub(crate) fn entrances(&self) -> &[EdgeAt] {
        &self.entrances
    }

    /// The edges out of it, after which the function may return.
    pub(crate) fn exits(&self) -> &[EdgeAt] {
        &self.exits
    }

    /// The share of the function's calls that enter the region.
    pub(crate) fn frequency(&self) -> f32 {
        self.frequency
    }
}
