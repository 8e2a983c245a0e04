//! Runs the grammar over each file, with chumsky, and says how it goes on after an error.
//!
//! A failure is kept as a place and a set of token kinds. The nearest enclosing item that ends in `;`, which is an
//! expression of a block, a feature or a class, then skips to that `;`. Only the failures that are left at the end
//! are put into words.

use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use sysyc_frontend::{Diagnostics, Source};

use super::ast::Ast;
use super::grammar::{self, State};
use super::{explain, lex};

/// The result is `None` if a class or a feature was lost, since each use of it would be one more error.
pub(crate) fn parse<'a>(source: &'a Source, diagnostics: &mut Diagnostics) -> Option<Ast<'a>> {
    let (mut ast, mut is_whole) = (Ast::default(), true);
    for tokens in lex(source, diagnostics) {
        let mut state = SimpleState(State::new(&tokens, std::mem::take(&mut ast.exprs)));
        let outcome = grammar::file().parse_with_state(&tokens.kinds[..], &mut state);
        let ((classes, failures), SimpleState(state)) = (outcome.into_output_errors(), state);
        match state.too_deep {
            Some(at) => diagnostics.report(explain::too_deep(&tokens, at)),
            None => explain::report(failures, &tokens, diagnostics),
        }
        is_whole &= classes.is_some() && state.is_whole && state.too_deep.is_none();
        ast.exprs = state.exprs;
        ast.classes.extend(classes.into_iter().flatten());
    }
    is_whole.then_some(ast)
}
