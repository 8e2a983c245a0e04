//! Counts of bits, swaps of bytes and rotations: one instruction with Zbb, and otherwise arithmetic.
//!
//! The methods are those of Warren's *Hacker's Delight*. The position of a bit is read from the exponent of a
//! double, into which it converts exactly.

use super::Selector;
use crate::mir::{Opcode, Opcode::*, Reg};
use sysyc_middle::ir::{BinaryOp, InstData, Type, UnaryOp, Value};

/// What is added to the exponent of a double, and the bits below that.
const EXPONENT_BIAS: i64 = 1023;
const FRACTION_BITS: i64 = 52;

/// The bits of `ty` in which runs of `width` ones and `width` zeros alternate, from the low end.
fn stripes(ty: Type, width: i64) -> i64 {
    ((u64::MAX / ((1 << width) + 1)) >> (64 - ty.bits())) as i64
}

impl Selector<'_> {
    pub(super) fn bit_operation(&mut self, op: UnaryOp, reg: Reg, ty: Type) -> Reg {
        let sized = |word, double| if ty == Type::I32 { word } else { double };
        match (op, self.program.options.isa.zbb) {
            (UnaryOp::CountOnes, true) => self.emit_unary(sized(Cpopw, Cpop), reg),
            (UnaryOp::LeadingZeros, true) => self.emit_unary(sized(Clzw, Clz), reg),
            (UnaryOp::TrailingZeros, true) => self.emit_unary(sized(Ctzw, Ctz), reg),
            (_, true) => {
                let swapped = self.emit_unary(Rev8, reg);
                self.with_number(Sra, swapped, (64 - ty.bits()).into())
            }
            (UnaryOp::CountOnes, _) => self.count_ones(reg, ty),
            (UnaryOp::LeadingZeros, _) => self.leading_zeros(reg, ty),
            (UnaryOp::TrailingZeros, _) => self.trailing_zeros(reg, ty),
            _ => self.swap_bytes(reg, ty),
        }
    }

    /// The even fields of `width` bits, and the odd ones moved down to where those are.
    fn fields(&mut self, reg: Reg, ty: Type, width: i64) -> [Reg; 2] {
        let high = self.emit_immediate(Srli, reg, width);
        [reg, high].map(|it| self.with_number(And, it, stripes(ty, width)))
    }

    fn count_ones(&mut self, reg: Reg, ty: Type) -> Reg {
        let [_, odd] = self.fields(reg, ty, 1);
        let pairs = self.emit_binary(Sub, reg, odd);
        let [low, high] = self.fields(pairs, ty, 2);
        let nibbles = self.emit_binary(Add, low, high);
        let high = self.emit_immediate(Srli, nibbles, 4);
        let both = self.emit_binary(Add, nibbles, high);
        let bytes = self.with_number(And, both, stripes(ty, 4));
        // The top byte of this product is the sum of all.
        let sums = self.with_number(Mul, bytes, stripes(ty, 4) / 15);
        let top = if ty == Type::I32 { Srliw } else { Srli };
        self.emit_immediate(top, sums, i64::from(ty.bits()) - 8)
    }

    fn swap_bytes(&mut self, mut reg: Reg, ty: Type) -> Reg {
        let half = i64::from(ty.bits()) / 2;
        for width in [8, 16].into_iter().filter(|&it| it < half) {
            let [low, high] = self.fields(reg, ty, width);
            let low = self.emit_immediate(Slli, low, width);
            reg = self.emit_binary(Or, low, high);
        }
        let shifts = if ty == Type::I32 {
            [Slliw, Srliw]
        } else {
            [Slli, Srli]
        };
        let [low, high] = shifts.map(|it| self.emit_immediate(it, reg, half));
        self.emit_binary(Or, low, high)
    }

    /// The biased exponent of an unsigned number that a double holds exactly, which is 0 for zero.
    fn exponent(&mut self, convert: Opcode, reg: Reg) -> Reg {
        let float = self.emit_unary(convert, reg);
        let bits = self.emit_unary(FmvXD, float);
        self.emit_immediate(Srli, bits, FRACTION_BITS)
    }

    fn trailing_zeros(&mut self, reg: Reg, ty: Type) -> Reg {
        let negated = self.emit_binary(Sub, Reg::ZERO, reg);
        let lowest = self.emit_binary(And, reg, negated);
        let exponent = self.exponent(if ty == Type::I32 { FcvtDWu } else { FcvtDLu }, lowest);
        // Zero gives an exponent that is this much too small.
        let is_zero = self.emit_immediate(Sltiu, reg, 1);
        let mask = self.emit_binary(Sub, Reg::ZERO, is_zero);
        let lift = self.emit_immediate(Andi, mask, EXPONENT_BIAS + i64::from(ty.bits()));
        let offset = self.emit_immediate(Addi, lift, -EXPONENT_BIAS);
        self.emit_binary(Add, exponent, offset)
    }

    fn leading_zeros(&mut self, reg: Reg, ty: Type) -> Reg {
        let mut most = self.integer(EXPONENT_BIAS + i64::from(ty.bits()));
        let mut word = reg;
        if ty == Type::I64 {
            // The high half decides, unless it is zero.
            let high = self.emit_immediate(Srli, reg, 32);
            let has_high = self.emit_binary(Sltu, Reg::ZERO, high);
            let shift = self.emit_immediate(Slli, has_high, 5);
            (word, most) = (
                self.emit_binary(Srl, reg, shift),
                self.emit_binary(Sub, most, shift),
            );
        }
        // One more bit below the word makes zero a number like any other.
        let high = self.emit_immediate(Slli, word, 32);
        let doubled = self.emit_immediate(Srli, high, 31);
        let odd = self.emit_immediate(Addi, doubled, 1);
        let exponent = self.exponent(FcvtDLu, odd);
        self.emit_binary(Sub, most, exponent)
    }

    /// `lhs op rhs` as a rotation, if one is a left shift and the other a right shift of the same value by the rest of the width.
    pub(super) fn rotation(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Option<Reg> {
        let (source, ty) = (self.source, self.source.type_of(lhs));
        let joins = matches!(op, BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add);
        (joins && self.program.options.isa.zbb).then_some(())?;
        let (value, left, right) = match (source.as_binary(lhs)?, source.as_binary(rhs)?) {
            ((BinaryOp::Shl, a, left), (BinaryOp::LShr, b, right))
            | ((BinaryOp::LShr, b, right), (BinaryOp::Shl, a, left))
                if a == b =>
            {
                (a, left, right)
            }
            _ => return None,
        };
        let (width, sized) = (i64::from(ty.bits()), |word, double| {
            if ty == Type::I32 { word } else { double }
        });
        let reg = self.reg(value);
        if let [Some(left), Some(right)] =
            [left, right].map(|it| self.number(it).map(|it| it & (width - 1)))
        {
            return (left + right == width)
                .then(|| self.emit_immediate(sized(Roriw, Rori), reg, right));
        }
        // An amount counts modulo the width, which no change of its type alters.
        let plain = |amount| match source.def_data(amount) {
            Some(&InstData::Unary {
                op: UnaryOp::ZExt | UnaryOp::SExt | UnaryOp::Trunc,
                operand,
                ..
            }) if source.type_of(operand).bits() > 1 => operand,
            _ => amount,
        };
        let is_rest_of = |rest, amount| {
            let difference = source
                .as_binary(plain(rest))
                .filter(|it| it.0 == BinaryOp::Sub);
            difference.is_some_and(|it| {
                plain(it.2) == plain(amount)
                    && source.as_integer(it.1).is_some_and(|it| it % width == 0)
            })
        };
        // By an amount of zero both sides are the value, which only `or` then gives.
        let (rotate, amount) = match op == BinaryOp::Or {
            true if is_rest_of(right, left) => (sized(Rolw, Rol), left),
            true if is_rest_of(left, right) => (sized(Rorw, Ror), right),
            _ => return None,
        };
        let amount = self.reg(amount);
        Some(self.emit_binary(rotate, reg, amount))
    }
}
