//! Shrink-wrapping: the part of a function that needs a frame.
//!
//! It is every block that needs one, with all that can follow. Nothing leaves such a region except
//! by returning, so a prologue on each edge into it and an epilogue at each return in it pair up on
//! every path, whatever the shape of the graph.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Inst};
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::reverse_postorder;

/// The most copies of the prologue.
const MAX_ENTRANCES: usize = 4;
/// A region that is entered on a greater share of the calls than this is not worth having.
const MAX_SHARE_ENTERING: f32 = 0.98;

/// The blocks that run with the frame in place, when those are not all.
pub(crate) struct FramedRegion {
    blocks: SecondaryMap<Block, bool>,
    entrances: Vec<(Block, usize)>,
    frequency: f32,
}

impl FramedRegion {
    /// The region for the instructions that pass `needs_frame`, unless the whole function will do
    /// as well.
    pub(crate) fn around(
        function: &Function,
        needs_frame: impl Fn(&Inst) -> bool,
    ) -> Option<FramedRegion> {
        let mut needy = function
            .iter()
            .filter(|(_, data)| data.insts.iter().any(&needs_frame))
            .peekable();
        if needy.peek()?.0 == function.entry() {
            return None;
        }
        let mut blocks = function.reachable_from(needy.map(|(block, _)| block));
        // A block that always leads into the region may as well be in it: what it computes can then
        // go straight to saved registers, and its ways in need one prologue instead of several.
        for block in reverse_postorder(&Cfg::new(function)).into_iter().rev() {
            let data = &function.blocks[block];
            blocks[block] |= !data.edges.is_empty() && data.successors().all(|it| blocks[it]);
        }
        let (mut entrances, mut frequency) = (Vec::new(), 0.0);
        for (block, data) in function.iter().filter(|&(block, _)| !blocks[block]) {
            for edge in (0..data.edges.len()).filter(|&it| blocks[data.edges[it].target]) {
                entrances.push((block, edge));
                frequency += data.edge_frequency(edge);
            }
        }
        let is_worthwhile =
            (1..=MAX_ENTRANCES).contains(&entrances.len()) && frequency <= MAX_SHARE_ENTERING;
        is_worthwhile.then_some(FramedRegion {
            blocks,
            entrances,
            frequency,
        })
    }

    pub(crate) fn contains(&self, block: Block) -> bool {
        self.blocks[block]
    }

    /// The edges into the region, each as its block and its index there.
    pub(crate) fn entrances(&self) -> &[(Block, usize)] {
        &self.entrances
    }

    /// The share of the function's calls that enter the region.
    pub(crate) fn frequency(&self) -> f32 {
        self.frequency
    }
}
