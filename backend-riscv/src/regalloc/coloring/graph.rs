//! The interference graph, with what each choice of colour would gain or cost.
//!
//! Two webs interfere if one is defined while the other is live, unless by a copy of it. Physical
//! registers are not nodes: each node has the set of those that it may take.

use super::sieve::Sieve;
use super::spill_level::SpillLevel;
use crate::analysis::{Cfg, LiveSet, Liveness};
use crate::frame::FramedRegion;
use crate::mir::{BlockData, Function, Inst, Opcode, Reg, RegMap, RegSet};
use crate::regalloc::homes::Homes;
use crate::regalloc::registers::Registers;
use crate::target::abi;
use crate::target::encoding::compression;
use smallvec::SmallVec;

/// Gains are counted in compressed instructions. One that need not run at all is worth this many.
pub(super) const INSTRUCTION_WORTH: f32 = 3.0;

/// A web, or several that were coalesced.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// Whether any instruction mentions it.
    pub(super) exists: bool,
    pub(super) neighbors: Vec<Reg>,
    pub(super) allowed: RegSet,
    /// The indices of the wishes that mention it.
    pub(super) wishes: SmallVec<[u32; 4]>,
    /// How often loads and stores would run if it had no register.
    pub(super) spill_cost: f32,
    pub(super) spill_level: SpillLevel,
    pub(super) crosses_call: bool,
    pub(super) crosses_edge: bool,
    /// Whether it is live where the function could do without a frame.
    pub(super) is_frameless: bool,
}

impl Node {
    /// The lowest level that would shorten this web.
    pub(super) fn next_spill_level(&self) -> SpillLevel {
        match self.spill_level {
            SpillLevel::None if self.crosses_call => SpillLevel::AcrossCalls,
            SpillLevel::None | SpillLevel::AcrossCalls if self.crosses_edge => {
                SpillLevel::AcrossEdges
            }
            _ => SpillLevel::Everywhere,
        }
    }

    pub(super) fn needs_saved_register(&self) -> bool {
        (self.allowed - abi::SAVED_IF_WRITTEN).is_empty()
    }
}

/// An instruction that vanishes or compresses if its registers are chosen well.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    /// `rd`, `rs1` and `rs2`.
    pub(super) regs: [Reg; 3],
    /// Whether `rd` should be `rs1`, and whether it should be `rs2`. Either will do.
    pub(super) ties: [bool; 2],
    /// Whether all three should be compact.
    pub(super) compact: bool,
    pub(super) is_copy: bool,
    pub(super) gain: f32,
}

pub(super) struct Graph {
    pub(super) nodes: RegMap<Node>,
    /// The registers whose nodes exist.
    pub(super) webs: Vec<Reg>,
    pub(super) wishes: Vec<Wish>,
    /// The share of the function's calls that build its frame.
    pub(super) frame_frequency: f32,
    /// The registers that the prologue saves whatever is chosen.
    pub(super) already_saved: RegSet,
}

impl Graph {
    pub(super) fn new(
        function: &Function,
        registers: &Registers,
        region: Option<&FramedRegion>,
        homes: &Homes,
        spill_levels: &RegMap<SpillLevel>,
    ) -> Graph {
        let mut graph = Graph {
            nodes: function.reg_map(),
            webs: Vec::new(),
            wishes: Vec::new(),
            frame_frequency: region.map_or(1.0, FramedRegion::frequency),
            already_saved: RegSet::EMPTY,
        };
        for &reg in function.virtual_regs() {
            graph.nodes[reg].allowed = registers.all.in_class(reg.class());
            graph.nodes[reg].spill_level = spill_levels[reg];
        }
        let cfg = Cfg::new(function);
        let (liveness, returning) = (Liveness::new(function, &cfg), cfg.returning(function));
        let mut live = LiveSet::new(function);
        for (block, data) in function.iter() {
            let is_frameless = region.is_some_and(|it| it.spares(block));
            for &reg in liveness.live_in(block) {
                graph.nodes[reg].crosses_edge = true;
                graph.nodes[reg].is_frameless |= is_frameless;
            }
            for inst in data.body().iter().filter(|_| returning[block]) {
                graph.already_saved |= function.physical_defs(inst) & abi::SAVED_IF_WRITTEN;
            }
            live.reset_to_end(data, &liveness);
            graph.add_block(function, data, &mut live, is_frameless);
        }
        let mut sieve = Sieve::new(function);
        for &reg in function.virtual_regs() {
            let node = &mut graph.nodes[reg];
            sieve.dedup(&mut node.neighbors);
            if node.spill_level == SpillLevel::Everywhere {
                node.spill_cost = f32::INFINITY;
            } else if homes.is_constant(reg) {
                node.spill_cost /= 2.0;
            }
            graph.webs.extend(node.exists.then_some(reg));
        }
        graph
    }

