//! Loops that are sure to end, for where [`Fact::LoopsEnd`](crate::ir::Fact::LoopsEnd) is not stated.
//!
//! A counter with a constant step comes, if only by wrapping, to every value that differs from its first by
//! a multiple of the step's lowest bit. So a loop ends if a test in each iteration leaves it for that many
//! values in a row. This asks for no more than one look at each loop, and so serves a function's summary.

use super::reversed::has_cycle;
use super::{Dominators, Loop, Loops};
use crate::ir::{BinaryOp, Block, Function, Predicate, Value};

/// A larger function is seldom free of other effects, and its loops are not worth finding for this.
const MAX_SIZE: usize = 400;

/// Whether each cycle of `function` is sure to be left.
pub(crate) fn cycles_end(function: &Function) -> bool {
    let all_end = || {
        let loops = Loops::new(function, &Dominators::new(function));
        loops.is_reducible()
            && loops
                .inner_first()
                .all(|it| loop_ends(function, &loops, it))
    };
    !has_cycle(function) || (function.size() <= MAX_SIZE && all_end())
}

/// Whether the loop `id` cannot start iterations for ever.
pub(crate) fn loop_ends(function: &Function, loops: &Loops<Block>, id: Loop) -> bool {
    let Some(latch) = loops.latch(function, id) else {
        return false;
    };
    let header = loops.header(id);
    let is_invariant = |value| {
        function
            .def_block(value)
            .is_none_or(|it| !loops.contains(id, it))
    };
    let step_of = |value: Value| {
        let counter = plus_constant(function, value).map_or(value, |it| it.0);
        let phi = function
            .def_inst(counter)
            .filter(|_| function.is_phi(counter) && function.def_block(counter) == Some(header))?;
        let (from, step) = plus_constant(function, function.phi_input(phi, latch))?;
        (from == counter && step != 0).then_some(step)
    };
    let is_left_at = |block| {
        let test = function.compare_branch(block)?;
        let stays = loops.contains(id, test.if_true);
        (stays != loops.contains(id, test.if_false)).then_some(())?;
        let (predicate, counter, bound) = match is_invariant(test.rhs) {
            true => (test.predicate.under(stays)?, test.lhs, test.rhs),
            false => (test.predicate.under(stays)?.swapped(), test.rhs, test.lhs),
        };
        let gap = 1
            << step_of(counter)
                .filter(|_| is_invariant(bound))?
                .trailing_zeros();
        Some(failing_values(function, predicate, bound) >= gap)
    };
    [header, latch]
        .into_iter()
        .any(|it| is_left_at(it) == Some(true))
}

/// The parts of a value that is an integer or an address plus a constant.
fn plus_constant(function: &Function, value: Value) -> Option<(Value, i64)> {
    let displaced = || {
        let step = function.as_displacement(value)?;
        Some((
            step.base,
            function
                .as_integer(step.index)?
                .wrapping_mul(step.stride.into()),
        ))
    };
    let negated = || {
        function
            .as_binary_with(BinaryOp::Sub, value)
            .map(|(from, by)| (from, by.wrapping_neg()))
    };
    function
        .as_binary_with(BinaryOp::Add, value)
        .or_else(negated)
        .or_else(displaced)
}

/// At least how many values in a row fail `value predicate bound`.
fn failing_values(function: &Function, predicate: Predicate, bound: Value) -> i128 {
    use Predicate::{Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let half = 1i128 << (function.type_of(bound).bits() - 1);
    // How many values are below the bound and above it.
    let sides = function.as_constant(bound).map_or([0, 0], |it| {
        let below = match predicate.is_signed() {
            true => i128::from(it.signed()) + half,
            false => it.unsigned().into(),
        };
        [below, 2 * half - 1 - below]
    });
    match predicate {
        Ne => 1,
        Slt | Ult => sides[1] + 1,
        Sle | Ule => sides[1],
        Sgt | Ugt => sides[0] + 1,
        Sge | Uge => sides[0],
        _ => 0,
    }
}
