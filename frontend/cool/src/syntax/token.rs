//! The tokens of one file.

use std::fmt;

use rustc_hash::FxHashMap;
use sysyc_frontend::Source;
use sysyc_middle::ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The name of a variable or a method, which starts with a small letter.
    Name,
    /// The name of a class, which starts with a capital.
    Type,
    Integer,
    String,
    /// Text that has been reported.
    Invalid,
    Class,
    Else,
    Fi,
    If,
    In,
    Inherits,
    Isvoid,
    Let,
    Loop,
    Pool,
    Then,
    While,
    Case,
    Esac,
    New,
    Of,
    Not,
    True,
    False,
    Assign,
    Arrow,
    LessEqual,
    Less,
    Equal,
    Plus,
    Minus,
    Star,
    Slash,
    Tilde,
    At,
    Dot,
    Comma,
    Colon,
    Semicolon,
    OpenParen,
    CloseParen,
    OpenBrace,
    CloseBrace,
}

pub(super) const KEYWORDS: [(&str, Kind); 19] = [
    ("class", Kind::Class),
    ("else", Kind::Else),
    ("fi", Kind::Fi),
    ("if", Kind::If),
    ("in", Kind::In),
    ("inherits", Kind::Inherits),
    ("isvoid", Kind::Isvoid),
    ("let", Kind::Let),
    ("loop", Kind::Loop),
    ("pool", Kind::Pool),
    ("then", Kind::Then),
    ("while", Kind::While),
    ("case", Kind::Case),
    ("esac", Kind::Esac),
    ("new", Kind::New),
    ("of", Kind::Of),
    ("not", Kind::Not),
    ("true", Kind::True),
    ("false", Kind::False),
];

/// Each comes before any that it starts with.
pub(super) const PUNCTUATION: [(&str, Kind); 19] = [
    ("<-", Kind::Assign),
    ("=>", Kind::Arrow),
    ("<=", Kind::LessEqual),
    ("<", Kind::Less),
    ("=", Kind::Equal),
    ("+", Kind::Plus),
    ("-", Kind::Minus),
    ("*", Kind::Star),
    ("/", Kind::Slash),
    ("~", Kind::Tilde),
    ("@", Kind::At),
    (".", Kind::Dot),
    (",", Kind::Comma),
    (":", Kind::Colon),
    (";", Kind::Semicolon),
    ("(", Kind::OpenParen),
    (")", Kind::CloseParen),
    ("{", Kind::OpenBrace),
    ("}", Kind::CloseBrace),
];

pub(crate) struct Tokens<'a> {
    pub(super) source: &'a Source,
    pub(super) kinds: Vec<Kind>,
    pub(super) spans: Vec<Span>,
    /// The bytes of each string, by the position of its token.
    pub(super) strings: FxHashMap<usize, Vec<u8>>,
    /// The offset at which the file starts.
    pub(super) start: u32,
}

impl<'a> Tokens<'a> {
    pub(super) fn kind(&self, at: usize) -> Option<Kind> {
        self.kinds.get(at).copied()
    }

    /// Past the end, that of the last token.
    pub(super) fn span(&self, at: usize) -> Span {
        let (start, end) = (self.start, self.start + 1);
        self.spans
            .get(at)
            .or(self.spans.last())
            .copied()
            .unwrap_or(Span { start, end })
    }

    pub(super) fn text(&self, at: usize) -> &'a str {
        self.spans
            .get(at)
            .map_or("", |it| &self.source.text()[it.range()])
    }
}

impl fmt::Display for Tokens<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A column is counted on from the token before, so that a long line takes linear time.
        let (mut line, mut column, mut offset) = (0, 0, 0);
        for (at, (kind, span)) in self.kinds.iter().zip(&self.spans).enumerate() {
            column = match std::mem::replace(&mut line, self.source.line(span.start)) == line {
                true => {
                    column
                        + self.source.text()[offset..span.start as usize]
                            .chars()
                            .count()
                }
                false => self.source.position(span.start).column as usize,
            };
            offset = span.start as usize;
            let (place, kind) = (format!("{line}:{column}"), format!("{kind:?}"));
            writeln!(
                out,
                "{place:<8} {kind:<12} {}",
                self.text(at).replace('\n', "n")
            )?;
        }
        Ok(())
    }
}
