//! Tells how many cycles a core would take, by watching instructions retire.
//!
//! Nothing is simulated cycle by cycle. Each instruction is seen once, in program order, and gets
//! the earliest cycle that its operands and the core's resources allow, given those before it. So
//! a wrong path costs its penalty and has no other effect.

mod caches;
mod in_order;
mod out_of_order;
mod predictor;
mod vector;

use std::ops::{AddAssign, Range};

pub(crate) use self::in_order::InOrder;
pub(crate) use self::out_of_order::OutOfOrder;
pub use self::predictor::BranchPredictor;

use self::caches::Hierarchy;
use crate::decode::{Inst, Op};
use crate::execute::{Observer, VectorWork};
use sysyc_cores::{CoreModel, Unit};

/// What a core has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// An instruction's share is the time from the end of the one before to its own.
    pub cycles: u64,
    /// The instructions that retired.
    pub instructions: u64,
    /// The branches, jumps and returns that went another way than predicted.
    pub mispredictions: u64,
    /// The loads and stores that missed the first-level cache. One of a vector counts for each line.
    pub misses: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.cycles += other.cycles;
        self.instructions += other.instructions;
        self.mispredictions += other.mispredictions;
        self.misses += other.misses;
    }
}

/// What the caches and the predictor made of one instruction.
#[derive(Default)]
pub(crate) struct Luck {
    /// The cycles spent waiting for its code.
    fetch_delay: u64,
    /// The address that it loads or stores,
    accessed: u64,
    /// and the cycles that fetching this line takes: 0 for a hit.
    miss_delay: u64,
    /// Whether the next instruction is not the one after it.
    jumps: bool,
    is_mispredicted: bool,
}

/// The part of a core between fetching and retiring.
pub(crate) trait Pipeline {
    /// The cycle in which `inst` is done with. It never decreases.
    fn pass(&mut self, inst: &Inst, luck: &Luck) -> u64;

    /// Lets it fetch nothing before `cycle`, as while its thread sleeps.
    fn wait_until(&mut self, cycle: u64);

    /// The same for a vector instruction. Without a vector unit, that is like an addition.
    fn pass_vector(&mut self, inst: &Inst, _: &VectorWork<'_>, luck: &Luck) -> u64 {
        self.pass(inst, luck)
    }

    /// Whether it has a vector unit.
    fn has_vectors(&self) -> bool {
        false
    }
}

/// What a core has besides its caches.
struct Core<P> {
    pipeline: P,
    predictor: BranchPredictor,
    /// When its last instruction was done with, or its last wait ended. A wait is no instruction's share.
    cycle: u64,
}

/// Whole cores, of which one runs at a time.
pub(crate) struct Timer<'a, P> {
    new_pipeline: &'a dyn Fn() -> P,
    core: Core<P>,
    running: usize,
    /// The other cores that have run, by their numbers.
    others: Vec<Option<Core<P>>>,
    caches: Hierarchy<'a>,
    /// The sum over all cores.
    total: Counts,
    first_address: u64,
    /// For each two bytes of the code that is profiled.
    shares: Vec<Counts>,
}

impl<P> Core<P> {
    fn new(pipeline: P) -> Core<P> {
        Core {
            pipeline,
            predictor: BranchPredictor::default(),
            cycle: 0,
        }
    }
}

impl<'a, P: Pipeline> Timer<'a, P> {
    pub(crate) fn new(
        core: &'a CoreModel,
        new_pipeline: &'a dyn Fn() -> P,
        profiled: Range<u64>,
    ) -> Self {
        Timer {
            new_pipeline,
            core: Core::new(new_pipeline()),
            running: 0,
            others: Vec::new(),
            caches: Hierarchy::new(&core.caches),
            total: Counts::default(),
            first_address: profiled.start,
            shares: vec![Counts::default(); ((profiled.end - profiled.start) / 2) as usize],
        }
    }

    /// The total, in which the cycles are those of the running core, and the share of each instruction that ran.
    pub(crate) fn finish(self) -> (Counts, Vec<(u64, Counts)>) {
        let shares = (self.first_address..).step_by(2).zip(self.shares);
        (
            Counts {
                cycles: self.core.cycle,
                ..self.total
            },
            shares.filter(|(_, it)| it.instructions > 0).collect(),
        )
    }
}

