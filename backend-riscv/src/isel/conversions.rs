//! Negations and conversions.

use super::Selector;
use crate::mir::{Opcode, Reg};
use sysyc_middle::ir::{BinaryOp, InstData, Type, UnaryOp, Value};

/// How many definitions deep the width of a value is traced. It covers a division by a constant.
const WIDTH_SEARCH_DEPTH: u32 = 4;

/// The one instruction for `op`, which takes or gives a float.
pub(super) fn float_opcode(op: UnaryOp, from: Type, to: Type) -> Opcode {
    use Opcode::*;
    // By whether the operand has 64 bits, and then by whether the result has.
    let choices = match op {
        UnaryOp::FNeg => [[Fneg; 2], [FnegD; 2]],
        UnaryOp::FloatBits if from.is_float() => [[FmvXW; 2], [FmvXD; 2]],
        UnaryOp::FloatBits => [[FmvWX, FmvDX]; 2],
        UnaryOp::IntToFloat => [[FcvtSW, FcvtDW], [FcvtSL, FcvtDL]],
        UnaryOp::UnsignedToFloat => [[FcvtSWu, FcvtDWu], [FcvtSLu, FcvtDLu]],
        UnaryOp::FloatToInt => [[FcvtWS, FcvtLS], [FcvtWD, FcvtLD]],
        UnaryOp::FloatToUnsigned => [[FcvtWuS, FcvtLuS], [FcvtWuD, FcvtLuD]],
        UnaryOp::FloatExtend => return FcvtDS,
        UnaryOp::FloatTruncate => return FcvtSD,
        _ => unreachable!("no rule selects `{op}`"),
    };
    choices[usize::from(from.bits() == 64)][usize::from(to.bits() == 64)]
}

impl Selector<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value, to: Type) -> Reg {
        let from = self.source.type_of(operand);
        if op == UnaryOp::SExt && from == Type::I1 {
            return self.mask(self.truth_of(operand));
        }
        let reg = self.reg(operand);
        match op {
            UnaryOp::Misalignment => self.emit_immediate(Opcode::Andi, reg, 7),
            UnaryOp::CountOnes
            | UnaryOp::LeadingZeros
            | UnaryOp::TrailingZeros
            | UnaryOp::SwapBytes => self.bit_operation(op, reg, to),
            UnaryOp::PtrToInt | UnaryOp::IntToPtr => reg,
            UnaryOp::SExt | UnaryOp::ZExt if self.is_extended(operand, op) => reg,
            UnaryOp::SExt | UnaryOp::ZExt => self.extend(reg, from, op),
            UnaryOp::Trunc if to.is_narrow() => reg,
            UnaryOp::Trunc if self.signed_width(operand, WIDTH_SEARCH_DEPTH) <= 32 => reg,
            UnaryOp::Trunc => self.emit_immediate(Opcode::Addiw, reg, 0),
            _ => self.emit_unary(float_opcode(op, from, to), reg),
        }
    }

    /// Whether the register of `value` is already what the extension `op` would make of it.
    fn is_extended(&self, value: Value, op: UnaryOp) -> bool {
        match self.source.type_of(value) {
            Type::I1 => true,
            Type::I32 => op == UnaryOp::SExt,
            _ => {
                matches!(self.source.def_data(value), Some(InstData::Load { .. }))
                    && self.zero_extended.contains(value) == (op == UnaryOp::ZExt)
            }
        }
    }

    fn extend(&mut self, reg: Reg, from: Type, op: UnaryOp) -> Reg {
        let isa = self.program.options.isa;
        match (op, from) {
            (UnaryOp::ZExt, Type::I8) => self.emit_immediate(Opcode::Andi, reg, 0xff),
            (UnaryOp::ZExt, Type::I16) if isa.zbb => self.emit_unary(Opcode::ZextH, reg),
            (UnaryOp::ZExt, Type::I32) if isa.zba => {
                self.emit_binary(Opcode::AddUw, reg, Reg::ZERO)
            }
            (UnaryOp::SExt, Type::I8) if isa.zbb => self.emit_unary(Opcode::SextB, reg),
            (UnaryOp::SExt, Type::I16) if isa.zbb => self.emit_unary(Opcode::SextH, reg),
            _ => {
                let spare = i64::from(self.xlen() - from.bits());
                let high = self.emit_immediate(Opcode::Slli, reg, spare);
                let down = if op == UnaryOp::ZExt {
                    Opcode::Srli
                } else {
                    Opcode::Srai
                };
                self.emit_immediate(down, high, spare)
            }
        }
    }

    /// A number of bits that is enough to hold the `i64` `value` as a signed number.
    fn signed_width(&self, value: Value, depth: u32) -> u32 {
        if let Some(number) = self.number(value) {
            return 65 - (number ^ number >> 63).leading_zeros();
        }
        let width = |operand| self.signed_width(operand, depth - 1);
        let bound = match self.source.def_data(value) {
            Some(InstData::Unary {
                op: UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros,
                ..
            }) => 8,
            Some(&InstData::Unary {
                op: op @ (UnaryOp::SExt | UnaryOp::ZExt),
                operand,
                ..
            }) => self.source.type_of(operand).bits() + u32::from(op == UnaryOp::ZExt),
            Some(&InstData::Binary { op, lhs, rhs }) if depth > 0 => {
                let amount = self.number(rhs).map(|amount| amount as u32 & 63);
                match (op, amount) {
                    (BinaryOp::Add | BinaryOp::Sub, _) => width(lhs).max(width(rhs)) + 1,
                    (BinaryOp::Mul, _) => width(lhs) + width(rhs),
                    (BinaryOp::And, _) if self.number(rhs).is_some_and(|it| it >= 0) => width(rhs),
                    (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _) => width(lhs).max(width(rhs)),
                    (BinaryOp::Shl, Some(amount)) => width(lhs) + amount,
                    (BinaryOp::AShr, Some(amount)) => width(lhs).saturating_sub(amount).max(1),
                    (BinaryOp::LShr, Some(amount)) => 65 - amount,
                    (BinaryOp::AShr | BinaryOp::SRem, _) => width(lhs),
                    _ => 64,
                }
            }
            _ => 64,
        };
        bound.min(64)
    }
}
