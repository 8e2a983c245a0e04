//! Small random graphs, irreducible ones included, to test analyses against their definitions.

use super::FlowGraph;
use crate::ir::Block;
use cranelift_entity::EntityRef;

pub(crate) struct RandomGraph {
    successors: Vec<Vec<Block>>,
    predecessors: Vec<Vec<Block>>,
}

impl RandomGraph {
    pub(crate) fn new(seed: u64) -> RandomGraph {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = random.usize(2..24);
        let mut successors = vec![Vec::new(); size];
        let mut predecessors = vec![Vec::new(); size];
        for (from, targets) in successors.iter_mut().enumerate() {
            for to in [(from + 1).min(size - 1), random.usize(1..size)] {
                if random.u32(0..5) > 0 && !targets.contains(&Block::new(to)) {
                    targets.push(Block::new(to));
                    predecessors[to].push(Block::new(from));
                }
            }
        }
        RandomGraph {
            successors,
            predecessors,
        }
    }

    /// The nodes that some path from `start` reaches without touching `avoided`.
    pub(crate) fn reachable(&self, start: Block, avoided: Option<Block>) -> Vec<Block> {
        let mut found = Vec::new();
        let mut stack = vec![start];
        while let Some(node) = stack.pop() {
            if Some(node) != avoided && !found.contains(&node) {
                found.push(node);
                stack.extend(self.successors(node));
            }
        }
        found
    }
}

impl FlowGraph for RandomGraph {
    type Node = Block;

    fn entry(&self) -> Block {
        Block::new(0)
    }

    fn node_bound(&self) -> usize {
        self.successors.len()
    }

    fn successors(&self, node: Block) -> &[Block] {
        &self.successors[node.index()]
    }

    fn predecessors(&self, node: Block) -> &[Block] {
        &self.predecessors[node.index()]
    }
}
