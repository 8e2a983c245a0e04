//! Turns subscripts into 64-bit arithmetic, with small constants added last.
//!
//! `a[i + 1]` becomes `(a + 4·i) + 4`, so that it shares the sum with `a[i]` and the load takes the
//! constant. That is exact wherever it matters if subscripts stay in range: an accessed one is
//! then far from wrapping, so neither has `i`.

use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Subscript, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::support::remove_if_dead;

pub(super) fn lower_subscripts(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let in_order = function.insts_in(tree.reverse_postorder());
    let is_subscript = |&inst: &Inst| matches!(function.data(inst), InstData::Elem { .. });
    let subscripts: Vec<Inst> = in_order.filter(is_subscript).collect();
    context.count("subscripts lowered", subscripts.len());
    let mut unused = Vec::new();
    for inst in subscripts {
        let Some(old) = function.result(inst) else {
            continue;
        };
        let Some(Subscript {
            base,
            index,
            stride,
            ..
        }) = function.as_displacement(old)
        else {
            continue;
        };
        let is_in_range = function.as_subscript(old).is_some();
        let (stride, block) = (i64::from(stride), function.block_of(inst));
        let is_legal = |bytes: &i64| context.target().is_legal_offset(*bytes);
        let (mut address, mut bytes) = match split_constant(function, base) {
            Some((base, bytes)) if is_legal(&bytes) => (base, bytes),
            _ => (base, 0),
        };
        // A sum from an earlier loop stays whole, or its operand would outlive that loop too.
        let home = function.def_block(index).and_then(|it| loops.innermost(it));
        let (variable, constant) =
            match (function.as_integer(index), split_constant(function, index)) {
                (Some(constant), _) => (None, constant),
                (_, Some((variable, constant)))
                    if is_in_range
                        && is_legal(&(bytes + constant * stride))
                        && home.is_none_or(|id| loops.contains(id, block)) =>
                {
                    (Some(variable), constant)
                }
                _ => (Some(index), 0),
            };
        bytes += constant * stride;
        let mut builder = Builder::before(function, inst);
        if let Some(variable) = variable {
            let wide = builder.unary(UnaryOp::SExt, Type::I64, variable);
            let offset = builder.binary_with(BinaryOp::Mul, wide, stride);
            address = builder.ptr_add(address, offset);
        }
        if bytes != 0 {
            let offset = builder.constant(bytes);
            address = builder.ptr_add(address, offset);
        }
        function.replace_with_value(inst, address);
        unused.extend([base, index]);
    }
    unused
        .into_iter()
        .for_each(|value| remove_if_dead(function, value));
}

/// The parts of a sum with a constant.
fn split_constant(function: &Function, value: Value) -> Option<(Value, i64)> {
    match *function.def_data(value)? {
        InstData::Binary {
            op: BinaryOp::Add,
            lhs,
            rhs,
        }
        | InstData::PtrAdd {
            base: lhs,
            offset: rhs,
        } => Some((lhs, function.as_integer(rhs)?)),
        _ => None,
    }
}
