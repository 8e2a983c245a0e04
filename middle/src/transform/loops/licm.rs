//! `licm`: moves what a loop does not change out of it.
//!
//! Arithmetic cannot fail, so it moves whenever its operands are invariant and the preheader runs
//! less often than it does. A load or a call also needs the loop not to write what it reads, and
//! must be sure to run, or be a load that is known to be in bounds. Inner loops go first, so an
//! instruction climbs as far as it can. Locations are then [kept in registers](super::promote).

use super::promote::promote_locations;
use crate::analysis::{Alias, Aliasing, LoopModel, LoopSummary, Ranges, is_dereferenceable};
use crate::ir::{Effect, Function, Inst, Position};
use crate::pass::Context;
use crate::transform::support::{has_vectors, loop_models, plural};
use std::cell::OnceCell;
use std::rc::Rc;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let models = loop_models(function, context);
    if models.is_empty() {
        return;
    }
    hoist_all(function, context, &models);
    if promote_locations(function, context, &models) {
        let models = loop_models(function, context);
        hoist_all(function, context, &models);
    }
}

fn hoist_all(function: &mut Function, context: &mut Context<'_>, models: &[LoopModel]) {
    let (frequencies, aliasing) = (context.frequencies(function), context.aliasing(function));
    let (mut ranges, vectors) = (None, OnceCell::new());
    for model in models {
        // Only an invariant load or call needs it, and most loops have none.
        let summary = OnceCell::new();
        let mut hoisted = 0;
        let pays = |&block: &_| frequencies.block(block) >= frequencies.block(model.preheader);
        for block in model.own_blocks().filter(pays) {
            let mut cursor = function.first_inst(block);
            while let Some(inst) = cursor {
                cursor = function.next_inst(inst);
                let data = function.data(inst);
                if !data.operands().all(|it| model.is_invariant(function, it)) {
                    continue;
                }
                let verdict = match data.effect() {
                    Effect::None => Ok(()),
                    // A vector may be live at the end of the preheader, and must not be across a call.
                    Effect::Calls(_) if *vectors.get_or_init(|| has_vectors(function)) => continue,
                    Effect::Reads(_) | Effect::Calls(_)
                        if function.result(inst).is_some() && !data.is_vector() =>
                    {
                        let summary = summary.get_or_init(|| {
                            LoopSummary::new(
                                function,
                                &aliasing,
                                &context.dominators(function),
                                model,
                            )
                        });
                        check_memory(function, &aliasing, summary, inst).and_then(|()| {
                            check_safety(function, context, &mut ranges, model, summary, inst)
                        })
                    }
                    _ => continue,
                };
                if let Err(reason) = verdict {
                    context.missed(function.span(inst), format_args!("not hoisted: {reason}"));
                } else {
                    function.move_inst(inst, Position::End(model.preheader));
                    hoisted += 1;
                }
            }
        }
        if hoisted > 0 {
            let what = plural(hoisted, "invariant instruction");
            let message = format_args!("hoisted {what} out of the loop");
            context.applied(model.span(function), message);
            context.count("instructions hoisted", hoisted);
        }
    }
}

/// Checks that a load or a call gives the same in every iteration, and does nothing else.
fn check_memory(
    function: &Function,
    aliasing: &Aliasing,
    summary: &LoopSummary,
    inst: Inst,
) -> Result<(), &'static str> {
    if let Some(location) = aliasing.location(function, inst) {
        let is_stable = summary.writes.relation(aliasing, &location) == Alias::No;
        return is_stable
            .then_some(())
            .ok_or("the loop may write this location");
    }
    let effects = aliasing
        .effects(function, inst)
        .filter(|it| it.is_removable());
    match summary
        .writes
        .may_touch(aliasing, &effects.ok_or("the call has effects")?.reads)
    {
        true => Err("the loop may write what the call reads"),
        false => Ok(()),
    }
}

/// Checks that running it before the loop adds no undefined behaviour.
fn check_safety(
    function: &Function,
    context: &mut Context<'_>,
    ranges: &mut Option<Rc<Ranges>>,
    model: &LoopModel,
    summary: &LoopSummary,
    inst: Inst,
) -> Result<(), &'static str> {
    if summary.is_certain(&context.dominators(function), function.block_of(inst)) {
        return Ok(());
    }
    let access = function
        .data(inst)
        .accessed_address()
        .zip(function.accessed_bytes(inst));
    let (access, module) = (access.ok_or("the call may not run")?, context.module());
    let range_of = |index| {
        let ranges = ranges.get_or_insert_with(|| context.shallow_ranges(function));
        ranges.at(function, index, model.preheader)
    };
    let is_safe = is_dereferenceable(function, module, access, range_of);
    is_safe
        .then_some(())
        .ok_or("it may not run, and may then be out of bounds")
}
