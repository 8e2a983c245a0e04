//! `dce`: removes whatever cannot affect the program's output, cycles and branches included.
//!
//! Everything is dead until shown to be needed (Cytron and others). Effects are needed; so are the
//! operands of what is needed, and the branches that decide whether it runs. A branch that is not
//! needed becomes a jump to where its sides meet, which also deletes loops that compute nothing. A
//! cycle that may not end counts as an effect.

use crate::analysis::{
    Dominators, FlowGraph, Frontiers, LoopModel, Loops, ProgramFacts, ReversedFlow, ScalarEvolution,
};
use crate::ir::{Block, Fact, Function, Inst};
use crate::pass::Context;
use crate::transform::support::trip_count;
use cranelift_entity::SecondaryMap;

/// Runs `dce`, which may leave blocks unreachable.
pub fn run(function: &mut Function, context: &mut Context<'_>) {
    let program = context.program(function);
    let loops = context.loops(function);
    detach_idle_loops(function, &program, &loops);
    let mut roots = may_not_end(function, context);
    let reversed = ReversedFlow::new(function);
    let post_dominators = Dominators::new(&reversed);
    let deciders = Frontiers::new(&reversed, &post_dominators);
    roots.extend(
        function
            .all_insts()
            .filter(|&it| !program.is_removable(function.data(it))),
    );
    roots.extend(
        reversed
            .before_exit()
            .iter()
            .filter_map(|&it| function.terminator(it)),
    );
    // With no common post-dominator there is nowhere to jump to.
    let unjoined = function
        .blocks()
        .filter(|&it| post_dominators.parent(it) == Some(reversed.entry()));
    roots.extend(unjoined.filter_map(|block| function.terminator(block)));
    let needed = mark(function, deciders, roots);

    let dead: Vec<Inst> = function.all_insts().filter(|&inst| !needed[inst]).collect();
    let (terminators, others): (Vec<Inst>, Vec<Inst>) = dead
        .into_iter()
        .partition(|&inst| function.data(inst).is_terminator());
    context.count("instructions removed", others.len());
    others
        .into_iter()
        .for_each(|inst| function.remove_inst(inst));
    for terminator in terminators {
        let block = function.block_of(terminator);
        if let Some(meeting) = post_dominators.parent(block)
            && function.successors(block).len() > 1
        {
            let message = "loop or branch removed: nothing in it has any effect";
            context.applied(function.span(terminator), message);
            function.set_jump(block, meeting);
            context.count("branches removed", 1);
        }
    }
}

/// A phi needs the branches that lead to it, so one directly after a loop would keep the loop alive.
/// Where a loop does nothing and no phi tells its exits apart, an empty block is put between them.
fn detach_idle_loops(function: &mut Function, program: &ProgramFacts, loops: &Loops<Block>) {
    let mut exits = Vec::new();
    for id in loops.inner_first() {
        let is_outside = |user| !loops.contains(id, function.block_of(user));
        let matters = |inst| {
            !program.is_removable(function.data(inst))
                || function
                    .result(inst)
                    .is_some_and(|it| function.users(it).any(is_outside))
        };
        if !function.insts_in(loops.blocks(id)).any(matters) {
            exits.push(loops.exits(function, id));
        }
    }
    for edges in exits {
        let Some(&(first, target)) = edges.first() else {
            continue;
        };
        let still_leads =
            |&(from, to): &(Block, Block)| to == target && function.successors(from).contains(&to);
        if edges.iter().all(still_leads)
            && function.phis(target).next().is_some()
            && edges
                .iter()
                .all(|it| function.edge_values(it.0, target) == function.edge_values(first, target))
        {
            let sources: Vec<Block> = edges.iter().map(|it| it.0).collect();
            function.split_predecessors(target, &sources, "loop.exit");
        }
    }
}

/// The terminators that close a cycle which is not known to end, though it has an exit.
fn may_not_end(function: &Function, context: &mut Context<'_>) -> Vec<Inst> {
    if function.assumes(Fact::LoopsEnd) {
        return Vec::new();
    }
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let mut is_counted = |model: LoopModel| {
        let scev = ScalarEvolution::new(function, &model);
        let mut tests = [model.header, model.latch]
            .into_iter()
            .filter_map(|it| scev.counted_at(function, it));
        tests.any(|it| trip_count(function, context, &scev, &it).is_some())
    };
    let mut found = Vec::new();
    for &to in tree.reverse_postorder() {
        let sources = function
            .predecessors(to)
            .iter()
            .filter(|&&it| tree.rank(it) >= tree.rank(to));
        let model = loops
            .headed_by(to)
            .and_then(|id| LoopModel::new(function, &loops, id));
        if !model.is_some_and(&mut is_counted) {
            found.extend(sources.filter_map(|&it| function.terminator(it)));
        }
    }
    found
}

fn mark(
    function: &Function,
    mut deciders: Frontiers<'_>,
    mut stack: Vec<Inst>,
) -> SecondaryMap<Inst, bool> {
    let mut needed: SecondaryMap<Inst, bool> = function.inst_map();
    let mut must_run: SecondaryMap<Block, bool> = function.block_map();
    let terminator = |&block: &Block| function.terminator(block);
    let mut branches = Vec::new();
    while let Some(inst) = stack.pop() {
        if std::mem::replace(&mut needed[inst], true) {
            continue;
        }
        let (data, block) = (function.data(inst), function.block_of(inst));
        stack.extend(
            data.operands()
                .filter_map(|operand| function.def_inst(operand)),
        );
        if data.is_phi() {
            stack.extend(function.predecessors(block).iter().filter_map(terminator));
        }
        if !std::mem::replace(&mut must_run[block], true) {
            deciders.take(block, &mut branches);
            stack.extend(branches.drain(..).filter_map(|it| function.terminator(it)));
        }
    }
    needed
}
