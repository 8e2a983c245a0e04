//! Random programs of tensor operations, each with a twin in plain loops as its oracle.
//!
//! The two are written side by side. The twin is as naive as can be: it copies each operand to a new
//! array at the moment when the language says that it is read. So it checks every fused loop, every
//! result built in place and every temporary that the compiler shares or leaves out.

mod expression;
mod program;

use std::borrow::Cow;
use std::io;

use sysyc_middle::pass::OptLevel;

use crate::case::{Case, Naming};
use crate::check::{Behaviour, Configuration, Subject, Tools, Trial};
use crate::syntax;

/// The same piece of a program, in both forms.
#[derive(Clone, Default, PartialEq)]
struct Twins {
    tensor: String,
    plain: String,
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

/// A program of tensor operations, with its twin.
#[derive(Clone, PartialEq)]
pub(crate) struct TensorProgram {
    /// All that comes before the statements of `main`.
    opening: Twins,
    /// Any of them can be left out.
    statements: Vec<Twins>,
    input: String,
}

impl TensorProgram {
    fn text(&self) -> Twins {
        let mut text = self.opening.clone();
        self.statements.iter().for_each(|it| text.append(it));
        text.push_both("return 0;\n}\n");
        text
    }
}

impl Case for TensorProgram {
    const NAMING: Naming = Naming::sysy("tensors-");

    fn generate(seed: u64) -> Result<Self, String> {
        Ok(program::generate(seed))
    }

    fn source(&self) -> String {
        self.text().tensor
    }

    fn input(&self) -> &str {
        &self.input
    }

    fn twin(&self) -> String {
        self.text().plain
    }

    fn subject(&self) -> Result<Subject<'_>, String> {
        let text = self.text();
        let twin = syntax::parse(&text.plain);
        let subject = twin.and_then(|twin| Subject::new(Cow::Owned(twin), &self.input));
        let mut subject = subject.map_err(|reason| format!("its twin: {reason}"))?;
        subject.replace_source(&text.tensor)?;
        Ok(subject)
    }

    fn trials(seed: u64) -> Vec<Trial> {
        let unoptimised = Trial::Interpret(Configuration::at(OptLevel::O0));
        [vec![unoptimised], Trial::for_seed(seed)].concat()
    }

    fn run_twins(_: &[Self], _: &Tools) -> io::Result<Option<Vec<Behaviour>>> {
        Ok(None)
    }

    fn reduce(&mut self, mut is_interesting: impl FnMut(&Self) -> bool) {
        for at in (0..self.statements.len()).rev() {
            let mut smaller = self.clone();
            smaller.statements.remove(at);
            if is_interesting(&smaller) {
                *self = smaller;
            }
        }
    }
}
