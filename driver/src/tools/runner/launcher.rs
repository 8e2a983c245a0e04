//! The choices for running a program.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use sysyc_backend_riscv::Core;

use crate::arguments::{Arguments, Limits, Runner, Running, Settings};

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

    /// Gives a C program the arguments that the user typed. It is named after its first file.
    pub(crate) fn pass_arguments(&mut self, settings: &Settings) {
        if let (Some(first), Some(_)) = (settings.inputs.first(), &settings.c) {
            let name = first.file_stem().unwrap_or_default();
            self.arguments = [&[name.to_owned()], &settings.program_arguments[..]].concat();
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
        if runner != Runner::Simulator && limits.cores.is_some() {
            return Err(Arguments::error("`--cores` needs the runner `sim`"));
        }
        limits.timeout = limits.timeout.or(timeout);
        Ok(Self::new(runner, limits))
    }
}
