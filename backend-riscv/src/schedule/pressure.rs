//! How many values an order of one window keeps live.

use super::graph::Nodes;
use crate::analysis::LiveSet;
use crate::mir::{Inst, Reg, RegClass};
use rustc_hash::FxHashMap;

/// A number of registers of each class.
pub(super) type Counts = [usize; 2];

/// What one definition, or the code before the window, put in a register.
#[derive(Clone, Copy)]
struct Value {
    class: RegClass,
    readers: Nodes,
    outlives_window: bool,
}

/// The values that each instruction of a window reads and writes.
pub(super) struct Values {
    values: Vec<Value>,
    /// For each instruction, the indices of its distinct operands.
    operands: Vec<[Option<usize>; 2]>,
    results: Vec<Option<RegClass>>,
    pub(super) live_at_start: Counts,
    /// The most that may be live: the registers available, or what the original order needs.
    pub(super) limits: Counts,
}

impl Values {
    /// Also turns `live` from what is live after the window into what is live before it.
    pub(super) fn new(window: &[Inst], live: &mut LiveSet, available: Counts) -> Values {
        let counts = |live: &LiveSet| RegClass::ALL.map(|class| live.count(class));
        let mut this = Values {
            values: Vec::with_capacity(2 * window.len()),
            operands: vec![[None; 2]; window.len()],
            results: vec![None; window.len()],
            live_at_start: [0; 2],
            limits: available,
        };
        let mut current: FxHashMap<Reg, usize> = FxHashMap::default();
        current.reserve(window.len());
        for (index, inst) in window.iter().enumerate().rev() {
            this.limits = [0, 1].map(|class| this.limits[class].max(counts(live)[class]));
            this.results[index] = live.remove(inst.rd).then_some(inst.rd.class());
            current.remove(&inst.rd);
            for (position, reg) in inst.virtual_uses().enumerate() {
                let value = *current.entry(reg).or_insert_with(|| {
                    this.values.push(Value {
                        class: reg.class(),
                        readers: 0,
                        outlives_window: !live.insert(reg),
                    });
                    this.values.len() - 1
                });
                this.values[value].readers |= 1 << index;
                if this.operands[index][0] != Some(value) {
                    this.operands[index][position] = Some(value);
                }
            }
        }
        this.live_at_start = counts(live);
        this.limits = [0, 1].map(|class| this.limits[class].max(this.live_at_start[class]));
        this
    }

    /// What is live after the instruction `index` runs, when all of `done` have and `live` is.
    pub(super) fn after(&self, index: usize, done: Nodes, mut live: Counts) -> Counts {
        for value in self.operands[index]
            .iter()
            .flatten()
            .map(|&it| self.values[it])
        {
            if !value.outlives_window && value.readers & !done == 1 << index {
                live[value.class as usize] -= 1;
            }
        }
        if let Some(class) = self.results[index] {
            live[class as usize] += 1;
        }
        live
    }
}
