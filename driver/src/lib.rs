//! sysyc, an optimising compiler from C and SysY to RISC-V, as a library and as a command.
//!
//! [`compile`] takes text to assembly, IR or an object in memory, and gives its diagnostics as data.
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
//! Inside, `arguments` become the options of a `compilation`, which `tools` run and whose results they
//! hand to the `console`. Imports point one way: `tools`, `arguments`, `console`, and last
//! `compilation`, `course` and [`runtime`], which use no other part.

mod arguments;
mod compilation;
mod console;
mod course;
pub mod runtime;
mod tools;

use std::process::ExitCode;

pub use sysyc_frontend::{Code, Diagnostic, Dialect, Library, Renderer, Severity, Source};
pub use sysyc_middle::pass::{InternalError, OptLevel, Registry};

pub use crate::compilation::{Compiled, Emit, Options, compile};
pub use crate::tools::Case;

use crate::arguments::Arguments;
use crate::console::{Console, Failure, quieten_panics};

/// Runs the compiler on this process's arguments, with the passes of `registry`.
///
/// The status is 0 on success, 1 for a faulty program or a file that cannot be read or written, 2
/// for a wrong command line, 3 if `bisect` finds a miscompilation, 4 if `bench` finds a regression,
/// 70 for a crash of the compiler, and 125 if a program is stopped. `run` passes on the program's
/// own status, and a course may have others for a faulty program. This replaces the panic hook.
pub fn main(registry: &Registry) -> ExitCode {
    let arguments = match Arguments::read(std::env::args_os()) {
        Ok(arguments) => arguments,
        Err(error) => return Failure::Usage(error).report(&Console::default()),
    };
    let console = arguments.shared.messages.console(arguments.shared.course);
    quieten_panics();
    match tools::run(&arguments, registry, &console) {
        Ok(status) => ExitCode::from(status),
        Err(failure) => failure.report(&console),
    }
}
