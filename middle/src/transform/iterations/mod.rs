//! Passes that leave out iterations of a loop, or whole loops, whose work is done anyway.

pub(crate) mod hoist;
pub(crate) mod last_iteration;
pub(crate) mod memory;

pub(crate) mod steady;
