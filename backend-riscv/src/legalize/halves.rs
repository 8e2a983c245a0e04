//! Arithmetic of 64 bits, on pairs of `i32`s.
//!
//! Every step folds constants and identities as it is built. So an operand that is extended or constant, as most are, costs
//! no more than it must.

use sysyc_middle::ir::{
    BinaryOp, BinaryOp::*, Builder, Constant, Predicate, Type, UnaryOp, Value, eval,
};

const SIGN: i32 = 31;

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) low: Value,
    pub(super) high: Value,
}

pub(super) struct Halves<'f>(pub(super) Builder<'f>);

impl Halves<'_> {
    pub(super) fn number(&mut self, number: i32) -> Value {
        self.0.constant(number)
    }

    pub(super) fn constant(&mut self, number: i64) -> Pair {
        Pair {
            low: self.number(number as i32),
            high: self.number((number >> 32) as i32),
        }
    }

    pub(super) fn op(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let [left, right] = [a, b].map(|it| self.0.function().as_constant(it));
        match (op, left.map(Constant::signed), right.map(Constant::signed)) {
            (MulHigh, Some(a), Some(b)) => self.number(((a * b) >> 32) as i32),
            _ if let Some((a, b)) = left.zip(right) => self.0.constant(eval::binary(op, a, b)),
            (Add | Mul | MulHigh | And | Or | Xor, Some(_), None) => self.op(op, b, a),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0))
            | (Mul, _, Some(1))
            | (And, _, Some(-1)) => a,
            (Mul | MulHigh | And, _, Some(0)) => b,
            (Shl | LShr | AShr, Some(0), _) => a,
            (Sub | Xor, ..) if a == b => self
                .0
                .constant(Constant::zero(self.0.function().type_of(a))),
            _ => self.0.binary(op, a, b),
        }
    }

    pub(super) fn with(&mut self, op: BinaryOp, a: Value, number: i32) -> Value {
        let b = self.number(number);
        self.op(op, a, b)
    }

    pub(super) fn test(&mut self, predicate: Predicate, a: Value, b: Value) -> Value {
        match [a, b].map(|it| self.0.function().as_constant(it)) {
            [Some(a), Some(b)] => self.0.constant(eval::compare(predicate, a, b)),
            [_, Some(zero)] if zero.is_zero() && predicate == Predicate::Ult => {
                self.0.constant(false)
            }
            _ if a == b => self
                .0
                .constant(eval::compare(predicate, 0.into(), 0.into())),
            _ => self.0.compare(predicate, a, b),
        }
    }

    pub(super) fn test_with(&mut self, predicate: Predicate, a: Value, number: i32) -> Value {
        let b = self.number(number);
        self.test(predicate, a, b)
    }

    pub(super) fn choose(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.0.function().as_constant(condition) {
            Some(known) if known.is_zero() => if_false,
            None if if_true != if_false => self.0.select(condition, if_true, if_false),
            _ => if_true,
        }
    }

    pub(super) fn select(&mut self, condition: Value, a: Pair, b: Pair) -> Pair {
        Pair {
            low: self.choose(condition, a.low, b.low),
            high: self.choose(condition, a.high, b.high),
        }
    }

    /// 1 if `a` is below `b`, and otherwise 0.
    fn below(&mut self, a: Value, b: Value) -> Value {
        let holds = self.test(Predicate::Ult, a, b);
        match self.0.function().as_constant(holds) {
            Some(known) => self.number(known.as_i32()),
            None => self.0.unary(UnaryOp::ZExt, Type::I32, holds),
        }
    }

    pub(super) fn signed(&mut self, low: Value) -> Pair {
        Pair {
            low,
            high: self.with(AShr, low, SIGN),
        }
    }

    pub(super) fn unsigned(&mut self, low: Value) -> Pair {
        Pair {
            low,
            high: self.number(0),
        }
    }

    fn is_signed(&self, pair: Pair) -> bool {
        let function = self.0.function();
        let constants = function
            .as_integer(pair.low)
            .zip(function.as_integer(pair.high));
        function.as_binary_with(AShr, pair.high) == Some((pair.low, SIGN.into()))
            || constants.is_some_and(|(low, high)| low >> SIGN == high)
    }

    /// How many times 2³² a pair is more than its low half, read with a sign.
    fn excess(&mut self, pair: Pair) -> Value {
        if self.is_signed(pair) {
            return self.number(0);
        }
        let borrowed = self.with(LShr, pair.low, SIGN);
        self.op(Add, pair.high, borrowed)
    }

    /// Any operator but a division.
    pub(super) fn binary(&mut self, op: BinaryOp, a: Pair, b: Pair) -> Pair {
        let (low, high) = match op {
            Shl | LShr | AShr => return self.shift(op, a, b.low),
            MulHigh => return self.high_product(a, b),
            Add | Sub => {
                let (low, high) = (self.op(op, a.low, b.low), self.op(op, a.high, b.high));
                let carry = if op == Add {
                    self.below(low, a.low)
                } else {
                    self.below(a.low, b.low)
                };
                (low, self.op(op, high, carry))
            }
            Mul => {
                let mut high = self.op(MulHigh, a.low, b.low);
                for (one, other) in [(a, b), (b, a)] {
                    let excess = self.excess(other);
                    let across = self.op(Mul, one.low, excess);
                    high = self.op(Add, high, across);
                }
                (self.op(Mul, a.low, b.low), high)
            }
            _ => (self.op(op, a.low, b.low), self.op(op, a.high, b.high)),
        };
        Pair { low, high }
    }

    /// After Warren, *Hacker's Delight*, 8–2.
    fn high_product(&mut self, a: Pair, b: Pair) -> Pair {
        let [[a_low, a_high], [b_low, b_high]] =
            [a, b].map(|it| [self.unsigned(it.low), self.signed(it.high)]);
        let product_plus = |this: &mut Self, x, y, addend| {
            let product = this.binary(Mul, x, y);
            this.binary(Add, product, addend)
        };
        let lowest = self.binary(Mul, a_low, b_low);
        let carried = self.unsigned(lowest.high);
        let first = product_plus(self, a_high, b_low, carried);
        let carried = self.unsigned(first.low);
        let second = product_plus(self, a_low, b_high, carried);
        let [first, second] = [first, second].map(|it| self.signed(it.high));
        let carried = self.binary(Add, first, second);
        product_plus(self, a_high, b_high, carried)
    }

    /// Bits leave the `first` half for the `second`. An `i32` is shifted by the amount modulo 32.
    fn shift(&mut self, op: BinaryOp, a: Pair, amount: Value) -> Pair {
        let ([first, second], [onward, back]) = match op {
            Shl => ([a.low, a.high], [Shl, LShr]),
            _ => ([a.high, a.low], [LShr, Shl]),
        };
        let (within, far) = (self.with(And, amount, 31), self.with(And, amount, 32));
        let (shifted, is_far) = (
            self.op(op, first, within),
            self.test_with(Predicate::Ne, far, 0),
        );
        let crossing = match self.0.function().as_integer(within) {
            Some(0) => within,
            Some(known) => self.with(back, first, 32 - known as i32),
            // In two steps, since all 32 may have to go.
            None => {
                let (once, rest) = (self.with(back, first, 1), self.with(Xor, within, 31));
                self.op(back, once, rest)
            }
        };
        let staying = self.op(onward, second, within);
        let joined = self.op(Or, staying, crossing);
        let filling = if op == AShr {
            self.with(AShr, first, SIGN)
        } else {
            self.number(0)
        };
        let [first, second] = [
            self.choose(is_far, filling, shifted),
            self.choose(is_far, shifted, joined),
        ];
        match op {
            Shl => Pair {
                low: first,
                high: second,
            },
            _ => Pair {
                low: second,
                high: first,
            },
        }
    }

    pub(super) fn compare(&mut self, predicate: Predicate, a: Pair, b: Pair) -> Value {
        use Predicate::*;
        // Extension with the sign keeps every order.
        if self.is_signed(a) && self.is_signed(b) {
            return self.test(predicate, a.low, b.low);
        }
        let by_low = self.test(unsigned(predicate), a.low, b.low);
        let (by_high, is_tied) = (
            self.test(predicate, a.high, b.high),
            self.test(Eq, a.high, b.high),
        );
        match predicate {
            Eq => self.truths(And, by_low, by_high),
            Ne => self.truths(Or, by_low, by_high),
            // A tie makes the test of the high halves fail if it is strict, and else hold.
            Slt | Sgt | Ult | Ugt => {
                let decided_low = self.truths(And, is_tied, by_low);
                self.truths(Or, by_high, decided_low)
            }
            _ => {
                let differs = self.test(Ne, a.high, b.high);
                let allows = self.truths(Or, differs, by_low);
                self.truths(And, by_high, allows)
            }
        }
    }

    fn truths(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let known = |it| {
            self.0
                .function()
                .as_constant(it)
                .map(|it| it.is_zero() == (op == And))
        };
        match (known(a), known(b)) {
            (Some(true), _) | (_, Some(false)) => a,
            (_, Some(true)) | (Some(false), _) => b,
            _ => self.0.binary(op, a, b),
        }
    }

    /// `pair`, negated if `sign` is all ones.
    pub(super) fn with_sign(&mut self, pair: Pair, sign: Value) -> Pair {
        let sign = Pair {
            low: sign,
            high: sign,
        };
        let flipped = self.binary(Xor, pair, sign);
        self.binary(Sub, flipped, sign)
    }

    /// Counts bits of an `i32` by counting ones, since the usual way takes a double.
    pub(super) fn count(&mut self, op: UnaryOp, mut word: Value) -> Value {
        if op == UnaryOp::TrailingZeros {
            let (less, inverse) = (self.with(Add, word, -1), self.with(Xor, word, -1));
            word = self.op(And, less, inverse);
        } else if op == UnaryOp::LeadingZeros {
            for distance in [1, 2, 4, 8, 16] {
                let lower = self.with(LShr, word, distance);
                word = self.op(Or, word, lower);
            }
            word = self.with(Xor, word, -1);
        }
        self.0.unary(UnaryOp::CountOnes, Type::I32, word)
    }

    pub(super) fn count_both(&mut self, op: UnaryOp, pair: Pair) -> Value {
        let [first, second] = if op == UnaryOp::LeadingZeros {
            [pair.high, pair.low]
        } else {
            [pair.low, pair.high]
        };
        let (near, far) = (self.count(op, first), self.count(op, second));
        let goes_on = match op {
            UnaryOp::CountOnes => self.0.constant(true),
            _ => self.test_with(Predicate::Eq, first, 0),
        };
        let both = self.op(Add, near, far);
        self.choose(goes_on, both, near)
    }

    /// The bits of the double that equals `float`, with no instruction on doubles.
    pub(super) fn widened_float(&mut self, float: Value) -> Pair {
        const LEAST_NORMAL: i32 = 1 << 23;
        const INFINITY: i32 = 0xff << 23;
        const SCALE: i32 = 24;
        const BIAS_GAINED: i32 = 1023 - 127;
        let bits = self.0.unary(UnaryOp::FloatBits, Type::I32, float);
        let (sign, size) = (
            self.with(And, bits, i32::MIN),
            self.with(And, bits, i32::MAX),
        );
        // A subnormal number is first made normal.
        let factor = self.0.constant((1 << SCALE) as f32);
        let scaled = self.0.binary(FMul, float, factor);
        let scaled = self.0.unary(UnaryOp::FloatBits, Type::I32, scaled);
        let (scaled, is_tiny) = (
            self.with(And, scaled, i32::MAX),
            self.test_with(Predicate::Slt, size, LEAST_NORMAL),
        );
        let normal = self.choose(is_tiny, scaled, size);
        let [usual, for_tiny] = [BIAS_GAINED, BIAS_GAINED - SCALE].map(|it| self.number(it << 20));
        let (bias, top) = (
            self.choose(is_tiny, for_tiny, usual),
            self.with(LShr, normal, 3),
        );
        let mut double = Pair {
            low: self.with(Shl, normal, 29),
            high: self.op(Add, top, bias),
        };
        for (special, value) in [(0, 0.0), (INFINITY, f64::INFINITY)] {
            let (is_it, bits) = (
                self.test_with(Predicate::Eq, size, special),
                self.constant(value.to_bits() as i64),
            );
            double = self.select(is_it, bits, double);
        }
        double.high = self.op(Or, double.high, sign);
        let (is_nan, nan) = (
            self.test_with(Predicate::Sgt, size, INFINITY),
            self.constant(0x7ff8 << 48),
        );
        self.select(is_nan, nan, double)
    }
}

/// The same order, of numbers without a sign.
pub(super) fn unsigned(predicate: Predicate) -> Predicate {
    match predicate {
        Predicate::Slt => Predicate::Ult,
        Predicate::Sle => Predicate::Ule,
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sge => Predicate::Uge,
        other => other,
    }
}
