//! The command line of a course's grader.
//!
//! Its flags are replaced by ours before clap reads the words, and its operands are sorted afterwards.
//! A command such as `test` has our own command line, whatever the course.

use std::ffi::OsString;

use clap::CommandFactory;

use super::{Arguments, Task};
use crate::course::{Course, Flag, Form};

/// `words`, with the flags of the course that they name in our spelling.
pub(super) fn respell(words: &[OsString]) -> Result<Vec<OsString>, clap::Error> {
    let (options, operands) = words.split_at(
        words
            .iter()
            .position(|it| it == "--")
            .unwrap_or(words.len()),
    );
    let is_command = |word| Arguments::command().find_subcommand(word).is_some();
    let Some(course) = named_in(options).filter(|_| !words.get(1).is_some_and(is_command)) else {
        return Ok(words.to_vec());
    };
    let mut respelled = Vec::new();
    for word in options {
        match course.flags.iter().find(|(flag, _)| word == flag) {
            None => respelled.push(word.clone()),
            Some((_, Flag::Means(ours))) => respelled.extend(ours.iter().map(OsString::from)),
            Some((flag, Flag::Private)) => {
                return Err(Arguments::error(format!(
                    "`{flag}` asks for a format of the course of {}, which sysyc does not write; `--emit` has ours",
                    course.university
                )));
            }
        }
    }
    Ok([&respelled, operands].concat())
}

fn named_in(options: &[OsString]) -> Option<&'static Course> {
    let name = (1..options.len()).rev().find_map(|at| {
        let word = options[at].to_str()?;
        word.strip_prefix("--course=")
            .or((options[at - 1] == "--course").then_some(word))
    });
    Course::named(name?)
}

impl Arguments {
    /// Takes a second operand as the output, if the grader names it so. With no word on the output, it only checks.
    pub(super) fn adopt_operands(&mut self) {
        let has_operands = self
            .shared
            .course
            .is_some_and(|it| it.form == Form::Operands);
        let output = &mut self.output;
        if !has_operands || !matches!(self.task, Task::Compile) || output.path.is_some() {
            return;
        }
        output.path = (!self.more_files.is_empty()).then(|| self.more_files.remove(0));
        self.only_checks = output.path.is_none()
            && output.emit.is_none()
            && !output.assembly_file
            && !output.object_file;
    }
}