impl<P: Pipeline> Observer for Timer<'_, P> {
    /// Cores then get at most some tens of cycles apart, unless they miss.
    const TURN: u64 = 32;

    fn resume(&mut self, core: usize, cycle: u64) {
        if core != self.running {
            self.others
                .resize_with(self.others.len().max(core.max(self.running) + 1), || None);
            let next = self.others[core]
                .take()
                .unwrap_or_else(|| Core::new((self.new_pipeline)()));
            self.others[self.running] = Some(std::mem::replace(&mut self.core, next));
            self.caches.switch_to(core);
            self.running = core;
        }
        if cycle > self.core.cycle {
            self.core.cycle = cycle;
            self.core.pipeline.wait_until(cycle);
        }
    }

    fn cycle(&self) -> Option<u64> {
        Some(self.core.cycle)
    }

    /// Each common unit gets a copy of the model, from which the compiler drops what only the others
    /// need. That also leaves the host one branch to mispredict in place of several.
    #[inline(always)]
    fn retire(&mut self, inst: &Inst, accessed: u64, next: u64) {
        let known = |unit| Inst {
            unit,
            rs3: 0,
            ..*inst
        };
        match inst.unit {
            Unit::Alu => self.time(&known(Unit::Alu), accessed, next),
            Unit::Load => self.time(&known(Unit::Load), accessed, next),
            Unit::Store => self.time(&known(Unit::Store), accessed, next),
            Unit::Branch => self.time(&known(Unit::Branch), accessed, next),
            _ => self.time(inst, accessed, next),
        }
    }

    #[inline(never)]
    fn retire_vector(&mut self, inst: &Inst, work: &VectorWork<'_>) {
        let mut luck = Luck {
            fetch_delay: self.caches.fetch(inst.address.into()),
            ..Luck::default()
        };
        let mut misses = 0;
        if self.core.pipeline.has_vectors() {
            for address in vector::lines(work.accessed) {
                // Only a store writes no register.
                let delay = self.caches.access(address, work.written == 0);
                luck.miss_delay += delay;
                misses += u64::from(delay > 0);
            }
        }
        let done = self.core.pipeline.pass_vector(inst, work, &luck);
        self.count(inst, done, &luck, misses);
    }
}

impl<P: Pipeline> Timer<'_, P> {
    #[inline(always)]
    fn time(&mut self, inst: &Inst, accessed: u64, next: u64) {
        let is_access = matches!(inst.unit, Unit::Load | Unit::FloatLoad | Unit::Store);
        let is_transfer = inst.unit == Unit::Branch;
        // An atomic takes no offset, and needs its line as a store does.
        let is_atomic = inst.unit == Unit::Load && inst.op == Op::Atomic;
        let accessed = if is_atomic {
            accessed.wrapping_sub(inst.imm as u64)
        } else {
            accessed
        };
        let luck = Luck {
            fetch_delay: self.caches.fetch(inst.address.into()),
            accessed,
            miss_delay: if is_access {
                self.caches
                    .access(accessed, is_atomic || inst.unit == Unit::Store)
            } else {
                0
            },
            jumps: is_transfer && next != inst.next_address(),
            is_mispredicted: is_transfer && self.core.predictor.misses(inst, next),
        };
        let done = self.core.pipeline.pass(inst, &luck);
        self.count(inst, done, &luck, (luck.miss_delay > 0).into());
    }

    /// Counts an instruction that is done with in this cycle.
    #[inline(always)]
    fn count(&mut self, inst: &Inst, done: u64, luck: &Luck, misses: u64) {
        let share = Counts {
            cycles: done - self.core.cycle,
            instructions: 1,
            mispredictions: luck.is_mispredicted.into(),
            misses,
        };
        self.core.cycle = done;
        self.total += share;
        if !self.shares.is_empty() {
            self.charge(inst.address, share);
        }
    }

    #[cold]
    fn charge(&mut self, address: u32, share: Counts) {
        self.shares[((u64::from(address) - self.first_address) / 2) as usize] += share;
    }
}
