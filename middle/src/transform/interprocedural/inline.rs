//! `inline`: replaces calls by the callee's body, where that pays.
//!
//! Small callees go first, from the bottom of the call graph up, so each is measured with its own
//! callees already in it. How small depends on how often the call is expected to run. Then
//! functions with a single call move into their caller, from the top down, so that a long chain of
//! them is copied once and not once for each link.

use super::hotness::hotness;
use super::splice::Callee;
use super::unused::remove_unused;
use crate::analysis::{CallGraph, constant_offset};
use crate::ir::{Fact, FuncId, Function, Inlining, Inst, Linkage, Module};
use crate::pass::{Context, ModuleContext, PassOption};
use crate::transform::support::is_profiled;
use cranelift_entity::SecondaryMap;
use std::rc::Rc;

/// A body of this weight is about as large as the call that it replaces.
const TINY: u32 = 10;
/// The weight up to which a body is copied into a function that unknown code may call often.
const SMALL: u32 = 40;
/// The same for a body that the program wants inlined.
const WANTED: u32 = 100;
/// A body may be so much larger for each argument that is a constant, and for each that is the address of a
/// local, which may then move to registers.
const CONSTANT_ARGUMENT: u32 = 8;
const LOCAL_ARGUMENT: u32 = 16;
/// A call is left if it runs less often than this for each call of such a function.
const SELDOM: f32 = 0.02;
/// Keeps a tree of functions that must all be inlined from growing without bound.
const MAX_FORCED_SIZE: usize = 50_000;
/// The weight up to which a body is worth copying for a call that runs often.
pub(crate) const WEIGHT: PassOption = PassOption::new("weight", 150);
/// A module that is not a whole program shares the code cache with the rest, and gets this many times less.
const PART_SHARE: u32 = 3;
/// The expected executions from which a call counts as running often.
const OFTEN: f32 = 3.0;
/// With a profile, a call that runs this many times takes a body of up to this weight.
const HOT: (f32, u32) = (100.0, 500);
/// The same two, as shares of all the calls that a profile counted.
const OFTEN_SHARE: f32 = 0.0001;
const HOT_SHARE: f32 = 0.002;
/// A caller with this many instructions takes only tiny bodies: passes and caches suffer beyond it.
const MAX_CALLER_SIZE: usize = 2500;
/// The locals that a recursive caller may take on, since each level of it pays for them in stack.
const MAX_RECURSIVE_FRAME: u64 = 64;
/// The locals that any other caller may take on: they then stay while its other callees run.
const MAX_FRAME: u64 = 16 << 10;
/// With threads, the locals of a function with no effects: so few are likely to become scalars.
const MAX_SHARED_FRAME: u64 = 64;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    remove_unused(module, context);
    inline_calls_of(module, context, &|_| true);
}

/// Inlines where it pays, but only the functions that `is_offered`.
pub(super) fn inline_calls_of(
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    is_offered: &dyn Fn(FuncId) -> bool,
) {
    inline_small(module, context, is_offered);
    remove_unused(module, context);
    inline_called_once(module, context, is_offered);
    remove_unused(module, context);
}

fn inline_small(
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    is_offered: &dyn Fn(FuncId) -> bool,
) {
    let graph = CallGraph::new(module);
    let calls_of = hotness(module, &graph, context);
    let is_whole = module.assumes(Fact::ClosedWorld);
    let has_profile = module.bodies().any(|(_, body)| is_profiled(body));
    // A function that only others call back is copied like any other. The calls in the copy stay calls.
    let mut calls_itself: SecondaryMap<FuncId, bool> = SecondaryMap::new();
    for id in module.functions() {
        calls_itself[id] = graph.calls(id).iter().any(|it| it.1 == id);
    }
    let counts = module
        .functions()
        .filter_map(|it| module.declaration(it).attributes.entry_count);
    let all_calls: f32 = counts.map(|it| it as f32).sum();
    let mut callees: SecondaryMap<FuncId, Option<Rc<Option<Callee>>>> = SecondaryMap::new();
    for caller in graph
        .callees_first()
        .filter(|&it| graph.calls(it).iter().any(|call| is_offered(call.1)))
    {
        module.edit_body(caller, |function, module| {
            let context = &mut context.function(module, caller);
            let frequencies = context.frequencies(function);
            let mut calls: Vec<(f32, Inst, FuncId)> = (graph.calls(caller).iter().rev())
                .filter(|it| is_offered(it.1))
                .map(|&(call, id)| (frequencies.block(function.block_of(call)), call, id))
                .collect();
            // The hottest calls get the room first. In one block the last goes first, so that
            // splitting the block moves each instruction once.
            calls.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (frequency, call, id) in calls {
                let name = &module.declaration(id).name;
                if calls_itself[id] {
                    let message = format_args!("`{name}` not inlined: it is recursive");
                    context.missed(function.span(call), message);
                    continue;
                }
                let Some(body) = module.body(id) else {
                    continue;
                };
                let advice = module.declaration(id).attributes.inlining;
                if advice == Some(Inlining::Never) {
                    context.missed(
                        function.span(call),
                        format_args!("`{name}` not inlined: the program asks for that"),
                    );
                    continue;
                }
                let snapshot = || (!module.needs_own_frame(id, body)).then(|| Callee::new(body));
                let Some(callee) = &**callees[id].get_or_insert_with(|| snapshot().into()) else {
                    let message = format_args!("`{name}` not inlined: it needs a frame of its own");
                    context.missed(function.span(call), message);
                    continue;
                };
                let executions = frequency * calls_of[caller];
                let often = executions >= OFTEN.max(all_calls * OFTEN_SHARE);
                let least = match advice {
                    // Each function of a cycle would take in all the others.
                    Some(Inlining::Always)
                        if function.size() < MAX_FORCED_SIZE && !graph.are_mutual(caller, id) =>
                    {
                        u32::MAX
                    }
                    _ if is_whole
                        || frequency < SELDOM
                        || (all_calls > 0.0 && !often)
                        || function.size() >= MAX_FORCED_SIZE =>
                    {
                        TINY
                    }
                    Some(_) => WANTED,
                    None => SMALL,
                };
                let is_hot = all_calls > 0.0 && executions >= all_calls * HOT_SHARE;
                let limit = if !often
                    || (function.size() >= MAX_CALLER_SIZE
                        && !(is_hot && function.size() < MAX_FORCED_SIZE))
                {
                    TINY
                } else if has_profile && executions >= HOT.0.max(all_calls * HOT_SHARE) {
                    HOT.1
                } else {
                    context.option(WEIGHT) / if is_whole { 1 } else { PART_SHARE }
                };
                let limit = match limit.max(least) {
                    TINY => TINY,
                    limit => limit.saturating_add(saving(function, call)),
                };
                if callee.weight <= limit {
                    inline_if_frame_allows(function, context, &graph, call, callee);
                } else if graph.callers(id).len() > 1 {
                    let weight = callee.weight;
                    let place = match (often, limit) {
                        (false, _) => "a call that seldom runs",
                        (true, TINY) => "so large a caller",
                        (true, _) => "a call that runs often",
                    };
                    let message = format_args!(
                        "`{name}` not inlined: it has {weight} instructions, \
                         and the limit for {place} is {limit}"
                    );
                    context.missed(function.span(call), message);
                }
            }
        });
        // In a cycle of calls, a snapshot may be older than this edit.
        callees[caller] = None;
    }
}

