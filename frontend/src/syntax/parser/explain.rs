//! Puts syntax errors into words.
//!
//! The parser knows only where it stopped and which tokens it wanted. The tokens around that place
//! often show what the author meant, such as a feature of C, and that makes the better message.

use sysyc_middle::ir::Span;

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::parsing::Unexpected;
use crate::syntax::foreign;
use crate::syntax::token::{TokenKind as T, Tokens};

/// Reports each place where parsing failed, once.
pub(super) fn report(
    mut failures: Vec<Unexpected>,
    tokens: &Tokens<'_>,
    diagnostics: &mut Diagnostics,
) {
    failures.sort_by_key(|failure| failure.at);
    failures.dedup_by_key(|failure| failure.at);
    let mut has_reported_brace = false;
    for failure in failures {
        if diagnostics.is_full() {
            break;
        }
        let site = Site {
            tokens,
            failure,
            at: failure.at,
        };
        if site.is_reported_by_lexer() {
            continue;
        }
        if !site.lacks_brace() {
            diagnostics.report(site.explain());
        } else if !std::mem::replace(&mut has_reported_brace, true) {
            diagnostics.report(site.unclosed_brace());
        }
    }
}

struct Site<'s> {
    tokens: &'s Tokens<'s>,
    failure: Unexpected,
    at: usize,
}

