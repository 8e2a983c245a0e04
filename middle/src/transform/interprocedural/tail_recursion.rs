//! `tail-recursion`: turns a function's last call of itself into a jump to its start.
//!
//! The call's result may be returned as it is, or after one associative and commutative operation
//! with something computed without it, as in `n * f(n - 1)`. Those operands are then gathered in an
//! accumulator, which each remaining `ret` applies. Wrapping makes that exact for integers.

use super::copies::calls_of;
use crate::analysis::{Origin, Origins};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, Position, Span, Type, Value, ValueList,
};
use crate::pass::Context;

/// The most empty blocks followed from a call to its `ret`.
const MAX_HOPS: usize = 8;

struct TailCall {
    call: Inst,
    /// The instruction that combines the result with something else.
    combine: Option<(Inst, BinaryOp)>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let calls = calls_of(function, context.id());
    convert(function, context, calls);
}

/// `linear-recursion`: the same, but only where no recursion is then left. It runs early, to let
/// the function be inlined, and leaves a recursion that branches as `memoize` needs it.
pub(crate) fn run_linear(function: &mut Function, context: &mut Context<'_>) {
    let calls = calls_of(function, context.id());
    if calls.iter().all(|&call| classify(function, call).is_ok()) {
        convert(function, context, calls);
    }
}

fn convert(function: &mut Function, context: &mut Context<'_>, calls: Vec<Inst>) {
    let mut tail_calls: Vec<TailCall> = Vec::new();
    let mut operator = None;
    for call in calls {
        let span = function.span(call);
        match classify(function, call) {
            Ok(TailCall {
                combine: Some((_, op)),
                ..
            }) if *operator.get_or_insert(op) != op => {
                context.missed(
                    span,
                    "recursion not made a loop: another call combines its result differently",
                );
            }
            Ok(tail_call) => {
                context.applied(span, "recursion made a loop");
                tail_calls.push(tail_call);
            }
            Err(reason) => {
                context.missed(span, format_args!("recursion not made a loop: {reason}"))
            }
        }
    }
    context.count("calls made jumps", tail_calls.len());
    if !tail_calls.is_empty() {
        make_loop(function, &tail_calls, operator);
    }
}

fn classify(function: &Function, call: Inst) -> Result<TailCall, &'static str> {
    const NOT_LAST: &str = "there is work to do after the call";
    let mut outcome = function.result(call);
    let mut combine = None;
    let after = std::iter::successors(function.next_inst(call), |&it| function.next_inst(it));
    for inst in after.filter(|&it| !function.data(it).is_terminator()) {
        let data = function.data(inst);
        let uses_outcome = data.operands().filter(|&it| Some(it) == outcome).count();
        let sole_use = outcome.is_some_and(|it| function.uses(it).len() == 1);
        match *data {
            _ if uses_outcome == 0 && data.is_pure() => {}
            InstData::Binary { op, .. } if op.is_associative() && sole_use && combine.is_none() => {
                combine = Some((inst, op));
                outcome = function.result(inst);
            }
            _ => return Err(NOT_LAST),
        }
    }
    if !returns(function, function.block_of(call), outcome) {
        return Err(NOT_LAST);
    }
    let mut addresses = function
        .data(call)
        .operands()
        .filter(|&it| function.type_of(it) == Type::Ptr);
    let is_local = |origin| matches!(origin, Origin::Local(_) | Origin::Anything);
    if addresses.any(|address| Origins::of(function, address).iter().any(is_local)) {
        return Err("it is passed a local array, which the next round would overwrite");
    }
    Ok(TailCall { call, combine })
}

/// Whether `outcome` is returned from the end of `block`, with nothing but phis in between.
fn returns(function: &Function, mut block: Block, mut outcome: Option<Value>) -> bool {
    for _ in 0..MAX_HOPS {
        let target = match function.terminator_data(block) {
            Some(&InstData::Return { value }) => return value == outcome,
            Some(&InstData::Jump { target }) => target,
            _ => return false,
        };
        if function.terminator(target).map(Position::Before) != Some(function.after_phis(target)) {
            return false;
        }
        let carrier = (function.phis(target))
            .find(|&(phi, _)| Some(function.phi_input(phi, block)) == outcome);
        outcome = carrier.map(|(_, result)| result).or(outcome);
        block = target;
    }
    false
}

fn make_loop(function: &mut Function, tail_calls: &[TailCall], operator: Option<BinaryOp>) {
    let header = split_off_allocas(function, "tail.loop");
    let entry = function.entry();
    let mut phis = Vec::new();
    for param in function.params().to_vec() {
        let (phi, value) = function.add_phi(header, function.type_of(param), Span::default());
        function.name_value_after(value, param);
        function.replace_uses(param, value);
        function.set_phi_input(phi, entry, param);
        phis.push(phi);
    }
    let accumulator = operator.zip(function.result_type()).map(|(op, ty)| {
        let (phi, value) = function.add_phi(header, ty, Span::default());
        let identity = function.integer(ty, identity_of(op));
        function.name_value(value, "accumulator");
        function.set_phi_input(phi, entry, identity);
        phis.push(phi);
        (op, value)
    });
    for &TailCall { call, combine } in tail_calls {
        let block = function.block_of(call);
        let mut inputs: ValueList = function.data(call).operands().collect();
        if let Some((_, so_far)) = accumulator {
            let combined = combine.and_then(|(inst, _)| function.result(inst));
            inputs.push(combined.unwrap_or(so_far));
            function.replace_with_value(call, so_far);
        } else {
            function.remove_inst(call);
        }
        function.set_jump(block, header);
        for (&phi, input) in phis.iter().zip(inputs) {
            function.set_phi_input(phi, block, input);
        }
    }
    let Some((op, so_far)) = accumulator else {
        return;
    };
    for ret in function
        .blocks()
        .filter_map(|it| function.terminator(it))
        .collect::<Vec<Inst>>()
    {
        if let InstData::Return { value: Some(value) } = *function.data(ret) {
            let total = Builder::before(function, ret).binary(op, so_far, value);
            function.set_operand(ret, 0, total);
        }
    }
}

/// Leaves only the allocas in the entry block, and returns the block that has the rest.
pub(super) fn split_off_allocas(function: &mut Function, name: &str) -> Block {
    let entry = function.entry();
    let first = function
        .first_inst(entry)
        .expect("a block has a terminator");
    let header = function.split_block(first, name);
    let is_alloca = |&inst: &Inst| matches!(function.data(inst), InstData::Alloca { .. });
    for alloca in function
        .insts(header)
        .filter(is_alloca)
        .collect::<Vec<Inst>>()
    {
        function.move_inst(alloca, Position::End(entry));
    }
    header
}

fn identity_of(op: BinaryOp) -> i64 {
    match op {
        BinaryOp::Mul => 1,
        BinaryOp::And => -1,
        _ => 0,
    }
}
