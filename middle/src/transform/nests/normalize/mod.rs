//! `loop-normalize`: gives a nest the counters and the subscripts that the other nest passes need.
//!
//! ```text
//! while (p < end) *q++ = *p++ + k;   =>   if (end - p fits) for (i = 0; i < end - p; i++) q[i] = p[i] + k;
//!                                         else the loop as it was
//! ```
//!
//! Each loop of a rectangular [nest] comes to count from zero in an `i32`, whatever it counted in. Its other
//! induction variables become functions of that, and its affine addresses become subscripts with extents,
//! in [windows]. Nothing is assumed about wrapping, rows or the size of objects: one [test] before the nest
//! checks what cannot be proved. A nest that needs a test is doubled, so it must look worth reordering,
//! vectorising or sharing among threads.

mod nest;
mod rewrite;
mod test;
mod windows;

use super::locality::FEW_ITERATIONS;
use super::planner::is_cold;
use crate::Target;
use crate::analysis::{Loop, LoopModel, Polynomial};
use crate::ir::{Block, Fact, Function, Inst, Type, Value};
use crate::pass::Context;
use crate::transform::loops::licm;
use crate::transform::scalar::{cse, dce, instcombine};
use crate::transform::support::{loop_models, loop_size};
use cranelift_entity::SecondaryMap;
use nest::{Confinement, Level, Nest};
use test::{Test, root_of};
use windows::{Walk, Window, windows};

/// The largest nest, in blocks and in machine instructions.
const MAX_BLOCKS: usize = 60;
const MAX_SIZE: u32 = 200;

struct Plan {
    levels: Vec<Level>,
    test: Test,
    /// Each induction variable: its loop among the levels, and its forms within that and after it.
    phis: Vec<(usize, Value, [Polynomial; 2])>,
    windows: Vec<Window>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    if !function.assumes(Fact::ExtentsHold) {
        return;
    }
    let mut is_settled: SecondaryMap<Loop, bool> = SecondaryMap::new();
    let mut plans = Vec::new();
    for model in loop_models(function, context).iter().rev() {
        let parent = model.loops.parent(model.id);
        is_settled[model.id] = parent.is_some_and(|it| is_settled[it]) || is_cold(function, model);
        if let Some(plan) = (!is_settled[model.id])
            .then(|| plan(function, context, model))
            .flatten()
        {
            let message = match plan.test.is_empty() {
                true => "normalised",
                false => "normalised, behind a test that its counters and subscripts fit",
            };
            context.applied(model.span(function), message);
            is_settled[model.id] = true;
            plans.push(plan);
        }
    }
    if plans.is_empty() {
        return;
    }
    context.count("nests normalised", plans.len());
    // An edit gives a loop's results new names, so those that may use them go first.
    let tree = context.dominators(function);
    plans.sort_by_key(|it| it.levels.last().map(|top| tree.rank(top.model.header)));
    plans
        .into_iter()
        .rev()
        .for_each(|plan| rewrite::apply(function, plan));
    instcombine::run(function, context);
    dce::run(function, context);
    function.remove_unreachable_blocks();
    cse::run(function, context);
    licm::run(function, context);
}

fn plan(function: &Function, context: &mut Context<'_>, top: &LoopModel) -> Option<Plan> {
    (top.blocks().len() <= MAX_BLOCKS && loop_size(function, top) <= MAX_SIZE).then_some(())?;
    let is_plain = |it| {
        !function.data(it).is_vector()
            && (function.data(it).callee().is_none()
                || context.program(function).is_removable(function.data(it)))
    };
    top.insts(function).all(is_plain).then_some(())?;
    let mut nest = Nest::new(function, top)?;
    nest.levels.iter().any(is_long).then_some(())?;
    let mut test = Test::of_counts(function, &mut nest)?;
    let (walks, others) = walks(function, context, &mut nest);
    let mut windows = windows(function, &nest, &walks).filter(|it| !it.is_empty())?;
    let phis = induction_variables(function, &mut nest);
    for window in &mut windows {
        for (access, indices) in &window.accesses {
            let confined = indices
                .iter()
                .zip(&window.dimensions)
                .map(|(index, &(_, extent))| Confinement {
                    form: index.clone(),
                    range: 0..=i64::from(extent) - 1,
                    block: function.block_of(*access),
                });
            nest.confinements.extend(confined);
        }
        window.keep_to_object(function, context.module());
    }
    (nest.confinements.iter()).try_for_each(|it| test.confine(function, &nest, it))?;
    test.simplify(function, &context.shallow_ranges(function), top.preheader);

    let is_subscript = |access: Inst| {
        function
            .data(access)
            .accessed_address()
            .and_then(|it| function.as_subscript(it))
            .is_some()
    };
    let nests = context.nests(function);
    let is_normal = nest
        .levels
        .iter()
        .all(|it| nests.counted(it.model.id).is_some())
        && windows
            .iter()
            .all(|it| it.dimensions.len() == 1 && it.accesses.iter().all(|it| is_subscript(it.0)));
    let target = context.target();
    let repays_copy = || {
        others.iter().copied().all(is_subscript)
            && (target.threads() > 1
                || may_be_vectorised(function, target, &nest)
                || may_be_reordered(function, target, &nest, &walks))
    };
    (!is_normal && (test.is_empty() || repays_copy())).then_some(Plan {
        levels: nest.levels,
        test,
        phis,
        windows,
    })
}

