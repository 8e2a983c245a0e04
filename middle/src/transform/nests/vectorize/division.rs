//! Division of a vector by a constant, by the high half of a product (Granlund and Montgomery).

use super::lanes::Lanes;
use crate::ir::{BinaryOp, Value};

impl Lanes<'_> {
    /// Emits a signed quotient or remainder of `i32`s, for a divisor of at least 2.
    pub(super) fn divide(&mut self, op: BinaryOp, dividend: Value, divisor: i32) -> Value {
        let bits = (divisor - 1).ilog2() + 1;
        let sign = self.binary_with(BinaryOp::AShr, dividend, 31);
        let quotient = if divisor.count_ones() == 1 {
            let bias = self.binary_with(BinaryOp::And, sign, divisor - 1);
            let biased = self.binary(BinaryOp::Add, dividend, bias);
            self.binary_with(BinaryOp::AShr, biased, bits as i32)
        } else {
            // The multiplier needs 33 bits. Its top one is the addition.
            let multiplier = (1u64 << (31 + bits)) / divisor as u64 + 1;
            let high = self.binary_with(BinaryOp::MulHigh, dividend, multiplier as i32);
            let scaled = self.binary(BinaryOp::Add, high, dividend);
            let floor = self.binary_with(BinaryOp::AShr, scaled, bits as i32 - 1);
            self.binary(BinaryOp::Sub, floor, sign)
        };
        if op == BinaryOp::SDiv {
            return quotient;
        }
        let multiple = self.binary_with(BinaryOp::Mul, quotient, divisor);
        self.binary(BinaryOp::Sub, dividend, multiple)
    }
}
