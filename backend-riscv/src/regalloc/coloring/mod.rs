//! Graph colouring with coalescing.
//!
//! Spilling comes first and apart (after Braun and Hack): [`spill`] splits live ranges, around
//! loops and calls where it can, until no more values are live than there are registers. [`webs`]
//! names the pieces. So the interference [`graph`] has only so many edges for each definition, and
//! nearly always has a colouring, which [`coalesce`] and [`select`] look for (after Briggs). If they
//! fail, the webs that are cheapest to lose get a higher [`SpillLevel`], and all repeats.

mod coalesce;
mod graph;
mod select;
mod sieve;
mod spill;
mod spill_level;
mod webs;

use super::homes::{Homes, SpillNote};
use super::registers::Registers;
use crate::analysis::{Cfg, Liveness};
use crate::frame::FramedRegion;
use crate::mir::{Function, Inst, Opcode, RegMap};
use graph::Graph;
use spill_level::SpillLevel;

pub(super) fn allocate(function: &mut Function, registers: &Registers) -> Vec<SpillNote> {
    let mut homes = Homes::new(function);
    let mut spill_levels: RegMap<SpillLevel> = function.reg_map();
    let mut is_first_iteration = true;
    loop {
        let frame_frequency = framed_region(function).map_or(1.0, |it| it.frequency());
        spill::run(
            function,
            registers,
            &mut homes,
            &spill_levels,
            frame_frequency,
        );
        if std::mem::take(&mut is_first_iteration) {
            split_at_prologues(function);
        }
        for (web, parent) in webs::rename(function) {
            homes.share(web, parent);
            spill_levels[web] = spill_levels[parent];
        }
        let region = framed_region(function);
        let mut graph = Graph::new(function, registers, region.as_ref(), &homes, &spill_levels);
        let mut merged = coalesce::run(function, &mut graph);
        let colors = select::run(&graph);
        let mut is_colored = true;
        for &web in function.virtual_regs() {
            let node = merged.find(web);
            if graph.nodes[node].exists && colors.get(node).is_none() {
                spill_levels[web] = graph.nodes[node].next_spill_level().max(spill_levels[web]);
                is_colored = false;
            }
        }
        if is_colored {
            let notes = homes.notes(function);
            let mut color = |web| {
                colors
                    .get(merged.find(web))
                    .expect("every web has a colour")
            };
            function
                .edit_blocks(|data| data.insts.iter_mut().for_each(|it| it.map_regs(&mut color)));
            return notes;
        }
    }
}

/// The blocks that will need the frame whatever registers are chosen.
fn framed_region(function: &Function) -> Option<FramedRegion> {
    FramedRegion::around(function, &Cfg::new(function), |_, data| {
        data.insts.iter().any(|it| it.op == Opcode::Call)
    })
}

/// Splits each live range where the prologue or an epilogue will stand. A value can then move to a saved register
/// there, and leave the paths that need no frame without one.
fn split_at_prologues(function: &mut Function) {
    let Some(region) = framed_region(function) else {
        return;
    };
    let cfg = Cfg::new(function);
    let liveness = Liveness::new(function, &cfg);
    for &(block, edge) in region.entrances().iter().chain(region.exits()) {
        let target = function.blocks[block].edges[edge].target;
        let live = liveness.live_in(target).iter();
        let copies: Vec<Inst> = live.map(|&reg| Inst::copy(reg, reg)).collect();
        function.insert_on_edge(block, edge, cfg.has_one_way_in(target), &copies);
    }
}
