//! The dominator tree: `a` dominates `b` if every path from the entry to `b` passes `a`.
//!
//! Immediate dominators come from the Semi-NCA algorithm (Georgiadis, 2005). Each subtree is then
//! a range of a preorder, which makes `dominates` two comparisons, and each node has a skew-binary
//! jump pointer, which makes a search among its ancestors logarithmic.

use super::{FlowGraph, search};
use cranelift_entity::EntityRef;

const UNREACHED: u32 = u32::MAX;

/// The dominator tree of the reachable part of a graph.
#[derive(Clone, Debug)]
pub struct Dominators<N> {
    nodes: Vec<TreeNode<N>>,
    preorder: Vec<N>,
    reverse_postorder: Vec<N>,
}

#[derive(Clone, Copy, Debug)]
struct TreeNode<N> {
    parent: N,
    jump: N,
    depth: u32,
    /// The node's place in the tree's preorder, and the size of its subtree.
    start: u32,
    size: u32,
    /// The node's place in the graph's reverse postorder.
    rank: u32,
}

impl<N: EntityRef> Dominators<N> {
    /// Computes the tree.
    pub fn new(graph: &impl FlowGraph<Node = N>) -> Dominators<N> {
        let found = search(graph);
        let entry = graph.entry();
        let unreached = TreeNode {
            parent: entry,
            jump: entry,
            depth: 0,
            start: UNREACHED,
            size: 0,
            rank: UNREACHED,
        };
        let mut nodes = vec![unreached; graph.node_bound()];
        let parents = immediate_dominators(graph, &found.preorder);
        for (&(node, _), parent) in found.preorder.iter().zip(parents) {
            nodes[node.index()].parent = found.preorder[parent as usize].0;
        }
        let mut tree = Dominators {
            nodes,
            preorder: vec![entry; found.preorder.len()],
            reverse_postorder: found.reverse_postorder,
        };
        tree.number();
        tree
    }

    /// Lays out the subtrees, with the children of a node in reverse postorder.
    fn number(&mut self) {
        for &node in self.reverse_postorder[1..].iter().rev() {
            self.nodes[node.index()].size += 1;
            let TreeNode { parent, size, .. } = self.nodes[node.index()];
            self.nodes[parent.index()].size += size;
        }
        let root = &mut self.nodes[self.preorder[0].index()];
        (root.start, root.rank, root.size) = (0, 0, root.size + 1);
        let mut free = vec![1; self.nodes.len()];
        for (rank, &node) in self.reverse_postorder.iter().enumerate().skip(1) {
            let parent = self.nodes[node.index()].parent;
            let near = self.nodes[parent.index()];
            let far = self.nodes[near.jump.index()];
            let equal_jumps =
                near.depth - far.depth == far.depth - self.nodes[far.jump.index()].depth;
            let this = &mut self.nodes[node.index()];
            this.jump = if equal_jumps { far.jump } else { parent };
            this.depth = near.depth + 1;
            this.rank = rank as u32;
            this.start = free[parent.index()];
            free[parent.index()] += this.size;
            free[node.index()] = this.start + 1;
            self.preorder[this.start as usize] = node;
        }
    }

    /// Whether some path from the entry leads to `node`.
    pub fn is_reachable(&self, node: N) -> bool {
        (self.nodes.get(node.index())).is_some_and(|it| it.start != UNREACHED)
    }

    /// The immediate dominator; the entry has none.
    pub fn parent(&self, node: N) -> Option<N> {
        let node = self.nodes.get(node.index())?;
        (node.depth > 0).then_some(node.parent)
    }

