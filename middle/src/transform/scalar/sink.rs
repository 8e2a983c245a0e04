//! `sink`: moves each computation down to where it runs least often.
//!
//! This is the late half of global code motion (Click); `licm` is the early half. An instruction may
//! stand anywhere on the dominator path from its block to the common dominator of its uses. Users
//! are placed before their operands, so whole expressions move. Calls without effects move like
//! loads or arithmetic, and the clearing of a local array moves towards the first access to it.

use crate::analysis::{Dominators, Frequencies, Loops, Object, address_uses};
use crate::ir::{Block, Effect, Function, Inst, InstData, Value};
use crate::pass::Context;
use crate::transform::support::has_vectors;
use smallvec::SmallVec;

/// A move must save this share of the executions, since it makes the operands live longer.
const MIN_SAVING: f32 = 0.1;
/// The most blocks considered for one instruction.
const MAX_CANDIDATES: usize = 16;
/// The most instructions that use an array whose clearing is moved.
const MAX_USERS: usize = 400;

type Blocks = SmallVec<[Block; 4]>;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let frequencies = context.frequencies(function);
    let has_vectors = has_vectors(function);
    for &block in tree.reverse_postorder().iter().rev() {
        let mut memory_is_settled = true;
        let mut cursor = function
            .terminator(block)
            .and_then(|it| function.previous_inst(it));
        while let Some(inst) = cursor {
            cursor = function.previous_inst(inst);
            let data = function.data(inst);
            let (is_pure, only_reads) = match data.effect() {
                // A vector may not be live across a call.
                Effect::Calls(_) if !has_vectors => {
                    let program = context.program(function);
                    (program.is_pure(data), program.is_removable(data))
                }
                Effect::Reads(_) => (false, !data.is_vector()),
                _ => (data.is_pure(), false),
            };
            memory_is_settled &= only_reads || !data.may_have_effect();
            let (users, moves_freely) = match (data, function.result(inst)) {
                // An irreducible cycle would not be seen to repeat it.
                (&InstData::Clear { address, .. }, _) if loops.is_reducible() => {
                    (other_accesses(function, context, address, inst), true)
                }
                (_, Some(result)) if is_pure || (only_reads && memory_is_settled) => {
                    let uses = function.uses(result).iter();
                    (
                        Some(uses.map(|&it| function.use_block(it)).collect()),
                        is_pure,
                    )
                }
                _ => continue,
            };
            // A load goes no further than the next block, so that it passes no store.
            let allows = |target| moves_freely || function.predecessors(target) == [block];
            if let Some(users) = users
                && let Some(target) = best_block(&tree, &loops, &frequencies, block, &users, allows)
            {
                function.move_inst(inst, function.after_phis(target));
                context.count("instructions sunk", 1);
            }
        }
    }
}

/// The blocks in which anything but `clear` accesses the local array `array`.
fn other_accesses(
    function: &Function,
    context: &mut Context<'_>,
    array: Value,
    clear: Inst,
) -> Option<Blocks> {
    function.as_alloca(array)?;
    let others = address_uses(function, array)
        .map(|it| it.0.inst())
        .filter(|&it| it != clear);
    let blocks: Blocks = others
        .take(MAX_USERS)
        .map(|it| function.block_of(it))
        .collect();
    // Once it has escaped, it may be accessed anywhere.
    let has_escaped = context
        .program(function)
        .has_escaped(context.id(), Object::Local(array));
    (blocks.len() < MAX_USERS && !has_escaped).then_some(blocks)
}

fn best_block(
    tree: &Dominators<Block>,
    loops: &Loops<Block>,
    frequencies: &Frequencies,
    home: Block,
    users: &[Block],
    allows: impl Fn(Block) -> bool,
) -> Option<Block> {
    let latest = users
        .iter()
        .copied()
        .reduce(|a, b| tree.common_dominator(a, b))
        .filter(|&it| tree.dominates(home, it));
    let path = tree
        .ancestors(latest?)
        .take_while(|&it| it != home)
        .take(MAX_CANDIDATES);
    let enters_no_loop = |&block: &Block| {
        loops
            .innermost(block)
            .is_none_or(|id| loops.contains(id, home))
    };
    (path.filter(enters_no_loop).filter(|&block| allows(block)))
        .min_by(|&a, &b| frequencies.block(a).total_cmp(&frequencies.block(b)))
        .filter(|&best| frequencies.block(best) < (1.0 - MIN_SAVING) * frequencies.block(home))
}
