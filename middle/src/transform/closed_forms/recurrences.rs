//! `recurrences`: closed forms of counted loops that halve, double, or add modulo something.
//!
//! Repeated division or multiplication by a power of two is one shift, for every input. Repeated
//! addition modulo `m` is one product and remainder in 64 bits, where the sum starts reduced, grows,
//! and cannot wrap before it is reduced.

use super::modular::{self, ReducedSum};
use super::results::PureLoop;
use crate::analysis::{Evolution, Inductions, Polynomial, TripCount};
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Predicate, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::loops::trip_count;
use crate::transform::support::simplify_loops;

/// What one result of a loop is after any number of rounds.
enum Form {
    Invariant(Value),
    Polynomial(Evolution),
    /// Each round multiplies, or divides, by two to this power.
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
    Reduced(ReducedSum),
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let loops = simplify_loops(function, context);
    let pure = loops
        .inner_first()
        .filter_map(|id| PureLoop::new(function, &loops, id));
    let plans: Vec<_> = pure
        .filter_map(|it| Some((plan(function, context, &it)?, it)))
        .collect();
    context.count("recurrences solved", plans.len());
    for ((count, forms), pure) in plans {
        let builder = &mut pure.before(function);
        let conditions = forms
            .iter()
            .flat_map(|it| it.emit_conditions(builder))
            .collect();
        pure.bypass(function, conditions, |builder| {
            let rounds = count.emit(builder);
            forms.iter().map(|it| it.emit(builder, rounds)).collect()
        });
    }
    function.remove_unreachable_blocks();
    simplify_loops(function, context);
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    pure: &PureLoop<'_>,
) -> Option<(TripCount, Vec<Form>)> {
    let [(from, _)] = pure.loops.exits(function, pure.id)[..] else {
        return None;
    };
    let results = pure.results(function, from);
    let recurrence = |value| {
        let (phi, _) = function
            .phis(pure.header)
            .find(|it| it.1 == value && function.type_of(value) == Type::I32)?;
        Form::of_phi(function, pure, phi)
    };
    let solved: Vec<Option<Form>> = results.iter().map(|&it| recurrence(it)).collect();
    if from != pure.header || solved.iter().all(Option::is_none) {
        return None;
    }
    let inductions = Inductions::new(function, pure.loops, pure.id)?;
    let others = |value| match function.type_of(value) {
        _ if pure.is_invariant(function, value) => Some(Form::Invariant(value)),
        Type::I32 => inductions.of(function, value).map(Form::Polynomial),
        _ => None,
    };
    let forms = solved
        .into_iter()
        .zip(results)
        .map(|(form, value)| form.or_else(|| others(value)));
    let Some(forms) = forms.collect() else {
        context.missed(
            pure.span,
            "recurrence not solved: the loop has another result, with no closed form",
        );
        return None;
    };
    let exit = inductions.counted_exit(function, pure.header);
    let Some(count) = exit.and_then(|exit| trip_count(function, context, &inductions, &exit, true))
    else {
        context.missed(
            pure.span,
            "recurrence not solved: the number of rounds is not known beforehand",
        );
        return None;
    };
    context.applied(pure.span, "recurrence replaced by its closed form");
    Some((count, forms))
}

impl Form {
    fn of_phi(function: &Function, pure: &PureLoop<'_>, phi: Inst) -> Option<Form> {
        let (value, start) = (
            function.result(phi)?,
            function.phi_input(phi, pure.preheader),
        );
        if let InstData::Binary { op, lhs, rhs } =
            *function.def_data(function.phi_input(phi, pure.latch))?
        {
            let power = function
                .as_integer(rhs)
                .filter(|&it| it > 1 && it.count_ones() == 1 && lhs == value);
            if let (BinaryOp::Mul | BinaryOp::SDiv, Some(power)) = (op, power) {
                return Some(Form::Scaled {
                    start,
                    op,
                    power: power.ilog2(),
                });
            }
            let added =
                Polynomial::in_loop(function, pure.loops, pure.id, lhs) - &Polynomial::atom(value);
            if op == BinaryOp::SRem
                && added
                    .atoms()
                    .chain([rhs])
                    .all(|it| pure.is_invariant(function, it))
            {
                return Some(Form::Remainder {
                    start,
                    added,
                    modulus: rhs,
                });
            }
        }
        modular::reduced_sum(function, pure, phi).map(Form::Reduced)
    }

    fn emit_conditions(&self, builder: &mut Builder<'_>) -> Vec<Value> {
        match *self {
            Form::Remainder {
                start,
                ref added,
                modulus,
            } => {
                let added = added.emit(builder);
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
            Form::Reduced(ref sum) => sum.emit_conditions(builder),
            _ => Vec::new(),
        }
    }

    /// `rounds` is unsigned.
    fn emit(&self, builder: &mut Builder<'_>, rounds: Value) -> Value {
        let (start, added, modulus) = match *self {
            Form::Invariant(value) => return value,
            Form::Polynomial(ref evolution) => return evolution.emit_at(builder, rounds),
            Form::Scaled { start, op, power } => {
                return emit_scaled(builder, start, op, power, rounds);
            }
            Form::Remainder {
                start,
                ref added,
                modulus,
            } => (start, added.emit(builder), modulus),
            Form::Reduced(ref sum) => (
                sum.start,
                sum.added.emit(builder),
                sum.modulus.emit(builder),
            ),
        };
        let [start, added, modulus] =
            [start, added, modulus].map(|it| builder.unary(UnaryOp::SExt, Type::I64, it));
        let rounds = builder.unary(UnaryOp::ZExt, Type::I64, rounds);
        let total = builder.binary(BinaryOp::Mul, added, rounds);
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
    rounds: Value,
) -> Value {
    // After this many rounds nothing is left, and the shift is still under 64.
    let enough = builder.constant(32u32.div_ceil(power) as i32);
    let is_short = builder.compare(Predicate::Ult, rounds, enough);
    let rounds = builder.select(is_short, rounds, enough);
    let shift = builder.binary_with(BinaryOp::Mul, rounds, power.into());
    let [wide, shift] = [start, shift].map(|it| builder.unary(UnaryOp::SExt, Type::I64, it));
    let scaled = if op == BinaryOp::Mul {
        builder.binary(BinaryOp::Shl, wide, shift)
    } else {
        // A negative number is raised by the divisor less one, so that it rounds toward zero.
        let one = builder.constant(1i64);
        let divisor = builder.binary(BinaryOp::Shl, one, shift);
        let below = builder.binary_with(BinaryOp::Sub, divisor, 1);
        let sign = builder.binary_with(BinaryOp::AShr, wide, 63);
        let bias = builder.binary(BinaryOp::And, sign, below);
        let biased = builder.binary(BinaryOp::Add, wide, bias);
        builder.binary(BinaryOp::AShr, biased, shift)
    };
    builder.unary(UnaryOp::Trunc, Type::I32, scaled)
}
