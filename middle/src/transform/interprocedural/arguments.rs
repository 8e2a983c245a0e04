//! `arguments`: propagates constant arguments and results, and drops those that are not used.
//!
//! A parameter that every call gives the same constant or global is replaced by it. Callers go
//! first, so a constant travels down a chain of calls in one run. Unused parameters and results are
//! then dropped from the bottom up. A recursion that only passes a parameter on does not count.

use super::splice::import;
use crate::analysis::CallGraph;
use crate::ir::{Builder, FuncId, Function, InstData, Linkage, Module, Value, ValueDef};
use crate::pass::ModuleContext;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let graph = CallGraph::new(module);
    let is_private = |&id: &FuncId| module.declaration(id).linkage == Linkage::Internal;
    let order: Vec<FuncId> = graph.callees_first().filter(is_private).collect();
    for &id in order.iter().rev() {
        let propagated = propagate_arguments(module, &graph, id);
        context.count("constant arguments propagated", propagated);
    }
    for &id in &order {
        let is_propagated = propagate_result(module, &graph, id);
        context.count("constant results propagated", is_propagated.into());
        narrow(module, context, &graph, id);
    }
}

/// The constant or global that `value` is, which means the same in any function.
fn fixed(function: &Function, value: Value) -> Option<ValueDef> {
    Some(function.def(value)).filter(|it| {
        matches!(
            it,
            ValueDef::Constant(_) | ValueDef::Global(_) | ValueDef::Function(_)
        )
    })
}

/// The item, if there are some and all are the same.
fn unanimous(mut items: impl Iterator<Item = Option<ValueDef>>) -> Option<ValueDef> {
    let first = items.next()??;
    items.all(|item| item == Some(first)).then_some(first)
}

fn propagate_arguments(module: &mut Module, graph: &CallGraph, id: FuncId) -> usize {
    let mut propagated = 0;
    let params = module
        .body(id)
        .map_or(Vec::new(), |it| it.params().to_vec());
    for (position, param) in params.into_iter().enumerate() {
        let arguments = graph.callers(id).iter().filter_map(|&(caller, call)| {
            let body = module.body(caller)?;
            let argument = body.data(call).operand(position)?;
            ((caller, argument) != (id, param)).then(|| fixed(body, argument))
        });
        if let Some(def) = unanimous(arguments)
            && let Some(body) = module.body_mut(id).filter(|it| !it.uses(param).is_empty())
            && let Some(value) = import(body, def)
        {
            body.replace_uses(param, value);
            propagated += 1;
        }
    }
    propagated
}

fn propagate_result(module: &mut Module, graph: &CallGraph, id: FuncId) -> bool {
    let Some(body) = module.body(id) else {
        return false;
    };
    let returned = |ret| fixed(body, body.data(ret).operand(0)?);
    let Some(def) = unanimous(body.returns().into_iter().map(returned)) else {
        return false;
    };
    for &(caller, call) in graph.callers(id) {
        if let Some(body) = module.body_mut(caller)
            && let Some((result, value)) = body.result(call).zip(import(body, def))
        {
            body.replace_uses(result, value);
        }
    }
    true
}

fn narrow(module: &mut Module, context: &mut ModuleContext<'_>, graph: &CallGraph, id: FuncId) {
    let Some(body) = module.body(id) else { return };
    let calls_itself = |inst| body.data(inst).callee() == Some(id);
    let keep: Vec<bool> = (body.params().iter().enumerate())
        .map(|(position, &param)| {
            body.uses(param)
                .iter()
                .any(|it| !calls_itself(it.inst()) || it.position() != position)
        })
        .collect();
    let is_result_used = graph.callers(id).iter().any(|&(caller, call)| {
        let is_returned = |user| caller == id && matches!(body.data(user), InstData::Return { .. });
        module.body(caller).is_some_and(|body| {
            body.result(call)
                .is_some_and(|it| !body.users(it).all(is_returned))
        })
    });
    let result = body.result_type().filter(|_| is_result_used);
    let dropped = keep.iter().filter(|&&kept| !kept).count();
    let drops_result = result != body.result_type();
    if dropped == 0 && !drops_result {
        return;
    }
    context.count("parameters dropped", dropped);
    context.count("results dropped", drops_result.into());
    if let Some(body) = module.body_mut(id).filter(|_| drops_result) {
        for ret in body.returns() {
            body.replace_data(ret, InstData::Return { value: None });
        }
    }
    for &(caller, call) in graph.callers(id) {
        let Some(body) = module.body_mut(caller) else {
            continue;
        };
        let kept = body
            .data(call)
            .operands()
            .zip(&keep)
            .filter(|&(_, &kept)| kept);
        let data = InstData::Call {
            callee: id,
            result,
            arguments: kept.map(|(it, _)| it).collect(),
        };
        if drops_result {
            Builder::before(body, call).inst(data);
            body.remove_inst(call);
        } else {
            body.replace_data(call, data);
        }
    }
    module.narrow_signature(id, &keep, result);
}
