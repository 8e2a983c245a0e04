//! When a vector unit can take an instruction, and which lines that touches.
//!
//! An instruction waits until the whole of each operand is there, so none chains on to another. It
//! then holds its pipe for a time that depends on its class and on `vtype`.

use std::ops::Range;

use super::caches::LINE_BYTES;
use crate::decode::vector::{
    Access, Addressing, FixedOp, FloatOp, IntegerOp, MaskOp, PermuteOp, Shape, Source, VectorOp,
};
use crate::execute::{RegisterSet, VectorWork};
use sysyc_cores::{Grouping, VectorClass, VectorPipe, VectorTiming, VectorUnit};

/// The registers and the pipes of a vector unit, as the instructions so far have left them.
#[derive(Default)]
pub(super) struct Scoreboard {
    /// The cycle in which each register has its value, and `vtype` and the length have theirs.
    ready: [u64; 32],
    configured: u64,
    /// The first cycle in which each pipe is free.
    pipes: [u64; VectorPipe::COUNT],
}

impl Scoreboard {
    /// The first cycle in which the unit can start on `work`.
    pub(super) fn earliest(&self, work: &VectorWork<'_>, timing: VectorTiming) -> u64 {
        let has_pipe = self.pipes[timing.pipe as usize].max(self.configured);
        members(work.read).fold(has_pipe, |cycle, it| cycle.max(self.ready[it]))
    }

    pub(super) fn issue(&mut self, work: &VectorWork<'_>, timing: VectorTiming, cycle: u64) {
        let done = cycle + u64::from(timing.latency);
        self.pipes[timing.pipe as usize] = cycle + u64::from(timing.occupancy);
        // Registers are not renamed, so a result cannot pass an earlier one for the same place.
        members(work.written).for_each(|it| self.ready[it] = self.ready[it].max(done));
        if matches!(work.inst.op, VectorOp::Configure(_)) {
            self.configured = done;
        }
    }
}

