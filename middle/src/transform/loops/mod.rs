//! Passes over loops.
//!
//! Each pass first decides what to do to every loop, from one snapshot of the analyses, and then
//! edits them all. So a function with many loops is analysed once, not once for each.

pub(crate) mod exit_values;
pub(crate) mod extend;
pub(crate) mod licm;
pub(crate) mod peel;
mod promote;
pub(crate) mod reciprocal;
pub(crate) mod reduce;
pub(crate) mod rotate;
mod streams;

pub(crate) mod unroll;
pub(crate) mod unswitch;
pub(crate) mod widen;
