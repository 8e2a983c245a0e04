//! `loop-reduce`: replaces multiplications that follow a loop's counter by additions.
//!
//! Addresses that move through an array by a fixed step become one pointer for each [`Stream`],
//! with constant offsets from it. A product that moves by a fixed step becomes a variable of its
//! own. If the counter is then only tested, the test goes to a pointer and the counter goes away.

use super::streams::{Stream, displaced, find_streams, widened};
use super::trip_count;
use crate::analysis::{Evolution, Inductions, TripCount};
use crate::ir::{
    BinaryOp, Block, Branch, Builder, Function, Inst, InstData, Predicate, Type, UnaryOp, Value,
};
use crate::pass::Context;
use crate::spelling::counted;
use crate::transform::support::{loop_span, remove_if_dead, simplify_loops};
use rustc_hash::FxHashSet;

/// The most products of one loop that get a register of their own.
const MAX_PRODUCTS: usize = 4;

struct Plan {
    preheader: Block,
    header: Block,
    latch: Block,
    streams: Vec<Stream>,
    products: Vec<(Inst, Evolution)>,
    exit: Option<PointerExit>,
}

/// A test at the latch that one of the streams can take over.
struct PointerExit {
    stream: usize,
    outside: Block,
    count: TripCount,
    /// Whether the stream is known to be accessed in as many rounds as the count says.
    runs_to_the_end: bool,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let mut plans = Vec::new();
    for id in loops.inner_first() {
        if let Some(inductions) = Inductions::new(function, &loops, id) {
            plans.push(plan(function, context, &inductions));
        }
    }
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

fn plan(function: &Function, context: &mut Context<'_>, inductions: &Inductions<'_>) -> Plan {
    let streams = find_streams(function, context, inductions);
    let accesses = streams.iter().flat_map(|stream| &stream.accesses);
    let mut absorbed = Absorbed::new(accesses.map(|&(access, _)| access));
    let products = find_products(function, context, inductions, &absorbed);
    absorbed
        .insts
        .extend(products.iter().map(|&(product, _)| product));
    let exit = plan_exit(function, context, inductions, &streams, absorbed);
    if !streams.is_empty() {
        let message = format_args!(
            "subscripts replaced by {}",
            counted(streams.len(), "moving pointer")
        );
        context.applied(
            loop_span(function, inductions.loops, inductions.id),
            message,
        );
    }
    context.count("pointers introduced", streams.len());
    context.count("products reduced", products.len());
    context.count("exit tests replaced", exit.is_some().into());
    Plan {
        preheader: inductions.preheader,
        header: inductions.header,
        latch: inductions.latch,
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

    fn new(insts: impl Iterator<Item = Inst>) -> Absorbed {
        Absorbed {
            insts: insts.collect(),
        }
    }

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
    inductions: &Inductions<'_>,
    absorbed: &Absorbed,
) -> Vec<(Inst, Evolution)> {
    let (tree, loops) = (context.dominators(function), inductions.loops);
    let every_round = (loops.blocks(inductions.id).iter()).filter(|&&block| {
        loops.innermost(block) == Some(inductions.id) && tree.dominates(block, inductions.latch)
    });
    let products = every_round
        .flat_map(|&block| function.insts(block))
        .filter_map(|inst| {
            let InstData::Binary {
                op: BinaryOp::Mul,
                rhs,
                ..
            } = *function.data(inst)
            else {
                return None;
            };
            let result = function
                .result(inst)
                .filter(|&it| function.type_of(it) == Type::I32)?;
            let is_shift = function
                .as_constant(rhs)
                .is_some_and(|it| it.unsigned().is_power_of_two());
            let evolution = inductions
                .of(function, result)
                .filter(|it| it.step().is_some() && !is_shift)?;
            (!absorbed.covers(function, result, None)).then_some((inst, evolution))
        });
    products.take(MAX_PRODUCTS).collect()
}

fn plan_exit(
    function: &Function,
    context: &mut Context<'_>,
    inductions: &Inductions<'_>,
    streams: &[Stream],
    mut absorbed: Absorbed,
) -> Option<PointerExit> {
    let moves_steadily = |it: &Stream| it.step.as_constant().is_some();
    let stream = (streams
        .iter()
        .position(|it| moves_steadily(it) && it.in_every_round))
    .or_else(|| streams.iter().position(moves_steadily))?;
    let exit = inductions.counted_exit(function, inductions.latch)?;
    absorbed
        .insts
        .insert(function.terminator(inductions.latch)?);
    let counter = inductions.polynomial(function, exit.counter);
    let mut phis = counter
        .atoms()
        .filter(|&it| !inductions.is_invariant(function, it));
    if !phis.all(|phi| absorbed.covers(function, phi, function.def_inst(phi))) {
        return None;
    }
    let is_only_exit = inductions.loops.exits(function, inductions.id).len() == 1;
    let must_be_taken =
        is_only_exit && super::is_quiet(function, context, inductions.loops, inductions.id);
    Some(PointerExit {
        stream,
        outside: exit.outside,
        count: trip_count(function, context, inductions, &exit, must_be_taken)?,
        runs_to_the_end: must_be_taken && streams[stream].in_every_round,
    })
}

fn apply(
    function: &mut Function,
    plan: &Plan,
    replaced: &mut Vec<(Value, Value)>,
    unused: &mut Vec<Value>,
) {
    for (index, stream) in plan.streams.iter().enumerate() {
        let mut builder = Builder::at_end(function, plan.preheader);
        builder.at(builder.function().span(stream.accesses[0].0));
        let start = stream.emit_start(&mut builder);
        let step = widened(&mut builder, &stream.step);
        let (pointer, next) = add_variable(function, plan, start, step);
        function.name_value(pointer, "cursor");
        function.name_value(next, "cursor");
        for &(access, offset) in &stream.accesses {
            let address = displaced(
                &mut Builder::before(function, access),
                pointer,
                &offset.into(),
            );
            unused.extend(function.data(access).accessed_address());
            function.set_accessed_address(access, address);
        }
        if let Some(exit) = plan.exit.as_ref().filter(|exit| exit.stream == index) {
            unused.extend(
                function
                    .terminator_data(plan.latch)
                    .and_then(|it| it.operand(0)),
            );
            replace_exit(function, plan, exit, start, next);
        }
    }
    for (product, evolution) in &plan.products {
        let mut builder = Builder::at_end(function, plan.preheader);
        let [start, step] = [0, 1].map(|at| evolution.coefficients()[at].emit(&mut builder));
        let (variable, _) = add_variable(function, plan, start, step);
        replaced.extend(function.result(*product).map(|old| (old, variable)));
    }
}

/// Adds an induction variable, and returns its value in this round and in the next.
fn add_variable(function: &mut Function, plan: &Plan, start: Value, step: Value) -> (Value, Value) {
    let (ty, span) = (
        function.type_of(start),
        function.terminator_span(plan.latch),
    );
    let (phi, current) = function.add_phi(plan.header, ty, span);
    let mut builder = Builder::at_end(function, plan.latch);
    let next = match ty {
        Type::Ptr => builder.ptr_add(current, step),
        _ => builder.binary(BinaryOp::Add, current, step),
    };
    function.set_phi_input(phi, plan.preheader, start);
    function.set_phi_input(phi, plan.latch, next);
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
    let mut builder = Builder::at_end(function, plan.preheader);
    let end = match exit.count.as_polynomial() {
        // The end is then within a step of the object, so its offset fits in 32 bits.
        Some(repeats) if exit.runs_to_the_end && step.unsigned_abs() <= super::streams::SLACK => {
            let offset = repeats.scaled(step) + &stream.step + &stream.start;
            displaced(&mut builder, stream.root, &offset)
        }
        _ => {
            let repeats = exit.count.emit(&mut builder);
            let repeats = builder.unary(UnaryOp::ZExt, Type::I64, repeats);
            let rounds = builder.binary_with(BinaryOp::Add, repeats, 1);
            let bytes = builder.binary_with(BinaryOp::Mul, rounds, step.into());
            builder.ptr_add(start, bytes)
        }
    };
    function.name_value(end, "end");
    let Some(Branch {
        condition,
        if_true,
        odds,
        ..
    }) = function.branch(plan.latch)
    else {
        return;
    };
    let span = function.def_inst(condition).map(|it| function.span(it));
    let mut builder = Builder::at_end(function, plan.latch);
    let more = builder
        .at(span.unwrap_or_default())
        .compare(Predicate::Ne, next, end);
    builder.inst(InstData::Branch {
        condition: more,
        if_true: plan.header,
        if_false: exit.outside,
        odds: odds.map(|it| {
            if if_true == plan.header {
                it
            } else {
                it.opposite()
            }
        }),
    });
}
