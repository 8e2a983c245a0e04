//! From text to a tree of what was written.

pub(crate) mod ast;
mod explain;
mod grammar;
mod lexer;
mod parser;
mod print;
mod token;

pub(crate) use lexer::lex;
pub(crate) use parser::parse;
