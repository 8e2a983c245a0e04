//! `mem2reg`: turns local variables into SSA values.
//!
//! An alloca qualifies if it is only loaded and stored, at one type. Each load becomes the value
//! last stored: found in its own block, or else by the [`SsaBuilder`]. A variable that is read
//! before it is written may hold anything, and gets zero. One that would take too many phis stays
//! in memory. So do all in a function with a call that returns twice: after `x = i`, the two would be one
//! value, which a later iteration changes before the second return reads `x`.

use crate::ir::{AddressUse, Function, Inst, InstData, Type, Use, Value};
use crate::pass::Context;
use crate::transform::support::{Read, SsaBuilder, Variable, remove_if_dead};
use cranelift_entity::SecondaryMap;

/// A variable with this many accesses is promoted before the others.
const MANY_ACCESSES: usize = 32;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    if context.module().may_be_reentered(function) {
        return;
    }
    let entry = function.insts(function.entry());
    let slots: Vec<Value> = entry
        .filter_map(|inst| promotable(function, inst))
        .collect();
    let promoted = promote(function, context, &slots);
    context.count("variables promoted", promoted);
}

fn promotable(function: &Function, inst: Inst) -> Option<Value> {
    let InstData::Alloca { element, .. } = *function.data(inst) else {
        return None;
    };
    let slot = function.result(inst)?;
    // A slot whose own address is stored has escaped.
    let is_plain_access = |it: &Use| {
        function.accessed_type(it.inst()) == Some(element)
            && function.data(it.inst()).address_use(it.position()) != AddressUse::Escape
    };
    function
        .uses(slot)
        .iter()
        .all(is_plain_access)
        .then_some(slot)
}

/// Replaces `slots`, allocas that are only loaded and stored at their own type, and says how many
/// of them went.
pub fn promote(function: &mut Function, context: &mut Context<'_>, slots: &[Value]) -> usize {
    if slots.is_empty() {
        return 0;
    }
    let tree = context.dominators(function);
    let mut is_promoted: SecondaryMap<Value, bool> = function.value_map();
    let mut number_of: SecondaryMap<Value, u32> = function.value_map();
    for (&slot, number) in slots.iter().zip(0..) {
        (is_promoted[slot], number_of[slot]) = (true, number);
    }

    let in_order = function.insts_in(tree.preorder());
    let mut accesses: Vec<(Value, Inst)> = in_order
        .filter_map(|inst| Some((function.data(inst).accessed_address()?, inst)))
        .filter(|&(slot, _)| is_promoted[slot])
        .collect();
    let mut by_slot = accesses.clone();
    by_slot.sort_by_key(|&(slot, _)| number_of[slot]);

    let mut builder = SsaBuilder::new(function, &tree);
    let mut loaded: SecondaryMap<Value, Option<Value>> = function.value_map();
    let mut groups: Vec<_> = by_slot.chunk_by(|a, b| a.0 == b.0).collect();
    // Should the budget run out, those that are used most have had their turn.
    groups.sort_by_key(|group| group.len() < MANY_ACCESSES);
    for group in groups {
        match resolve_loads(function, &mut builder, group) {
            Some(values) => values
                .into_iter()
                .for_each(|(load, it)| loaded[load] = Some(it)),
            None => is_promoted[group[0].0] = false,
        }
    }
    context.count("phis added", builder.phis);
    // A slot that stays may be new to the facts, and hold an address.
    let holds_address = |slot| {
        function
            .users(slot)
            .any(|it| function.accessed_type(it) == Some(Type::Ptr))
    };
    if slots
        .iter()
        .any(|&it| !is_promoted[it] && holds_address(it))
    {
        context.forget_program();
    }

    // A load may yield another load, which dominates it and so was settled before.
    accesses.retain(|&(slot, _)| is_promoted[slot]);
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
    let promoted = slots.iter().filter(|&&slot| is_promoted[slot]);
    promoted
        .clone()
        .for_each(|&slot| remove_if_dead(function, slot));
    promoted.count()
}

/// The result of each load among the `accesses` of one slot, with the value that it yields.
fn resolve_loads(
    function: &mut Function,
    builder: &mut SsaBuilder<'_>,
    accesses: &[(Value, Inst)],
) -> Option<Vec<(Value, Value)>> {
    let (mut definitions, mut reads) = (Vec::new(), Vec::new());
    let (mut resolved, mut exposed) = (Vec::new(), Vec::new());
    for &(_, inst) in accesses {
        let block = function.block_of(inst);
        match (function.result(inst), definitions.last()) {
            (None, _) => definitions.push((block, function.data(inst).operand(0)?)),
            (Some(result), Some(&(at, value))) if at == block => resolved.push((result, value)),
            (Some(result), _) => {
                exposed.push(result);
                reads.push(Read::Start(block));
            }
        }
    }
    if let Some(&first) = exposed.first() {
        let variable = Variable {
            ty: function.type_of(first),
            model: accesses[0].0,
            definitions,
            reads,
            is_in_memory: true,
        };
        resolved.extend(
            exposed
                .into_iter()
                .zip(builder.resolve(function, &variable)?),
        );
    }
    Some(resolved)
}
