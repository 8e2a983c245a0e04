//! The syntax of C: from preprocessed tokens to a tree.
//!
//! The tree says what was written. What its names and types mean is left to the checker.

pub(crate) mod ast;
mod lexeme;
pub(crate) mod literal;
mod parser;
mod pragma;

pub(crate) use self::parser::{has_attribute, parse};
