//! Passes that leave out rounds of a loop, or whole loops, whose work is done anyway.

pub(crate) mod hoist;
pub(crate) mod last_round;
mod memory;
pub(crate) mod sink;
pub(crate) mod steady;
