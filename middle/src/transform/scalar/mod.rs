//! Passes over the values and branches of one function.

pub(crate) mod correlate;
pub(crate) mod cse;
pub(crate) mod dce;
pub(crate) mod demanded_bits;
pub(crate) mod form_switch;
pub(crate) mod if_convert;
pub(crate) mod instcombine;
pub(crate) mod jump_threading;
pub(crate) mod range_tests;
pub(crate) mod reassociate;
pub(crate) mod sccp;
pub(crate) mod simplifycfg;
pub(crate) mod sink;
pub(crate) mod switch_index;
