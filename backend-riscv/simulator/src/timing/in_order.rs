//! A pipeline that issues in program order, and stands still during a miss.

use super::vector::{self, Scoreboard};
use super::{Luck, Pipeline};
use crate::decode::Inst;
use crate::execute::VectorWork;
use sysyc_cores::{CoreModel, DIVIDERS, Unit, VectorPipe};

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
    /// The same for the one pipe that takes branches, and sets the length of vectors.
    branch_pipe: u64,
    vectors: Scoreboard,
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
            branch_pipe: 0,
            vectors: Scoreboard::default(),
        }
    }

    /// Issues an instruction that could start in the cycle `earliest`, once it is fetched and has a
    /// slot and its lines.
    #[inline(always)]
    fn issue(&mut self, earliest: u64, luck: &Luck) -> u64 {
        let fetched = self.cycle.max(self.redirected) + luck.fetch_delay;
        let has_slot = self.cycle + u64::from(self.issued == self.core.width);
        let issue = fetched.max(has_slot).max(earliest) + luck.miss_delay;
        self.issued = if issue == self.cycle {
            self.issued + 1
        } else {
            1
        };
        self.cycle = issue;
        issue
    }
}

impl Pipeline for InOrder<'_> {
    fn wait_until(&mut self, cycle: u64) {
        self.redirected = self.redirected.max(cycle);
    }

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
        let has_port = timing.port.map_or(0, |port| self.ports[port as usize]);
        let has_pipe = match inst.unit.divider() {
            Some(divider) => self.dividers[divider],
            None if inst.unit == Unit::Branch => self.branch_pipe,
            None => 0,
        };
        let issue = self.issue(can_start.max(has_port).max(has_pipe), luck);

        if inst.unit == Unit::Branch {
            self.branch_pipe = issue + 1;
        }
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

    fn pass_vector(&mut self, inst: &Inst, work: &VectorWork<'_>, luck: &Luck) -> u64 {
        let Some(unit) = &self.core.vectors else {
            return self.pass(inst, luck);
        };
        let timing = vector::timing(unit, work);
        let is_scalar = timing.pipe == VectorPipe::Scalar;
        let operands = self.ready[usize::from(inst.rs1)].max(self.ready[usize::from(inst.rs2)]);
        let has_pipe = if is_scalar { self.branch_pipe } else { 0 };
        let has_unit = self.vectors.earliest(work, timing);
        let issue = self.issue(operands.max(has_pipe).max(has_unit), luck);

        self.vectors.issue(work, timing, issue);
        self.ready[usize::from(inst.rd)] = issue + u64::from(timing.latency);
        if is_scalar {
            self.branch_pipe = issue + u64::from(timing.occupancy);
        }
        issue
    }

    fn has_vectors(&self) -> bool {
        self.core.vectors.is_some()
    }
}
