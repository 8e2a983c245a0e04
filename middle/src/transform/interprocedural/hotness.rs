//! How often each function is expected to be called in one run of the program, or was in a profile's runs.

use crate::analysis::CallGraph;
use crate::ir::{FuncId, Module};
use crate::pass::ModuleContext;
use cranelift_entity::SecondaryMap;

/// A recursion is credited with as many calls as a loop is with iterations.
const CALLS_PER_RECURSION: f32 = 16.0;
/// Keeps the estimate finite in a deep call graph.
const MAX_CALLS: f32 = 1e12;

pub(super) fn hotness(
    module: &Module,
    graph: &CallGraph,
    context: &mut ModuleContext<'_>,
) -> SecondaryMap<FuncId, f32> {
    let mut calls: SecondaryMap<FuncId, f32> = SecondaryMap::new();
    for id in graph.callees_first().rev() {
        let Some(body) = module.body(id) else {
            continue;
        };
        if module.declaration(id).linkage.has_unknown_callers() {
            calls[id] += 1.0;
        }
        if graph.is_recursive(id) {
            calls[id] = calls[id].max(1.0) * CALLS_PER_RECURSION;
        }
        let measured = module.declaration(id).attributes.entry_count;
        calls[id] = measured.map_or(calls[id].min(MAX_CALLS), |it| it as f32);
        for &(call, callee) in graph
            .calls(id)
            .iter()
            .filter(|it| !graph.are_mutual(id, it.1))
        {
            let frequencies = context.function(module, id).frequencies(body);
            calls[callee] += calls[id] * frequencies.block(body.block_of(call));
        }
    }
    calls
}
