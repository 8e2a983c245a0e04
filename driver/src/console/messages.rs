//! Standard error: diagnostics, remarks and dumps.
//!
//! A failure to write there is ignored, since it could not be reported.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::OnceLock;

use clap::{ColorChoice, ValueEnum};
use serde_json::{Value, json};
use sysyc_frontend::{Code, Diagnostic, Renderer, Severity, Source};

use crate::compilation::{Listener, WordedRemark};
use crate::course::Course;

/// What becomes of warnings.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum WarningPolicy {
    #[default]
    Show,
    Hide,
    /// They are errors.
    Refuse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum MessageFormat {
    #[default]
    Human,
    Json,
}

#[derive(Default)]
pub(crate) struct Console {
    pub(crate) color: ColorChoice,
    pub(crate) warnings: WarningPolicy,
    pub(crate) format: MessageFormat,
    /// If present, nothing is shown, and the first error is kept here as one line.
    pub(crate) kept: Option<OnceLock<String>>,
    pub(crate) course: Option<&'static Course>,
    /// The course's exit status for the errors that were reported.
    pub(crate) course_status: OnceLock<u8>,
}

impl Console {
    /// A console for one of many cases.
    pub(crate) fn keeping_errors(&self) -> Self {
        let kept = Some(OnceLock::new());
        Self {
            kept,
            ..self.showing()
        }
    }

    /// A console like this one that shows everything, and has been told nothing yet.
    pub(crate) fn showing(&self) -> Self {
        Self {
            kept: None,
            course_status: OnceLock::new(),
            ..*self
        }
    }

    pub(crate) fn first_error(self) -> Option<String> {
        self.kept?.into_inner()
    }

    pub(crate) fn colors(&self, stream: impl IsTerminal) -> bool {
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty())
            }
        }
    }

    /// Shows diagnostics about `source`, and tells whether any of them is an error.
    pub(crate) fn report(
        &self,
        source: Option<&Source>,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
    ) -> bool {
        let renderer = Renderer::new(source, self.colors(io::stderr()));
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
            if let Some(kept) = &self.kept {
                if has_error {
                    kept.get_or_init(|| one_line(&diagnostic, source));
                }
                continue;
            }
            let _ = match self.format {
                MessageFormat::Human => renderer.render(&diagnostic, &mut stderr),
                MessageFormat::Json => writeln!(stderr, "{}", to_json(&diagnostic, source)),
            };
        }
        has_error
    }

    /// Passes on what another program wrote to its standard error.
    pub(crate) fn relay(&self, text: &str) {
        if let Some(kept) = &self.kept {
            let is_error = |line: &&str| line.contains("rror") || line.contains("undefined");
            if let Some(line) = text.lines().find(is_error) {
                kept.get_or_init(|| line.to_owned());
            }
            return;
        }
        if self.format == MessageFormat::Human || text.is_empty() {
            return self.dump(text);
        }
        let warning = Diagnostic::warning(text.trim_end());
        self.dump(format_args!("{}\n", to_json(&warning, None)));
    }

    fn dump(&self, text: impl Display) {
        let _ = write!(BufWriter::new(io::stderr().lock()), "{text}");
    }
}

impl Listener for Console {
    fn diagnostics(&self, source: Option<&Source>, diagnostics: Vec<Diagnostic>) -> bool {
        if let Some(status) = self
            .course
            .zip(source)
            .and_then(|(course, source)| course.status(source, &diagnostics))
        {
            self.course_status.get_or_init(|| status);
        }
        self.report(source, diagnostics)
    }

    fn remarks(&self, source: &Source, remarks: &[&WordedRemark]) {
        if self.format == MessageFormat::Human {
            let tagged = remarks.iter().map(|remark| {
                let mut diagnostic = remark.diagnostic();
                diagnostic.message += &format!(" [{}]", remark.run);
                diagnostic
            });
            self.report(Some(source), tagged);
            return;
        }
        for remark in remarks {
            let mut object = to_json(&remark.diagnostic(), Some(source));
            object["kind"] = remark.kind().into();
            object["pass"] = remark.run.to_string().into();
            object["function"] = remark.remark.function.as_str().into();
            self.dump(format_args!("{object}\n"));
        }
    }

    fn show(&self, text: &dyn Display) {
        self.dump(text);
    }

    fn shows_colors(&self) -> bool {
        self.colors(io::stderr())
    }
}

fn one_line(diagnostic: &Diagnostic, source: Option<&Source>) -> String {
    match source.zip(diagnostic.span()) {
        Some((source, span)) => format!(
            "error at {}: {}",
            source.describe_line(span.start),
            diagnostic.message
        ),
        None => format!("error: {}", diagnostic.message),
    }
}

fn to_json(diagnostic: &Diagnostic, source: Option<&Source>) -> Value {
    let labels = source.into_iter().flat_map(|source| {
        let place = |offset| {
            let position = source.position(offset);
            json!({ "line": position.line, "column": position.column })
        };
        diagnostic.labels.iter().map(move |label| {
            let (start, end) = (place(label.span.start), place(label.span.end));
            let file = &source.origin(label.span.start).file;
            json!({ "file": file, "start": start, "end": end, "message": label.message })
        })
    });
    json!({
        "severity": diagnostic.severity.to_string(),
        "code": diagnostic.code.map(Code::name),
        "message": diagnostic.message,
        "labels": labels.collect::<Vec<_>>(),
        "help": diagnostic.help,
    })
}
