//! Tokens. A token is a kind and a span; its text stays in the source, unless a preprocessor made it.

use std::fmt;

use sysyc_middle::ir::Span;

use crate::options::Options;
use crate::source::{Position, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Name,
    /// Anything that starts like a number. The parser works out its value.
    Number,
    String,
    Const,
    /// The word `tensor` directly before `int` or `float`. Anywhere else it is a name.
    Tensor,
    Int,
    Float,
    Void,
    If,
    Else,
    While,
    Break,
    Continue,
    Return,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Assign,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    At,
    Not,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Or,
    // Only the extended dialect has these, up to `Colon`.
    Character,
    For,
    Do,
    Switch,
    Case,
    Default,
    Static,
    Increment,
    Decrement,
    /// Any of `+=`, `<<=` and the like.
    CompoundAssign,
    Ampersand,
    Pipe,
    Caret,
    Tilde,
    ShiftLeft,
    ShiftRight,
    Question,
    Colon,
    /// An operator or a character that SysY lacks. The parser explains it in its context.
    Foreign,
    /// Text that the lexer has already reported.
    Invalid,
}

impl From<TokenKind> for u8 {
    fn from(kind: TokenKind) -> u8 {
        kind as u8
    }
}

impl TokenKind {
    /// The keyword or punctuation that is written as `text`.
    pub(crate) fn spelt(text: &str) -> Option<Self> {
        Some(match text {
            "const" => Self::Const,
            "int" => Self::Int,
            "float" => Self::Float,
            "void" => Self::Void,
            "if" => Self::If,
            "else" => Self::Else,
            "while" => Self::While,
            "break" => Self::Break,
            "continue" => Self::Continue,
            "return" => Self::Return,
            "(" => Self::OpenParen,
            ")" => Self::CloseParen,
            "[" => Self::OpenBracket,
            "]" => Self::CloseBracket,
            "{" => Self::OpenBrace,
            "}" => Self::CloseBrace,
            "," => Self::Comma,
            ";" => Self::Semicolon,
            "=" => Self::Assign,
            "+" => Self::Plus,
            "-" => Self::Minus,
            "*" => Self::Star,
            "/" => Self::Slash,
            "%" => Self::Percent,
            "@" => Self::At,
            "!" => Self::Not,
            "<" => Self::Less,
            "<=" => Self::LessEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterEqual,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "&&" => Self::And,
            "||" => Self::Or,
            _ => return None,
        })
    }

    /// The same for what the extended dialect adds.
    pub(crate) fn spelt_if_extended(text: &str) -> Option<Self> {
        Some(match text {
            "for" => Self::For,
            "do" => Self::Do,
            "switch" => Self::Switch,
            "case" => Self::Case,
            "default" => Self::Default,
            "static" => Self::Static,
            "++" => Self::Increment,
            "--" => Self::Decrement,
            "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => {
                Self::CompoundAssign
            }
            "&" => Self::Ampersand,
            "|" => Self::Pipe,
            "^" => Self::Caret,
            "~" => Self::Tilde,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "?" => Self::Question,
            ":" => Self::Colon,
            _ => return None,
        })
    }

    pub(crate) fn is_type(self) -> bool {
        matches!(self, Self::Tensor | Self::Int | Self::Float | Self::Void)
    }

    pub(crate) fn is_keyword(self) -> bool {
        use TokenKind::*;
        self.is_type()
            || matches!(self, Const | If | Else | While | Break | Continue | Return)
            || matches!(self, For | Do | Switch | Case | Default | Static)
    }
}

/// The tokens of a file. `Display` lists them, one to a line.
#[derive(Debug)]
pub struct Tokens<'a> {
    pub(crate) source: &'a Source,
    pub(crate) kinds: Vec<TokenKind>,
    pub(crate) spans: Vec<Span>,
    /// The text of each, if a preprocessor made them. A span may then be that of a macro's use.
    pub(crate) texts: Option<Vec<&'a str>>,
    pub(crate) options: Options,
    /// The names of refused `#define` lines, whose uses are no further errors.
    pub(crate) macros: Vec<&'a str>,
}

impl<'a> Tokens<'a> {
    /// The kind of the token at `index`, or `None` past the end.
    pub(crate) fn kind(&self, index: usize) -> Option<TokenKind> {
        self.kinds.get(index).copied()
    }

    /// The kind of the token before the one at `index`.
    pub(crate) fn previous(&self, index: usize) -> Option<TokenKind> {
        self.kind(index.checked_sub(1)?)
    }

    /// The span of the token at `index`. The end of the file stands at the last token.
    pub(crate) fn span(&self, index: usize) -> Span {
        let span = self.spans.get(index).or(self.spans.last());
        span.copied().unwrap_or_default()
    }

    pub(crate) fn text(&self, index: usize) -> &'a str {
        if let Some(texts) = &self.texts {
            return texts.get(index).copied().unwrap_or_default();
        }
        self.spans
            .get(index)
            .map_or("", |&span| self.source.slice(span))
    }

    /// Whether a line ends between the token at `index` and the one before it.
    pub(crate) fn starts_line(&self, index: usize) -> bool {
        let line = |index| self.source.line(self.span(index).start);
        index == 0 || line(index - 1) != line(index)
    }

    /// Whether a function's header starts at `index`.
    pub(crate) fn starts_function(&self, index: usize) -> bool {
        let index = index + usize::from(self.kind(index) == Some(TokenKind::Tensor));
        matches!(self.kinds[index..], [base, TokenKind::Name, TokenKind::OpenParen, ..] if base.is_type())
    }
}

impl fmt::Display for Tokens<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The position is carried along, since looking each one up is quadratic in a long line.
        let mut position = Position { line: 1, column: 1 };
        let mut start = 0;
        for (index, (&kind, span)) in self.kinds.iter().zip(&self.spans).enumerate() {
            // A header, or the argument of a macro, may lie anywhere in the source.
            if span.start < start || self.source.stretch(span.start) != self.source.stretch(start) {
                (position, start) = (self.source.position(span.start), span.start);
            }
            for c in self
                .source
                .slice(Span {
                    start,
                    end: span.start,
                })
                .chars()
            {
                position = match c {
                    '\n' => Position {
                        line: position.line + 1,
                        column: 1,
                    },
                    _ => Position {
                        column: position.column + 1,
                        ..position
                    },
                };
            }
            start = span.start;
            let class = match kind {
                TokenKind::Name => "name",
                TokenKind::Number | TokenKind::Character => "number",
                TokenKind::String => "string",
                TokenKind::Foreign | TokenKind::Invalid => "unknown",
                _ if kind.is_keyword() => "keyword",
                _ => "symbol",
            };
            let place = format!("{}:{}", position.line, position.column);
            writeln!(f, "{place:<8} {class:<8} {}", self.text(index))?;
        }
        Ok(())
    }
}
