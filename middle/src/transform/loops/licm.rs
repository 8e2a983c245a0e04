//! `licm`: moves what a loop does not change out of it.
//!
//! Arithmetic cannot fail, so it moves whenever its operands are invariant and the preheader runs
//! less often than it does. A load or a call also needs the loop not to write what it reads, and
//! must be sure to run, or be a load that is known to be in bounds. Inner loops go first, so an
//! instruction climbs as far as it can. Locations are then [kept in registers](super::promote).

use super::promote::promote_locations;
use super::summary::LoopSummary;
use crate::analysis::{Alias, Aliasing, Loop, Loops, is_dereferenceable};
use crate::ir::{Block, Function, Inst, InstData, Position};
use crate::pass::Context;
use crate::spelling::counted;
use crate::transform::support::{loop_span, simplify_loops};
use std::cell::OnceCell;
use std::rc::Rc;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    if simplify_loops(function, context).is_empty() {
        return;
    }
    hoist_all(function, context);
    if promote_locations(function, context) {
        hoist_all(function, context);
    }
}

fn hoist_all(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let (frequencies, aliasing) = (context.frequencies(function), context.aliasing(function));
    let mut ranges = None;
    for id in loops.inner_first() {
        let Some(preheader) = loops.preheader(function, id) else {
            continue;
        };
        // Only an invariant load or call needs it, and most loops have none.
        let summary = OnceCell::new();
        let mut hoisted = 0;
        let own_blocks = loops
            .blocks(id)
            .iter()
            .filter(|&&it| loops.innermost(it) == Some(id));
        for &block in
            own_blocks.filter(|&&it| frequencies.block(it) >= frequencies.block(preheader))
        {
            let mut cursor = function.first_inst(block);
            while let Some(inst) = cursor {
                cursor = function.next_inst(inst);
                if !has_invariant_operands(function, &loops, id, inst) {
                    continue;
                }
                let summarise = || LoopSummary::new(function, &aliasing, &tree, &loops, id);
                let verdict = match *function.data(inst) {
                    InstData::Load { ty, address } => {
                        let summary = summary.get_or_init(summarise);
                        check_load(function, &aliasing, summary, inst).and_then(|()| {
                            let module = context.module();
                            let range_of = |index| {
                                let ranges =
                                    ranges.get_or_insert_with(|| context.shallow_ranges(function));
                                Rc::as_ref(ranges).at(function, index, preheader)
                            };
                            let safe = summary.is_certain(&tree, block)
                                || is_dereferenceable(
                                    function,
                                    module,
                                    (address, ty.bytes()),
                                    range_of,
                                );
                            safe.then_some(())
                                .ok_or("it may not run, and may then be out of bounds")
                        })
                    }
                    InstData::Call { .. } => {
                        let summary = summary.get_or_init(summarise);
                        let is_certain = summary.is_certain(&tree, block);
                        check_call(function, &aliasing, summary, inst, is_certain)
                    }
                    ref data if data.is_pure() => Ok(()),
                    _ => continue,
                };
                match verdict {
                    Ok(()) => {
                        function.move_inst(inst, Position::End(preheader));
                        hoisted += 1;
                    }
                    Err(reason) => {
                        context.missed(function.span(inst), format_args!("not hoisted: {reason}"))
                    }
                }
            }
        }
        if hoisted > 0 {
            let message = format_args!(
                "hoisted {} out of the loop",
                counted(hoisted, "invariant instruction")
            );
            context.applied(loop_span(function, &loops, id), message);
            context.count("instructions hoisted", hoisted);
        }
    }
}

fn has_invariant_operands(function: &Function, loops: &Loops<Block>, id: Loop, inst: Inst) -> bool {
    let mut homes = function
        .data(inst)
        .operands()
        .filter_map(|it| function.def_block(it));
    function.result(inst).is_some() && homes.all(|block| !loops.contains(id, block))
}

fn check_load(
    function: &Function,
    aliasing: &Aliasing,
    summary: &LoopSummary,
    load: Inst,
) -> Result<(), &'static str> {
    let location = aliasing.location(function, load);
    let is_stable = location.is_some_and(|it| summary.writes.relation(aliasing, &it) == Alias::No);
    is_stable
        .then_some(())
        .ok_or("the loop may write this location")
}

fn check_call(
    function: &Function,
    aliasing: &Aliasing,
    summary: &LoopSummary,
    call: Inst,
    is_certain: bool,
) -> Result<(), &'static str> {
    match aliasing
        .call_effects(function, call)
        .filter(|it| it.is_removable())
    {
        None => Err("the call has effects"),
        Some(effects) if summary.writes.may_touch(aliasing, &effects.reads) => {
            Err("the loop may write what the call reads")
        }
        Some(_) if !is_certain => Err("the call may not run"),
        Some(_) => Ok(()),
    }
}
