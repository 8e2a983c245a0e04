//! Edits that several passes need, written once.

pub(crate) mod bytes;
mod expand;
pub(crate) mod loop_form;
mod region;
mod repair;
mod rewrite;
mod ssa;

pub(crate) use ssa::*;
pub use {expand::*, loop_form::*, region::*, repair::*, rewrite::*};