impl Site<'_> {
    fn found(&self) -> Option<T> {
        self.tokens.kind(self.at)
    }

    fn span(&self) -> Span {
        self.tokens.span(self.at)
    }

    fn before(&self) -> &[T] {
        &self.tokens.kinds[..self.at]
    }

    fn ahead(&self) -> &[T] {
        &self.tokens.kinds[self.at..]
    }

    /// The first token of the statement or declaration that holds the failure.
    fn statement_start(&self) -> usize {
        let is_boundary = |kind: &T| matches!(kind, T::Semicolon | T::OpenBrace | T::CloseBrace);
        self.before()
            .iter()
            .rposition(is_boundary)
            .map_or(0, |boundary| boundary + 1)
    }

    fn is_reported_by_lexer(&self) -> bool {
        let is_mended = !matches!(self.found(), Some(T::String | T::Character))
            && !self.tokens.text(self.at).is_ascii();
        is_mended && self.found() != Some(T::Number)
            || self.found().or(self.tokens.previous(self.at)) == Some(T::Invalid)
    }

    fn lacks_brace(&self) -> bool {
        self.failure.expects(T::CloseBrace)
            && (self.found().is_none() || self.tokens.starts_function(self.at))
    }

    fn explain(&self) -> Diagnostic {
        self.foreign_keyword()
            .or_else(|| self.foreign_token())
            .or_else(|| self.foreign_syntax())
            .or_else(|| self.misplaced())
            .unwrap_or_else(|| self.expectation())
    }

    fn foreign_keyword(&self) -> Option<Diagnostic> {
        (self.statement_start()..=self.at)
            .filter(|&at| self.tokens.kind(at) == Some(T::Name))
            .find_map(|at| foreign::keyword(self.tokens.text(at), self.tokens.span(at)))
    }

    fn foreign_token(&self) -> Option<Diagnostic> {
        if let [.., first @ (T::Plus | T::Minus), second] = self.before()
            && first == second
            && !self.tokens.options.is_extended()
        {
            let span = self
                .tokens
                .span(self.at - 2)
                .to(self.tokens.span(self.at - 1));
            if let Some(error) = foreign::operator(self.tokens.source.slice(span), span) {
                return Some(error);
            }
        }
        if self.found()? != T::Foreign {
            return None;
        }
        let text = self.tokens.text(self.at);
        Some(foreign::operator(text, self.span()).unwrap_or_else(|| {
            let error = Diagnostic::new(
                Code::Character,
                format!("unexpected character `{}`", text.escape_debug()),
            )
            .label(self.span(), "not part of SysY");
            match text {
                "\0" => error.help("save the file as UTF-8, or as UTF-16 with a byte order mark"),
                _ => error,
            }
        }))
    }

    fn foreign_syntax(&self) -> Option<Diagnostic> {
        let expects = |kind| self.failure.expects(kind);
        let (what, help) = match (self.before(), self.ahead()) {
            ([.., base], [T::Star, ..]) if base.is_type() => {
                let help = "pass an array instead, as in `int f(int a[])`";
                return Some(foreign::lacks("pointers", self.span(), help));
            }
            ([.., T::Comma], [T::CloseBrace | T::CloseParen, ..]) => {
                let span = self.tokens.span(self.at - 1);
                return Some(self.expectation().label(span, "remove this comma"));
            }
            _ if self.tokens.options.is_extended() => return None,
            ([.., T::OpenParen], [T::Int | T::Float, T::CloseParen, ..]) => (
                "casts",
                "assign the value to a variable of that type, which converts it",
            ),
            ([.., T::OpenParen], [T::Void, T::CloseParen, ..]) if expects(T::Int) => {
                ("`(void)`", "write an empty parameter list as `()`")
            }

            ([.., T::CloseParen], [T::Semicolon, ..])
                if expects(T::OpenBrace) && !expects(T::If) =>
            {
                (
                    "function declarations",
                    "define the function, with its body, before its first use",
                )
            }
            (_, [T::Assign, ..]) if expects(T::Star) => {
                let help = "an assignment is a statement of its own; to compare, write `==`";
                ("assignment inside an expression", help)
            }
            _ => return None,
        };
        Some(foreign::extended(what, self.span(), help))
    }

    /// SysY that is out of place or incomplete in a well-known way.
    fn misplaced(&self) -> Option<Diagnostic> {
        let expects = |kind| self.failure.expects(kind);
        let previous = self.at.saturating_sub(1);
        let (at, message, help) = match (self.before(), self.ahead()) {
            (_, [T::Star, T::Slash, ..]) => (
                self.at,
                "`*/` closes no comment",
                "comments do not nest: the first `*/` ends one",
            ),
            (_, [T::Else, ..]) if expects(T::If) => (
                self.at,
                "`else` without an `if`",
                "if the `if` has several statements, put them in braces",
            ),
            ([.., base, T::Name], [T::OpenParen, ..]) if base.is_type() => (
                previous,
                "a function cannot be defined here",
                "define it at the top level",
            ),
            (_, [T::Void, T::Name, T::OpenParen, ..]) if expects(T::If) => (
                self.at + 1,
                "a function cannot be defined here",
                "define it at the top level",
            ),
            ([.., T::Void, T::Name], _) => (
                self.at - 2,
                "only a function can be `void`",
                "use `int` or `float`",
            ),
            (_, [T::Void, ..]) if expects(T::Int) => (
                self.at,
                "only a function can be `void`",
                "use `int` or `float`",
            ),
            (_, [T::Int | T::Float | T::Const | T::Tensor, ..])
                if expects(T::If) && expects(T::Number) =>
            {
                (
                    self.at,
                    "a declaration cannot be the body of `if`, `else` or `while`",
                    "put it in braces",
                )
            }
            ([.., T::Name, T::OpenBracket], _) if expects(T::CloseBracket) => (
                self.at,
                "the first dimension of an array parameter must be empty",
                "write it as in `int a[]` or `int a[][3]`",
            ),
            ([.., T::Int | T::Float, T::Name, T::OpenBracket], [T::CloseBracket, ..]) => (
                self.at,
                "this array needs a length",
                "write it between the brackets, as in `int a[3]`",
            ),
            (_, [T::CloseBrace, ..]) if expects(T::Void) => (
                self.at,
                "this `}` closes nothing",
                "remove it, or add the `{` that is missing above",
            ),
            (_, [T::Number, ..]) if expects(T::Name) && !expects(T::Number) => {
                return Some(self.expectation().help("a name cannot start with a digit"));
            }
            (_, [found, ..]) if found.is_keyword() && expects(T::Name) && !expects(T::Number) => {
                return Some(
                    self.expectation()
                        .help("a keyword cannot be used as a name"),
                );
            }
            _ if expects(T::Void) => {
                let help = "a definition starts with its type, and statements belong in a function";
                return Some(self.expectation().help(help));
            }
            _ => return None,
        };
        Some(
            Diagnostic::new(Code::Syntax, message)
                .label(self.tokens.span(at), "here")
                .help(help),
        )
    }

    /// The plain message: what was expected and what was found.
    fn expectation(&self) -> Diagnostic {
        let expects = |kind| self.failure.expects(kind);
        // Operators can follow almost anything, so only what would finish the construct is named.
        let wanted = [
            (T::Void, "a declaration or a function"),
            (T::If, "a statement"),
            (T::While, "`while`"),
            (T::Number, "an expression"),
            (T::Name, "a name"),
            (T::Int, "a type (`int` or `float`)"),
            (T::Colon, "`:`"),
            (T::Semicolon, "`;`"),
            (T::CloseBracket, "`]`"),
            (T::CloseParen, "`)`"),
            (T::CloseBrace, "`}`"),
            (T::OpenBrace, "`{`"),
            (T::OpenParen, "`(`"),
        ];
        let (kind, wanted) = wanted
            .into_iter()
            .find(|&(kind, _)| expects(kind))
            .unwrap_or((T::Invalid, "more"));
        let closes_list = matches!(kind, T::CloseParen | T::CloseBrace) && expects(T::Comma);
        let wanted = if closes_list {
            format!("`,` or {wanted}")
        } else {
            wanted.to_owned()
        };
        let found = match self.found() {
            None => "the end of the file".to_owned(),
            Some(T::String) => "a string".to_owned(),
            Some(_) => format!("`{}`", self.tokens.text(self.at)),
        };
        let error = Diagnostic::new(Code::Syntax, format!("expected {wanted}, found {found}"));

        // What is missing at the end of a line is shown there, not on the next line.
        let is_closer = matches!(kind, T::Semicolon | T::CloseBracket | T::CloseParen);
        if self.found().is_none() || (is_closer && self.tokens.starts_line(self.at)) {
            let span = self.tokens.span(self.at.saturating_sub(1));
            return error.label(span, format!("expected {wanted} after this"));
        }
        error.label(self.span(), format!("expected {wanted}"))
    }

    /// Blames the first `{` whose `}` is indented less than it, or else the innermost open one.
    fn unclosed_brace(&self) -> Diagnostic {
        let indentation = |at| {
            let line = self.tokens.source.line_text(self.tokens.span(at).start);
            line.len() - line.trim_start().len()
        };
        let mut open = Vec::new();
        let mut suspect = None;
        for (at, kind) in self.before().iter().enumerate() {
            if *kind == T::OpenBrace {
                open.push(at);
            } else if *kind == T::CloseBrace
                && let Some(opening) = open.pop()
            {
                if open.is_empty() {
                    suspect = None;
                } else if self.tokens.starts_line(at) && indentation(at) < indentation(opening) {
                    suspect = suspect.or(Some(opening));
                }
            }
        }
        match suspect.or(open.pop()) {
            Some(opening) => Diagnostic::new(Code::Unclosed, "this `{` is never closed")
                .label(self.tokens.span(opening), "it needs a `}`"),
            None => self.expectation(),
        }
    }
}
