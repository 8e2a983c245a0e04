//! Conversions between scalars.

use std::cmp::Ordering;

use sysyc_middle::ir::{self, BinaryOp as Op, UnaryOp, Value};

use super::{Lowerer, Operand, Shape, integer_type, shape};
use crate::types::{Float, Integer, Type};

impl Lowerer<'_, '_> {
    /// Extends or truncates an integer. A value that has the type already may be anything.
    pub(super) fn resize(&mut self, value: Value, to: ir::Type, is_signed: bool) -> Value {
        let op = match self.ir_type(value).bits().cmp(&to.bits()) {
            Ordering::Equal => return value,
            Ordering::Greater => UnaryOp::Trunc,
            Ordering::Less if is_signed => UnaryOp::SExt,
            Ordering::Less => UnaryOp::ZExt,
        };
        self.builder.unary(op, to, value)
    }

    pub(super) fn convert(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        if to.is_void() {
            return Operand::Void;
        }
        if from.is(to) || (self.types.is_pointer(from) && self.types.is_pointer(to)) {
            return value;
        }
        if to.is(Type::BOOL) {
            let holds = self.is_nonzero(value, from);
            return Operand::Scalar(self.resize(holds, ir::Type::I32, false));
        }
        if self.types.is_pointer(from) {
            let bits = self
                .builder
                .unary(UnaryOp::PtrToInt, ir::Type::I64, value.scalar());
            return self.convert(Operand::Scalar(bits), Type::LONG, to);
        }
        if self.types.is_pointer(to) {
            let bits = self.convert(value, from, Type::LONG).scalar();
            return Operand::Scalar(self.builder.unary(UnaryOp::IntToPtr, ir::Type::Ptr, bits));
        }
        match (self.types.integer(from), self.types.integer(to)) {
            (Some(from), Some(to)) => self.convert_integer(value, from, to),
            // The machine converts floats to and from 32 bits or more.
            (None, Some(narrow)) if narrow < Integer::Int => {
                let whole = self.convert_float(value, from, Type::INT);
                self.convert_integer(whole, Integer::Int, narrow)
            }
            _ => self.convert_float(value, self.types.promoted(from), to),
        }
    }

    fn convert_integer(&mut self, value: Operand, from: Integer, to: Integer) -> Operand {
        let low = match value {
            Operand::Pair(..) if to.bytes() == 16 => return value,
            Operand::Pair(low, _) => low,
            _ => value.scalar(),
        };
        let keeps_value = match from.bytes().cmp(&to.bytes()) {
            Ordering::Less => to.is_signed() || !from.is_signed(),
            Ordering::Equal => from.is_signed() == to.is_signed(),
            Ordering::Greater => false,
        };
        if to < Integer::Int && !keeps_value {
            let narrow = self.resize(low, integer_type(to.bytes()), false);
            return Operand::Scalar(self.resize(narrow, ir::Type::I32, to.is_signed()));
        }
        let low = self.resize(low, integer_type(to.bytes().max(4)), from.is_signed());
        match to.bytes() {
            16 if from.is_signed() => {
                Operand::Pair(low, self.builder.binary_with(Op::AShr, low, 63))
            }
            16 => Operand::Pair(low, self.long(0)),
            _ => Operand::Scalar(low),
        }
    }

    /// One type or both are floating, and neither is narrower than `int`.
    fn convert_float(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        let is_signed = self.types.is_signed(from) || self.types.is_signed(to);
        let (op, stem) = match (self.types.float(from), self.types.float(to)) {
            (Some(from), Some(to)) if from < to => (UnaryOp::FloatExtend, "extend"),
            (Some(_), Some(_)) => (UnaryOp::FloatTruncate, "trunc"),
            (Some(_), None) if is_signed => (UnaryOp::FloatToInt, "fix"),
            (Some(_), None) => (UnaryOp::FloatToUnsigned, "fixuns"),
            (None, _) if is_signed => (UnaryOp::IntToFloat, "float"),
            (None, _) => (UnaryOp::UnsignedToFloat, "floatun"),
        };
        if let (Operand::Scalar(value), Shape::Scalar(to)) = (value, shape(self.types, to)) {
            return Operand::Scalar(self.builder.unary(op, to, value));
        }
        let suffix = if matches!(op, UnaryOp::FloatExtend | UnaryOp::FloatTruncate) {
            "2"
        } else {
            ""
        };
        let helper = format!("__{stem}{}{}{suffix}", self.mode(from), self.mode(to));
        self.call_helper(&helper, to, &[(value, from)])
    }

    /// What libgcc's names call a type.
    fn mode(&self, ty: Type) -> &'static str {
        match (self.types.float(ty), self.size(ty)) {
            (Some(Float::Single), _) => "sf",
            (Some(Float::Double), _) => "df",
            (Some(Float::Quad), _) => "tf",
            (None, 16) => "ti",
            (None, 8) => "di",
            (None, _) => "si",
        }
    }
}
