//! Edits that several passes need, written once.

pub(crate) mod loop_form;
mod region;
mod repair;
mod rewrite;
mod ssa;

pub(crate) use loop_form::{loop_size, loop_span, simplified_nests, simplify_loops};
pub(crate) use region::{CloneMap, Region, retarget};
pub(crate) use repair::Copies;
pub(crate) use rewrite::{
    LIKELY, Worklist, bits_of, can_recompute, has_measured_odds, is_profiled, is_unlikely,
    recompute_on_edge, remove_if_dead, set_odds_of, weight,
};
pub(crate) use ssa::{Read, SsaBuilder, Variable, is_cheap_to_bypass};
