//! Dominance frontiers: where the part of the graph that a block dominates meets the rest.
//!
//! A value defined in a block needs a phi at its frontier. In the reversed graph, the frontier of a
//! block is the set of branches that decide whether it runs.

use super::{Dominators, FlowGraph};
use crate::ir::Block;
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

pub(crate) struct Frontiers(Vec<SmallVec<[Block; 4]>>);

impl Frontiers {
    /// Walks up from each predecessor of a join to the join's dominator (Cooper, Harvey, Kennedy).
    pub(crate) fn new(graph: &impl FlowGraph<Node = Block>, tree: &Dominators<Block>) -> Frontiers {
        let mut frontiers: Vec<_> = (0..graph.node_bound()).map(|_| SmallVec::new()).collect();
        for &join in tree.preorder() {
            let sources = graph.predecessors(join).iter();
            for &from in sources.filter(|&&from| tree.is_reachable(from)) {
                for block in tree.ancestors(from) {
                    let frontier = &mut frontiers[block.index()];
                    if Some(block) == tree.parent(join) || frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                }
            }
        }
        Frontiers(frontiers)
    }

    pub(crate) fn of(&self, block: Block) -> &[Block] {
        self.0.get(block.index()).map_or(&[], |frontier| frontier)
    }
}
