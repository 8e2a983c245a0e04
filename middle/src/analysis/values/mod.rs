//! What integers can be, and how they change from one round of a loop to the next.

mod accumulation;
mod conditions;
mod induction;
mod known_bits;
mod polynomial;
mod range;
mod ranges;
mod trip_count;

pub use range::Range;
pub use ranges::Ranges;

pub(crate) use accumulation::Accumulation;
pub(crate) use induction::{Evolution, Inductions};
pub(crate) use known_bits::KnownBits;
pub(crate) use polynomial::{Polynomial, gcd};
pub(crate) use trip_count::{CountedExit, TripCount};
