//! `sroa`: splits a local array into scalars if every subscript of it is a constant.
//!
//! Each element that is used gets a variable of its own, which `mem2reg` then turns into values.

use super::mem2reg;
use crate::analysis::{address_uses, constant_offset};
use crate::ir::{AddressUse, Builder, Constant, Function, Inst, InstData, Type, Use, Value};
use crate::pass::Context;
use crate::transform::support::{plural, remove_if_dead};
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
                let message = "array not split into scalars: too many of its elements are used";
                context.missed(span, message);
                continue;
            };
            if count > 1 {
                let scalars = plural(elements.len(), "scalar");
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
    let access_of = |(operand, kind): (Use, AddressUse)| {
        let inst = operand.inst();
        // Whatever is handed the address may reach any element.
        matches!(kind, AddressUse::Read | AddressUse::Write).then_some(())?;
        let (base, at) = constant_offset(function, function.data(inst).accessed_address()?);
        let bytes = i64::from(function.accessed_bytes(inst)?);
        let elements = at / width..at / width + bytes / width;
        let is_whole = at % width == 0
            && bytes % width == 0
            && function.accessed_type(inst).is_none_or(|it| it == element);
        (base == array && is_whole && at >= 0 && elements.end <= count.into())
            .then_some((inst, elements))
    };
    address_uses(function, array).map(access_of).collect()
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
