//! `demanded-bits`: drops masks and extensions whose work no user looks at.
//!
//! A backward analysis finds the bits of each integer that can affect the program: a store of a byte reads
//! eight, and the low bits of a sum need only the low bits of its operands. Each rewrite changes only bits that are
//! not demanded, and demands no more of its operand than before, so all can be made at once. What ranges knew of those
//! bits is lost, so this runs late.

use crate::analysis::reverse_postorder;
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::support::{Worklist, converted, remove_if_dead};
use cranelift_entity::SecondaryMap;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let candidates: Vec<Inst> = function
        .all_insts()
        .filter(|&it| is_candidate(function, it))
        .collect();
    if candidates.is_empty() {
        return;
    }
    let demanded = demanded_bits(function);
    let mut replaced = Vec::new();
    for inst in candidates {
        let (result, operand) = (function.result(inst), function.data(inst).operand(0));
        let simpler = result.and_then(|it| simplify(function, context, inst, demanded[it]));
        if let Some(value) = simpler {
            function.replace_with_value(inst, value);
            replaced.extend(operand);
            context.count("masks and extensions simplified", 1);
        }
    }
    replaced
        .into_iter()
        .for_each(|it| remove_if_dead(function, it));
}

fn is_candidate(function: &Function, inst: Inst) -> bool {
    match *function.data(inst) {
        InstData::Binary { op, rhs, .. } => {
            op == BinaryOp::And
                && function.as_integer(rhs).is_some()
                && function.type_of(rhs) != Type::I1
        }
        InstData::Unary { op, operand, .. } => match function.type_of(operand) {
            Type::I32 => op == UnaryOp::ZExt,
            from => from.is_narrow() && matches!(op, UnaryOp::ZExt | UnaryOp::SExt),
        },
        _ => false,
    }
}

/// A value that agrees with the result of `inst` in the `demanded` bits, and costs less.
fn simplify(
    function: &mut Function,
    context: &Context<'_>,
    inst: Inst,
    demanded: u64,
) -> Option<Value> {
    match *function.data(inst) {
        InstData::Binary { lhs, rhs, .. } => {
            let (mask, ty) = (function.as_constant(rhs)?.unsigned(), function.type_of(rhs));
            if demanded & !mask == 0 {
                return Some(lhs);
            }
            let is_short = |bits: u64| {
                let spare = 64 - ty.bits();
                context
                    .target()
                    .is_legal_offset((bits << spare) as i64 >> spare)
            };
            let short = [mask & demanded, mask | !demanded]
                .into_iter()
                .find(|&it| is_short(it) && !is_short(mask))?;
            Some(Builder::before(function, inst).binary_with(BinaryOp::And, lhs, short as i64))
        }
        InstData::Unary { to, operand, .. } => {
            let from = function.type_of(operand);
            (demanded & !all_bits(from) == 0 && !to.is_narrow()).then_some(())?;
            let source = match function.def_data(operand) {
                // A sign extension of an `i32` is the cheapest.
                _ if from == Type::I32 => operand,
                Some(&InstData::Unary {
                    op: UnaryOp::Trunc,
                    operand: wide,
                    ..
                }) if !function.type_of(wide).is_narrow() => wide,
                _ => return None,
            };
            Some(converted(
                &mut Builder::before(function, inst),
                source,
                to,
                UnaryOp::SExt,
            ))
        }
        _ => None,
    }
}

fn all_bits(ty: Type) -> u64 {
    u64::MAX >> (64 - ty.bits())
}

fn demanded_bits(function: &Function) -> SecondaryMap<Value, u64> {
    let mut demanded: SecondaryMap<Value, u64> = function.value_map();
    let blocks = reverse_postorder(function).into_iter().rev();
    let mut worklist = Worklist::new(function, blocks.flat_map(|it| function.insts_reversed(it)));
    while let Some(inst) = worklist.pop() {
        let (data, of_result) = (
            function.data(inst),
            function.result(inst).map_or(0, |it| demanded[it]),
        );
        for (position, operand) in data.operands().enumerate() {
            let ty = function.type_of(operand);
            if let Some(definition) = function.def_inst(operand).filter(|_| ty.is_integer()) {
                let bits = demand(function, data, position, of_result) & all_bits(ty);
                if bits & !demanded[operand] != 0 {
                    demanded[operand] |= bits;
                    worklist.push(definition);
                }
            }
        }
    }
    demanded
}

/// The bits of the operand at `position` that the `demanded` bits of the result depend on.
fn demand(function: &Function, data: &InstData, position: usize, demanded: u64) -> u64 {
    use BinaryOp::*;
    // What is shifted in from above the top bit of `value` is a copy of that bit.
    let with_sign = |value, bits: u64, is_copied: bool| {
        bits | u64::from(is_copied) << (function.type_of(value).bits() - 1)
    };
    match *data {
        InstData::Phi { .. } => demanded,
        InstData::Select { .. } if position > 0 => demanded,
        InstData::Unary {
            op: UnaryOp::Trunc | UnaryOp::ZExt,
            ..
        } => demanded,
        InstData::Unary {
            op: UnaryOp::SExt,
            operand,
            ..
        } => with_sign(
            operand,
            demanded,
            demanded & !all_bits(function.type_of(operand)) != 0,
        ),
        InstData::Binary { op, lhs, rhs } => {
            let (ty, known) = (
                function.type_of(lhs),
                function.as_constant(rhs).map(|it| it.unsigned()),
            );
            let top = u64::from(ty.bits() - 1);
            // Carries only go up.
            let and_below = u64::MAX.unbounded_shr(demanded.leading_zeros());
            match (op, known) {
                (Shl | LShr | AShr, _) if position == 1 => top,
                (And, Some(mask)) => demanded & mask,
                (And | Or | Xor, _) => demanded,
                (Add | Sub | Mul, _) | (Shl, None) => and_below,
                (Shl, Some(by)) => demanded >> (by & top),
                (LShr, Some(by)) => demanded << (by & top),
                (AShr, Some(by)) => with_sign(
                    lhs,
                    demanded << (by & top),
                    demanded > all_bits(ty) >> (by & top),
                ),
                _ => u64::MAX,
            }
        }
        _ => u64::MAX,
    }
}
