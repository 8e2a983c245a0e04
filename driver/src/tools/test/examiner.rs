//! Holds one case to what it expects: an output, a refusal, or only to be accepted.

use crate::console::Console;
use crate::tools::runner::{Compiler, Launcher, Refusal};
use crate::tools::suite::{Case, Expectation, build, judge, launch};

/// What to do with a case that states nothing.
#[derive(Clone, Copy)]
pub(super) enum Unstated {
    Fail,
    /// It passes if the compiler accepts it.
    Accept,
    /// What it does becomes its expected output.
    Bless,
}

#[derive(PartialEq, Eq)]
pub(super) enum Success {
    Passed,
    Blessed,
}

pub(super) struct Examiner<'a> {
    pub(super) compiler: &'a Compiler,
    pub(super) launcher: &'a Launcher,
    pub(super) console: &'a Console,
    pub(super) unstated: Unstated,
}

impl Examiner<'_> {
    /// The error says in one line why the case fails.
    pub(super) fn examine(&self, case: &Case) -> Result<Success, String> {
        let Self {
            compiler,
            launcher,
            console,
            unstated,
        } = *self;
        let built = || build(case, compiler, launcher, console);
        let refusal = || compiler.refusal(case.source(), launcher.limits.timeout, console);
        match (case.expectation()?, unstated) {
            (Expectation::Refusal(wanted), _) => match (refusal()?, wanted) {
                (None, _) => Err(
                    "by its first comment the program must be refused, but is accepted".to_owned(),
                ),
                (Some(Refusal { status, reason }), Some(wanted)) if status != wanted => Err(
                    format!("it must be refused with status {wanted}, not {status}: {reason}"),
                ),
                (Some(_), _) => Ok(Success::Passed),
            },
            (Expectation::Unstated, Unstated::Accept) => {
                refusal()?.map_or(Ok(Success::Passed), |it| Err(it.reason))
            }
            (Expectation::Unstated, Unstated::Bless) => {
                let finished = launch(case, &built()?, launcher)?;
                case.bless(&finished.output, finished.status)
                    .map(|()| Success::Blessed)
            }
            _ => judge(case, &built()?, launcher).map(|_| Success::Passed),
        }
    }
}
