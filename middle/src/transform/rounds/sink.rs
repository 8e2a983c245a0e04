//! `loop-sink`: moves a loop without effects down to the branch that needs its results.
//!
//! The blocks of the loop stay as they are; only the edges into it and out of it move. If it reads
//! memory, nothing on the way may write any.

use crate::analysis::{Loop, Nests};
use crate::ir::{Block, Function, InstData, Position};
use crate::pass::Context;
use crate::transform::support::{loop_span, simplified_nests, simplify_loops};
use rustc_hash::FxHashSet;

/// A move must save this share of the runs.
const MIN_SAVING: f32 = 0.25;
/// The most blocks that a loop is moved past.
const MAX_DISTANCE: usize = 32;

struct Plan {
    preheader: Block,
    header: Block,
    exit: (Block, Block),
    target: Block,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let nests = simplified_nests(function, context);
    let (mut plans, mut claimed) = (Vec::new(), FxHashSet::default());
    for id in nests
        .loops
        .inner_first()
        .rev()
        .filter(|_| nests.loops.is_reducible())
    {
        let Some(plan) = Plan::new(function, &nests, id) else {
            continue;
        };
        let (frequencies, span) = (
            context.frequencies(function),
            loop_span(function, &nests.loops, id),
        );
        if frequencies.block(plan.target) > (1.0 - MIN_SAVING) * frequencies.block(plan.preheader) {
            continue;
        }
        let reads = nests
            .insts(function, id)
            .any(|it| matches!(function.data(it), InstData::Load { .. }));
        let Some(passed) = plan.passed_blocks(function) else {
            continue;
        };
        let mut insts = passed
            .iter()
            .flat_map(|&it| function.insts(it))
            .map(|it| function.data(it));
        if reads && insts.any(|it| it.may_have_effect() && !it.is_terminator()) {
            context.missed(
                span,
                "not moved to where its result is used: memory may change on the way",
            );
            continue;
        }
        // A move changes what follows what, so no two moves share a block.
        let touched = || {
            passed
                .iter()
                .chain(nests.loops.blocks(id))
                .chain([&plan.preheader, &plan.target])
        };
        if touched().all(|it| !claimed.contains(it)) {
            claimed.extend(touched().copied());
            context.applied(span, "moved into the branch that uses its result");
            plans.push(plan);
        }
    }
    context.count("loops sunk", plans.len());
    plans.iter().for_each(|plan| plan.apply(function));
    simplify_loops(function, context);
}

impl Plan {
    fn new(function: &Function, nests: &Nests, id: Loop) -> Option<Plan> {
        let (loops, mut target) = (&nests.loops, None);
        for inst in nests.insts(function, id) {
            let data = function.data(inst);
            (data.is_terminator()
                || !(data.may_have_effect() || matches!(data, InstData::Vector { .. })))
            .then_some(())?;
            let uses = function
                .result(inst)
                .into_iter()
                .flat_map(|it| function.uses(it));
            for operand in uses.filter(|it| !loops.contains(id, function.block_of(it.inst()))) {
                let block = function.use_block(*operand);
                target = Some(target.map_or(block, |it| nests.tree.common_dominator(it, block)));
            }
        }
        let target = nests
            .tree
            .ancestors(target?)
            .find(|&it| loops.innermost(it) == loops.parent(id))?;
        let &[exit] = &loops.exits(function, id)[..] else {
            return None;
        };
        let is_plain =
            function.predecessors(exit.1).len() == 1 && function.phis(exit.1).next().is_none();
        (is_plain && target != exit.1 && nests.tree.dominates(exit.1, target)).then_some(Plan {
            preheader: loops.preheader(function, id)?,
            header: loops.header(id),
            exit,
            target,
        })
    }

    /// The blocks that may run between the loop and the target, unless they are many.
    fn passed_blocks(&self, function: &Function) -> Option<FxHashSet<Block>> {
        let (mut passed, mut stack) = (FxHashSet::default(), vec![self.target]);
        while let Some(block) = stack.pop() {
            let sources = function
                .predecessors(block)
                .iter()
                .filter(|_| block != self.exit.1);
            stack.extend(sources.filter(|&&it| passed.insert(it)));
            (passed.len() <= MAX_DISTANCE).then_some(())?;
        }
        Some(passed)
    }

    fn apply(&self, function: &mut Function) {
        let Position::Before(first) = function.after_phis(self.target) else {
            return;
        };
        let initial = function.edge_values(self.preheader, self.header);
        let rest = function.split_block(first, "sunk.end");
        function.redirect_edge(self.exit.0, self.exit.1, rest);
        function.set_jump(self.preheader, self.exit.1);
        function.set_jump(self.target, self.header);
        function.set_edge_values(self.target, self.header, &initial);
    }
}
