//! How many values an order of one window keeps live.

use super::graph::{Nodes, only};
use crate::analysis::LiveSet;
use crate::mir::{Function, Inst, RegClass, RegMap};

/// A number of registers of each class.
pub(super) type Counts = [usize; 2];

/// What one definition, or the code before the window, put in a register.
#[derive(Clone, Copy)]
struct Value {
    class: RegClass,
    readers: Nodes,
    outlives_window: bool,
}

/// The values that each instruction of a window reads and writes, in memory that is reused from
/// window to window.
pub(super) struct Values {
    values: Vec<Value>,
    effects: Vec<Effect>,
    /// The index of the value in each register, during a scan; all `None` between scans.
    current: RegMap<Option<u16>>,
    pub(super) live_at_start: Counts,
    /// The most that may be live: the registers available, or what the original order needs.
    pub(super) limits: Counts,
}

/// What one instruction does to the live values.
#[derive(Clone, Copy, Default)]
struct Effect {
    /// The indices of its distinct operands.
    operands: [Option<u16>; 2],
    result: Option<RegClass>,
}

impl Values {
    pub(super) fn new(function: &Function) -> Values {
        Values {
            values: Vec::new(),
            effects: Vec::new(),
            current: function.reg_map(),
            live_at_start: [0; 2],
            limits: [0; 2],
        }
    }

    /// Also turns `live` from what is live after the window into what is live before it.
    pub(super) fn scan(&mut self, window: &[Inst], live: &mut LiveSet, available: Counts) {
        let counts = |live: &LiveSet| RegClass::ALL.map(|class| live.count(class));
        self.values.clear();
        self.effects.clear();
        self.effects.resize(window.len(), Effect::default());
        self.limits = available;
        for (index, (inst, effect)) in window.iter().zip(&mut self.effects).enumerate().rev() {
            self.limits = [0, 1].map(|class| self.limits[class].max(counts(live)[class]));
            effect.result = live.remove(inst.rd).then_some(inst.rd.class());
            self.current[inst.rd] = None;
            for (position, reg) in [inst.rs1, inst.rs2].into_iter().enumerate() {
                if reg.is_physical() {
                    continue;
                }
                let value = *self.current[reg].get_or_insert_with(|| {
                    self.values.push(Value {
                        class: reg.class(),
                        readers: 0,
                        outlives_window: !live.insert(reg),
                    });
                    self.values.len() as u16 - 1
                });
                self.values[usize::from(value)].readers |= only(index);
                if effect.operands[0] != Some(value) {
                    effect.operands[position] = Some(value);
                }
            }
        }
        for inst in window {
            (self.current[inst.rs1], self.current[inst.rs2]) = (None, None);
        }
        self.live_at_start = counts(live);
        self.limits = [0, 1].map(|class| self.limits[class].max(self.live_at_start[class]));
    }

    /// What is live after the instruction `index` runs, when all of `done` have and `live` is.
    pub(super) fn after(&self, index: usize, done: Nodes, mut live: Counts) -> Counts {
        let effect = &self.effects[index];
        for &value in effect.operands.iter().flatten() {
            let value = &self.values[usize::from(value)];
            if !value.outlives_window && value.readers & !done == only(index) {
                live[value.class as usize] -= 1;
            }
        }
        if let Some(class) = effect.result {
            live[class as usize] += 1;
        }
        live
    }
}
