//! How the parser goes on after an error.
//!
//! Each rule here looks at the tokens ahead and decides how many to pass over. Skipped text yields
//! the names that it may have declared, so that their uses are not reported as undefined.

use std::ops::Range;

use chumsky::prelude::*;
use chumsky::primitive::map_ctx;

use super::{Extra, Input, Rule, State};
use crate::limits::MAX_NESTING;
use crate::parsing::Unexpected;
use crate::syntax::ast::Skipped;
use crate::syntax::foreign;
use crate::syntax::token::{TokenKind as T, Tokens};

type InputRef<'t, 'p, 'a> = chumsky::input::InputRef<'t, 'p, Input<'t>, Extra<'t, 'a>>;

/// A rule that moves to the token which `decide` returns, or fails if it returns none.
fn advance<'t, 'a: 't, A: 't>(
    decide: impl Fn(&mut State<'t, 'a>, usize) -> Option<(usize, A)> + Clone + 't,
) -> impl Rule<'t, 'a, A> {
    custom(move |input: &mut InputRef<'t, '_, 'a>| {
        let at = *input.cursor().inner();
        let state = input.state();
        let decision = if state.too_deep.is_some() {
            None
        } else {
            decide(state, at)
        };
        let (end, output) = decision.ok_or(Unexpected::at(at))?;
        (at..end).for_each(|_| input.skip());
        Ok(output)
    })
}

/// Parses `inner` one level deeper, unless that passes the limit.
pub(super) fn nested<'t, 'a: 't, A: 't>(inner: impl Rule<'t, 'a, A>) -> impl Rule<'t, 'a, A> {
    let within_limit = custom(|input: &mut InputRef<'t, '_, 'a>| {
        let at = *input.cursor().inner();
        if *input.ctx() >= MAX_NESTING {
            input.state().too_deep.get_or_insert(at);
        }
        input
            .state()
            .too_deep
            .map_or(Ok(()), |_| Err(Unexpected::at(at)))
    });
    let deeper =
        map_ctx::<_, A, Input<'t>, Extra<'t, 'a>, Extra<'t, 'a>, _>(|depth| depth + 1, inner);
    within_limit.ignore_then(deeper)
}

/// Takes these tokens, in the extended dialect. Where they are not, none of them counts as expected.
pub(super) fn extended<'t, 'a: 't>(kinds: &'static [T]) -> impl Rule<'t, 'a, ()> {
    advance(move |State { tokens, .. }, at| {
        let is_here = tokens.options.is_extended() && tokens.kinds[at..].starts_with(kinds);
        is_here.then_some((at + kinds.len(), ()))
    })
}

/// Supplies a `;` before a `}`, or at the end of a line if the next can start a statement.
pub(super) fn forgotten_semicolon<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    advance(|state, at| {
        let fits = match state.tokens.kind(at) {
            None | Some(T::CloseBrace) => true,
            Some(next) => (next == T::Name || next.is_keyword()) && state.tokens.starts_line(at),
        };
        fits.then_some((at, ()))
    })
}

/// Supplies a `}`. A block's statements end only at one, or where one must be missing.
pub(super) fn forgotten_brace<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    advance(|_, at| Some((at, ())))
}

/// Fails at the next function's header if the file lacks a `}`, which must belong before it.
pub(super) fn still_in_function<'t, 'a: 't>() -> impl Rule<'t, 'a, ()> {
    advance(|state, at| {
        let has_ended = state.unclosed_braces > 0 && state.tokens.starts_function(at);
        (!has_ended).then_some((at, ()))
    })
}

/// Skips a broken condition or parameter list.
pub(super) fn skip_parentheses<'t, 'a: 't>() -> impl Rule<'t, 'a, Skipped> {
    advance(|state, at| {
        let end = end_of_parentheses(state.tokens, at, 0)?;
        Some((end, names(state, at..end, |_| true)))
    })
}

/// Reports and skips the `for (...; ...; ...)` of C.
pub(super) fn for_header<'t, 'a: 't>() -> impl Rule<'t, 'a, Skipped> {
    advance(|state, at| {
        let tokens = state.tokens;
        if tokens.kind(at)? != T::Name || tokens.text(at) != "for" {
            return None;
        }
        let end = end_of_parentheses(tokens, at + 1, 2)?;
        // With no `;` it is a call of a function named `for`.
        if !tokens.kinds[at..end].contains(&T::Semicolon) {
            return None;
        }
        state
            .diagnostics
            .report(foreign::keyword("for", tokens.span(at))?);
        Some((end, declared_names(state, at + 1..end)))
    })
}

