//! The text form of the IR, which reads like LLVM's.
//!
//! Printing a module and parsing the text gives a module that prints the same. `docs/ir.md` has
//! the grammar.

mod parse_body;
mod parse_module;
mod parse_symbol;
mod print;
mod print_symbol;
mod tokens;

pub use parse_module::parse;
pub(crate) use print_symbol::quoted;
