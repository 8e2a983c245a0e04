//! The error for a misspelt choice.

use std::fmt;

/// Why a text is not an [`Isa`](crate::Isa), a [`Core`](crate::Core) or an
/// [`Allocator`](crate::Allocator), and what would be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseOptionError(pub(crate) String);

impl fmt::Display for ParseOptionError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for ParseOptionError {}
