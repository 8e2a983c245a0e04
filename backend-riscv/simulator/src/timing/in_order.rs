//! A pipeline that issues in program order, and stands still during a miss.

use super::{Luck, Pipeline};
use crate::decode::Inst;
use sysyc_cores::{CoreModel, DIVIDERS, Unit};

pub(crate) struct InOrder<'a> {
    core: &'a CoreModel,
    /// The cycle in which each register has its value.
    ready: [u64; 256],
    /// The cycle of the last issue, and how many instructions share it.
    cycle: u64,
    issued: u32,
    /// The first cycle in which there is something to issue, after a jump.
    redirected: u64,
    /// The first cycle in which each port is free,
    ports: [u64; 2],
    /// and each divider.
    dividers: [u64; DIVIDERS],
}

impl<'a> InOrder<'a> {
    pub(crate) fn new(core: &'a CoreModel) -> InOrder<'a> {
        InOrder {
            core,
            ready: [0; 256],
            cycle: 0,
            issued: 0,
            redirected: 0,
            ports: [0; 2],
            dividers: [0; DIVIDERS],
        }
    }
}

impl Pipeline for InOrder<'_> {
    #[inline(always)]
    fn pass(&mut self, inst: &Inst, luck: &Luck) -> u64 {
        let (timing, slack) = (
            self.core.timing(inst.unit),
            self.core.late_operand_cycles.into(),
        );
        let ready = |reg: u8| self.ready[usize::from(reg)];
        let (first, others) = (ready(inst.rs1), ready(inst.rs2).max(ready(inst.rs3)));
        let operands = first.max(others);
        let can_start = match inst.unit {
            unit if unit.is_alu() || unit == Unit::Branch => operands.saturating_sub(slack),
            Unit::Store => first.max(others.saturating_sub(slack)),
            _ => operands,
        };
        let fetched = self.cycle.max(self.redirected) + luck.fetch_delay;
        let has_slot = self.cycle + u64::from(self.issued == self.core.width);
        let has_port = timing.port.map_or(0, |port| self.ports[port as usize]);
        let has_divider = inst.unit.divider().map_or(0, |it| self.dividers[it]);
        let has_room = has_slot.max(has_port).max(has_divider);
        let issue = fetched.max(can_start).max(has_room) + luck.miss_delay;

        self.issued = if issue == self.cycle {
            self.issued + 1
        } else {
            1
        };
        self.cycle = issue;
        if let Some(port) = timing.port {
            self.ports[port as usize] = issue + 1;
        }
        // What ran in the late stage has its result that much later.
        let is_late = inst.unit.is_alu() && operands > issue;
        let done = issue + u64::from(timing.latency) + if is_late { slack } else { 0 };
        self.ready[usize::from(inst.rd)] = done;
        if let Some(divider) = inst.unit.divider() {
            self.dividers[divider] = done - self.core.divider_overlap;
        }
        if luck.is_mispredicted {
            self.redirected = issue + 1 + u64::from(self.core.mispredict_penalty);
        } else if luck.jumps {
            self.redirected = issue + 1;
        }
        issue
    }
}
