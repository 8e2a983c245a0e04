//! Checks that scheduling only reordered instructions, and kept every dependence.
//!
//! It sees the code before and after, and nothing of the scheduler's graph. Every pair of
//! instructions that changed places must be independent.

use super::{Verdict, require};
use crate::mir::{Function, Inst, Reg};
use rustc_hash::FxHashMap;

pub(crate) fn check_schedule(before: &Function, after: &Function) -> Verdict {
    require!(before.order == after.order, "the blocks changed");
    for (block, data) in before.iter() {
        check_order(before, &data.insts, &after.blocks[block].insts)
            .map_err(|fault| format!("{block}: {fault}"))?;
    }
    Ok(())
}

/// Checks that `after`, a new order of the instructions `before`, does the same.
pub(crate) fn check_order(function: &Function, before: &[Inst], after: &[Inst]) -> Verdict {
    require!(
        before.len() == after.len(),
        "the number of instructions changed"
    );
    // Equal instructions are interchangeable, so they are matched up in order.
    let mut positions: FxHashMap<&Inst, Vec<usize>> = FxHashMap::default();
    for (position, inst) in before.iter().enumerate().rev() {
        positions.entry(inst).or_default().push(position);
    }
    let bases = base_definitions(function, before);
    // Sorting back by insertion meets exactly the pairs that changed places.
    let mut sorted: Vec<usize> = Vec::with_capacity(after.len());
    for inst in after {
        let position = positions.get_mut(inst).and_then(Vec::pop);
        let position = position.ok_or_else(|| format!("a `{}` is new", inst.op.mnemonic()))?;
        let place = sorted.partition_point(|&other| other < position);
        for &overtaker in &sorted[place..] {
            let same_base = bases[position] == bases[overtaker];
            require!(
                are_independent(function, inst, &before[overtaker], same_base),
                "instruction {overtaker} (`{}`) went ahead of instruction {position} (`{}`)",
                before[overtaker].op.mnemonic(),
                inst.op.mnemonic()
            );
        }
        sorted.insert(place, position);
    }
    Ok(())
}

fn writes(function: &Function, inst: &Inst) -> impl Iterator<Item = Reg> + use<> {
    function
        .physical_defs(inst)
        .iter()
        .chain(inst.virtual_def())
}

/// For each instruction, its `rs1` and the position of the last one before it to write that.
fn base_definitions(function: &Function, insts: &[Inst]) -> Vec<(Reg, Option<usize>)> {
    let mut last_writer: FxHashMap<Reg, usize> = FxHashMap::default();
    let bases = insts.iter().enumerate().map(|(position, inst)| {
        let base = (inst.rs1, last_writer.get(&inst.rs1).copied());
        last_writer.extend(writes(function, inst).map(|reg| (reg, position)));
        base
    });
    bases.collect()
}

fn are_independent(function: &Function, a: &Inst, b: &Inst, same_base: bool) -> bool {
    let disturbs = |writer: &Inst, other: &Inst| {
        let is_fixed = writer.is_barrier() || writer.is_vector() || writer.op.is_terminator();
        let overwrites_memory = writer.op.is_store() && may_share_a_byte(writer, other, same_base);
        is_fixed
            || overwrites_memory
            || writes(function, writer)
                .any(|reg| other.reads(reg) || writes(function, other).any(|it| it == reg))
    };
    !disturbs(a, b) && !disturbs(b, a)
}

fn may_share_a_byte(a: &Inst, b: &Inst, same_base: bool) -> bool {
    let [Some(mut ours), Some(theirs)] =
        [a, b].map(|inst| Some(inst.imm..inst.imm + inst.op.access_bytes()?))
    else {
        return false;
    };
    let are_comparable = same_base && a.symbol == b.symbol;
    a.regions.overlaps(b.regions) && (!are_comparable || ours.any(|it| theirs.contains(&it)))
}
