//! What integers can be.

mod conditions;
mod known_bits;
mod polynomial;
mod range;
mod ranges;

pub use known_bits::KnownBits;
pub use polynomial::{Polynomial, gcd};
pub use range::Range;
pub use ranges::Ranges;
