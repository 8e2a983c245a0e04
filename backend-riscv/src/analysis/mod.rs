//! Facts about machine functions that several passes need.

mod cfg;
mod intervals;
mod liveness;

pub(crate) use cfg::{Cfg, Structure};
pub(crate) use intervals::{Intervals, Position, Range};
pub(crate) use liveness::{LiveSet, Liveness};
