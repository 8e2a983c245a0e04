//! The order of blocks, and the branches between them.

pub(crate) mod relax;
