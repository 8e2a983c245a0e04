//! A token with what only the preprocessor needs to know of it.

use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::ir::Span;

use crate::token::{Spelling, Spellings, Token, TokenKind};

/// Each digraph, and what it stands for.
pub(super) const DIGRAPHS: [(&str, &str); 6] = [
    ("<:", "["),
    (":>", "]"),
    ("<%", "{"),
    ("%>", "}"),
    ("%:", "#"),
    ("%:%:", "##"),
];

/// What a lexeme is to the syntax of directives and macros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Open,
    Close,
    Comma,
    Hash,
    Paste,
    /// `<stdio.h>`, directly after `#include`.
    HeaderName,
    /// Stands for an empty argument until `##` has been applied.
    Placemarker,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme {
    pub(super) token: Token,
    pub(super) role: Role,
    pub(super) starts_line: bool,
    pub(super) follows_space: bool,
    pub(super) is_digraph: bool,
    /// Whether it names a macro and was met in that macro's own replacement. It is never replaced.
    pub(super) is_painted: bool,
}

impl Lexeme {
    pub(super) fn new(kind: TokenKind, spelling: Spelling, span: Span) -> Self {
        Self {
            token: Token {
                kind,
                spelling,
                span,
                definition: None,
            },
            role: Role::Other,
            starts_line: false,
            follows_space: false,
            is_digraph: false,
            is_painted: false,
        }
    }

    /// Another token in the place of this one.
    pub(super) fn replaced(self, kind: TokenKind, spelling: Spelling) -> Self {
        Self {
            token: Token {
                kind,
                spelling,
                ..self.token
            },
            role: Role::Other,
            is_digraph: false,
            is_painted: false,
            ..self
        }
    }

    pub(super) fn is(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    pub(super) fn starts_directive(&self) -> bool {
        self.starts_line && self.role == Role::Hash
    }

    /// Its text as it was written, which differs from its spelling for a digraph.
    pub(super) fn written<'a>(&self, spellings: &'a Spellings) -> &'a str {
        let text = spellings.text(self.token.spelling);
        let digraph = DIGRAPHS.iter().find(|it| self.is_digraph && it.1 == text);
        digraph.map_or(text, |it| it.0)
    }

    /// An error that points here.
    pub(super) fn error(&self, message: impl Into<String>, label: &str) -> Diagnostic {
        self.token
            .label(Diagnostic::new(Code::Preprocessor, message), label)
    }

    /// A warning that points here.
    pub(super) fn warning(&self, message: impl Into<String>, label: &str) -> Diagnostic {
        self.token
            .label(Diagnostic::new(Code::PreprocessorDoubt, message), label)
    }
}

/// The text of `lexemes`, with one space wherever there was any between two.
pub(super) fn spell(lexemes: &[Lexeme], spellings: &Spellings) -> String {
    let mut text = String::new();
    for lexeme in lexemes {
        if lexeme.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(lexeme.written(spellings));
    }
    text
}

/// `text` with a backslash before each backslash and double quote.
pub(super) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// `text` as a string literal.
pub(super) fn quote(text: &str) -> String {
    format!("\"{}\"", escape(text).replace('\n', "\\n"))
}

/// What is between the quotes of a string literal, with [`escape`] undone.
pub(super) fn unquote(literal: &str) -> String {
    let inside = literal.split_once('"').map_or("", |it| it.1);
    let mut rest = inside
        .strip_suffix('"')
        .unwrap_or(inside)
        .chars()
        .peekable();
    let mut text = String::new();
    while let Some(c) = rest.next() {
        let escaped = rest.next_if(|next| c == '\\' && matches!(next, '\\' | '"'));
        text.push(escaped.unwrap_or(c));
    }
    text
}
