//! The values of number, character and string literals.

use rustc_apfloat::ieee::Single;
use rustc_apfloat::{Float, Round};
use sysyc_middle::ir::Span;

use super::ast::ExprKind;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Source;

/// Why a literal has no value.
type Reason = String;

/// The expression for a number token.
pub(super) fn number(text: &str, span: Span, diagnostics: &mut Diagnostics) -> ExprKind {
    let hex_digits = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let float_marks = if hex_digits.is_some() {
        ['.', 'p', 'P']
    } else {
        ['.', 'e', 'E']
    };
    let value = if text.contains(float_marks) {
        let unsuffixed = text.strip_suffix(['f', 'F']).unwrap_or(text);
        if unsuffixed != text {
            diagnostics.extension(span, "a suffix on a number");
        }
        match hex_digits {
            Some(_) => hexadecimal_float(&unsuffixed[2..]),
            None => unsuffixed
                .parse()
                .map_err(|_| "a float looks like `1.5`, `.5` or `15e-1`".into()),
        }
        .map(ExprKind::Float)
    } else {
        match hex_digits {
            Some(digits) => integer(digits, 16, "a hexadecimal"),
            None if text.starts_with('0') => integer(text, 8, "an octal"),
            None => integer(text, 10, "a decimal"),
        }
        .map(|value| {
            // 2147483648 itself is needed to write the least `int`.
            if value > i32::MIN.unsigned_abs() {
                diagnostics.extension(span, "an integer beyond the range of `int`");
            }
            ExprKind::Int(value.cast_signed())
        })
    };
    value.unwrap_or_else(|reason| {
        let message = format!("`{text}` is not a valid number");
        diagnostics.report(Diagnostic::new(Code::Literal, message).label(span, reason));
        ExprKind::Error
    })
}

fn integer(digits: &str, radix: u32, base: &str) -> Result<u32, Reason> {
    if digits.is_empty() {
        return Err("digits must follow `0x`".into());
    }
    match digits
        .find(|c: char| !c.is_digit(radix))
        .map(|at| &digits[at..])
    {
        None => u32::from_str_radix(digits, radix).map_err(|_| "it does not fit in 32 bits".into()),
        Some(rest) if rest.chars().all(|c| "uUlL".contains(c)) => {
            Err(format!("SysY has only `int`: remove the suffix `{rest}`"))
        }
        Some(rest) => {
            let wrong: String = rest.chars().take(1).collect();
            let why = if radix == 8 {
                " (a leading `0` means octal)"
            } else {
                ""
            };
            Err(format!("`{wrong}` is not {base} digit{why}"))
        }
    }
}

/// Reads what follows `0x`. The form is checked here because rustc_apfloat accepts more than C.
fn hexadecimal_float(text: &str) -> Result<f32, Reason> {
    let value = text
        .split_once(['p', 'P'])
        .and_then(|(significand, exponent)| {
            let digits = significand.replacen('.', "", 1);
            let magnitude = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            let made_of =
                |text: &str, radix| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
            if !made_of(&digits, 16) || !made_of(magnitude, 10) {
                return None;
            }
            Single::from_str_r(&format!("0x{text}"), Round::NearestTiesToEven).ok()
        });
    let value = value.ok_or("a hexadecimal float looks like `0x1.8p3`, with its exponent")?;
    Ok(f32::from_bits(value.value.to_bits() as u32))
}

/// The expression for a character token: the value of its byte, from 0 to 255.
pub(super) fn character(text: &str, span: Span, diagnostics: &mut Diagnostics) -> ExprKind {
    let reason = match text[1..].strip_suffix('\'').map(unescape) {
        Some(Ok(bytes)) if bytes.len() == 1 => return ExprKind::Int(bytes[0].into()),
        Some(Ok(_)) => "it must hold exactly one byte".to_owned(),
        Some(Err(reason)) => reason,
        None => "it needs a closing `'`".to_owned(),
    };
    diagnostics
        .report(Diagnostic::new(Code::Literal, "invalid character literal").label(span, reason));
    ExprKind::Error
}

