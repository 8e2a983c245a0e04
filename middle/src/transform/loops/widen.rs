//! `loop-widen`: fills and copies arrays 64 bits at a time.
//!
//! A loop qualifies if it only fills or copies consecutive elements, and no array that it writes is
//! one that it otherwise touches. Order then does not matter, and writing an element twice is
//! harmless. So each array gets its first and last element singly, and the aligned pairs between in
//! a loop of its own. The original loop stays for short counts and unequal alignments.

use super::streams::motion;
use crate::analysis::{LoopModel, PointsTo, Polynomial, ScalarEvolution, TripCount};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, Odds, Predicate, Type, UnaryOp, Value,
};
use crate::pass::Context;
use crate::transform::support::has_narrow_addresses;
use crate::transform::support::{
    expand, expand_address, expand_count, loop_models, set_odds_of, simplify_loops, trip_count,
};

/// The elements from which pairs make up for the work before the loop.
const MIN_ELEMENTS: i64 = 16;
/// The most arrays that one loop may write.
const MAX_MOVES: usize = 4;
/// The size of the elements that go in pairs.
const ELEMENT: i64 = 4;

/// Consecutive elements, the first visited at `root + start`.
struct Run {
    root: Value,
    start: Polynomial,
    descends: bool,
}

enum Source<Array> {
    Fill(Value),
    Copy(Array),
}

struct Plan {
    preheader: Block,
    body: Block,
    outside: Block,
    repeats: TripCount,
    moves: Vec<(Run, Source<Run>)>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    // A wide access would be cut in two again.
    if has_narrow_addresses(context.target()) {
        return;
    }
    let models = loop_models(function, context);
    let single_blocks = models.iter().filter(|it| it.header == it.latch);
    let plans: Vec<Plan> = single_blocks
        .filter_map(|it| plan(function, context, it))
        .collect();
    context.count("loops widened", plans.len());
    plans.iter().for_each(|plan| apply(function, plan));
    simplify_loops(function, context);
}

fn plan(function: &Function, context: &mut Context<'_>, model: &LoopModel) -> Option<Plan> {
    let mut effects = model
        .insts(function)
        .filter(|&it| function.data(it).writes_or_calls())
        .peekable();
    // The new loops would not compute the old one's values.
    effects
        .peek()
        .filter(|_| model.live_out(function).next().is_none())?;
    let (body, scev) = (model.header, ScalarEvolution::new(function, model));
    let moves = effects.map(|inst| match *function.data(inst) {
        InstData::Store { value, .. } => describe(function, &scev, inst, value),
        _ => None,
    });
    let moves = moves
        .collect::<Option<Vec<_>>>()
        .filter(|it| it.len() <= MAX_MOVES)?;
    let counted = scev.counted_at(function, body)?;
    // The length in bytes is reckoned in 32 bits.
    let repeats = trip_count(function, context, &scev, &counted).filter(|it| it.ty == Type::I32)?;
    let (span, aliasing) = (counted.span, context.aliasing(function));
    let objects = |it: &Run| PointsTo::of(function, it.root);
    let overlap = |a: &Run, b: &Run| aliasing.may_share(&objects(a), &objects(b));
    // The arrays are moved one after another, and each from its lowest address.
    let conflicts = moves.iter().enumerate().any(|(at, (written, _))| {
        let is_source =
            |it: &(Run, Source<Run>)| matches!(&it.1, Source::Copy(read) if overlap(written, read));
        moves[..at].iter().any(|it| overlap(written, &it.0)) || moves.iter().any(is_source)
    });
    if conflicts {
        context.missed(span, "not widened to 64 bits: its arrays may overlap");
        return None;
    }
    context.applied(span, "widened: fills or copies 64 bits at a time");
    Some(Plan {
        preheader: scev.preheader,
        body,
        outside: counted.exit,
        repeats,
        moves,
    })
}

fn describe(
    function: &Function,
    scev: &ScalarEvolution,
    store: Inst,
    value: Value,
) -> Option<(Run, Source<Run>)> {
    let run_of = |access| {
        let (root, start, step) = motion(function, scev, access)?;
        let step = step
            .as_constant()
            .filter(|it| [ELEMENT, -ELEMENT].contains(it))?;
        Some(Run {
            root,
            start,
            descends: step < 0,
        })
    };
    let written = run_of(store).filter(|_| function.type_of(value).bytes() == ELEMENT as u32)?;
    if scev.is_invariant(function, value) {
        // The bits of a float are known only if it is a constant.
        let has_bits =
            function.type_of(value) == Type::I32 || function.as_constant(value).is_some();
        return has_bits.then_some((written, Source::Fill(value)));
    }
    let read = run_of(function.def_inst(value)?).filter(|it| it.descends == written.descends)?;
    Some((written, Source::Copy(read)))
}

