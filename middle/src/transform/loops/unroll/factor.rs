//! How many rounds of a loop are worth running at a time.
//!
//! Unrolling saves the test and the increments. That gains nothing where they are a small part of
//! the round, or where each round waits for the one before anyway.

use crate::Target;
use crate::analysis::Inductions;
use crate::ir::{BinaryOp, Function, Inst, InstData, Type, Value};
use crate::pass::Context;
use crate::transform::support::{has_measured_odds, is_unlikely, loop_size, weight};
use rustc_hash::{FxHashMap, FxHashSet};

/// The size that a body is grown to at most. By then the test is a small share of it.
const TARGET_SIZE: u32 = 64;
/// Larger factors leave too many of a short loop's rounds to the slow loop.
const MAX_FACTOR: u32 = 4;
/// A loop expected to run fewer rounds than this would seldom enter the fast loop.
const MIN_EXPECTED_ROUNDS: f32 = 4.0;
/// A loop that a profile saw run this many rounds leaves few to the slow loop, and may grow twice as much.
const LONG_ROUNDS: f32 = 24.0;
/// The blocks above a loop that are searched for a test that it is the fallback of.
const GUARD_DEPTH: usize = 3;
/// The registers that a round needs for its own results.
const WORKING_REGISTERS: usize = 3;

/// A power of two above 1, or why there is none.
pub(super) fn choose_factor(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
) -> Result<u32, &'static str> {
    let (loops, id, target) = (inductions.loops, inductions.id, context.target());
    let insts: Vec<Inst> = loops
        .blocks(id)
        .iter()
        .flat_map(|&it| function.insts(it))
        .collect();
    if insts
        .iter()
        .any(|&inst| matches!(function.data(inst), InstData::Call { .. }))
    {
        return Err("it makes a call, beside which its test costs little");
    }
    if insts
        .iter()
        .any(|&it| matches!(function.data(it), InstData::Vector { .. }))
    {
        return Err("it works on vectors");
    }
    let frequencies = context.frequencies(function);
    if frequencies.block(inductions.header)
        < MIN_EXPECTED_ROUNDS * frequencies.block(inductions.preheader)
    {
        return Err("it is expected to run few rounds");
    }
    let tree = context.dominators(function);
    if tree
        .ancestors(inductions.preheader)
        .take(GUARD_DEPTH)
        .any(|it| is_unlikely(function, it))
    {
        return Err("it is seldom reached");
    }
    let size = loop_size(function, loops, id).max(1);
    let is_long = has_measured_odds(function, inductions.latch)
        && frequencies.block(inductions.header)
            >= LONG_ROUNDS * frequencies.block(inductions.preheader);
    let growth = if is_long { 2 } else { 1 };
    let fitting = (growth * TARGET_SIZE / size).min(growth * MAX_FACTOR);
    if fitting < 2 {
        return Err("its body is large already");
    }
    if lacks_registers(function, target, inductions, &insts) {
        return Err("it needs every register already");
    }
    let mut waits = function
        .phis(inductions.header)
        .map(|phi| recurrence(function, target, inductions, &insts, phi));
    if target.is_out_of_order() && waits.any(|cycles| cycles > growth * size) {
        return Err("each round waits for a result of the one before");
    }
    Ok(1 << fitting.ilog2())
}

/// Whether the values that live through every round leave no room to overlap rounds.
fn lacks_registers(
    function: &Function,
    target: &dyn Target,
    inductions: &Inductions<'_>,
    insts: &[Inst],
) -> bool {
    let operands = insts
        .iter()
        .filter(|&&it| !function.data(it).is_phi())
        .flat_map(|&it| function.data(it).operands());
    let is_immediate = |value| {
        function
            .as_integer(value)
            .is_some_and(|it| target.is_legal_offset(it))
    };
    let mut held: FxHashSet<Value> = operands
        .filter(|&it| inductions.is_invariant(function, it) && !is_immediate(it))
        .collect();
    held.extend(function.phis(inductions.header).map(|(_, value)| value));
    let floats = held
        .iter()
        .filter(|&&it| function.type_of(it) == Type::F32)
        .count();
    [(Type::F32, floats), (Type::I64, held.len() - floats)]
        .into_iter()
        .any(|(ty, count)| count + WORKING_REGISTERS > target.register_count(ty) as usize)
}

/// The cycles from a header phi's value in one round to its value in the next.
fn recurrence(
    function: &Function,
    target: &dyn Target,
    inductions: &Inductions<'_>,
    insts: &[Inst],
    (phi, value): (Inst, Value),
) -> u32 {
    let mut ready = FxHashMap::from_iter([(value, 0)]);
    let is_header_phi =
        |inst| function.data(inst).is_phi() && function.block_of(inst) == inductions.header;
    for &inst in insts.iter().filter(|&&it| !is_header_phi(it)) {
        let latency = match *function.data(inst) {
            InstData::Binary { op, rhs, .. }
                if op.is_division() && function.as_constant(rhs).is_some() =>
            {
                weight(function, inst) + target.latency(BinaryOp::Mul)
            }
            InstData::Binary { op, .. } => target.latency(op),
            _ => weight(function, inst),
        };
        let start = function
            .data(inst)
            .operands()
            .filter_map(|it| ready.get(&it).copied())
            .max();
        ready.extend(
            function
                .result(inst)
                .zip(start.map(|start| start + latency)),
        );
    }
    ready
        .get(&function.phi_input(phi, inductions.latch))
        .copied()
        .unwrap_or(0)
}
