//! Chooses a colour for each node.
//!
//! Colours are not alike: some remove a copy, some let instructions compress, and some must be
//! saved. So the first attempt lets the nodes that gain the most for their length choose first.
//! If that leaves any without a colour, a second goes in the order of Chaitin's simplification,
//! which puts the hard nodes first, and each then minds what its neighbours got in the first.

use super::graph::{Graph, INSTRUCTION_WORTH, Wish};
use crate::mir::{Reg, RegMap, RegSet};
use crate::regalloc::registers::by_cost;
use crate::target::abi::SAVED_IF_WRITTEN;
use crate::target::encoding::COMPACT;

/// The chance that a node without a colour yet gets one that suits a wish.
const COOPERATION: f32 = 0.7;
/// A store in the prologue and a load in the epilogue.
const SAVE_COST: f32 = 2.0 * INSTRUCTION_WORTH;
/// What a path loses if it needs a frame after all: about four saves.
const FRAME_COST: f32 = 4.0 * SAVE_COST;

/// The colour of each node, as a set of at most one, so that those of many nodes are quick to unite.
pub(super) struct Colors(RegMap<RegSet>);

impl Colors {
    pub(super) fn get(&self, web: Reg) -> Option<Reg> {
        self.0[web].iter().next()
    }

    fn as_set(&self, web: Reg) -> RegSet {
        self.0[web]
    }

    fn set(&mut self, web: Reg, color: Reg) {
        self.0[web] = RegSet::of(color);
    }

    fn take(&mut self, web: Reg) -> Option<Reg> {
        std::mem::take(&mut self.0[web]).iter().next()
    }
}

/// The colour of each node. Those without one are the cheapest to spill.
pub(super) fn run(graph: &Graph) -> Colors {
    let mut chooser = Chooser {
        graph,
        colors: Colors(RegMap::new(graph.nodes.bound())),
        claims: RegMap::new(graph.nodes.bound()),
        saved: graph.already_saved,
    };
    for wish in graph.wishes.iter().filter(|wish| wish.is_copy) {
        let [to, from, _] = wish.regs;
        let (web, physical) = if to.is_virtual() {
            (to, from)
        } else {
            (from, to)
        };
        if graph.nodes[web].allowed.contains(physical) && wish.gain > chooser.claims[web].1 {
            chooser.claims[web] = (physical, wish.gain);
        }
    }
    let order = by_gain(graph);
    if !order
        .iter()
        .fold(true, |all, &web| chooser.choose(web) & all)
    {
        chooser.start_again();
        for web in by_simplification(graph) {
            if !chooser.choose(web) {
                chooser.displace(web);
            }
        }
    }
    // The first to choose could only guess what the others would get.
    for &web in &order {
        if chooser.colors.get(web).is_some() && !graph.nodes[web].wishes.is_empty() {
            chooser.choose(web);
        }
    }
    chooser.colors
}

fn total_gain(graph: &Graph, web: Reg) -> f32 {
    let wishes = graph.nodes[web].wishes.iter();
    wishes.map(|&index| graph.wishes[index as usize].gain).sum()
}

/// The nodes in decreasing order of what they can gain for each neighbour that they hinder.
fn by_gain(graph: &Graph) -> Vec<Reg> {
    sorted_by(graph, |web| {
        -total_gain(graph, web) / (graph.nodes[web].neighbors.len() + 1) as f32
    })
}

/// The nodes in increasing order of `key`, and otherwise of their registers.
fn sorted_by(graph: &Graph, key: impl Fn(Reg) -> f32) -> Vec<Reg> {
    // One integer compares several times quicker than a float and a register.
    let pack = |(position, &web)| u64::from(rank(key(web))) << u32::BITS | position as u64;
    let mut keyed: Vec<u64> = graph.webs.iter().enumerate().map(pack).collect();
    keyed.sort_unstable();
    (keyed.into_iter().map(|it| graph.webs[it as u32 as usize])).collect()
}

/// The place of `value` in the order of [`f32::total_cmp`].
fn rank(value: f32) -> u32 {
    match value.is_sign_negative() {
        true => !value.to_bits(),
        false => (-value).to_bits(),
    }
}

