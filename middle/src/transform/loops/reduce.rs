//! `loop-reduce`: replaces multiplications that follow a loop's counter by additions.
//!
//! Addresses that move through an array by a fixed step become one pointer for each [`Stream`],
//! with constant offsets from it. A product that moves by a fixed step becomes a variable of its
//! own. If the counter is then only tested, the test goes to a pointer and the counter goes away.

use super::streams::{SLACK, Stream, find_streams};
use crate::analysis::{Evolution, LoopModel, ScalarEvolution, TripCount};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, Predicate, Type, UnaryOp, Value,
};
use crate::pass::Context;
use crate::transform::support::{
    converted, expand, expand_address, expand_count, expand_widened, has_narrow_addresses,
    loop_models, plural, remove_if_dead, set_odds_of, trip_count,
};
use rustc_hash::FxHashSet;

/// The most products of one loop that get a register of their own.
const MAX_PRODUCTS: usize = 4;

struct Plan {
    model: LoopModel,
    streams: Vec<Stream>,
    products: Vec<(Value, Evolution)>,
    exit: Option<PointerExit>,
}

/// A test at the latch that one of the streams can take over.
struct PointerExit {
    stream: usize,
    outside: Block,
    count: TripCount,
    /// Whether the stream is known to be accessed in as many iterations as the count says.
    runs_to_the_end: bool,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let models = loop_models(function, context).into_iter();
    let plans: Vec<Plan> = models.map(|it| plan(function, context, it)).collect();
    // Plans name values that other plans replace, so nothing is removed until all are applied.
    let mut replaced = Vec::new();
    let mut unused = Vec::new();
    for plan in &plans {
        apply(function, plan, &mut replaced, &mut unused);
    }
    for (old, new) in replaced {
        function.replace_uses(old, new);
        unused.push(old);
    }
    unused
        .into_iter()
        .for_each(|value| remove_if_dead(function, value));
}

fn plan(function: &Function, context: &mut Context<'_>, model: LoopModel) -> Plan {
    let scev = &ScalarEvolution::new(function, &model);
    let streams = find_streams(function, context, scev);
    let accesses = streams.iter().flat_map(|stream| &stream.accesses);
    let mut absorbed = Absorbed {
        insts: accesses.map(|it| it.0).collect(),
    };
    let products = find_products(function, context, scev, &absorbed);
    absorbed
        .insts
        .extend(products.iter().filter_map(|it| function.def_inst(it.0)));
    let exit = plan_exit(function, context, scev, &streams, absorbed);
    if !streams.is_empty() {
        let what = plural(streams.len(), "moving pointer");
        let message = format_args!("subscripts replaced by {what}");
        context.applied(model.span(function), message);
    }
    context.count("pointers introduced", streams.len());
    context.count("products reduced", products.len());
    context.count("exit tests replaced", exit.is_some().into());
    Plan {
        model,
        streams,
        products,
        exit,
    }
}

/// The instructions that will no longer need the loop's counter.
struct Absorbed {
    insts: FxHashSet<Inst>,
}

impl Absorbed {
    /// The most instructions between a counter and its uses that are followed.
    const BUDGET: usize = 400;

    /// Whether all that `value` feeds is absorbed, or is `phi`.
    fn covers(&self, function: &Function, value: Value, phi: Option<Inst>) -> bool {
        let mut stack = vec![value];
        let mut seen = FxHashSet::default();
        while let Some(value) = stack.pop() {
            for user in function.users(value).filter(|&it| Some(it) != phi) {
                let data = function.data(user);
                let is_stored = matches!(*data, InstData::Store { value: it, .. } if it == value);
                match function.result(user) {
                    _ if self.insts.contains(&user) && !is_stored => {}
                    Some(result) if data.is_pure() && seen.len() < Self::BUDGET => {
                        stack.extend(seen.insert(result).then_some(result));
                    }
                    _ => return false,
                }
            }
        }
        true
    }
}

fn find_products(
    function: &Function,
    context: &mut Context<'_>,
    scev: &ScalarEvolution,
    absorbed: &Absorbed,
) -> Vec<(Value, Evolution)> {
    let tree = context.dominators(function);
    let every_iteration = scev
        .own_blocks()
        .filter(|&it| tree.dominates(it, scev.latch));
    let products = every_iteration
        .flat_map(|it| function.insts(it))
        .filter_map(|inst| {
            let result = function.result(inst)?;
            let (_, _, rhs) = function
                .as_binary(result)
                .filter(|it| it.0 == BinaryOp::Mul)?;
            let is_shift = function
                .as_constant(rhs)
                .is_some_and(|it| it.unsigned().is_power_of_two());
            let evolution = scev
                .of(function, result)
                .filter(|it| it.step().is_some() && !is_shift)?;
            (!absorbed.covers(function, result, None)).then_some((result, evolution))
        });
    products.take(MAX_PRODUCTS).collect()
}

