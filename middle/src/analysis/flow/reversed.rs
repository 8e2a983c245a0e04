//! A function's graph with every edge turned round. Its dominators are post-dominators.
//!
//! An extra node, the exit, follows each block that returns. It also follows each block from which
//! no return can be reached, so that every block has a path to it.

use super::FlowGraph;
use crate::ir::{Block, Function};
use cranelift_entity::{EntityRef, SecondaryMap};

pub(crate) struct ReversedFlow<'f> {
    function: &'f Function,
    before_exit: Vec<Block>,
    /// The successors of each block in `before_exit`, with the exit added.
    extended: SecondaryMap<Block, Vec<Block>>,
}

impl<'f> ReversedFlow<'f> {
    pub(crate) fn new(function: &'f Function) -> ReversedFlow<'f> {
        let returns = |&block: &Block| function.successors(block).is_empty();
        let mut stack: Vec<Block> = function.blocks().filter(returns).collect();
        let mut can_return = vec![false; function.block_bound()];
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut can_return[block.index()], true) {
                stack.extend_from_slice(function.predecessors(block));
            }
        }
        let mut graph = ReversedFlow {
            function,
            before_exit: Vec::new(),
            extended: SecondaryMap::new(),
        };
        let exit = graph.entry();
        for block in function
            .blocks()
            .filter(|it| returns(it) || !can_return[it.index()])
        {
            graph.before_exit.push(block);
            graph.extended[block] = [function.successors(block), &[exit]].concat();
        }
        graph
    }

    /// The blocks that return, and those that never lead to a return.
    pub(crate) fn before_exit(&self) -> &[Block] {
        &self.before_exit
    }

    /// Whether the function can get into a loop that it never leaves.
    pub(crate) fn has_endless_loop(&self) -> bool {
        (self.before_exit.iter()).any(|&block| !self.function.successors(block).is_empty())
    }
}

impl FlowGraph for ReversedFlow<'_> {
    type Node = Block;

    fn entry(&self) -> Block {
        Block::new(self.function.block_bound())
    }

    fn node_bound(&self) -> usize {
        self.function.block_bound() + 1
    }

    fn successors(&self, block: Block) -> &[Block] {
        if block == self.entry() {
            return &self.before_exit;
        }
        self.function.predecessors(block)
    }

    fn predecessors(&self, block: Block) -> &[Block] {
        if block == self.entry() || !self.extended[block].is_empty() {
            return &self.extended[block];
        }
        self.function.successors(block)
    }
}
