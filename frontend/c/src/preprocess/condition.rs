//! The value of the expression of an `#if`.
//!
//! Macros are replaced first, and `defined` with them. What is left is parsed by precedence
//! climbing and evaluated on the way, in 64 bits that wrap. An operand that is not evaluated, as in
//! `0 && 1 / 0`, is still parsed and still has a type.

use sysyc_frontend::Diagnostic;

use super::lexeme::{Lexeme, Role};
use super::limits::{MAX_NESTING, with_stack};
use super::state::Preprocessor;
use crate::syntax::literal::{self, Number};
use crate::token::{Spellings, TokenKind};

impl Preprocessor<'_> {
    /// Whether the condition holds. One that is faulty does not.
    pub(super) fn evaluate(&mut self, directive: Lexeme, operands: &[Lexeme]) -> bool {
        let lexemes = self.read_apart(operands, directive, Self::next_in_condition);
        let mut parser = Parser {
            rest: &lexemes,
            last: directive,
            spellings: &self.spellings,
            is_char_signed: self.options.language.signed_char,
            depth: 0,
        };
        parser.whole().unwrap_or_else(|error| {
            self.report(error);
            false
        })
    }

    fn next_in_condition(&mut self) -> Lexeme {
        let lexeme = self.next_expanded();
        if self.text(&lexeme) != "defined" {
            return lexeme;
        }
        let has_brackets = self.next_if(|it| it.role == Role::Open).is_some();
        let name = self.next_if(|it| it.is(TokenKind::Identifier));
        let is_closed = !has_brackets || self.next_if(|it| it.role == Role::Close).is_some();
        match name.filter(|_| is_closed) {
            Some(name) => self.truth(lexeme, self.macros[name.token.spelling].is_some()),
            // The parser refuses it.
            None => lexeme,
        }
    }
}

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Integer {
    bits: u64,
    is_unsigned: bool,
}

impl Integer {
    fn signed(value: impl Into<i64>) -> Self {
        Self {
            bits: value.into() as u64,
            is_unsigned: false,
        }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    /// Its value, once it is converted to a type of this signedness.
    fn value(self, is_unsigned: bool) -> i128 {
        match is_unsigned {
            true => self.bits.into(),
            false => (self.bits as i64).into(),
        }
    }
}

/// How tightly `,` and `?:` bind.
const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "," => COMMA,
        "?" => CONDITIONAL,
        "||" => 3,
        "&&" => 4,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "==" | "!=" => 8,
        "<" | ">" | "<=" | ">=" => 9,
        "<<" | ">>" => 10,
        "+" | "-" => 11,
        "*" | "/" | "%" => 12,
        _ => return None,
    })
}

