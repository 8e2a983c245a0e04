//! Checks of the back end's own work, which share no logic with the passes that they check.

mod allocation;
mod convention;
mod paths;
mod schedule;
mod structure;
mod vectors;

pub(crate) use allocation::check_allocation;
pub(crate) use schedule::{check_order, check_schedule};
pub(crate) use structure::check_structure;
pub(crate) use vectors::check_vectors;

/// Nothing, or what is wrong.
pub(crate) type Verdict = Result<(), String>;

/// Fails with the formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use require;
