//! The limits on a program's size. Each is at least ten times what the contest's programs reach.

pub use sysyc_middle::ir::MAX_OBJECT_BYTES;

/// The size of a source file. The contest's largest is 2.2 MB, and spans are 32-bit offsets.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// How deep statements, brackets and unary operators may nest, counted together.
///
/// The contest reaches 200 blocks. Every phase recurses on nesting, so this bounds the stack.
pub const MAX_NESTING: usize = 10_000;

/// For how many combinations of shapes one function is compiled.
pub const MAX_INSTANCES: usize = 1000;

/// How many operations on numbers the constant tensor expressions of a program take together.
pub const MAX_CONSTANT_OPERATIONS: u64 = 20_000_000;

/// How many errors, and how many warnings, one run reports: nobody reads further.
pub const MAX_DIAGNOSTICS: usize = 100;

/// Runs one level of a recursion over nested syntax, on a new stack segment if this one is low.
pub fn with_stack<R>(level: impl FnOnce() -> R) -> R {
    const RED_ZONE: usize = 128 << 10;
    const SEGMENT: usize = 4 << 20;
    stacker::maybe_grow(RED_ZONE, SEGMENT, level)
}
