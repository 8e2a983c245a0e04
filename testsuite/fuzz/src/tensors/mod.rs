//! Random programs of tensor operations, each with a twin in plain loops as its oracle.
//!
//! The two are written side by side. The twin is as naive as can be: it copies each operand to a new
//! array at the moment when the language says that it is read. So it checks every fused loop, every
//! result built in place and every temporary that the compiler shares or leaves out.

mod expression;
mod program;

use std::path::Path;
use std::{fs, io};

use sysyc_middle::pass::OptLevel;

pub(crate) use self::program::generate;
use crate::check::{Configuration, Coverage, Subject, Tools, Trial};
use crate::syntax;

/// The same piece of a program, in both forms.
#[derive(Clone, Default)]
pub(crate) struct Twins {
    pub(crate) tensor: String,
    pub(crate) plain: String,
}

impl Twins {
    fn push(&mut self, tensor: &str, plain: &str) {
        self.tensor += tensor;
        self.plain += plain;
    }

    fn append(&mut self, other: &Twins) {
        self.push(&other.tensor, &other.plain);
    }

    /// Adds text that differs only in the word `tensor`.
    fn push_both(&mut self, text: &str) {
        self.push(text, &text.replace("tensor ", ""));
    }
}

#[derive(Clone)]
pub(crate) struct Case {
    /// All that comes before the statements of `main`.
    opening: Twins,
    /// Any of them can be left out.
    statements: Vec<Twins>,
    pub(crate) input: String,
}

impl Case {
    pub(crate) fn text(&self) -> Twins {
        let mut text = self.opening.clone();
        self.statements.iter().for_each(|it| text.append(it));
        text.push_both("return 0;\n}\n");
        text
    }

    /// How the first trial that fails does so. `note` hears when each starts and ends.
    pub(crate) fn check(
        &self,
        seed: u64,
        tools: &Tools,
        coverage: &mut Coverage,
        note: impl Fn(Option<&Trial>),
    ) -> io::Result<Option<String>> {
        let text = self.text();
        let twin = syntax::parse(&text.plain).map_err(io::Error::other)?;
        let mut subject = Subject::new(&twin, &self.input)
            .map_err(|it| io::Error::other(format!("the twin of seed {seed}: {it}")))?;
        if let Err(reason) = subject.replace_source(&text.tensor) {
            return Ok(Some(format!("before any pass: {reason}")));
        }
        let unoptimised = Trial::Interpret(Configuration::at(OptLevel::O0));
        for trial in [unoptimised].into_iter().chain(Trial::for_seed(seed)) {
            note(Some(&trial));
            let symptom = subject.check(&trial, tools, coverage);
            note(None);
            if let Some(symptom) = symptom? {
                return Ok(Some(format!("{trial}\n{symptom}")));
            }
        }
        Ok(None)
    }

    /// Drops each statement without which the case still fails.
    pub(crate) fn shrink(
        &mut self,
        mut fails: impl FnMut(&Case) -> io::Result<bool>,
    ) -> io::Result<()> {
        for at in (0..self.statements.len()).rev() {
            let mut smaller = self.clone();
            smaller.statements.remove(at);
            if fails(&smaller)? {
                *self = smaller;
            }
        }
        Ok(())
    }

    /// Writes the case as a whole-program test.
    pub(crate) fn save(&self, path: &Path) -> io::Result<()> {
        let text = self.text();
        let twin = syntax::parse(&text.plain).map_err(io::Error::other)?;
        let subject = Subject::new(&twin, &self.input).map_err(io::Error::other)?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text.tensor)?;
        fs::write(path.with_extension("in"), &self.input)?;
        fs::write(path.with_extension("out"), subject.expected_output())
    }
}
