//! The preprocessor: from a file to the [`Tokens`] of its translation unit, or to their text.
//!
//! A file is cut into lexemes as it is opened (`lexer`). They are then drawn one at a time through
//! two layers. The lower reads the stack of open files and obeys their directives (`directive`,
//! `conditional`, `include`, `pragma`). The upper replaces macros (`expand`, `substitute`, `builtin`).
//!
//! Every file that is opened is appended to the [`Source`], so a span says which file it is in.
//! After an error the work goes on, unless a header is missing or one of the [`limits`] is passed.
//!
//! ```
//! use sysyc_c::preprocess::{Options, View, text};
//! use sysyc_frontend::{Diagnostics, Source};
//!
//! let mut source = Source::decode("a.c", b"#define TWICE(x) x + x\nTWICE(21)").unwrap();
//! let mut diagnostics = Diagnostics::default();
//! let unit = text(&mut source, &Options::default(), View::Bare, &mut diagnostics).unwrap();
//! assert_eq!(unit.output, "21 + 21\n");
//! ```

mod builtin;
mod condition;
mod conditional;
mod definition;
mod directive;
mod expand;
mod include;
mod lexeme;
mod lexer;
pub mod limits;
mod options;
mod pragma;
mod predefined;
mod print;
mod search;
mod state;
mod substitute;

use sysyc_frontend::{Diagnostics, Source};

pub use self::include::Header;
pub use self::options::{MacroOption, Options, SearchPath};
pub use self::print::View;
use self::state::Preprocessor;
use crate::token::{TokenKind, Tokens};

/// About what the usual headers of the C library add to a unit.
const HEADER_TOKENS: usize = 20_000;

/// What the preprocessor made of a translation unit.
pub struct Unit<T> {
    /// Its tokens or its text.
    pub output: T,
    /// The files that it includes, each once, in the order in which they were first opened.
    pub headers: Vec<Header>,
}

/// Preprocesses `source` for the parser. The result is `None` exactly if an error was reported.
pub fn tokens(
    source: &mut Source,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Unit<Tokens>> {
    let mut preprocessor = Preprocessor::new(source, options, diagnostics);
    // Room that is never touched costs nothing, and growing would copy them all.
    let mut tokens =
        Vec::with_capacity(2 * preprocessor.includes.open[0].lexemes.len() + HEADER_TOKENS);
    loop {
        let token = preprocessor.next_output().token;
        if token.kind != TokenKind::Pragma
            || pragma::is_for_parser(preprocessor.spellings.text(token.spelling))
        {
            tokens.push(token);
        }
        if token.kind == TokenKind::End {
            let spellings = std::mem::take(&mut preprocessor.spellings);
            return preprocessor.finish(Tokens { tokens, spellings });
        }
    }
}

/// Preprocesses `source` to text, as `-E` does. The result is `None` exactly if an error was reported.
pub fn text(
    source: &mut Source,
    options: &Options,
    view: View,
    diagnostics: &mut Diagnostics,
) -> Option<Unit<String>> {
    let mut preprocessor = Preprocessor::new(source, options, diagnostics);
    let text = print::print(&mut preprocessor, view);
    preprocessor.finish(text)
}
