//! From text to a syntax tree. Neither phase gives up at an error.

pub(crate) mod ast;
pub(crate) mod foreign;
pub(crate) mod lexer;
mod literal;
mod lookalike;
pub(crate) mod parser;
mod print;
pub(crate) mod token;
