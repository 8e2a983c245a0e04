//! Runs several rounds of a loop at a time, whatever its trip count turns out to be.
//!
//! ```text
//! if (i + (n-1)*step passes)
//!     do { n rounds, without their tests } while (i + (n-1)*step passes);
//!     if (the last round's test fails) goto exit;
//! the original loop, for the rounds that remain
//! ```
//!
//! The look-ahead is made by moving the bound, in 64 bits where nothing can wrap. So no trip count is
//! needed, nothing is assumed about overflow, and other exits of the loop simply stay.

use super::copy_rounds;
use super::factor::choose_factor;
use crate::analysis::{Inductions, Polynomial, constant_offset};
use crate::ir::{
    BinaryOp, Block, Builder, Function, InstData, Odds, Predicate, Span, Type, UnaryOp, Value,
};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, loop_span, retarget, set_odds_of, simplify_loops};

const ENTERS_FAST_LOOP: Odds = Odds::from_percent(85);
const FAST_LOOP_REPEATS: Odds = Odds::from_percent(80);
const SLOW_LOOP_REPEATS: Odds = Odds::from_percent(40);

/// The latch goes on while `next predicate bound`, and `next` grows by `step` in each round.
struct Counter {
    next: Value,
    /// What `next` would have been one round before the first.
    before_first: Start,
    step: i64,
    predicate: Predicate,
    bound: Value,
}

enum Start {
    Number(Polynomial),
    Address(Value),
}

struct Plan {
    blocks: Vec<Block>,
    preheader: Block,
    latch: Block,
    counter: Counter,
    factor: u32,
    /// Whether the number of rounds is a constant multiple of the factor.
    is_even: bool,
}

