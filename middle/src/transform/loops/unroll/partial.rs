//! Runs several iterations of a loop at a time, whatever its trip count turns out to be.
//!
//! ```text
//! if (i + (n-1)*step passes)
//!     do { n iterations, without their tests } while (i + (n-1)*step passes);
//!     if (the last iteration's test fails) goto exit;
//! the original loop, for the iterations that remain
//! ```
//!
//! The look-ahead is made by moving the bound, in 64 bits and with a test where that could wrap. So no
//! trip count is needed, nothing is assumed about overflow, and other exits of the loop simply stay.

use super::factor::choose_factor;
use super::{constant_iterations, copy_iterations};
use crate::analysis::{CountedLoop, LoopModel, Polynomial, ScalarEvolution, constant_offset};
use crate::ir::{BinaryOp, Builder, Function, Odds, Predicate, Span, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{
    Copies, expand, has_narrow_addresses, loop_models, retarget, set_odds_of, simplify_loops,
};

const ENTERS_FAST_LOOP: Odds = Odds::from_percent(85);
const FAST_LOOP_REPEATS: Odds = Odds::from_percent(80);
const SLOW_LOOP_REPEATS: Odds = Odds::from_percent(40);

struct Plan {
    /// The loop, as counted at its latch.
    counted: CountedLoop,
    /// What the counter would have been one iteration before the first.
    before_first: Polynomial,
    factor: u32,
    /// Whether the number of iterations is a constant multiple of the factor.
    is_even: bool,
    /// Whether moving the bound may wrap it.
    may_wrap: bool,
    /// Whether the counter is compared in 64 bits, where the limit cannot wrap.
    is_widened: bool,
    /// Whether it is a narrow address, whose limit may wrap where a wide one would not.
    may_pass_zero: bool,
}

pub(super) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut plans = Vec::new();
    for model in loop_models(function, context) {
        let span = model.span(function);
        match plan(function, context, &model) {
            Ok(plan) => {
                context.applied(span, format_args!("unrolled by {}", plan.factor));
                plans.push(plan);
            }
            Err((reason, cause)) => {
                context.missed_because(span, format_args!("not unrolled: {reason}"), cause)
            }
        }
    }
    if plans.is_empty() {
        return;
    }
    let mut copies = Copies::default();
    plans
        .iter()
        .for_each(|plan| plan.apply(function, &mut copies));
    context.count("loops unrolled partly", plans.len());
    copies.repair(function, context);
    simplifycfg::run(function, context);
    simplify_loops(function, context);
}

/// A reason, and the code that its last words point at.
type Refusal = (&'static str, Option<Span>);

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    model: &LoopModel,
) -> Result<Plan, Refusal> {
    if !model.is_innermost() {
        return Err(("it holds another loop", None));
    }
    let scev = ScalarEvolution::new(function, model);
    let counted = scev.counted_at(function, model.latch);
    let evolution = counted
        .as_ref()
        .and_then(|it| scev.of(function, it.counter));
    let (counted, evolution) = counted
        .zip(evolution)
        .ok_or_else(|| why_uncounted(function, &scev))?;
    let factor = choose_factor(function, context, model).map_err(|reason| (reason, None))?;
    let iterations = constant_iterations(function, context, &scev, &counted);
    // An address that is accessed is far from wrapping, and so is any bound that it can reach.
    let tree = context.dominators(function);
    let walks = |inst| {
        let base = function
            .data(inst)
            .accessed_address()
            .map(|it| constant_offset(function, it));
        base.is_some_and(|(base, offset)| {
            Some(base) == function.result(counted.phi) && i32::try_from(offset).is_ok()
        }) && tree.dominates(function.block_of(inst), model.latch)
    };
    let is_walk = counted.counter == model.next(function, counted.phi)
        && counted.predicate == Predicate::Ne
        && model.insts(function).any(walks);
    let ty = function.type_of(counted.counter);
    let is_narrow = has_narrow_addresses(context.target());
    let distance = counted.step.saturating_mul(factor.into());
    if is_narrow && i32::try_from(distance).is_err() {
        return Err(("its step is too large", None));
    }
    let is_widened = ty == Type::I32 && !is_narrow;
    Ok(Plan {
        is_widened,
        may_pass_zero: is_narrow && ty == Type::Ptr,
        before_first: evolution.start().clone() - &counted.step.into(),
        factor,
        is_even: iterations.is_some_and(|it| it.is_multiple_of(factor.into())),
        may_wrap: !is_widened && !is_walk,
        counted,
    })
}

