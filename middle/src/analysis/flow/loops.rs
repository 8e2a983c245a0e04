//! Natural loops, and how they nest.
//!
//! An edge to a node that dominates its source is a back edge. The loop of a *header* is all that
//! reaches one of its back edges without passing it. A cycle with several entries is
//! *irreducible* and is not a loop. It matters only to the loops that it lies inside.
//!
//! A cycle around a nest of `MAX_HEIGHT` loops is treated as irreducible too. A node is then in a
//! bounded number of loops, so work for each loop's nodes stays linear.

use super::{Dominators, FlowGraph};

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::SmallVec;

/// The most loops that lie one inside the other.
const MAX_HEIGHT: u32 = 64;

/// A loop of one [`Loops`] forest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

/// The loops of a graph. A node added to the graph later is in none of them.
#[derive(Clone, Debug)]
pub struct Loops<N> {
    loops: PrimaryMap<Loop, LoopData<N>>,
    innermost: Vec<PackedOption<Loop>>,
    reducible: bool,
}

#[derive(Clone, Debug)]
struct LoopData<N> {
    header: N,
    parent: Option<Loop>,
    children: Vec<Loop>,
    depth: u32,
    /// 1 for an innermost loop, and else one more than its highest child.
    height: u32,
    is_reducible: bool,
    blocks: SmallVec<[N; 8]>,
    /// The loop's place in a preorder of the forest, and the number of loops in its subtree.
    start: u32,
    size: u32,
}

impl<N: EntityRef> Loops<N> {
    /// Finds the loops.
    pub fn new(graph: &impl FlowGraph<Node = N>, dominators: &Dominators<N>) -> Loops<N> {
        let mut forest = Loops {
            loops: PrimaryMap::new(),
            innermost: vec![None.into(); graph.node_bound()],
            reducible: true,
        };
        // Inner headers come first, so an outer loop finds its children complete.
        let (mut stray_edges, mut nearest_full) = (Vec::new(), u32::MAX);
        for &header in dominators.reverse_postorder().iter().rev() {
            let rank = dominators.rank(header);
            let goes_back =
                |&from: &N| dominators.is_reachable(from) && dominators.rank(from) >= rank;
            let sources = graph.predecessors(header).iter().copied().filter(goes_back);
            let is_too_high = sources
                .clone()
                .any(|from| dominators.rank(from) >= nearest_full);
            let is_latch = |&from: &N| dominators.dominates(header, from) && !is_too_high;
            stray_edges.extend(
                sources
                    .clone()
                    .filter(|it| !is_latch(it))
                    .map(|from| (from, header)),
            );
            let found = forest.discover(
                graph,
                dominators,
                header,
                sources.filter(is_latch).collect(),
            );
            if found.is_some_and(|id| forest.loops[id].height >= MAX_HEIGHT) {
                nearest_full = rank;
            }
        }
        forest.number();
        forest.reducible = stray_edges.is_empty();
        for (from, to) in stray_edges {
            for id in forest.around(from).collect::<Vec<Loop>>() {
                forest.loops[id].is_reducible &= !forest.contains(id, to);
            }
        }
        for &node in dominators.reverse_postorder() {
            let mut around = forest.innermost(node);
            while let Some(id) = around {
                forest.loops[id].blocks.push(node);
                around = forest.parent(id);
            }
        }
        forest
    }

    /// Walks backwards from the latches on `stack`, stepping over the loops found before.
    fn discover(
        &mut self,
        graph: &impl FlowGraph<Node = N>,
        tree: &Dominators<N>,
        header: N,
        mut stack: SmallVec<[N; 16]>,
    ) -> Option<Loop> {
        stack.first()?;
        let id = self.loops.push(LoopData {
            header,
            parent: None,
            children: Vec::new(),
            depth: 1,
            height: 1,
            is_reducible: true,
            blocks: SmallVec::new(),
            start: 0,
            size: 1,
        });
        self.innermost[header.index()] = id.into();
        while let Some(mut node) = stack.pop() {
            match self.around(node).last() {
                None => self.innermost[node.index()] = id.into(),
                Some(outermost) if outermost == id => continue,
                Some(child) => {
                    self.loops[child].parent = Some(id);
                    self.loops[id].size += self.loops[child].size;
                    let height = self.loops[id].height.max(self.loops[child].height + 1);
                    self.loops[id].height = height;
                    node = self.header(child);
                }
            }
            let sources = graph.predecessors(node).iter().copied();
            stack.extend(sources.filter(|&from| tree.is_reachable(from)));
        }
        Some(id)
    }

    fn number(&mut self) {
        let mut free = vec![0; self.loops.len()];
        let mut free_at_top = 0;
        for id in self.loops.keys().rev() {
            let mut next = &mut free_at_top;
            if let Some(parent) = self.parent(id) {
                self.loops[parent].children.push(id);
                self.loops[id].depth = self.depth(parent) + 1;
                next = &mut free[parent.index()];
            }
            self.loops[id].start = *next;
            *next += self.loops[id].size;
            free[id.index()] = self.loops[id].start + 1;
        }
    }

    /// Every loop, each before the loops around it. Reversed, the headers are in reverse postorder.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = Loop> + use<N> {
        self.loops.keys()
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Whether every cycle of the graph is known to pass the back edge of one of these loops.
    pub fn is_reducible(&self) -> bool {
        self.reducible
    }

