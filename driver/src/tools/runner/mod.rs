//! Builds a program and runs it, for `run`, `test`, `bench` and `profile` alike.
//!
//! A [`Compiler`] turns a source file into the [`Built`] form that the chosen runner takes. A
//! [`Launcher`] then runs that: in this process (`inside`), or as another (`process`).

mod build;
mod inside;
mod launcher;
mod outcome;
mod process;
mod rival;
mod spans;

pub(crate) use self::build::{Built, Code, Compiler};
pub(crate) use self::launcher::Launcher;
pub(crate) use self::outcome::{Finished, Refusal, Stopped};
use crate::runtime::{Runtime, Streams};

impl Launcher {
    /// Runs `program` on `input` and keeps its output; or with no input, on this process's streams.
    pub(crate) fn run(&self, program: &Built, input: Option<&[u8]>) -> Result<Finished, Stopped> {
        if let Code::File(executable) = &program.code {
            return process::run_executable(self, executable, input);
        }
        let streams = input.map_or_else(Streams::inherited, |it| Streams::in_memory(Some(it)));
        self.run_inside(program, &mut Runtime::on(streams))
    }
}