fn why_uncounted(function: &Function, scev: &ScalarEvolution) -> Refusal {
    let Some(test) = function
        .branch(scev.latch)
        .and_then(|it| function.def_data(it.condition))
    else {
        return ("it does not end with a test", None);
    };
    let obstacle = test.operands().find_map(|it| scev.obstacle(function, it));
    let cause = obstacle.and_then(|it| Some(function.span(function.def_inst(it)?)));
    match obstacle {
        Some(value) if function.is_phi(value) => ("there is no constant step for", cause),
        Some(_) => ("the trip count depends on", cause),
        None => ("it does not count towards a bound by a constant step", None),
    }
}

impl Plan {
    fn apply(&self, function: &mut Function, copies: &mut Copies) {
        let (preheader, header) = (self.counted.preheader, self.counted.header);
        let latch = self.counted.latch;
        let iterations = copy_iterations(function, &self.counted, self.factor, copies);
        let fast_header = iterations[0].block(header);
        let last = &iterations[iterations.len() - 1];
        let (fast_latch, last_header) = (last.block(latch), last.block(header));
        for pair in iterations.windows(2) {
            let (latch, next_header) = (pair[0].block(latch), pair[1].block(header));
            retarget(function, latch, pair[0].block(header), next_header);
            function.set_jump(latch, next_header);
        }
        if self.is_even {
            // No iteration is left over, so the copies are the whole loop.
            retarget(function, preheader, header, fast_header);
            return retarget(function, fast_latch, last_header, fast_header);
        }

        let entry_values = function.edge_values(preheader, header);
        let mut builder = Builder::at_end(function, preheader);
        let bound = self.comparable(&mut builder, self.counted.bound);
        let distance = -self.counted.step * i64::from(self.factor - 1);
        let back = match builder.function().type_of(bound) {
            Type::I32 => builder.constant(distance as i32),
            _ => builder.constant(distance),
        };
        let limit = builder.add(bound, back);
        let ty = builder.function().type_of(self.counted.bound);
        let first = expand(&mut builder, &self.before_first, ty);
        let mut enters = self.look_ahead(&mut builder, first, limit);
        if self.may_wrap {
            let has_moved_back = self.look_ahead(&mut builder, limit, bound);
            enters = builder.binary(BinaryOp::And, enters, has_moved_back);
        }
        if self.may_pass_zero {
            let address = builder.unary(UnaryOp::PtrToInt, Type::I64, bound);
            let exact = builder.binary_with(BinaryOp::Add, address, distance);
            let fits = builder.compare_with(Predicate::Ule, exact, u32::MAX.into());
            enters = builder.binary(BinaryOp::And, enters, fits);
        }
        builder.branch(enters, fast_header, header);
        set_odds_of(function, preheader, fast_header, ENTERS_FAST_LOOP);
        function.set_edge_values(preheader, fast_header, &entry_values);

        // The last iteration's own test moves to a block of its own, behind the look-ahead.
        let next_values = function.edge_values(fast_latch, last_header);
        retarget(function, fast_latch, last_header, header);
        let own_test = function
            .terminator(fast_latch)
            .expect("a block has a terminator");
        let remainder = function.split_block(own_test, "remainder");
        let mut builder = Builder::at_end(function, fast_latch);
        let repeats = self.look_ahead(&mut builder, last.value(self.counted.counter), limit);
        builder.branch(repeats, fast_header, remainder);
        set_odds_of(function, fast_latch, fast_header, FAST_LOOP_REPEATS);
        function.set_edge_values(fast_latch, fast_header, &next_values);
        set_odds_of(function, remainder, header, Odds::from_percent(60));
        set_odds_of(function, latch, header, SLOW_LOOP_REPEATS);
    }

    /// Emits whether the counter at `at` has not reached `limit`.
    fn look_ahead(&self, builder: &mut Builder<'_>, at: Value, limit: Value) -> Value {
        // What has not reached the bound is not equal to it.
        let predicate = match self.counted.predicate {
            own if own != Predicate::Ne && !self.is_widened => own,
            _ => match (self.counted.step > 0, self.counted.is_strict()) {
                (true, true) => Predicate::Slt,
                (true, false) => Predicate::Sle,
                (false, true) => Predicate::Sgt,
                (false, false) => Predicate::Sge,
            },
        };
        let at = self.comparable(builder, at);
        builder.compare(predicate, at, limit)
    }

    /// Emits an `i32` as the `i64` that the test takes it for.
    fn comparable(&self, builder: &mut Builder<'_>, value: Value) -> Value {
        let is_signed =
            self.counted.predicate.is_signed() || self.counted.predicate == Predicate::Ne;
        match builder.function().type_of(value) {
            _ if !self.is_widened => value,
            Type::I32 if is_signed => builder.unary(UnaryOp::SExt, Type::I64, value),
            Type::I32 => builder.unary(UnaryOp::ZExt, Type::I64, value),
            _ => value,
        }
    }
}
