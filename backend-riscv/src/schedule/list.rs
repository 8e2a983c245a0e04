//! List scheduling: cycle by cycle, issue what is ready and heads the longest chain.

use super::graph::{DependenceGraph, MAX_WINDOW, Nodes, members};
use super::pressure::{Counts, Values};
use super::timing::Slots;
use crate::mir::Inst;
use crate::target::CoreModel;
use std::cmp::Reverse;

/// How many registers short of the limit the scheduler stops starting new chains. Those under way
/// may need a few more to finish, so if one margin overshoots, the next is tried.
const MARGINS: [usize; 3] = [0, 2, 6];

/// The indices of `window` in their best order, unless every order that is found keeps too many
/// of `values` live.
pub(super) fn best_order(
    window: &[Inst],
    graph: &DependenceGraph,
    model: &CoreModel,
    values: Option<&Values>,
) -> Option<Vec<usize>> {
    (MARGINS.into_iter()).find_map(|margin| schedule(window, graph, model, values, margin))
}

fn schedule(
    window: &[Inst],
    graph: &DependenceGraph,
    model: &CoreModel,
    values: Option<&Values>,
    margin: usize,
) -> Option<Vec<usize>> {
    let mut slots = Slots::new(model);
    let mut ready_at = [0; MAX_WINDOW];
    let mut live = values.map_or([0; 2], |it| it.live_at_start);
    let limits = values.map_or([usize::MAX; 2], |it| it.limits);
    let mut waiting: Nodes = Nodes::MAX >> (MAX_WINDOW - window.len());
    let unblocked = |nodes: Nodes, waiting: Nodes| {
        let free = members(nodes).filter(|&it| graph.nodes[it].after & waiting == 0);
        free.fold(0, |set: Nodes, it| set | 1 << it)
    };
    let mut candidates = unblocked(waiting, waiting);
    let mut order = Vec::with_capacity(window.len());
    while waiting != 0 {
        let live_after = |index| values.map_or(live, |it| it.after(index, !waiting, live));
        let crowds = |after: Counts| {
            (0..2).any(|class| after[class] > live[class] && after[class] + margin > limits[class])
        };
        let start = |index: usize| slots.earliest(&window[index], ready_at[index]);
        // When all would crowd the registers, the original order is the best guide.
        let chosen = members(candidates)
            .filter(|&it| !crowds(live_after(it)))
            .min_by_key(|&it| (start(it), Reverse(graph.nodes[it].height)))
            .unwrap_or(waiting.trailing_zeros() as usize);
        let cycle = start(chosen);
        live = live_after(chosen);
        if (0..2).any(|class| live[class] > limits[class]) {
            return None;
        }
        slots.issue(&window[chosen], cycle);
        for &(reader, latency) in &graph.nodes[chosen].readers {
            let ready = &mut ready_at[usize::from(reader)];
            *ready = (cycle + latency).max(*ready);
        }
        waiting &= !(1 << chosen);
        candidates = candidates & waiting | unblocked(graph.nodes[chosen].before, waiting);
        order.push(chosen);
    }
    Some(order)
}