/// Skips the broken parentheses of a `for` in the extended dialect.
pub(super) fn skip_for_clauses<'t, 'a: 't>() -> impl Rule<'t, 'a, Skipped> {
    advance(|state, at| {
        let end = end_of_parentheses(state.tokens, at, 2)?;
        Some((end, declared_names(state, at..end)))
    })
}

/// Skips a broken statement or local declaration.
pub(super) fn skip_statement<'t, 'a: 't>() -> impl Rule<'t, 'a, Skipped> {
    advance(|state, at| {
        let end = end_of_statement(state.tokens, at);
        (end > at).then(|| (end, declared_names(state, at..end)))
    })
}

/// Skips broken text outside any function, up to what looks like the next declaration.
pub(super) fn skip_item<'t, 'a: 't>() -> impl Rule<'t, 'a, Skipped> {
    advance(|state, at| {
        let tokens = state.tokens;
        tokens.kind(at)?;
        let mut end = at;
        loop {
            end = end_of_statement(tokens, end).max(end + 1);
            // After a `}` too many, declarations are the rest of a function's body.
            let resumes = |next: T| match state.unclosed_braces {
                0.. => next.is_type() || next == T::Const || foreign::is_keyword(tokens.text(end)),
                _ => tokens.starts_function(end),
            };
            if tokens.kind(end).is_none_or(resumes) {
                return Some((end, names(state, at..end, |_| true)));
            }
        }
    })
}

/// The token after the `)` that matches a `(` at `start`, or the `{` before which one is missing.
fn end_of_parentheses(tokens: &Tokens<'_>, start: usize, mut semicolons: usize) -> Option<usize> {
    if tokens.kind(start)? != T::OpenParen {
        return None;
    }
    let mut depth = 0;
    for (at, kind) in tokens.kinds.iter().enumerate().skip(start) {
        match kind {
            T::OpenParen => depth += 1,
            T::CloseParen if depth == 1 => return Some(at + 1),
            T::CloseParen => depth -= 1,
            T::OpenBrace => return Some(at),
            T::Semicolon => semicolons = semicolons.checked_sub(1)?,
            T::CloseBrace | T::If | T::While => return None,
            _ => {}
        }
    }
    None
}

/// The token after the `;` or the block that ends the statement at `start`. A `}` of the
/// enclosing block ends it too.
fn end_of_statement(tokens: &Tokens<'_>, start: usize) -> usize {
    let mut depth = 0_usize;
    let mut in_initialiser = false;
    for (at, kind) in tokens.kinds.iter().enumerate().skip(start) {
        let ends = match kind {
            T::OpenBrace => {
                if depth == 0 {
                    let previous = tokens.previous(at);
                    in_initialiser =
                        matches!(previous, Some(T::Assign | T::Comma | T::CloseBracket));
                }
                depth += 1;
                false
            }
            T::CloseBrace if depth == 0 => return at,
            T::CloseBrace => {
                depth -= 1;
                depth == 0 && !in_initialiser
            }
            T::Semicolon => depth == 0 || in_initialiser,
            _ => false,
        };
        if ends && tokens.kind(at + 1) != Some(T::Else) {
            return at + 1;
        }
    }
    tokens.kinds.len()
}

/// The names in `range` that stand where a declaration has its names, if it looks like one.
fn declared_names(state: &mut State<'_, '_>, range: Range<usize>) -> Skipped {
    let tokens = state.tokens;
    let kinds = &tokens.kinds[range.clone()];
    let declares = foreign::is_keyword(tokens.text(range.start))
        || kinds.iter().any(|&kind| kind.is_type() || kind == T::Const)
        || kinds.starts_with(&[T::Name, T::Name]);
    names(state, range, |previous| {
        declares
            && (previous.is_type() || matches!(previous, T::Const | T::Name | T::Comma | T::Star))
    })
}

/// The names in `range`, outside any body, that follow a token which `accepts` takes.
fn names(state: &mut State<'_, '_>, range: Range<usize>, accepts: impl Fn(T) -> bool) -> Skipped {
    let tokens = state.tokens;
    let mut depth = 0_usize;
    let mut found = Vec::new();
    for at in range {
        match tokens.kinds[at] {
            T::OpenBrace if tokens.previous(at) == Some(T::CloseParen) || depth > 0 => depth += 1,
            T::CloseBrace => depth = depth.saturating_sub(1),
            T::Name if depth == 0 && tokens.previous(at).is_none_or(&accepts) => {
                found.push(state.name(at).symbol);
            }
            _ => {}
        }
    }
    found
}
