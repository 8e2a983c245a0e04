//! Dominance frontiers: where the part of the graph that a block dominates meets the rest.
//!
//! A value defined in a block needs a phi at its frontier. In the reversed graph, the frontier of a
//! block is the set of branches that decide whether it runs.
//!
//! The frontiers together can be quadratic, so they are not listed. An edge puts its target in the
//! frontier of its source and of that block's dominators, down to some depth in the tree (after
//! Pingali and Bilardi). With the edges in preorder, a frontier is those of one range that reach high
//! enough, which a tree of minima finds. Each is handed out once, so iterating is near linear.

use super::{Dominators, FlowGraph};
use crate::ir::Block;
use cranelift_entity::EntityRef;

/// The depth of an edge that has been handed out.
const TAKEN: u32 = u32::MAX;

/// The dominance frontiers of a graph.
pub struct Frontiers<'t> {
    tree: &'t Dominators<Block>,
    /// The target of each edge, and the least depth of a block whose frontier it is in.
    edges: Vec<(Block, u32)>,
    /// For each place in the preorder, where its edges start.
    starts: Vec<u32>,
    /// A binary heap whose leaves are those depths, and whose other nodes are the least below them.
    minima: Vec<u32>,
    taken: Vec<usize>,
}

impl<'t> Frontiers<'t> {
    /// The frontiers of `graph`, whose dominators are `tree`.
    pub fn new(graph: &impl FlowGraph<Node = Block>, tree: &'t Dominators<Block>) -> Self {
        let (mut edges, mut starts) = (Vec::new(), Vec::with_capacity(tree.preorder().len() + 1));
        let mut last_source: Vec<Option<Block>> = vec![None; graph.node_bound()];
        for &from in tree.preorder() {
            starts.push(edges.len() as u32);
            for &to in graph.successors(from) {
                // Above this block, an earlier edge speaks for the target or the target is dominated.
                let stop = match last_source[to.index()].replace(from) {
                    Some(earlier) => Some(tree.common_dominator(from, earlier)),
                    None => tree.parent(to),
                };
                if stop != Some(from) {
                    edges.push((to, stop.map_or(0, |it| tree.depth(it) + 1)));
                }
            }
        }
        starts.push(edges.len() as u32);
        let mut minima = vec![TAKEN; edges.len()];
        minima.extend(edges.iter().map(|&(_, depth)| depth));
        for node in (1..edges.len()).rev() {
            minima[node] = minima[2 * node].min(minima[2 * node + 1]);
        }
        Frontiers {
            tree,
            edges,
            starts,
            minima,
            taken: Vec::new(),
        }
    }

    /// Adds the frontier of `block` to `found`, but for edges that were taken since the last reset.
    pub fn take(&mut self, block: Block, found: &mut Vec<Block>) {
        if !self.tree.is_reachable(block) {
            return;
        }
        let first = self.tree.preorder_index(block) as usize;
        let depth = self.tree.depth(block);
        let leaf = |place: usize| self.edges.len() + self.starts[place] as usize;
        let (mut low, mut high) = (leaf(first), leaf(first + self.tree.subtree(block).len()));
        while low < high {
            if low % 2 == 1 {
                self.take_below(low, depth, found);
            }
            if high % 2 == 1 {
                self.take_below(high - 1, depth, found);
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    /// Puts back every edge that was taken.
    pub fn reset(&mut self) {
        while let Some(edge) = self.taken.pop() {
            self.set_depth(edge, self.edges[edge].1);
        }
    }

    fn take_below(&mut self, node: usize, depth: u32, found: &mut Vec<Block>) {
        if self.minima[node] > depth {
            return;
        }
        if let Some(edge) = node.checked_sub(self.edges.len()) {
            found.push(self.edges[edge].0);
            self.taken.push(edge);
            self.set_depth(edge, TAKEN);
        } else {
            self.take_below(2 * node, depth, found);
            self.take_below(2 * node + 1, depth, found);
        }
    }

    fn set_depth(&mut self, edge: usize, mut depth: u32) {
        let mut node = self.edges.len() + edge;
        while node > 0 && std::mem::replace(&mut self.minima[node], depth) != depth {
            depth = depth.min(self.minima[node ^ 1]);
            node /= 2;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::random_graph::RandomGraph;

    #[test]
    fn frontiers_agree_with_their_definition() {
        for seed in 0..500 {
            let graph = RandomGraph::new(seed);
            let tree = Dominators::new(&graph);
            let mut frontiers = Frontiers::new(&graph, &tree);
            for &block in tree.preorder() {
                let is_frontier = |&join: &Block| {
                    let mut sources = graph.predecessors(join).iter();
                    sources.any(|&from| tree.dominates(block, from))
                        && (block == join || !tree.dominates(block, join))
                };
                let mut expected: Vec<Block> = tree
                    .preorder()
                    .iter()
                    .copied()
                    .filter(is_frontier)
                    .collect();
                let mut found = Vec::new();
                frontiers.take(block, &mut found);
                frontiers.reset();
                expected.sort();
                found.sort();
                assert_eq!(found, expected, "seed {seed}");
            }
        }
    }
}
