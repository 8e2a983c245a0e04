//! When an in-order core issues instructions.

use crate::mir::{Inst, Reg, Unit};
use crate::target::{CoreModel, Port};
use rustc_hash::FxHashMap;

/// The issue slots of the core, as the instructions so far have filled them.
pub(super) struct Slots<'a> {
    model: &'a CoreModel,
    cycle: u32,
    issued: u32,
    /// The first cycle in which each port is free.
    ports: [u32; 2],
}

impl Slots<'_> {
    pub(super) fn new(model: &CoreModel) -> Slots<'_> {
        Slots {
            model,
            cycle: 0,
            issued: 0,
            ports: [0; 2],
        }
    }

    fn port(&self, inst: &Inst) -> Option<Port> {
        self.model.timing(inst.op.unit()).port
    }

    /// The first cycle in which `inst` can issue, if its operands are there by `ready`.
    pub(super) fn earliest(&self, inst: &Inst, ready: u32) -> u32 {
        let slot = self.cycle + u32::from(self.issued == self.model.width);
        let port = self.port(inst).map_or(0, |port| self.ports[port as usize]);
        slot.max(port).max(ready)
    }

    pub(super) fn issue(&mut self, inst: &Inst, cycle: u32) {
        self.issued = if cycle == self.cycle {
            self.issued + 1
        } else {
            1
        };
        self.cycle = cycle;
        if let Some(port) = self.port(inst) {
            self.ports[port as usize] = cycle + 1;
        }
    }
}

/// The cycles that each round of a loop of one block takes, once it has settled.
pub(super) fn cycles_per_round(body: &[Inst], model: &CoreModel) -> u32 {
    const SETTLING_ROUNDS: usize = 2;
    let mut slots = Slots::new(model);
    let mut ready: FxHashMap<Reg, u32> = FxHashMap::default();
    let mut round_start = 0;
    for _ in 0..=SETTLING_ROUNDS {
        round_start = slots.cycle;
        for inst in body {
            let unit = inst.op.unit();
            let [first, second] =
                [inst.rs1, inst.rs2].map(|it| ready.get(&it).copied().unwrap_or(0));
            let late = |cycle: u32| cycle.saturating_sub(model.late_operand_cycles);
            let needed = match unit {
                Unit::Alu | Unit::Branch => late(first.max(second)),
                Unit::Store => first.max(late(second)),
                _ => first.max(second),
            };
            let cycle = slots.earliest(inst, needed);
            slots.issue(inst, cycle);
            let delay = if cycle < first.max(second) {
                model.late_operand_cycles
            } else {
                0
            };
            ready.extend(
                inst.def()
                    .map(|reg| (reg, cycle + delay + model.latency(unit))),
            );
        }
        // Nothing issues beside a branch that is taken.
        slots.issued = model.width;
    }
    slots.cycle - round_start
}
