//! Loop nests as a whole: which rounds each loop runs, and which accesses may meet in which rounds.
//!
//! These analyses want loops with their test at the top, as they are before `loop-rotate`. A nest
//! then has no guards between its levels, and the bounds of a counter hold throughout its body.

mod access;
mod counted;
mod dependence;
mod flow;
mod order;

pub(crate) use access::{Access, Scope};
pub(crate) use counted::{CountedLoop, Nests};
pub(crate) use dependence::{Dependences, Level};
pub(crate) use order::Order;
