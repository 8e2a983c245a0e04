//! Messages about a program, as plain data. [`Renderer`](crate::Renderer) turns them into text.

use std::fmt;

use sysyc_middle::ir::Span;

use crate::code::Code;
use crate::limits::MAX_DIAGNOSTICS;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program is compiled, but probably does not mean what it says.
    Warning,
    /// Nothing is wrong: the compiler tells what it decided.
    Remark,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        })
    }
}

/// A note on one stretch of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// Where it points.
    pub span: Span,
    /// What it says.
    pub message: String,
}

/// One error, warning or remark.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// Its kind. A remark has none, nor has a line about the other messages or about a crash.
    pub code: Option<Code>,
    /// What is wrong, in one line.
    pub message: String,
    /// The first label is the place of the fault, and the others give context.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error or a warning of this kind, with no place yet.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let plain = match code.is_warning() {
            true => Self::warning(message),
            false => Self::error(message),
        };
        plain.or_code(code)
    }

    /// Gives it a kind, unless it has one.
    #[must_use]
    pub fn or_code(mut self, code: Code) -> Self {
        self.code.get_or_insert(code);
        self
    }

    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: None,
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(message)
        }
    }

    /// A remark with no place yet.
    pub fn remark(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Remark,
            ..Self::error(message)
        }
    }

    /// Adds a label.
    #[must_use]
    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label {
            span,
            message: message.into(),
        });
        self
    }

    /// Sets the help.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The place of the fault, if it has one.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }
}

/// Collects the diagnostics of one file, up to [`MAX_DIAGNOSTICS`] of each severity.
#[derive(Debug, Default)]
pub struct Diagnostics {
    kept: Vec<Diagnostic>,
    conclusion: Option<Diagnostic>,
    errors: usize,
    warnings: usize,
    pedantic: bool,
}

impl Diagnostics {
    /// An empty collection. If `pedantic`, what goes beyond the SysY2022 specification is an error.
    pub fn new(pedantic: bool) -> Self {
        Self {
            pedantic,
            ..Self::default()
        }
    }

    /// Whether any error was reported.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// The diagnostics in source order, then a line for each severity that overflowed.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.kept
            .sort_by_key(|diagnostic| diagnostic.span().map(|span| span.start));
        // The parser may read a token twice when it backtracks.
        self.kept.dedup();
        if self.warnings > MAX_DIAGNOSTICS {
            let message = format!("only {MAX_DIAGNOSTICS} warnings are shown");
            self.kept.push(Diagnostic::warning(message));
        }
        if self.errors > MAX_DIAGNOSTICS {
            self.kept.push(Diagnostic::error(format!(
                "only {MAX_DIAGNOSTICS} errors are shown"
            )));
        }
        self.kept.extend(self.conclusion);
        self.kept
    }

    /// Sets what is said after all the others, however many they are.
    pub fn conclude(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error && self.errors == 0);
        self.conclusion = Some(diagnostic);
    }

    /// Those that are kept, in the order in which they were reported.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.kept.iter()
    }

    /// Adds a diagnostic. A warning that repeats an earlier one is dropped.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        // A function is checked again for each shape of its tensors.
        if diagnostic.severity == Severity::Warning && self.kept.contains(&diagnostic) {
            return;
        }
        let count = match diagnostic.severity {
            Severity::Error => &mut self.errors,
            Severity::Warning | Severity::Remark => &mut self.warnings,
        };
        *count += 1;
        if *count <= MAX_DIAGNOSTICS {
            self.kept.push(diagnostic);
        }
    }

    /// How many errors were reported so far.
    pub(crate) fn error_count(&self) -> usize {
        self.errors
    }

    /// Adds a label to the errors after the first `count`, unless they have many already.
    pub(crate) fn label_errors_after(&mut self, count: usize, span: Span, message: &str) {
        const MANY_LABELS: usize = 5;
        let errors = (self.kept.iter_mut()).filter(|it| it.severity == Severity::Error);
        for error in errors
            .skip(count)
            .filter(|it| it.labels.len() < MANY_LABELS)
        {
            let message = message.to_owned();
            error.labels.push(Label { span, message });
        }
    }

    /// Notes a use of something that we accept and the specification does not.
    pub(crate) fn extension(&mut self, span: Span, what: impl std::fmt::Display) {
        if self.pedantic {
            let message = format!("SysY2022 does not allow {what}");
            self.report(
                Diagnostic::new(Code::Pedantic, message).label(span, "refused by `--pedantic`"),
            );
        }
    }

    /// Whether further errors would not be shown, so that costly ones need not be worked out.
    pub(crate) fn is_full(&self) -> bool {
        self.errors > MAX_DIAGNOSTICS
    }
}
