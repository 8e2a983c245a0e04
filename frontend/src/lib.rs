//! The SysY front end of sysyc: source text to IR, with diagnostics.
//!
//! | Phase | Gives |
//! |---|---|
//! | [`Source::decode`] | text, from a file's bytes |
//! | [`lex`] | [`Tokens`] |
//! | [`parse`] | an [`Ast`], with holes where the text did not parse |
//! | [`check`] | a [`Program`]: names resolved, conversions explicit, constants folded |
//! | [`lower`] | an IR [`Module`] |
//!
//! The first phases go on after an error, so one run reports every independent fault. [`compile`]
//! runs them all.
//!
//! ```
//! use sysyc_frontend::{Diagnostics, Source, compile};
//!
//! let source = Source::decode("a.sy", b"int main() { return answer; }").unwrap();
//! let mut diagnostics = Diagnostics::default();
//! assert!(compile(&source, &mut diagnostics).is_none());
//! assert_eq!(diagnostics.into_sorted()[0].message, "`answer` is not defined");
//! ```

mod check;
mod code;
mod diagnostic;
pub mod limits;
mod lower;
mod options;
pub mod parsing;
mod render;
mod runtime;
mod source;
mod syntax;
mod typed;

pub use check::check;
pub use code::Code;
pub use diagnostic::{Diagnostic, Diagnostics, Label, Severity};
pub use lower::lower;
pub use options::{Dialect, Library, Options};
pub use render::Renderer;
pub use source::{Origin, Position, Source};
pub use syntax::ast::Ast;
pub use syntax::foreign::has_met_c;
pub use syntax::lexer::{lex, lex_preprocessed, lex_with};
pub use syntax::parser::parse;
pub use syntax::token::Tokens;
use sysyc_middle::ir::Module;
pub use typed::Program;

/// Compiles a file to unoptimised IR. The result is `None` exactly if an error was reported.
pub fn compile(source: &Source, diagnostics: &mut Diagnostics) -> Option<Module> {
    compile_tokens(lex(source, diagnostics), diagnostics)
}

/// The same from the tokens on, in the dialect in which they were read.
pub fn compile_tokens(tokens: Tokens<'_>, diagnostics: &mut Diagnostics) -> Option<Module> {
    let ast = parse(&tokens, diagnostics)?;
    drop(tokens);
    let program = check(&ast, diagnostics)?;
    drop(ast);
    Some(lower(&program))
}
