//! `bit-counts`: replaces a loop that uses up the bits of a number by a count of those bits.
//!
//! The loop shifts the number by one, or clears its lowest one, until it is zero. That gives the number of
//! iterations, and so the last value of every counter. A sum of the bits that are shifted out is their count too.

use crate::analysis::{Evolution, LoopModel, Polynomial, ScalarEvolution, TripCount};
use crate::ir::{BinaryOp, Builder, Function, Inst, InstData, Predicate, Type, UnaryOp, Value};
use crate::pass::Context;
use crate::transform::support::{converted, expand_last, loop_models};

/// What each iteration does to the number.
#[derive(Clone, Copy, PartialEq)]
enum Consumption {
    ClearsLowest,
    ShiftsRight,
    ShiftsLeft,
}

/// What a value of the loop is when that ends.
enum Last {
    Zero,
    Counter(Evolution),
    /// This, plus the number of ones.
    Ones(Value),
}

struct Plan {
    model: LoopModel,
    consumption: Consumption,
    start: Value,
    results: Vec<(Value, Last)>,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let models = loop_models(function, context).into_iter();
    for plan in Vec::from_iter(models.filter_map(|it| plan(function, it))) {
        context.applied(
            plan.model.span(function),
            "loop replaced by a count of bits",
        );
        context.count("loops replaced", 1);
        plan.apply(function);
    }
}

fn plan(function: &Function, model: LoopModel) -> Option<Plan> {
    let test = function
        .compare_branch(model.latch)
        .filter(|_| model.header == model.latch)?;
    let goes_on = test.predicate.under(test.if_true == model.header)?;
    (goes_on == Predicate::Ne && function.as_integer(test.rhs) == Some(0)).then_some(())?;
    let (phi, number) = function
        .phis(model.header)
        .find(|it| model.next(function, it.0) == test.lhs)?;
    let consumption = consumption(function, number, test.lhs)?;
    // The loop is dropped, so it may do nothing else.
    let is_idle = |it: Inst| !function.data(it).writes_or_calls();
    (function.type_of(number) != Type::I1 && model.insts(function).all(is_idle)).then_some(())?;

    let scev = ScalarEvolution::new(function, &model);
    let result = |value: Value| {
        let ones = || {
            sum_of_bits(function, &model, number, value)
                .filter(|_| consumption == Consumption::ShiftsRight)
        };
        let last = match value == test.lhs {
            true => Last::Zero,
            false => scev
                .of(function, value)
                .map(Last::Counter)
                .or_else(|| ones().map(Last::Ones))?,
        };
        Some((value, last))
    };
    let results = model
        .live_out(function)
        .map(result)
        .collect::<Option<_>>()?;
    Some(Plan {
        consumption,
        start: model.initial(function, phi),
        results,
        model,
    })
}

fn consumption(function: &Function, number: Value, next: Value) -> Option<Consumption> {
    let is_less_one = |it| function.as_binary_with(BinaryOp::Add, it) == Some((number, -1));
    let (op, lhs, rhs) = function.as_binary(next)?;
    match (op, function.as_integer(rhs)) {
        (BinaryOp::And, _)
            if (lhs == number && is_less_one(rhs)) || (rhs == number && is_less_one(lhs)) =>
        {
            Some(Consumption::ClearsLowest)
        }
        (BinaryOp::LShr, Some(1)) if lhs == number => Some(Consumption::ShiftsRight),
        (BinaryOp::Shl, Some(1)) | (BinaryOp::Mul, Some(2)) if lhs == number => {
            Some(Consumption::ShiftsLeft)
        }
        _ => None,
    }
}

/// What `sum` starts from, if each iteration adds the lowest bit of `number` to it.
fn sum_of_bits(function: &Function, model: &LoopModel, number: Value, sum: Value) -> Option<Value> {
    let (phi, before) = function
        .phis(model.header)
        .find(|it| model.next(function, it.0) == sum)?;
    let (_, lhs, rhs) = function.as_binary(sum).filter(|it| it.0 == BinaryOp::Add)?;
    let mut bit = if lhs == before {
        rhs
    } else {
        Some(lhs).filter(|_| rhs == before)?
    };
    // A change of width keeps a 0 or a 1.
    if let Some(&InstData::Unary {
        op: UnaryOp::Trunc | UnaryOp::ZExt | UnaryOp::SExt,
        operand,
        ..
    }) = function.def_data(bit)
    {
        bit = operand;
    }
    (function.as_binary_with(BinaryOp::And, bit) == Some((number, 1)))
        .then(|| model.initial(function, phi))
}

impl Plan {
    fn apply(self, function: &mut Function) {
        let (
            LoopModel {
                preheader, latch, ..
            },
            start,
        ) = (self.model.clone(), self.start);
        let (ty, builder) = (
            function.type_of(start),
            &mut Builder::at_end(function, preheader),
        );
        // The loop runs once whatever the number, and then once more for each step that it has left.
        let width = builder.function_mut().integer(ty, ty.bits().into());
        let mut steps_after = |shift, zeros| {
            let rest = builder.binary_with(shift, start, 1);
            let zeros = builder.unary(zeros, ty, rest);
            builder.binary(BinaryOp::Sub, width, zeros)
        };
        let repeats = match self.consumption {
            Consumption::ShiftsRight => steps_after(BinaryOp::LShr, UnaryOp::LeadingZeros),
            Consumption::ShiftsLeft => steps_after(BinaryOp::Shl, UnaryOp::TrailingZeros),
            Consumption::ClearsLowest => {
                let less_one = builder.binary_with(BinaryOp::Add, start, -1);
                let rest = builder.binary(BinaryOp::And, start, less_one);
                builder.unary(UnaryOp::CountOnes, ty, rest)
            }
        };
        let count = TripCount::exactly(ty, Polynomial::atom(repeats));
        for (old, last) in self.results {
            let own_type = builder.function().type_of(old);
            let value = match last {
                Last::Zero => builder.function_mut().integer(own_type, 0),
                Last::Counter(evolution) => expand_last(builder, &evolution, own_type, &count),
                Last::Ones(initial) => {
                    let ones = builder.unary(UnaryOp::CountOnes, ty, start);
                    let ones = converted(builder, ones, own_type, UnaryOp::SExt);
                    builder.binary(BinaryOp::Add, initial, ones)
                }
            };
            // Later loops have gone first, so the uses that they added are among these.
            let uses = self.model.later_uses(builder.function(), old);
            builder.function_mut().set_uses(&uses, value);
        }
        let exit = function.successors(latch).iter().find(|&&it| it != latch);
        function.set_jump(latch, *exit.expect("the loop has an exit"));
    }
}
