//! `loop-last-round`: runs only the last round of a loop whose rounds overwrite one another.
//!
//! They do if no round uses anything of an earlier one, and all write the same places. The counter
//! may then affect what is written and the loop's results, and simply starts at its last value.

use super::memory::RoundMemory;
use crate::analysis::{Aliasing, CountedLoop, Nests};
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Value};
use crate::pass::Context;
use crate::transform::support::simplified_nests;
use rustc_hash::FxHashSet;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let nests = simplified_nests(function, context);
    let aliasing = std::cell::OnceCell::new();
    let mut chosen = Vec::new();
    for counted in nests
        .counted_or_wrapping()
        .filter(|it| carries_nothing(function, &nests, it))
    {
        // Most loops plainly store to a place of each round's own, which is quick to see.
        let varying = nests.computed_from(function, counted.id, [counted.counter]);
        let stores = nests
            .insts(function, counted.id)
            .filter(|&it| matches!(function.data(it), InstData::Store { .. }));
        if !are_placed_alike(
            function,
            &nests,
            counted,
            &stores.collect::<Vec<Inst>>(),
            &varying,
        ) {
            continue;
        }
        let aliasing = aliasing.get_or_init(|| context.aliasing(function));
        match check_memory(function, context, aliasing, &nests, counted, varying) {
            Ok(()) => {
                context.applied(
                    counted.span,
                    "only the last round runs: it overwrites all that the others do",
                );
                chosen.push(counted);
            }
            Err(reason) => context.missed(
                counted.span,
                format_args!("earlier rounds not skipped: {reason}"),
            ),
        }
    }
    context.count("loops cut to their last round", chosen.len());
    for counted in chosen {
        let mut builder = Builder::at_end(function, counted.preheader);
        let back = i64::from(counted.step) * i64::from(counted.is_strict());
        let last = builder
            .at(counted.span)
            .binary_with(BinaryOp::Sub, counted.bound, back);
        let runs = builder.compare(counted.predicate, counted.start, counted.bound);
        let start = builder.select(runs, last, counted.start);
        function.set_phi_input(counted.phi, counted.preheader, start);
    }
}

fn carries_nothing(function: &Function, nests: &Nests, counted: &CountedLoop) -> bool {
    let is_inside = |user| nests.loops.contains(counted.id, function.block_of(user));
    counted.step.abs() == 1
        && counted.rounds(function) != Some(1)
        && counted
            .carried(function)
            .all(|(_, it)| !function.users(it).any(is_inside))
}

fn check_memory(
    function: &Function,
    context: &mut Context<'_>,
    aliasing: &Aliasing,
    nests: &Nests,
    counted: &CountedLoop,
    mut varying: FxHashSet<Value>,
) -> Result<(), &'static str> {
    let memory = RoundMemory::new(function, context, aliasing, nests, counted.id)
        .ok_or("they do input or output")?;
    if !memory.stale_reads.is_empty() || !memory.scalars.is_empty() {
        return Err("a round may read what an earlier one wrote");
    }
    let mut written = memory
        .writes
        .iter()
        .flat_map(|&it| function.data(it).operands());
    if written.any(|it| varying.contains(&it)) {
        let loaded = memory
            .fresh_reads
            .iter()
            .filter_map(|&it| function.result(it));
        varying.extend(nests.computed_from(function, counted.id, loaded));
    }
    are_placed_alike(function, nests, counted, &memory.writes, &varying)
        .then_some(())
        .ok_or("they may write different places")
}

/// Whether nothing that is `varying` decides where `writes` go, or whether they run.
fn are_placed_alike(
    function: &Function,
    nests: &Nests,
    counted: &CountedLoop,
    writes: &[Inst],
    varying: &FxHashSet<Value>,
) -> bool {
    let branches = nests.loops.blocks(counted.id)[1..]
        .iter()
        .filter_map(|&it| function.terminator(it));
    let mut deciding = writes.iter().copied().chain(branches).flat_map(|inst| {
        let is_store = matches!(function.data(inst), InstData::Store { .. });
        function.data(inst).operands().skip(is_store.into())
    });
    writes.is_empty() || deciding.all(|it| !varying.contains(&it))
}
