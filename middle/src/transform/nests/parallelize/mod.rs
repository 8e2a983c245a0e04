//! `loop-parallelize`: shares the iterations of a loop among threads, where they are independent.
//!
//! The loop is [outlined](outline) into a function that works in [parts](crate::ir::Intrinsic::Part), each
//! on a run of consecutive iterations. A test before the loop [calls](launch) that if there is enough
//! [work], and if the arrays that may overlap do not. Otherwise the loop runs as it was.
//!
//! No iteration may touch what another writes, unless that is a [private] array. Values may pass from one
//! iteration to the next in the ways that [carried] lists, all of which give the same bits as one thread.
//!
//! The outermost loop that qualifies is taken, and no loop that it holds or calls. The call stays a direct
//! one, so what later passes know of its arguments they know in the new function too.

mod carried;
mod launch;
mod outline;
mod private;
mod slice;
mod work;

use super::overlap::OverlapTest;
use super::planner::{Planner, Refusal, is_cold};
use crate::analysis::{Access, CallGraph, CountedLoop, Level, Loop, LoopModel, Range};
use crate::ir::{FuncId, Function, Module, Value};
use crate::pass::{Context, ModuleContext, PassOption};
use crate::transform::interprocedural::memoize;
use crate::transform::support::{has_vectors, is_never_called, simplify_loops};
use carried::Carried;
use cranelift_entity::SecondaryMap;
use private::Readers;
use slice::PostDominators;
use std::cell::OnceCell;
use work::{Costs, Work};

/// The least work that is shared, in instructions. Handing it out and waiting for it take some hundreds of cycles,
/// and its data must move between the caches. With 0, every loop is shared that can be.
pub(crate) const WORK: PassOption = PassOption::new("work", 12_000);

/// What remarks say that a loop is, or is not.
const DONE: &str = "shared among threads";
/// The largest loop, since it is copied up to three times.
const MAX_BLOCKS: usize = 300;

struct Plan {
    counted: CountedLoop,
    /// What the counter is within, from its start to its end.
    range: Range,
    carried: Carried,
    /// The arrays of which each part gets its own, with their sizes.
    private: Vec<(Value, u64)>,
    test: OverlapTest,
    work: Work,
}

/// What is known of the whole program.
struct Survey {
    graph: CallGraph,
    costs: Costs,
    readers: Readers,
    /// `memoize` gains far more than threads, but takes only a recursion that has no parts and is in none. These are
    /// the functions that lead to such a recursion,
    calls_memoised: SecondaryMap<FuncId, bool>,
    /// and those that it leads to.
    serves_memoised: SecondaryMap<FuncId, bool>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    if context.target().threads() == 1 {
        return;
    }
    for id in module.functions().collect::<Vec<FuncId>>() {
        module.edit_body(id, |function, module| {
            simplify_loops(function, &mut context.function(module, id))
        });
    }
    let survey = Survey::new(module, context);
    let mut is_in_part: SecondaryMap<FuncId, bool> = SecondaryMap::new();
    let mut plans = Vec::new();
    for id in survey.graph.callees_first().rev() {
        let Some(function) = module.body(id) else {
            continue;
        };
        let context = &mut context.function(module, id);
        let found = match is_in_part[id] || context.program(function).is_concurrent(id) {
            true => Vec::new(),
            false => plan_function(function, context, &survey),
        };
        for &(call, callee) in survey.graph.calls(id) {
            let is_around = |it: &Plan| it.counted.contains(function.block_of(call));
            is_in_part[callee] |= is_in_part[id] || found.iter().any(is_around);
        }
        plans.extend(found.into_iter().map(|it| (id, it)));
    }
    context.count("loops shared among threads", plans.len());
    for (id, plan) in plans {
        let outlined = outline::add_function(module, id, &plan, context.target().threads());
        let function = module.body_mut(id).expect("it has a loop");
        launch::add_call(function, context.target(), &plan, &outlined);
    }
}

impl Survey {
    fn new(module: &Module, context: &mut ModuleContext<'_>) -> Survey {
        let graph = CallGraph::new(module);
        let program = context.program(module);
        let mut calls_memoised: SecondaryMap<FuncId, bool> = SecondaryMap::new();
        for id in module.functions() {
            calls_memoised[id] = memoize::may_apply(module, &program, id);
        }
        let mut serves_memoised = calls_memoised.clone();
        for id in graph.callees_first() {
            calls_memoised[id] |= graph.calls(id).iter().any(|it| calls_memoised[it.1]);
        }
        for id in graph.callees_first().rev() {
            serves_memoised[id] |= graph.callers(id).iter().any(|it| serves_memoised[it.0]);
        }
        Survey {
            costs: Costs::new(module, &graph, context),
            readers: Readers::new(module),
            graph,
            calls_memoised,
            serves_memoised,
        }
    }
}

