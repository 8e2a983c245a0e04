//! `select`, on a machine without a conditional move.
//!
//! Integers and pointers are chosen without a branch, by masking; most selects in real programs
//! have a shape that needs fewer than the four instructions of the general case.

use super::Selector;
use super::arithmetic::opcode;
use super::compare::Truth;
use crate::mir::{Opcode, Reg};
use sysyc_middle::ir::{BinaryOp, InstData, Predicate, Type, Value};

impl Selector<'_> {
    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Reg {
        if self.source.type_of(if_true).is_float() {
            return self.select_float(condition, if_true, if_false);
        }
        let truth = self.truth_of(condition);
        (self.min_or_max(condition, if_true, if_false))
            .or_else(|| self.absolute_value(condition, if_true, if_false))
            .or_else(|| self.select_with_number(truth, if_true, if_false))
            .or_else(|| self.select_with_number(truth.negated(), if_false, if_true))
            .or_else(|| self.conditional_update(truth, if_true, if_false))
            .or_else(|| self.conditional_update(truth.negated(), if_false, if_true))
            .unwrap_or_else(|| self.blend(truth, if_true, if_false))
    }

    /// The general case: `if_false ^ ((if_true ^ if_false) & mask)`.
    fn blend(&mut self, truth: Truth, if_true: Value, if_false: Value) -> Reg {
        if self.number(if_true).is_some() && self.number(if_false).is_none() {
            return self.blend(truth.negated(), if_false, if_true);
        }
        let chosen = self.reg(if_true);
        let difference = self.with_value(Opcode::Xor, chosen, if_false);
        let mask = self.mask(truth);
        let change = self.emit_binary(Opcode::And, difference, mask);
        self.with_value(Opcode::Xor, change, if_false)
    }

    /// The comparison that `condition` is, with `operand` on its left.
    pub(super) fn comparison_of(
        &self,
        condition: Value,
        operand: Value,
    ) -> Option<(Predicate, Value)> {
        match *self.source.def_data(condition)? {
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } if lhs == operand => Some((predicate, rhs)),
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } if rhs == operand => Some((predicate.swapped(), lhs)),
            _ => None,
        }
    }

    fn min_or_max(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Reg> {
        let (predicate, other) = self.comparison_of(condition, if_true)?;
        if other != if_false {
            return None;
        }
        let op = match predicate {
            Predicate::Slt | Predicate::Sle => Opcode::Min,
            Predicate::Sgt | Predicate::Sge => Opcode::Max,
            Predicate::Ult | Predicate::Ule => Opcode::Minu,
            Predicate::Ugt | Predicate::Uge => Opcode::Maxu,
            _ => return None,
        };
        let first = self.reg(if_true);
        if self.program.options.isa.zbb {
            return Some(self.with_value(op, first, if_false));
        }
        // The difference of two `i32` cannot overflow a register, so its sign is the comparison.
        let is_only_use = self.source.uses(condition).len() == 1;
        if !predicate.is_signed()
            || self.source.type_of(if_true) != Type::I32
            || self.xlen() == 32
            || !is_only_use
        {
            return None;
        }
        let (a, b) = if self.number(if_true).is_some() {
            (if_false, if_true)
        } else {
            (if_true, if_false)
        };
        let a = self.reg(a);
        let difference = self.with_value(Opcode::Sub, a, b);
        let sign = self.emit_immediate(Opcode::Srai, difference, 63);
        let shortfall = self.emit_binary(Opcode::And, sign, difference);
        Some(match op {
            Opcode::Min => self.with_value(Opcode::Add, shortfall, b),
            _ => self.emit_binary(Opcode::Sub, a, shortfall),
        })
    }

    /// `x < 0 ? -x : x`, however the test is spelt.
    fn absolute_value(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Reg> {
        let negates = |negation, operand| match self.source.def_data(negation) {
            Some(&InstData::Binary { op, lhs, rhs }) => {
                op == BinaryOp::Sub && self.number(lhs) == Some(0) && rhs == operand
            }
            _ => false,
        };
        let is_negated_if_true = negates(if_true, if_false);
        let (operand, negation) = match is_negated_if_true {
            true => (if_false, if_true),
            false if negates(if_false, if_true) => (if_true, if_false),
            false => return None,
        };
        let (predicate, bound) = self.comparison_of(condition, operand)?;
        let holds_if_negative = match (predicate, self.number(bound)?) {
            (Predicate::Slt, 0 | 1) | (Predicate::Sle, 0 | -1) => true,
            (Predicate::Sgt, 0 | -1) | (Predicate::Sge, 0 | 1) => false,
            _ => return None,
        };
        if holds_if_negative != is_negated_if_true {
            return None;
        }
        let reg = self.reg(operand);
        if self.program.options.isa.zbb {
            return Some(self.with_value(Opcode::Max, reg, negation));
        }
        let sign = self.emit_immediate(Opcode::Srai, reg, 63);
        let flipped = self.emit_binary(Opcode::Xor, reg, sign);
        let subtract = opcode(BinaryOp::Sub, self.source.type_of(operand));
        Some(self.emit_binary(subtract, flipped, sign))
    }

    /// The cases where `otherwise` is a number that saves an instruction.
    fn select_with_number(&mut self, truth: Truth, chosen: Value, otherwise: Value) -> Option<Reg> {
        let base = self.number(otherwise)?;
        match self.number(chosen) {
            // Leave it to the call with the arms swapped, which needs no negation.
            Some(_) if truth.inverted => None,
            Some(number) if number.wrapping_sub(base) == -1 => {
                let base = self.integer(base);
                Some(self.emit_binary(Opcode::Sub, base, truth.reg))
            }
            Some(number) => {
                let step = self.number_or_zero(truth, number.wrapping_sub(base));
                Some(self.with_number(Opcode::Add, step, base))
            }
            None if base == 0 => Some(self.value_or_zero(truth, chosen)),
            None if base == -1 => {
                let mask = self.mask(truth.negated());
                Some(self.with_value(Opcode::Or, mask, chosen))
            }
            None => None,
        }
    }

    fn value_or_zero(&mut self, truth: Truth, value: Value) -> Reg {
        if let Some(number) = self.number(value) {
            return self.number_or_zero(truth, number);
        }
        let mask = self.mask(truth);
        self.with_value(Opcode::And, mask, value)
    }

    fn number_or_zero(&mut self, truth: Truth, number: i64) -> Reg {
        if number > 0 && number.count_ones() == 1 {
            let bit = self.zero_or_one(truth);
            return self.with_number(Opcode::Sll, bit, number.ilog2().into());
        }
        let mask = self.mask(truth);
        match number {
            -1 => mask,
            _ => self.with_number(Opcode::And, mask, number),
        }
    }

    /// `c ? x op y : x` is `x op (c ? y : 0)` when zero changes nothing.
    fn conditional_update(&mut self, truth: Truth, updated: Value, original: Value) -> Option<Reg> {
        use BinaryOp::*;
        if self.source.uses(updated).len() != 1 {
            return None;
        }
        let ty = self.source.type_of(updated);
        let (op, amount) = match *self.source.def_data(updated)? {
            InstData::Binary { op, lhs, rhs } if lhs == original => (op, rhs),
            InstData::Binary { op, lhs, rhs } if rhs == original && op.is_commutative() => {
                (op, lhs)
            }
            InstData::PtrAdd { base, offset } if base == original => (Add, offset),
            _ => return None,
        };
        let number = self.number(amount);
        let (op, amount) = match (op, number) {
            // The register of an inverted truth is subtracted from the sum that was computed.
            (Add, Some(1)) if truth.inverted => {
                let sum = self.reg(updated);
                return Some(self.emit_binary(opcode(Sub, ty), sum, truth.reg));
            }
            (Add, Some(-1)) if !truth.inverted => (Sub, truth.reg),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _) => {
                (op, self.value_or_zero(truth, amount))
            }
            _ => return None,
        };
        let original = self.reg(original);
        Some(self.emit_binary(opcode(op, ty), original, amount))
    }
}
