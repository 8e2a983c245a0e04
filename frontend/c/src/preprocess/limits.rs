//! The limits on includes and macros, which keep a small file from taking unbounded time or memory.
//!
//! The text of a unit, with all that it includes, has the limit of any source.

/// How deep `#include` may nest. It is gcc's limit.
pub const MAX_INCLUDE_DEPTH: usize = 200;

/// How many times one unit may open a file. A header that its guard skips is not opened.
pub const MAX_INCLUDES: usize = 50_000;

/// How deep uses of macros may nest in each other's arguments, and operators in an `#if`.
pub const MAX_NESTING: usize = 1000;

/// How many tokens the macros of one unit may take as arguments and give as replacements. A token
/// that `#` or `##` makes counts once for each of its bytes.
pub const MAX_EXPANDED_TOKENS: usize = 10_000_000;

pub(super) use sysyc_frontend::limits::with_stack;