/// The plans come later loops first, because an edit gives a loop's results new names, which those may hold.
fn plan_function(function: &Function, context: &mut Context<'_>, survey: &Survey) -> Vec<Plan> {
    // A jump back into the function would find values of the copy that did not run.
    if has_vectors(function)
        || is_never_called(context)
        || context.module().may_be_reentered(function)
    {
        return Vec::new();
    }
    let (nests, facts) = (&*context.nests(function), &OnceCell::new());
    let mut planner = Planner::new(function, nests, context, facts);
    let post_dominators = PostDominators::default();
    let mut is_settled: SecondaryMap<Loop, bool> = SecondaryMap::new();
    let mut plans = Vec::new();
    for id in nests.loops.inner_first().rev() {
        is_settled[id] = nests.loops.parent(id).is_some_and(|it| is_settled[it]);
        let model = LoopModel::new(function, &nests.loops, id);
        let Some(model) = model.filter(|it| !is_settled[id] && !is_cold(function, it)) else {
            continue;
        };
        let found = match nests.counted(id) {
            Some(counted) => plan(&mut planner, counted, survey, &post_dominators),
            None => Err("it does not count by a power of two to its only exit".into()),
        };
        match found {
            Ok(plan) => {
                planner.context.applied(plan.counted.span, DONE);
                is_settled[id] = true;
                plans.push(plan);
            }
            Err(refusal) => planner.report(model.span(function), DONE, refusal),
        }
    }
    plans.sort_by_key(|it| std::cmp::Reverse(nests.tree.rank(it.counted.header)));
    plans
}

fn plan(
    planner: &mut Planner<'_, '_>,
    counted: &CountedLoop,
    survey: &Survey,
    post_dominators: &PostDominators,
) -> Result<Plan, Refusal> {
    let function = planner.function;
    if counted.blocks().len() > MAX_BLOCKS {
        return Err("it is too large to copy".into());
    }
    if survey.serves_memoised[planner.context.id()] {
        return Err("a recursion that runs it may gain more from a table of results".into());
    }
    let tops = [counted];
    let dependences = planner.dependences(&tops)?;
    for inst in counted.insts(function) {
        if function
            .data(inst)
            .callee()
            .is_some_and(|it| survey.calls_memoised[it])
        {
            return Err(Refusal::at(
                "a table of results may gain more for",
                function,
                inst,
            ));
        }
    }
    // An iteration that never ends would keep later ones from running, which may fault.
    if !counted.is_quiet(function, planner.aliasing().program()) {
        return Err("a loop inside it may not end".into());
    }
    let private = survey
        .readers
        .private_arrays(planner, counted, &dependences);
    let is_shared = |it: &Access| private.iter().all(|array| array.0 != it.root);
    let mut test = OverlapTest::default();
    let later = [Level::later(counted.counter)];
    test.rule_out(&dependences, &later, |a, b| is_shared(a) && is_shared(b))?;

    let ranges = planner.ranges();
    let threads = planner.context.target().threads();
    if counted.most_iterations(function, ranges) < threads.into() {
        return Err("it has fewer iterations than there are threads".into());
    }
    let least = planner.context.option(WORK) as f32;
    let work = Work::new(planner, &survey.costs, counted, least);
    if !work.may_pay() {
        return Err("it does too little to pay for that".into());
    }
    let carried = Carried::new(&dependences, counted, &survey.costs, &work, post_dominators)?;
    if !carried.roles.is_empty() && survey.graph.is_recursive(planner.context.id()) {
        return Err(
            "each call of a recursion would need room on the stack for what it carries".into(),
        );
    }
    let [start, bound] =
        [counted.start, counted.bound].map(|it| ranges.at(function, it, counted.preheader));
    let range = match counted.step > 0 {
        true => Range::between(start.min(), bound.max() + counted.overshoot()),
        false => Range::between(bound.min() + counted.overshoot(), start.max()),
    };
    Ok(Plan {
        counted: counted.clone(),
        range,
        carried,
        private,
        test,
        work,
    })
}
