//! Guesses how often a branch predictor gets a branch wrong.
//!
//! Predictors learn what follows counters and invariants, and what nearly always goes one way. They
//! cannot learn a comparison of data with data.

use crate::analysis::{KnownBits, Loop, Loops};
use crate::ir::{BinaryOp, Block, Function, Predicate, Value};

/// A pattern that the predictor learns.
const REGULAR: f32 = 0.01;
/// A test against the best value so far, which succeeds ever more rarely.
const RECORD: f32 = 0.04;
/// A test of data that mostly goes one way: an equality, or a bound.
pub(super) const BIASED: f32 = 0.1;
/// A toss of a coin, less what the data's order gives away.
const RANDOM: f32 = 0.35;
/// How far the operands of a condition are followed.
const MAX_DEPTH: u32 = 4;

/// The share of executions in which the branch that ends `head`, and whose sides meet at `join`,
/// is mispredicted.
///
/// A profile can raise the guess, but lowers it only by showing one side to be rare. It was taken
/// with every other branch in the predictor's history, and many of those become selects.
pub(super) fn miss_rate(
    function: &Function,
    loops: &Loops<Block>,
    head: Block,
    join: Block,
) -> f32 {
    let measured = function.branch(head).and_then(|it| it.odds?.miss_percent());
    guess(function, loops, head, join).max(f32::from(measured.unwrap_or(0)) / 100.0)
}

fn guess(function: &Function, loops: &Loops<Block>, head: Block, join: Block) -> f32 {
    let Some(branch) = function.branch(head) else {
        return 0.0;
    };
    let condition = branch.condition;
    let rarer_side = branch.odds.map_or(0.5, |it| {
        f32::from(it.percent().min(it.opposite().percent())) / 100.0
    });
    let around = loops.innermost(head);
    if is_regular(function, loops, around, condition, MAX_DEPTH) {
        return REGULAR;
    }
    let Some((predicate, lhs, rhs)) = function.as_compare(condition) else {
        return BIASED.min(rarer_side);
    };
    let is_bit = |value| {
        let possible = KnownBits::by_definition(function, value).unsigned_max();
        // A test of a signed remainder looks at the sign too.
        (possible & !(1 << (i32::BITS - 1))).count_ones() == 1
            || matches!(function.as_binary_with(BinaryOp::SRem, value), Some((_, 2)))
    };
    let rate = match predicate {
        Predicate::Eq | Predicate::Ne if is_bit(lhs) => RANDOM,
        Predicate::Eq | Predicate::Ne | Predicate::FEq | Predicate::FNe => BIASED,
        _ if is_record(function, loops, join, lhs, rhs)
            || is_record(function, loops, join, rhs, lhs) =>
        {
            RECORD
        }
        // Signs split data evenly. Other constants are mostly limits that are seldom passed.
        _ if function.as_constant(rhs).is_some_and(|it| !it.is_zero()) => BIASED,
        _ => RANDOM,
    };
    rate.min(rarer_side)
}

/// Whether `value` is made of constants, counters, and things that the loop `around` leaves alone.
fn is_regular(
    function: &Function,
    loops: &Loops<Block>,
    around: Option<Loop>,
    value: Value,
    depth: u32,
) -> bool {
    let Some((data, block)) = function.def_data(value).zip(function.def_block(value)) else {
        return around.is_some() || function.as_constant(value).is_some();
    };
    if around.is_some_and(|id| !loops.contains(id, block)) {
        return true;
    }
    if data.is_phi() {
        let steps = |input| function.is_step_from(input, value);
        return data.operands().count() == 2 && data.operands().any(steps);
    }
    depth > 0
        && data.is_pure()
        && data
            .operands()
            .all(|it| is_regular(function, loops, around, it, depth - 1))
}

/// Whether `best` is carried round a loop, and is replaced by `candidate` at `join`.
fn is_record(
    function: &Function,
    loops: &Loops<Block>,
    join: Block,
    best: Value,
    candidate: Value,
) -> bool {
    let is_carried = function.is_phi(best)
        && function
            .def_block(best)
            .is_some_and(|it| loops.headed_by(it).is_some());
    let merges = |phi, value| function.data(phi).operands().any(|input| input == value);
    is_carried
        && function
            .phis(join)
            .any(|(phi, _)| merges(phi, best) && merges(phi, candidate))
}

/// Whether the test that ends `head` reads a load, whose address depends on what was chosen at `join` in the
/// iteration before.
pub(super) fn steers_own_load(
    function: &Function,
    loops: &Loops<Block>,
    head: Block,
    join: Block,
) -> bool {
    const MAX_VALUES: usize = 32;
    let (Some(id), Some(branch)) = (loops.innermost(head), function.branch(head)) else {
        return false;
    };
    let mut found: Vec<(Value, bool)> = vec![(branch.condition, false)];
    for next in 0..MAX_VALUES {
        let Some(&(value, is_behind_load)) = found.get(next) else {
            break;
        };
        let home = function
            .def_block(value)
            .filter(|&it| loops.contains(id, it));
        let Some(data) = home.and_then(|_| function.def_data(value)) else {
            continue;
        };
        if is_behind_load && data.is_phi() && home == Some(join) {
            return true;
        }
        for operand in data
            .operands()
            .take(MAX_VALUES)
            .filter(|&it| function.def_inst(it).is_some())
        {
            let entry = (operand, is_behind_load || data.accessed_address().is_some());
            found.extend((!found.contains(&entry)).then_some(entry));
        }
    }
    false
}
