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
//! Inside, `arguments` says what can be typed, `settings` what it means, and `files` whether it would
//! lose a file. `compile` runs the phases on the `input` under the observer in `watch`, which feeds
//! the `page`; `toolchain` and `output` deliver the result. `bisect` runs the same phases to find a
//! fault. `runner` builds a program and runs it, for `run` and `profile` once, and for `suite` and
//! `bench` case after case.

mod annotate;
mod arguments;
mod bench;
mod bisect;
mod catalogue;
mod compile;
mod console;
mod diff;
mod encoding;
mod failure;
mod files;
mod input;
mod outline;
mod output;
mod page;
mod profile;
mod run;
mod runner;
pub mod runtime;
mod settings;
mod stored;
mod suite;
mod table;
mod toolchain;
mod watch;

use std::process::ExitCode;

pub use sysyc_middle::pass::Registry;

pub use crate::suite::Case;

use crate::arguments::{Arguments, Task};
use crate::console::Console;
use crate::failure::Failure;
use crate::output::Destination;
use crate::settings::Settings;
use crate::watch::Schedule;

/// Runs the compiler on this process's arguments, with the passes of `registry`.
///
/// The status is 0 on success, 1 for a faulty program or a file that cannot be read or written, 2
/// for a wrong command line, 3 if `bisect` finds a miscompilation, 4 if `bench` finds a regression,
/// 70 for a crash of the compiler, and 125 if a program is stopped. `run` passes on the program's
/// own status. This replaces the panic hook.
pub fn main(registry: &Registry) -> ExitCode {
    let arguments = match Arguments::read(std::env::args_os()) {
        Ok(arguments) => arguments,
        Err(error) => return Failure::Usage(error).report(&Console::default()),
    };
    let console = arguments.shared.messages.console();
    failure::quieten_panics();
    match run(&arguments, registry, &console) {
        Ok(status) => ExitCode::from(status),
        Err(failure) => failure.report(&console),
    }
}

fn run(arguments: &Arguments, registry: &Registry, console: &Console) -> Result<u8, Failure> {
    let print = |text: &str| Destination::Stdout.write_text(text).map(|()| 0);
    if let Some(shell) = arguments.completions {
        return print(&catalogue::completions(shell, registry));
    }
    if arguments.looking.list_passes {
        return print(&catalogue::pass_list(registry));
    }
    let settings = Settings::new(arguments, registry)?;
    if arguments.looking.print_pipeline {
        return print(&format!("{}\n", Schedule::new(&settings).rest()));
    }
    match &arguments.task {
        Task::Compile => compile::run(&settings, console)?,
        Task::Run(options) => return run::run(&settings, options, console),
        Task::Test(options) => suite::test::run(arguments, options, registry, console)?,
        Task::Bench(options) => bench::run(arguments, &settings, options, registry, console)?,
        Task::Profile(options) => profile::run(&settings, options, console)?,
        Task::Bisect(options) => bisect::run(&settings, options, console)?,
    }
    Ok(0)
}
