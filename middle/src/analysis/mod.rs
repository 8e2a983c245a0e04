//! Facts about programs, computed without changing them.
//!
//! A pass gets them from its [`Context`](crate::pass::Context), which caches them.
//!
//! | About | Analyses |
//! |---|---|
//! | Control flow | [`Dominators`], [`Loops`], [`Frequencies`] |
//! | Integers | [`Ranges`]; induction variables and trip counts |
//! | Memory | [`Aliasing`] |
//! | Loop nests | counted loops, and the dependences between their rounds |
//! | The whole program | [`ProgramFacts`]: the [`CallGraph`] and each function's [`Effects`] |

mod flow;
mod memory;
mod nests;
mod program;
mod values;

pub use flow::{Dominators, FlowGraph, Frequencies, Loop, Loops, reverse_postorder};
pub use memory::{Alias, Aliasing, Location};
pub use program::{CallGraph, Effects, ProgramFacts};
pub use values::{Range, Ranges};

pub(crate) use flow::{Frontiers, ReversedFlow};
pub(crate) use memory::{
    AccessSet, Origin, Origins, Subscripts, constant_offset, is_dereferenceable, starts_object,
};
pub(crate) use nests::{Access, CountedLoop, Dependences, Level, Nests, Order, Scope};
pub(crate) use program::{ArrayClass, ArrayClasses};
pub(crate) use values::{
    Accumulation, CountedExit, Evolution, Inductions, KnownBits, Polynomial, TripCount,
};
