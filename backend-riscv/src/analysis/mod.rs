//! Facts about machine functions that several passes need.

mod cfg;
mod groups;
mod intervals;
mod liveness;

pub(crate) use cfg::{Cfg, Structure};
pub(crate) use groups::Groups;
pub(crate) use intervals::{Intervals, Position, Range};
pub(crate) use liveness::{Explorer, LiveSet, Liveness};
