//! Arithmetic.

use super::Selector;
use crate::mir::{Opcode, Reg, fits_immediate};
use sysyc_middle::ir::{BinaryOp, Type, Value};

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
        BinaryOp::FAdd => (Fadd, FaddD),
        BinaryOp::FSub => (Fsub, FsubD),
        BinaryOp::FMul => (Fmul, FmulD),
        BinaryOp::FDiv => (Fdiv, FdivD),
        _ => unreachable!("no rule selects `{op}`"),
    };
    if ty.bits() == 32 { narrow } else { wide }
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
        if let Some(rotated) = self.rotation(op, lhs, rhs) {
            return rotated;
        }
        if let Some(mask) = self.number(rhs).filter(|_| op == BinaryOp::And)
            && let Some(masked) = self.keep_low_bits(lhs, mask)
        {
            return masked;
        }
        let op = opcode(op, self.source.type_of(lhs));
        let lhs = self.reg(lhs);
        self.with_value(op, lhs, rhs)
    }

    /// Two shifts for a mask of the low bits that would take as long to build. An inner loop keeps the mask
    /// in a register.
    fn keep_low_bits(&mut self, value: Value, mask: i64) -> Option<Reg> {
        let around = self.loops.innermost(self.source_block);
        let is_held = around.is_some_and(|it| self.loops.children(it).is_empty());
        (mask > 0 && mask & mask.wrapping_add(1) == 0 && !fits_immediate(mask)).then_some(())?;
        // `narrow` knows the shifts of a zero extension.
        (!is_held || mask == u32::MAX.into()).then_some(())?;
        let (reg, spare) = (
            self.reg(value),
            (mask.leading_zeros() + self.xlen() - 64).into(),
        );
        let high = self.emit_immediate(Opcode::Slli, reg, spare);
        Some(self.emit_immediate(Opcode::Srli, high, spare))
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
}
