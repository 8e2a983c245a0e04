//! Passes over the values and branches of one function.

pub(crate) mod cse;
pub(crate) mod dce;
pub(crate) mod instcombine;
pub(crate) mod sccp;
pub(crate) mod simplifycfg;
pub(crate) mod strength_reduce;
