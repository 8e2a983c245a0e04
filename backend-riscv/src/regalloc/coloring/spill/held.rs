//! The values that are in registers at one point.

use super::next_use::Distance;
use crate::mir::{Function, Reg, RegClass, RegMap};

/// A value that is in a register.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) reg: Reg,
    /// Whether its home lacks this value.
    pub(super) is_dirty: bool,
    /// Counted from the start of the block.
    pub(super) next_use: Distance,
}

/// A list of held values that finds each by its register.
pub(super) struct HeldSet {
    values: Vec<Held>,
    /// Where each value stands among them; stale for the others.
    positions: RegMap<u8>,
    counts: [usize; 2],
}

impl HeldSet {
    pub(super) fn new(function: &Function) -> HeldSet {
        HeldSet {
            values: Vec::with_capacity(Reg::PHYSICAL_COUNT),
            positions: function.reg_map(),
            counts: [0; 2],
        }
    }

    pub(super) fn values(&self) -> &[Held] {
        &self.values
    }

    pub(super) fn count(&self, class: RegClass) -> usize {
        self.counts[class as usize]
    }

    pub(super) fn position(&self, reg: Reg) -> Option<usize> {
        let position = usize::from(self.positions[reg]);
        (self.values.get(position)?.reg == reg).then_some(position)
    }

    pub(super) fn set_next_use(&mut self, position: usize, next_use: Distance) {
        self.values[position].next_use = next_use;
    }

    /// Adds a value that is not held yet.
    #[inline]
    pub(super) fn push(&mut self, held: Held) {
        self.positions[held.reg] = self.values.len() as u8;
        self.counts[held.reg.class() as usize] += 1;
        self.values.push(held);
    }

    /// The last value takes the place of the one that is removed.
    pub(super) fn remove(&mut self, position: usize) -> Held {
        let held = self.values.swap_remove(position);
        self.counts[held.reg.class() as usize] -= 1;
        if let Some(moved) = self.values.get(position) {
            self.positions[moved.reg] = position as u8;
        }
        held
    }

    pub(super) fn reset(&mut self, values: &[Held]) {
        self.values.clear();
        self.counts = [0; 2];
        values.iter().for_each(|&held| self.push(held));
    }
}
