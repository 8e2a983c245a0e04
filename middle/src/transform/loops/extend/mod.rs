//! `extend-counters`: reckons 32-bit counters and subscripts in 64 bits, where they do not wrap.
//!
//! In wrapping arithmetic `a[i + 1]` need not lie beside `a[i]`, so each subscript is summed and extended by
//! itself, and no pointer can follow it. That they do not wrap is proved from their ranges, or else tested once, with a
//! copy of the code for when the test fails. It is done for [the counters of a loop](counters), and for
//! [neighbouring subscripts](neighbours) in straight code.

mod counters;
mod family;
mod neighbours;

use crate::ir::{BinaryOp, Block, Builder, Function, Predicate, Value};
use crate::pass::Context;
use crate::transform::support::has_narrow_addresses;
use crate::transform::support::{Copies, LIKELY, Region, is_unlikely, remove_if_dead, set_odds_of};
use family::Site;

/// The largest code that is copied, in machine instructions.
const MAX_COPIED: u32 = 300;
/// The blocks above some code that are searched for a test that it is the fallback of.
const GUARD_DEPTH: usize = 8;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    // A counter is then as wide as an address already.
    if has_narrow_addresses(context.target()) {
        return;
    }
    if function
        .all_insts()
        .any(|it| Site::at(function, it).is_some())
    {
        counters::run(function, context);
        neighbours::run(function, context);
    }
}

/// Whether `block` is likely to be part of a fallback, which is not worth another.
fn is_fallback(function: &Function, context: &mut Context<'_>, block: Block) -> bool {
    let tree = context.dominators(function);
    tree.ancestors(block)
        .take(GUARD_DEPTH)
        .any(|it| is_unlikely(function, it))
}

/// Makes `before`, which jumps to the first of `blocks`, go to a copy of those unless each of `excesses` is under
/// 2³². The way to the original is a new block, which is returned.
fn guard(
    function: &mut Function,
    before: Block,
    blocks: &[Block],
    excesses: &[Value],
    copies: &mut Copies,
) -> Block {
    let copy =
        Region::capture(function, blocks).duplicate(function, blocks[blocks.len() - 1], copies);
    let (first, values) = (blocks[0], function.edge_values(before, blocks[0]));
    let mut builder = Builder::at_end(function, before);
    let all = excesses
        .iter()
        .copied()
        .reduce(|a, b| builder.binary(BinaryOp::Or, a, b));
    let high = builder.binary_with(BinaryOp::LShr, all.expect("there is something to test"), 32);
    let fits = builder.compare_with(Predicate::Eq, high, 0);
    builder.branch(fits, first, copy.block(first));
    function.set_edge_values(before, copy.block(first), &values);
    set_odds_of(function, before, first, LIKELY);
    function.split_edge(before, copy.block(first), "wraps");
    function.split_edge(before, first, "fits")
}

/// Ends a round of edits: restores SSA form, and then replaces each old value by its new one.
fn finish(
    function: &mut Function,
    context: &mut Context<'_>,
    copies: Copies,
    replaced: Vec<(Value, Value)>,
) {
    copies.repair(function, context);
    replaced
        .iter()
        .for_each(|&(old, new)| function.replace_uses(old, new));
    replaced
        .into_iter()
        .for_each(|(old, _)| remove_if_dead(function, old));
}
