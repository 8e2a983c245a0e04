//! `loop-last-round`: runs only the last iteration of a loop whose iterations overwrite one another.
//!
//! They do if none uses anything of an earlier one, and all write the same places. The counter may
//! then affect what is written and the loop's results, and simply starts at its last value.

use super::memory::CarriedMemory;
use crate::analysis::{Aliasing, CountedLoop};
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Value};
use crate::pass::Context;
use crate::transform::support::simplified_nests;
use rustc_hash::FxHashSet;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let nests = simplified_nests(function, context);
    let (aliasing, mut chosen) = (std::cell::OnceCell::new(), Vec::new());
    for counted in nests
        .counted_or_wrapping()
        .filter(|it| carries_nothing(function, it))
    {
        // Most loops plainly store to a place of each iteration's own, which is quick to see.
        let varying = counted.computed_from(function, [counted.counter]);
        let stores: Vec<Inst> = counted
            .insts(function)
            .filter(|&it| is_store(function, it))
            .collect();
        if !are_placed_alike(function, counted, &stores, &varying) {
            continue;
        }
        let aliasing = aliasing.get_or_init(|| context.aliasing(function));
        if let Err(reason) = check_memory(function, context, aliasing, counted, varying) {
            let message = format_args!("earlier iterations not skipped: {reason}");
            context.missed(counted.span, message);
        } else {
            let message = "only the last iteration runs: it overwrites all that the others do";
            context.applied(counted.span, message);
            chosen.push(counted);
        }
    }
    context.count("loops cut to their last iteration", chosen.len());
    for counted in chosen {
        let mut builder = Builder::at_end(function, counted.preheader);
        let back = counted.step * i64::from(counted.is_strict());
        let last = (builder.at(counted.span)).binary_with(BinaryOp::Sub, counted.bound, back);
        let runs = builder.compare(counted.predicate, counted.start, counted.bound);
        let start = builder.select(runs, last, counted.start);
        function.set_phi_input(counted.phi, counted.preheader, start);
    }
}

fn is_store(function: &Function, inst: Inst) -> bool {
    matches!(function.data(inst), InstData::Store { .. })
}

fn carries_nothing(function: &Function, counted: &CountedLoop) -> bool {
    counted.step.abs() == 1
        && counted.iterations(function) != Some(1)
        && (counted.carried(function)).all(|(_, it)| counted.users(function, it).next().is_none())
}

fn check_memory(
    function: &Function,
    context: &mut Context<'_>,
    aliasing: &Aliasing,
    counted: &CountedLoop,
    mut varying: FxHashSet<Value>,
) -> Result<(), &'static str> {
    let memory = CarriedMemory::new(function, context, aliasing, counted)?;
    if !memory.stale_reads.is_empty() || !memory.scalars.is_empty() {
        return Err("an iteration may read what an earlier one wrote");
    }
    // What varies may pass through memory within an iteration.
    let mut written = memory
        .writes
        .iter()
        .flat_map(|&it| function.data(it).operands());
    if written.any(|it| varying.contains(&it)) {
        let loaded = memory
            .fresh_reads
            .iter()
            .filter_map(|&it| function.result(it));
        varying.extend(counted.computed_from(function, loaded));
    }
    let is_alike = are_placed_alike(function, counted, &memory.writes, &varying);
    is_alike
        .then_some(())
        .ok_or("they may write different places")
}

/// Whether nothing that is `varying` decides where `writes` go, or whether they run.
fn are_placed_alike(
    function: &Function,
    counted: &CountedLoop,
    writes: &[Inst],
    varying: &FxHashSet<Value>,
) -> bool {
    let branches = counted.blocks()[1..]
        .iter()
        .filter_map(|&it| function.terminator(it));
    let operands = |inst| {
        function
            .data(inst)
            .operands()
            .skip(is_store(function, inst).into())
    };
    let mut deciding = writes.iter().copied().chain(branches).flat_map(operands);
    writes.is_empty() || deciding.all(|it| !varying.contains(&it))
}
