//! Which values a block expects to find in registers.

use super::next_use::loop_exit_distance;
use super::{Held, Spiller};
use crate::mir::{Block, Opcode, Reg, RegClass};
use crate::regalloc::coloring::spill_level::SpillLevel;
use crate::target::abi;
use rustc_hash::FxHashMap;
use sysyc_middle::analysis::Loop;

/// A value in a saved register outlasts the calls of a loop, but leaves less room to the code around them.
/// It must be used this often for each call.
const SAFE_USES_PER_CALL: f32 = 0.2;
/// The same for a value beyond the saved registers, which comes back once after each series of calls.
const EXPOSED_USES_PER_CALL: f32 = 0.5;

/// How one value reaches a block, over all the edges that have been walked.
#[derive(Clone, Copy, Default)]
pub(super) struct Arrived {
    is_held: bool,
    is_dirty: bool,
    /// How often it comes in a register.
    frequency: f32,
}

impl Spiller<'_> {
    pub(super) fn choose_entry(&mut self, block: Block) -> Vec<Held> {
        let arriving = self.arriving(block);
        if self.structure.cfg.has_one_way_in(block) {
            return arriving;
        }
        let header_of = self.structure.loops.headed_by(block);
        let fits = |class| {
            let values = arriving.iter().filter(|it| it.reg.class() == class);
            values.count() <= self.allocatable.in_class(class).len()
        };
        if header_of.is_none() && RegClass::ALL.into_iter().all(fits) {
            return arriving;
        }
        let mut entry = Vec::with_capacity(self.allocatable.len());
        for class in RegClass::ALL {
            let arriving = arriving
                .iter()
                .copied()
                .filter(|it| it.reg.class() == class);
            let mut wanted: Vec<Held> = match header_of {
                Some(id) => self.wanted_by_loop(id, class, arriving),
                None => arriving.collect(),
            };
            self.keep_nearest(&mut wanted, self.allocatable.in_class(class).len());
            entry.append(&mut wanted);
        }
        entry
    }

    fn keep_nearest(&self, values: &mut Vec<Held>, count: usize) {
        if values.len() > count {
            values.sort_by_cached_key(|held| self.expendability(held, 0));
            values.truncate(count);
        }
    }

    /// The live values that are in registers at least half the times that `block` is reached.
    fn arriving(&mut self, block: Block) -> Vec<Held> {
        let arrivals = &self.arrivals[block];
        for &(source, frequency) in arrivals {
            for held in &self.exits[source] {
                let arrived = &mut self.arrived[held.reg];
                arrived.is_held = true;
                arrived.is_dirty |= held.is_dirty;
                arrived.frequency += frequency;
            }
        }
        let total: f32 = arrivals.iter().map(|it| it.1).sum();
        let mut arriving = Vec::with_capacity(self.allocatable.len());
        for (reg, next_use) in self.next_uses.all_at_start(block) {
            let arrived = self.arrived[reg];
            if arrived.is_held
                && 2.0 * arrived.frequency >= total
                && self.spill_levels[reg] < SpillLevel::AcrossEdges
            {
                arriving.push(Held {
                    reg,
                    is_dirty: arrived.is_dirty,
                    next_use,
                });
            }
        }
        for &(source, _) in arrivals {
            for held in &self.exits[source] {
                self.arrived[held.reg] = Arrived::default();
            }
        }
        arriving
    }

    /// All that the loop uses, and as many of the values that only pass through as it has room for.
    fn wanted_by_loop(
        &self,
        id: Loop,
        class: RegClass,
        arriving: impl Iterator<Item = Held>,
    ) -> Vec<Held> {
        let loops = &self.structure.loops;
        let beyond = loop_exit_distance(loops.depth(id));
        let mut wanted = Vec::with_capacity(self.allocatable.len());
        let mut room = self.pressure.spare_in_loop(id, class);
        for (reg, next_use) in self.next_uses.all_at_start(loops.header(id)) {
            if reg.class() != class {
                continue;
            }
            if next_use >= beyond {
                room += 1;
            } else if self.spill_levels[reg] < SpillLevel::AcrossEdges {
                // Expecting an invariant to be clean moves its store, if any, out of the loop.
                let is_dirty = self.pressure.is_reassigned(reg) && !self.homes.is_constant(reg);
                wanted.push(Held {
                    reg,
                    is_dirty,
                    next_use,
                });
            }
        }
        self.keep_profitable(id, class, &mut wanted);
        let mut passing: Vec<Held> = arriving.filter(|it| it.next_use >= beyond).collect();
        self.keep_nearest(&mut passing, room.max(0) as usize);
        wanted.append(&mut passing);
        wanted
    }

    /// Drops the values that the calls of a loop would drive out more often than the loop uses them.
    /// An interpreter's loop is like that: each of its paths uses few of its values.
    fn keep_profitable(&self, id: Loop, class: RegClass, wanted: &mut Vec<Held>) {
        let mut mentions: FxHashMap<Reg, f32> = wanted.iter().map(|it| (it.reg, 0.0)).collect();
        let mut calls = 0.0;
        for &block in self.structure.loops.blocks(id) {
            let data = &self.function.blocks[block];
            for inst in &data.insts {
                calls += data.frequency * f32::from(inst.op == Opcode::Call);
                for reg in inst.virtual_uses().chain(inst.virtual_def()) {
                    mentions.entry(reg).and_modify(|it| *it += data.frequency);
                }
            }
        }
        // A constant that is built at each use costs less than a load.
        let gain = |held: &Held| {
            let cost = self
                .homes
                .constant_cost(held.reg)
                .map_or(1.0, |it| it as f32 / 2.0);
            mentions[&held.reg] * cost
        };
        wanted.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
        let preserved = (self.allocatable & abi::CALLEE_SAVED).in_class(class).len();
        let (safe, exposed) = wanted.split_at(wanted.len().min(preserved));
        let kept = safe
            .iter()
            .filter(|it| gain(it) >= SAFE_USES_PER_CALL * calls)
            .count()
            + exposed
                .iter()
                .filter(|it| gain(it) >= EXPOSED_USES_PER_CALL * calls)
                .count();
        wanted.truncate(kept);
    }
}