fn plan_exit(
    function: &Function,
    context: &mut Context<'_>,
    scev: &ScalarEvolution,
    streams: &[Stream],
    mut absorbed: Absorbed,
) -> Option<PointerExit> {
    let moves_steadily = |it: &Stream| {
        it.step
            .as_constant()
            .is_some_and(|it| i32::try_from(it).is_ok())
    };
    let stream = (streams
        .iter()
        .position(|it| moves_steadily(it) && it.in_every_iteration))
    .or_else(|| streams.iter().position(moves_steadily))?;
    let counted = scev.counted_at(function, scev.latch)?;
    absorbed.insts.insert(function.terminator(scev.latch)?);
    let is_freed = |phi| {
        scev.is_invariant(function, phi) || absorbed.covers(function, phi, function.def_inst(phi))
    };
    scev.polynomial(function, counted.counter)
        .atoms()
        .all(is_freed)
        .then_some(())?;
    let is_only_way_out = scev.has_one_way_out(function, &context.program(function));
    let runs_to_the_end = is_only_way_out && streams[stream].in_every_iteration;
    // A pointer would wrap sooner than a counter of 64 bits, unless it is no faster, or is used all the way.
    // A narrow pointer may pass its far end early, by wrapping.
    (runs_to_the_end || !has_narrow_addresses(context.target())).then_some(())?;
    let is_slow = streams[stream].step.constant_term().abs() == 1;
    (function.type_of(counted.counter) == Type::I32 || is_slow || runs_to_the_end).then_some(())?;
    Some(PointerExit {
        stream,
        outside: counted.exit,
        count: trip_count(function, context, scev, &counted)?,
        runs_to_the_end,
    })
}

fn apply(
    function: &mut Function,
    plan: &Plan,
    replaced: &mut Vec<(Value, Value)>,
    unused: &mut Vec<Value>,
) {
    for (index, stream) in plan.streams.iter().enumerate() {
        let mut builder = Builder::at_end(function, plan.model.preheader);
        builder.at(builder.function().span(stream.accesses[0].0));
        let start = stream.emit_start(&mut builder);
        let step = match stream.is_exact {
            true => expand(&mut builder, &stream.step, Type::I64),
            false => expand_widened(&mut builder, &stream.step),
        };
        let (pointer, next) = add_variable(function, plan, start, step);
        function.name_value(pointer, "cursor");
        function.name_value(next, "cursor");
        for &(access, offset) in &stream.accesses {
            let builder = &mut Builder::before(function, access);
            let address = expand_address(builder, pointer, &offset.into());
            unused.extend(function.data(access).accessed_address());
            function.set_accessed_address(access, address);
        }
        if let Some(exit) = plan.exit.as_ref().filter(|exit| exit.stream == index) {
            unused.extend(function.branch(plan.model.latch).map(|it| it.condition));
            replace_exit(function, plan, exit, start, next);
        }
    }
    for (product, evolution) in &plan.products {
        let ty = function.type_of(*product);
        let builder = &mut Builder::at_end(function, plan.model.preheader);
        let [start, step] = [0, 1].map(|at| expand(builder, &evolution.coefficients()[at], ty));
        let (variable, _) = add_variable(function, plan, start, step);
        replaced.push((*product, variable));
    }
}

/// Adds an induction variable, and returns its value in this iteration and in the next.
fn add_variable(function: &mut Function, plan: &Plan, start: Value, step: Value) -> (Value, Value) {
    let ty = function.type_of(start);
    let span = function.terminator_span(plan.model.latch);
    let (phi, current) = function.add_phi(plan.model.header, ty, span);
    let next = Builder::at_end(function, plan.model.latch).add(current, step);
    function.set_phi_input(phi, plan.model.preheader, start);
    function.set_phi_input(phi, plan.model.latch, next);
    (current, next)
}

fn replace_exit(
    function: &mut Function,
    plan: &Plan,
    exit: &PointerExit,
    start: Value,
    next: Value,
) {
    let stream = &plan.streams[exit.stream];
    let step = stream.step.constant_term();
    let mut builder = Builder::at_end(function, plan.model.preheader);
    let end = match exit.count.as_polynomial() {
        // The end is then within a step of the object, so its offset fits in 32 bits.
        Some(repeats)
            if exit.runs_to_the_end && !stream.is_exact && step.unsigned_abs() <= SLACK =>
        {
            let offset = repeats.scaled(step) + &stream.step + &stream.start;
            expand_address(&mut builder, stream.root, &offset)
        }
        _ => {
            let repeats = expand_count(&mut builder, &exit.count);
            let repeats = converted(&mut builder, repeats, Type::I64, UnaryOp::ZExt);
            let iterations = builder.binary_with(BinaryOp::Add, repeats, 1);
            let bytes = builder.binary_with(BinaryOp::Mul, iterations, step);
            builder.ptr_add(start, bytes)
        }
    };
    function.name_value(end, "end");
    let LoopModel { header, latch, .. } = plan.model;
    let Some(old) = function.branch(latch) else {
        return;
    };
    let span = function.def_inst(old.condition).map(|it| function.span(it));
    let mut builder = Builder::at_end(function, latch);
    builder.at(span.unwrap_or_default());
    let more = builder.compare(Predicate::Ne, next, end);
    builder.branch(more, header, exit.outside);
    if let Some(odds) = old.odds {
        set_odds_of(function, latch, old.if_true, odds);
    }
}
