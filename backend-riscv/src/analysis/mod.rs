//! Facts about machine functions that several passes need.

mod cfg;
mod explorer;
mod groups;
mod intervals;
mod live_set;
mod liveness;
mod physical;

pub(crate) use cfg::{Cfg, Structure};
pub(crate) use explorer::Explorer;
pub(crate) use groups::Groups;
pub(crate) use intervals::{Intervals, Position, Range};
pub(crate) use live_set::LiveSet;
pub(crate) use liveness::Liveness;
pub(crate) use physical::physical_liveness;
