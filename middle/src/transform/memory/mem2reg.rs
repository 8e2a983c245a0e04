//! `mem2reg`: turns local variables into SSA values.
//!
//! An alloca qualifies if it is only loaded and stored, at one type. Each load becomes the value
//! last stored: found in its own block, or else by the [`SsaBuilder`]. A variable that is read
//! before it is written may hold anything, and gets zero.

use crate::ir::{Function, Inst, InstData, Type, Value};
use crate::pass::Context;
use crate::transform::support::SsaBuilder;
use cranelift_entity::SecondaryMap;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let entry = function.insts(function.entry());
    let slots: Vec<Value> = entry
        .filter_map(|inst| promotable(function, inst))
        .collect();
    context.count("variables promoted", slots.len());
    promote(function, context, &slots);
}

fn promotable(function: &Function, inst: Inst) -> Option<Value> {
    let InstData::Alloca { element, .. } = *function.data(inst) else {
        return None;
    };
    let slot = function.result(inst)?;
    let is_plain_access = |user| match *function.data(user) {
        InstData::Load { ty, .. } => ty == element,
        InstData::Store { value, .. } => function.type_of(value) == element,
        _ => false,
    };
    function.users(slot).all(is_plain_access).then_some(slot)
}

/// Replaces `slots`, allocas that are only loaded and stored at their own type.
pub(crate) fn promote(function: &mut Function, context: &mut Context<'_>, slots: &[Value]) {
    if slots.is_empty() {
        return;
    }
    let tree = context.dominators(function);
    let mut number_of: SecondaryMap<Value, Option<u32>> = function.value_map();
    for (number, &slot) in slots.iter().enumerate() {
        number_of[slot] = Some(number as u32);
    }
    let in_order = tree
        .preorder()
        .iter()
        .flat_map(|&block| function.insts(block));
    let accesses: Vec<(u32, Inst)> = in_order
        .filter_map(|inst| Some((number_of[function.data(inst).accessed_address()?]?, inst)))
        .collect();
    let mut by_slot = accesses.clone();
    by_slot.sort_by_key(|&(number, _)| number);

    let mut builder = SsaBuilder::new(function, &tree);
    let mut loaded: SecondaryMap<Value, Option<Value>> = function.value_map();
    for group in by_slot.chunk_by(|a, b| a.0 == b.0) {
        let slot = slots[group[0].0 as usize];
        let phis = resolve_loads(function, &mut builder, slot, group, &mut loaded);
        context.count("phis added", phis);
    }
    // A load may yield another load, which dominates it and so was settled before.
    for (_, inst) in accesses {
        if let Some(result) = function.result(inst)
            && let Some(value) = loaded[result]
        {
            let value = loaded[value].unwrap_or(value);
            loaded[result] = Some(value);
            function.replace_uses(result, value);
        }
        function.remove_inst(inst);
    }
    for &slot in slots {
        if let Some(alloca) = function.def_inst(slot) {
            function.remove_inst(alloca);
        }
    }
}

/// Finds what each load among the `accesses` of `slot` yields, and returns the phis that took.
fn resolve_loads(
    function: &mut Function,
    builder: &mut SsaBuilder<'_>,
    slot: Value,
    accesses: &[(u32, Inst)],
    loaded: &mut SecondaryMap<Value, Option<Value>>,
) -> usize {
    let mut stores = Vec::new();
    let mut exposed: Vec<(Value, Type, Inst)> = Vec::new();
    for &(_, inst) in accesses {
        let block = function.block_of(inst);
        match (function.data(inst), function.result(inst), stores.last()) {
            (&InstData::Store { value, .. }, ..) => stores.push((block, value)),
            (_, Some(result), Some(&(at, value))) if at == block => loaded[result] = Some(value),
            (&InstData::Load { ty, .. }, Some(result), _) => exposed.push((result, ty, inst)),
            _ => {}
        }
    }
    let Some(&(_, ty, _)) = exposed.first() else {
        return 0;
    };
    let mut variable = builder.variable(ty, slot, stores);
    for (result, _, load) in exposed {
        loaded[result] = Some(variable.at_start(function, function.block_of(load)));
    }
    variable.finish(function)
}
