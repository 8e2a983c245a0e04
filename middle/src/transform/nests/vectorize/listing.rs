//! The vector instructions of a trial strip that are needed, and the registers that their vectors take.

use super::emit::{Part, Strip};
use crate::ir::{Function, Inst, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

pub(super) struct Listing<'f> {
    pub(super) function: &'f Function,
    /// Its instructions in order, the scalar ones too.
    pub(super) code: Vec<(Inst, Part)>,
    /// The bits of its widest lanes.
    pub(super) widest: u32,
    /// Each vector, and the instructions after which it is live.
    lives: Vec<(Type, Range<usize>)>,
}

impl<'f> Listing<'f> {
    pub(super) fn new(function: &'f Function, strip: &Strip) -> Listing<'f> {
        let mut code: Vec<(Inst, Part)> = (strip.blocks.iter())
            .flat_map(|&(block, part)| function.insts(block).map(move |it| (it, part)))
            .collect();
        let mut unneeded: FxHashSet<Inst> = code.iter().map(|it| it.0).collect();
        let effects = code
            .iter()
            .map(|it| it.0)
            .filter(|&it| function.data(it).may_have_effect());
        let mut found: Vec<Inst> = (strip
            .next_values
            .iter()
            .filter_map(|&it| function.def_inst(it)))
        .chain(effects)
        .collect();
        while let Some(inst) = found.pop() {
            if unneeded.remove(&inst) {
                found.extend(
                    function
                        .data(inst)
                        .operands()
                        .filter_map(|it| function.def_inst(it)),
                );
            }
        }
        code.retain(|it| !unneeded.contains(&it.0));
        let lanes = code.iter().flat_map(|it| function.lane_types(it.0));
        Listing {
            function,
            widest: lanes.map(Type::bits).max().unwrap_or(Type::I32.bits()),
            lives: lives(function, &code),
            code,
        }
    }

    /// The registers that a vector with such lanes takes, if the widest takes `grouping`.
    pub(super) fn registers(&self, lane: Type, grouping: u32) -> u32 {
        (grouping * lane.bits() / self.widest).max(1)
    }

    /// The most registers that are in use at once. Masks share a group, which is kept for them.
    pub(super) fn pressure(&self, grouping: u32) -> u32 {
        let after = |position: usize| {
            let live = self.lives.iter().filter(|it| it.1.contains(&position));
            let (masks, numbers) = live.fold((0, 0), |(masks, numbers), &(ty, _)| match ty {
                Type::VI1 => (masks + 1, numbers),
                _ => (masks, numbers + self.registers(ty, grouping)),
            });
            numbers + grouping.max(masks + 1)
        };
        (0..self.code.len()).map(after).max().unwrap_or(0)
    }
}

fn lives(function: &Function, code: &[(Inst, Part)]) -> Vec<(Type, Range<usize>)> {
    let mut lives: FxHashMap<Value, Range<usize>> = FxHashMap::default();
    let mut starts = FxHashMap::default();
    for (at, &(inst, _)) in code.iter().enumerate() {
        starts.entry(function.block_of(inst)).or_insert(at);
        lives.extend(
            function
                .result(inst)
                .filter(|&it| function.type_of(it).is_vector())
                .map(|it| (it, at..at + 1)),
        );
    }
    for (at, &(inst, _)) in code.iter().enumerate() {
        let mut used: Vec<Value> = function
            .data(inst)
            .operands()
            .filter(|_| !function.data(inst).is_phi())
            .collect();
        let block = function.block_of(inst);
        for &target in function
            .successors(block)
            .iter()
            .filter(|_| function.data(inst).is_terminator())
        {
            let phis = function.phis(target).filter(|it| lives.contains_key(&it.1));
            used.extend(phis.map(|it| function.phi_input(it.0, block)));
            // What a loop uses from before it is live throughout it.
            if let Some(&start) = starts.get(&target).filter(|&&it| it <= at) {
                for life in lives
                    .values_mut()
                    .filter(|it| it.start < start && it.end > start)
                {
                    life.end = life.end.max(at + 1);
                }
            }
        }
        for value in used {
            lives.entry(value).and_modify(|it| it.end = it.end.max(at));
        }
    }
    lives
        .into_iter()
        .map(|(value, life)| (function.type_of(value), life))
        .collect()
}
