//! The SSA intermediate representation of sysyc, with its analyses and passes.

pub mod ir;
mod spelling;
mod target;

pub use spelling::nearest_name;
pub use target::{GenericTarget, Target};
