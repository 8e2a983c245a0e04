//! `jump-threading`: skips a branch whose outcome is known from the edge that leads to it.
//!
//! The predecessors that agree on an outcome get their own copy of the block, ending in a jump.
//! Loop headers are left alone, since a second way into a loop would make it no loop.

use crate::analysis::Ranges;
use crate::ir::{Block, Constant, Function, Module, Predicate, Type, Value, eval};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, is_never_null, retarget, size_of};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// The largest block that is copied to save one branch.
const MAX_WEIGHT: u32 = 16;
/// The most steps from the phis of a block to its test.
const MAX_DEPTH: u32 = 4;
/// Threading one block can show the outcome of the next.
const MAX_SWEEPS: usize = 3;

/// The most joins under one dominator. A threaded block hands its own up to that, and each value
/// of the block may need a phi in all of them.
const MAX_JOINS: usize = 8;

struct Thread {
    block: Block,
    outcome: Constant,
    sources: Vec<Block>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for _ in 0..MAX_SWEEPS {
        let threads = plan(function, context);
        if threads.is_empty() {
            return;
        }
        let mut copies = Copies::default();
        for thread in threads {
            let (block, span) = (thread.block, function.terminator_span(thread.block));
            context.applied(span, "test skipped where its outcome is known");
            context.count("edges threaded", thread.sources.len());
            let region = Region::capture(function, &[block]);
            let copy = region.duplicate(function, block, &mut copies).block(block);
            for from in thread.sources {
                retarget(function, from, block, copy);
            }
            let test = function.terminator_data(copy);
            if let Some(target) = test.and_then(|it| it.target_for(thread.outcome)) {
                function.set_jump(copy, target);
            }
        }
        copies.repair(function, context);
        simplifycfg::run(function, context);
    }
}

fn plan(function: &Function, context: &mut Context<'_>) -> Vec<Thread> {
    let tree = context.dominators(function);
    let mut threads: Vec<Thread> = Vec::new();
    let mut joins: SecondaryMap<Block, usize> = function.block_map();
    let is_join = |&&block: &&Block| function.predecessors(block).len() > 1;
    for &block in tree.preorder().iter().filter(is_join) {
        joins[tree.parent(block).unwrap_or(block)] += 1;
    }
    // For each threaded block, the one that takes its place as a dominator.
    let mut heirs: FxHashMap<Block, Block> = FxHashMap::default();
    for &block in tree.reverse_postorder() {
        let sources = function.predecessors(block);
        let is_header = sources.iter().any(|&it| tree.rank(it) >= tree.rank(block));
        let is_joined_test = sources.len() > 1 && function.successors(block).len() > 1;
        if !is_joined_test || is_header || size_of(function, &[block]) > MAX_WEIGHT {
            continue;
        }
        let parent = tree.parent(block).unwrap_or(block);
        let heir = heirs.get(&parent).copied().unwrap_or(parent);
        if joins[block] > 0 && joins[heir] + joins[block] > MAX_JOINS {
            continue;
        }
        let (ranges, first) = (context.shallow_ranges(function), threads.len());
        for &from in sources {
            let arrival = Arrival {
                function,
                module: context.module(),
                ranges: &ranges,
                from,
                block,
            };
            let Some(outcome) = arrival.outcome() else {
                continue;
            };
            match threads[first..].iter_mut().find(|it| it.outcome == outcome) {
                Some(thread) => thread.sources.push(from),
                None => threads.push(Thread {
                    block,
                    outcome,
                    sources: vec![from],
                }),
            }
        }
        if threads.len() > first {
            heirs.insert(block, heir);
            joins[heir] += joins[block];
        }
    }
    threads
}

/// Works out what the values of `block` are when control comes from `from`.
struct Arrival<'a> {
    function: &'a Function,
    module: &'a Module,
    ranges: &'a Ranges,
    from: Block,
    block: Block,
}

impl Arrival<'_> {
    /// The operand of the block's terminator.
    fn outcome(&self) -> Option<Constant> {
        self.constant(
            self.function.terminator_data(self.block)?.operand(0)?,
            MAX_DEPTH,
        )
    }

    fn on_edge(&self, value: Value) -> Option<Value> {
        self.function.value_on_edge(value, self.from, self.block)
    }

    fn constant(&self, value: Value, depth: u32) -> Option<Constant> {
        let function = self.function;
        let Some(earlier) = self.on_edge(value) else {
            let data = function.def_data(value).filter(|_| depth > 0)?;
            return eval::fold(data, |it| self.constant(it, depth - 1)).or_else(|| {
                let (predicate, lhs, rhs) = function.as_compare(value)?;
                self.decide(predicate, self.on_edge(lhs)?, self.on_edge(rhs)?)
            });
        };
        if let Some(branch) = function
            .branch(self.from)
            .filter(|it| it.condition == earlier)
        {
            return Some((branch.if_true == self.block).into());
        }
        // The operands of a comparison from before the block are not those of this block's phis.
        function.as_constant(earlier).or_else(|| {
            let (predicate, lhs, rhs) = function.as_compare(earlier)?;
            self.decide(predicate, lhs, rhs)
        })
    }

    /// The operands are as they are at the end of the predecessor.
    fn decide(&self, predicate: Predicate, lhs: Value, rhs: Value) -> Option<Constant> {
        let function = self.function;
        match [lhs, rhs].map(|it| function.as_constant(it)) {
            [Some(lhs), Some(rhs)] => Some(eval::compare(predicate, lhs, rhs).into()),
            [None, Some(_)] if is_never_null(function, self.module, lhs) => {
                Some(eval::compare(predicate, 1i64.into(), 0i64.into()).into())
            }
            _ if matches!(function.type_of(lhs), Type::I32 | Type::I64 | Type::Ptr) => {
                let edge = (self.from, self.block);
                Some(
                    self.ranges
                        .decide_on_edge(function, predicate, (lhs, rhs), edge)?
                        .into(),
                )
            }
            _ => None,
        }
    }
}
