//! Edits that several passes need, written once.

pub(crate) mod bytes;
mod expand;
mod lookup;
pub(crate) mod loop_form;
mod region;
mod repair;
mod rewrite;
mod ssa;

pub use {expand::*, loop_form::*, region::*, repair::*, rewrite::*};
pub(crate) use {lookup::Lookup, ssa::*};
