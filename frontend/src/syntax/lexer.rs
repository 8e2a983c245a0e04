//! Splits text into tokens.
//!
//! A chumsky parser cuts the text into [`Piece`]s. It accepts any text, so it carries no errors,
//! which makes it several times quicker. [`lex`] then reports the pieces that are faults, and
//! mends them where the intention is plain, so that the parser can go on.

use chumsky::prelude::*;
use sysyc_middle::ir::Span;

use super::token::{TokenKind, Tokens};
use super::{foreign, lookalike};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Source;

#[derive(Clone, Copy)]
enum Piece {
    Word,
    Number,
    Symbol,
    String {
        closed: bool,
    },
    /// A string between typographic quotes.
    CurlyString,
    Character,
    Directive,
    UnclosedComment,
}

/// Splits a file into tokens.
pub fn lex<'a>(source: &'a Source, diagnostics: &mut Diagnostics) -> Tokens<'a> {
    let pieces = pieces()
        .parse(source.text())
        .into_output()
        .expect("any text is made of pieces");
    let mut tokens = Tokens {
        source,
        kinds: Vec::with_capacity(pieces.len()),
        spans: Vec::with_capacity(pieces.len()),
        macros: Vec::new(),
    };
    for (piece, span) in pieces {
        if let Some(kind) = classify(piece, span, &mut tokens, diagnostics) {
            if matches!(kind, TokenKind::Int | TokenKind::Float) {
                recognise_tensor(&mut tokens, diagnostics);
            }
            tokens.kinds.push(kind);
            tokens.spans.push(span);
        }
    }
    tokens
}

/// Makes the last token a keyword if it is the word `tensor`.
fn recognise_tensor(tokens: &mut Tokens<'_>, diagnostics: &mut Diagnostics) {
    if let (Some(kind), Some(&span)) = (tokens.kinds.last_mut(), tokens.spans.last())
        && tokens.source.slice(span) == "tensor"
    {
        *kind = TokenKind::Tensor;
        diagnostics.extension(span, "tensors");
    }
}

fn pieces<'a>() -> impl Parser<'a, &'a str, Vec<(Piece, Span)>> {
    let class = |test: fn(&char) -> bool| any::<&str, extra::Default>().filter(test);
    let rest_of_line = class(|&c| c != '\n').repeated();

    let comment_text = class(|&c| c != '*').or(just('*').then_ignore(just('/').not()));
    let trivia = choice((
        class(|c| matches!(c, ' ' | '\t'..='\r')).ignored(),
        just("//").ignore_then(rest_of_line),
        just("/*")
            .ignore_then(comment_text.repeated())
            .then_ignore(just("*/")),
    ))
    .repeated();

    let word_tail = class(|&c| c.is_alphanumeric() || c == '_');
    let word = class(|&c| (c.is_alphanumeric() && !c.is_ascii_digit()) || c == '_')
        .then(word_tail.repeated());

    // Unlike C, `0xE+1` is a sum: only `p` starts the exponent of a hexadecimal number.
    let digits = |exponent: [char; 2]| {
        let signed_exponent = one_of(exponent).then_ignore(one_of(['+', '-']));
        choice((signed_exponent, word_tail, just('.'))).repeated()
    };
    let hexadecimal = just('0')
        .then(one_of(['x', 'X']))
        .ignore_then(digits(['p', 'P']));
    let decimal = just('.').or_not().then(class(char::is_ascii_digit));
    let number = hexadecimal.or(decimal.ignore_then(digits(['e', 'E'])));

    let quoted = |quote: char| {
        let escape = just('\\').ignore_then(any());
        just(quote).then(escape.or(none_of([quote, '\n'])).repeated())
    };
    let string = quoted('"').ignore_then(just('"').or_not());
    let quotes = ['“', '”', '＂', '"', '\n'];
    let curly_string = one_of(['“', '”', '＂'])
        .then(none_of(quotes).repeated())
        .then(one_of(['“', '”', '＂', '"']).or_not());

    let operator = choice((just("&&"), just("||"), just("<<"), just(">>"), just("->"))).ignored();
    let with_equals = class(|&c| "=!<>+-*/%&|^".contains(c))
        .then(just('='))
        .ignored();

    let piece = choice((
        class(|c| matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';')).to(Piece::Symbol),
        word.to(Piece::Word),
        number.to(Piece::Number),
        just("/*").then(any().repeated()).to(Piece::UnclosedComment),
        operator.or(with_equals).to(Piece::Symbol),
        string.map(|close| Piece::String {
            closed: close.is_some(),
        }),
        curly_string.to(Piece::CurlyString),
        quoted('\'').then(just('\'').or_not()).to(Piece::Character),
        just('#')
            .then(
                none_of(['\n'])
                    .and_is(just("/*").or(just("//")).not())
                    .repeated(),
            )
            .to(Piece::Directive),
        any().to(Piece::Symbol),
    ))
    .map_with(|piece, extra| {
        let SimpleSpan { start, end, .. } = extra.span();
        (
            piece,
            Span {
                start: start as u32,
                end: end as u32,
            },
        )
    });
    trivia.ignore_then(piece.then_ignore(trivia).repeated().collect())
}