struct Parser<'a> {
    rest: &'a [Lexeme],
    /// The lexeme that was taken last, or else the directive.
    last: Lexeme,
    spellings: &'a Spellings,
    is_char_signed: bool,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn whole(&mut self) -> Result<bool, Diagnostic> {
        let value = self.expression(COMMA, true)?;
        match self.rest {
            [] => Ok(value.is_true()),
            _ => Err(self.expected("an operator")),
        }
    }

    fn peek(&self) -> &'a str {
        let next = self.rest.first();
        next.map_or("", |it| self.spellings.text(it.token.spelling))
    }

    fn advance(&mut self) -> Lexeme {
        if let Some(&next) = self.rest.split_off_first() {
            self.last = next;
        }
        self.last
    }

    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.peek() != text {
            return Err(self.expected(&format!("`{text}`")));
        }
        self.advance();
        Ok(())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let message = format!("expected {what} in the condition");
        match self.rest.first() {
            Some(next) if next.role == Role::Open && self.last.is(TokenKind::Identifier) => {
                let name = self.spellings.text(self.last.token.spelling);
                let message = format!("`{name}` is not a function-like macro");
                self.last
                    .error(message, "a condition can call nothing else")
            }
            Some(next) => next.error(message, &format!("found `{}`", self.peek())),
            None => self.last.error(message, "the line ends after this"),
        }
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Integer, Diagnostic>,
    ) -> Result<Integer, Diagnostic> {
        if self.depth == MAX_NESTING {
            let message = format!("the condition nests deeper than the limit, {MAX_NESTING}");
            return Err(self.last.error(message, "here"));
        }
        self.depth += 1;
        let value = with_stack(|| parse(self));
        self.depth -= 1;
        value
    }

    /// An expression whose operators bind at least as tightly as `weakest`.
    fn expression(&mut self, weakest: u8, is_live: bool) -> Result<Integer, Diagnostic> {
        let mut left = self.operand(is_live)?;
        while let Some(strength) = precedence(self.peek()).filter(|&it| it >= weakest) {
            let (operator, place) = (self.peek(), self.advance());
            if strength == CONDITIONAL {
                left = self.nested(|it| it.choice(left.is_true(), is_live))?;
                continue;
            }
            let is_decided = matches!((operator, left.is_true()), ("&&", false) | ("||", true));
            let right = self.expression(strength + 1, is_live && !is_decided)?;
            if is_live && matches!(operator, "/" | "%") && !right.is_true() {
                return Err(place.error("the condition divides by zero", "here"));
            }
            left = apply(operator, left, right);
        }
        Ok(left)
    }

    /// What follows a `?`.
    fn choice(&mut self, condition: bool, is_live: bool) -> Result<Integer, Diagnostic> {
        let first = self.expression(COMMA, is_live && condition)?;
        self.expect(":")?;
        let second = self.expression(CONDITIONAL, is_live && !condition)?;
        Ok(Integer {
            bits: if condition { first.bits } else { second.bits },
            is_unsigned: first.is_unsigned || second.is_unsigned,
        })
    }

    fn operand(&mut self, is_live: bool) -> Result<Integer, Diagnostic> {
        let text = self.peek();
        match (self.rest.first().map(|it| it.token.kind), text) {
            (_, "(") => {
                self.advance();
                let value = self.nested(|it| it.expression(COMMA, is_live))?;
                self.expect(")").map(|()| value)
            }
            (_, "+" | "-" | "~" | "!") => {
                self.advance();
                let value = self.nested(|it| it.operand(is_live))?;
                Ok(match text {
                    "!" => Integer::signed(!value.is_true()),
                    "~" => apply("^", Integer::signed(-1), value),
                    sign => apply(sign, Integer::signed(0), value),
                })
            }
            (_, "defined") => {
                let message = "`defined` needs the name of a macro";
                Err(self.advance().error(message, "write `defined(NAME)`"))
            }
            (Some(TokenKind::Identifier), _) => {
                self.advance();
                Ok(Integer::signed(0))
            }
            (Some(kind @ (TokenKind::Number | TokenKind::Character)), _) => {
                let place = self.advance();
                let value = constant(kind, text, self.is_char_signed);
                value.map_err(|message| place.error(message, "in this condition"))
            }
            _ => Err(self.expected("a value")),
        }
    }
}

/// Applies a binary operator. It computes in 128 bits, where both types fit, and then wraps.
fn apply(operator: &str, left: Integer, right: Integer) -> Integer {
    let is_shift = matches!(operator, "<<" | ">>");
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let (a, b) = (left.value(is_unsigned), right.value(is_unsigned));
    // As in gcc, a negative count shifts the other way.
    let count = right.value(right.is_unsigned).clamp(-64, 64);
    let shift_left = |count: i128| if count < 0 { a >> -count } else { a << count };
    let value = match operator {
        "," => return right,
        "||" => return Integer::signed(a != 0 || b != 0),
        "&&" => return Integer::signed(a != 0 && b != 0),
        "==" => return Integer::signed(a == b),
        "!=" => return Integer::signed(a != b),
        "<" => return Integer::signed(a < b),
        ">" => return Integer::signed(a > b),
        "<=" => return Integer::signed(a <= b),
        ">=" => return Integer::signed(a >= b),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => shift_left(count),
        ">>" => shift_left(-count),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        "%" => a.checked_rem(b).unwrap_or(0),
        _ => unreachable!("`{operator}` has no precedence"),
    };
    Integer {
        bits: value as u64,
        is_unsigned,
    }
}

/// The value of a number or a character constant.
fn constant(kind: TokenKind, text: &str, is_char_signed: bool) -> Result<Integer, String> {
    let is_number = kind == TokenKind::Number;
    let read = if is_number {
        literal::number
    } else {
        literal::character
    };
    Ok(match read(text)? {
        Number::Float(..) => return Err(format!("`{text}` is no integer constant")),
        // Every type is as wide as the widest here, so only a suffix or the last bit takes the sign.
        Number::Integer(bits, _) if is_number => Integer {
            bits,
            is_unsigned: text.contains(['u', 'U']) || i64::try_from(bits).is_err(),
        },
        Number::Integer(bits, ty) if ty.is_signed() => Integer::signed(bits as i32),
        Number::Integer(bits, _) => Integer {
            bits,
            is_unsigned: true,
        },
        Number::Character(code) if is_char_signed => Integer::signed(code.cast_signed()),
        Number::Character(code) => Integer::signed(code),
    })
}
