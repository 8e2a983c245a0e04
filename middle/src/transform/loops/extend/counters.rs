//! Gives each family of subscripts that moves steadily through a loop one counter of 64 bits.
//!
//! That counter is right if no member leaves the range of its extension in any iteration that runs. As they move
//! one way, it is enough to test the two ends.

use super::family::{Family, Site};
use super::{MAX_COPIED, finish, guard, is_fallback};
use crate::analysis::{CountedLoop, LoopModel, Polynomial, Ranges, ScalarEvolution, TripCount};
use crate::ir::{BinaryOp, Builder, Function, Predicate, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::support::{
    Copies, expand_count, expand_widened, loop_models, loop_size, plural, trip_count,
};

/// The share of the iterations in which a site must run to pay for a counter.
const MIN_SHARE: f32 = 0.4;
/// The instructions that each iteration must save to pay for a test before the loop.
const MIN_SAVING: f32 = 4.0;
/// Each family takes a register.
const MAX_FAMILIES: usize = 12;

struct Counter {
    family: Family,
    /// The first value of the family's origin, and what each iteration adds.
    start: Polynomial,
    step: Polynomial,
    /// The distance of what is proved not to wrap, with the members that are proved not to wrap beside it.
    proof: Option<(i64, Vec<(Site, i64)>)>,
}

struct Plan {
    model: LoopModel,
    counters: Vec<Counter>,
    /// If the rest is to be tested, how often the loop repeats at most.
    repeats: Option<TripCount>,
}

pub(super) fn run(function: &mut Function, context: &mut Context<'_>) {
    let models = loop_models(function, context)
        .into_iter()
        .filter(LoopModel::is_acyclic);
    let plans: Vec<Plan> = models
        .filter_map(|it| plan(function, context, it))
        .collect();
    let (mut copies, mut replaced) = (Copies::default(), Vec::new());
    for plan in plans {
        plan.apply(function, &mut copies, &mut replaced);
    }
    context.count("subscripts of loops extended", replaced.len());
    if !replaced.is_empty() {
        finish(function, context, copies, replaced);
    }
}

fn plan(function: &Function, context: &mut Context<'_>, model: LoopModel) -> Option<Plan> {
    let mut sites: Vec<Site> = model
        .insts(function)
        .filter_map(|it| Site::at(function, it))
        .collect();
    sites.first()?;
    let frequencies = context.frequencies(function);
    let share = |site: &Site| {
        frequencies.block(function.block_of(site.inst)) / frequencies.block(model.header)
    };
    let scev = ScalarEvolution::new(function, &model);
    sites.retain(|it| !model.is_invariant(function, it.narrow));
    let families = Family::gather(
        sites
            .into_iter()
            .map(|it| (it, scev.polynomial(function, it.narrow))),
    );
    let moving = families.into_iter().filter_map(|family| {
        (family.members.iter().map(|it| share(&it.0)).sum::<f32>() >= MIN_SHARE).then_some(())?;
        let evolution = scev.evolution(function, &family.origin)?;
        let (start, step) = (evolution.start().clone(), evolution.step()?.clone());
        Some(Counter {
            family,
            start,
            step,
            proof: None,
        })
    });
    let mut counters: Vec<Counter> = moving.take(MAX_FAMILIES).collect();
    counters.first()?;

    let (ranges, counted) = (
        context.ranges(function),
        scev.counted_at(function, model.latch),
    );
    let mut saving = 0.0;
    for counter in &mut counters {
        counter.proof = counter.prove(function, &ranges, &scev, counted.as_ref());
        let worth = |members: &[(Site, i64)]| {
            members
                .iter()
                .map(|it| it.0.saving() * share(&it.0))
                .sum::<f32>()
        };
        saving +=
            worth(&counter.family.members) - counter.proof.as_ref().map_or(0.0, |it| worth(&it.1));
    }
    let pays = saving >= MIN_SAVING
        && loop_size(function, &model) <= MAX_COPIED
        && model
            .insts(function)
            .all(|it| function.data(it).callee().is_none() && !function.data(it).is_vector())
        && !is_fallback(function, context, model.preheader);
    // A count of 32 bits times a step of 32 cannot wrap in 64.
    let repeats = counted
        .filter(|_| pays)
        .and_then(|it| trip_count(function, context, &scev, &it))
        .filter(|it| it.ty == Type::I32);
    counters.retain(|it| repeats.is_some() || it.proof.is_some());
    counters.first()?;
    let how = if repeats.is_some() {
        "behind a test that none wraps"
    } else {
        "since none can wrap"
    };
    context.applied(
        model.span(function),
        format_args!(
            "{} of 64 bits made, {how}",
            plural(counters.len(), "counter")
        ),
    );
    Some(Plan {
        model,
        counters,
        repeats,
    })
}

impl Counter {
    /// Finds a phi or a member that no iteration makes wrap, and the members that are close enough to that.
    fn prove(
        &self,
        function: &Function,
        ranges: &Ranges,
        scev: &ScalarEvolution,
        counted: Option<&CountedLoop>,
    ) -> Option<(i64, Vec<(Site, i64)>)> {
        let (family, step) = (&self.family, self.step.as_constant()?);
        let phis = function
            .phis(scev.header)
            .filter(|it| function.type_of(it.1) == Type::I32);
        let phis = phis.filter_map(|(_, it)| {
            Some((
                it,
                Polynomial::of(function, it).distance_from(&family.origin)?,
            ))
        });
        phis.chain(family.members.iter().map(|it| (it.0.narrow, it.1)))
            .find_map(|(anchor, at)| {
                // This holds in every iteration that another follows.
                let before_step = ranges.on_edge(function, anchor, scev.latch, scev.header);
                let is_guarded = |it| stays_below_bound(function, ranges, it, anchor, family.op);
                (family.keeps(before_step, step) || counted.is_some_and(is_guarded))
                    .then_some(())?;
                let range = ranges.at(function, anchor, scev.header);
                let beside: Vec<(Site, i64)> = family
                    .members
                    .iter()
                    .copied()
                    .filter(|it| family.keeps(range, it.1 - at))
                    .collect();
                (!beside.is_empty()).then_some((at, beside))
            })
    }
}

/// Whether the phi `anchor` steps by one, and is each time short of a bound in the order that suits `op`.
fn stays_below_bound(
    function: &Function,
    ranges: &Ranges,
    counted: &CountedLoop,
    anchor: Value,
    op: UnaryOp,
) -> bool {
    let predicate = counted.predicate;
    let is_next = function.result(counted.phi) == Some(anchor)
        && counted.counter == counted.next(function, counted.phi);
    let suits = predicate != Predicate::Ne
        && counted.is_strict()
        && predicate.is_signed() == (op == UnaryOp::SExt);
    // The latch has tested every later value. The first must be short of the bound too, or of the end of the range.
    let starts_short = match function.as_integer(counted.start) {
        Some(start) => (1..i32::MAX.into()).contains(&start) || (start == 0 && counted.step > 0),
        None => {
            ranges.decide(
                function,
                predicate,
                (counted.start, counted.bound),
                counted.preheader,
            ) == Some(true)
        }
    };
    is_next && suits && counted.step.abs() == 1 && starts_short
}

impl Plan {
    fn apply(
        self,
        function: &mut Function,
        copies: &mut Copies,
        replaced: &mut Vec<(Value, Value)>,
    ) {
        let LoopModel {
            mut preheader,
            header,
            latch,
            ..
        } = self.model;
        let builder = &mut Builder::at_end(function, preheader);
        let repeats = self.repeats.as_ref().map(|count| {
            let narrow = expand_count(builder, count);
            builder.unary(UnaryOp::ZExt, Type::I64, narrow)
        });
        let (mut excesses, mut variables) = (Vec::new(), Vec::new());
        for Counter {
            family,
            start,
            step,
            proof,
        } in &self.counters
        {
            let proof = proof
                .as_ref()
                .filter(|it| repeats.is_none() || it.1.len() == family.members.len());
            let (least, most) = family.ends();
            let (at, members) = proof.map_or((least, &family.members), |it| (it.0, &it.1));
            let (first, wide_step) = (
                family.emit(builder, start, at),
                expand_widened(builder, step),
            );
            variables.push((first, wide_step, at, members));
            if let (Some(repeats), None) = (repeats, proof) {
                let travel = builder.binary(BinaryOp::Mul, repeats, wide_step);
                let last = builder.binary(BinaryOp::Add, first, travel);
                // The least member starts in range. Each of the other three corners may be the extreme.
                let [rises, falls] =
                    [1, -1].map(|it| step.as_constant().is_none_or(|step| step.signum() == it));
                let corners = [
                    (last, most - least, rises),
                    (last, 0, falls),
                    (first, most - least, falls && most > least),
                ];
                for (wide, spread, _) in corners.into_iter().filter(|it| it.2) {
                    excesses.push(family.emit_excess(builder, wide, spread));
                }
            }
        }
        if !excesses.is_empty() {
            preheader = guard(function, preheader, self.model.blocks(), &excesses, copies);
        }
        for (first, step, at, members) in variables {
            let (phi, wide) = function.add_phi(header, Type::I64, function.terminator_span(latch));
            let next = Builder::at_end(function, latch).binary(BinaryOp::Add, wide, step);
            function.set_phi_input(phi, preheader, first);
            function.set_phi_input(phi, latch, next);
            replaced.extend(
                members
                    .iter()
                    .map(|it| it.0.rewrite(function, wide, it.1 - at)),
            );
        }
    }
}
