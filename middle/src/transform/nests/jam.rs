//! `loop-jam`: unrolls an outer loop and fuses the copies of the loop inside it.
//!
//! Several results are then computed side by side, each in its own order, so it is exact for floats
//! too. A load that the outer counter does not move serves them all, a walk down a column uses more
//! of each line, and long chains overlap. The original nest does the iterations that are left over.

use super::edit::{fuse, mapped, prepend_copy, saturated, set_step, set_test, straight_path};
use super::locality::{Locality, Motion, is_short};
use super::overlap::OverlapTest;
use super::part::Part;
use super::planner::{Planner, Refusal, plan_nests};
use crate::Target;
use crate::analysis::{Access, CountedLoop, Level, Nests};
use crate::ir::{
    BinaryOp, Builder, Function, Inst, InstData, Odds, Position, Predicate, Type, Value,
};
use crate::pass::Context;
use crate::transform::support::{
    CloneMap, Region, loop_size, retarget, set_odds_of, simplify_loops, weight, widened,
};
use rustc_hash::FxHashSet;

/// The numbers of copies that are tried. The largest uses a whole cache line of each row.
const FACTORS: [u32; 4] = [16, 8, 4, 2];
/// The largest fused loop, and the largest nest, in machine instructions.
const MAX_INNER_SIZE: u32 = 100;
const MAX_NEST_SIZE: u32 = 400;
/// The registers of each class that are left for pointers, bounds and partial results.
const WORKING_REGISTERS: u32 = 8;
const REST_REPEATS: Odds = Odds::from_percent(60);

struct Plan {
    outer: CountedLoop,
    inner: CountedLoop,

    factor: u32,
    test: OverlapTest,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for plan in plan_nests(function, context, "unrolled and jammed", plan) {
        context.count("loops jammed", 1);
        apply(function, context.target(), plan);
    }
    simplify_loops(function, context);
}

fn plan(planner: &mut Planner<'_, '_>, outer: &CountedLoop) -> Result<Option<Plan>, Refusal> {
    let (function, nests) = (planner.function, planner.nests);
    let inner = nests.rectangular_child(function, outer);
    let Some(inner) =
        inner.filter(|it| nests.loops.children(it.id).is_empty() && !is_short(function, it))
    else {
        return Ok(None);
    };
    let tops = [outer];
    let dependences = planner.dependences(&tops)?;
    let within: Vec<&Access> = dependences
        .accesses
        .iter()
        .filter(|it| inner.contains(it.block))
        .collect();
    let locality = planner.locality(&dependences);
    let motions = |access| [outer, inner].map(|it| locality.motion(access, it.counter));
    let descends = within
        .iter()
        .any(|it| matches!(motions(it), [Motion::Along(_), Motion::Across]));
    let shares = within.iter().any(|it| {
        matches!(
            motions(it),
            [Motion::Still, Motion::Along(_) | Motion::Across]
        )
    });
    let waits = inner
        .carried(function)
        .any(|(_, it)| function.type_of(it).is_float());
    if !descends && !shares && !waits {
        return Err("its iterations have nothing to share".into());
    }
    check_independence(function, nests, outer, inner)?;
    let most = outer.most_iterations(function, planner.ranges());
    let needs = registers_per_copy(locality, planner.context.target(), outer, inner);
    // Subscripts become offsets, and the copies share the test and the loads that stand still.
    let is_shared = |inst| {
        matches!(function.data(inst), InstData::Elem { .. })
            || within
                .iter()
                .any(|it| it.inst == inst && motions(it)[0] == Motion::Still)
    };
    let shared = 2 + inner
        .insts(function)
        .filter(|&it| is_shared(it))
        .map(|it| weight(function, it))
        .sum::<u32>();
    let [nest_size, inner_size] =
        [outer, inner].map(|it| loop_size(function, it).saturating_sub(shared));
    let fits = |&factor: &u32| {
        let has_room = |(ty, count): (Type, u32)| {
            count * factor + WORKING_REGISTERS <= planner.context.target().register_count(ty)
        };
        (descends || factor <= FACTORS[2])
            && i64::from(factor) <= most
            && inner_size * factor <= MAX_INNER_SIZE
            && nest_size * factor <= MAX_NEST_SIZE
            && needs.into_iter().all(has_room)
    };
    let factor = FACTORS
        .into_iter()
        .find(fits)
        .ok_or("the copies would be too large, or need too many registers")?;
    let part_of = |access: &Access| Part::of(nests, inner, access.block);
    // Of the iterations that run side by side, a later one gets ahead in the inner loop.
    let nearby = Level {
        distance: 1..=i64::from(factor) - 1,
        ..Level::later(outer.counter)
    };
    let (across_parts, swapped) = ([nearby.clone()], [nearby, Level::earlier(inner.counter)]);
    let mut test = OverlapTest::default();
    test.rule_out(&dependences, &across_parts, |a, b| part_of(a) > part_of(b))?;
    test.rule_out(&dependences, &swapped, |a, b| {
        [a, b].map(part_of) == [Part::Within; 2]
    })?;
    let message = format_args!("unrolled by {factor}, with the copies of the loop inside it fused");
    planner.context.applied(outer.span, message);
    Ok(Some(Plan {
        outer: outer.clone(),
        inner: inner.clone(),

        factor,
        test,
    }))
}

