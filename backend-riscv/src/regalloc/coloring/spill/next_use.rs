//! How far it is from each point to the next use of each value.
//!
//! A distance is counted in instructions along the shortest path. An unlikely edge adds to it, and
//! an edge that leaves a loop adds more than any path within that loop can.

use crate::analysis::{Liveness, Structure};
use crate::mir::{Block, Function, Reg, RegMap, RegSet};
use cranelift_entity::{EntityRef, SecondaryMap};
use sysyc_middle::analysis::FlowGraph;

pub(super) type Distance = u64;

/// There is no next use.
pub(super) const DEAD: Distance = Distance::MAX;
/// There is one, but no path to it has been found yet.
const UNKNOWN: Distance = 1 << 56;
/// Sweeps over a function with loops. More would sharpen only the distances in deep nests.
const SWEEPS: usize = 3;
/// An edge that is taken once in `n + 1` times counts as `n` times this many instructions.
const UNLIKELY_EDGE: f32 = 8.0;
const MAX_UNLIKELY_EDGE: f32 = 1000.0;

/// What leaving a loop of this depth adds. Each level dwarfs those inside it, down to the fifth.
pub(super) fn loop_exit_distance(depth: u32) -> Distance {
    1 << (46 - 6 * depth.min(5))
}

/// What follows one instruction. Distances are counted from the start of its block.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The next uses of the values that it reads as `rs1` and `rs2`.
    pub(super) operands: [Distance; 2],
    pub(super) result: Distance,
    /// The physical registers that are live after it.
    pub(super) busy_after: RegSet,
}

pub(super) struct NextUses<'a> {
    function: &'a Function,
    structure: &'a Structure,
    liveness: &'a Liveness,
    /// The distance of each register that is live into each block.
    at_start: SecondaryMap<Block, Vec<Distance>>,
    /// The distances at the point that a scan has reached; all `DEAD` between scans.
    current: RegMap<Distance>,
}

impl<'a> NextUses<'a> {
    pub(super) fn new(
        function: &'a Function,
        structure: &'a Structure,
        liveness: &'a Liveness,
    ) -> NextUses<'a> {
        let mut this = NextUses {
            function,
            structure,
            liveness,
            at_start: SecondaryMap::new(),
            current: RegMap::filled(function.reg_bound(), DEAD),
        };
        for &block in &function.order {
            this.at_start[block] = vec![UNKNOWN; liveness.live_in(block).len()];
        }
        let sweeps = if structure.loops.is_empty() {
            1
        } else {
            SWEEPS
        };
        // A scan gives the same again unless a successor has changed since the last.
        let mut is_settled = vec![false; function.blocks.len()];
        for _ in 0..sweeps {
            for &block in structure.dominators.reverse_postorder()[1..].iter().rev() {
                if !std::mem::replace(&mut is_settled[block.index()], true)
                    && this.scan(block, |_| {})
                {
                    for source in structure.cfg.predecessors(block) {
                        is_settled[source.index()] = false;
                    }
                }
            }
        }
        this
    }

    /// The distance of `reg` from the start of `block`, if it is live there.
    pub(super) fn at_start(&self, block: Block, reg: Reg) -> Option<Distance> {
        let position = self.liveness.live_in(block).binary_search(&reg).ok()?;
        Some(self.at_start[block][position])
    }

    pub(super) fn all_at_start(&self, block: Block) -> impl Iterator<Item = (Reg, Distance)> {
        let regs = self.liveness.live_in(block).iter().copied();
        regs.zip(self.at_start[block].iter().copied())
    }

    /// A step for each instruction of `block`.
    pub(super) fn steps(&mut self, block: Block) -> Vec<Step> {
        let mut steps = Vec::with_capacity(self.function.blocks[block].insts.len());
        self.scan(block, |step| steps.push(step));
        steps.reverse();
        steps
    }

    /// Goes backwards through `block`, and updates the distances at its start. Tells whether any
    /// of them changed.
    fn scan(&mut self, block: Block, mut visit: impl FnMut(Step)) -> bool {
        let data = &self.function.blocks[block];
        for edge in &data.edges {
            let left = (self.structure.loops.around(block))
                .take_while(|&id| !self.structure.loops.contains(id, edge.target))
                .last();
            let length = match left {
                Some(id) => loop_exit_distance(self.structure.loops.depth(id)),
                None => {
                    (UNLIKELY_EDGE * (1.0 / edge.probability - 1.0)).min(MAX_UNLIKELY_EDGE) as u64
                }
            };
            let regs = self.liveness.live_in(edge.target).iter();
            for (&reg, distance) in regs.zip(&self.at_start[edge.target]) {
                let total = (data.insts.len() as Distance + length + distance).min(UNKNOWN);
                let current = &mut self.current[reg];
                *current = total.min(*current);
            }
        }
        let mut busy = RegSet::EMPTY;
        for (index, inst) in data.insts.iter().enumerate().rev() {
            let result = std::mem::replace(&mut self.current[inst.rd], DEAD);
            visit(Step {
                operands: [self.current[inst.rs1], self.current[inst.rs2]],
                result,
                busy_after: busy,
            });
            busy = self.function.physical_live_before(inst, busy);
            for reg in inst.virtual_uses() {
                self.current[reg] = index as Distance;
            }
        }
        let mut has_changed = false;
        for (&reg, distance) in self
            .liveness
            .live_in(block)
            .iter()
            .zip(&mut self.at_start[block])
        {
            let new = std::mem::replace(&mut self.current[reg], DEAD);
            has_changed |= std::mem::replace(distance, new) != new;
        }
        has_changed
    }
}
