//! `loop-peel`: runs the first round of a loop apart, if only that round is special.
//!
//! It is if a branch tests a counter against its first value, or tests a phi that is a constant from
//! the second round on, such as a `first` flag. Later passes then remove the test from both.

use crate::analysis::{Inductions, Polynomial};
use crate::ir::{Block, CompareBranch, Function, Predicate, Type};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, loop_size, retarget, simplify_loops};

/// The largest loop that is copied, in machine instructions.
const MAX_SIZE: u32 = 60;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let mut plans = Vec::new();
    for id in loops
        .inner_first()
        .filter(|&id| loops.children(id).is_empty())
    {
        let Some(inductions) = Inductions::new(function, &loops, id) else {
            continue;
        };
        let Some(&test) = loops
            .blocks(id)
            .iter()
            .find(|&&it| singles_out_first_round(function, &inductions, it))
        else {
            continue;
        };
        let span = function.terminator_span(test);
        if loop_size(function, &loops, id) > MAX_SIZE {
            context.missed(
                span,
                "first round not peeled: the loop is too large to copy",
            );
            continue;
        }
        context.applied(span, "first round peeled: only there can this test differ");
        plans.push((loops.blocks(id), inductions.preheader, inductions.latch));
    }
    if plans.is_empty() {
        return;
    }
    context.count("loops peeled", plans.len());
    let mut copies = Copies::default();
    for (blocks, preheader, latch) in plans {
        let first = Region::capture(function, blocks).duplicate(function, preheader, &mut copies);
        retarget(function, preheader, blocks[0], first.block(blocks[0]));
        retarget(
            function,
            first.block(latch),
            first.block(blocks[0]),
            blocks[0],
        );
    }
    copies.repair(function, context);
    simplifycfg::run(function, context);
    simplify_loops(function, context);
}

fn singles_out_first_round(function: &Function, inductions: &Inductions<'_>, block: Block) -> bool {
    let test = function
        .compare_branch(block)
        .filter(|_| block != inductions.latch);
    let Some(CompareBranch {
        predicate,
        lhs,
        rhs,
        ..
    }) = test
    else {
        return false;
    };
    let Some(constant) = function.as_constant(rhs).filter(|it| it.ty() == Type::I32) else {
        return false;
    };
    let is_flag = function.phis(inductions.header).any(|(phi, value)| {
        value == lhs
            && function
                .as_constant(function.phi_input(phi, inductions.latch))
                .is_some()
    });
    let Some(evolution) = inductions.of(function, lhs) else {
        return is_flag;
    };
    let step = evolution
        .step()
        .and_then(Polynomial::as_constant)
        .filter(|&it| it > 0);
    let Some((first, step)) = evolution.start().as_constant().map(i64::from).zip(step) else {
        return false;
    };
    let past_first = constant.signed() - first;
    match predicate {
        Predicate::Eq | Predicate::Ne => past_first == 0,
        Predicate::Sgt => (0..step.into()).contains(&past_first),
        Predicate::Slt => (1..=step.into()).contains(&past_first),
        _ => false,
    }
}