/// Checks that an iteration can get through its inner loop before the previous iteration has ended.
fn check_independence(
    function: &Function,
    nests: &Nests,
    outer: &CountedLoop,
    inner: &CountedLoop,
) -> Result<(), Refusal> {
    straight_path(function, outer.body, inner.preheader)
        .ok_or("it branches before the loop inside it")?;
    let is_early = |user: Inst| {
        let block = function.block_of(user);
        block != outer.header
            && outer.contains(block)
            && Part::of(nests, inner, block) != Part::After
    };
    if outer
        .carried(function)
        .any(|(_, it)| function.users(it).any(is_early))
    {
        return Err("the loop inside it needs a result of the previous iteration".into());
    }
    let branches = inner
        .insts(function)
        .filter(|&it| function.data(it).targets().len() > 1);
    let has_call = inner
        .insts(function)
        .any(|it| function.data(it).callee().is_some());
    match has_call || branches.count() > 2 {
        true => Err("the loop inside it calls or branches too much to gain".into()),
        false => Ok(()),
    }
}

/// The registers of each class that each copy of the inner loop holds from iteration to copy.
fn registers_per_copy(
    locality: Locality<'_>,
    target: &dyn Target,
    outer: &CountedLoop,
    inner: &CountedLoop,
) -> [(Type, u32); 2] {
    let (function, dependences) = (locality.dependences.scope.function, locality.dependences);
    let mut held: FxHashSet<Value> = inner.carried(function).map(|(_, it)| it).collect();
    let body = inner.insts(function).filter(|&it| {
        function.data(it).is_pure() && !matches!(function.data(it), InstData::Elem { .. })
    });
    let is_of_outer = |&it: &Value| {
        it != outer.counter && inner.is_invariant(function, it) && !outer.is_invariant(function, it)
    };
    held.extend(
        body.flat_map(|it| function.data(it).operands())
            .filter(is_of_outer),
    );
    let mut pointers = FxHashSet::default();
    for access in dependences
        .accesses
        .iter()
        .filter(|it| inner.contains(it.block))
    {
        let stride = access.offset().divided_by(outer.counter).0.as_constant();
        match [outer, inner].map(|it| locality.motion(access, it.counter)) {
            [Motion::Still, _] | [_, Motion::Erratic] => {}
            [_, Motion::Still] => held.extend(function.result(access.inst)),
            _ if stride.is_some_and(|it| target.is_legal_offset(it * i64::from(FACTORS[1]))) => {}
            _ => _ = pointers.insert((access.root, access.offset().without_constant())),
        }
    }
    let floats = held
        .iter()
        .filter(|&&it| function.type_of(it).is_float())
        .count();
    [
        (Type::F32, floats as u32),
        (Type::I32, (held.len() - floats + pointers.len()) as u32),
    ]
}

fn apply(function: &mut Function, target: &dyn Target, mut plan: Plan) {
    plan.test.guard(function, target, &mut plan.outer);
    let region = Region::capture(function, plan.outer.blocks());
    let model = plan.outer.clone();
    let (mut fast, map) = prepend_copy(function, &mut plan.outer, &region);
    let mut fused = mapped(function, &plan.inner, &map);
    for copy in 1..i64::from(plan.factor) {
        let map = region.instantiate(function, fast.latch, CloneMap::default());
        let outer = mapped(function, &model, &map);
        let inner = mapped(function, &plan.inner, &map);
        append_iteration(function, &mut fast, &outer, copy * model.step);
        for inst in
            straight_path(function, outer.header, inner.preheader).expect("the plan checked it")
        {
            function.move_inst(inst, Position::End(fused.preheader));
        }
        fuse(function, &mut fused, &inner);
    }
    let travel = i64::from(plan.factor) * model.step;
    set_step(function, &fast, travel);

    // The first copy's counter must leave room for the last copy's.
    let strictness = i64::from(!model.is_strict()) * model.step.signum();
    let mut builder = Builder::at_end(function, fast.preheader);
    let bound = widened(builder.at(model.span), model.bound);
    let limit = builder.binary_with(BinaryOp::Add, bound, strictness - (travel - model.step));
    let (predicate, never) = match model.step > 0 {
        true => (Predicate::Slt, i32::MIN),
        false => (Predicate::Sgt, i32::MAX),
    };
    let limit = saturated(&mut builder, limit, &[never]);
    set_test(function, &fast, predicate, limit);
    set_odds_of(function, model.header, model.body, REST_REPEATS);
}

/// Makes `copy`, a copy of the loop that nothing enters yet, the end of each iteration of `fast`.
fn append_iteration(
    function: &mut Function,
    fast: &mut CountedLoop,
    copy: &CountedLoop,
    ahead: i64,
) {
    let next_values = function.edge_values(copy.latch, copy.header);
    let phis: Vec<(Inst, Value)> = function.phis(copy.header).collect();
    retarget(function, fast.latch, fast.header, copy.header);
    let test = function
        .branch(copy.header)
        .and_then(|it| function.def_inst(it.condition));
    function.set_jump(copy.header, copy.body);
    test.into_iter().for_each(|it| function.remove_inst(it));
    function.redirect_edge(copy.latch, copy.header, fast.header);
    function.set_edge_values(copy.latch, fast.header, &next_values);
    for (phi, _) in phis {
        let value = match phi == copy.phi {
            true => Builder::at_end(function, copy.header).binary_with(
                BinaryOp::Add,
                fast.counter,
                ahead,
            ),
            false => fast.next(function, phi),
        };
        function.replace_with_value(phi, value);
    }
    fast.latch = copy.latch;
}