    fn add_block(
        &mut self,
        function: &Function,
        data: &BlockData,
        live: &mut LiveSet,
        is_frameless: bool,
    ) {
        let mut busy = RegSet::EMPTY;
        for inst in data.insts.iter().rev() {
            self.add_interference(function, inst, live, busy);
            self.add_wish(inst, live, data.frequency);
            for reg in [inst.rs1, inst.rs2, inst.rd] {
                if reg.is_physical() {
                    continue;
                }
                let node = &mut self.nodes[reg];
                if !std::mem::replace(&mut node.exists, true) {
                    node.neighbors.reserve(2 * live.count(reg.class()));
                }
                node.spill_cost += data.frequency;
            }
            if let Some(reg) = inst.virtual_def() {
                self.nodes[reg].is_frameless |= is_frameless;
            }
            live.step_back(inst);
            busy = function.physical_live_before(inst, busy);
        }
    }

    /// `live` and `busy` are the virtual and the physical registers that are live after `inst`.
    fn add_interference(&mut self, function: &Function, inst: &Inst, live: &LiveSet, busy: RegSet) {
        let source = if inst.is_copy() { inst.rs1 } else { Reg::ZERO };
        let others = (live.members().iter()).filter(|&&reg| reg != inst.rd && reg != source);
        if let Some(result) = inst.virtual_def() {
            let mut neighbors = std::mem::take(&mut self.nodes[result].neighbors);
            neighbors.reserve(live.count(result.class()));
            for &other in others.filter(|reg| reg.class() == result.class()) {
                neighbors.push(other);
                self.nodes[other].neighbors.push(result);
            }
            let node = &mut self.nodes[result];
            node.neighbors = neighbors;
            node.allowed = node.allowed - busy;
        } else if inst.op == Opcode::JumpTable {
            // The return predictor would take a jump through `ra` for a return.
            self.nodes[inst.rs1].allowed.remove(Reg::RA);
        } else if inst.op == Opcode::Call || inst.def().is_some() {
            let written = function.physical_defs(inst);

            for &other in others {
                let node = &mut self.nodes[other];
                node.allowed = node.allowed - written;
                node.crosses_call |= inst.op == Opcode::Call;
            }
        }
    }

    fn add_wish(&mut self, inst: &Inst, live: &LiveSet, frequency: f32) {
        let mut wish = Wish {
            regs: [inst.rd, inst.rs1, inst.rs2],
            ties: [true, false],
            compact: false,
            is_copy: inst.is_copy(),
            gain: frequency,
        };
        if wish.is_copy {
            wish.gain *= INSTRUCTION_WORTH;
        } else {
            let Some(form) = compression(inst) else {
                return;
            };
            let can_tie =
                |reg: Reg| form.tied && reg.is_virtual() && (reg == inst.rd || !live.contains(reg));
            wish.ties = [
                can_tie(inst.rs1),
                can_tie(inst.rs2) && inst.op.is_commutative(),
            ];
            wish.compact = form.compact;
            if wish.ties == [false; 2] && (form.tied || !form.compact) {
                return;
            }
        }
        let index = self.wishes.len() as u32;
        self.wishes.push(wish);
        for reg in wish.regs.into_iter().filter(|reg| reg.is_virtual()) {
            let wishes = &mut self.nodes[reg].wishes;
            if wishes.last() != Some(&index) {
                wishes.push(index);
            }
        }
    }
}
