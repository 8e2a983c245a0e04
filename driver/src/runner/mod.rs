//! Builds a program and runs it, for `run`, `test`, `bench` and `profile` alike.
//!
//! A [`Compiler`] turns a source file into the [`Built`] form that the chosen [`Runner`] takes. A
//! [`Launcher`] then runs that: in this process (`inside`), or as another (`process`).

mod build;
mod inside;
mod process;
mod rival;

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use sysyc_backend_riscv::Core;
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::Span;
use sysyc_simulator::Counts;

pub(crate) use self::build::{Built, Code, Compiler};
use crate::arguments::{Arguments, Limits, Running};
use crate::runtime::{Runtime, Streams};

/// In a runner's command, this stands for the path of the executable.
const EXECUTABLE: &str = "{exe}";
/// The most calls shown on the way to a fault.
const MAX_CALLERS: usize = 8;

/// What runs a program. It parses from what `--runner` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Runner {
    Simulator,
    Interpreter,
    Qemu,
    Native,
    /// The words of a command.
    Command(Vec<String>),
}

impl FromStr for Runner {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text {
            "sim" => Self::Simulator,
            "interp" => Self::Interpreter,
            "qemu" => Self::Qemu,
            "native" => Self::Native,
            _ if text.contains(EXECUTABLE) => {
                Self::Command(shlex::split(text).ok_or("a quotation is not closed")?)
            }
            _ => {
                return Err(
                    "expected `sim`, `interp`, `qemu`, `native`, or a command with `{exe}` in it",
                );
            }
        })
    }
}

impl Runner {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Simulator => "sim",
            Self::Interpreter => "interp",
            Self::Qemu => "qemu",
            Self::Native => "native",
            Self::Command(_) => "command",
        }
    }
}

/// How programs are run.
#[derive(Clone)]
pub(crate) struct Launcher {
    pub(crate) runner: Runner,
    pub(crate) limits: Limits,
    /// The core that the simulator times them on.
    pub(crate) core: Option<Core>,
    /// Whether it also times constructors, destructors and the C library between them and `main`.
    pub(crate) counts_startup: bool,
    /// Whether the simulator keeps counts for each instruction.
    pub(crate) is_profiled: bool,
    /// Whether the interpreter stops at what is merely suspect.
    pub(crate) is_checked: bool,
    /// The program's `argv`, its name first, or nothing.
    pub(crate) arguments: Vec<OsString>,
    /// Where the simulator lets it open files.
    pub(crate) folders: Vec<PathBuf>,
}

/// A run that came to the program's exit.
#[derive(Default)]
pub(crate) struct Finished {
    pub(crate) status: u8,
    /// What it wrote, unless its streams were inherited.
    pub(crate) output: Vec<u8>,
    pub(crate) errors: Vec<u8>,
    pub(crate) elapsed: Duration,
    /// Zero unless it was timed on a core.
    pub(crate) counts: Counts,
    pub(crate) profile: Vec<(u64, Counts)>,
}

/// Why a run did not come to the program's exit.
pub(crate) struct Stopped {
    message: String,
    /// The place, and then the calls that led there, as far as they are known.
    spans: Vec<Span>,
}

impl Launcher {
    pub(crate) fn new(runner: Runner, limits: Limits) -> Self {
        Self {
            runner,
            limits,
            core: None,
            counts_startup: false,
            is_profiled: false,
            is_checked: false,
            arguments: Vec::new(),
            folders: Vec::new(),
        }
    }

    /// The launcher that the user asked for, with `timeout` unless they gave one.
    pub(crate) fn chosen(
        running: &Running,
        timeout: Option<Duration>,
    ) -> Result<Self, clap::Error> {
        let (runner, mut limits) = (running.runner.clone(), running.limits);
        let is_inside = matches!(runner, Runner::Simulator | Runner::Interpreter);
        if !is_inside && (limits.max_steps.is_some() || limits.max_memory.is_some()) {
            return Err(Arguments::error(
                "`--max-steps` and `--max-memory` need the runner `sim` or `interp`",
            ));
        }
        limits.timeout = limits.timeout.or(timeout);
        Ok(Self::new(runner, limits))
    }

    /// Runs `program` on `input` and keeps its output; or with no input, on this process's streams.
    pub(crate) fn run(&self, program: &Built, input: Option<&[u8]>) -> Result<Finished, Stopped> {
        if let Code::File(executable) = &program.code {
            return process::run_executable(self, executable, input);
        }
        let streams = input.map_or_else(Streams::inherited, |it| Streams::in_memory(Some(it)));
        self.run_inside(program, &mut Runtime::on(streams))
    }
}

impl From<String> for Stopped {
    fn from(message: String) -> Self {
        let spans = Vec::new();
        Self { message, spans }
    }
}

impl Stopped {
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        let labels = std::iter::once("here").chain(["within this call"; MAX_CALLERS]);
        let places = self.spans.iter().zip(labels);
        places.fold(Diagnostic::error(&self.message), |it, (&span, label)| {
            it.label(span, label)
        })
    }

    /// All of it on one line.
    pub(crate) fn summary(&self, source: Option<&Source>) -> String {
        match source.zip(self.spans.first()) {
            Some((source, span)) => {
                format!("{}, at line {}", self.message, source.line(span.start))
            }
            None => self.message.clone(),
        }
    }
}
