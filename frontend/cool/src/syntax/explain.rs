//! Puts the parser's failures into words.

use sysyc_frontend::limits::MAX_NESTING;
use sysyc_frontend::parsing::Unexpected;
use sysyc_frontend::{Code, Diagnostic, Diagnostics};

use super::token::{KEYWORDS, Kind as K, PUNCTUATION, Tokens};

/// These may follow any operand, so they are seldom what was forgotten.
const OPERATORS: [K; 9] = [
    K::Plus,
    K::Minus,
    K::Star,
    K::Slash,
    K::Less,
    K::LessEqual,
    K::Equal,
    K::At,
    K::Dot,
];

impl From<K> for u8 {
    fn from(kind: K) -> u8 {
        kind as u8
    }
}

pub(super) fn too_deep(tokens: &Tokens<'_>, at: usize) -> Diagnostic {
    let message = format!("the program passes the limit on nesting, {MAX_NESTING} levels");
    Diagnostic::new(Code::Limit, message).label(tokens.span(at), "too deep")
}

pub(super) fn report(
    mut failures: Vec<Unexpected>,
    tokens: &Tokens<'_>,
    diagnostics: &mut Diagnostics,
) {
    failures.sort_by_key(|it| it.position());
    failures.dedup_by_key(|it| it.position());
    // The lexer has spoken of an invalid token, and of the end that an open comment has swallowed.
    let is_reported =
        |at: usize| tokens.kind(at).or(tokens.kinds.last().copied()) == Some(K::Invalid);
    for failure in failures
        .into_iter()
        .filter(|it| !is_reported(it.position()))
    {
        let at = failure.position();
        let found = match tokens.kind(at) {
            None => "the end of the file".to_owned(),
            Some(K::String) => "a string".to_owned(),
            Some(_) => format!("`{}`", tokens.text(at)),
        };
        let wanted = wanted(failure, tokens);
        let error = Diagnostic::new(
            Code::CoolSyntax,
            format!("expected {wanted}, found {found}"),
        );
        let mut error = match failure.expects(K::Semicolon) && starts_line(tokens, at) {
            true => error.label(tokens.span(at - 1), "after this"),
            false => error.label(tokens.span(at), "here"),
        };
        error.help = hint(failure, tokens);
        diagnostics.report(error);
    }
}

fn starts_line(tokens: &Tokens<'_>, at: usize) -> bool {
    let line = |at| tokens.source.line_index(tokens.span(at).start);
    at > 0 && line(at) != line(at - 1)
}

fn wanted(failure: Unexpected, tokens: &Tokens<'_>) -> String {
    if failure.expects(K::Integer) {
        return "an expression".to_owned();
    }
    // After a name these would make another expression of it.
    let follows_operand = failure.expects(K::Plus);
    let is_named = |kind: K| {
        failure.expects(kind)
            && !(follows_operand
                && (OPERATORS.contains(&kind) || matches!(kind, K::OpenParen | K::Assign)))
    };
    let names = [(K::Name, "a name"), (K::Type, "the name of a class")];
    let spelt = KEYWORDS
        .iter()
        .chain(&PUNCTUATION)
        .filter(|it| is_named(it.1));
    let mut all: Vec<String> = names
        .iter()
        .filter(|it| is_named(it.0))
        .map(|it| it.1.to_owned())
        .collect();
    all.extend(spelt.map(|it| format!("`{}`", it.0)));
    match all.split_last() {
        _ if is_second_comparison(failure, tokens) => "the end of the comparison".to_owned(),
        None => "something else".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

fn is_second_comparison(failure: Unexpected, tokens: &Tokens<'_>) -> bool {
    failure.expects(K::Plus)
        && matches!(
            tokens.kind(failure.position()),
            Some(K::Less | K::LessEqual | K::Equal)
        )
}

fn hint(failure: Unexpected, tokens: &Tokens<'_>) -> Option<String> {
    let at = failure.position();
    let (previous, text) = (
        at.checked_sub(1).and_then(|it| tokens.kind(it)),
        tokens.text(at),
    );
    let expects = |kind: K| failure.expects(kind);
    let hint = match tokens.kind(at) {
        _ if is_second_comparison(failure, tokens) => {
            "comparisons do not chain; put one in parentheses"
        }
        Some(K::Name) if expects(K::Type) => "the name of a class starts with a capital letter",
        Some(K::Type) if expects(K::Integer) && ["True", "False"].contains(&text) => {
            "`true` and `false` start with a small letter"
        }
        Some(K::Type) if expects(K::Integer) => {
            return Some(format!("to make an object, write `new {text}`"));
        }
        Some(K::Type) if expects(K::Name) => {
            "the name of a variable or a method starts with a small letter"
        }
        Some(K::Minus) if expects(K::Integer) => "`~` negates a number",
        Some(K::Equal) if expects(K::Assign) => "`<-` gives a variable its value",
        Some(K::Fi) if expects(K::Else) => "every `if` has an `else`",
        Some(K::Semicolon)
            if expects(K::Plus) && !expects(K::Semicolon) && continues(tokens, at) =>
        {
            "several expressions make a block in braces of its own: `{ a; b; }`"
        }
        Some(K::OpenParen)
            if previous == Some(K::Type) && at >= 2 && tokens.kind(at - 2) == Some(K::New) =>
        {
            "`new` takes no arguments; call a method of the new object"
        }
        Some(K::CloseBrace) if expects(K::Integer) && previous == Some(K::OpenBrace) => {
            "a body or a block cannot be empty"
        }
        _ if expects(K::OpenParen) && at >= 2 && tokens.kind(at - 2) == Some(K::Dot) => {
            "only methods can be reached from outside an object, and a call needs its `()`"
        }
        _ if expects(K::Fi) => "an `if` ends with `fi`",
        _ if expects(K::Pool) => "a `while` ends with `pool`",
        _ => return None,
    };
    Some(hint.to_owned())
}

/// Whether the `;` at `at` seems to stand between two expressions.
fn continues(tokens: &Tokens<'_>, at: usize) -> bool {
    tokens
        .kind(at + 1)
        .is_some_and(|it| !matches!(it, K::CloseBrace | K::Class | K::Fi | K::Else | K::Pool))
}