/// The bytes of a string token, or `None` after an error.
pub(super) fn string(
    source: &Source,
    text: &str,
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<u8>> {
    let fault = if source.has_stray_bytes() && text.contains(char::REPLACEMENT_CHARACTER) {
        Diagnostic::new(Code::Literal, "this string holds bytes that are not UTF-8")
            .label(span, "unreadable")
            .help("save the file as UTF-8, or write the bytes as escapes such as `\\xd6`")
    } else {
        match unescape(&text[1..text.len() - 1]) {
            Ok(bytes) => return Some(bytes),
            Err(reason) => {
                Diagnostic::new(Code::Literal, "invalid escape in a string").label(span, reason)
            }
        }
    };
    diagnostics.report(fault);
    None
}

/// Replaces C's escapes by the bytes that they stand for.
pub(super) fn unescape(text: &str) -> Result<Vec<u8>, Reason> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let length = push_escape(escape, &mut bytes).ok_or_else(|| {
            let start: String = escape.chars().take(1).collect();
            format!("`\\{start}` does not start a valid escape here; a backslash is `\\\\`")
        })?;
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

/// Appends the value of the escape that follows a backslash, and returns its length.
fn push_escape(text: &str, bytes: &mut Vec<u8>) -> Option<usize> {
    let digits = |from: usize, radix, most| {
        let count = text[from..]
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix))
            .count();
        let value = u32::from_str_radix(&text[from..from + count], radix).ok()?;
        Some((value, from + count))
    };
    let (value, length) = match text.chars().next()? {
        '\n' => return Some(1),
        letter @ ('u' | 'U') => {
            let count = if letter == 'u' { 4 } else { 8 };
            let (code, length) = digits(1, 16, count).filter(|&(_, length)| length > count)?;
            bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
            return Some(length);
        }
        '0'..='7' => digits(0, 8, 3)?,
        'x' => digits(1, 16, usize::MAX)?,
        'a' => (0x07, 1),
        'b' => (0x08, 1),
        't' => (0x09, 1),
        'n' => (0x0A, 1),
        'v' => (0x0B, 1),
        'f' => (0x0C, 1),
        'r' => (0x0D, 1),
        itself @ ('\\' | '\'' | '"' | '?') => (itself as u32, 1),
        _ => return None,
    };
    bytes.push(u8::try_from(value).ok()?);
    Some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> ExprKind {
        number(text, Span::default(), &mut Diagnostics::default())
    }

    #[test]
    fn numbers_take_every_form_of_c() {
        for (text, int) in [("0", 0), ("017", 15), ("0x1e", 30), ("0xFFFFFFFF", -1)] {
            assert!(
                matches!(value(text), ExprKind::Int(found) if found == int),
                "{text}"
            );
        }
        let floats = [
            ("0x.AP-3", 0.078125),
            ("2.", 2.0),
            ("03.5", 3.5),
            ("1e2f", 100.0),
            ("0x1.000001p0", 1.0),
            ("0x1.0000011p0", 1.0 + f32::EPSILON),
            ("0x1p99999999999", f32::INFINITY),
        ];
        for (text, float) in floats {
            assert!(
                matches!(value(text), ExprKind::Float(found) if found == float),
                "{text}"
            );
        }
        for text in [
            "08",
            "0x",
            "4294967296",
            "1e",
            "1.2.3",
            "0x1.8",
            "0xp1",
            "1f",
            "1L",
        ] {
            assert!(matches!(value(text), ExprKind::Error), "{text}");
        }
    }

    #[test]
    fn escapes_are_those_of_c() {
        assert_eq!(
            unescape(r"a\n\1011\x41\u00e9\\").unwrap(),
            "a\nA1Aé\\".as_bytes()
        );
        for text in [r"\q", r"\x", r"\x100", r"\777", r"\u12"] {
            assert!(unescape(text).is_err(), "{text}");
        }
    }
}
