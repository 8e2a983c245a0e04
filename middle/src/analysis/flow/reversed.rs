//! A function's graph with every edge turned round. Its dominators are post-dominators.
//!
//! An extra node, the exit, follows each block that returns. It also follows each block from which
//! no return can be reached, so that every block has a path to it.

use super::FlowGraph;
use crate::ir::{Block, Function};
use cranelift_entity::{EntityRef, SecondaryMap};

/// A function's graph with every edge turned round, from one exit.
pub struct ReversedFlow<'f> {
    function: &'f Function,
    before_exit: Vec<Block>,
    /// The successors of each block in `before_exit`, with the exit added.
    extended: SecondaryMap<Block, Vec<Block>>,
}

impl<'f> ReversedFlow<'f> {
    /// The reverse of `function`.
    pub fn new(function: &'f Function) -> ReversedFlow<'f> {
        let returns = |&block: &Block| function.successors(block).is_empty();
        let can_return = blocks_that_can_return(function);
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
    pub fn before_exit(&self) -> &[Block] {
        &self.before_exit
    }

    /// Whether `function` can get into a loop that it never leaves.
    pub(crate) fn has_endless_loop(function: &Function) -> bool {
        let can_return = blocks_that_can_return(function);
        function.blocks().any(|it| !can_return[it.index()])
    }
}

fn blocks_that_can_return(function: &Function) -> Vec<bool> {
    let mut stack: Vec<Block> = function
        .blocks()
        .filter(|&it| function.successors(it).is_empty())
        .collect();
    let mut can_return = vec![false; function.block_bound()];
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut can_return[block.index()], true) {
            stack.extend_from_slice(function.predecessors(block));
        }
    }
    can_return
}

/// Whether some block of `function` can run twice.
pub(crate) fn has_cycle(function: &Function) -> bool {
    let mut is_passed = vec![false; function.block_bound()];
    super::reverse_postorder(function).into_iter().any(|block| {
        is_passed[block.index()] = true;
        function
            .successors(block)
            .iter()
            .any(|to| is_passed[to.index()])
    })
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
