//! The values of numbers, characters and strings (C17 6.4.4 and 6.4.5).
//!
//! Each function takes a token's text, and gives its value or says what is wrong with it.

use std::iter::Peekable;
use std::rc::Rc;
use std::str::Chars;

use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{FloatConvert, Round};

use crate::types::{Float, Integer};

/// Rounding takes time quadratic in the digits. The least `long double` is exact in 16,500.
const MAX_FLOAT_LENGTH: usize = 20_000;

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Integer(u64, Integer),
    /// A character constant without a prefix: an `int` with the value of this `char`.
    Character(u8),
    /// The value is rounded to the format, and kept in the widest one.
    Float(Quad, Float),
}

#[derive(Clone)]
pub(crate) struct StringLiteral {
    pub(crate) element: Integer,
    /// As in memory, with the final zero.
    pub(crate) bytes: Rc<[u8]>,
}

pub(crate) fn number(text: &str) -> Result<Number, String> {
    let lower = text.to_ascii_lowercase();
    let (radix, prefix) = match lower.get(..2) {
        Some("0x") => (16, 2),
        Some("0b") => (2, 2),
        _ => (10, 0),
    };
    let exponent = if radix == 16 { 'p' } else { 'e' };
    if radix != 2 && lower.contains(['.', exponent]) {
        return float(&lower, radix, exponent);
    }
    let (digits, suffix) = split_digits(&text[prefix..], radix.max(10));
    let radix = if prefix == 0 && text.starts_with('0') {
        8
    } else {
        radix
    };
    if digits.is_empty() || !digits.chars().all(|it| it.is_digit(radix)) {
        return Err(format!("`{text}` is not a number in base {radix}"));
    }
    let length = (suffix.strip_prefix(['u', 'U'])).or(suffix.strip_suffix(['u', 'U']));
    let is_unsigned = length.is_some();
    let least = match length.unwrap_or(suffix) {
        "" => Integer::Int,
        "l" | "L" => Integer::Long,
        "ll" | "LL" => Integer::LongLong,
        _ => return Err(bad_suffix(suffix)),
    };
    let value = u64::from_str_radix(digits, radix)
        .map_err(|_| "this integer does not fit in 64 bits".to_owned())?;
    let integer = [least, least.max(Integer::Long)]
        .into_iter()
        .flat_map(|it| [it, it.unsigned()])
        .filter(|it| {
            if it.is_signed() {
                !is_unsigned
            } else {
                is_unsigned || radix != 10
            }
        })
        .find(|it| it.holds(value.into()));
    Ok(Number::Integer(
        value,
        integer.unwrap_or(Integer::UnsignedLong),
    ))
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(
        text.find(|it: char| !it.is_digit(radix))
            .unwrap_or(text.len()),
    )
}

fn bad_suffix(suffix: &str) -> String {
    if suffix.len() <= 2 && suffix.contains(['i', 'j']) {
        "imaginary constants are not supported".to_owned()
    } else {
        format!("a number cannot end in `{suffix}`")
    }
}

fn float(text: &str, radix: u32, exponent: char) -> Result<Number, String> {
    fn rounded<F: FloatConvert<Quad>>(digits: &str) -> Option<Quad> {
        let value = F::from_str_r(digits, Round::NearestTiesToEven).ok()?.value;
        Some(value.convert(&mut false).value)
    }

    let mut rest = split_digits(&text[if radix == 16 { 2 } else { 0 }..], radix).1;
    if let Some(fraction) = rest.strip_prefix('.') {
        rest = split_digits(fraction, radix).1;
    }
    if let Some(power) = rest.strip_prefix(exponent) {
        let (digits, after) = split_digits(power.strip_prefix(['+', '-']).unwrap_or(power), 10);
        if digits.is_empty() {
            return Err("this exponent has no digits".to_owned());
        }
        rest = after;
    }
    let digits = &text[..text.len() - rest.len()];
    if digits.len() > MAX_FLOAT_LENGTH {
        return Err(format!(
            "a number may have at most {MAX_FLOAT_LENGTH} digits"
        ));
    }
    let (value, format) = match rest {
        "f" | "f32" => (rounded::<Single>(digits), Float::Single),
        "" | "f64" | "f32x" => (rounded::<Double>(digits), Float::Double),
        "l" | "f128" | "f64x" => (rounded::<Quad>(digits), Float::Quad),
        _ => return Err(bad_suffix(rest)),
    };
    let value = value.ok_or_else(|| format!("`{text}` is not a floating constant"))?;
    Ok(Number::Float(value, format))
}