/// Takes out nodes with fewer neighbours than colours, or else the one that is cheapest to spill
/// for its degree. In the reverse of that order, only the latter can fail to get a colour.
fn by_simplification(graph: &Graph) -> Vec<Reg> {
    let mut excess: RegMap<i64> = RegMap::new(graph.nodes.bound());
    for &web in &graph.webs {
        let node = &graph.nodes[web];
        excess[web] = node.neighbors.len() as i64 - node.allowed.len() as i64;
    }
    let mut easy: Vec<Reg> = graph
        .webs
        .iter()
        .copied()
        .filter(|&it| excess[it] < 0)
        .collect();
    let cost = |web| graph.nodes[web].spill_cost / (graph.nodes[web].neighbors.len() + 1) as f32;
    let mut cheapest = sorted_by(graph, cost).into_iter();
    let mut order = Vec::with_capacity(graph.webs.len());
    while let Some(web) = easy.pop().or_else(|| cheapest.find(|&it| excess[it] >= 0)) {
        excess[web] = -1;
        order.push(web);
        for &neighbor in &graph.nodes[web].neighbors {
            excess[neighbor] -= 1;
            easy.extend((excess[neighbor] == -1).then_some(neighbor));
        }
    }
    order.reverse();
    order
}

/// What one node would gain by each colour.
struct Gains {
    exact: [f32; Reg::PHYSICAL_COUNT],
    /// The colours whose exact gain may not be zero.
    notable: RegSet,
    any_compact: f32,
}

impl Gains {
    fn add(&mut self, color: Reg, gain: f32) {
        self.exact[color.index()] += gain;
        self.notable.insert(color);
    }
}

struct Chooser<'a> {
    graph: &'a Graph,
    colors: Colors,
    /// The colour that each node hopes for, and what it would lose without it.
    claims: RegMap<(Reg, f32)>,
    /// The registers whose saving has been paid for.
    saved: RegSet,
}

