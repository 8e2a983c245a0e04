//! Control-flow graphs, seen only as nodes and edges.
//!
//! Dominators and loops are computed over [`FlowGraph`], so they serve the IR, its reverse and a
//! back end's machine code alike.

mod dominators;
#[cfg(test)]
pub(crate) mod random_graph;

pub use dominators::Dominators;

use cranelift_entity::EntityRef;

/// A directed graph with an entry.
pub trait FlowGraph {
    /// The handle of a node.
    type Node: EntityRef;

    /// The node where execution starts.
    fn entry(&self) -> Self::Node;

    /// A number greater than the index of every node.
    fn node_bound(&self) -> usize;

    /// The nodes that `node` has an edge to.
    fn successors(&self, node: Self::Node) -> &[Self::Node];

    /// The nodes that have an edge to `node`.
    fn predecessors(&self, node: Self::Node) -> &[Self::Node];
}

/// What a depth-first search from the entry finds.
struct Search<N> {
    /// The nodes as first reached, each with the place in this list of the node it was reached from.
    preorder: Vec<(N, u32)>,
    reverse_postorder: Vec<N>,
}

/// Searches the last successor first, so that in reverse postorder the first comes first.
fn search<G: FlowGraph>(graph: &G) -> Search<G::Node> {
    let entry = graph.entry();
    let mut seen = vec![false; graph.node_bound()];
    seen[entry.index()] = true;
    let mut preorder = Vec::with_capacity(seen.len());
    let mut postorder = Vec::with_capacity(seen.len());
    let mut stack = Vec::with_capacity(seen.len());
    preorder.push((entry, 0));
    stack.push((entry, 0, graph.successors(entry).iter()));
    while let Some((node, number, successors)) = stack.last_mut() {
        match successors.next_back() {
            Some(&next) if seen[next.index()] => {}
            Some(&next) => {
                seen[next.index()] = true;
                preorder.push((next, *number));
                let number = preorder.len() as u32 - 1;
                stack.push((next, number, graph.successors(next).iter()));
            }
            None => {
                postorder.push(*node);
                stack.pop();
            }
        }
    }
    postorder.reverse();
    Search {
        preorder,
        reverse_postorder: postorder,
    }
}

/// The reachable nodes, each before its successors except along the edges that close a cycle.
pub fn reverse_postorder<G: FlowGraph>(graph: &G) -> Vec<G::Node> {
    search(graph).reverse_postorder
}
