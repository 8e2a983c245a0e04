//! `correlate`: simplifies with what the [`Ranges`] and [`KnownBits`] of values prove.
//!
//! A comparison that earlier branches, subscripts or arithmetic have settled becomes a constant,
//! and so does a value with one possible member. A division whose dividend is small or not
//! negative becomes something cheaper. All is decided first and then applied, which is sound
//! because no rewrite changes a value.

use crate::analysis::{KnownBits, Loops, Range, Ranges};
use crate::ir::{
    BinaryOp, Block, Builder, Constant, Function, Inst, InstData, Predicate, Type, UnaryOp, Value,
};
use crate::pass::Context;
use std::cmp::Ordering;

/// Where the number that an extension gives is found already. A value would be outdated by another rewrite.
enum Source {
    Operand,
    BeforeTruncation,
}

enum Rewrite {
    Result(Constant),
    Operand(usize, i32),
    LeftOperand,
    /// The left operand with this operator and constant.
    Operation(BinaryOp, i64),
    /// The same number as this value, at the type of the result.
    Extended(Source),
    /// The dividend is less than twice the divisor, so at most one subtraction reduces it.
    SubtractOnce,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let ranges = context.ranges(function);
    apply_ranges(function, context, &ranges);
}

pub(crate) fn apply_ranges(function: &mut Function, context: &mut Context<'_>, ranges: &Ranges) {
    let loops = context.loops(function);
    let rewrites: Vec<(Inst, Rewrite)> = (function.all_insts())
        .filter_map(|inst| {
            let rewrite = simplify(function, ranges, inst);
            Some((
                inst,
                rewrite.or_else(|| known_operand(function, ranges, &loops, inst))?,
            ))
        })
        .collect();
    for (inst, rewrite) in rewrites {
        let statistic = match rewrite {
            Rewrite::Result(_) | Rewrite::Operand(..) => "values found constant",
            _ => "operations simplified",
        };
        context.count(statistic, 1);
        apply(function, inst, rewrite);
    }
}

fn simplify(function: &Function, ranges: &Ranges, inst: Inst) -> Option<Rewrite> {
    let block = function.block_of(inst);
    match *function.data(inst) {
        InstData::Compare {
            predicate,
            lhs,
            rhs,
        } if matches!(function.type_of(lhs), Type::I32 | Type::I64 | Type::Ptr) => {
            Some(Rewrite::Result(
                ranges
                    .decide(function, predicate, (lhs, rhs), block)?
                    .into(),
            ))
        }
        InstData::Unary {
            op: op @ (UnaryOp::ZExt | UnaryOp::SExt),
            operand,
            ..
        } => {
            let source = match function.def_data(operand) {
                Some(&InstData::Unary {
                    op: UnaryOp::Trunc,
                    operand: wide,
                    ..
                }) if !function.type_of(wide).is_narrow() => wide,
                // A sign extension is the one that the analyses follow.
                _ if op == UnaryOp::ZExt && function.type_of(operand) == Type::I32 => operand,
                _ => return None,
            };
            let narrow = function.type_of(operand);
            let kept = match op {
                UnaryOp::ZExt => Range::between(0, (1 << narrow.bits()) - 1),
                _ => Range::of_type(narrow),
            };
            let range = ranges.at(function, source, block);
            (!range.is_empty() && kept.contains(range.min()) && kept.contains(range.max()))
                .then_some(Rewrite::Extended(if source == operand {
                    Source::Operand
                } else {
                    Source::BeforeTruncation
                }))
        }
        InstData::Binary { op, lhs, rhs } if function.type_of(lhs) == Type::I32 => {
            let [left, right] = [lhs, rhs].map(|operand| ranges.at(function, operand, block));
            match left.apply(op, Type::I32, right).as_constant() {
                Some(constant) => Some(Rewrite::Result(constant.into())),
                None if left.is_empty() || right.is_empty() => None,
                None => simplify_binary(op, left, right).or_else(|| {
                    let bits = || {
                        KnownBits::of(function, lhs, left)
                            .with_zeros(tested_zeros(function, ranges, lhs, block))
                    };
                    simplify_by_bits(op, bits, right.as_constant()?)
                }),
            }
        }
        InstData::Binary {
            op: BinaryOp::And,
            lhs,
            rhs,
        } if function.type_of(lhs) == Type::I64 => {
            let mask = function.as_constant(rhs)?.unsigned();
            let bits = KnownBits::of(function, lhs, ranges.at(function, lhs, block));
            (bits.unsigned_max() & !mask == 0).then_some(Rewrite::LeftOperand)
        }
        _ => None,
    }
}

