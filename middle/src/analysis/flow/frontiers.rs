//! Dominance frontiers: where the part of the graph that a block dominates meets the rest.
//!
//! A value defined in a block needs a phi at its frontier. In the reversed graph, the frontier of a
//! block is the set of branches that decide whether it runs.

use super::{Dominators, FlowGraph};
use crate::ir::Block;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

pub(crate) struct Frontiers(SecondaryMap<Block, SmallVec<[Block; 4]>>);

impl Frontiers {
    /// Walks up from each predecessor of a join to the join's dominator (Cooper, Harvey, Kennedy).
    pub(crate) fn new(graph: &impl FlowGraph<Node = Block>, tree: &Dominators<Block>) -> Frontiers {
        let mut frontiers: SecondaryMap<Block, SmallVec<[Block; 4]>> = SecondaryMap::new();
        for &join in tree.preorder() {
            let sources = graph.predecessors(join).iter();
            for &from in sources.filter(|&&from| tree.is_reachable(from)) {
                for block in tree.ancestors(from) {
                    if Some(block) == tree.parent(join) || frontiers[block].last() == Some(&join) {
                        break;
                    }
                    frontiers[block].push(join);
                }
            }
        }
        Frontiers(frontiers)
    }

    pub(crate) fn of(&self, block: Block) -> &[Block] {
        &self.0[block]
    }
}
