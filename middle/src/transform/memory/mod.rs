//! Passes that remove loads and stores.

mod available;
pub(crate) mod mem2reg;

pub(crate) use available::{MemoryIndex, Point};
