//! Turns a finished module into machine code, with no assembler or linker.
//!
//! `unit` lists the module's instructions and data as an assembler would see them. `text` gives each
//! its place and its bytes, which come from `target::encoding`. From there `object` writes what
//! GNU as would, and `link` makes a program for the simulator, shortened as GNU ld would shorten it.
//! `image` writes that as an executable file.

mod image;
mod link;
mod object;
mod text;
mod unit;

pub use link::{Executable, LinkError};
