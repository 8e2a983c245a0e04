//! `loop-distribute`: gives the code before and after an inner loop outer loops of its own.
//!
//! That leaves a perfect nest, so it is done where the nest should then be interchanged. The outer
//! loop is copied for each part, each copy loses the stores of the other parts, and `dce` removes
//! what only those needed.

use super::edit::prepend_copy;
use super::locality::is_short;
use super::overlap::OverlapTest;
use super::part::Part;
use super::planner::{Planner, Refusal, plan_nests};
use crate::Target;
use crate::analysis::{Access, CountedLoop, Dependences, Level};
use crate::ir::{Block, Effect, Function, Inst};
use crate::pass::Context;
use crate::transform::scalar::{dce, simplifycfg};
use crate::transform::support::{Region, simplify_loops};

struct Plan {
    outer: CountedLoop,
    test: OverlapTest,
    /// The blocks of each part that stores, in order.
    parts: Vec<Vec<Block>>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let plans = plan_nests(function, context, "distributed", plan);
    if !plans.is_empty() {
        context.count("loops distributed", plans.len());
        plans
            .into_iter()
            .for_each(|plan| apply(function, context.target(), plan));
        dce::run(function, context);
        function.remove_unreachable_blocks();
        simplifycfg::run(function, context);
        simplify_loops(function, context);
    }
}

fn plan(planner: &mut Planner<'_, '_>, outer: &CountedLoop) -> Result<Option<Plan>, Refusal> {
    let (function, nests) = (planner.function, planner.nests);
    let inner = nests.rectangular_child(function, outer);
    let Some(inner) = inner.filter(|it| !is_short(function, outer) && !is_short(function, it))
    else {
        return Ok(None);
    };

    let part_of = |block| Part::of(nests, inner, block);
    let parts = [Part::Before, Part::Within, Part::After].map(|part| {
        let blocks = outer.blocks().iter().copied();
        Vec::from_iter(blocks.filter(|&it| part_of(it) == part))
    });
    let stores = parts
        .each_ref()
        .map(|it| !stores_in(function, it).is_empty());
    if !stores[1] || stores == [false, true, false] {
        return Ok(None);
    }
    let tops = [outer];
    let dependences = planner.dependences(&tops)?;
    if !planner.locality(&dependences).prefers_swapped(outer, inner) {
        return Ok(None);
    }
    if outer
        .carried(function)
        .chain(inner.carried(function))
        .next()
        .is_some()
    {
        return Err("it carries a value from one iteration to the next".into());
    }
    if !are_parts_self_sufficient(&dependences, outer, inner) {
        return Err("one part needs a value that another has loaded or chosen".into());
    }
    // Each part will have run for all iterations before the next starts, and the nest is then swapped.
    let later = [Level::later(outer.counter)];
    let swapped = [Level::later(outer.counter), Level::earlier(inner.counter)];
    let overtakes = |a: &Access, b: &Access| part_of(a.block) > part_of(b.block);
    let is_within =
        |a: &Access, b: &Access| [a, b].iter().all(|it| part_of(it.block) == Part::Within);
    let mut test = OverlapTest::default();
    test.rule_out(&dependences, &later, overtakes)?;
    test.rule_out(&dependences, &swapped, is_within)?;
    let message = "distributed, so that the nest can be interchanged";
    planner.context.applied(outer.span, message);
    let parts = parts
        .into_iter()
        .zip(stores)
        .filter(|it| it.1)
        .map(|it| it.0)
        .collect();
    Ok(Some(Plan {
        outer: outer.clone(),
        test,
        parts,
    }))
}

/// Each copy computes for itself what it needs of the other parts, at another time. That gives the
/// same unless it rests on a load of what the nest writes, or on a branch, which might.
fn are_parts_self_sufficient(
    dependences: &Dependences<'_>,
    outer: &CountedLoop,
    inner: &CountedLoop,
) -> bool {
    let (function, nests) = (dependences.scope.function, dependences.scope.nests);
    let loads = dependences
        .accesses
        .iter()
        .filter(|it| dependences.may_change(it))
        .map(|it| it.inst);
    let joins = outer
        .insts(function)
        .filter(|&it| function.data(it).is_phi() && it != outer.phi && it != inner.phi);
    let unsettled = outer.computed_from(
        function,
        loads.chain(joins).filter_map(|it| function.result(it)),
    );
    let part_of = |block| Part::of(nests, inner, block);
    unsettled.iter().all(|&value| {
        let home = function.def_block(value).map(part_of);
        function
            .users(value)
            .all(|user| Some(part_of(function.block_of(user))) == home)
    })
}

fn apply(
    function: &mut Function,
    target: &dyn Target,
    Plan {
        mut outer,
        test,
        parts,
    }: Plan,
) {
    test.guard(function, target, &mut outer);
    let (region, start) = (Region::capture(function, outer.blocks()), outer.start);
    for kept in 0..parts.len() {
        let mut others: Vec<Block> = [&parts[..kept], &parts[kept + 1..]].concat().concat();
        if kept + 1 < parts.len() {
            let (_, map) = prepend_copy(function, &mut outer, &region);
            function.set_phi_input(outer.phi, outer.preheader, start);
            others.iter_mut().for_each(|it| *it = map.block(*it));
        }
        stores_in(function, &others)
            .into_iter()
            .for_each(|it| function.remove_inst(it));
    }
}

fn stores_in(function: &Function, blocks: &[Block]) -> Vec<Inst> {
    let writes = |&it: &Inst| matches!(function.data(it).effect(), Effect::Writes(_));
    function.insts_in(blocks).filter(writes).collect()
}
