//! Arithmetic and comparisons on what fits in a register.

use sysyc_middle::ir::{BinaryOp as Op, Predicate, UnaryOp, Value};

use super::{Lowerer, Operand};
use crate::typed::*;
use crate::types::Type;

/// The IR's operator for integers.
pub(super) fn integer_op(op: BinaryOp, is_signed: bool) -> Op {
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    match op {
        BinaryOp::Add => Op::Add,
        BinaryOp::Subtract => Op::Sub,
        BinaryOp::Multiply => Op::Mul,
        BinaryOp::Divide => by_sign(Op::SDiv, Op::UDiv),
        BinaryOp::Remainder => by_sign(Op::SRem, Op::URem),
        BinaryOp::And => Op::And,
        BinaryOp::Or => Op::Or,
        BinaryOp::Xor => Op::Xor,
        BinaryOp::ShiftLeft => Op::Shl,
        BinaryOp::ShiftRight => by_sign(Op::AShr, Op::LShr),
        BinaryOp::Compare(_) => unreachable!("a comparison has a predicate"),
    }
}

/// The predicates for signed integers, for unsigned ones and for floats.
pub(super) fn predicates(relation: Relation) -> [Predicate; 3] {
    use Predicate::*;
    match relation {
        Relation::Equal => [Eq, Eq, FEq],
        Relation::NotEqual => [Ne, Ne, FNe],
        Relation::Less => [Slt, Ult, FLt],
        Relation::LessEqual => [Sle, Ule, FLe],
        Relation::Greater => [Sgt, Ugt, FGt],
        Relation::GreaterEqual => [Sge, Uge, FGe],
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        ty: Type,
    ) -> Operand {
        let (Operand::Scalar(one), Operand::Scalar(other)) = (left, right) else {
            return self.wide_binary(op, left, right, ty);
        };
        let op = match op {
            _ if self.types.is_integer(ty) => integer_op(op, self.types.is_signed(ty)),
            BinaryOp::Add => Op::FAdd,
            BinaryOp::Subtract => Op::FSub,
            BinaryOp::Multiply => Op::FMul,
            _ => Op::FDiv,
        };
        Operand::Scalar(self.builder.binary(op, one, other))
    }

    pub(super) fn negate(&mut self, value: Operand, ty: Type) -> Operand {
        match value {
            _ if self.types.is_integer(ty) => {
                let zero = self.constant(0, ty);
                self.binary(BinaryOp::Subtract, zero, value, ty)
            }
            Operand::Pair(low, high) => {
                Operand::Pair(low, self.builder.binary_with(Op::Xor, high, i64::MIN))
            }
            _ => {
                let value = value.scalar();
                Operand::Scalar(
                    self.builder
                        .unary(UnaryOp::FNeg, self.ir_type(value), value),
                )
            }
        }
    }

    /// Gives an `i1`.
    pub(super) fn compare(
        &mut self,
        relation: Relation,
        left: Operand,
        right: Operand,
        ty: Type,
    ) -> Value {
        let (Operand::Scalar(one), Operand::Scalar(other)) = (left, right) else {
            return self.wide_compare(relation, left, right, ty);
        };
        let predicate = match predicates(relation) {
            [_, _, float] if self.types.float(ty).is_some() => float,
            [signed, ..] if self.types.is_signed(ty) => signed,
            [_, unsigned, _] => unsigned,
        };
        self.builder.compare(predicate, one, other)
    }

    pub(super) fn is_nonzero(&mut self, value: Operand, ty: Type) -> Value {
        let zero = self.constant(0, ty);
        self.compare(Relation::NotEqual, value, zero, ty)
    }
}
