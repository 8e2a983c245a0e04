//! List scheduling: cycle by cycle, issue what is ready and heads the longest chain.

use super::graph::{DependenceGraph, MAX_WINDOW, Nodes, members};
use super::pressure::{Counts, Values};
use crate::mir::Inst;
use crate::target::{CoreModel, Port};
use std::cmp::Reverse;

/// How many registers short of the limit the scheduler stops starting new chains. Those under way
/// may need a few more to finish, so if one margin overshoots, the next is tried.
const MARGINS: [usize; 3] = [0, 2, 6];

/// Reorders `window`, unless every order that is found keeps too many of `values` live.
pub(super) fn reorder(
    window: &mut [Inst],
    graph: &DependenceGraph,
    model: &CoreModel,
    values: Option<&Values>,
) {
    let attempt = |margin| schedule(window, graph, model, values, margin);
    if let Some(order) = MARGINS.into_iter().find_map(attempt) {
        window.copy_from_slice(&order);
    }
}

/// The issue slots of the core, as the instructions so far have filled them.
struct Pipeline<'a> {
    model: &'a CoreModel,
    cycle: u32,
    issued: u32,
    /// The first cycle in which each port is free.
    ports: [u32; 2],
}

impl Pipeline<'_> {
    fn port(&self, inst: &Inst) -> Option<Port> {
        self.model.timing(inst.op.unit()).port
    }

    /// The first cycle in which `inst` can issue, if its operands are there by `ready`.
    fn earliest(&self, inst: &Inst, ready: u32) -> u32 {
        let slot = self.cycle + u32::from(self.issued == self.model.width);
        let port = self.port(inst).map_or(0, |port| self.ports[port as usize]);
        slot.max(port).max(ready)
    }

    fn issue(&mut self, inst: &Inst, cycle: u32) {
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

fn schedule(
    window: &[Inst],
    graph: &DependenceGraph,
    model: &CoreModel,
    values: Option<&Values>,
    margin: usize,
) -> Option<Vec<Inst>> {
    let mut pipeline = Pipeline {
        model,
        cycle: 0,
        issued: 0,
        ports: [0; 2],
    };
    let mut ready_at = [0; MAX_WINDOW];
    let mut live = values.map_or([0; 2], |it| it.live_at_start);
    let limits = values.map_or([usize::MAX; 2], |it| it.limits);
    let mut waiting: Nodes = Nodes::MAX >> (MAX_WINDOW - window.len());
    let mut order = Vec::with_capacity(window.len());
    while waiting != 0 {
        let live_after = |index| values.map_or(live, |it| it.after(index, !waiting, live));
        let crowds = |after: Counts| {
            (0..2).any(|class| after[class] > live[class] && after[class] + margin > limits[class])
        };
        let start = |index: usize| pipeline.earliest(&window[index], ready_at[index]);
        let candidates = members(waiting).filter(|&it| graph.nodes[it].after & waiting == 0);
        // When all would crowd the registers, the original order is the best guide.
        let chosen = (candidates.filter(|&it| !crowds(live_after(it))))
            .min_by_key(|&it| (start(it), Reverse(graph.nodes[it].height)))
            .unwrap_or(waiting.trailing_zeros() as usize);
        let cycle = start(chosen);
        live = live_after(chosen);
        if (0..2).any(|class| live[class] > limits[class]) {
            return None;
        }
        pipeline.issue(&window[chosen], cycle);
        for &(reader, latency) in &graph.nodes[chosen].readers {
            let ready = &mut ready_at[usize::from(reader)];
            *ready = (cycle + latency).max(*ready);
        }
        waiting &= !(1 << chosen);
        order.push(window[chosen]);
    }
    Some(order)
}
