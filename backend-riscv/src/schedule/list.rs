//! List scheduling: cycle by cycle, issue what is ready and heads the longest chain.

use super::graph::{DependenceGraph, MAX_WINDOW, Nodes, members, only};
use super::pressure::{Counts, Values};
use super::timing::Slots;
use crate::target::{CoreModel, Port};

/// How many registers short of the limit the scheduler stops starting new chains. Those under way
/// may need a few more to finish, so if one margin overshoots, the next is tried.
const MARGINS: [usize; 3] = [0, 2, 6];

/// The indices of the nodes of `graph` in their best order, unless every order that is found keeps
/// too many of `values` live.
pub(super) fn best_order(
    graph: &DependenceGraph,
    model: &CoreModel,
    values: Option<&Values>,
) -> Option<Vec<usize>> {
    (MARGINS.into_iter()).find_map(|margin| schedule(graph, model, values, margin))
}

/// An instruction that waits for no other to issue.
#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    height: u32,
    port: Option<Port>,
    /// The cycle in which its operands are there.
    ready: u32,
}

/// The candidates, highest first and otherwise in their original order.
struct Queue(Vec<Candidate>);

impl Queue {
    fn insert(&mut self, new: Candidate) {
        let precedes = |it: &Candidate| {
            it.height > new.height || (it.height == new.height && it.index < new.index)
        };
        let position = self.0.iter().rposition(precedes).map_or(0, |it| it + 1);
        self.0.insert(position, new);
    }

    /// Takes the first that can issue soonest among those that pass `is_welcome`. If none passes,
    /// the original order is the best guide.
    fn take(&mut self, slots: &Slots, is_welcome: impl Fn(usize) -> bool) -> Option<Candidate> {
        let (mut best, mut best_cycle) = (None, u32::MAX);
        for (position, candidate) in self.0.iter().enumerate() {
            let cycle = slots.earliest(candidate.port, candidate.ready);
            if cycle < best_cycle && is_welcome(candidate.index) {
                (best, best_cycle) = (Some(position), cycle);
                if cycle == slots.next_cycle() {
                    break;
                }
            }
        }
        let position = best.or_else(|| (0..self.0.len()).min_by_key(|&it| self.0[it].index))?;
        Some(self.0.remove(position))
    }
}

fn schedule(
    graph: &DependenceGraph,
    model: &CoreModel,
    values: Option<&Values>,
    margin: usize,
) -> Option<Vec<usize>> {
    let nodes = graph.nodes.as_slice();
    let candidate = |index: usize, issued_at: &[u32; MAX_WINDOW]| {
        let operands = nodes[index].operands.iter().flatten();
        let arrivals = operands.map(|it| issued_at[usize::from(it.writer)] + it.latency);
        Candidate {
            index,
            height: nodes[index].height,
            port: nodes[index].port,
            ready: arrivals.fold(0, u32::max),
        }
    };
    let mut slots = Slots::new(model);
    let mut issued_at = [0; MAX_WINDOW];
    let mut done: Nodes = 0;
    let mut live = values.map_or([0; 2], |it| it.live_at_start);
    let mut queue = Queue(Vec::with_capacity(nodes.len()));
    for index in (0..nodes.len()).filter(|&it| nodes[it].after == 0) {
        queue.insert(candidate(index, &issued_at));
    }
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(chosen) = queue.take(&slots, |index| {
        values.is_none_or(|it| !crowds(live, it.after(index, done, live), it.limits, margin))
    }) {
        if let Some(values) = values {
            live = values.after(chosen.index, done, live);
            if (0..2).any(|class| live[class] > values.limits[class]) {
                return None;
            }
        }
        let cycle = slots.earliest(chosen.port, chosen.ready);
        slots.issue(chosen.port, cycle);
        issued_at[chosen.index] = cycle;
        done |= only(chosen.index);
        for index in members(nodes[chosen.index].before) {
            if nodes[index].after & !done == 0 {
                queue.insert(candidate(index, &issued_at));
            }
        }
        order.push(chosen.index);
    }
    Some(order)
}

/// Whether the number of live values grows to within `margin` of its limit.
fn crowds(before: Counts, after: Counts, limits: Counts, margin: usize) -> bool {
    (0..2).any(|class| after[class] > before[class] && after[class] + margin > limits[class])
}
