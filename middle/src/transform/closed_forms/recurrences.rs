//! `recurrences`: closed forms of counted loops that halve, double, or add modulo something.
//!
//! Repeated division or multiplication by a power of two is one shift, for every input. Repeated
//! addition modulo `m` is one product and remainder in 64 bits, where the sum starts reduced, grows,
//! and cannot wrap before it is reduced.

use super::bypass::Bypass;
use super::congruence::{Congruences, Modulus};
use crate::analysis::{Evolution, Polynomial, ScalarEvolution, TripCount};
use crate::ir::{BinaryOp, Builder, Function, Inst, Predicate, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::support::{
    divide_by_power, expand, expand_count, expand_last, simplify_loops, trip_count,
};

/// The most invariants that are tried as what a sum adds.
const MAX_TERMS: usize = 4;

/// What one result of a loop is after any number of iterations.
enum Form {
    Invariant(Value),
    Polynomial(Evolution, Type),
    /// Each iteration multiplies, or divides, by two to this power.
    Scaled {
        start: Value,
        op: BinaryOp,
        power: u32,
    },
    /// `x = (x + added) % modulus`
    Remainder {
        start: Value,
        added: Polynomial,
        modulus: Value,
    },
    /// The same, reduced in any way. What is added is one reduced invariant, or a positive constant.
    Reduced {
        start: Value,
        added: Polynomial,
        modulus: Modulus,
    },
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let bypasses = Bypass::all(function, context).into_iter();
    let plans: Vec<_> = bypasses
        .filter_map(|it| Some((plan(function, context, &it)?, it)))
        .collect();
    context.count("recurrences solved", plans.len());
    for ((count, forms), bypass) in &plans {
        bypass.apply(
            function,
            |builder| {
                forms
                    .iter()
                    .flat_map(|it| it.emit_conditions(builder))
                    .collect()
            },
            |builder| forms.iter().map(|it| it.emit(builder, count)).collect(),
        );
    }
    simplify_loops(function, context);
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    bypass: &Bypass,
) -> Option<(TripCount, Vec<Form>)> {
    let model = &bypass.model;
    // The results are then the phis of the header, after a whole number of iterations.
    let results = (model.exits(function).iter().all(|it| it.0 == model.header))
        .then(|| bypass.results(function, model.header))?;
    let scev = results
        .iter()
        .any(|&it| function.is_phi(it))
        .then(|| ScalarEvolution::new(function, model))?;
    let recurrence = |&value: &Value| {
        let is_it = |it: &(Inst, Value)| it.1 == value && function.type_of(value) == Type::I32;
        Form::of_phi(
            function,
            context,
            &scev,
            function.phis(model.header).find(is_it)?.0,
        )
    };
    let solved: Vec<Option<Form>> = results.iter().map(recurrence).collect();
    solved.iter().flatten().next()?;
    let other = |value| match model.is_invariant(function, value) {
        true => Some(Form::Invariant(value)),
        false => Some(Form::Polynomial(
            scev.of(function, value)?,
            function.type_of(value),
        )),
    };
    let forms = solved
        .into_iter()
        .zip(results)
        .map(|(form, value)| form.or_else(|| other(value)));
    let counted = scev.counted_at(function, model.header);
    let count = counted.and_then(|it| trip_count(function, context, &scev, &it));
    // The product of a term and a count of 32 bits cannot wrap in 64.
    let reason = match (forms.collect(), count.filter(|it| it.ty == Type::I32)) {
        (None, _) => "the loop has another result, with no closed form",
        (_, None) => "the number of iterations is not known beforehand",
        (Some(forms), Some(count)) => {
            context.applied(bypass.span, "recurrence replaced by its closed form");
            return Some((count, forms));
        }
    };
    context.missed(bypass.span, format_args!("recurrence not solved: {reason}"));
    None
}

impl Form {
    fn of_phi(
        function: &Function,
        context: &mut Context<'_>,
        scev: &ScalarEvolution,
        phi: Inst,
    ) -> Option<Form> {
        let (value, start) = (function.result(phi)?, scev.initial(function, phi));
        let (next, is_invariant) = (scev.next(function, phi), |it| {
            scev.is_invariant(function, it)
        });
        if let Some((op, lhs, rhs)) = function.as_binary(next) {
            let power = function
                .as_integer(rhs)
                .filter(|&it| it > 1 && it.count_ones() == 1 && lhs == value);
            if let (BinaryOp::Mul | BinaryOp::SDiv, Some(power)) = (op, power.map(i64::ilog2)) {
                return Some(Form::Scaled { start, op, power });
            }
            let added = scev.polynomial(function, lhs) - &Polynomial::atom(value);
            if op == BinaryOp::SRem && added.atoms().chain([rhs]).all(is_invariant) {
                return Some(Form::Remainder {
                    start,
                    added,
                    modulus: rhs,
                });
            }
        }
        let modulus = Modulus::find(function, scev.insts(function), is_invariant)?;
        let sums = scev
            .users(function, value)
            .filter_map(|it| function.as_binary(function.result(it)?));
        let terms = sums
            .filter(|it| it.0 == BinaryOp::Add)
            .map(|(_, lhs, rhs)| if lhs == value { rhs } else { lhs });
        terms
            .filter(|&it| is_invariant(it))
            .take(MAX_TERMS)
            .find_map(|term| {
                let added = function
                    .as_integer(term)
                    .map_or(Polynomial::atom(term), Polynomial::from);
                let ranges = context.shallow_ranges(function);
                let known =
                    Congruences::new(function, &ranges, modulus, added.atoms().chain([value]));
                let sum = known.sweep(scev.blocks(), |_, _| None)?.reduced(
                    next,
                    scev.latch,
                    Some(scev.header),
                )?;
                (sum == Polynomial::atom(value) + &added).then_some(Form::Reduced {
                    start,
                    added,
                    modulus,
                })
            })
    }

    fn emit_conditions(&self, builder: &mut Builder<'_>) -> Vec<Value> {
        match *self {
            Form::Remainder {
                start,
                ref added,
                modulus,
            } => {
                let added = expand(builder, added, Type::I32);
                let largest = builder.binary_with(BinaryOp::Sub, modulus, 1);
                let peak = builder.binary(BinaryOp::Add, largest, added);
                let signs = [added, peak]
                    .into_iter()
                    .fold(start, |all, it| builder.binary(BinaryOp::Or, all, it));
                vec![
                    builder.compare_with(Predicate::Sge, signs, 0),
                    builder.compare(Predicate::Slt, start, modulus),
                ]
            }
            Form::Reduced {
                start,
                ref added,
                modulus,
            } => modulus.emit_tests(builder, added.atoms().chain([start])),
            _ => Vec::new(),
        }
    }

    fn emit(&self, builder: &mut Builder<'_>, count: &TripCount) -> Value {
        let (start, added, modulus) = match *self {
            Form::Invariant(value) => return value,
            Form::Polynomial(ref evolution, ty) => {
                return expand_last(builder, evolution, ty, count);
            }
            Form::Scaled { start, op, power } => {
                return emit_scaled(builder, start, op, power, count);
            }
            Form::Remainder {
                start,
                ref added,
                modulus,
            } => (start, added, modulus),
            Form::Reduced {
                start,
                ref added,
                modulus,
            } => (start, added, modulus.emit(builder)),
        };
        let added = expand(builder, added, Type::I32);
        let iterations = expand_count(builder, count);
        let [start, added, modulus] =
            [start, added, modulus].map(|it| builder.unary(UnaryOp::SExt, Type::I64, it));
        let iterations = builder.unary(UnaryOp::ZExt, Type::I64, iterations);
        let total = builder.binary(BinaryOp::Mul, added, iterations);
        let total = builder.binary(BinaryOp::Add, total, start);
        let reduced = builder.binary(BinaryOp::SRem, total, modulus);
        builder.unary(UnaryOp::Trunc, Type::I32, reduced)
    }
}

fn emit_scaled(
    builder: &mut Builder<'_>,
    start: Value,
    op: BinaryOp,
    power: u32,
    count: &TripCount,
) -> Value {
    let iterations = expand_count(builder, count);
    // After this many iterations nothing is left, and the shift is still under 64.
    let enough = builder.constant(32u32.div_ceil(power) as i32);
    let is_short = builder.compare(Predicate::Ult, iterations, enough);
    let iterations = builder.select(is_short, iterations, enough);
    let shift = builder.binary_with(BinaryOp::Mul, iterations, power.into());
    let [wide, shift] = [start, shift].map(|it| builder.unary(UnaryOp::SExt, Type::I64, it));
    let scaled = if op == BinaryOp::Mul {
        builder.binary(BinaryOp::Shl, wide, shift)
    } else {
        divide_by_power(builder, wide, shift)[0]
    };
    builder.unary(UnaryOp::Trunc, Type::I32, scaled)
}
