//! Conversions of vectors from one kind of number to another.
//!
//! An extension runs at the width of its result, and any other conversion at the narrower of its two.

use super::Selector;
use crate::mir::{Inst, Opcode, Operands, Reg, Room, Second, VirtualVector, Width};
use sysyc_middle::ir::{UnaryOp, Value};

/// The values of `frm`.
const TO_NEAREST: i64 = 0;
const TOWARD_ZERO: i64 = 1;

impl Selector<'_> {
    pub(super) fn convert_lanes(
        &mut self,
        length: Value,
        op: UnaryOp,
        operand: Value,
        to: Width,
    ) -> VirtualVector {
        use Opcode::*;
        let (from, lanes) = (Width::of(self.source.type_of(operand)), self.whole(operand));
        let doublings = to.code() - from.code();
        let by_size = |choices: [Opcode; 3]| choices[(doublings + 1) as usize];
        let by_factor = |choices: [Opcode; 3]| choices[(doublings - 1) as usize];
        let (opcode, width) = match op {
            UnaryOp::FloatBits => return lanes,
            UnaryOp::Trunc => return self.truncate_lanes(length, lanes, from, to),
            UnaryOp::ZExt => (by_factor([Vzext2, Vzext4, Vzext8]), to),
            UnaryOp::SExt => (by_factor([Vsext2, Vsext4, Vsext8]), to),
            UnaryOp::FloatExtend => (VfwcvtFF, from),
            UnaryOp::FloatTruncate => (VfncvtFF, to),
            UnaryOp::IntToFloat => (by_size([VfncvtFX, VfcvtFX, VfwcvtFX]), from.min(to)),
            UnaryOp::UnsignedToFloat => (by_size([VfncvtFXu, VfcvtFXu, VfwcvtFXu]), from.min(to)),
            UnaryOp::FloatToInt => (by_size([VfncvtXF, VfcvtXF, VfwcvtXF]), from.min(to)),
            UnaryOp::FloatToUnsigned => (by_size([VfncvtXuF, VfcvtXuF, VfwcvtXuF]), from.min(to)),
            _ => unreachable!("no rule selects `vector {op}`"),
        };
        self.require(length, Some(width));
        let operands = Operands {
            first: Some(lanes),
            ..Operands::NONE
        };
        if !matches!(op, UnaryOp::FloatToInt | UnaryOp::FloatToUnsigned) {
            return self.define_vector(Inst::new(opcode), Room::Group(to), operands);
        }
        // QEMU 7.2 aborts on the conversions that always round toward zero.
        let rounding = |mode| Inst::immediate(Fsrmi, Reg::ZERO, Reg::ZERO, mode);
        self.emit_vector(rounding(TOWARD_ZERO), Operands::NONE);
        let result = self.define_vector(Inst::new(opcode), Room::Group(to), operands);
        self.emit_vector(rounding(TO_NEAREST), Operands::NONE);
        result
    }

    /// Halves the lanes until they have the width `to`.
    fn truncate_lanes(
        &mut self,
        length: Value,
        lanes: VirtualVector,
        from: Width,
        to: Width,
    ) -> VirtualVector {
        let steps = (to.code()..from.code()).rev().map(Width::from_code);
        steps.fold(lanes, |wide, width| {
            self.require(length, Some(width));
            let operands = Operands {
                first: Some(wide),
                second: Second::Immediate,
                ..Operands::NONE
            };
            self.define_vector(Inst::new(Opcode::Vnsrl), Room::Group(width), operands)
        })
    }
}
