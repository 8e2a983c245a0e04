//! Which values a block expects to find in registers.

use super::next_use::loop_exit_distance;
use super::{Held, Spiller};
use crate::mir::{Block, RegClass};
use crate::regalloc::coloring::spill_level::SpillLevel;
use sysyc_middle::analysis::Loop;

impl Spiller<'_> {
    pub(super) fn choose_entry(&self, block: Block) -> Vec<Held> {
        let arriving = self.arriving(block);
        if self.structure.cfg.has_one_way_in(block) {
            return arriving;
        }
        let header_of = self.structure.loops.headed_by(block);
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
    fn arriving(&self, block: Block) -> Vec<Held> {
        let mut found: Vec<(Held, f32)> = Vec::new();
        for &(source, frequency) in &self.arrivals[block] {
            found.extend(self.exits[source].iter().map(|&held| (held, frequency)));
        }
        found.sort_by_key(|(held, _)| held.reg);
        let total: f32 = self.arrivals[block].iter().map(|it| it.1).sum();
        let usual = found
            .chunk_by(|a, b| a.0.reg == b.0.reg)
            .filter_map(|group| {
                let reg = group[0].0.reg;
                let frequency: f32 = group.iter().map(|it| it.1).sum();
                let held = Held {
                    reg,
                    is_dirty: group.iter().any(|it| it.0.is_dirty),
                    next_use: self.next_uses.at_start(block, reg)?,
                };
                (2.0 * frequency >= total && self.spill_levels[reg] < SpillLevel::AcrossEdges)
                    .then_some(held)
            });
        let mut arriving = Vec::with_capacity(self.allocatable.len());
        arriving.extend(usual);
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
        let mut passing: Vec<Held> = arriving.filter(|it| it.next_use >= beyond).collect();
        self.keep_nearest(&mut passing, room.max(0) as usize);
        wanted.append(&mut passing);
        wanted
    }
}
