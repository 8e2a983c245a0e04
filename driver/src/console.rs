//! Standard error: diagnostics and dumps.
//!
//! A failure to write there is ignored, since it could not be reported.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use clap::ColorChoice;
use sysyc_frontend::{Diagnostic, Renderer, Severity, Source};

/// What becomes of warnings.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum WarningPolicy {
    #[default]
    Show,
    Hide,
    /// They are errors.
    Refuse,
}

#[derive(Default)]
pub(crate) struct Console {
    color: bool,
    warnings: WarningPolicy,
}

impl Console {
    pub(crate) fn new(color: ColorChoice, warnings: WarningPolicy) -> Self {
        let color = match color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                io::stderr().is_terminal()
                    && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
            }
        };
        Self { color, warnings }
    }

    /// Shows diagnostics about `source`, and tells whether any of them is an error.
    pub(crate) fn report(
        &self,
        source: Option<&Source>,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
    ) -> bool {
        let renderer = Renderer::new(source, self.color);
        let mut stderr = BufWriter::new(io::stderr().lock());
        let mut has_error = false;
        for mut diagnostic in diagnostics {
            match (diagnostic.severity, self.warnings) {
                (Severity::Warning, WarningPolicy::Hide) => continue,
                (Severity::Warning, WarningPolicy::Refuse) => {
                    diagnostic.severity = Severity::Error;
                    diagnostic.message += " [-Werror]";
                }
                _ => {}
            }
            has_error |= diagnostic.severity == Severity::Error;
            let _ = renderer.render(&diagnostic, &mut stderr);
        }
        has_error
    }

    pub(crate) fn dump(&self, text: impl Display) {
        let _ = write!(BufWriter::new(io::stderr().lock()), "{text}");
    }
}
