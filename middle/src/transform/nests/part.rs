//! The three parts of an iteration of a loop that has one loop inside it.

use crate::analysis::{CountedLoop, Nests};
use crate::ir::Block;

/// Where a block of the outer loop is, with regard to the inner one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Before,
    Within,
    After,
}

impl Part {
    pub(super) fn of(nests: &Nests, inner: &CountedLoop, block: Block) -> Part {
        match nests.tree.dominates(inner.header, block) {
            true if inner.contains(block) => Part::Within,
            true => Part::After,
            false => Part::Before,
        }
    }
}
