//! The control-flow graph of a machine function, in the form that the shared analyses read.

use crate::mir::{Block, Function};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use sysyc_middle::analysis::{Dominators, FlowGraph, Loops};

/// The edges of a function at one time. Two edges between the same blocks are listed twice.
pub(crate) struct Cfg {
    entry: Block,
    bound: usize,
    successors: SecondaryMap<Block, SmallVec<[Block; 4]>>,
    predecessors: SecondaryMap<Block, SmallVec<[Block; 4]>>,
}

impl Cfg {
    pub(crate) fn new(function: &Function) -> Cfg {
        let bound = function.blocks.len();
        let mut cfg = Cfg {
            entry: function.entry(),
            bound,
            successors: SecondaryMap::new(),
            predecessors: SecondaryMap::new(),
        };
        cfg.successors.resize(bound);
        cfg.predecessors.resize(bound);
        for (block, data) in function.iter() {
            for target in data.successors() {
                cfg.successors[block].push(target);
                cfg.predecessors[target].push(block);
            }
        }
        cfg
    }

    /// Whether exactly one edge leads to `block`.
    pub(crate) fn has_one_way_in(&self, block: Block) -> bool {
        self.predecessors[block].len() == 1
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
        &self.successors[block]
    }

    fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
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