    /// `node` and its dominators, nearest first.
    pub fn ancestors(&self, node: N) -> impl Iterator<Item = N> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The nodes whose immediate dominator is `node`, in reverse postorder.
    pub fn children(&self, node: N) -> impl Iterator<Item = N> {
        let mut rest = self.subtree(node).get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let child = *rest.first()?;
            rest = &rest[self.nodes[child.index()].size as usize..];
            Some(child)
        })
    }

    /// The nodes that `node` dominates, itself first, in preorder.
    pub fn subtree(&self, node: N) -> &[N] {
        match self.nodes.get(node.index()) {
            Some(it) if it.size > 0 => &self.preorder[it.start as usize..][..it.size as usize],
            _ => &[],
        }
    }

    /// The number of strict dominators of a reachable node.
    pub fn depth(&self, node: N) -> u32 {
        self.nodes[node.index()].depth
    }

    /// Whether `a` dominates `b`. A node dominates itself; false if either is unreachable.
    pub fn dominates(&self, a: N, b: N) -> bool {
        let nodes = self.nodes.get(a.index()).zip(self.nodes.get(b.index()));
        nodes.is_some_and(|(a, b)| b.start.wrapping_sub(a.start) < a.size)
    }

    /// The nearest node that dominates both of two reachable nodes.
    pub fn common_dominator(&self, a: N, b: N) -> N {
        let found = self.nearest_ancestor(a, |ancestor| self.dominates(ancestor, b));
        found.unwrap_or(self.preorder[0])
    }

    /// The first of the [`ancestors`](Self::ancestors) of `node` that passes `test`, which must
    /// then pass for all above that one too.
    pub fn nearest_ancestor(&self, mut node: N, test: impl Fn(N) -> bool) -> Option<N> {
        while !test(node) {
            let parent = self.parent(node)?;
            let jump = self.nodes[node.index()].jump;
            node = if test(jump) { parent } else { jump };
        }
        Some(node)
    }

    /// The reachable nodes in preorder of the tree: each is followed by those it dominates.
    pub fn preorder(&self) -> &[N] {
        &self.preorder
    }

    /// The place of a node in [`preorder`](Self::preorder); past the end if it is unreachable.
    pub fn preorder_index(&self, node: N) -> u32 {
        self.nodes
            .get(node.index())
            .map_or(UNREACHED, |it| it.start)
    }

    /// The reachable nodes in reverse postorder of the graph.
    pub fn reverse_postorder(&self) -> &[N] {
        &self.reverse_postorder
    }

    /// The place of a reachable node in [`reverse_postorder`](Self::reverse_postorder).
    pub fn rank(&self, node: N) -> u32 {
        self.nodes[node.index()].rank
    }
}

/// The immediate dominator of each node of a depth-first `preorder`, as a place in that order.
fn immediate_dominators<G: FlowGraph>(graph: &G, preorder: &[(G::Node, u32)]) -> Vec<u32> {
    let mut numbers = vec![UNREACHED; graph.node_bound()];
    for (number, &(node, _)) in preorder.iter().enumerate() {
        numbers[node.index()] = number as u32;
    }
    let mut dominators: Vec<u32> = preorder.iter().map(|&(_, parent)| parent).collect();
    let mut semi: Vec<u32> = (0..preorder.len() as u32).collect();
    // A forest over the nodes handled so far, with compressed paths: `lowest[n]` is the least
    // semidominator from `n` up to, but without, `ancestor[n]`.
    let mut ancestor = dominators.clone();
    let mut lowest = semi.clone();
    let mut path = Vec::new();
    for current in (1..preorder.len()).rev() {
        for predecessor in graph.predecessors(preorder[current].0) {
            let from = numbers[predecessor.index()];
            if from == UNREACHED {
                continue;
            }
            let mut top = from as usize;
            while top > current && ancestor[top] as usize > current {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                lowest[below] = lowest[below].min(lowest[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[current] = semi[current].min(lowest[top]);
        }
        lowest[current] = semi[current];
    }
    for current in 1..preorder.len() {
        while dominators[current] > semi[current] {
            dominators[current] = dominators[dominators[current] as usize];
        }
    }
    dominators
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::random_graph::RandomGraph;

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        for seed in 0..300 {
            let graph = RandomGraph::new(seed);
            let tree = Dominators::new(&graph);
            let reachable = graph.reachable(graph.entry(), None);
            for &a in &reachable {
                let around = graph.reachable(graph.entry(), Some(a));
                for &b in &reachable {
                    assert_eq!(tree.dominates(a, b), !around.contains(&b), "seed {seed}");
                    let common = tree.ancestors(a).find(|&up| tree.dominates(up, b));
                    assert_eq!(Some(tree.common_dominator(a, b)), common, "seed {seed}");
                }
                assert!(tree.children(a).all(|child| tree.parent(child) == Some(a)));
            }
        }
    }
}
