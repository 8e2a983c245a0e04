//! The time of the instructions that each of the IR's vector operations becomes.

use sysyc_cores::{CoreModel, Grouping, VectorClass, VectorUnit, X60};
use sysyc_middle::ir::{BinaryOp, Reduction, Type, UnaryOp, VectorOp};
use sysyc_middle::{Spacing, VectorCost, VectorWork};

/// The core's own, or else that of the X60.
pub(super) fn unit(model: &'static CoreModel) -> &'static VectorUnit {
    (model.vectors.as_ref().or(X60.vectors.as_ref())).expect("the X60 has a vector unit")
}

pub(super) fn cost(unit: &VectorUnit, work: VectorWork) -> VectorCost {
    let (class, is_float) = (class_of(work), work.lane.is_float());
    // What changes the width is timed by its narrow side.
    let halves = matches!(class, VectorClass::Narrow | VectorClass::ConvertWidth);
    let bits = (work.lane.bits() >> u32::from(halves)).max(Type::I8.bits());
    let group = Grouping::from_log2(work.grouping.ilog2() as i32 - i32::from(halves));
    let timing = |class| unit.timing(class, bits, group.unwrap_or(Grouping::Eight));
    // A reduction's number is moved into a register and out again.
    let moves = match work.op {
        VectorOp::Reduce(_) if is_float => 2 * timing(VectorClass::FloatScalarMove).latency,
        VectorOp::Reduce(_) => {
            timing(VectorClass::FromScalar).latency + timing(VectorClass::ToScalar).latency
        }
        _ => 0,
    };
    let own = timing(class);
    VectorCost::new(
        own.latency + moves,
        own.occupancy + moves,
        own.pipe as usize,
    )
}

fn class_of(work: VectorWork) -> VectorClass {
    use VectorClass::*;
    let either = |integer, float| if work.lane.is_float() { float } else { integer };
    match work.op {
        _ if work.lane == Type::I1 => Mask,
        VectorOp::Load | VectorOp::Store if work.spacing == Spacing::Indexed => Indexed,
        VectorOp::Load | VectorOp::Store if work.spacing == Spacing::Strided => Strided,
        VectorOp::Load => Load,
        VectorOp::Store => Store,
        VectorOp::Binary(BinaryOp::Mul | BinaryOp::MulHigh) => Multiply,
        VectorOp::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => Shift,
        VectorOp::Binary(BinaryOp::FMul) => FloatMultiply,
        VectorOp::Binary(BinaryOp::FDiv) => FloatDivide,
        VectorOp::Binary(op) if op.is_division() => Divide,
        VectorOp::Binary(_) => either(Alu, FloatAdd),
        VectorOp::Lanewise(_) => either(MinMax, FloatAdd),
        VectorOp::Compare(_) => either(Compare, FloatCompare),
        VectorOp::Unary(UnaryOp::ZExt | UnaryOp::SExt) => Extend,
        VectorOp::Unary(UnaryOp::Trunc) => Narrow,
        VectorOp::Unary(UnaryOp::FloatExtend | UnaryOp::FloatTruncate) => ConvertWidth,
        VectorOp::Unary(UnaryOp::FNeg) => FloatMove,
        VectorOp::Unary(_) => Convert,
        VectorOp::Reduce(Reduction::OrderedSum) => FloatReduceOrdered,
        VectorOp::Reduce(_) => either(Reduce, FloatReduce),
        VectorOp::Slide => Slide,
        VectorOp::First => either(ToScalar, FloatScalarMove),
        _ => either(Alu, FloatMove),
    }
}
