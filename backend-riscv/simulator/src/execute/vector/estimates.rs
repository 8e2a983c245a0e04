//! `vfrec7` and `vfrsqrt7`, which estimate to seven bits.
//!
//! The specification gives each as a table over the operand's leading bits. Every entry is the value
//! at the middle of its interval, rounded to the nearest, so it is computed here.

use crate::execute::soft_float::{Flags, Format, Magnitude, Number, Rounding};

pub(super) fn reciprocal(format: Format, bits: u64, mode: Rounding, flags: &mut Flags) -> u64 {
    let number = format.unpack(bits);
    let Magnitude::Finite(significand, exponent) = number.magnitude else {
        let exact = Number::from_integer(1).over(number, flags);
        return format.round(exact, mode, flags);
    };
    let (middle, exponent) = middle_of(significand, exponent, 8);
    let estimate = Number {
        magnitude: Magnitude::Finite(halve_rounding((1 << 17) / middle), -16 - exponent),
        ..number
    };
    // Eight bits fit even where the result is subnormal, so only an overflow raises a flag.
    format.round(estimate, mode, flags)
}

pub(super) fn reciprocal_root(format: Format, bits: u64, flags: &mut Flags) -> u64 {
    let number = format.unpack(bits);
    let estimate = match number.magnitude {
        Magnitude::Finite(significand, exponent) if !number.is_negative => {
            let (middle, exponent) = middle_of(significand, exponent, 7);
            // With an even exponent, this is from 2^8 to 2^10, and its root from 2^4 to 2^5.
            let shift = 2 - (exponent & 1);
            let (square, exponent) = (middle << shift, exponent - shift);
            let digits = halve_rounding(((1 << 26) / square).isqrt());
            Number {
                magnitude: Magnitude::Finite(digits, -12 - exponent / 2),
                ..number
            }
        }
        _ => Number::from_integer(1).over(number.square_root(), flags),
    };
    format.round(estimate, Rounding::NearestEven, flags)
}

/// The middle of the numbers that share this one's first `count` bits: those bits and a one, with
/// the exponent of that one.
fn middle_of(significand: u128, exponent: i32, count: u32) -> (u128, i32) {
    let leading = significand.ilog2();
    let digits = (significand << count >> leading) | 1;
    (digits, exponent + leading as i32 - count as i32)
}

fn halve_rounding(value: u128) -> u128 {
    value.div_ceil(2)
}