    /// The same, of the cycles within one loop.
    pub fn is_reducible_within(&self, id: Loop) -> bool {
        self.loops[id].is_reducible
    }

    /// The smallest loop that holds `node`.
    pub fn innermost(&self, node: N) -> Option<Loop> {
        self.innermost.get(node.index())?.expand()
    }

    /// The loops that hold `node`, smallest first.
    pub fn around(&self, node: N) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost(node), |&id| self.parent(id))
    }

    /// The number of loops that hold `node`.
    pub fn node_depth(&self, node: N) -> u32 {
        self.innermost(node).map_or(0, |id| self.depth(id))
    }

    /// The loop whose header is `node`.
    pub fn headed_by(&self, node: N) -> Option<Loop> {
        self.innermost(node).filter(|&id| self.header(id) == node)
    }

    /// The only node through which the loop is entered.
    pub fn header(&self, id: Loop) -> N {
        self.loops[id].header
    }

    /// The smallest loop around this one.
    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    /// The loops directly inside this one, in reverse postorder of their headers.
    pub fn children(&self, id: Loop) -> &[Loop] {
        &self.loops[id].children
    }

    /// 1 for an outermost loop, 2 for one directly inside it, and so on.
    pub fn depth(&self, id: Loop) -> u32 {
        self.loops[id].depth
    }

    /// The nodes of the loop and of those inside it, in reverse postorder: the header is first.
    pub fn blocks(&self, id: Loop) -> &[N] {
        &self.loops[id].blocks
    }

    /// Whether `node` is in the loop, or in one inside it.
    pub fn contains(&self, id: Loop, node: N) -> bool {
        (self.innermost(node)).is_some_and(|inner| self.encloses(id, inner))
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        let (outer, inner) = (&self.loops[outer], &self.loops[inner]);
        inner.start.wrapping_sub(outer.start) < outer.size
    }

    /// The edges that leave the loop, as pairs of a node inside and a node outside.
    pub fn exits(&self, graph: &impl FlowGraph<Node = N>, id: Loop) -> Vec<(N, N)> {
        let edges = (self.blocks(id).iter())
            .flat_map(|&from| graph.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(|&(_, to)| !self.contains(id, to)).collect()
    }

    /// The source of the back edge, if there is only one.
    pub fn latch(&self, graph: &impl FlowGraph<Node = N>, id: Loop) -> Option<N> {
        let sources = graph.predecessors(self.header(id)).iter().copied();
        only(sources.filter(|&from| self.contains(id, from)))
    }

    /// The node outside the loop that leads to its header, if there is only one.
    pub fn entering(&self, graph: &impl FlowGraph<Node = N>, id: Loop) -> Option<N> {
        let sources = graph.predecessors(self.header(id)).iter().copied();
        only(sources.filter(|&from| !self.contains(id, from)))
    }

    /// The [`entering`](Self::entering) node, if it leads nowhere else.
    pub fn preheader(&self, graph: &impl FlowGraph<Node = N>, id: Loop) -> Option<N> {
        (self.entering(graph, id)).filter(|&node| graph.successors(node).len() == 1)
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::random_graph::RandomGraph;

    #[test]
    fn agrees_with_the_definition_on_random_graphs() {
        let mut loops_seen = 0;
        for seed in 0..300 {
            let graph = RandomGraph::new(seed);
            let tree = Dominators::new(&graph);
            let loops = Loops::new(&graph, &tree);
            for &header in tree.preorder() {
                let mut latches = graph.predecessors(header).to_vec();
                latches.retain(|&from| tree.dominates(header, from));
                assert_eq!(loops.headed_by(header).is_none(), latches.is_empty());
                let Some(id) = loops.headed_by(header) else {
                    continue;
                };
                loops_seen += 1;
                for &node in tree.preorder() {
                    let reached = graph.reachable(node, Some(header));
                    let inside = node == header || latches.iter().any(|it| reached.contains(it));
                    assert_eq!(loops.contains(id, node), inside, "seed {seed}");
                    assert_eq!(loops.blocks(id).contains(&node), inside, "seed {seed}");
                }
            }
        }
        assert!(loops_seen > 100);
    }

    #[test]
    fn only_the_inner_loops_of_a_very_deep_nest_are_found() {
        const DEPTH: u32 = 3 * MAX_HEIGHT;
        let mut text = String::from("define void @f(i1 %c) {\nentry:\nbr head0\n");
        for level in 0..DEPTH {
            let next = level + 1;
            text += &format!("head{level}:\nbr head{next}\n");
            text += &format!("tail{next}:\nbr %c, head{level}, tail{level}\n");
        }
        text += &format!("head{DEPTH}:\nbr tail{DEPTH}\ntail0:\nret void\n}}\n");
        let module = crate::ir::parse(&text).unwrap();
        let (_, function) = module.bodies().next().unwrap();
        let loops = Loops::new(function, &Dominators::new(function));

        let sizes = loops.inner_first().map(|id| loops.blocks(id).len() as u32);
        assert!(sizes.eq((1..=MAX_HEIGHT).map(|height| 2 * height + 1)));
        assert!(!loops.is_reducible());
    }
}
