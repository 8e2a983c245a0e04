//! The SSA intermediate representation of sysyc, with its analyses and passes.

pub mod analysis;
pub mod interpreter;
pub mod ir;
#[cfg(test)]
mod operands;
pub mod pass;
mod spelling;
mod target;
mod transform;

pub use spelling::nearest_name;
pub use target::{GenericTarget, Target};
