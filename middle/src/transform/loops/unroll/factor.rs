//! How many iterations of a loop are worth running at a time.
//!
//! Unrolling saves the test and the increments. That gains nothing where they are a small part of
//! the iteration, or where each iteration waits for the one before anyway.

use crate::Target;
use crate::analysis::{LoopModel, constant_offset};
use crate::ir::{BinaryOp, Function, Inst, InstData, Type, Value};
use crate::pass::{Context, PassOption};
use crate::transform::support::{
    has_measured_odds, is_never_called, is_unlikely, loop_size, weight,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The size that a body is grown to at most. By then the test is a small share of it.
const TARGET_SIZE: u32 = 64;
/// A larger body is still doubled if one in so many of its instructions steps or tests, as with many moving pointers.
const OVERHEAD_SHARE: u32 = 9;
/// The largest factor. A larger one leaves too many of a short loop's iterations to the slow loop.
pub(crate) const FACTOR: PassOption = PassOption::new("factor", 4);
/// A loop expected to run fewer iterations than this would seldom enter the fast loop.
const MIN_EXPECTED_ITERATIONS: f32 = 4.0;
/// A loop that a profile saw run this many iterations leaves few to the slow loop, and may grow twice as much.
const LONG_ITERATIONS: f32 = 24.0;
/// The blocks above a loop that are searched for a test that it is the fallback of.
const GUARD_DEPTH: usize = 3;
/// The registers that an iteration needs for its own results.
const WORKING_REGISTERS: usize = 3;

/// A power of two above 1, or why there is none.
pub(super) fn choose_factor(
    function: &Function,
    context: &mut Context<'_>,
    model: &LoopModel,
) -> Result<u32, &'static str> {
    let (target, insts): (_, Vec<Inst>) = (context.target(), model.insts(function).collect());
    if insts.iter().any(|&it| function.data(it).callee().is_some()) {
        return Err("it makes a call, beside which its test costs little");
    }
    if insts.iter().any(|&it| function.data(it).is_vector()) {
        return Err("it works on vectors");
    }

    let frequencies = context.frequencies(function);
    let iterations = frequencies.block(model.header) / frequencies.block(model.preheader);
    if iterations < MIN_EXPECTED_ITERATIONS {
        return Err("it is expected to run few iterations");
    }
    let tree = context.dominators(function);
    if is_never_called(context)
        || tree
            .ancestors(model.preheader)
            .take(GUARD_DEPTH)
            .any(|it| is_unlikely(function, it))
    {
        return Err("it is seldom reached");
    }
    let size = loop_size(function, model).max(1);
    let is_long = has_measured_odds(function, model.latch) && iterations >= LONG_ITERATIONS;
    let growth = if is_long { 2 } else { 1 };
    let fitting = (growth * TARGET_SIZE / size).min(context.option(FACTOR).saturating_mul(growth));
    let is_step = |&(phi, value): &(Inst, Value)| {
        let next = model.next(function, phi);
        function.is_step_from(next, value) || constant_offset(function, next).0 == value
    };
    let overhead = 1 + function.phis(model.header).filter(is_step).count() as u32;
    let is_worth_doubling =
        size <= TARGET_SIZE && overhead * OVERHEAD_SHARE >= size && context.option(FACTOR) > 1;
    let fitting = if is_worth_doubling {
        fitting.max(2)
    } else {
        fitting
    };
    if fitting < 2 {
        return Err("its body is large already");
    }
    if lacks_registers(function, target, model, &insts) {
        return Err("it needs every register already");
    }
    let mut waits = function
        .phis(model.header)
        .map(|phi| recurrence(function, target, model, &insts, phi));
    if target.is_out_of_order() && waits.any(|cycles| cycles > growth * size) {
        return Err("each iteration waits for a result of the one before");
    }
    Ok(1 << fitting.ilog2())
}

/// Whether the values that live through every iteration leave no room to overlap iterations.
fn lacks_registers(
    function: &Function,
    target: &dyn Target,
    model: &LoopModel,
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
        .filter(|&it| model.is_invariant(function, it) && !is_immediate(it))
        .collect();
    held.extend(function.phis(model.header).map(|(_, value)| value));
    let floats = held
        .iter()
        .filter(|&&it| function.type_of(it).is_float())
        .count();
    [(Type::F32, floats), (Type::I64, held.len() - floats)]
        .into_iter()
        .any(|(ty, count)| count + WORKING_REGISTERS > target.register_count(ty) as usize)
}

/// The cycles from a header phi's value in one iteration to its value in the next.
fn recurrence(
    function: &Function,
    target: &dyn Target,
    model: &LoopModel,
    insts: &[Inst],
    (phi, value): (Inst, Value),
) -> u32 {
    let mut ready = FxHashMap::from_iter([(value, 0)]);
    let is_header_phi =
        |inst| function.data(inst).is_phi() && function.block_of(inst) == model.header;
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
        let starts = function
            .data(inst)
            .operands()
            .filter_map(|it| ready.get(&it));
        let end = starts.max().map(|start| start + latency);
        ready.extend(function.result(inst).zip(end));
    }
    ready.get(&model.next(function, phi)).map_or(0, |&it| it)
}
