//! The C front end of sysyc: C17 with the GNU extensions, for RV64 Linux.
//!
//! | Phase | Gives |
//! |---|---|
//! | [`preprocess`] | [`Tokens`] |
//! | `syntax` | a tree of what was written |
//! | `check` | a typed program: names resolved, conversions explicit, constants folded |
//! | `lower` | an IR [`Module`] |
//!
//! Each phase goes on after an error, so one run reports its independent faults. [`compile`] runs
//! the last three.

mod check;
mod features;
mod lower;
mod options;
pub mod preprocess;
mod scopes;
mod syntax;
mod token;
mod typed;
mod types;

pub use options::{LanguageOptions, Standard};
use sysyc_frontend::Diagnostics;
use sysyc_middle::ir::Module;
pub use token::Tokens;

/// Compiles a translation unit to unoptimised IR. The result is `None` exactly if an error was reported.
pub fn compile(
    mut tokens: Tokens,
    options: &LanguageOptions,
    diagnostics: &mut Diagnostics,
) -> Option<Module> {
    let ast = syntax::parse(&mut tokens, options, diagnostics);
    // A declaration that did not parse would be missed at each use of its name.
    if diagnostics.has_errors() {
        return None;
    }
    let program = check::check(&ast, &tokens, options, diagnostics)?;
    drop(ast);
    Some(lower::lower(&program))
}
