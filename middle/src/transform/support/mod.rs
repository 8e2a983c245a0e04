//! Edits that several passes need, written once.

mod loop_form;
mod region;
mod rewrite;
mod ssa;

pub(crate) use loop_form::{canonical_loops, loop_size, loop_span, spaced_nests};
pub(crate) use region::{CloneMap, Region, retarget};
pub(crate) use rewrite::{
    LIKELY, Worklist, bits_of, can_recompute, has_measured_odds, is_profiled, is_unlikely,
    recompute_on_edge, remove_if_dead, set_odds_of, weight,
};
pub(crate) use ssa::{Copies, SsaBuilder};
