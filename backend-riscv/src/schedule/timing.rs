//! When an in-order core issues instructions.

use crate::mir::{Inst, RegMap, Unit};
use crate::target::{CoreModel, Port};

/// The issue slots of the core, as the instructions so far have filled them.
pub(super) struct Slots {
    width: u32,
    cycle: u32,
    issued: u32,
    /// The first cycle in which each port is free.
    ports: [u32; 2],
}

impl Slots {
    pub(super) fn new(model: &CoreModel) -> Slots {
        Slots {
            width: model.width,
            cycle: 0,
            issued: 0,
            ports: [0; 2],
        }
    }

    /// The first cycle that has a slot free.
    pub(super) fn next_cycle(&self) -> u32 {
        self.cycle + u32::from(self.issued == self.width)
    }

    /// The first cycle in which an instruction that needs `port` can issue, if its operands are
    /// there by `ready`.
    pub(super) fn earliest(&self, port: Option<Port>, ready: u32) -> u32 {
        let port = port.map_or(0, |port| self.ports[port as usize]);
        self.next_cycle().max(port).max(ready)
    }

    pub(super) fn issue(&mut self, port: Option<Port>, cycle: u32) {
        self.issued = if cycle == self.cycle {
            self.issued + 1
        } else {
            1
        };
        self.cycle = cycle;
        if let Some(port) = port {
            self.ports[port as usize] = cycle + 1;
        }
    }
}

/// The cycles that an iteration of `body` takes at least, in any order, for want of slots and ports.
pub(super) fn fewest_cycles(body: &[Inst], model: &CoreModel) -> u32 {
    let mut demand = [0; 2];
    for port in body.iter().filter_map(|it| model.timing(it.op.unit()).port) {
        demand[port as usize] += 1;
    }
    (demand.into_iter()).fold((body.len() as u32).div_ceil(model.width), u32::max)
}

/// The cycles that each iteration of a loop of one block takes, once it has settled. `ready` is room
/// to work in, which is all zero before and after.
pub(super) fn cycles_per_iteration(
    body: &[Inst],
    model: &CoreModel,
    ready: &mut RegMap<u32>,
) -> u32 {
    const SETTLING_ITERATIONS: usize = 2;
    let mut slots = Slots::new(model);
    let mut iteration_start = 0;
    for _ in 0..=SETTLING_ITERATIONS {
        iteration_start = slots.cycle;
        for inst in body {
            let unit = inst.op.unit();
            let timing = model.timing(unit);
            let (first, second) = (ready[inst.rs1], ready[inst.rs2]);
            let late = |cycle: u32| cycle.saturating_sub(model.late_operand_cycles);
            let needed = match unit {
                _ if unit.is_alu() || unit == Unit::Branch => late(first.max(second)),
                Unit::Store => first.max(late(second)),
                _ => first.max(second),
            };
            let cycle = slots.earliest(timing.port, needed);
            slots.issue(timing.port, cycle);
            let delay = if cycle < first.max(second) {
                model.late_operand_cycles
            } else {
                0
            };
            if let Some(reg) = inst.def() {
                ready[reg] = cycle + delay + timing.latency;
            }
        }
        // Nothing issues beside a branch that is taken.
        slots.issued = model.width;
    }
    body.iter().for_each(|inst| ready[inst.rd] = 0);
    slots.cycle - iteration_start
}
