//! `devirtualize`: calls the few functions of a constant table by name, in place of the table's entry.
//!
//! That is how a method is called, and many a handler in C. If the entries that the index can reach name at most two
//! functions, the index chooses between direct calls. If two fill most of them, it does so for those, and the
//! call through the table stays for the rest. The direct calls can then be inlined.

use super::direct_calls::{calling, close_callers, target_position};
use crate::ir::{
    Block, Builder, FuncId, Function, Inst, InstData, Module, Predicate, Type, UnaryOp, Value,
};
use crate::pass::ModuleContext;
use crate::transform::support::{Lookup, remove_if_dead, split_off_allocas};
use rustc_hash::FxHashSet;

/// The most entries that are looked at for one call.
const MAX_ENTRIES: u64 = 64;
/// Each further target costs a test that may be mispredicted, and a copy of the call.
const MAX_TARGETS: usize = 2;
/// The share of the entries that those targets must fill.
const DOMINANT_SHARE: f32 = 0.66;

/// One of the calls that take the place of an indirect one.
struct Arm {
    call: InstData,
    indices: Vec<i32>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let mut callees = FxHashSet::default();
    for id in module.functions().collect::<Vec<FuncId>>() {
        module.edit_body(id, |function, module| {
            let is_indirect = |&it: &Inst| target_position(function, module, it).is_some();
            let calls: Vec<Inst> = function.all_insts().filter(is_indirect).collect();
            // The last goes first, so that splitting a block moves each instruction once.
            for call in calls.into_iter().rev() {
                let Some((address, index, arms)) = plan(function, module, call) else {
                    continue;
                };
                let context = &mut context.function(module, id);
                let message = match arms.iter().any(|it| it.call == *function.data(call)) {
                    true => "call through a table made direct for its usual targets",
                    false => "call through a table made direct",
                };
                context.applied(function.span(call), message);
                context.count("calls devirtualised", 1);
                callees.extend(arms.iter().filter_map(|it| it.call.callee()));
                branch_to(function, call, index, arms);
                remove_if_dead(function, address);
            }
        });
    }
    if !callees.is_empty() {
        close_callers(module, context, &callees);
    }
}

/// The address that `call` calls, the index by which that is looked up, and the calls to make. The last
/// of those is for every index that the others do not have.
fn plan(function: &Function, module: &Module, call: Inst) -> Option<(Value, Value, Vec<Arm>)> {
    let address = function
        .data(call)
        .operand(target_position(function, module, call)?)?;
    let (lookup, index) = Lookup::of(function, address)?;
    let (table, places) = lookup.places(module, MAX_ENTRIES)?;
    let (mut arms, mut count) = (Vec::<Arm>::new(), 0);
    for (index, offset) in places {
        // Calling null is undefined, so no such index occurs.
        if table
            .initial_value(Type::I64, offset)
            .is_some_and(|it| it.is_zero())
        {
            continue;
        }
        count += 1;
        let target = table.initial_address(offset);
        let Some(call) = target.and_then(|it| calling(function, module, call, it)) else {
            continue;
        };
        match arms.iter_mut().find(|it| it.call == call) {
            Some(arm) => arm.indices.push(index),
            None => arms.push(Arm {
                call,
                indices: vec![index],
            }),
        }
    }
    arms.sort_by_key(|it| std::cmp::Reverse(it.indices.len()));
    arms.truncate(MAX_TARGETS);
    let covered: usize = arms.iter().map(|it| it.indices.len()).sum();
    (covered > 0 && covered as f32 >= DOMINANT_SHARE * count as f32).then_some(())?;
    arms.reverse();
    if covered < count {
        let call = function.data(call).clone();
        arms.push(Arm {
            call,
            indices: Vec::new(),
        });
    }
    Some((address, index, arms))
}

fn branch_to(function: &mut Function, call: Inst, mut index: Value, arms: Vec<Arm>) {
    if let [only] = &arms[..] {
        return function.replace_data(call, only.call.clone());
    }
    // Locals must stay in the first block.
    if function.block_of(call) == function.entry() {
        split_off_allocas(function, "start");
    }
    let (before, span) = (function.block_of(call), function.span(call));
    let after = function.split_block(call, "called");
    let (mut results, mut cases) = (Vec::new(), Vec::<(i32, Block)>::new());
    let mut default = after;
    for arm in arms {
        default = function.add_block_before(after, "target");
        let mut builder = Builder::at_end(function, default);
        let inst = builder.at(span).inst(arm.call);
        builder.jump(after);
        results.extend(function.result(inst).map(|it| (default, it)));
        cases.extend(arm.indices.iter().map(|&it| (it, default)));
    }
    cases.retain(|it| it.1 != default);
    cases.sort_by_key(|it| it.0);
    let mut builder = Builder::at_end(function, before);
    builder.at(span);
    if builder.function().type_of(index) == Type::I64 {
        index = builder.unary(UnaryOp::Trunc, Type::I32, index);
    }
    if let [(only, target)] = cases[..] {
        let is_it = builder.compare_with(Predicate::Eq, index, only.into());
        builder.branch(is_it, target, default);
    } else {
        builder.inst(InstData::Switch {
            value: index,
            default,
            cases,
        });
    }
    match function.result(call) {
        Some(result) => {
            let ty = function.type_of(result);
            let merged = Builder::before(function, call).phi(ty, &results);
            function.replace_with_value(call, merged);
        }
        None => function.remove_inst(call),
    }
}
