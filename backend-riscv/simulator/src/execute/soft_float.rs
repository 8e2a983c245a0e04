//! IEEE 754 arithmetic in integers, with every rounding mode and every exception flag.
//!
//! An operation takes its operands apart, computes a result that is exact but for a sticky last
//! bit, and rounds it once. As RISC-V wants, a NaN result is the canonical one, and tininess is
//! judged after rounding.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

/// The bits of `fflags`.
pub(super) type Flags = u32;
pub(super) const INEXACT: Flags = 1;
const UNDERFLOW: Flags = 2;
const OVERFLOW: Flags = 4;
const DIVIDED_BY_ZERO: Flags = 8;
const INVALID: Flags = 16;

/// A register holds a single below these bits. Anything else counts as a NaN.
const BOX: u64 = 0xffff_ffff_0000_0000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    NearestEven,
    TowardZero,
    Down,
    Up,
    NearestAway,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

pub(super) const SINGLE: Format = Format {
    exponent_bits: 8,
    fraction_bits: 23,
};
pub(super) const DOUBLE: Format = Format {
    exponent_bits: 11,
    fraction_bits: 52,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Magnitude {
    Zero,
    /// A significand that is not zero, times two to the power of an exponent.
    Finite(u128, i32),
    Infinite,
    QuietNan,
    SignallingNan,
}
use Magnitude::*;

/// A value that has not been rounded to a format.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) is_negative: bool,
    pub(super) magnitude: Magnitude,
}

/// The result of an invalid operation, until it is rounded.
const UNDEFINED: Number = Number::new(false, SignallingNan);

impl Format {
    pub(super) fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    pub(super) fn smallest_normal(self) -> u64 {
        1 << self.fraction_bits
    }

    pub(super) fn infinity(self) -> u64 {
        self.sign_bit() - self.smallest_normal()
    }

    fn canonical_nan(self) -> u64 {
        self.infinity() | (self.smallest_normal() / 2)
    }

    /// The weight of the last bit of a subnormal number, as an exponent.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    pub(super) fn unpack(self, bits: u64) -> Number {
        let (unsigned, least) = (bits & (self.sign_bit() - 1), self.least_exponent());
        let magnitude = match unsigned {
            0 => Zero,
            _ if unsigned >= self.canonical_nan() => QuietNan,
            _ if unsigned > self.infinity() => SignallingNan,
            _ if unsigned == self.infinity() => Infinite,
            _ if unsigned < self.smallest_normal() => Finite(unsigned.into(), least),
            _ => {
                let significand = unsigned & (self.smallest_normal() - 1) | self.smallest_normal();
                Finite(
                    significand.into(),
                    least + (unsigned >> self.fraction_bits) as i32 - 1,
                )
            }
        };
        Number::new(bits & self.sign_bit() != 0, magnitude)
    }

    pub(super) fn round(self, number: Number, mode: Rounding, flags: &mut Flags) -> u64 {
        let sign = if number.is_negative {
            self.sign_bit()
        } else {
            0
        };
        let (significand, exponent) = match number.magnitude {
            Zero => return sign,
            Infinite => return sign | self.infinity(),
            Finite(significand, exponent) => (significand, exponent),
            nan => {
                *flags |= if nan == SignallingNan { INVALID } else { 0 };
                return self.canonical_nan();
            }
        };
        let drop = |count| mode.drop_bits(significand, count, number.is_negative);
        let excess = significand.ilog2() as i32 - self.fraction_bits as i32;
        let below_range = self.least_exponent() - exponent;
        let (kept, is_inexact) = drop(excess.max(below_range));
        // The leading bit of `kept`, and any carry out of it, adds to the exponent's field.
        let unsigned = (((excess - below_range).max(0) as u128) << self.fraction_bits) + kept;
        if unsigned >= self.infinity().into() {
            *flags |= OVERFLOW | INEXACT;
            let (rounds_away, _) = mode.drop_bits(3, 2, number.is_negative);
            return sign | (self.infinity() - 1 + rounds_away as u64);
        }
        if is_inexact {
            let carry = || (drop(excess).0 >> (self.fraction_bits + 1)) as i32;
            let is_tiny = excess < below_range && excess + carry() < below_range;
            *flags |= INEXACT | if is_tiny { UNDERFLOW } else { 0 };
        }
        sign | unsigned as u64
    }

    /// The order of two values, in which the two zeros are equal and a NaN has no place.
    fn compare(self, a: u64, b: u64) -> Option<Ordering> {
        let key = |bits: u64| {
            let unsigned = bits & (self.sign_bit() - 1);
            let sign = if bits == unsigned { 1 } else { -1 };
            (unsigned <= self.infinity()).then_some(sign * unsigned.cast_signed())
        };
        Some(key(a)?.cmp(&key(b)?))
    }

    /// The same, where a signalling NaN is invalid, and so is any other if `is_strict`.
    pub(super) fn order(
        self,
        a: u64,
        b: u64,
        is_strict: bool,
        flags: &mut Flags,
    ) -> Option<Ordering> {
        let order = self.compare(a, b);
        let signals = |bits| self.unpack(bits).magnitude == SignallingNan;
        if order.is_none() && (is_strict || signals(a) || signals(b)) {
            *flags |= INVALID;
        }
        order
    }

    /// The minimum or the maximum. It prefers a number to a NaN, and puts -0 below 0.
    pub(super) fn extreme(self, a: u64, b: u64, wanted: Ordering, flags: &mut Flags) -> u64 {
        match self.order(a, b, false, flags) {
            Some(order) if order.then(b.cmp(&a)) == wanted => a,
            Some(_) => b,
            None => {
                let number = [a, b].into_iter().find(|&it| !self.unpack(it).is_nan());
                number.unwrap_or(self.canonical_nan())
            }
        }
    }

    /// The bit that `fclass` sets.
    pub(super) fn class(self, bits: u64) -> u32 {
        let number = self.unpack(bits);
        let rank = match number.magnitude {
            SignallingNan => return 8,
            QuietNan => return 9,
            Zero => 0,
            Finite(..) if bits & (self.sign_bit() - 1) < self.smallest_normal() => 1,
            Finite(..) => 2,
            Infinite => 3,
        };
        if number.is_negative {
            3 - rank
        } else {
            4 + rank
        }
    }

    /// A value as a float register holds it.
    #[inline(always)]
    pub(super) fn boxed(self, bits: u64) -> u64 {
        if self == SINGLE { BOX | bits } else { bits }
    }

    /// The value in a float register.
    #[inline(always)]
    pub(super) fn unboxed(self, register: u64) -> u64 {
        match self {
            SINGLE if register >= BOX => register & !BOX,
            SINGLE => SINGLE.canonical_nan(),
            _ => register,
        }
    }
}

