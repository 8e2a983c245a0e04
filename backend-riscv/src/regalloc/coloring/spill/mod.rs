//! Spilling: keeps no more values live than there are registers, and no more across a call than
//! the call preserves.
//!
//! This is Belady's rule, made global. Each block is walked with the set of values that are in
//! registers; when there is no room, the one whose next use is furthest away leaves. Leaving a loop
//! counts as very far, so a value that a loop does not use leaves before it and returns after it.
//! Each block chooses the set that it starts with, and edges make up the difference.

mod entry;
mod held;
mod insert;
mod next_use;
mod pressure;

use crate::analysis::{Liveness, Structure};
use crate::mir::{Block, Function, Inst, Opcode, Reg, RegClass, RegMap, RegSet};
use crate::regalloc::coloring::spill_level::SpillLevel;
use crate::regalloc::homes::Homes;
use crate::regalloc::registers::Registers;
use crate::target::abi;

use cranelift_entity::SecondaryMap;
use entry::Arrived;
use held::{Held, HeldSet};
use insert::{Place, Transfers};
use next_use::{DEAD, Distance, NextUses};
use pressure::Pressure;

/// What a saved register costs its function: a store and a load.
const SAVE_COST: f32 = 2.0;
/// A variable stays in a saved register if it crosses more calls than this for each frame built.
/// Up to one, its own store and load cost no more than those of the register.
const CALLS_WORTH_SAVING: f32 = 0.9;

/// `frame_frequency` is the share of the function's calls that build its frame.
pub(super) fn run(
    function: &mut Function,
    registers: &Registers,
    homes: &mut Homes,
    spill_levels: &RegMap<SpillLevel>,
    frame_frequency: f32,
) {
    let structure = Structure::new(function);
    let liveness = Liveness::new(function, &structure.cfg);
    let pressure = Pressure::new(function, &structure, &liveness, registers.all);
    let must_spill = |&reg: &Reg| spill_levels[reg] != SpillLevel::None;
    if !pressure.may_need_spills() && !function.virtual_regs().iter().any(must_spill) {
        return;
    }
    let mut spiller = Spiller {
        function,
        structure: &structure,
        next_uses: NextUses::new(function, &structure, &liveness),
        pressure,
        allocatable: registers.all,
        homes,
        spill_levels,
        frame_frequency,
        held: HeldSet::new(function),
        arrived: function.reg_map(),
        entries: SecondaryMap::new(),
        exits: SecondaryMap::new(),
        arrivals: SecondaryMap::new(),
        transfers: Transfers::default(),
    };
    for &block in structure.dominators.reverse_postorder() {
        spiller.walk(block);
    }
    spiller.couple_edges();
    let transfers = spiller.transfers;
    transfers.insert(function, &structure.cfg, homes);
}

struct Spiller<'a> {
    function: &'a Function,
    structure: &'a Structure,
    next_uses: NextUses<'a>,
    pressure: Pressure,
    allocatable: RegSet,
    homes: &'a Homes,
    spill_levels: &'a RegMap<SpillLevel>,
    frame_frequency: f32,
    /// What is in registers at the current point.
    held: HeldSet,
    /// Room to work in, which holds only defaults between blocks.
    arrived: RegMap<Arrived>,
    /// The same for each end of the blocks walked so far, in order of register.
    entries: SecondaryMap<Block, Vec<Held>>,
    exits: SecondaryMap<Block, Vec<Held>>,
    /// The walked predecessors of each block, each with the frequency of its edge.
    arrivals: SecondaryMap<Block, Vec<(Block, f32)>>,
    transfers: Transfers,
}

