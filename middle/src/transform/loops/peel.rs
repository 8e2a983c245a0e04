//! `loop-peel`: runs the first iteration of a loop apart, if only that one is special.
//!
//! It is if a branch tests a counter against its first value, or tests a phi that is a constant from
//! the second iteration on, such as a `first` flag. Later passes then remove the test from both.

use crate::analysis::ScalarEvolution;
use crate::ir::{Block, Function, Predicate};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, loop_models, loop_size, retarget, simplify_loops};

/// The largest loop that is copied, in machine instructions.
const MAX_SIZE: u32 = 60;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut models = loop_models(function, context);
    models.retain(|model| {
        let scev = (model.is_innermost() && model.blocks().len() > 1)
            .then(|| ScalarEvolution::new(function, model));
        let is_special = |scev| {
            model
                .blocks()
                .iter()
                .find(|&&it| singles_out_first(function, &scev, it) == Some(true))
        };
        let Some(span) = scev
            .and_then(is_special)
            .map(|&it| function.terminator_span(it))
        else {
            return false;
        };
        let is_small = loop_size(function, model) <= MAX_SIZE;
        match is_small {
            true => context.applied(
                span,
                "first iteration peeled: only there can this test differ",
            ),
            false => context.missed(
                span,
                "first iteration not peeled: the loop is too large to copy",
            ),
        }
        is_small
    });
    if models.is_empty() {
        return;
    }
    context.count("loops peeled", models.len());
    let mut copies = Copies::default();
    for model in models {
        let first = Region::capture(function, model.blocks()).duplicate(
            function,
            model.preheader,
            &mut copies,
        );
        let [header, latch] = [model.header, model.latch].map(|it| first.block(it));
        retarget(function, model.preheader, model.header, header);
        retarget(function, latch, header, model.header);
    }
    copies.repair(function, context);
    simplifycfg::run(function, context);
    simplify_loops(function, context);
}

fn singles_out_first(function: &Function, scev: &ScalarEvolution, block: Block) -> Option<bool> {
    let test = function
        .compare_branch(block)
        .filter(|_| block != scev.latch)?;
    let constant = function.as_integer(test.rhs)?;
    let Some(evolution) = scev.of(function, test.lhs) else {
        let (phi, _) = function.phis(scev.header).find(|it| it.1 == test.lhs)?;
        return Some(function.as_constant(scev.next(function, phi)).is_some());
    };
    let step = evolution.step()?.as_constant().filter(|&it| it > 0)?;
    let past_first = constant.checked_sub(evolution.start().as_constant()?)?;
    Some(match test.predicate {
        Predicate::Eq | Predicate::Ne => past_first == 0,
        Predicate::Sgt => (0..step).contains(&past_first),
        Predicate::Slt => (1..=step).contains(&past_first),
        _ => false,
    })
}
