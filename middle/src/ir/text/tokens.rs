//! Splits IR text into tokens, and reads the small phrases that all parts of the grammar share.

use crate::ir::labels::is_name_character;
use crate::ir::{Constant, IrError, Span, Type};
use std::str::FromStr;

pub(super) type Parsed<T> = Result<T, IrError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a block's name or a number.
    Word,
    /// `%name`; the token's text has no sigil.
    Local,
    /// `@name`.
    Symbol,
    /// A string; the token's text has no quotes.
    Quoted,
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) kind: Kind,
    pub(super) text: &'t str,
    pub(super) span: Span,
}

impl Token<'_> {
    /// Whether this is the given keyword or punctuation.
    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Punctuation) && self.text == text
    }

    pub(super) fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(IrError::new(self.span, message))
    }

    pub(super) fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        self.error(format!("expected {wanted}"))
    }
}

/// The tokens of `text`, the last of kind [`Kind::End`].
pub(super) fn tokenize(text: &str) -> Parsed<Vec<Token<'_>>> {
    if u32::try_from(text.len()).is_err() {
        return Err(IrError::new(Span::default(), "the text is over 4 GiB long"));
    }
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let run = |accepts: fn(char) -> bool| after.find(|c| !accepts(c)).unwrap_or(after.len());
        let start = (text.len() - rest.len()) as u32;
        let span = |length: usize| Span {
            start,
            end: start + length as u32,
        };
        let (kind, inner, length) = match first {
            ';' => {
                rest = after[run(|c| c != '\n')..].trim_start();
                continue;
            }
            '%' | '@' if run(is_name_character) > 0 => {
                let name = &after[..run(is_name_character)];
                let kind = if first == '%' {
                    Kind::Local
                } else {
                    Kind::Symbol
                };
                (kind, name, name.len() + 1)
            }
            '"' => {
                let inner = &after[..run(|c| c != '"' && c != '\n')];
                if !after[inner.len()..].starts_with('"') {
                    return Err(IrError::new(span(1), "this string is not closed"));
                }
                (Kind::Quoted, inner, inner.len() + 2)
            }
            '=' | ',' | ':' | '(' | ')' | '[' | ']' | '{' | '}' => {
                (Kind::Punctuation, &rest[..1], 1)
            }
            _ if is_word_character(first) => {
                let length = run(is_word_character) + 1;
                (Kind::Word, &rest[..length], length)
            }
            _ => {
                let message = format!("unexpected character {first:?}");
                return Err(IrError::new(span(first.len_utf8()), message));
            }
        };
        tokens.push(Token {
            kind,
            text: inner,
            span: span(length),
        });
        rest = rest[length..].trim_start();
    }
    tokens.push(Token {
        kind: Kind::End,
        text: "",
        span: tokens.last().map_or(Span::default(), |last| last.span),
    });
    Ok(tokens)
}

/// Words include signs, for the sake of numbers such as `-1e-7`.
fn is_word_character(character: char) -> bool {
    is_name_character(character) || matches!(character, '-' | '+')
}

/// A place in a list of tokens. It never moves past the last.
#[derive(Clone)]
pub(super) struct Cursor<'t> {
    tokens: &'t [Token<'t>],
    position: usize,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(tokens: &'t [Token<'t>]) -> Cursor<'t> {
        Cursor {
            tokens,
            position: 0,
        }
    }

    pub(super) fn peek(&self) -> Token<'t> {
        self.tokens[self.position]
    }

    /// Whether the token after the next is the given keyword or punctuation.
    pub(super) fn second_is(&self, text: &str) -> bool {
        (self.tokens.get(self.position + 1)).is_some_and(|token| token.is(text))
    }

    pub(super) fn next(&mut self) -> Token<'t> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    /// The span from the start of `first` to the end of the last token read.
    pub(super) fn span_from(&self, first: Token<'_>) -> Span {
        first
            .span
            .to(self.tokens[self.position.saturating_sub(1)].span)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            return Ok(());
        }
        self.peek().unexpected(&format!("`{text}`"))
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Parsed<Token<'t>> {
        let token = self.next();
        if token.kind == kind {
            Ok(token)
        } else {
            token.unexpected(wanted)
        }
    }

    /// Whether another item follows in a list that `close` ends and commas divide.
    pub(super) fn continues(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if is_first || self.eat(",") {
            return Ok(true);
        }
        self.peek().unexpected(&format!("`,` or `{close}`"))
    }

    /// A word that `read` understands.
    pub(super) fn word<T>(&mut self, wanted: &str, read: impl Fn(&str) -> Option<T>) -> Parsed<T> {
        let token = self.expect_kind(Kind::Word, wanted)?;
        read(token.text).map_or_else(|| token.unexpected(wanted), Ok)
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.word("a number in range", |text| text.parse().ok())
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.word("a type", Type::from_keyword)
    }

    pub(super) fn result_type(&mut self) -> Parsed<Option<Type>> {
        if self.eat("void") {
            Ok(None)
        } else {
            self.ty().map(Some)
        }
    }

    /// `i32` or `[10 x i32]`.
    pub(super) fn array_type(&mut self) -> Parsed<(Type, u32)> {
        if !self.eat("[") {
            return Ok((self.ty()?, 1));
        }
        let count = self.number()?;
        self.expect("x")?;
        let element = self.ty()?;
        self.expect("]")?;
        Ok((element, count))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let token = self.next();
        match read_constant(ty, token.text) {
            Some(constant) if token.kind == Kind::Word => Ok(constant),
            _ => token.unexpected(&format!("a value of type {ty}")),
        }
    }
}

fn read_constant(ty: Type, text: &str) -> Option<Constant> {
    match ty {
        Type::I1 => text.parse::<bool>().ok().map(Constant::from),
        Type::I8 => Some(Constant::new(ty, text.parse::<i8>().ok()?.into())),
        Type::I16 => Some(Constant::new(ty, text.parse::<i16>().ok()?.into())),
        Type::I32 => text.parse::<i32>().ok().map(Constant::from),
        Type::I64 => text.parse::<i64>().ok().map(Constant::from),
        Type::F32 => match text.strip_prefix("0x") {
            Some(bits) => Some(f32::from_bits(u32::from_str_radix(bits, 16).ok()?).into()),
            None => text.parse::<f32>().ok().map(Constant::from),
        },
        Type::F64 => Some(match text.strip_prefix("0x") {
            Some(bits) => Constant::new(ty, u64::from_str_radix(bits, 16).ok()? as i64),
            None => Constant::float(ty, text.parse().ok()?),
        }),
        _ => (text == "null").then_some(Constant::zero(ty)),
    }
}
