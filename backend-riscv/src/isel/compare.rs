//! Comparisons and the logic of truth values.
//!
//! RISC-V can test `<` but not `>=`. So a truth value is tracked together with whether its register
//! holds the opposite, and the negation is only paid for by a user that cannot absorb it.

use super::Selector;
use crate::mir::{Opcode, Reg, fits_immediate};
use sysyc_middle::analysis::KnownBits;
use sysyc_middle::ir::{BinaryOp, InstData, Predicate, Type, Value};

/// A truth value in a register, as 0 or 1.
#[derive(Clone, Copy)]
pub(super) struct Truth {
    pub(super) reg: Reg,
    /// Whether 1 stands for false.
    pub(super) inverted: bool,
}

impl Truth {
    fn of(reg: Reg) -> Truth {
        Truth {
            reg,
            inverted: false,
        }
    }

    pub(super) fn negated(self) -> Truth {
        self.negated_if(true)
    }

    fn negated_if(self, condition: bool) -> Truth {
        Truth {
            inverted: self.inverted != condition,
            ..self
        }
    }
}

impl Selector<'_> {
    pub(super) fn truth_of(&self, value: Value) -> Truth {
        match self.number(value) {
            Some(number) => Truth::of(Reg::ZERO).negated_if(number != 0),
            None => (self.truths.get(&value).copied()).unwrap_or(Truth::of(self.regs[value])),
        }
    }

    pub(super) fn define_truth(&mut self, value: Value, truth: Truth) -> Reg {
        if truth.inverted {
            self.truths.insert(value, truth);
        }
        self.zero_or_one(truth)
    }

    /// A register that holds 1 if `truth` holds, and otherwise 0.
    pub(super) fn zero_or_one(&mut self, truth: Truth) -> Reg {
        self.with_number(Opcode::Xor, truth.reg, truth.inverted.into())
    }

    /// A register with every bit set if `truth` holds, and otherwise none.
    pub(super) fn mask(&mut self, truth: Truth) -> Reg {
        if truth.inverted {
            self.emit_immediate(Opcode::Addi, truth.reg, -1)
        } else {
            self.emit_binary(Opcode::Sub, Reg::ZERO, truth.reg)
        }
    }

    /// `and`, `or` or `xor` of two truth values, in one instruction whichever are inverted.
    pub(super) fn logic(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Truth {
        let (lhs, rhs) = (self.truth_of(lhs), self.truth_of(rhs));
        match op {
            BinaryOp::And => self.conjunction(lhs, rhs),
            BinaryOp::Or => self.conjunction(lhs.negated(), rhs.negated()).negated(),
            _ if rhs.reg == Reg::ZERO => lhs.negated_if(rhs.inverted),
            _ => Truth::of(self.emit_binary(Opcode::Xor, lhs.reg, rhs.reg))
                .negated_if(lhs.inverted != rhs.inverted),
        }
    }

    fn conjunction(&mut self, lhs: Truth, rhs: Truth) -> Truth {
        match (lhs.inverted, rhs.inverted) {
            (false, false) => Truth::of(self.emit_binary(Opcode::And, lhs.reg, rhs.reg)),
            (true, true) => Truth::of(self.emit_binary(Opcode::Or, lhs.reg, rhs.reg)).negated(),
            (true, false) => Truth::of(self.emit_binary(Opcode::Sltu, lhs.reg, rhs.reg)),
            (false, true) => Truth::of(self.emit_binary(Opcode::Sltu, rhs.reg, lhs.reg)),
        }
    }

    pub(super) fn compare(
        &mut self,
        result: Value,
        predicate: Predicate,
        lhs: Value,
        rhs: Value,
    ) -> Truth {
        use Predicate::*;
        if self.number(lhs).is_some() && self.number(rhs).is_none() {
            return self.compare(result, predicate.swapped(), rhs, lhs);
        }
        let left = self.reg(lhs);
        let less = if predicate.is_signed() {
            Opcode::Slt
        } else {
            Opcode::Sltu
        };
        match predicate {
            // A single bit is its own truth value.
            Eq | Ne
                if self.number(rhs) == Some(0)
                    && KnownBits::by_definition(self.source, lhs).unsigned_max() <= 1 =>
            {
                Truth::of(left).negated_if(predicate == Eq)
            }
            Eq | Ne => {
                let difference = match self.number(rhs) {
                    Some(number) if fits_immediate(number.wrapping_neg()) => {
                        self.with_number(Opcode::Sub, left, number)
                    }
                    _ => self.with_value(Opcode::Xor, left, rhs),
                };
                Truth::of(match predicate {
                    Eq => self.emit_immediate(Opcode::Sltiu, difference, 1),
                    _ => self.emit_binary(Opcode::Sltu, Reg::ZERO, difference),
                })
            }
            Slt | Ult | Sge | Uge => Truth::of(self.with_value(less, left, rhs))
                .negated_if(matches!(predicate, Sge | Uge)),
            Sle | Ule | Sgt | Ugt => {
                let is_greater = matches!(predicate, Sgt | Ugt);
                // `x <= n` is `x < n + 1`, which needs no register for the number.
                let successor = (self.number(rhs).and_then(|number| number.checked_add(1)))
                    .filter(|&next| fits_immediate(next) && (next != 0 || less == Opcode::Slt))
                    .filter(|&next| !is_greater || (next != 1 && self.absorbs_negation(result)));
                if let Some(next) = successor {
                    return Truth::of(self.with_number(less, left, next)).negated_if(is_greater);
                }
                let right = self.reg(rhs);
                Truth::of(self.emit_binary(less, right, left)).negated_if(!is_greater)
            }
            _ => {
                let right = self.reg(rhs);
                self.compare_floats(predicate, self.source.type_of(lhs), left, right)
            }
        }
    }

    fn compare_floats(&mut self, predicate: Predicate, ty: Type, lhs: Reg, rhs: Reg) -> Truth {
        let [equal, less, at_most] = match ty {
            Type::F32 => [Opcode::Feq, Opcode::Flt, Opcode::Fle],
            _ => [Opcode::FeqD, Opcode::FltD, Opcode::FleD],
        };
        let reg = match predicate {
            Predicate::FEq | Predicate::FNe => self.emit_binary(equal, lhs, rhs),
            Predicate::FLt => self.emit_binary(less, lhs, rhs),
            Predicate::FLe => self.emit_binary(at_most, lhs, rhs),
            Predicate::FGt => self.emit_binary(less, rhs, lhs),
            Predicate::FGe => self.emit_binary(at_most, rhs, lhs),
            _ => unreachable!("no rule selects `{predicate}`"),
        };
        Truth::of(reg).negated_if(predicate == Predicate::FNe)
    }

    /// Whether no user of the truth value needs it as exactly 0 or 1.
    fn absorbs_negation(&self, value: Value) -> bool {
        self.source.users(value).all(|user| {
            matches!(
                self.source.data(user),
                InstData::Select { .. } | InstData::Branch { .. } | InstData::Binary { .. }
            )
        })
    }
}