fn members(mut set: RegisterSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

/// An address in each line of `accessed`, in order. A line is left out if it was also the last.
pub(super) fn lines(accessed: &[Range<u64>]) -> impl Iterator<Item = u64> {
    let mut last = None;
    (accessed.iter())
        .flat_map(|it| it.start / LINE_BYTES..it.end.div_ceil(LINE_BYTES))
        .filter(move |&line| last.replace(line) != Some(line))
        .map(|line| line * LINE_BYTES)
}

/// How `unit` runs `work`.
pub(super) fn timing(unit: &VectorUnit, work: &VectorWork<'_>) -> VectorTiming {
    let (mut width, mut log2) = (work.width, work.grouping.log2());
    match work.inst.op {
        VectorOp::Permute(PermuteOp::Copy(count)) => log2 = count.ilog2() as i32,
        VectorOp::Access(access) => match access.addressing {
            Addressing::Indexed | Addressing::Mask => {}
            Addressing::Registers => log2 = access.fields.ilog2() as i32,
            _ => (width, log2) = (access.width, log2 + access.width.log2() - width.log2()),
        },
        _ => {}
    }
    let grouping = Grouping::from_log2(log2).expect("the instruction was legal");
    unit.timing(
        class_of(work.inst.op, work.inst.source),
        width.bits(),
        grouping,
    )
}

fn class_of(op: VectorOp, source: Source) -> VectorClass {
    match op {
        VectorOp::Configure(_) => VectorClass::Configure,
        VectorOp::Access(access) => access_class(access),
        VectorOp::Integer(op, shape, _) => integer_class(op, shape),
        VectorOp::Float(op, shape) => float_class(op, shape, source),
        VectorOp::Mask(MaskOp::Count | MaskOp::FindFirst) => VectorClass::MaskToScalar,
        VectorOp::Mask(MaskOp::Iota | MaskOp::Index) => VectorClass::Alu,
        VectorOp::Mask(_) => VectorClass::MaskPrefix,
        VectorOp::Permute(op) => permutation_class(op, source),
    }
}

fn access_class(access: Access) -> VectorClass {
    match access.addressing {
        Addressing::Registers if access.is_store => VectorClass::StoreRegisters,
        Addressing::Registers => VectorClass::Load,
        _ if access.fields > 1 => VectorClass::Segments(access.fields),
        Addressing::Adjacent if access.is_store => VectorClass::Store,
        Addressing::Adjacent => VectorClass::Load,
        Addressing::UntilFault => VectorClass::LoadUntilFault,
        Addressing::Strided => VectorClass::Strided,
        Addressing::Indexed => VectorClass::Indexed,
        Addressing::Mask => VectorClass::MaskAccess,
    }
}

fn integer_class(op: IntegerOp, shape: Shape) -> VectorClass {
    use IntegerOp::*;
    match (shape, op) {
        (Shape::Widen | Shape::WidenSource, _) => VectorClass::Widen,
        (Shape::Narrow, _) => VectorClass::Narrow,
        (Shape::Extend(_), _) => VectorClass::Extend,
        (Shape::Compare, _) => VectorClass::Compare,
        (Shape::Masks, _) => VectorClass::Mask,
        (Shape::Reduce | Shape::WidenReduce, _) => VectorClass::Reduce,
        (_, ShiftLeft | ShiftRight | Fixed(FixedOp::ShiftRight)) => VectorClass::Shift,
        (_, Fixed(FixedOp::Mul)) => VectorClass::FractionalMultiply,
        (_, Min | Max | Fixed(_)) => VectorClass::MinMax,
        (_, Mul | MulHigh | MultiplyAdd { .. }) => VectorClass::Multiply,
        (_, Div | Rem) => VectorClass::Divide,
        _ => VectorClass::Alu,
    }
}

fn float_class(op: FloatOp, shape: Shape, source: Source) -> VectorClass {
    use FloatOp::*;
    match (shape, op) {
        (Shape::Same, ToInteger { .. } | FromInteger(_)) => VectorClass::Convert,
        (_, ToInteger { .. } | FromInteger(_) | ToFloat { .. }) => VectorClass::ConvertWidth,
        (Shape::Compare, _) => VectorClass::FloatCompare,
        (Shape::Reduce, OrderedAdd) => VectorClass::FloatReduceOrdered,
        (Shape::Reduce, _) => VectorClass::FloatReduce,
        (Shape::WidenReduce, _) => VectorClass::FloatReduceWiden,
        (Shape::Widen, Mul) => VectorClass::FloatWidenMultiply,
        (Shape::Widen, MultiplyAdd { .. }) => VectorClass::FloatWidenMultiplyAdd,
        (Shape::Widen | Shape::WidenSource, _) => VectorClass::FloatWidenAdd,
        (_, Add | Sub | ReverseSub | Min | Max) => VectorClass::FloatAdd,
        (_, Mul) => VectorClass::FloatMultiply,
        (_, MultiplyAdd { .. }) => VectorClass::FloatMultiplyAdd,
        (_, Div | ReverseDiv) if matches!(source, Source::Float(_)) => {
            VectorClass::FloatDivideScalar
        }
        (_, Div | SquareRoot) => VectorClass::FloatDivide,
        _ => VectorClass::FloatMove,
    }
}

fn permutation_class(op: PermuteOp, source: Source) -> VectorClass {
    use PermuteOp::*;
    match (op, source) {
        (ToInteger, _) => VectorClass::ToScalar,
        (ToFloat, _) | (FromScalar, Source::Float(_)) => VectorClass::FloatScalarMove,
        (FromScalar, _) => VectorClass::FromScalar,
        (Copy(_), _) => VectorClass::Copy,
        (Compress, _) => VectorClass::Compress,
        (Gather | GatherByHalves, Source::Vector(_)) => VectorClass::Gather,
        (Gather | GatherByHalves, _) => VectorClass::Broadcast,
        (SlideOneUp | SlideOneDown, Source::Float(_)) => VectorClass::FloatSlide,
        (SlideUp | SlideDown | SlideOneUp | SlideOneDown, _) => VectorClass::Slide,
    }
}
