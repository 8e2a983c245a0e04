//! The built-in passes, and the pipelines made of them.

use crate::pass::{OptLevel, Pass};

pub(crate) const PASSES: &[Pass] = &[];

pub(crate) fn pipeline(_level: OptLevel) -> impl Iterator<Item = &'static str> {
    std::iter::empty()
}
