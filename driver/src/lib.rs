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
//! Inside, `arguments` says what can be typed and `settings` what it means; `compile` runs the
//! phases under the observer in `dump`; `toolchain` and `output` deliver the result.

mod arguments;
mod compile;
mod console;
mod dump;
mod failure;
mod output;
pub mod runtime;
mod settings;
mod toolchain;

use std::process::ExitCode;

pub use sysyc_middle::pass::Registry;

use crate::arguments::Arguments;
use crate::console::Console;
use crate::failure::Failure;
use crate::output::Destination;
use crate::settings::Settings;

/// Runs the compiler on this process's arguments, with the passes of `registry`.
///
/// The status is 0 on success, 1 for a faulty program or a file that cannot be read or written, 2
/// for a wrong command line, and 70 for a fault of the compiler. This replaces the panic hook.
pub fn main(registry: &Registry) -> ExitCode {
    let arguments = match Arguments::read(std::env::args_os()) {
        Ok(arguments) => arguments,
        Err(error) => return Failure::Usage(error).report(&Console::default()),
    };
    let console = Console::new(arguments.color, arguments.warning_policy());
    failure::quieten_panics();
    match run(arguments, registry, &console) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(&console),
    }
}

fn run(arguments: Arguments, registry: &Registry, console: &Console) -> Result<(), Failure> {
    if arguments.list_passes {
        return Destination::Stdout.write_text(&pass_list(registry));
    }
    compile::run(&Settings::new(arguments, registry)?, console)
}

fn pass_list(registry: &Registry) -> String {
    let middle: Vec<_> = registry.passes().iter().map(|pass| pass.info()).collect();
    let groups = [
        (
            "Passes on the IR, for --passes and --print-*:\n",
            middle.as_slice(),
        ),
        (
            "\nPasses of the back end, for --print-*:\n",
            sysyc_backend_riscv::PASSES,
        ),
    ];
    let mut list = String::new();
    for (heading, passes) in groups {
        list += heading;
        list.extend(
            passes
                .iter()
                .map(|pass| format!("  {:<20} {}\n", pass.name, pass.summary)),
        );
    }
    list
}
