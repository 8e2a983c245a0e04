//! The one kind of error that reading or verifying IR gives.

use super::Span;
use std::fmt;

/// Why IR text or a module is not well formed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IrError {
    /// Where in the text that was read, if known.
    pub span: Span,
    /// What is wrong.
    pub message: String,
}

impl IrError {
    pub(super) fn new(span: Span, message: impl Into<String>) -> IrError {
        IrError {
            span,
            message: message.into(),
        }
    }
}

impl fmt::Display for IrError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for IrError {}
