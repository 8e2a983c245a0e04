//! The C front end of sysyc.

mod features;
mod options;
pub mod preprocess;
mod token;

pub use options::{LanguageOptions, Standard};
use sysyc_frontend::{Diagnostic, Diagnostics};
use sysyc_middle::ir::Module;
pub use token::Tokens;

/// Compiles a translation unit to unoptimised IR. The result is `None` exactly if an error was reported.
pub fn compile(
    _tokens: Tokens,
    _options: &LanguageOptions,
    diagnostics: &mut Diagnostics,
) -> Option<Module> {
    diagnostics.report(Diagnostic::error("C can only be preprocessed"));
    None
}
