//! The shape of the control-flow graph.

mod dominators;
mod frequencies;
mod frontiers;
mod graph;
mod loops;
#[cfg(test)]
mod random_graph;
mod reversed;

pub use dominators::Dominators;
pub use frequencies::Frequencies;
pub use graph::{FlowGraph, reverse_postorder};
pub use loops::{Loop, Loops};

pub(crate) use frontiers::Frontiers;
pub(crate) use reversed::ReversedFlow;
