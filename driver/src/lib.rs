//! The command line of sysyc, an optimising compiler from SysY to RISC-V.
//!
//! The `sysyc` binary is one call of [`main`]. A program that first adds passes of its own to the
//! [`Registry`] gets the same command line, with those passes in it:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     let registry = sysyc::Registry::default();
//!     sysyc::main(&registry)
//! }
//! ```
//!
//! Inside, `arguments` says what can be typed and `settings` what it means. `compile` runs the
//! phases on the `input` under the observer in `watch`, which feeds the `page`; `toolchain` and
//! `output` deliver the result. `bisect` runs the same phases to find a fault.

mod annotate;
mod arguments;
mod bisect;
mod catalogue;
mod compile;
mod console;
mod diff;
mod failure;
mod input;
mod output;
mod page;
pub mod runtime;
mod settings;
mod toolchain;
mod watch;

use std::process::ExitCode;

pub use sysyc_middle::pass::Registry;

use crate::arguments::{Arguments, Task};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::Destination;
use crate::settings::Settings;
use crate::watch::Schedule;

/// Runs the compiler on this process's arguments, with the passes of `registry`.
///
/// The status is 0 on success, 1 for a faulty program or a file that cannot be read or written, 2
/// for a wrong command line, 3 if `bisect` finds a miscompilation, and 70 for a crash of the
/// compiler. This replaces the panic hook.
pub fn main(registry: &Registry) -> ExitCode {
    let arguments = match Arguments::read(std::env::args_os()) {
        Ok(arguments) => arguments,
        Err(error) => return Failure::Usage(error).report(&Console::default()),
    };
    let console = arguments.console();
    failure::quieten_panics();
    match run(&arguments, registry, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(&console),
    }
}

fn run(arguments: &Arguments, registry: &Registry, console: &Console) -> Result<(), Failure> {
    if let Some(shell) = arguments.completions {
        return Destination::Stdout.write_text(&catalogue::completions(shell, registry));
    }
    if arguments.looking.list_passes {
        return Destination::Stdout.write_text(&catalogue::pass_list(registry));
    }
    let settings = Settings::new(arguments, registry)?;
    if arguments.looking.print_pipeline {
        return Destination::Stdout.write_text(&format!("{}\n", Schedule::new(&settings).rest()));
    }
    match &arguments.task {
        Task::Compile => compile::run(&settings, console),
        Task::Bisect(options) => bisect::run(&settings, options, console),
    }
}
