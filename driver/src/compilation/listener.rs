//! What a compilation tells its caller: messages as it goes, and why it stopped.

use std::fmt::Display;

use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::pass::InternalError;

use super::remarks::WordedRemark;

/// Takes the messages of a compilation.
pub(crate) trait Listener {
    /// Takes diagnostics, whose spans lie in `source`, and tells whether they refuse the program.
    fn diagnostics(&self, source: Option<&Source>, diagnostics: Vec<Diagnostic>) -> bool;

    fn remarks(&self, _source: &Source, _remarks: &[&WordedRemark]) {}

    /// Takes code, a diff or a table that an option asked to see.
    fn show(&self, _text: &dyn Display) {}

    /// Whether diffs should be coloured.
    fn shows_colors(&self) -> bool {
        false
    }
}

/// Why a compilation has no result.
pub(crate) enum Halt {
    /// The listener has been told what is wrong.
    Refused,
    /// The options do not suit the program.
    Unsuited(Diagnostic),
    /// The compiler is at fault.
    Internal(InternalError),
}

impl From<InternalError> for Halt {
    fn from(error: InternalError) -> Self {
        Self::Internal(error)
    }
}