fn apply(function: &mut Function, plan: &Plan) {
    let exit_values = function.edge_values(plan.body, plan.outside);
    let short = function.split_edge(plan.preheader, plan.body, "preheader");
    let wide = function.add_block_after(plan.preheader, "wide");
    let mut builder = Builder::at_end(function, plan.preheader);
    builder.at(builder.function().terminator_span(plan.body));
    let repeats = expand_count(&mut builder, &plan.repeats);
    let to_last = builder.binary_with(BinaryOp::Mul, repeats, ELEMENT);
    let mut qualifies = builder.compare_with(Predicate::Sge, repeats, MIN_ELEMENTS - 1);
    let mut moves = Vec::new();
    for (written, source) in &plan.moves {
        let target = written.emit_lowest(&mut builder, to_last);
        let source = match source {
            Source::Fill(value) => Source::Fill(*value),
            Source::Copy(read) => {
                let origin = read.emit_lowest(&mut builder, to_last);
                let [a, b] =
                    [target, origin].map(|it| builder.unary(UnaryOp::Misalignment, Type::I32, it));
                let alike = builder.compare(Predicate::Eq, a, b);
                qualifies = builder.binary(BinaryOp::And, qualifies, alike);
                Source::Copy(origin)
            }
        };
        moves.push((target, source));
    }
    builder.branch(qualifies, wide, short);
    builder.switch_to(wide);
    for (target, source) in &moves {
        emit_move(&mut builder, *target, source, to_last);
    }
    let last = builder.block();
    builder.jump(plan.outside);
    function.set_edge_values(last, plan.outside, &exit_values);
    if moves
        .iter()
        .all(|(_, source)| matches!(source, Source::Fill(_)))
    {
        set_odds_of(function, plan.body, plan.body, Odds::from_percent(70));
    }
}

impl Run {
    fn emit_lowest(&self, builder: &mut Builder<'_>, to_last: Value) -> Value {
        let mut offset = self.start.clone();
        offset.add_scaled(&Polynomial::atom(to_last), -i64::from(self.descends));
        expand_address(builder, self.root, &offset)
    }
}

/// Emits the move of the elements from `target` up to and including the one `to_last` bytes on.
fn emit_move(builder: &mut Builder<'_>, target: Value, source: &Source<Value>, to_last: Value) {
    for offset in [Polynomial::default(), Polynomial::atom(to_last)] {
        let element = match *source {
            Source::Fill(value) => value,
            Source::Copy(origin) => {
                let address = expand_address(builder, origin, &offset);
                builder.load(Type::I32, address)
            }
        };
        let address = expand_address(builder, target, &offset);
        builder.store(element, address);
    }
    let misalignment = builder.unary(UnaryOp::Misalignment, Type::I32, target);
    let skew = Polynomial::atom(builder.binary_with(BinaryOp::And, misalignment, ELEMENT));
    let rest = Polynomial::atom(to_last) + &ELEMENT.into() - &skew;
    let rest = expand(builder, &rest, Type::I32);
    let in_pairs = Polynomial::atom(builder.binary_with(BinaryOp::And, rest, -8));
    let first = expand_address(builder, target, &skew);
    let end = expand_address(builder, first, &in_pairs);
    let source = match *source {
        Source::Fill(value) => Source::Fill(doubled(builder, value)),
        Source::Copy(origin) => Source::Copy(expand_address(builder, origin, &skew)),
    };

    let before = builder.block();
    let body = builder.function_mut().add_block_after(before, "wide.body");
    let after = builder.function_mut().add_block_after(body, "wide.end");
    builder.jump(body);
    builder.switch_to(body);
    let mut cursors = Vec::new();
    let mut walk = |builder: &mut Builder<'_>, start| {
        let cursor = builder.phi(Type::Ptr, &[(before, start)]);
        let step = builder.constant(8i64);
        cursors.push((cursor, builder.ptr_add(cursor, step)));
        cursor
    };
    let address = walk(builder, first);
    let pair = match source {
        Source::Fill(pair) => pair,
        Source::Copy(origin) => {
            let origin = walk(builder, origin);
            builder.load(Type::I64, origin)
        }
    };
    builder.store(pair, address);
    let more = builder.compare(Predicate::Ne, cursors[0].1, end);
    builder.branch(more, body, after);
    for (cursor, next) in cursors {
        let phi = builder
            .function()
            .def_inst(cursor)
            .expect("a cursor is a phi");
        builder.function_mut().set_phi_input(phi, body, next);
    }
    builder.switch_to(after);
}

/// An `i64` with the bits of `value` in both halves.
fn doubled(builder: &mut Builder<'_>, value: Value) -> Value {
    let bits = builder
        .function()
        .as_constant(value)
        .map_or(value, |it| builder.constant(it.as_i32()));
    let low = builder.unary(UnaryOp::ZExt, Type::I64, bits);
    let high = builder.binary_with(BinaryOp::Shl, low, 32);
    builder.binary(BinaryOp::Or, high, low)
}
