//! Replaces a loop whose trip count is a small constant by that many copies of its body.
//!
//! Each copy's back edge goes to the next copy, and the counted test, whose outcome is known, becomes
//! a jump. Other exits stay. An unrolled loop may make the loop around it innermost, so the pass
//! repeats.

use super::copy_rounds;
use crate::analysis::Inductions;
use crate::ir::{Block, Function, InstData, ValueDef};
use crate::pass::Context;
use crate::spelling::counted;
use crate::transform::loops::trip_count;
use crate::transform::scalar::{instcombine, simplifycfg};
use crate::transform::support::{Copies, loop_size, loop_span, retarget, simplify_loops};

/// The largest result, in machine instructions: a small share of the instruction cache.
const MAX_UNROLLED_SIZE: u32 = 200;
/// The most rounds. Beyond that the saving for each is small, and partial unrolling gets most of it.
const MAX_ROUNDS: u32 = 32;
/// The deepest nest that is flattened.
const MAX_LEVELS: usize = 4;

struct Plan {
    blocks: Vec<Block>,
    preheader: Block,
    latch: Block,
    outside: Block,
    rounds: u32,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_LEVELS {
        let loops = simplify_loops(function, context);
        let innermost = loops
            .inner_first()
            .filter(|&id| loops.children(id).is_empty());
        let plans: Vec<Plan> = innermost
            .filter_map(|id| plan(function, context, &Inductions::new(function, &loops, id)?))
            .collect();
        if plans.is_empty() {
            return;
        }
        let mut copies = Copies::default();
        plans
            .iter()
            .for_each(|plan| apply(function, plan, &mut copies));
        context.count("loops unrolled fully", plans.len());
        copies.repair(function, context);
        simplifycfg::run(function, context);
        instcombine::run(function, context);
        simplifycfg::run(function, context);
        simplify_loops(function, context);
    }
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
) -> Option<Plan> {
    let (loops, id) = (inductions.loops, inductions.id);
    let exit = inductions.counted_exit(function, inductions.latch)?;
    inductions
        .polynomial(function, exit.bound)
        .distance_from(&exit.start)?;
    let count = trip_count(function, context, inductions, &exit, false)?;
    let rounds = count.as_constant()?.checked_add(1)?;
    // The increment and the test disappear.
    let size = loop_size(function, loops, id).saturating_sub(2);
    let span = loop_span(function, loops, id);
    let room = match reads_table(function, context, inductions) {
        true => 2 * MAX_UNROLLED_SIZE,
        false => MAX_UNROLLED_SIZE,
    };
    if rounds > MAX_ROUNDS || (rounds > 1 && size * rounds > room) {
        context.missed(
            span,
            format_args!(
                "not unrolled fully: {rounds} rounds of {} are too many",
                counted(size as usize, "instruction")
            ),
        );
        return None;
    }
    context.applied(
        span,
        format_args!("unrolled fully: {}", counted(rounds as usize, "round")),
    );
    Some(Plan {
        blocks: loops.blocks(id).to_vec(),
        preheader: inductions.preheader,
        latch: inductions.latch,
        outside: exit.outside,
        rounds,
    })
}

/// Whether the counter subscripts a constant array, so that unrolling turns loads into constants.
fn reads_table(function: &Function, context: &Context<'_>, inductions: &Inductions<'_>) -> bool {
    let mut users = function
        .phis(inductions.header)
        .flat_map(|(_, it)| function.users(it));
    let is_table = |base| match function.def(base) {
        ValueDef::Global(id) => context.module().global(id).constant,
        _ => false,
    };
    users.any(|user| match *function.data(user) {
        InstData::Elem { base, index, .. } => {
            is_table(base) && inductions.of(function, index).is_some()
        }
        _ => false,
    })
}

fn apply(function: &mut Function, plan: &Plan, copies: &mut Copies) {
    let header = plan.blocks[0];
    let rounds = copy_rounds(
        function,
        &plan.blocks,
        plan.preheader,
        plan.rounds - 1,
        copies,
    );
    let mut from = (plan.preheader, header);
    for round in &rounds {
        let (round_header, round_latch) = (round.block(header), round.block(plan.latch));
        retarget(function, from.0, from.1, round_header);
        function.set_jump(round_latch, round_header);
        from = (round_latch, round_header);
    }
    // The original blocks are the last round.
    retarget(function, from.0, from.1, header);
    function.set_jump(plan.latch, plan.outside);
}
