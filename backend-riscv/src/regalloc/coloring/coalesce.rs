//! Conservative coalescing: the two ends of a copy become one node, if that cannot make the graph
//! harder to colour. By Briggs's test it cannot when the merged node has fewer neighbours that are
//! themselves hard to colour than it has colours.

use super::graph::{Graph, Node};
use super::sieve::Sieve;
use crate::mir::{Function, Reg, RegMap};
use crate::union_find::UnionFind;

/// Nodes with more neighbours are not tested, which keeps the time linear. Choosing colours still
/// tries to give both ends of their copies the same one.
const MAX_TESTED_DEGREE: usize = 256;

/// Merges nodes of `graph`, most frequent copy first, and tells which webs each now stands for.
pub(super) fn run(function: &Function, graph: &mut Graph) -> UnionFind {
    let mut merged = UnionFind::new(function);
    let mut copies: Vec<_> = (graph.wishes.iter().copied())
        .filter(|wish| wish.is_copy && wish.regs[0].is_virtual() && wish.regs[1].is_virtual())
        .collect();
    copies.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    let mut sieve = Sieve::new(function);
    let mut has_merged = false;
    for copy in copies {
        let (kept, absorbed) = (merged.find(copy.regs[0]), merged.find(copy.regs[1]));
        if let Some(neighbors) = merged_neighbors(graph, &mut merged, &mut sieve, kept, absorbed) {
            let other = std::mem::take(&mut graph.nodes[absorbed]);
            absorb(&mut graph.nodes[kept], other, neighbors);
            merged.merge_into(absorbed, kept);
            has_merged = true;
        }
    }
    if has_merged {
        graph.webs.retain(|&web| graph.nodes[web].exists);
        relist_neighbors(function, graph, &mut merged);
        for &web in &graph.webs {
            let node = &mut graph.nodes[web];
            node.wishes.sort_unstable();
            node.wishes.dedup();
        }
        for wish in &mut graph.wishes {
            wish.regs = wish.regs.map(|reg| merged.find(reg));
        }
    }
    merged
}

/// Lists each node's neighbours by their new names, in order and once. Interference is mutual, so
/// it is enough that each node in turn signs the lists of its own neighbours.
fn relist_neighbors(function: &Function, graph: &mut Graph, merged: &mut UnionFind) {
    let mut lists: RegMap<Vec<Reg>> = function.reg_map();
    for &web in &graph.webs {
        lists[web].reserve_exact(graph.nodes[web].neighbors.len());
    }
    for &web in &graph.webs {
        for neighbor in std::mem::take(&mut graph.nodes[web].neighbors) {
            let list = &mut lists[merged.find(neighbor)];
            if list.last() != Some(&web) {
                list.push(web);
            }
        }
    }
    for &web in &graph.webs {
        graph.nodes[web].neighbors = std::mem::take(&mut lists[web]);
    }
}

/// The neighbours that `a` and `b` would have together, if they may be merged.
fn merged_neighbors(
    graph: &Graph,
    merged: &mut UnionFind,
    sieve: &mut Sieve,
    a: Reg,
    b: Reg,
) -> Option<Vec<Reg>> {
    let (first, second) = (&graph.nodes[a], &graph.nodes[b]);
    // Such a copy is there to keep a saved register out of the paths without a frame.
    let is_at_prologue = (first.is_frameless || second.is_frameless)
        && first.needs_saved_register() != second.needs_saved_register();
    // To merge a web that was spilled further would lengthen it again.
    if a == b
        || is_at_prologue
        || first.spill_level.max(second.spill_level) != Default::default()
        || first.neighbors.len() + second.neighbors.len() > MAX_TESTED_DEGREE
    {
        return None;
    }
    let mut neighbors = [first.neighbors.as_slice(), &second.neighbors].concat();
    neighbors
        .iter_mut()
        .for_each(|reg| *reg = merged.find(*reg));
    sieve.dedup(&mut neighbors);
    // If `a` is among them, the two interfere.
    if neighbors.contains(&a) {
        return None;
    }
    let colors = (first.allowed & second.allowed).len();
    let is_hard = |&&reg: &&Reg| graph.nodes[reg].neighbors.len() >= graph.nodes[reg].allowed.len();
    let is_safe = neighbors.len() < colors || neighbors.iter().filter(is_hard).count() < colors;
    is_safe.then_some(neighbors)
}

fn absorb(node: &mut Node, mut other: Node, neighbors: Vec<Reg>) {
    node.neighbors = neighbors;
    node.allowed = node.allowed & other.allowed;
    if node.wishes.len() < other.wishes.len() {
        std::mem::swap(&mut node.wishes, &mut other.wishes);
    }
    node.wishes.append(&mut other.wishes);
    node.spill_cost += other.spill_cost;
    node.crosses_call |= other.crosses_call;
    node.crosses_edge |= other.crosses_edge;
    node.is_frameless |= other.is_frameless;
}
