//! The names of the runs of passes, such as `cse#2`.

use std::fmt::{self, Display};

use sysyc_middle::pass::PassInfo;

/// One run of a pass. It prints as `cse#2`, or as `mem2reg` if the pass runs only once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PassRun {
    pub(crate) pass: PassInfo,
    /// Counts the runs of this pass, from 1.
    pub(super) number: usize,
    pub(super) is_only_run: bool,
    /// Counts the runs of all optional passes, from 1, as `--opt-bisect-limit` does.
    pub(crate) position: usize,
}

impl PassRun {
    pub(crate) fn is_among(&self, selectors: &[Selector]) -> bool {
        selectors.iter().any(|selector| match *selector {
            Selector::Every => true,
            Selector::Pass(name) => name == self.pass.name,
            Selector::Run(name, number) => (name, number) == (self.pass.name, self.number),
        })
    }
}

impl Display for PassRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_only_run {
            true => Selector::Pass(self.pass.name).fmt(out),
            false => Selector::Run(self.pass.name, self.number).fmt(out),
        }
    }
}

/// The runs that the user means by `all`, `cse` or `cse#2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Selector {
    Every,
    Pass(&'static str),
    Run(&'static str, usize),
}

impl Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Every => out.write_str("all"),
            Self::Pass(name) => out.write_str(name),
            Self::Run(name, number) => write!(out, "{name}#{number}"),
        }
    }
}
