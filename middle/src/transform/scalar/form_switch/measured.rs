//! Rebuilds a tree of tests whose odds were measured, so that the fewest tests run on average.
//!
//! A test either splits the ranges that are left, or picks out the likeliest lone number among
//! them. The best tree for each set of ranges that this reaches is found once and kept.

use super::{Route, Test, landing, landing_blocks};
use crate::ir::{Block, Builder, Function, InstData, Odds, Predicate, Value};
use rustc_hash::FxHashMap;

/// The search takes time in the fourth power of the ranges. More of them are left to a `switch`.
pub(super) const MAX_RANGES: usize = 24;
/// The tests that a new tree must save in each run, since odds are only whole percentages.
const MIN_SAVING: f32 = 0.1;
/// The least chance of a range, which keeps the cold parts of a tree shallow too.
const MIN_CHANCE: f32 = 1e-4;
/// The weight of an unbounded range beside others on its edge: it is seldom what was meant.
const UNBOUNDED_SHARE: f32 = 0.01;

/// A bit for each route.
type Set = u32;

fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..MAX_RANGES).filter(move |it| set >> it & 1 == 1)
}

/// A comparison with a number, and the routes that are left if it holds and if it fails.
#[derive(Clone, Copy)]
struct Decision {
    predicate: Predicate,
    number: i64,
    sides: [Set; 2],
}

/// What the profile saw in one run of the tree as it stands.
#[derive(Default)]
struct Measured {
    tests: f32,
    misses: f32,
    /// The chance of each edge that leaves the tree.
    exits: FxHashMap<(Block, Block), f32>,
}

impl Measured {
    fn of(root: Block, tests: &FxHashMap<Block, Test>) -> Self {
        let mut this = Self::default();
        let mut open = vec![(root, 1.0)];
        while let Some((from, reached)) = open.pop() {
            let test = tests[&from];
            let holds = test.odds.map_or(0.5, |it| f32::from(it.percent()) / 100.0);
            let misses = test.odds.and_then(Odds::miss_percent).unwrap_or(0);
            this.tests += reached;
            this.misses += reached * f32::from(misses) / 100.0;
            for (to, chance) in test.targets.into_iter().zip([holds, 1.0 - holds]) {
                if to != root && tests.contains_key(&to) {
                    open.push((to, reached * chance));
                } else {
                    *this.exits.entry((from, to)).or_default() += reached * chance;
                }
            }
        }
        this
    }

    /// The chance of each route. Those on one edge share its chance.
    fn chances(&self, routes: &[Route]) -> Vec<f32> {
        let share = |it: &Route| match it.first == i32::MIN.into() || it.last == i32::MAX.into() {
            true => UNBOUNDED_SHARE,
            false => 1.0,
        };
        let chance = |route: &Route| {
            let edge = (route.from, route.to);
            let sharers = routes.iter().filter(|it| (it.from, it.to) == edge);
            let shares: f32 = sharers.map(share).sum();
            (self.exits[&edge] * share(route) / shares).max(MIN_CHANCE)
        };
        routes.iter().map(chance).collect()
    }
}

struct Search<'a> {
    routes: &'a [Route],
    landings: Vec<(Option<Block>, Block)>,
    chances: Vec<f32>,
    /// For each set that needs a test: the expected tests, and the first of them.
    best: FxHashMap<Set, (f32, Decision)>,
}

impl Search<'_> {
    fn chance(&self, set: Set) -> f32 {
        members(set).map(|it| self.chances[it]).sum()
    }

    /// The tests that the best tree for `set` adds to an average run.
    fn solve(&mut self, set: Set) -> f32 {
        if let Some(&(cost, _)) = self.best.get(&set) {
            return cost;
        }
        let first = self.landings[set.trailing_zeros() as usize];
        if members(set).all(|it| self.landings[it] == first) {
            return 0.0;
        }
        let routes = self.routes;
        let decision = |predicate, index: usize, holding: Set| Decision {
            predicate,
            number: routes[index].first,
            sides: [set & holding, set & !holding],
        };
        let equality = members(set)
            .filter(|&it| routes[it].first == routes[it].last)
            .max_by(|&a, &b| self.chances[a].total_cmp(&self.chances[b]))
            .map(|it| decision(Predicate::Eq, it, 1 << it));
        let splits = (members(set).skip(1)).map(|it| decision(Predicate::Slt, it, (1 << it) - 1));
        let (below, decision) = (equality.into_iter().chain(splits))
            .map(|it| (self.solve(it.sides[0]) + self.solve(it.sides[1]), it))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("two ranges can be split");
        let cost = self.chance(set) + below;
        self.best.insert(set, (cost, decision));
        cost
    }
}

/// Replaces the tree at `root` if that pays, and then returns the tests that it saves in each run.
pub(super) fn reorder(
    function: &mut Function,
    root: Block,
    value: Value,
    tests: &FxHashMap<Block, Test>,
    routes: &[Route],
) -> Option<f32> {
    let measured = Measured::of(root, tests);
    let mut search = Search {
        routes,
        landings: routes.iter().map(|it| landing(function, it)).collect(),
        chances: measured.chances(routes),
        best: FxHashMap::default(),
    };
    let all: Set = (1 << routes.len()) - 1;
    let cost = search.solve(all);
    if !search.best.contains_key(&all) || measured.tests - cost < MIN_SAVING {
        return None;
    }

    let targets = landing_blocks(function, routes);
    let span = function.terminator_span(root);
    let percent = |share: f32| (100.0 * share).round() as u8;
    let mut open = vec![(root, all)];
    while let Some((block, set)) = open.pop() {
        let (_, decision) = search.best[&set];
        let [if_true, if_false] = decision.sides.map(|side| {
            if !search.best.contains_key(&side) {
                return targets[side.trailing_zeros() as usize];
            }
            let next = function.add_block_after(block, "test");
            open.push((next, side));
            next
        });
        let holds = search.chance(decision.sides[0]) / search.chance(set);
        // The profile cannot tell which of the new tests would be missed, so they share alike.
        let misses = (measured.misses / cost).min(holds).min(1.0 - holds);
        let odds = Odds::from_percent(percent(holds).clamp(1, 99));
        let mut builder = Builder::at_end(function, block);
        let branch = InstData::Branch {
            condition: builder.compare_with(decision.predicate, value, decision.number),
            if_true,
            if_false,
            odds: Some(odds.with_miss_percent(percent(misses))),
        };
        function.set_terminator(block, branch, span);
    }
    Some(measured.tests - cost)
}
