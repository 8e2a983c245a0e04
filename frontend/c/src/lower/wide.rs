//! Arithmetic on `long double` and `__int128`, which are pairs of `i64`.
//!
//! What takes a few instructions is done in place, and the rest by libgcc.

use sysyc_middle::ir::{self, BinaryOp as Op, Predicate, UnaryOp, Value};

use super::arithmetic::{integer_op, predicates};
use super::{Lowerer, Operand};
use crate::typed::*;
use crate::types::Type;

impl Lowerer<'_, '_> {
    pub(super) fn wide_binary(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        ty: Type,
    ) -> Operand {
        let is_signed = self.types.is_signed(ty);
        let helper = match op {
            BinaryOp::Add if self.types.float(ty).is_some() => "__addtf3",
            BinaryOp::Subtract if self.types.float(ty).is_some() => "__subtf3",
            BinaryOp::Multiply if self.types.float(ty).is_some() => "__multf3",
            BinaryOp::Divide if self.types.float(ty).is_some() => "__divtf3",
            BinaryOp::Divide if is_signed => "__divti3",
            BinaryOp::Divide => "__udivti3",
            BinaryOp::Remainder if is_signed => "__modti3",
            BinaryOp::Remainder => "__umodti3",
            _ => {
                let (low, high) =
                    self.pair_operation(integer_op(op, is_signed), left.pair(), right.pair());
                return Operand::Pair(low, high);
            }
        };
        self.call_helper(helper, ty, &[(left, ty), (right, ty)])
    }

    fn pair_operation(
        &mut self,
        op: Op,
        (a_low, a_high): (Value, Value),
        (b_low, b_high): (Value, Value),
    ) -> (Value, Value) {
        if matches!(op, Op::Shl | Op::LShr | Op::AShr) {
            return self.pair_shift(op, (a_low, a_high), b_low);
        }
        let builder = &mut self.builder;
        let low = builder.binary(op, a_low, b_low);
        if op == Op::Mul {
            // `mulh` reads a low half with its top bit set as negative. The high half makes up for that.
            let mut high = builder.binary(Op::MulHigh, a_low, b_low);
            for (own_low, own_high, other_low) in [(a_low, a_high, b_low), (b_low, b_high, a_low)] {
                let top = builder.binary_with(Op::LShr, own_low, 63);
                let own = builder.binary(Op::Add, own_high, top);
                let product = builder.binary(Op::Mul, own, other_low);
                high = builder.binary(Op::Add, high, product);
            }
            return (low, high);
        }
        let high = builder.binary(op, a_high, b_high);
        let carries = match op {
            Op::Add => builder.compare(Predicate::Ult, low, a_low),
            Op::Sub => builder.compare(Predicate::Ult, a_low, b_low),
            _ => return (low, high),
        };
        let carry = builder.unary(UnaryOp::ZExt, ir::Type::I64, carries);
        (low, builder.binary(op, high, carry))
    }

    /// Bits flow from the *source* half into the other. The IR takes each amount modulo 64.
    fn pair_shift(&mut self, op: Op, (low, high): (Value, Value), amount: Value) -> (Value, Value) {
        let (source, sink, onward, back) = match op {
            Op::Shl => (low, high, Op::Shl, Op::LShr),
            _ => (high, low, Op::LShr, Op::Shl),
        };
        let builder = &mut self.builder;
        // Going back by 1 and then by 63 - amount is right for an amount of 0 too.
        let (crossing, rest) = (
            builder.binary_with(back, source, 1),
            builder.binary_with(Op::Xor, amount, 63),
        );
        let (crossing, staying) = (
            builder.binary(back, crossing, rest),
            builder.binary(onward, sink, amount),
        );
        let (mixed, moved) = (
            builder.binary(Op::Or, crossing, staying),
            builder.binary(op, source, amount),
        );
        let vacated = if op == Op::AShr {
            builder.binary_with(op, source, 63)
        } else {
            builder.constant(0i64)
        };
        let far = builder.binary_with(Op::And, amount, 64);
        let is_far = builder.compare_with(Predicate::Ne, far, 0);
        let (source, sink) = (
            builder.select(is_far, vacated, moved),
            builder.select(is_far, moved, mixed),
        );
        if op == Op::Shl {
            (source, sink)
        } else {
            (sink, source)
        }
    }

    pub(super) fn wide_compare(
        &mut self,
        relation: Relation,
        left: Operand,
        right: Operand,
        ty: Type,
    ) -> Value {
        let [signed, unsigned, _] = predicates(relation);
        if self.types.float(ty).is_some() {
            // Each gives a number that compares with 0 as the floats do, and fails to for a NaN.
            let helper = match relation {
                Relation::Equal => "__eqtf2",
                Relation::NotEqual => "__netf2",
                Relation::Less => "__lttf2",
                Relation::LessEqual => "__letf2",
                Relation::Greater => "__gttf2",
                Relation::GreaterEqual => "__getf2",
            };
            let order = self
                .call_helper(helper, Type::INT, &[(left, ty), (right, ty)])
                .scalar();
            return self.builder.compare_with(signed, order, 0);
        }
        let ((a_low, a_high), (b_low, b_high)) = (left.pair(), right.pair());
        let by_high = self.builder.compare(
            if self.types.is_signed(ty) {
                signed
            } else {
                unsigned
            },
            a_high,
            b_high,
        );
        let by_low = self.builder.compare(unsigned, a_low, b_low);
        let is_tied = self.builder.compare(Predicate::Eq, a_high, b_high);
        self.builder.select(is_tied, by_low, by_high)
    }
}
