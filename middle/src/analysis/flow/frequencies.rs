//! How often each block and edge is likely to run, for each call of the function.
//!
//! A branch with known odds uses them, and a switch the counts of its cases; others are guessed from the shape
//! of the code (after Ball and Larus). Frequencies then follow in two sweeps (after Wu and Larus): inner loops first, to
//! learn how much of what enters a header comes round again, and then the whole function.

use super::{Dominators, Loop, Loops};
use crate::ir::{Block, Branch, Function, InstData, Predicate, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// The chance that an exit test leaves its loop: about 16 iterations.
const EXIT: f32 = 1.0 / 16.0;
/// The chance that two integers are equal.
const EQUAL: f32 = 0.3;
/// The chance of the side that makes a call, where the other does not.
const CALLS: f32 = 0.35;
/// The chance that a guard lets its loop run at all.
const ENTERS_LOOP: f32 = 0.8;
/// The chance that is spread over all the targets of a switch, for the cases that a profile never saw.
const UNSEEN: f32 = 0.001;
/// The most iterations that a loop is credited with, so that an endless one stays finite.
const MAX_ITERATIONS: f32 = 100.0;
/// Frequencies stay in this range, so that long chains and deep nests neither vanish nor overflow.
const RANGE: (f32, f32) = (1e-9, 1e18);

/// Estimated execution counts. They guide optimisation and prove nothing.
#[derive(Clone, Debug)]
pub struct Frequencies {
    blocks: SecondaryMap<Block, f32>,
    /// The chances of the successors of one block after another.
    probabilities: Vec<f32>,
    /// Where those of each block start and end.
    places: SecondaryMap<Block, (u32, u32)>,
}

impl Frequencies {
    /// Estimates the frequencies of `function`.
    pub fn new(
        function: &Function,
        dominators: &Dominators<Block>,
        loops: &Loops<Block>,
    ) -> Frequencies {
        let mut this = Frequencies {
            blocks: function.block_map(),
            probabilities: Vec::with_capacity(2 * dominators.preorder().len()),
            places: function.block_map(),
        };
        for &block in dominators.reverse_postorder() {
            let start = this.probabilities.len() as u32;
            guess(function, loops, block, &mut this.probabilities);
            this.places[block] = (start, this.probabilities.len() as u32);
        }
        let mut iterations: SecondaryMap<Loop, f32> = SecondaryMap::with_default(1.0);
        for id in loops.inner_first() {
            this.propagate(function, dominators, loops, &iterations, loops.blocks(id));
            let header = loops.header(id);
            let latches = function.predecessors(header).iter();
            let returning: f32 = (latches.filter(|&&from| loops.contains(id, from)))
                .map(|&from| this.edge(function, from, header))
                .sum();
            iterations[id] = 1.0 / (1.0 - returning).max(1.0 / MAX_ITERATIONS);
        }
        let everything = dominators.reverse_postorder();
        this.propagate(function, dominators, loops, &iterations, everything);
        this
    }

    /// Spreads one execution of the first block of `region` along its forward edges.
    fn propagate(
        &mut self,
        function: &Function,
        dominators: &Dominators<Block>,
        loops: &Loops<Block>,
        iterations: &SecondaryMap<Loop, f32>,
        region: &[Block],
    ) {
        self.blocks[region[0]] = 1.0;
        for &block in &region[1..] {
            let sources = function.predecessors(block).iter();
            let entering: f32 = sources
                .filter(|&&from| dominators.rank(from) < dominators.rank(block))
                .map(|&from| self.edge(function, from, block))
                .sum();
            let repeats = loops.headed_by(block).map_or(1.0, |id| iterations[id]);
            self.blocks[block] = (entering * repeats).clamp(RANGE.0, RANGE.1);
        }
    }

    /// How often `block` runs; the entry block runs once and an unreachable one never.
    pub fn block(&self, block: Block) -> f32 {
        self.blocks[block]
    }

    /// The chance that `from` is followed by `to`.
    pub fn probability(&self, function: &Function, from: Block, to: Block) -> f32 {
        let (start, end) = self.places[from];
        let chances = &self.probabilities[start as usize..end as usize];
        let mut edges = function.successors(from).iter().zip(chances);
        (edges.find(|&(&target, _)| target == to)).map_or(0.0, |(_, &chance)| chance)
    }

    /// How often `from` is followed by `to`.
    pub fn edge(&self, function: &Function, from: Block, to: Block) -> f32 {
        self.block(from) * self.probability(function, from, to)
    }
}

/// Adds the chance of each successor of `block` to `chances`.
fn guess(function: &Function, loops: &Loops<Block>, block: Block, chances: &mut Vec<f32>) {
    if let Some(measured) = chances_of_cases(function, block) {
        return chances.extend(measured);
    }
    let stays = |target| (loops.innermost(block)).is_none_or(|id| loops.contains(id, target));
    let Some(Branch {
        condition,
        if_true,
        if_false,
        odds,
    }) = function.branch(block)
    else {
        let weight = |&target: &Block| if stays(target) { 1.0 } else { EXIT };
        let weights = function.successors(block).iter().map(weight);
        let total: f32 = weights.clone().sum();
        return chances.extend(weights.map(|weight| weight / total));
    };
    let enters = |target| enters_loop(function, loops, block, target);
    let chance = if let Some(odds) = odds {
        (f32::from(odds.percent()) / 100.0).clamp(0.001, 0.999)
    } else if stays(if_true) != stays(if_false) {
        if stays(if_true) { 1.0 - EXIT } else { EXIT }
    } else if enters(if_true) != enters(if_false) {
        if enters(if_true) {
            ENTERS_LOOP
        } else {
            1.0 - ENTERS_LOOP
        }
    } else {
        let calls = |target: Block| {
            function.predecessors(target).len() == 1
                && function
                    .insts(target)
                    .any(|it| function.data(it).callee().is_some())
        };
        let by_calls = match [if_true, if_false].map(calls) {
            [true, false] => CALLS,
            [false, true] => 1.0 - CALLS,
            _ => 0.5,
        };
        // Two independent guesses combine by the rule of Dempster and Shafer.
        let by_condition = chance_of(function, condition);
        let both = by_calls * by_condition;
        both / (both + (1.0 - by_calls) * (1.0 - by_condition))
    };
    chances.extend([chance, 1.0 - chance]);
}

/// The chance of each successor of `block`, if that ends in a switch with counts.
fn chances_of_cases(function: &Function, block: Block) -> Option<impl Iterator<Item = f32>> {
    let counts = function.case_counts(block)?;
    let switch @ &InstData::Switch { default, .. } = function.terminator_data(block)? else {
        return None;
    };
    let mut taken = FxHashMap::from_iter([(default, counts.others() as f32)]);
    for &(value, count) in counts.cases() {
        *taken.entry(switch.target_for(value.into())?).or_default() += count as f32;
    }
    let (successors, total) = (function.successors(block), counts.total() as f32);
    let floor = UNSEEN / successors.len() as f32;
    let share = move |it| taken.get(it).map_or(0.0, |count| count / total);
    Some(
        successors
            .iter()
            .map(move |it| floor + (1.0 - UNSEEN) * share(it)),
    )
}

/// Whether `target` is the header or the preheader of a loop that `block` is not in.
fn enters_loop(function: &Function, loops: &Loops<Block>, block: Block, target: Block) -> bool {
    let is_header = |it| (loops.headed_by(it)).is_some_and(|id| !loops.contains(id, block));
    let is_preheader = match function.successors(target) {
        &[next] => function.predecessors(target).len() == 1 && is_header(next),
        _ => false,
    };
    is_header(target) || is_preheader
}

fn chance_of(function: &Function, condition: Value) -> f32 {
    let Some(&InstData::Compare { predicate, rhs, .. }) = function.def_data(condition) else {
        return 0.5;
    };
    match (predicate, function.as_integer(rhs)) {
        (Predicate::Eq | Predicate::FEq, _) => EQUAL,
        (Predicate::Ne | Predicate::FNe, _) => 1.0 - EQUAL,
        // Negative numbers mostly stand for failure or the end of something.
        (Predicate::Slt, Some(0 | 1)) | (Predicate::Sle, Some(0 | -1)) => EQUAL,
        (Predicate::Sgt, Some(0 | -1)) | (Predicate::Sge, Some(0 | 1)) => 1.0 - EQUAL,
        _ => 0.5,
    }
}
