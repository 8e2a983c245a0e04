//! `dce`: removes whatever cannot affect the program's output, cycles and branches included.
//!
//! Everything is dead until shown to be needed (Cytron and others). Effects are needed; so are the
//! operands of what is needed, and the branches that decide whether it runs. A branch that is not
//! needed becomes a jump to where its sides meet, which also deletes loops that compute nothing. A
//! loop with no exit counts as an effect.

use crate::analysis::{Dominators, FlowGraph, Frontiers, Loops, ProgramFacts, ReversedFlow};
use crate::ir::{Block, Function, Inst, InstData};
use crate::pass::Context;
use cranelift_entity::SecondaryMap;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let program = context.program(function);
    let loops = context.loops(function);
    detach_idle_loops(function, &program, &loops);
    let reversed = ReversedFlow::new(function);
    let post_dominators = Dominators::new(&reversed);
    let deciders = Frontiers::new(&reversed, &post_dominators);
    let mut roots: Vec<Inst> = function
        .all_insts()
        .filter(|&it| has_effect(function, &program, it))
        .collect();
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
            has_effect(function, program, inst)
                || function
                    .result(inst)
                    .is_some_and(|it| function.users(it).any(is_outside))
        };
        if !loops
            .blocks(id)
            .iter()
            .flat_map(|&it| function.insts(it))
            .any(matters)
        {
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

fn has_effect(function: &Function, program: &ProgramFacts, inst: Inst) -> bool {
    match *function.data(inst) {
        InstData::Call { callee, .. } => !program.effects(callee).is_removable(),
        ref data => data.may_have_effect() && !data.is_terminator(),
    }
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