/// The bits of `value` that a test such as `x % 2 == 0` has shown to be zero in `block`.
fn tested_zeros(function: &Function, ranges: &Ranges, value: Value, block: Block) -> i32 {
    const MAX_USERS: usize = 8;
    let tested_mask = |user| {
        let masked = function.result(user)?;
        let (operand, mask) = function.as_binary_with(BinaryOp::And, masked)?;
        // A constant is also used as the mask itself.
        (operand == value).then_some(())?;
        (ranges.at(function, masked, block).as_constant() == Some(0)).then_some(mask as i32)
    };
    let masks = function
        .users(value)
        .take(MAX_USERS)
        .filter_map(tested_mask);
    masks.fold(0, |all, mask| all | mask)
}

fn simplify_binary(op: BinaryOp, left: Range, right: Range) -> Option<Rewrite> {
    let is_natural = left.min() >= 0;
    let power = right
        .as_constant()
        .filter(|&it| it > 1 && it.count_ones() == 1 && is_natural);
    match (op, power) {
        (BinaryOp::SRem, _) if left.magnitude() < right.min().into() => Some(Rewrite::LeftOperand),
        (BinaryOp::SRem, Some(power)) => {
            Some(Rewrite::Operation(BinaryOp::And, (power - 1).into()))
        }
        (BinaryOp::SDiv, Some(power)) => {
            Some(Rewrite::Operation(BinaryOp::AShr, power.ilog2().into()))
        }
        (BinaryOp::SRem, _) if is_natural && left.max() < 2 * right.min() => {
            Some(Rewrite::SubtractOnce)
        }
        _ => None,
    }
}

fn simplify_by_bits(op: BinaryOp, left: impl Fn() -> KnownBits, constant: i32) -> Option<Rewrite> {
    let divides =
        || constant > 1 && constant.count_ones() == 1 && left().known_in(constant - 1) == Some(0);
    match op {
        BinaryOp::And if left().known_in(!constant) == Some(0) => Some(Rewrite::LeftOperand),
        BinaryOp::And => Some(Rewrite::Result(left().known_in(constant)?.into())),
        BinaryOp::SRem if divides() => Some(Rewrite::Result(0.into())),
        BinaryOp::SDiv if divides() => {
            Some(Rewrite::Operation(BinaryOp::AShr, constant.ilog2().into()))
        }
        _ => None,
    }
}

/// An operand that has one possible value here, as `x` has under `if (x == 3)`.
fn known_operand(
    function: &Function,
    ranges: &Ranges,
    loops: &Loops<Block>,
    inst: Inst,
) -> Option<Rewrite> {
    let data = function.data(inst);
    // Folding a counter into its own increment would hide that it is an induction variable.
    let hides_counter = |operand: Value| {
        let is_carried = function.is_phi(operand)
            && function
                .def_block(operand)
                .is_some_and(|it| loops.headed_by(it).is_some());
        is_carried
            && matches!(
                data,
                InstData::Binary {
                    op: BinaryOp::Add,
                    ..
                } | InstData::Elem { .. }
            )
    };
    let folds = data.is_pure() || matches!(data, InstData::Switch { .. });
    data.operands()
        .enumerate()
        .filter(|_| folds)
        .find_map(|(position, operand)| {
            let is_variable =
                function.type_of(operand) == Type::I32 && function.as_constant(operand).is_none();
            let range =
                is_variable.then(|| ranges.at(function, operand, function.block_of(inst)))?;
            let constant = range.as_constant().filter(|_| !hides_counter(operand))?;
            Some(Rewrite::Operand(position, constant))
        })
}

fn apply(function: &mut Function, inst: Inst, rewrite: Rewrite) {
    let [lhs, rhs] = [0, 1].map(|position| function.data(inst).operand(position));
    let mut builder = Builder::before(function, inst);
    let value = match (rewrite, lhs.zip(rhs)) {
        (Rewrite::Operand(position, constant), _) => {
            let constant = function.constant(constant);
            return function.set_operand(inst, position, constant);
        }
        (Rewrite::Extended(source), _) => {
            let (function, result) = (builder.function(), builder.function().result(inst));
            let source = match source {
                Source::Operand => lhs,
                Source::BeforeTruncation => lhs.and_then(|it| function.def_data(it)?.operand(0)),
            };
            let Some((source, ty)) = source.zip(result.map(|it| function.type_of(it))) else {
                return;
            };
            match function.type_of(source).bits().cmp(&ty.bits()) {
                Ordering::Less => builder.unary(UnaryOp::SExt, ty, source),
                Ordering::Equal => source,
                Ordering::Greater => builder.unary(UnaryOp::Trunc, ty, source),
            }
        }
        (Rewrite::Result(constant), _) => builder.constant(constant),
        (Rewrite::LeftOperand, Some((lhs, _))) => lhs,
        (Rewrite::Operation(op, constant), Some((lhs, _))) => {
            builder.binary_with(op, lhs, constant)
        }
        (Rewrite::SubtractOnce, Some((lhs, rhs))) => {
            let is_reduced = builder.compare(Predicate::Slt, lhs, rhs);
            let reduced = builder.binary(BinaryOp::Sub, lhs, rhs);
            builder.select(is_reduced, lhs, reduced)
        }
        (_, None) => return,
    };
    function.replace_with_value(inst, value);
}
