//! What a whole loop does to memory, which of its blocks are sure to run, and how often.

use crate::analysis::{
    AccessSet, Aliasing, CountedExit, Dominators, Inductions, Loop, Loops, TripCount,
};
use crate::ir::{Block, Function, InstData};
use crate::pass::Context;

pub(crate) struct LoopSummary {
    pub(crate) reads: AccessSet,
    pub(crate) writes: AccessSet,
    /// What the calls alone read or write.
    pub(crate) calls: AccessSet,
    /// Whether every call may be assumed to return, and so the loop to end.
    pub(crate) is_quiet: bool,
    /// The last block that the first round passes before it can leave or repeat.
    last_certain: Block,
}

impl LoopSummary {
    pub(crate) fn new(
        function: &Function,
        aliasing: &Aliasing,
        tree: &Dominators<Block>,
        loops: &Loops<Block>,
        id: Loop,
    ) -> LoopSummary {
        let ends_round = |&block: &Block| {
            let mut successors = function.successors(block).iter();
            successors.any(|&to| to == loops.header(id) || !loops.contains(id, to))
        };
        let ends = loops.blocks(id).iter().copied().filter(ends_round);
        let mut summary = LoopSummary {
            reads: AccessSet::default(),
            writes: AccessSet::default(),
            calls: AccessSet::default(),
            is_quiet: true,
            last_certain: (ends.reduce(|a, b| tree.common_dominator(a, b)))
                .unwrap_or(loops.header(id)),
        };
        for inst in loops
            .blocks(id)
            .iter()
            .flat_map(|&block| function.insts(block))
        {
            if let Some(location) = aliasing.location(function, inst) {
                match function.data(inst) {
                    InstData::Load { .. } => summary.reads.add(location),
                    _ => summary.writes.add(location),
                }
            } else if let Some(effects) = aliasing.call_effects(function, inst) {
                summary.reads.add_whole(&effects.reads);
                summary.writes.add_whole(&effects.writes);
                summary.calls.add_whole(&effects.reads);
                summary.calls.add_whole(&effects.writes);
                summary.is_quiet &= effects.returns();
            }
        }
        summary
    }

    /// Whether `block` runs whenever the loop is entered.
    pub(crate) fn is_certain(&self, tree: &Dominators<Block>, block: Block) -> bool {
        self.is_quiet && tree.dominates(block, self.last_certain)
    }
}

/// Whether every call in the loop may be assumed to return. The loop then does no input or output,
/// so if it has an exit it may be assumed to end.
pub(crate) fn is_quiet(
    function: &Function,
    context: &mut Context<'_>,
    loops: &Loops<Block>,
    id: Loop,
) -> bool {
    let mut insts = loops
        .blocks(id)
        .iter()
        .flat_map(|&block| function.insts(block));
    insts.all(|inst| match *function.data(inst) {
        InstData::Call { callee, .. } => context.program(function).effects(callee).returns(),
        _ => true,
    })
}

/// The trip count of `exit`. The full ranges are computed only if the shallow ones fall short.
pub(crate) fn trip_count(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
    exit: &CountedExit,
    must_be_taken: bool,
) -> Option<TripCount> {
    let count = inductions.trip_count(
        function,
        &context.shallow_ranges(function),
        exit,
        must_be_taken,
    );
    (count.filter(|it| !it.is_guarded()))
        .or_else(|| inductions.trip_count(function, &context.ranges(function), exit, must_be_taken))
}
