//! Arithmetic and conversions.

use super::Selector;
use crate::mir::{Opcode, Reg, fits_immediate};
use sysyc_middle::ir::{BinaryOp, InstData, Type, UnaryOp, Value};

/// How many definitions deep the width of a value is traced. It covers a division by a constant.
const WIDTH_SEARCH_DEPTH: u32 = 4;

/// The opcode of `op` on two registers that hold values of type `ty`.
pub(super) fn opcode(op: BinaryOp, ty: Type) -> Opcode {
    use Opcode::*;
    let (narrow, wide) = match op {
        BinaryOp::Add => (Addw, Add),
        BinaryOp::Sub => (Subw, Sub),
        BinaryOp::Mul => (Mulw, Mul),
        BinaryOp::SDiv => (Divw, Div),
        BinaryOp::SRem => (Remw, Rem),
        BinaryOp::UDiv => (Divuw, Divu),
        BinaryOp::URem => (Remuw, Remu),
        BinaryOp::Shl => (Sllw, Sll),
        BinaryOp::LShr => (Srlw, Srl),
        BinaryOp::AShr => (Sraw, Sra),
        BinaryOp::MulHigh => return Mulh,
        BinaryOp::And => return And,
        BinaryOp::Or => return Or,
        BinaryOp::Xor => return Xor,
        BinaryOp::FAdd => return Fadd,
        BinaryOp::FSub => return Fsub,
        BinaryOp::FMul => return Fmul,
        BinaryOp::FDiv => return Fdiv,
        _ => unreachable!("no rule selects `{op}`"),
    };
    if ty == Type::I32 { narrow } else { wide }
}

/// The instruction with an immediate that does what `op` does when `rs2` holds `value`.
fn immediate_form(op: Opcode, value: i64) -> Option<(Opcode, i64)> {
    use Opcode::*;
    let is_power_of_two = value > 0 && value.count_ones() == 1;
    let (op, imm) = match op {
        Add => (Addi, value),
        Addw => (Addiw, value),
        Sub => (Addi, value.wrapping_neg()),
        Subw => (Addiw, value.wrapping_neg()),
        And => (Andi, value),
        Or => (Ori, value),
        Xor => (Xori, value),
        Slt => (Slti, value),
        Sltu => (Sltiu, value),
        Sll => (Slli, value & 63),
        Srl => (Srli, value & 63),
        Sra => (Srai, value & 63),
        Sllw => (Slliw, value & 31),
        Srlw => (Srliw, value & 31),
        Sraw => (Sraiw, value & 31),
        Mul if is_power_of_two => (Slli, value.ilog2().into()),
        Mulw if is_power_of_two => (Slliw, value.ilog2().into()),
        _ => return None,
    };
    fits_immediate(imm).then_some((op, imm))
}

impl Selector<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, mut lhs: Value, mut rhs: Value) -> Reg {
        if op.is_commutative() && self.number(lhs).is_some() {
            (lhs, rhs) = (rhs, lhs);
        }
        let op = opcode(op, self.source.type_of(lhs));
        let lhs = self.reg(lhs);
        self.with_value(op, lhs, rhs)
    }

    /// Emits `op` on a register and a value, which becomes an immediate if it can.
    pub(super) fn with_value(&mut self, op: Opcode, lhs: Reg, rhs: Value) -> Reg {
        match self.number(rhs) {
            Some(number) => self.with_number(op, lhs, number),
            None => {
                let rhs = self.reg(rhs);
                self.emit_binary(op, lhs, rhs)
            }
        }
    }

    /// Emits `op` on a register and a number, which becomes an immediate if it can.
    pub(super) fn with_number(&mut self, op: Opcode, lhs: Reg, rhs: i64) -> Reg {
        use Opcode::*;
        match immediate_form(op, rhs) {
            Some((Addi | Ori | Xori | Slli | Srli | Srai, 0)) => lhs,
            Some((op, imm)) => self.emit_immediate(op, lhs, imm),
            None => {
                let rhs = self.integer(rhs);
                self.emit_binary(op, lhs, rhs)
            }
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Value) -> Reg {
        let is_truth = self.source.type_of(operand) == Type::I1;
        if op == UnaryOp::SExt && is_truth {
            return self.mask(self.truth_of(operand));
        }
        let reg = self.reg(operand);
        match op {
            UnaryOp::FNeg => self.emit_unary(Opcode::Fneg, reg),
            UnaryOp::IntToFloat => self.emit_unary(Opcode::FcvtSW, reg),
            UnaryOp::FloatToInt => self.emit_unary(Opcode::FcvtWS, reg),
            UnaryOp::FloatBits => self.emit_unary(Opcode::FmvXW, reg),
            UnaryOp::Misalignment => self.emit_immediate(Opcode::Andi, reg, 7),
            UnaryOp::SExt | UnaryOp::PtrToInt | UnaryOp::IntToPtr => reg,
            UnaryOp::ZExt if is_truth => reg,
            UnaryOp::ZExt if self.program.options.isa.zba => {
                self.emit_binary(Opcode::AddUw, reg, Reg::ZERO)
            }
            UnaryOp::ZExt => {
                let high = self.emit_immediate(Opcode::Slli, reg, 32);
                self.emit_immediate(Opcode::Srli, high, 32)
            }
            UnaryOp::Trunc if self.signed_width(operand, WIDTH_SEARCH_DEPTH) <= 32 => reg,
            UnaryOp::Trunc => self.emit_immediate(Opcode::Addiw, reg, 0),
            _ => unreachable!("no rule selects `{op}`"),
        }
    }

    /// A number of bits that is enough to hold the `i64` `value` as a signed number.
    fn signed_width(&self, value: Value, depth: u32) -> u32 {
        if let Some(number) = self.number(value) {
            return 65 - (number ^ number >> 63).leading_zeros();
        }
        let width = |operand| self.signed_width(operand, depth - 1);
        let bound = match self.source.def_data(value) {
            Some(&InstData::Unary { op, operand, .. }) => {
                self.source.type_of(operand).bits() + u32::from(op == UnaryOp::ZExt)
            }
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
