//! What loops do: how their values evolve, how often they iterate, and which of their accesses may
//! meet in which iterations.
//!
//! All of it stands on one [`LoopModel`]. The analyses of nests want the test at the top, as it is
//! before `loop-rotate`. A nest then has no guards between its levels, and the bounds of a counter
//! hold throughout its body.

mod access;
mod accumulation;
mod dependence;
mod evolution;
mod model;
mod nests;
mod order;
mod summary;
mod trip_count;

pub use access::{Access, Dimension, Scope};
pub use accumulation::{Accumulation, Combiner, choice};
pub use dependence::{Dependences, Level};
pub use evolution::{Evolution, ScalarEvolution};
pub use model::LoopModel;
pub use nests::Nests;
pub use order::Order;
pub use summary::LoopSummary;
pub use trip_count::{CountedLoop, TripCount};