pub(crate) fn character(text: &str) -> Result<Number, String> {
    let (element, body) = unquote(text, '\'');
    let mut units = Vec::new();
    encode(body, element, &mut units)?;
    match (element, &units[..]) {
        (_, []) => Err("this character constant is empty".to_owned()),
        (Integer::Char, &[unit]) => Ok(Number::Character(unit as u8)),
        (Integer::Char, _) => {
            let packed = units.iter().fold(0u32, |sum, unit| sum << 8 | unit);
            Ok(Number::Integer(packed.into(), Integer::Int))
        }
        (_, &[.., unit]) => Ok(Number::Integer(unit.into(), element)),
    }
}

/// Joins neighbouring string tokens. If one of them is wide, all are.
pub(super) fn string(texts: &[&str]) -> Result<StringLiteral, String> {
    let pieces = || texts.iter().map(|text| unquote(text, '"'));
    let mut wide = pieces().map(|(it, _)| it).filter(|&it| it != Integer::Char);
    let element = wide.next().unwrap_or(Integer::Char);
    if wide.any(|it| it != element) {
        return Err("strings of different encodings cannot be joined".to_owned());
    }
    let mut units = Vec::new();
    for (_, body) in pieces() {
        encode(body, element, &mut units)?;
    }
    units.push(0);
    let in_memory = |unit: u32| {
        unit.to_le_bytes()
            .into_iter()
            .take(element.bytes() as usize)
    };
    let bytes = units.into_iter().flat_map(in_memory).collect();
    Ok(StringLiteral { element, bytes })
}

/// The type of element that a literal's prefix asks for, and the text between its quotes.
fn unquote(text: &str, quote: char) -> (Integer, &str) {
    let (prefix, rest) = text.split_once(quote).unwrap_or_default();
    let element = match prefix {
        "L" => Integer::Int,
        "U" => Integer::UnsignedInt,
        "u" => Integer::UnsignedShort,
        _ => Integer::Char,
    };
    (element, rest.strip_suffix(quote).unwrap_or(rest))
}

/// Appends `body` in UTF-8, UTF-16 or UTF-32. A numeric escape is one unit as it stands.
fn encode(body: &str, element: Integer, units: &mut Vec<u32>) -> Result<(), String> {
    let mut rest = body.chars().peekable();
    while let Some(mut character) = rest.next() {
        if character == '\\' {
            match escape(&mut rest)? {
                Escape::Character(meant) => character = meant,
                Escape::Unit(unit) => {
                    units.push(element.unsigned().wrap(unit.into()) as u32);
                    continue;
                }
            }
        }
        match element.bytes() {
            1 => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            2 => {
                units.extend((character.encode_utf16(&mut [0; 2]).iter()).map(|&it| u32::from(it)))
            }
            _ => units.push(character.into()),
        }
    }
    Ok(())
}

enum Escape {
    Character(char),
    Unit(u32),
}

/// Reads what follows a backslash.
fn escape(rest: &mut Peekable<Chars<'_>>) -> Result<Escape, String> {
    if let (value, 1..) = escape_digits(rest, 8, 3) {
        return Ok(Escape::Unit(value));
    }
    Ok(Escape::Character(match rest.next().unwrap_or('\\') {
        'x' => {
            return match escape_digits(rest, 16, usize::MAX) {
                (_, 0) => Err("`\\x` needs a hexadecimal digit".to_owned()),
                (value, _) => Ok(Escape::Unit(value)),
            };
        }
        letter @ ('u' | 'U') => {
            let wanted = if letter == 'u' { 4 } else { 8 };
            let (value, count) = escape_digits(rest, 16, wanted);
            let character = char::from_u32(value).filter(|_| count == wanted);
            character
                .ok_or_else(|| format!("`\\{letter}` needs the {wanted} digits of a character"))?
        }
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    }))
}

/// The value of up to `limit` digits, and how many there were.
fn escape_digits(rest: &mut Peekable<Chars<'_>>, radix: u32, limit: usize) -> (u32, usize) {
    let digits = std::iter::from_fn(|| rest.next_if(|it| it.is_digit(radix))?.to_digit(radix));
    digits.take(limit).fold((0, 0), |(value, count), digit| {
        (value.wrapping_mul(radix) | digit, count + 1)
    })
}
