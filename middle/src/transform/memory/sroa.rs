//! `sroa`: splits a local array into scalars if every subscript of it is a constant.
//!
//! Each element that is used gets a variable of its own, which `mem2reg` then turns into values.

use super::mem2reg;
use crate::ir::{Builder, Constant, Function, Inst, InstData, Type, Value};
use crate::pass::Context;
use crate::spelling::counted;
use crate::transform::support::remove_if_dead;
use std::collections::BTreeMap;
use std::ops::Range;

/// The most elements split off one array. More would only be spilled again.
const MAX_ELEMENTS: usize = 48;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut slots = Vec::new();
    for inst in function.insts(function.entry()).collect::<Vec<Inst>>() {
        if function.has_inst(inst)
            && let InstData::Alloca { element, count } = *function.data(inst)
            && let Some(array) = function.result(inst)
        {
            let span = function.span(inst);
            let Some(accesses) = constant_accesses(function, array, element, count) else {
                continue;
            };
            let Some(elements) = split(function, array, element, &accesses) else {
                context.missed(
                    span,
                    "array not split into scalars: too many of its elements are used",
                );
                continue;
            };
            if count > 1 {
                let scalars = counted(elements.len(), "scalar");
                context.applied(span, format_args!("array split into {scalars}"));
                context.count("arrays split", 1);
            }
            slots.extend(elements);
        }
    }
    mem2reg::promote(function, context, &slots);
}

/// Each access of `array` with the elements that it covers, if all are known and in bounds.
fn constant_accesses(
    function: &Function,
    array: Value,
    element: Type,
    count: u32,
) -> Option<Vec<(Inst, Range<i64>)>> {
    let width = i64::from(element.bytes());
    let mut accesses = Vec::new();
    let mut addresses = vec![(array, 0i64)];
    while let Some((address, at)) = addresses.pop() {
        for user in function.users(address) {
            let mut derive = |index, stride: u32| {
                let moved = function.as_integer(index)?.checked_mul(stride.into())?;
                addresses.push((function.result(user)?, at.checked_add(moved)?));
                Some(0)
            };
            let bytes = match *function.data(user) {
                InstData::Elem { index, stride, .. } => derive(index, stride)?,
                InstData::PtrAdd { offset, .. } => derive(offset, 1)?,
                InstData::Load { ty, .. } if ty == element => width,
                InstData::Store { value, .. } if function.type_of(value) == element => width,
                InstData::Clear { bytes, .. } => bytes.into(),
                _ => return None,
            };
            if bytes > 0 {
                let elements = at / width..at / width + bytes / width;
                let fits = at >= 0
                    && at % width == 0
                    && bytes % width == 0
                    && elements.end <= count.into();
                accesses.push(fits.then_some((user, elements))?);
            }
        }
    }
    Some(accesses)
}

/// Sends each access to a variable for its element, and returns those variables.
fn split(
    function: &mut Function,
    array: Value,
    element: Type,
    accesses: &[(Inst, Range<i64>)],
) -> Option<Vec<Value>> {
    let (clears, single): (Vec<_>, Vec<_>) = (accesses.iter().cloned())
        .partition(|&(inst, _)| matches!(function.data(inst), InstData::Clear { .. }));
    let mut slots: BTreeMap<i64, Value> = single
        .iter()
        .map(|(_, elements)| (elements.start, array))
        .collect();
    if slots.len() > MAX_ELEMENTS {
        return None;
    }
    let alloca = function.def_inst(array)?;
    for slot in slots.values_mut() {
        *slot = Builder::before(function, alloca).value(InstData::Alloca { element, count: 1 });
        function.name_value_after(*slot, array);
    }
    let addresses: Vec<Value> = accesses
        .iter()
        .filter_map(|&(inst, _)| function.data(inst).accessed_address())
        .collect();
    for (inst, elements) in single {
        function.set_accessed_address(inst, slots[&elements.start]);
    }
    for (clear, elements) in clears {
        let zero = function.constant(Constant::zero(element));
        for (_, &slot) in slots.range(elements) {
            Builder::before(function, clear).store(zero, slot);
        }
        function.remove_inst(clear);
    }
    addresses
        .into_iter()
        .for_each(|address| remove_if_dead(function, address));
    Some(slots.into_values().collect())
}
