//! How a run ended.

use std::time::Duration;

use sysyc_frontend::{Code, Diagnostic, Source};
use sysyc_middle::ir::Span;
use sysyc_simulator::Counts;

/// The most calls shown on the way to a fault.
pub(super) const MAX_CALLERS: usize = 8;

/// A run that came to the program's exit.
#[derive(Default)]
pub(crate) struct Finished {
    pub(crate) status: u8,
    /// What it wrote, unless its streams were inherited.
    pub(crate) output: Vec<u8>,
    pub(crate) errors: Vec<u8>,
    pub(crate) elapsed: Duration,
    /// Zero unless it was timed on a core.
    pub(crate) counts: Counts,
    pub(crate) profile: Vec<(u64, Counts)>,
}

/// Why a run did not come to the program's exit.
pub(crate) struct Stopped {
    pub(super) message: String,
    /// The place, and then the calls that led there, as far as they are known.
    pub(super) spans: Vec<Span>,
    /// Whether the simulator stopped it at the limit on steps.
    pub(crate) is_out_of_steps: bool,
}

impl From<String> for Stopped {
    fn from(message: String) -> Self {
        Self {
            message,
            spans: Vec::new(),
            is_out_of_steps: false,
        }
    }
}

impl Stopped {
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        let labels = std::iter::once("here").chain(["within this call"; MAX_CALLERS]);
        let places = self.spans.iter().zip(labels);
        places.fold(
            Diagnostic::new(Code::Stopped, &self.message),
            |it, (&span, label)| it.label(span, label),
        )
    }

    /// All of it on one line.
    pub(crate) fn summary(&self, source: Option<&Source>) -> String {
        match source.zip(self.spans.first()) {
            Some((source, span)) => {
                format!("{}, at {}", self.message, source.describe_line(span.start))
            }
            None => self.message.clone(),
        }
    }
}

/// A compiler's answer that a program is faulty.
pub(crate) struct Refusal {
    pub(crate) status: u8,
    /// In one line.
    pub(crate) reason: String,
}
