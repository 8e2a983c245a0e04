//! Reads numbers as C's `scanf` does with `%d` and `%a`. What cannot be read counts as 0.

use rustc_apfloat::ieee::Single;
use rustc_apfloat::{Float, Round};

/// The part of a program's input that it has not yet read.
pub(super) struct Scanner<'a> {
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub(super) fn new(input: &'a [u8]) -> Self {
        Self { rest: input }
    }

    /// The number of bytes that have not been read.
    pub(super) fn remaining(&self) -> usize {
        self.rest.len()
    }

    pub(super) fn int(&mut self) -> i32 {
        let sign = if self.start_number() { -1 } else { 1 };
        // C reads a `long`, which saturates, and then drops its high half.
        let digits = self
            .digits(10)
            .chars()
            .filter_map(|digit| digit.to_digit(10));
        digits.fold(0_i64, |value, digit| {
            value
                .saturating_mul(10)
                .saturating_add(sign * i64::from(digit))
        }) as i32
    }

    pub(super) fn float(&mut self) -> f32 {
        let is_negative = self.start_number();
        let magnitude = if self.eat("infinity") || self.eat("inf") {
            Some(f32::INFINITY)
        } else if self.eat("nan") {
            Some(f32::NAN)
        } else if self.eat("0x") {
            self.float_text(16, "p").and_then(|text| {
                let value = Single::from_str_r(&format!("0x{text}"), Round::NearestTiesToEven);
                Some(f32::from_bits(value.ok()?.value.to_bits() as u32))
            })
        } else {
            self.float_text(10, "e").and_then(|text| text.parse().ok())
        };
        magnitude.map_or(
            0.0,
            |magnitude| if is_negative { -magnitude } else { magnitude },
        )
    }

    /// Reads a significand and an optional exponent, and spells them out in full.
    fn float_text(&mut self, radix: u32, exponent_mark: &str) -> Option<String> {
        let whole = self.digits(radix);
        let fraction = if self.eat(".") {
            self.digits(radix)
        } else {
            ""
        };
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let (is_negative, exponent) = if self.eat(exponent_mark) {
            (self.sign(), self.digits(10))
        } else {
            (false, "")
        };
        let sign = if is_negative { '-' } else { '+' };
        Some(format!(
            "0{whole}.{fraction}0{exponent_mark}{sign}0{exponent}"
        ))
    }

    /// Skips white space and a sign, and tells whether that was a minus.
    fn start_number(&mut self) -> bool {
        self.take_while(|c| matches!(c, ' ' | '\t'..='\r'));
        self.sign()
    }

    fn sign(&mut self) -> bool {
        !self.eat("+") && self.eat("-")
    }

    fn digits(&mut self, radix: u32) -> &'a str {
        self.take_while(|c| c.is_digit(radix))
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self
            .rest
            .iter()
            .take_while(|&&byte| is_wanted(byte.into()))
            .count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        str::from_utf8(taken).expect("only ASCII is wanted")
    }

    fn eat(&mut self, word: &str) -> bool {
        match self.rest.split_at_checked(word.len()) {
            Some((start, rest)) if start.eq_ignore_ascii_case(word.as_bytes()) => {
                self.rest = rest;
                true
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Scanner;

    #[test]
    fn a_number_leaves_the_byte_after_it() {
        let mut input = Scanner::new(b" \n-12+7 2147483648");
        assert_eq!((input.int(), input.remaining(), input.int()), (-12, 13, 7));
        assert_eq!(
            (input.int(), input.int(), input.remaining()),
            (i32::MIN, 0, 0)
        );
    }

    #[test]
    fn floats_are_decimal_or_hexadecimal() {
        let mut input = Scanner::new(b"0x1.8p+1 -.5 3 1e2 0XA -INF");
        for expected in [3.0, -0.5, 3.0, 100.0, 10.0, f32::NEG_INFINITY, 0.0] {
            assert_eq!(input.float(), expected);
        }
    }
}