/// The weight that a copy is expected to lose, by what it learns of the arguments of `call`.
fn saving(function: &Function, call: Inst) -> u32 {
    let of_argument = |argument| match constant_offset(function, argument).0 {
        base if function.as_alloca(base).is_some() => LOCAL_ARGUMENT,
        _ if function.as_constant(argument).is_some() => CONSTANT_ARGUMENT,
        _ => 0,
    };
    function.data(call).operands().map(of_argument).sum()
}

fn inline_called_once(
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    is_offered: &dyn Fn(FuncId) -> bool,
) {
    let graph = CallGraph::new(module);
    let mut absorbed: SecondaryMap<FuncId, bool> = SecondaryMap::new();
    for caller in graph.callees_first().rev() {
        if absorbed[caller] {
            continue;
        }
        module.edit_body(caller, |function, module| {
            let context = &mut context.function(module, caller);
            let mut calls = graph.calls(caller).to_vec();
            while let Some((call, id)) = calls.pop() {
                let declaration = module.declaration(id);
                let is_private = declaration.linkage == Linkage::Internal
                    && declaration.attributes.inlining != Some(Inlining::Never);
                let called_once =
                    is_private && graph.callers(id).len() == 1 && is_offered(id) && !absorbed[id];
                let Some(body) = module
                    .body(id)
                    .filter(|it| called_once && !module.needs_own_frame(id, it))
                else {
                    continue;
                };
                if function.size() + body.size() > MAX_CALLER_SIZE {
                    let name = &module.declaration(id).name;
                    context.missed(
                        function.span(call),
                        format_args!("`{name}` not inlined: the caller would be too large"),
                    );
                } else if let Some(exposed) =
                    inline_if_frame_allows(function, context, &graph, call, &Callee::new(body))
                {
                    absorbed[id] = true;
                    calls.extend(exposed);
                }
            }
        });
    }
}

/// Returns the calls that the copy holds, if it was made.
fn inline_if_frame_allows(
    function: &mut Function,
    context: &mut Context<'_>,
    graph: &CallGraph,
    call: Inst,
    callee: &Callee,
) -> Option<Vec<(Inst, FuncId)>> {
    let id = function.data(call).callee()?;
    let (name, span) = (&context.module().declaration(id).name, function.span(call));
    let room = if graph.is_recursive(context.id()) {
        MAX_RECURSIVE_FRAME
    } else {
        MAX_FRAME
    };
    if callee.frame_bytes > room {
        context.missed(
            span,
            format_args!("`{name}` not inlined: its arrays would grow the caller's frame"),
        );
        return None;
    }
    // Each call has arrays of its own. Inlined in a loop, they would be shared by its iterations.
    if context.target().threads() > 1
        && callee.frame_bytes > MAX_SHARED_FRAME
        && context
            .loops(function)
            .innermost(function.block_of(call))
            .is_some()
        && context.program(function).effects(id).is_removable()
    {
        context.missed(
            span,
            format_args!("`{name}` not inlined: its arrays would be shared among threads"),
        );
        return None;
    }
    context.applied(span, format_args!("`{name}` inlined"));
    context.count("calls inlined", 1);
    Some(callee.splice(function, call, name))
}
