//! A failure, and how it is made small: its program, and the list of passes that it needs.
//!
//! An edit is kept if the trial still fails in the same way.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::case::{Case, Naming};
use crate::check::{Symptom, Trial};

/// A program on which a trial fails.
pub(crate) struct Failure<C> {
    pub(crate) case: C,
    pub(crate) trial: Trial,
    pub(crate) symptom: Symptom,
}

impl<C: Case> Failure<C> {
    /// `check` tells how a trial fails on a case, if the case is a fair test and the trial does.
    pub(crate) fn shrink(&mut self, check: &impl Fn(&C, &Trial) -> Option<Symptom>) {
        // If the IR is already wrong, the interpreter shows it sooner and blames the right half.
        if let Trial::Emulate(configuration) = self.trial.clone() {
            self.try_trial(Trial::Interpret(configuration), check);
        }
        self.shrink_passes(check);
        loop {
            let before = self.case.clone();
            self.case.reduce(|case| {
                let symptom = check(case, &self.trial).filter(|it| it.is_like(&self.symptom));
                symptom.map(|it| self.symptom = it).is_some()
            });
            self.shrink_passes(check);
            if self.case == before {
                return;
            }
        }
    }

    /// Drops passes from the last to the first, so the one that stays last is the likely culprit.
    fn shrink_passes(&mut self, check: &impl Fn(&C, &Trial) -> Option<Symptom>) {
        let Trial::Interpret(configuration) = self.trial.clone() else {
            return;
        };
        let mut passes = configuration.pipeline().passes().to_vec();
        for index in (0..passes.len()).rev() {
            let pass = passes.remove(index);
            let shorter = Trial::Interpret(configuration.with_passes(passes.clone()));
            if !self.try_trial(shorter, check) {
                passes.insert(index, pass);
            }
        }
    }

    fn try_trial(&mut self, trial: Trial, check: &impl Fn(&C, &Trial) -> Option<Symptom>) -> bool {
        let symptom = check(&self.case, &trial).filter(|it| it.is_like(&self.symptom));
        symptom
            .map(|it| (self.trial, self.symptom) = (trial, it))
            .is_some()
    }

    /// Writes it as a whole-program test: its source, its input, its right output and any outside module.
    pub(crate) fn save(&self, path: &Path) -> io::Result<()> {
        let subject = self.case.subject().map_err(io::Error::other)?;
        let Naming {
            extension, comment, ..
        } = C::NAMING;
        let source = format!("{comment} Fails {}\n{}", self.trial, self.case.source());
        let output = subject.expected_output();
        let outside = self.case.outside();
        let files = [
            (extension, &*source),
            ("in", self.case.input()),
            ("out", &output),
        ];
        for (extension, text) in files
            .into_iter()
            .chain(outside.as_deref().map(|it| ("outside.ir", it)))
        {
            save_file(&path.with_extension(extension), text.as_bytes())?;
        }
        Ok(())
    }
}

/// Writes a file of a failure in one step.
pub(crate) fn save_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("it is in the folder for failures");
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use sysyc_middle::pass::{InternalError, OptLevel};

    use super::*;
    use crate::check::Configuration;
    use crate::generate::FreeForm;

    #[test]
    fn shrinking_keeps_the_pass_and_the_code_that_the_fault_needs() {
        let crash = |pass| Symptom::Crash(InternalError::new(pass, None, "a fault"));
        // A second fault, which shrinking meets on the way, must not lead it astray.
        let check = |case: &FreeForm, trial: &Trial| {
            case.subject().ok()?;
            let has_pass = trial.to_string().contains("licm");
            let needed = has_pass && case.source().contains("while");
            Some(crash(if needed { "licm" } else { "dce" }))
        };
        let text = "int main() { int n = getint(); putint(n); while (n) n = n / 2; return n; }";
        let configuration = Configuration::at(OptLevel::O2);
        let passes = configuration.pipeline().passes().to_vec();
        let mut failure = Failure {
            case: FreeForm {
                program: crate::syntax::parse(text).unwrap(),
                input: "5".into(),
            },
            trial: Trial::Emulate(configuration.with_passes(passes)),
            symptom: crash("licm"),
        };
        failure.shrink(&check);
        let expected = crate::syntax::parse("int main() { while (0) {} return 0; }");
        assert_eq!(failure.case.program, expected.unwrap());
        let trial = failure.trial.to_string();
        assert!(
            trial.starts_with("interpreted") && trial.ends_with("--passes=licm"),
            "{trial}"
        );
    }
}
