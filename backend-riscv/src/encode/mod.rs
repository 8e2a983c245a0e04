//! Turns a finished module into machine code, with no assembler or linker.
//!
//! `unit` lists the module's instructions and data as an assembler would see them. `text` gives each
//! its place and its bytes, which come from `word` and `compress`. From there `object` writes what
//! GNU as would, and `link` makes a program for the simulator, shortened as GNU ld would shorten it.

mod compress;
mod link;
mod object;
mod text;
mod unit;
mod word;

pub(crate) use compress::compress;
pub use link::{Executable, LinkError};
