//! Splits text into tokens.
//!
//! A chumsky parser cuts the text into [`Piece`]s. It accepts any text, so it carries no errors,
//! which makes it several times quicker. [`lex`] then reports the pieces that are faults, and
//! mends them where the intention is plain, so that the parser can go on.

use chumsky::prelude::*;
use sysyc_middle::ir::Span;

use super::token::{TokenKind, Tokens};
use super::{foreign, lookalike};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::options::Options;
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

/// Splits a file into tokens, as the contest's SysY.
pub fn lex<'a>(source: &'a Source, diagnostics: &mut Diagnostics) -> Tokens<'a> {
    lex_with(source, Options::default(), diagnostics)
}

/// The same with options, which the later phases take from the tokens. No directive is obeyed.
pub fn lex_with<'a>(
    source: &'a Source,
    options: Options,
    diagnostics: &mut Diagnostics,
) -> Tokens<'a> {
    let pieces = cut(&pieces(options), source.text());
    let mut tokens = no_tokens(source, options, pieces.len());
    for (piece, span) in pieces {
        add(piece, source.slice(span), span, &mut tokens, diagnostics);
    }
    tokens
}

/// The tokens of what a preprocessor made of `source`: `words`, each with the place to blame for it.
pub fn lex_preprocessed<'a>(
    source: &'a Source,
    words: impl Iterator<Item = (&'a str, Span)>,
    options: Options,
    diagnostics: &mut Diagnostics,
) -> Tokens<'a> {
    let mut tokens = no_tokens(source, options, words.size_hint().0);
    tokens.texts = Some(Vec::new());
    let cutter = pieces(options);
    for (word, span) in words {
        // One word of C, such as `0xE+1`, may be several of SysY.
        for (piece, part) in cut(&cutter, word) {
            add(piece, &word[part.range()], span, &mut tokens, diagnostics);
        }
    }
    tokens
}

fn no_tokens(source: &Source, options: Options, room: usize) -> Tokens<'_> {
    Tokens {
        source,
        kinds: Vec::with_capacity(room),
        spans: Vec::with_capacity(room),
        texts: None,
        options,
        macros: Vec::new(),
    }
}

fn cut<'a>(
    cutter: &impl Parser<'a, &'a str, Vec<(Piece, Span)>>,
    text: &'a str,
) -> Vec<(Piece, Span)> {
    let pieces = cutter.parse(text).into_output();
    pieces.expect("any text is made of pieces")
}

fn add<'a>(
    piece: Piece,
    text: &'a str,
    span: Span,
    tokens: &mut Tokens<'a>,
    diagnostics: &mut Diagnostics,
) {
    let Some(kind) = classify(piece, text, span, tokens, diagnostics) else {
        return;
    };
    if matches!(kind, TokenKind::Int | TokenKind::Float) {
        recognise_tensor(tokens, diagnostics);
    }
    tokens.kinds.push(kind);
    tokens.spans.push(span);
    if let Some(texts) = &mut tokens.texts {
        texts.push(text);
    }
}

/// Makes the last token a keyword if it is the word `tensor`.
fn recognise_tensor(tokens: &mut Tokens<'_>, diagnostics: &mut Diagnostics) {
    if let Some(last) = tokens.kinds.len().checked_sub(1)
        && tokens.text(last) == "tensor"
    {
        tokens.kinds[last] = TokenKind::Tensor;
        diagnostics.extension(tokens.span(last), "tensors");
    }
}

fn pieces<'a>(options: Options) -> impl Parser<'a, &'a str, Vec<(Piece, Span)>> {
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

    // In strict SysY, `a--b` is `a - (-b)`.
    let extended = choice((just("++"), just("--"), just("<<="), just(">>=")))
        .filter(move |_| options.is_extended())
        .ignored();
    let operator = choice((just("&&"), just("||"), just("<<"), just(">>"), just("->"))).ignored();
    let with_equals = class(|&c| "=!<>+-*/%&|^".contains(c))
        .then(just('='))
        .ignored();

    let piece = choice((
        class(|c| matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';')).to(Piece::Symbol),
        word.to(Piece::Word),
        number.to(Piece::Number),
        just("/*").then(any().repeated()).to(Piece::UnclosedComment),
        extended.or(operator).or(with_equals).to(Piece::Symbol),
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
fn classify<'a>(
    piece: Piece,
    text: &'a str,
    span: Span,
    tokens: &mut Tokens<'a>,
    diagnostics: &mut Diagnostics,
) -> Option<TokenKind> {
    let is_extended = tokens.options.is_extended();
    let spelt = || {
        TokenKind::spelt(text)
            .or_else(|| is_extended.then(|| TokenKind::spelt_if_extended(text))?)
    };
    let opening = |length| Span {
        start: span.start,
        end: span.start + length,
    };
    let (fault, kind) = match piece {
        Piece::Word if text.is_ascii() => return spelt().or(Some(TokenKind::Name)),
        Piece::Symbol if text.is_ascii() => {
            return spelt().or(Some(TokenKind::Foreign));
        }
        Piece::Number => return Some(TokenKind::Number),
        Piece::String { closed: true } => return Some(TokenKind::String),
        Piece::Character if is_extended => return Some(TokenKind::Character),
        Piece::Directive if tokens.texts.is_some() => return Some(TokenKind::Foreign),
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
                Diagnostic::new(Code::Unclosed, "this string is never closed")
                    .label(opening(1), "it starts here")
                    .help("end it with `\"` on the same line")
            });
            (fault, Some(TokenKind::Invalid))
        }
        Piece::UnclosedComment => {
            let fault = lookalike::closer(text, span, "*/").unwrap_or_else(|| {
                Diagnostic::new(Code::Unclosed, "this comment is never closed")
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
    let fault =
        Diagnostic::new(Code::Extended, "SysY has no preprocessor").label(span, "a directive of C");
    diagnostics.report(fault.help(help + foreign::OR_EXTENDED));
}

fn split_word(text: &str) -> (&str, &str) {
    let end = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}
