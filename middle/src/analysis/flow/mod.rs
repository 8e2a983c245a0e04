//! The shape of the control-flow graph.

mod frequencies;
mod frontiers;

mod loops;

mod reversed;
mod termination;

pub use crate::graph::{Dominators, FlowGraph, reverse_postorder};
pub use frequencies::Frequencies;
pub use loops::{Loop, Loops};

pub use frontiers::Frontiers;
pub use reversed::ReversedFlow;
pub(super) use termination::{cycles_end, loop_ends};
