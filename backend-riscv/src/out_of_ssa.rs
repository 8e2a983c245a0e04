//! Replaces phis by copies, and by as few as it can.
//!
//! A phi and one of its inputs become one register if their live intervals do not overlap; the
//! pairs on the most frequent edges get the first chance. What is left on each edge is a parallel
//! copy. Constants are never merged, so that they stay free to be placed and recomputed.

use crate::analysis::{Cfg, Intervals, Liveness, Position};
use crate::mir::{Form, Function, Inst, Reg, RegMap};
use crate::parallel_copy::{self, Step};
use crate::union_find::UnionFind;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub(crate) fn run(function: &mut Function) {
    function.form = Form::Virtual;
    if function.iter().all(|(_, data)| data.phis.is_empty()) {
        return;
    }
    let cfg = Cfg::new(function);
    let mut merged = merge_registers(function, &cfg);
    function.edit_blocks(|data| {
        for inst in &mut data.insts {
            inst.map_regs(|reg| merged.find(reg));
        }
    });
    for block in function.order.clone() {
        for edge in 0..function.blocks[block].edges.len() {
            let target = function.blocks[block].edges[edge].target;
            let inputs = std::mem::take(&mut function.blocks[block].edges[edge].phi_inputs);
            let copies: Vec<(Reg, Reg)> = (function.blocks[target].phis.iter().zip(inputs))
                .map(|(&phi, input)| (merged.find(phi), merged.find(input)))
                .filter(|(to, from)| to != from)
                .collect();
            let insts = copy_sequence(function, &copies);
            function.insert_on_edge(block, edge, cfg.has_one_way_in(target), &insts);
        }
    }
    function.edit_blocks(|data| data.phis.clear());
}

/// The live ranges of a set of merged registers, as the end for each start.
type Ranges = BTreeMap<Position, Position>;

fn merge_registers(function: &Function, cfg: &Cfg) -> UnionFind {
    let candidates = candidates(function);
    let mut is_candidate: RegMap<bool> = function.reg_map();
    for &Candidate { phi, input, .. } in &candidates {
        (is_candidate[phi], is_candidate[input]) = (true, true);
    }
    let liveness = Liveness::of(function, cfg, |reg| is_candidate[reg]);
    let intervals = Intervals::new(function, &function.order, &liveness, |reg| {
        is_candidate[reg]
    });

    let mut merged = UnionFind::new(function);
    let mut sets: FxHashMap<Reg, Ranges> = FxHashMap::default();
    for Candidate { phi, input, .. } in candidates {
        let pair = [merged.find(phi), merged.find(input)];
        if pair[0] == pair[1] {
            continue;
        }
        let mut pair = pair.map(|reg| {
            let own = || {
                intervals
                    .ranges(reg)
                    .iter()
                    .map(|it| (it.start, it.end))
                    .collect()
            };
            (reg, sets.remove(&reg).unwrap_or_else(own))
        });
        pair.sort_by_key(|(_, ranges)| ranges.len());
        let [(small, small_ranges), (large, mut large_ranges)] = pair;
        let overlaps = |(&start, &end): (&Position, &Position)| {
            let before_end = large_ranges.range(..end).next_back();
            before_end.is_some_and(|(_, &other_end)| other_end > start)
        };
        // Two values that are live at once cannot share a register.
        if small_ranges.iter().any(overlaps) {
            sets.insert(small, small_ranges);
        } else {
            large_ranges.extend(small_ranges);
            merged.merge_into(small, large);
        }
        sets.insert(large, large_ranges);
    }
    merged
}

/// A phi and one of its inputs, which could share a register.
struct Candidate {
    phi: Reg,
    input: Reg,
    /// What a copy between them costs.
    cost: f32,
}

/// Each phi with each of its inputs, dearest first.
fn candidates(function: &Function) -> Vec<Candidate> {
    let is_constant = function.constant_regs();
    let mut candidates = Vec::new();
    for (_, data) in function.iter() {
        // A copy on an edge of a branch may need a block, and so a jump, of its own.
        let instructions = if data.edges.len() > 1 { 1.5 } else { 1.0 };
        for (index, edge) in data.edges.iter().enumerate() {
            let cost = instructions * data.edge_frequency(index);
            let pairs = function.blocks[edge.target]
                .phis
                .iter()
                .zip(&edge.phi_inputs);
            candidates.extend(
                pairs
                    .filter(|&(_, &input)| input.is_virtual() && !is_constant[input])
                    .map(|(&phi, &input)| Candidate { phi, input, cost }),
            );
        }
    }
    candidates.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    candidates
}

fn copy_sequence(function: &mut Function, copies: &[(Reg, Reg)]) -> Vec<Inst> {
    let mut insts = Vec::new();
    let mut aside = Reg::ZERO;
    parallel_copy::sequence(copies, |step| {
        insts.push(match step {
            Step::Copy { to, from } => Inst::copy(to, from),
            Step::Save(reg) => {
                aside = function.new_reg(reg.class());
                Inst::copy(aside, reg)
            }
            Step::Restore(reg) => Inst::copy(reg, aside),
        });
    });
    insts
}
