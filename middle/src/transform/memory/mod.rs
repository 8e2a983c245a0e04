//! Passes that remove loads and stores.

mod alignment;
mod available;
pub(crate) mod copies;
pub(crate) mod dse;
pub(crate) mod mem2reg;
pub(crate) mod merge_bytes;
pub(crate) mod pre;
pub(crate) mod sroa;
pub(crate) mod subscripts;

pub(crate) use available::{MemoryIndex, Point};