impl Chooser<'_> {
    /// Gives `web` the best colour that its neighbours leave, if there is one.
    fn choose(&mut self, web: Reg) -> bool {
        let node = &self.graph.nodes[web];
        self.colors.take(web);
        let mut gains = Gains {
            exact: [0.0; Reg::PHYSICAL_COUNT],
            notable: RegSet::EMPTY,
            any_compact: 0.0,
        };
        let mut taken = RegSet::EMPTY;
        for &neighbor in &node.neighbors {
            let color = self.colors.as_set(neighbor);
            taken |= color;
            if color.is_empty() {
                let (hoped, loss) = self.claims[neighbor];
                if hoped != Reg::ZERO {
                    gains.add(hoped, -loss);
                }
            }
        }
        for &index in &node.wishes {
            self.weigh(web, &self.graph.wishes[index as usize], &mut gains);
        }
        let frame_frequency = self.graph.frame_frequency;
        let mut best = (f32::NEG_INFINITY, None);
        for colors in by_cost(node.allowed - taken) {
            // Each of these sets is compact or not as a whole, and likewise saved.
            let is_compact = !(colors & COMPACT).is_empty();
            let is_saved = !(colors & SAVED_IF_WRITTEN).is_empty();
            // The plain ones differ only in whether their saving is paid for, and the first wins a tie.
            let plain = colors - gains.notable;
            let contenders = (colors - plain) | plain.lowest() | (plain & self.saved).lowest();
            for color in contenders.iter() {
                let mut gain = gains.exact[color.index()];
                if is_compact {
                    gain += gains.any_compact;
                }
                if is_saved && !self.saved.contains(color) {
                    gain -= SAVE_COST * frame_frequency;
                }
                if is_saved && node.is_frameless {
                    gain -= FRAME_COST * (1.0 - frame_frequency);
                }
                if gain > best.0 || best.1.is_none() {
                    best = (gain, Some(color));
                }
            }
        }
        if let Some(color) = best.1 {
            self.colors.set(web, color);
            self.saved.insert(color);
        }
        best.1.is_some()
    }

    fn color(&self, reg: Reg) -> Option<Reg> {
        if reg.is_virtual() {
            self.colors.get(reg)
        } else {
            Some(reg)
        }
    }

    /// Adds what `web` could gain from `wish`, given the colours of the others in it.
    fn weigh(&self, web: Reg, wish: &Wish, gains: &mut Gains) {
        let mut gain = wish.gain;
        if wish.compact {
            for &other in wish.regs.iter().filter(|&&it| it != web && it != Reg::ZERO) {
                match self.color(other) {
                    Some(color) if COMPACT.contains(color) => {}
                    Some(_) => return,
                    None => gain *= COOPERATION,
                }
            }
        }
        let result = wish.regs[0];
        let sources = (0..2)
            .filter(|&it| wish.ties[it])
            .map(|it| wish.regs[it + 1]);
        let is_tied = |source| {
            source == result
                || self
                    .color(source)
                    .is_some_and(|it| Some(it) == self.color(result))
        };
        // The chance that the tie holds, whichever colour `web` takes.
        let mut chance = 1.0;
        if wish.ties != [false; 2] && !sources.clone().any(is_tied) {
            chance = 0.0;
            for source in sources {
                let (partner, is_own) = match web {
                    _ if web == result => (source, true),
                    _ if web == source => (result, true),
                    _ => (source, false),
                };
                match self.color(partner) {
                    Some(color) if is_own => gains.add(color, gain),
                    Some(_) if self.color(result).is_some() => {}
                    None if is_own && wish.is_copy => {
                        let (hoped, _) = self.claims[partner];
                        gains.add(hoped, gain * COOPERATION);
                    }
                    _ => chance = COOPERATION,
                }
            }
        }
        if wish.compact {
            gains.any_compact += gain * chance;
        }
    }

    /// Forgets all colours, and lets each node claim the one that it had.
    fn start_again(&mut self) {
        for &web in &self.graph.webs {
            if let Some(color) = self.colors.take(web) {
                self.claims[web] = (color, total_gain(self.graph, web) / 2.0);
            }
        }
        self.saved = self.graph.already_saved;
    }

    /// Takes a colour for `web` from the neighbours that hold it, if they can all take another, or
    /// are cheaper to spill.
    fn displace(&mut self, web: Reg) {
        let node = &self.graph.nodes[web];
        let mut losses = [0.0; Reg::PHYSICAL_COUNT];
        for &neighbor in &node.neighbors {
            if let Some(color) = self
                .colors
                .get(neighbor)
                .filter(|_| !self.has_alternative(neighbor))
            {
                losses[color.index()] +=
                    self.graph.nodes[neighbor].spill_cost.max(f32::MIN_POSITIVE);
            }
        }
        let cheapest =
            (node.allowed.iter()).min_by(|a, b| losses[a.index()].total_cmp(&losses[b.index()]));
        let Some(color) = cheapest.filter(|it| losses[it.index()] < node.spill_cost) else {
            assert!(node.spill_cost.is_finite(), "out of registers");
            return;
        };
        self.colors.set(web, color);
        self.saved.insert(color);
        for &neighbor in &node.neighbors {
            if self.colors.get(neighbor) == Some(color) {
                self.choose(neighbor);
            }
        }
    }

    /// Whether `web` could take another colour. One with many neighbours is not worth the search.
    fn has_alternative(&self, web: Reg) -> bool {
        const MAX_SEARCHED_DEGREE: usize = 200;
        let node = &self.graph.nodes[web];
        let taken = || {
            node.neighbors
                .iter()
                .filter_map(|&it| self.colors.get(it))
                .collect()
        };
        node.neighbors.len() <= MAX_SEARCHED_DEGREE && (node.allowed - taken()).len() > 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_keep_the_order_of_floats() {
        let values = [
            f32::NEG_INFINITY,
            -2.5,
            -1e-40,
            -0.0,
            0.0,
            1e-40,
            2.5,
            f32::INFINITY,
        ];
        assert!(values.map(rank).is_sorted_by(|a, b| a < b));
    }
}