pub(super) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let mut plans = Vec::new();
    for id in loops.inner_first() {
        let span = loop_span(function, &loops, id);
        if !loops.children(id).is_empty() {
            context.missed(span, "not unrolled: it holds another loop");
            continue;
        }
        let Some(inductions) = Inductions::new(function, &loops, id) else {
            context.missed(span, "not unrolled: it has several ways in or back");
            continue;
        };
        match plan(function, context, &inductions) {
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
        .for_each(|plan| apply(function, plan, &mut copies));
    context.count("loops unrolled partly", plans.len());
    copies.repair(function, context);
    simplifycfg::run(function, context);
    simplify_loops(function, context);
}

type Refusal = (&'static str, Option<Span>);

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
) -> Result<Plan, Refusal> {
    let (loops, id) = (inductions.loops, inductions.id);
    let counter =
        find_counter(function, inductions).ok_or_else(|| why_uncounted(function, inductions))?;
    let factor = choose_factor(function, context, inductions).map_err(|reason| (reason, None))?;
    Ok(Plan {
        blocks: loops.blocks(id).to_vec(),
        preheader: inductions.preheader,
        latch: inductions.latch,
        is_even: constant_rounds(function, &counter).is_some_and(|it| it % i64::from(factor) == 0),
        counter,
        factor,
    })
}

fn find_counter(function: &Function, inductions: &Inductions<'_>) -> Option<Counter> {
    let (next, predicate, bound, _) = inductions.exit_test(function, inductions.latch)?;
    let (before_first, step) = if function.type_of(next) == Type::Ptr {
        let (current, step) = constant_offset(function, next);
        let (phi, _) = function
            .phis(inductions.header)
            .find(|&(_, it)| it == current)?;
        // An address that is accessed is far from wrapping, and so is a 32-bit step from it.
        let is_walk =
            function.phi_input(phi, inductions.latch) == next && predicate == Predicate::Ne;
        (is_walk && step != 0 && i32::try_from(step).is_ok()).then_some(())?;
        (
            Start::Address(function.phi_input(phi, inductions.preheader)),
            step,
        )
    } else {
        let exit = inductions.counted_exit(function, inductions.latch)?;
        (
            Start::Number(exit.start - &Polynomial::from(exit.step)),
            exit.step.into(),
        )
    };
    // What has not reached the bound is not equal to it.
    let predicate = match predicate {
        Predicate::Ne if step > 0 => Predicate::Slt,
        Predicate::Ne => Predicate::Sgt,
        ordered => ordered,
    };
    Some(Counter {
        next,
        before_first,
        step,
        predicate,
        bound,
    })
}

/// The number of rounds, if the counter lands exactly on a bound that is a constant distance away.
fn constant_rounds(function: &Function, counter: &Counter) -> Option<i64> {
    let distance = match &counter.before_first {
        Start::Number(first) => {
            function.as_integer(counter.bound)? - i64::from(first.as_constant()?)
        }
        Start::Address(first) => {
            let [(base, start), (same_base, end)] =
                [*first, counter.bound].map(|it| constant_offset(function, it));
            end.checked_sub(start).filter(|_| base == same_base)?
        }
    };
    let is_strict = matches!(counter.predicate, Predicate::Slt | Predicate::Sgt);
    Some(distance / counter.step)
        .filter(|&rounds| is_strict && rounds > 0 && distance % counter.step == 0)
}

fn why_uncounted(function: &Function, inductions: &Inductions<'_>) -> Refusal {
    let condition = function
        .terminator_data(inductions.latch)
        .and_then(|it| it.operand(0));
    let Some(test) = condition.and_then(|it| function.def_data(it)) else {
        return ("it does not end with a test", None);
    };
    let obstacle = test
        .operands()
        .find_map(|operand| inductions.obstacle(function, operand));
    match obstacle.and_then(|value| function.def_inst(value)) {
        Some(inst)
            if function
                .phis(function.block_of(inst))
                .any(|it| it.0 == inst) =>
        {
            ("there is no constant step for", Some(function.span(inst)))
        }
        Some(inst) => ("the trip count depends on", Some(function.span(inst))),
        None => ("it does not count towards a bound by a constant step", None),
    }
}

fn apply(function: &mut Function, plan: &Plan, copies: &mut Copies) {
    let (header, counter) = (plan.blocks[0], &plan.counter);
    let rounds = copy_rounds(function, &plan.blocks, plan.preheader, plan.factor, copies);
    let (fast_header, last) = (rounds[0].block(header), &rounds[rounds.len() - 1]);
    for pair in rounds.windows(2) {
        let (latch, next_header) = (pair[0].block(plan.latch), pair[1].block(header));
        retarget(function, latch, pair[0].block(header), next_header);
        function.set_jump(latch, next_header);
    }

    if plan.is_even {
        // No round is left over, so the copies are the whole loop.
        retarget(function, plan.preheader, header, fast_header);
        retarget(
            function,
            last.block(plan.latch),
            last.block(header),
            fast_header,
        );
        return;
    }
    let mut builder = Builder::at_end(function, plan.preheader);
    let limit = emit_limit(&mut builder, counter, plan.factor);
    let first = match &counter.before_first {
        Start::Number(number) => number.emit(&mut builder),
        Start::Address(address) => *address,
    };
    let entry_values = function.edge_values(plan.preheader, header);
    let test = LookAhead {
        counter,
        limit,
        fast_header,
    };
    test.end_block(function, plan.preheader, first, header, ENTERS_FAST_LOOP);
    function.set_edge_values(plan.preheader, fast_header, &entry_values);

    // The last round's own test moves to a block of its own, behind the look-ahead.
    let (fast_latch, last_header) = (last.block(plan.latch), last.block(header));
    let round_values = function.edge_values(fast_latch, last_header);
    retarget(function, fast_latch, last_header, header);
    let own_test = function
        .terminator(fast_latch)
        .expect("a block has a terminator");
    let remainder = function.split_block(own_test, "remainder");
    test.end_block(
        function,
        fast_latch,
        last.value(counter.next),
        remainder,
        FAST_LOOP_REPEATS,
    );
    function.set_edge_values(fast_latch, fast_header, &round_values);
    set_odds_of(function, remainder, header, Odds::from_percent(60));
    set_odds_of(function, plan.latch, header, SLOW_LOOP_REPEATS);
}

/// The bound, moved back by all but one of the rounds that run together.
fn emit_limit(builder: &mut Builder<'_>, counter: &Counter, factor: u32) -> Value {
    let back = builder.constant(-counter.step * i64::from(factor - 1));
    if builder.function().type_of(counter.bound) == Type::Ptr {
        return builder.ptr_add(counter.bound, back);
    }
    let wide = builder.unary(UnaryOp::SExt, Type::I64, counter.bound);
    builder.binary(BinaryOp::Add, wide, back)
}

struct LookAhead<'a> {
    counter: &'a Counter,
    limit: Value,
    fast_header: Block,
}

impl LookAhead<'_> {
    fn end_block(
        &self,
        function: &mut Function,
        block: Block,
        mut at: Value,
        otherwise: Block,
        odds: Odds,
    ) {
        let mut builder = Builder::at_end(function, block);
        if builder.function().type_of(at) == Type::I32 {
            at = builder.unary(UnaryOp::SExt, Type::I64, at);
        }
        let condition = builder.compare(self.counter.predicate, at, self.limit);
        builder.inst(InstData::Branch {
            condition,
            if_true: self.fast_header,
            if_false: otherwise,
            odds: Some(odds),
        });
    }
}
