//! `loop-reciprocal`: divides once before a loop, and multiplies inside it.
//!
//! For a divisor `d` that the loop does not change, `m = ⌊2⁶²/|d|⌋ + 1` is computed in the preheader.
//! For every `i32` `x`, the high half of `4x · m` is then `x/|d|` rounded down, as for a constant
//! divisor. With `d = 0` the quotient's corner case is put in by a mask, and the remainder is right
//! as it is.

use crate::analysis::{Loop, LoopModel, Loops, Range, ScalarEvolution};
use crate::ir::{
    BinaryOp, Block, Builder, Function, Inst, InstData, Predicate, Type, UnaryOp, Value,
};
use crate::pass::Context;
use crate::transform::support::has_narrow_addresses;
use crate::transform::support::simplify_loops;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The divisions that one reciprocal must be expected to serve.
const MIN_USES: f32 = 4.0;

struct Division {
    inst: Inst,
    preheader: Block,
    dividend: Range,
    divisor: Range,
}

/// What is computed from a divisor before the loop.
#[derive(Clone, Copy)]
struct Reciprocal {
    multiplier: Value,
    magnitude: Value,
    /// Every bit is set if the divisor is negative, or if it is zero.
    if_negative: Value,
    if_zero: Value,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    // A product of 128 bits then costs more than the division.
    if has_narrow_addresses(context.target()) {
        return;
    }
    let loops = simplify_loops(function, context);
    let mut counted = FxHashMap::default();
    let in_loops = function
        .all_insts()
        .filter(|&it| loops.innermost(function.block_of(it)).is_some());
    let divisions: Vec<Division> = in_loops
        .filter_map(|inst| plan(function, context, &loops, &mut counted, inst))
        .collect();
    context.count("divisions replaced", divisions.len());
    let mut reciprocals = FxHashMap::default();
    for division in divisions {
        let InstData::Binary { op, lhs, rhs } = *function.data(division.inst) else {
            continue;
        };
        let reciprocal = *reciprocals
            .entry((division.preheader, rhs))
            .or_insert_with(|| {
                let span = function.span(division.inst);
                Reciprocal::emit(Builder::at_end(function, division.preheader).at(span), rhs)
            });
        let builder = &mut Builder::before(function, division.inst);
        let value = reciprocal.divide(builder, op, (lhs, division.dividend), division.divisor);
        function.replace_with_value(division.inst, value);
    }
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    loops: &Rc<Loops<Block>>,
    counted: &mut FxHashMap<Loop, bool>,
    inst: Inst,
) -> Option<Division> {
    let (op, lhs, rhs) = function.as_binary(function.result(inst)?)?;
    let is_signed_division =
        matches!(op, BinaryOp::SDiv | BinaryOp::SRem) && function.type_of(rhs) == Type::I32;
    (is_signed_division && function.as_constant(rhs).is_none()).then_some(())?;
    let (block, home) = (function.block_of(inst), function.def_block(rhs));
    let outermost = loops
        .around(block)
        .take_while(|&id| home.is_none_or(|it| !loops.contains(id, it)))
        .last()?;
    let model = LoopModel::new(function, loops, outermost)?;
    let preheader = model.preheader;
    // A loop that runs until its data says stop, with nothing around it, often stops at once.
    let is_long = loops.innermost(block) != Some(outermost)
        || *counted.entry(outermost).or_insert_with(|| {
            ScalarEvolution::new(function, &model)
                .counted_at(function, model.latch)
                .is_some()
        });
    let frequencies = context.frequencies(function);
    if !is_long || frequencies.block(block) < MIN_USES * frequencies.block(preheader) {
        let message = "division kept: it may run too seldom to pay for a reciprocal";
        context.missed(function.span(inst), message);
        return None;
    }
    let message = "division replaced by a multiplication with the reciprocal";
    context.applied(function.span(inst), message);
    let ranges = context.ranges(function);
    let [dividend, divisor] = [lhs, rhs].map(|operand| ranges.at(function, operand, block));
    Some(Division {
        inst,
        preheader,
        dividend,
        divisor,
    })
}

impl Reciprocal {
    fn emit(builder: &mut Builder<'_>, divisor: Value) -> Reciprocal {
        let wide = builder.unary(UnaryOp::SExt, Type::I64, divisor);
        let sign = builder.binary_with(BinaryOp::AShr, wide, 63);
        let magnitude = negate_if(builder, wide, sign);
        let scale = builder.constant(1i64 << 62);
        let below = builder.binary(BinaryOp::SDiv, scale, magnitude);
        let is_zero = builder.compare_with(Predicate::Eq, divisor, 0);
        Reciprocal {
            multiplier: builder.binary_with(BinaryOp::Add, below, 1),
            magnitude: builder.unary(UnaryOp::Trunc, Type::I32, magnitude),
            if_negative: builder.binary_with(BinaryOp::AShr, divisor, 31),
            if_zero: builder.unary(UnaryOp::SExt, Type::I32, is_zero),
        }
    }

    fn divide(
        self,
        builder: &mut Builder<'_>,
        op: BinaryOp,
        (dividend, range): (Value, Range),
        divisor: Range,
    ) -> Value {
        let wide = builder.unary(UnaryOp::SExt, Type::I64, dividend);
        let scaled = builder.binary_with(BinaryOp::Shl, wide, 2);
        let floor = builder.binary(BinaryOp::MulHigh, scaled, self.multiplier);
        let mut quotient = builder.unary(UnaryOp::Trunc, Type::I32, floor);
        if range.min() < 0 {
            let sign = builder.binary_with(BinaryOp::AShr, dividend, 31);
            quotient = builder.binary(BinaryOp::Sub, quotient, sign);
        }
        if op == BinaryOp::SRem {
            let multiple = builder.binary(BinaryOp::Mul, quotient, self.magnitude);
            return builder.binary(BinaryOp::Sub, dividend, multiple);
        }
        if divisor.min() < 0 {
            quotient = negate_if(builder, quotient, self.if_negative);
        }
        if divisor.contains(0) {
            quotient = builder.binary(BinaryOp::Or, quotient, self.if_zero);
        }
        quotient
    }
}

/// `value` if `mask` is 0, and `-value` if it is -1.
fn negate_if(builder: &mut Builder<'_>, value: Value, mask: Value) -> Value {
    let flipped = builder.binary(BinaryOp::Xor, value, mask);
    builder.binary(BinaryOp::Sub, flipped, mask)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Signature, eval};
    use crate::operands::{evaluate, random_constant};

    #[test]
    fn agrees_with_the_evaluator_for_any_operands() {
        let mut random = fastrand::Rng::with_seed(1);
        for op in [BinaryOp::SDiv, BinaryOp::SRem] {
            let mut function = Function::new(&Signature::new([Type::I32; 2], None));
            let (entry, params) = (function.entry(), function.params().to_vec());
            let builder = &mut Builder::at_end(&mut function, entry);
            let result = Reciprocal::emit(builder, params[1]).divide(
                builder,
                op,
                (params[0], Range::FULL),
                Range::FULL,
            );
            for _ in 0..50_000 {
                let [x, d] = [(); 2].map(|()| random_constant(&mut random, Type::I32));
                assert_eq!(
                    evaluate(&function, result, &[x, d]),
                    Some(eval::binary(op, x, d)),
                    "{x} {op} {d}"
                );
            }
        }
    }
}
