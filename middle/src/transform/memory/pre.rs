//! `pre`: partial redundancy elimination, for loads and costly arithmetic.
//!
//! Where paths meet, a value that all but one of them already has is computed on that one too, and
//! becomes a phi. Operands are translated through the block's phis. At a loop's header that carries
//! a value from one iteration to the next: `a[i - 1]` is the `a[i]` of the iteration before.

use super::{MemoryIndex, Point};
use crate::analysis::{Dominators, Frequencies, Location};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, InstData, Type, Value, eval};
use crate::pass::Context;
use crate::transform::support::{can_recompute, recompute_on_edge};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The largest share of a block's executions that may come through the edge that lacks the value.
const MAX_MISSING_SHARE: f32 = 0.6;
/// The most predecessors searched for one value.
const MAX_PREDECESSORS: usize = 16;
/// The most values carried into one block, since each takes a register across the edges.
const MAX_PER_BLOCK: usize = 8;

/// The share of a block's executions that comes from each of its predecessors, in their order.
struct Join {
    block: Block,
    shares: SmallVec<[f32; 2]>,
}

impl Join {
    fn new(function: &Function, frequencies: &Frequencies, block: Block) -> Join {
        let share = |&from| frequencies.edge(function, from, block) / frequencies.block(block);
        Join {
            block,
            shares: function.predecessors(block).iter().map(share).collect(),
        }
    }

    fn pays<T>(&self, known: &[Option<T>]) -> bool {
        let mut missing = known
            .iter()
            .zip(&self.shares)
            .filter(|(it, _)| it.is_none());
        missing
            .next()
            .is_none_or(|(_, &share)| share <= MAX_MISSING_SHARE)
            && missing.next().is_none()
    }

    /// A phi of the `known` values, with `inst` recomputed on the edge that has none.
    fn merge(
        &mut self,
        function: &mut Function,
        inst: Inst,
        ty: Type,
        known: &[Option<Value>],
    ) -> Value {
        let sources = function.predecessors(self.block).to_vec();
        let mut inputs: Vec<(Block, Value, f32)> = Vec::new();
        for ((mut from, value), &share) in sources.into_iter().zip(known).zip(&self.shares) {
            let value = value.unwrap_or_else(|| {
                if function.successors(from).len() > 1 {
                    from = function.split_edge(from, self.block, "edge");
                }
                let (mut data, span) = (function.data(inst).clone(), function.span(inst));
                data.map_operands(|operand| recompute_on_edge(function, operand, from, self.block));
                Builder::at_end(function, from).at(span).value(data)
            });
            inputs.push((from, value, share));
        }
        let (phi, merged) = function.add_phi(self.block, ty, function.span(inst));
        for (from, value, share) in inputs {
            function.set_phi_input(phi, from, value);
            self.shares[function.edge_slot(from, self.block)] = share;
        }
        merged
    }
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, frequencies) = (context.dominators(function), context.frequencies(function));
    let is_join =
        |&&block: &&Block| (2..=MAX_PREDECESSORS).contains(&function.predecessors(block).len());
    let joins = tree.reverse_postorder().iter().filter(is_join);
    let mut joins: Vec<Join> = joins
        .map(|&block| Join::new(function, &frequencies, block))
        .collect();
    if joins.is_empty() {
        return;
    }
    merge_arithmetic(function, context, &tree, &mut joins);
    let mut memory = MemoryIndex::new(function, context.aliasing(function));
    for join in &mut joins {
        let mut merged = 0;
        for index in 0..memory.accesses(join.block).len() {
            let load = memory.accesses(join.block)[index].inst;
            if merged < MAX_PER_BLOCK
                && let Some(value) = merge_load(function, &memory, join, index)
            {
                let message = "load replaced by the value that reaches it";
                context.applied(function.span(load), message);
                memory.replace_load(function, load, value);
                merged += 1;
            }
        }
        context.count("loads merged", merged);
    }
}

fn merge_load(
    function: &mut Function,
    memory: &MemoryIndex,
    join: &mut Join,
    index: usize,
) -> Option<Value> {
    let (block, load) = (join.block, memory.accesses(join.block)[index].inst);
    let InstData::Load { ty, address } = *function.data(load) else {
        return None;
    };
    // Loads replaced before may have made this address one of phis, so it is analysed afresh.
    let location = can_recompute(function, address, block)
        .then(|| Location::new(function, address, ty.bytes()))?;
    // The load moves to the end of a predecessor, past all that is before it in the block.
    if !memory.is_untouched(function, Point { block, index }, &location, ty) {
        return None;
    }
    let search = |&from| {
        memory.search(
            function,
            memory.end_of(from),
            &location.before(function, block, from)?,
            ty,
        )
    };
    let sources: Vec<_> = function.predecessors(block).iter().map(search).collect();
    if !join.pays(&sources) {
        return None;
    }
    let known: Vec<Option<Value>> = sources
        .iter()
        .map(|it| Some(it.as_ref()?.merge(function, load)))
        .collect();
    Some(join.merge(function, load, ty, &known))
}

/// A cheaper operation is not worth a register and a move.
fn is_costly(data: &InstData) -> bool {
    match *data {
        InstData::Binary { op, .. } => op == BinaryOp::Mul || op.is_division() || op.is_float(),
        _ => false,
    }
}

fn merge_arithmetic(
    function: &mut Function,
    context: &mut Context<'_>,
    tree: &Dominators<Block>,
    joins: &mut [Join],
) {
    let mut computed: FxHashMap<InstData, SmallVec<[Inst; 2]>> = FxHashMap::default();
    for inst in function
        .all_insts()
        .filter(|&it| is_costly(function.data(it)))
    {
        let same = computed.entry(function.data(inst).clone()).or_default();
        same.extend((same.len() < MAX_PREDECESSORS).then_some(inst));
    }
    for join in joins {
        let block = join.block;
        let costly: Vec<Inst> = function
            .insts(block)
            .filter(|&it| is_costly(function.data(it)))
            .collect();
        for inst in costly {
            let is_inner = |it| function.def_block(it) == Some(block) && !function.is_phi(it);
            let Some(result) = function
                .result(inst)
                .filter(|_| !function.data(inst).operands().any(is_inner))
            else {
                continue;
            };
            let mut known = Vec::new();
            let mut is_reused = false;
            for from in function.predecessors(block).to_vec() {
                let mut data = function.data(inst).clone();
                data.map_operands(|operand| recompute_on_edge(function, operand, from, block));
                let reaches = |&&it: &&Inst| {
                    function.has_inst(it) && tree.dominates(function.block_of(it), from)
                };
                let earlier = computed
                    .get(&data)
                    .and_then(|same| function.result(*same.iter().find(reaches)?));
                is_reused |= earlier.is_some();
                known.push(earlier.or_else(|| {
                    Some(function.constant(eval::fold(&data, |it| function.as_constant(it))?))
                }));
            }
            if is_reused && join.pays(&known) {
                let merged = join.merge(function, inst, function.type_of(result), &known);
                function.replace_with_value(inst, merged);
                context.count("expressions merged", 1);
            }
        }
    }
}