/// The accesses that are affine, and the others.
fn walks(
    function: &Function,
    context: &mut Context<'_>,
    nest: &mut Nest,
) -> (Vec<Walk>, Vec<Inst>) {
    let (top, tree) = (nest.top.clone(), context.dominators(function));
    let (mut walks, mut others) = (Vec::new(), Vec::new());
    for access in top
        .insts(function)
        .filter(|&it| function.data(it).accessed_address().is_some())
    {
        let block = function.block_of(access);
        let innermost = nest.levels.iter().find(|it| it.model.contains(block));
        let is_conditional = innermost.is_some_and(|it| !tree.dominates(block, it.model.latch));
        let known = nest.confinements.len();
        match Walk::of(function, nest, access, is_conditional) {
            Some(walk) => walks.push(walk),
            None => {
                nest.confinements.truncate(known);
                others.push(access);
            }
        }
    }
    (walks, others)
}

fn induction_variables(
    function: &Function,
    nest: &mut Nest,
) -> Vec<(usize, Value, [Polynomial; 2])> {
    let mut found = Vec::new();
    for at in 0..nest.levels.len() {
        let level = &nest.levels[at];
        let places: [Block; 2] = [level.body, level.exit];
        for (_, value) in function.phis(level.model.header) {
            let can_emit = |it: &Polynomial| {
                function.type_of(value) != Type::Ptr || root_of(function, it).is_some()
            };
            if let [Some(within), Some(after)] =
                places.map(|it| nest.form(function, value, it).filter(can_emit))
            {
                found.push((at, value, [within, after]));
            }
        }
    }
    found
}

fn is_long(level: &Level) -> bool {
    level
        .count
        .as_constant()
        .is_none_or(|it| it > FEW_ITERATIONS)
}

/// Whether some long loop accesses only what lanes can hold.
fn may_be_vectorised(function: &Function, target: &dyn Target, nest: &Nest) -> bool {
    let has_lanes = |level: &Level| {
        let mut types = level
            .model
            .insts(function)
            .filter_map(|it| function.accessed_type(it))
            .peekable();
        types.peek().is_some() && types.all(|it| it.vector().is_some())
    };
    target.has_vectors() && nest.levels.iter().any(|it| is_long(it) && has_lanes(it))
}

/// Whether some long loop, directly inside another, goes down a column, goes over the same elements
/// each time, or waits for a sum of floats. Those are what interchange, tiling and jamming improve.
fn may_be_reordered(function: &Function, target: &dyn Target, nest: &Nest, walks: &[Walk]) -> bool {
    let long = || nest.levels.iter().enumerate().filter(|it| is_long(it.1));
    let mut pairs = long().flat_map(|inner| long().map(move |outer| (inner, outer)));
    pairs.any(|((within, inner), (around, outer))| {
        let gains = |walk: &Walk| {
            let is_along = |at: usize| {
                walk.steps[at]
                    .as_constant()
                    .is_some_and(|it| it.abs() * walk.size < target.line_bytes().into())
            };
            let is_still = |at: usize| walk.steps[at].leading_sign() == 0;
            (is_along(around) && !is_along(within)) || (is_still(around) && !is_still(within))
        };
        let mut carried = function.phis(inner.model.header);
        inner.model.loops.children(outer.model.id) == [inner.model.id]
            && (walks.iter().any(gains) || carried.any(|it| function.type_of(it.1).is_float()))
    })
}