impl Spiller<'_> {
    fn walk(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        let mut entry = self.choose_entry(block);
        entry.sort_by_key(|it| it.reg);
        self.held.reset(&entry);
        self.entries[block] = entry;
        let mut busy = RegSet::EMPTY;
        let steps = self.next_uses.steps(block);
        for (index, (inst, step)) in data.insts.iter().zip(steps).enumerate() {
            let here = (block, index);
            self.fetch_operands(inst, here, busy);
            for (reg, next_use) in [inst.rs1, inst.rs2].into_iter().zip(step.operands) {
                if let Some(position) = self.held.position(reg) {
                    self.held.set_next_use(position, next_use);
                    if next_use == DEAD {
                        self.held.remove(position);
                    } else if self.spill_levels[reg] == SpillLevel::Everywhere {
                        self.evict(position, here);
                    }
                }
            }
            if inst.op == Opcode::Call {
                self.cross_call(inst, here);
            }
            busy = step.busy_after;
            self.place_result(inst, step.result, here, busy);
        }
        let mut exit = self.held.values().to_vec();
        exit.sort_unstable_by_key(|it| it.reg);
        self.exits[block] = exit;
        for (index, edge) in data.edges.iter().enumerate() {
            self.arrivals[edge.target].push((block, data.edge_frequency(index)));
        }
    }

    fn fetch_operands(&mut self, inst: &Inst, here: (Block, usize), busy: RegSet) {
        for reg in inst.virtual_uses() {
            if self.held.position(reg).is_none() {
                let room = (self.allocatable - busy).in_class(reg.class()).len();
                self.keep_at_most(room - 1, reg.class(), here);
                self.transfers.reload(reg, Place::Before(here.0, here.1));
                self.held.push(Held {
                    reg,
                    is_dirty: false,
                    next_use: here.1 as Distance,
                });
            }
        }
    }

    fn place_result(
        &mut self,
        inst: &Inst,
        next_use: Distance,
        here: (Block, usize),
        busy: RegSet,
    ) {
        let Some(reg) = inst.def() else {
            return;
        };
        let room = (self.allocatable - busy).in_class(reg.class()).len();
        self.keep_at_most(room - usize::from(reg.is_virtual()), reg.class(), here);
        self.spare_saved_registers(reg.class(), here);
        if reg.is_virtual() && next_use != DEAD {
            self.held.push(Held {
                reg,
                is_dirty: !self.homes.holds_result_of(inst),
                next_use,
            });
            if self.spill_levels[reg] == SpillLevel::Everywhere {
                self.evict(self.held.values().len() - 1, (here.0, here.1 + 1));
            }
        }
    }

    /// Outside loops, a constant is cheaper to compute again than a register is to save.
    fn spare_saved_registers(&mut self, class: RegClass, here: (Block, usize)) {
        let unsaved = (self.allocatable - abi::SAVED_IF_WRITTEN)
            .in_class(class)
            .len();
        if self.held.count(class) >= unsaved
            && self.structure.loops.innermost(here.0).is_none()
            && let Some(position) =
                self.furthest(class, here.1, |it| self.homes.is_constant(it.reg))
        {
            self.evict(position, here);
        }
    }

    fn cross_call(&mut self, call: &Inst, here: (Block, usize)) {
        let preserved = self.allocatable - self.function.physical_defs(call);
        while let Some(position) = (self.held.values().iter())
            .position(|it| self.spill_levels[it.reg] >= SpillLevel::AcrossCalls)
        {
            self.evict(position, here);
        }
        for class in RegClass::ALL {
            // The callee leaves these alone, and they cost this function nothing.
            let free = (preserved - abi::CALLEE_SAVED).in_class(class).len();
            while self.held.count(class) > free
                && let Some(position) =
                    self.furthest(class, here.1, |it| !self.is_worth_saving(it.reg))
            {
                self.evict(position, here);
            }
            self.keep_at_most(preserved.in_class(class).len(), class, here);
        }
    }

    /// Whether a saved register costs less than bringing `reg` back after each call it crosses.
    fn is_worth_saving(&self, reg: Reg) -> bool {
        let calls = self.pressure.calls_crossed(reg) / self.frame_frequency;
        match self.homes.constant_cost(reg) {
            Some(cost) => calls * cost as f32 > SAVE_COST,
            None => calls > CALLS_WORTH_SAVING,
        }
    }

    fn keep_at_most(&mut self, limit: usize, class: RegClass, here: (Block, usize)) {
        while self.held.count(class) > limit {
            let position = self.furthest(class, here.1, |_| true);
            self.evict(position.expect("some value is held"), here);
        }
    }

    /// The position of the best value to evict among those that pass `test`.
    fn furthest(&self, class: RegClass, now: usize, test: impl Fn(&Held) -> bool) -> Option<usize> {
        let held = self.held.values().iter().enumerate();
        held.filter(|(_, it)| it.reg.class() == class && test(it))
            .max_by_key(|(_, it)| self.expendability(it, now))
            .map(|(position, _)| position)
    }

    /// The distance to the next use, stretched for a value that is cheap to bring back.
    fn expendability(&self, held: &Held, now: usize) -> Distance {
        let stretch = match self.homes.constant_cost(held.reg) {
            Some(1) => 4,
            _ if held.is_dirty && self.pressure.is_reassigned(held.reg) => 1,
            _ => 2,
        };
        (held.next_use - now as Distance).saturating_mul(stretch)
    }

    fn evict(&mut self, position: usize, (block, index): (Block, usize)) {
        let held = self.held.remove(position);
        if held.is_dirty {
            self.transfers.store(held.reg, Place::Before(block, index));
        }
    }

    /// Makes what each block leaves in registers and in memory match what its successors expect.
    fn couple_edges(&mut self) {
        let mut missing = Vec::new();
        for (block, data) in self.function.iter() {
            for (edge, target) in data.successors().enumerate() {
                let place = Place::Edge(block, edge);
                let (exit, entry) = (&self.exits[block], &self.entries[target]);
                for (reg, left, expected) in side_by_side(exit, entry) {
                    match (left, expected) {
                        (Some(left), _) if !left.is_dirty => {}
                        (Some(_), Some(expected)) if expected.is_dirty => {}
                        (Some(_), None) if self.next_uses.at_start(target, reg).is_none() => {}
                        (Some(_), _) => self.transfers.store(reg, place),
                        (None, _) => missing.push(reg),
                    }
                }
                // The stores come first, since they free registers.
                for reg in missing.drain(..) {
                    self.transfers.reload(reg, place);
                }
            }
        }
    }
}

/// Each register of two lists that are in order of register, with what each list has for it.
fn side_by_side<'a>(
    mut first: &'a [Held],
    mut second: &'a [Held],
) -> impl Iterator<Item = (Reg, Option<&'a Held>, Option<&'a Held>)> {
    std::iter::from_fn(move || {
        let reg = match (first, second) {
            ([a, ..], [b, ..]) => a.reg.min(b.reg),
            ([only, ..], []) | ([], [only, ..]) => only.reg,
            ([], []) => return None,
        };
        let take = |list: &mut &'a [Held]| {
            list.first().filter(|it| it.reg == reg)?;
            list.split_off_first()
        };
        Some((reg, take(&mut first), take(&mut second)))
    })
}