impl Rounding {
    /// The mode with this number in `frm`, or in an instruction.
    pub(super) fn from_code(code: u32) -> Option<Rounding> {
        use Rounding::*;
        [NearestEven, TowardZero, Down, Up, NearestAway]
            .get(code as usize)
            .copied()
    }

    /// `value` without its last `count` bits, and whether any of those was set.
    fn drop_bits(self, value: u128, count: i32, is_negative: bool) -> (u128, bool) {
        if count <= 0 {
            return (value << -count, false);
        }
        // Two bits tell enough: the half, and whether there is more.
        let guarded = if count == 1 {
            value << 1
        } else {
            shift_sticky(value, count - 2)
        };
        let (kept, rest) = (guarded >> 2, guarded & 3);
        let goes_up = match self {
            Rounding::NearestEven => rest + (kept & 1) > 2,
            Rounding::NearestAway => rest >= 2,
            Rounding::TowardZero => false,
            Rounding::Down => is_negative && rest != 0,
            Rounding::Up => !is_negative && rest != 0,
        };
        (kept + u128::from(goes_up), rest != 0)
    }
}

/// Shifts right, and sets the last bit if any set bit is lost.
fn shift_sticky(value: u128, count: i32) -> u128 {
    let count = count.unsigned_abs();
    value.unbounded_shr(count) | u128::from(value != 0 && value.trailing_zeros() < count)
}

/// The same value with its leading bit at `position`, which is not below where it is.
fn normalise(significand: u128, exponent: i32, position: u32) -> (u128, i32) {
    let shift = position - significand.ilog2();
    (significand << shift, exponent - shift as i32)
}

impl Number {
    const fn new(is_negative: bool, magnitude: Magnitude) -> Number {
        Number {
            is_negative,
            magnitude,
        }
    }

    pub(super) fn from_integer(value: i128) -> Number {
        let magnitude = if value == 0 {
            Zero
        } else {
            Finite(value.unsigned_abs(), 0)
        };
        Number::new(value < 0, magnitude)
    }

