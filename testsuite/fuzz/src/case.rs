//! What a campaign needs of each kind of generated program.

use std::io;

use crate::check::{Behaviour, Subject, Tools, Trial};

/// How the files of a failure are written.
pub(crate) struct Naming {
    /// What comes before the seed in their names.
    pub(crate) prefix: &'static str,
    pub(crate) extension: &'static str,
    /// What starts a comment in the source.
    pub(crate) comment: &'static str,
}

impl Naming {
    pub(crate) const fn sysy(prefix: &'static str) -> Self {
        Self {
            prefix,
            extension: "sy",
            comment: "//",
        }
    }
}

/// A generated program with its input.
pub(crate) trait Case: Clone + PartialEq {
    const NAMING: Naming;

    /// The case of this seed. An error is a fault of the generator.
    fn generate(seed: u64) -> Result<Self, String>;

    /// The text that the compiler is given.
    fn source(&self) -> String;

    /// The IR of a module that is linked with it, and that the optimiser never sees.
    fn outside(&self) -> Option<String> {
        None
    }

    fn input(&self) -> &str;

    /// The program that does the same in another way.
    fn twin(&self) -> String;

    /// Runs the reference. The error says why there is nothing to put the trials to.
    fn subject(&self) -> Result<Subject<'_>, String>;

    /// The trials of the compiler for this seed.
    fn trials(seed: u64) -> Vec<Trial>;

    /// What each twin does, unless the twins are the reference themselves.
    fn run_twins(cases: &[Self], tools: &Tools) -> io::Result<Option<Vec<Behaviour>>>;

    /// Tries every way to make it smaller once, and keeps those after which it `is_interesting`.
    fn reduce(&mut self, is_interesting: impl FnMut(&Self) -> bool);
}
