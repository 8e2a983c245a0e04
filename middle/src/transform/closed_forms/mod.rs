//! Passes that prove what a whole loop or recursion computes, and compute that directly.
//!
//! A proof often holds only for some inputs, such as those that are not negative. The loop then
//! stays, behind a test, for the others.

pub(crate) mod bit_counts;
pub(crate) mod bits;
mod bypass;
mod congruence;
pub(crate) mod modular_product;
pub(crate) mod recurrences;
