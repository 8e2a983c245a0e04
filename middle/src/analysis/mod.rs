//! Facts about programs, computed without changing them.
//!
//! A pass gets them from its [`Context`](crate::pass::Context), which caches them.

mod dominators;
mod flow;
mod frequencies;
mod loops;
#[cfg(test)]
mod random_graph;

pub use dominators::Dominators;
pub use flow::{FlowGraph, reverse_postorder};
pub use frequencies::Frequencies;
pub use loops::{Loop, Loops};
