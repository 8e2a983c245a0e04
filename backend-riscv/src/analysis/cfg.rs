//! The control-flow graph of a machine function, in the form that the shared analyses read.

use super::Groups;
use crate::mir::{Block, Function};
use cranelift_entity::EntityRef;
use cranelift_entity::SecondaryMap;
use sysyc_middle::analysis::{Dominators, FlowGraph, Loops};

/// The edges of a function at one time. Two edges between the same blocks are listed twice.
pub(crate) struct Cfg {
    entry: Block,
    bound: usize,
    successors: Groups<Block>,
    predecessors: Groups<Block>,
}

impl Cfg {
    pub(crate) fn new(function: &Function) -> Cfg {
        let bound = function.blocks.len();
        let mut edges = Vec::with_capacity(2 * bound);
        for (block, data) in function.iter() {
            edges.extend(data.successors().map(|target| (block.as_u32(), target)));
        }
        let successors = Groups::new(bound, &edges);
        for (from, to) in &mut edges {
            (*from, *to) = (to.as_u32(), Block::from_u32(*from));
        }
        Cfg {
            entry: function.entry(),
            bound,
            successors,
            predecessors: Groups::new(bound, &edges),
        }
    }

    /// Which blocks are among `goals`, or can run before one of them.
    pub(crate) fn leading_to(
        &self,
        goals: impl IntoIterator<Item = Block>,
    ) -> SecondaryMap<Block, bool> {
        let mut leads = SecondaryMap::with_capacity(self.bound);
        let mut pending: Vec<Block> = goals.into_iter().collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut leads[block], true) {
                pending.extend(self.predecessors(block));
            }
        }
        leads
    }

    /// The blocks after which `function` may return. What the others change, no caller sees.
    pub(crate) fn returning(&self, function: &Function) -> SecondaryMap<Block, bool> {
        // After a second return from a call, any block may have been on the way.
        let is_reentered = function.may_be_reentered();
        let goals = function.iter().filter(|it| is_reentered || it.1.returns());
        self.leading_to(goals.map(|(block, _)| block))
    }

    /// Whether exactly one edge leads to `block`.
    pub(crate) fn has_one_way_in(&self, block: Block) -> bool {
        self.predecessors(block).len() == 1
    }
}

impl FlowGraph for Cfg {
    type Node = Block;

    fn entry(&self) -> Block {
        self.entry
    }

    fn node_bound(&self) -> usize {
        self.bound
    }

    fn successors(&self, block: Block) -> &[Block] {
        self.successors.get(block.index())
    }

    fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }
}

/// The graph of a function with its dominators and loops.
pub(crate) struct Structure {
    pub(crate) cfg: Cfg,
    pub(crate) dominators: Dominators<Block>,
    pub(crate) loops: Loops<Block>,
}

impl Structure {
    pub(crate) fn new(function: &Function) -> Structure {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Structure {
            cfg,
            dominators,
            loops,
        }
    }
}
