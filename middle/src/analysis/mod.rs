//! Facts about programs, computed without changing them.
//!
//! A pass gets them from its [`Context`](crate::pass::Context), which caches them. Each row builds
//! on those above it.
//!
//! | About | Analyses |
//! |---|---|
//! | Control flow | [`Dominators`], [`Loops`], [`Frequencies`] |
//! | Integers | [`Ranges`], [`KnownBits`], [`Polynomial`] |
//! | The whole program | [`ProgramFacts`]: the [`CallGraph`], [`PointsTo`] sets, escapes and [`Effects`] |
//! | Memory | [`Aliasing`], with its [mod/ref query](Aliasing::mod_ref) |
//! | One loop | [`LoopModel`], [`ScalarEvolution`], [`CountedLoop`], [`TripCount`], [`LoopSummary`] |
//! | Loop nests | [`Nests`], and the [`Dependences`] between their iterations |

mod flow;
mod loops;
mod memory;
mod program;
mod values;

pub use flow::*;
pub use loops::*;
pub use memory::*;
pub use program::*;
pub use values::*;
