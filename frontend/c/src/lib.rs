//! The C front end of sysyc.

mod token;

pub use token::Tokens;
