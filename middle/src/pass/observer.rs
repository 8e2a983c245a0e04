//! Watching passes run: the one step that supplies printing, timing, remarks and skipping.
//!
//! The middle end and a back end both run each pass through [`run_observed`], so one observer
//! serves IR and machine code alike.

use crate::ir::Span;
use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

/// Sees a `Unit` of code, such as a module, before and after each pass. `()` sees nothing.
pub trait Observer<Unit> {
    /// Whether the remarks of `pass` are worth the time that wording them takes.
    fn wants_remarks(&self, _pass: &str) -> bool {
        false
    }

    /// Whether it reads [`Report::changed`], which a back end takes time to find out.
    fn wants_changes(&self) -> bool {
        true
    }

    /// Called before a pass. One that is not `optional` runs whatever the answer.
    fn before(&mut self, _pass: PassInfo, _unit: &Unit) -> Decision {
        Decision::Run
    }

    /// Called after a pass that ran, before its result is verified.
    fn after(&mut self, _pass: PassInfo, _unit: &Unit, _report: &Report) {}
}

impl<Unit> Observer<Unit> for () {
    fn wants_changes(&self) -> bool {
        false
    }
}

/// What users are told of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassInfo {
    /// Its name on the command line.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// Whether compilation still works without it.
    pub optional: bool,
}

impl PassInfo {
    /// Describes an optimisation.
    pub const fn optional(name: &'static str, summary: &'static str) -> PassInfo {
        PassInfo {
            name,
            summary,
            optional: true,
        }
    }

    /// Describes a step that cannot be left out.
    pub const fn required(name: &'static str, summary: &'static str) -> PassInfo {
        PassInfo {
            name,
            summary,
            optional: false,
        }
    }
}

/// Whether a pass is to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// Run it.
    Run,
    /// Leave it out.
    Skip,
}

/// Whether a remark tells of something done or of something left undone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RemarkKind {
    /// The pass changed this code.
    Applied,
    /// The pass considered this code and left it.
    Missed,
}

/// A decision of a pass, for the author of the program to read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Done or left undone.
    pub kind: RemarkKind,
    /// The name of the function that holds the code.
    pub function: String,
    /// The code in question.
    pub span: Span,
    /// What happened, and why.
    pub message: String,
    /// The code that the message's last words point at, as in "the trip count depends on".
    pub cause: Option<Span>,
}

/// What one run of a pass did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Whether it edited anything, if the observer wanted to know.
    pub changed: bool,
    /// How long it took.
    pub elapsed: Duration,
    /// Its decisions, if the observer wanted them.
    pub remarks: Vec<Remark>,
    /// How often it did each thing that it counts.
    pub counts: Vec<(&'static str, u64)>,
    wants_remarks: bool,
}

impl Report {
    /// An empty report that wants what this one does.
    pub(super) fn blank(&self) -> Report {
        Report {
            wants_remarks: self.wants_remarks,
            ..Report::default()
        }
    }

    /// Adds the remarks and the counts of `later`.
    pub(super) fn append(&mut self, later: Report) {
        self.remarks.extend(later.remarks);
        for (what, amount) in later.counts {
            self.count(what, amount as usize);
        }
    }

    /// Records a decision about `span` in `function`, if remarks are wanted.
    pub fn remark(
        &mut self,
        kind: RemarkKind,
        function: &str,
        span: Span,
        message: impl Display,
    ) -> Option<&mut Remark> {
        if !self.wants_remarks {
            return None;
        }
        self.remarks.push(Remark {
            kind,
            function: function.to_string(),
            span,
            message: message.to_string(),
            cause: None,
        });
        self.remarks.last_mut()
    }

    /// Adds `amount` to the statistic `what`, such as "loads removed".
    pub fn count(&mut self, what: &'static str, amount: usize) {
        match self.counts.iter_mut().find(|(name, _)| *name == what) {
            Some((_, total)) => *total += amount as u64,
            None if amount > 0 => self.counts.push((what, amount as u64)),
            None => {}
        }
    }
}

/// A fault of the compiler, not of the program: a pass panicked or left ill-formed code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InternalError {
    /// The pass at fault.
    pub pass: &'static str,
    /// The function that it was working on, if it works on one at a time.
    pub function: Option<String>,
    /// What went wrong.
    pub message: String,
}

impl InternalError {
    /// Blames `pass`.
    pub fn new(pass: &'static str, function: Option<&str>, message: impl Display) -> InternalError {
        InternalError {
            pass,
            function: function.map(str::to_string),
            message: message.to_string(),
        }
    }
}

impl Display for InternalError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "pass `{}` failed", self.pass)?;
        if let Some(function) = &self.function {
            write!(out, " on function `{function}`")?;
        }
        write!(out, ": {}", self.message)
    }
}

impl std::error::Error for InternalError {}

/// Runs `work`, and blames a panic in it on `pass` and `function`.
pub fn guard<T>(
    pass: &'static str,
    function: Option<&str>,
    work: impl FnOnce() -> T,
) -> Result<T, InternalError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        InternalError::new(pass, function, message.unwrap_or("it panicked"))
    })
}

/// Runs one pass over `unit` under the eyes of `observer`. `work` sets [`Report::changed`].
pub fn run_observed<Unit>(
    observer: &mut dyn Observer<Unit>,
    pass: PassInfo,
    unit: &mut Unit,
    work: impl FnOnce(&mut Unit, &mut Report) -> Result<(), InternalError>,
) -> Result<(), InternalError> {
    if observer.before(pass, unit) == Decision::Skip && pass.optional {
        return Ok(());
    }
    let mut report = Report {
        wants_remarks: observer.wants_remarks(pass.name),
        ..Report::default()
    };
    let start = Instant::now();
    work(unit, &mut report)?;
    report.elapsed = start.elapsed();
    observer.after(pass, unit, &report);
    Ok(())
}
