//! Passes over calls and globals.

mod hotness;
pub(crate) mod inline;
mod splice;
pub(crate) mod tail_recursion;
mod unused;
