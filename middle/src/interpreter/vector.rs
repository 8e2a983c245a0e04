//! Vector instructions, one lane at a time.

use super::{Fault, Memory};
use crate::ir::{BinaryOp, Constant, Reduction, Type, VectorOp, eval};

/// Few and odd, so that most loops take several strips and end with a short one.
const LANES: usize = 5;

/// A vector, or a number in every lane.
pub(super) type Lanes = [Constant; LANES];

pub(super) fn splat(number: Constant) -> Lanes {
    [number; LANES]
}

/// Gives a number in the first lane. `ty` is the type of the result.
pub(super) fn execute(
    op: VectorOp,
    ty: Option<Type>,
    operands: &[Lanes],
    memory: &mut Memory,
) -> Result<Lanes, Fault> {
    let length = operands[0][0].unsigned().min(LANES as u64) as usize;
    let ty = ty.map_or(Type::I32, Type::lane);
    let mask = op.mask_position().and_then(|at| operands.get(at));
    let mut result = splat(match op {
        VectorOp::Length => Constant::from(length as i64),
        VectorOp::Reduce(_) | VectorOp::First => operands[1][0],
        _ => Constant::zero(ty),
    });
    for lane in (0..length).filter(|&lane| mask.is_none_or(|it| !it[lane].is_zero())) {
        let operand = |at: usize| operands[at][lane];
        let offset = || match operand(2).ty() {
            Type::I64 => operand(2).signed().wrapping_mul(lane as i64),
            _ => operand(2).unsigned() as i64,
        };
        match op {
            VectorOp::Length | VectorOp::First => {}
            VectorOp::Splat => result[lane] = operand(1),
            VectorOp::Index => result[lane] = Constant::new(ty, lane as i64),
            VectorOp::Slide => {
                let from = operand(2).unsigned().saturating_add(lane as u64);
                if from < length as u64 {
                    result[lane] = operands[1][from as usize];
                }
            }
            VectorOp::Lanewise(reduction) => {
                result[lane] = reduce(reduction, operand(1), operand(2))
            }
            VectorOp::Binary(BinaryOp::MulHigh) if ty == Type::I32 => {
                result[lane] = Constant::new(ty, (operand(1).signed() * operand(2).signed()) >> 32)
            }
            VectorOp::Binary(op) => result[lane] = eval::binary(op, operand(1), operand(2)),
            VectorOp::Unary(op) => result[lane] = eval::unary(op, ty, operand(1)),
            VectorOp::Not => result[lane] = operand(1).is_zero().into(),
            VectorOp::Compare(predicate) => {
                result[lane] = eval::compare(predicate, operand(1), operand(2)).into()
            }
            VectorOp::Select => result[lane] = operand(if operand(1).is_zero() { 3 } else { 2 }),
            VectorOp::Load => result[lane] = memory.load(ty, operand(1), offset())?,
            VectorOp::Store => memory.store(operand(3), operand(1), offset())?,
            VectorOp::Reduce(reduction) => result[0] = reduce(reduction, result[0], operand(2)),
        }
    }
    Ok(result)
}

fn reduce(reduction: Reduction, so_far: Constant, next: Constant) -> Constant {
    if let Some(op) = reduction.operator() {
        return eval::binary(op, so_far, next);
    }
    let (a, b) = (so_far.as_f64(), next.as_f64());
    let takes_next = match reduction {
        Reduction::Min => next.signed() < so_far.signed(),
        Reduction::Max => next.signed() > so_far.signed(),
        Reduction::UnsignedMin => next.unsigned() < so_far.unsigned(),
        Reduction::UnsignedMax => next.unsigned() > so_far.unsigned(),
        // Their sum is the canonical NaN.
        _ if a.is_nan() && b.is_nan() => return eval::binary(BinaryOp::FAdd, so_far, next),
        _ if a.is_nan() || b.is_nan() => a.is_nan(),
        Reduction::FloatMin => b.total_cmp(&a).is_lt(),
        _ => b.total_cmp(&a).is_gt(),
    };
    if takes_next { next } else { so_far }
}
