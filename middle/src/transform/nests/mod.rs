//! Passes that reorder the iterations of loop nests.
//!
//! They run before `loop-rotate`, on [counted loops](crate::analysis::CountedLoop). Each asks the
//! [dependence analysis](crate::analysis::Dependences) about exactly the pairs of iterations that it
//! would swap. Integer sums may be reordered. The additions of a float sum never are.

pub(crate) mod distribute;
mod edit;
pub(crate) mod fuse;
pub(crate) mod interchange;
pub(crate) mod jam;
mod locality;
pub(crate) mod normalize;
mod overlap;
pub(crate) mod parallelize;
mod part;
mod perfect;
mod planner;
pub(crate) mod split;
pub(crate) mod tile;
pub(crate) mod vectorize;
