//! Passes over calls and globals.

pub(crate) mod arguments;
pub(crate) mod copies;
pub(crate) mod dead_ends;
pub(crate) mod devirtualize;
pub(crate) mod direct_calls;
pub(crate) mod globals;
pub(crate) mod heap_to_stack;
mod hotness;
pub(crate) mod inline;
pub(crate) mod inline_recursion;
pub(crate) mod layout;
pub(crate) mod memoize;
pub(crate) mod null_checks;
pub(crate) mod pool_constants;
pub(crate) mod program_ranges;
pub(crate) mod specialize;
pub(crate) mod splice;
pub(crate) mod tail_recursion;
mod unused;
