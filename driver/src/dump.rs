//! `--print-before`, `--print-after` and `--print-after-all`: an observer of passes.

use std::fmt::Display;

use sysyc_frontend::Diagnostic;
use sysyc_middle::pass::{Decision, Observer, PassInfo, Report};

use crate::console::Console;

/// The passes around which code is to be shown.
pub(crate) struct DumpRequests {
    pub(crate) before: Vec<&'static str>,
    pub(crate) after: Vec<&'static str>,
    pub(crate) after_all: bool,
}

/// Dumps IR and machine IR alike. The heading is a comment, so a dump of IR is valid input.
pub(crate) struct Dumper<'a> {
    requests: &'a DumpRequests,
    console: &'a Console,
    not_yet_run: Vec<&'static str>,
}

impl<'a> Dumper<'a> {
    pub(crate) fn new(requests: &'a DumpRequests, console: &'a Console) -> Self {
        let mut not_yet_run = [requests.before.as_slice(), &requests.after].concat();
        not_yet_run.sort_unstable();
        not_yet_run.dedup();
        Self {
            requests,
            console,
            not_yet_run,
        }
    }

    /// A warning for each pass that was asked about and never ran.
    pub(crate) fn into_warnings(self) -> impl Iterator<Item = Diagnostic> {
        self.not_yet_run.into_iter().map(|pass| {
            Diagnostic::warning(format!(
                "pass `{pass}` never ran, so there is no dump of it"
            ))
            .help("which passes run depends on `-O`, `--passes` and `--emit`")
        })
    }

    fn dump(&self, when: &str, pass: PassInfo, code: &dyn Display) {
        self.console
            .dump(format_args!("; *** {when} {} ***\n{code}\n", pass.name));
    }
}

impl<Unit: Display> Observer<Unit> for Dumper<'_> {
    fn before(&mut self, pass: PassInfo, unit: &Unit) -> Decision {
        self.not_yet_run.retain(|&name| name != pass.name);
        if self.requests.before.contains(&pass.name) {
            self.dump("before", pass, unit);
        }
        Decision::Run
    }

    fn after(&mut self, pass: PassInfo, unit: &Unit, _: &Report) {
        if self.requests.after_all || self.requests.after.contains(&pass.name) {
            self.dump("after", pass, unit);
        }
    }
}
