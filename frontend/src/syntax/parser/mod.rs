//! Parses tokens into an [`Ast`], with chumsky.
//!
//! The grammar is left-factored, so no text is parsed more than twice. A failure is recorded
//! cheaply, as a place and a set of token kinds ([`Unexpected`]); the nearest enclosing statement,
//! condition, parameter list or top-level item then skips the broken text (`recovery`), and only
//! the failures that are left at the end are put into words (`explain`).

mod explain;
mod expression;
mod grammar;
mod recovery;

use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use sysyc_middle::ir::Span;

use super::ast::{Ast, Expr, ExprId, ExprKind, Item, Name, Stmt, StmtId, StmtKind, Symbol};
use super::token::{TokenKind, Tokens};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::limits::MAX_NESTING;
use crate::parsing::Unexpected;

/// The parser reads bare kinds, so chumsky's spans are ranges of token indices.
type Input<'t> = &'t [TokenKind];

/// The context is the depth of nesting.
type Extra<'t, 'a> = extra::Full<Unexpected, SimpleState<State<'t, 'a>>, usize>;

/// A parser of one part of the grammar.
trait Rule<'t, 'a: 't, T>: Parser<'t, Input<'t>, T, Extra<'t, 'a>> + Clone + 't {}
impl<'t, 'a: 't, T, P: Parser<'t, Input<'t>, T, Extra<'t, 'a>> + Clone + 't> Rule<'t, 'a, T> for P {}

/// What `map_with` knows of the tokens that a rule matched.
type Matched<'t, 'm, 'a> = chumsky::input::MapExtra<'t, 'm, Input<'t>, Extra<'t, 'a>>;

/// Maps a rule's output with access to the tree and to the range of tokens that it matched.
fn build<'t, 'a: 't, A: 't, B: 't>(
    rule: impl Rule<'t, 'a, A>,
    make: impl Fn(&mut State<'t, 'a>, A, SimpleSpan) -> B + Clone + 't,
) -> impl Rule<'t, 'a, B> {
    rule.map_with(move |output, matched: &mut Matched<'t, '_, 'a>| {
        let range = matched.span();
        make(matched.state(), output, range)
    })
}

/// The tree under construction.
struct State<'t, 'a> {
    tokens: &'t Tokens<'a>,
    ast: Ast<'a>,
    symbols: FxHashMap<&'a str, Symbol>,
    diagnostics: Diagnostics,
    /// How many more `{` than `}` the file has.
    unclosed_braces: isize,
    /// The token at which nesting passed the limit. From then on nothing recovers.
    too_deep: Option<usize>,
}

/// Parses a file. The result is `None` if errors leave its structure too unsure to be checked.
pub fn parse<'a>(tokens: &Tokens<'a>, diagnostics: &mut Diagnostics) -> Option<Ast<'a>> {
    let count = |kind| tokens.kinds.iter().filter(|&&other| other == kind).count() as isize;
    let mut state = SimpleState(State {
        tokens,
        ast: Ast {
            source: tokens.source,
            options: tokens.options,
            items: Vec::new(),
            names: PrimaryMap::new(),
            exprs: PrimaryMap::new(),
            stmts: PrimaryMap::new(),
            inits: PrimaryMap::new(),
            end: tokens.span(tokens.kinds.len()),
        },
        symbols: FxHashMap::default(),
        diagnostics: std::mem::take(diagnostics),
        unclosed_braces: count(TokenKind::OpenBrace) - count(TokenKind::CloseBrace),
        too_deep: None,
    });
    let (items, failures) = grammar::file(tokens.options)
        .parse_with_state(&tokens.kinds, &mut state)
        .into_output_errors();
    let SimpleState(mut state) = state;
    *diagnostics = std::mem::take(&mut state.diagnostics);

    if let Some(at) = state.too_deep {
        let message = format!("the program passes the limit on nesting, {MAX_NESTING} levels");
        diagnostics
            .report(Diagnostic::new(Code::Limit, message).label(tokens.span(at), "too deep"));
        return None;
    }
    explain::report(failures, tokens, diagnostics);

    // With a brace missing, or the file's end lost in a comment, the scopes are not the author's.
    if state.unclosed_braces != 0 || tokens.kinds.last() == Some(&TokenKind::Invalid) {
        return None;
    }
    if !tokens.macros.is_empty() {
        let macros = tokens
            .macros
            .iter()
            .map(|name| state.intern(name))
            .collect();
        state.ast.items.push(Item::Error(macros));
    }
    state.ast.items.extend(items?);
    Some(state.ast)
}

impl<'a> State<'_, 'a> {
    /// The source text that a range of tokens covers.
    fn span(&self, range: SimpleSpan) -> Span {
        let last = range.end.saturating_sub(1).max(range.start);
        self.tokens.span(range.start).to(self.tokens.span(last))
    }

    fn intern(&mut self, text: &'a str) -> Symbol {
        *self
            .symbols
            .entry(text)
            .or_insert_with(|| self.ast.names.push(text))
    }

    fn name(&mut self, index: usize) -> Name {
        Name {
            symbol: self.intern(self.tokens.text(index)),
            span: self.tokens.span(index),
        }
    }

    fn expr(&mut self, kind: ExprKind, range: SimpleSpan) -> ExprId {
        let span = self.span(range);
        self.ast.exprs.push(Expr { kind, span })
    }

    fn stmt(&mut self, kind: StmtKind, range: SimpleSpan) -> StmtId {
        let span = self.span(range);
        self.ast.stmts.push(Stmt { kind, span })
    }
}
