//! The front end for Cool, the object-oriented language of Stanford's compiler course.
//!
//! | Phase | Gives |
//! |---|---|
//! | `syntax` | Tokens, and a tree with holes where the text did not parse |
//! | `check` | A program of `typed`: classes in a tree, and each name resolved |
//! | `lower` | IR, which calls a runtime for its heap, its strings, and input and output |
//!
//! ```
//! use sysyc_cool::{Options, compile};
//! use sysyc_frontend::{Diagnostics, Source};
//!
//! let source = Source::decode("a.cl", b"class Main { main() : Int { true }; };").unwrap();
//! let mut diagnostics = Diagnostics::default();
//! assert!(compile(&source, &Options::default(), &mut diagnostics).is_none());
//! assert_eq!(diagnostics.into_sorted()[0].message, "expected `Int`, found `Bool`");
//! ```

mod check;
mod lower;
mod options;
mod syntax;
mod typed;

use sysyc_frontend::{Diagnostics, Source};
use sysyc_middle::ir::Module;

pub use options::Options;

/// Compiles all the files of `source`, which are one program, to unoptimised IR. The result is `None`
/// exactly if an error was reported.
pub fn compile(
    source: &Source,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Module> {
    let ast = syntax::parse(source, diagnostics)?;
    let program = check::check(&ast, diagnostics)?;
    Some(lower::lower(&program, source, options))
}

/// The tokens of `source`, one to a line.
pub fn tokens(source: &Source, diagnostics: &mut Diagnostics) -> String {
    syntax::lex(source, diagnostics)
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// The syntax tree of `source`, unless errors leave its structure unsure.
pub fn tree(source: &Source, diagnostics: &mut Diagnostics) -> Option<String> {
    syntax::parse(source, diagnostics).map(|it| it.to_string())
}