    fn is_nan(self) -> bool {
        matches!(self.magnitude, QuietNan | SignallingNan)
    }

    pub(super) fn negated_if(self, condition: bool) -> Number {
        Number::new(self.is_negative != condition, self.magnitude)
    }

    /// The result of any operation on the two, if either is a NaN.
    fn nan_with(self, other: Number) -> Option<Number> {
        let both = [self, other].into_iter();
        both.filter(|it| it.is_nan())
            .max_by_key(|it| it.magnitude == SignallingNan)
    }

    /// `mode` decides the sign of a zero that comes of cancelling.
    pub(super) fn plus(self, other: Number, mode: Rounding) -> Number {
        let signs_differ = self.is_negative != other.is_negative;
        let cancelled = Number::new(mode == Rounding::Down, Zero);
        if let Some(nan) = self.nan_with(other) {
            return nan;
        }
        match (self.magnitude, other.magnitude) {
            (Infinite, Infinite) if signs_differ => UNDEFINED,
            (Zero, Zero) if signs_differ => cancelled,
            (Finite(a, a_exponent), Finite(b, b_exponent)) => {
                // Even a product's 106 bits leave room below, so a sum that cancels loses nothing.
                let terms = [normalise(a, a_exponent, 124), normalise(b, b_exponent, 124)];
                let exponent = terms[0].1.max(terms[1].1);
                let [a, b] = terms.map(|(it, own)| shift_sticky(it, exponent - own).cast_signed());
                match if signs_differ { a - b } else { a + b } {
                    0 => cancelled,
                    sum => Number::new(sum < 0, Finite(sum.unsigned_abs(), exponent))
                        .negated_if(self.is_negative),
                }
            }
            (Infinite, _) | (_, Zero) => self,
            _ => other,
        }
    }

    pub(super) fn times(self, other: Number) -> Number {
        let magnitude = match (self.magnitude, other.magnitude) {
            (Zero, Infinite) | (Infinite, Zero) => SignallingNan,
            (Finite(a, a_exponent), Finite(b, b_exponent)) => {
                Finite(a * b, a_exponent + b_exponent)
            }
            (Infinite, _) | (_, Infinite) => Infinite,
            _ => Zero,
        };
        let product = Number::new(self.is_negative != other.is_negative, magnitude);
        self.nan_with(other).unwrap_or(product)
    }

    pub(super) fn over(self, other: Number, flags: &mut Flags) -> Number {
        let magnitude = match (self.magnitude, other.magnitude) {
            (Zero, Zero) | (Infinite, Infinite) => SignallingNan,
            (Finite(a, a_exponent), Finite(b, b_exponent)) => {
                let (a, a_exponent) = normalise(a, a_exponent, 124);
                Finite(
                    (a / b) | u128::from(!a.is_multiple_of(b)),
                    a_exponent - b_exponent,
                )
            }
            (Finite(..), Zero) => {
                *flags |= DIVIDED_BY_ZERO;
                Infinite
            }
            (Infinite, _) => Infinite,
            _ => Zero,
        };
        let quotient = Number::new(self.is_negative != other.is_negative, magnitude);
        self.nan_with(other).unwrap_or(quotient)
    }

    pub(super) fn square_root(self) -> Number {
        match self.magnitude {
            Finite(..) | Infinite if self.is_negative => UNDEFINED,
            Finite(significand, exponent) => {
                let (square, exponent) = normalise(significand, exponent, 124);
                let square = square << (exponent & 1);
                let root = square.isqrt();
                Number::new(
                    false,
                    Finite(root | u128::from(root * root != square), exponent >> 1),
                )
            }
            _ => self,
        }
    }

    /// Rounds to an integer, saturating at the ends of `range`. A NaN gives the upper end.
    pub(super) fn to_integer(
        self,
        range: RangeInclusive<i128>,
        mode: Rounding,
        flags: &mut Flags,
    ) -> i128 {
        let (unsigned, is_inexact) = match self.magnitude {
            Zero => (0, false),
            Finite(it, exponent) if exponent <= 64 => {
                mode.drop_bits(it, -exponent, self.is_negative)
            }
            _ => (1 << 65, false),
        };
        let sign = if self.is_negative && !self.is_nan() {
            -1
        } else {
            1
        };
        let value = sign * unsigned.cast_signed();
        *flags |= match range.contains(&value) {
            true if is_inexact => INEXACT,
            true => 0,
            false => INVALID,
        };
        value.clamp(*range.start(), *range.end())
    }
}
