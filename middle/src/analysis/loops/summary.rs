//! What a whole loop does to memory, and which of its blocks are sure to run.

use super::LoopModel;
use crate::analysis::{AccessSet, Aliasing, Dominators};
use crate::ir::{Block, Function};

/// The mod/ref summary of a loop.
#[derive(Default)]
#[non_exhaustive]
pub struct LoopSummary {
    /// All that it may read.
    pub reads: AccessSet,
    /// All that it may write.
    pub writes: AccessSet,
    /// What its calls and its vector accesses may read or write.
    pub calls: AccessSet,
    /// The last block that the first iteration is sure to pass before it can leave or repeat.
    last_certain: Option<Block>,
}

impl LoopSummary {
    /// Summarises one loop.
    pub fn new(
        function: &Function,
        aliasing: &Aliasing,
        tree: &Dominators<Block>,
        model: &LoopModel,
    ) -> LoopSummary {
        let mut summary = LoopSummary::default();
        if model.is_quiet(function, aliasing.program()) {
            let ends = model.exits(function).into_iter().map(|(from, _)| from);
            summary.last_certain = Some(ends.fold(model.latch, |a, b| tree.common_dominator(a, b)));
        }
        for inst in model.insts(function) {
            if let Some(location) = aliasing.location(function, inst) {
                match function.data(inst).writes_or_calls() {
                    true => summary.writes.add(location),
                    false => summary.reads.add(location),
                }
            } else if let Some(effects) = aliasing.effects(function, inst) {
                summary.reads.add_whole(&effects.reads);
                summary.writes.add_whole(&effects.writes);
                summary.calls.add_whole(&effects.reads);
                summary.calls.add_whole(&effects.writes);
            }
        }
        summary
    }

    /// Whether `block` runs whenever the loop is entered.
    pub fn is_certain(&self, tree: &Dominators<Block>, block: Block) -> bool {
        self.last_certain
            .is_some_and(|it| tree.dominates(block, it))
    }
}