/// The token that a piece stands for, if any.
fn classify(
    piece: Piece,
    span: Span,
    tokens: &mut Tokens<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<TokenKind> {
    let text = tokens.source.slice(span);
    let opening = |length| Span {
        start: span.start,
        end: span.start + length,
    };
    let (fault, kind) = match piece {
        Piece::Word if text.is_ascii() => return TokenKind::spelt(text).or(Some(TokenKind::Name)),
        Piece::Symbol if text.is_ascii() => {
            return TokenKind::spelt(text).or(Some(TokenKind::Foreign));
        }
        Piece::Number => return Some(TokenKind::Number),
        Piece::String { closed: true } => return Some(TokenKind::String),
        Piece::Directive => {
            directive(text.trim_end(), span, &mut tokens.macros, diagnostics);
            return None;
        }
        Piece::Word => (lookalike::word(text, span), Some(TokenKind::Invalid)),
        Piece::Symbol => lookalike::symbol(text, span),
        Piece::CurlyString => (lookalike::quotes(text, span), Some(TokenKind::Invalid)),
        Piece::Character => (foreign::character(text, span), Some(TokenKind::Invalid)),
        Piece::String { closed: false } => {
            let fault = lookalike::closer(text, span, "\"").unwrap_or_else(|| {
                Diagnostic::error("this string is never closed")
                    .label(opening(1), "it starts here")
                    .help("end it with `\"` on the same line")
            });
            (fault, Some(TokenKind::Invalid))
        }
        Piece::UnclosedComment => {
            let fault = lookalike::closer(text, span, "*/").unwrap_or_else(|| {
                Diagnostic::error("this comment is never closed")
                    .label(opening(2), "it starts here")
                    .help("end it with `*/`")
            });
            (fault, Some(TokenKind::Invalid))
        }
    };
    // A run of unreadable characters, as in a binary file, is one fault.
    let continues_fault = tokens.kinds.last() == Some(&TokenKind::Invalid)
        && tokens
            .spans
            .last()
            .is_some_and(|last| last.end == span.start);
    if !(continues_fault && kind == Some(TokenKind::Invalid)) {
        diagnostics.report(fault);
    }
    kind
}

/// Ignores `#include "sylib.h"` and refuses every other directive.
fn directive<'a>(
    text: &'a str,
    span: Span,
    macros: &mut Vec<&'a str>,
    diagnostics: &mut Diagnostics,
) {
    let span = Span {
        start: span.start,
        end: span.start + text.len() as u32,
    };
    let (name, rest) = split_word(text[1..].trim_start());
    let help = match name {
        "include" if matches!(rest, "\"sylib.h\"" | "<sylib.h>") => {
            return diagnostics.extension(span, "`#include`");
        }
        "include" => "remove the line: the runtime's functions, such as `getint` and `putint`, \
                      need no declaration"
            .to_owned(),
        "define" => {
            let (name, value) = split_word(rest);
            macros.push(name);
            let base = if value.contains('.') { "float" } else { "int" };
            if value.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
                format!("write `const {base} {name} = {value};`")
            } else {
                "write a constant, as in `const int N = 10;`, or a function".to_owned()
            }
        }
        _ => "remove the line".to_owned(),
    };
    let fault = Diagnostic::error("SysY has no preprocessor").label(span, "a directive of C");
    diagnostics.report(fault.help(help));
}

fn split_word(text: &str) -> (&str, &str) {
    let end = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}
