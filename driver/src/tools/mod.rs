//! The commands: compilations joined to files, other programs and the console.
//!
//! `compile`, `cc`, `run`, `test`, `bench`, `profile` and `bisect` are one command each, and none uses
//! another. Below them, `suite` goes through many cases, `runner` builds a program and runs it,
//! `toolchain` assembles and links, and `input` reads a program with its `branch_profile`, or with the
//! `probes` that record one.

mod bench;
mod bisect;
mod branch_profile;
mod cc;
mod compile;
mod encoding;
mod input;
mod probes;
mod profile;
mod run;
mod runner;
mod stored;
mod suite;
mod test;
mod toolchain;

use sysyc_middle::pass::Registry;

pub use self::suite::Case;
use crate::arguments::{Arguments, Settings, Task, catalogue, explanation};
use crate::compilation::Schedule;
use crate::console::{Console, Destination, Failure};

/// Does what `arguments` ask, and gives the exit status.
pub(crate) fn run(
    arguments: &Arguments,
    registry: &Registry,
    console: &Console,
) -> Result<u8, Failure> {
    let print = |text: &str| Destination::Stdout.write_text(text).map(|()| 0);
    if let Some(shell) = arguments.completions {
        return print(&catalogue::completions(shell, registry));
    }
    if let Some(code) = arguments.explain {
        return print(&explanation(code));
    }
    if arguments.looking.list_passes {
        return print(&catalogue::pass_list(registry));
    }
    let settings = Settings::new(arguments, registry)?;
    if arguments.looking.print_pipeline {
        return print(&format!(
            "{}\n",
            Schedule::new(&settings.compilation).rest()
        ));
    }
    match &arguments.task {
        Task::Compile if arguments.only_checks => drop(input::Input::read(&settings, console)?),
        Task::Compile => compile::run(&settings, console)?,
        Task::Cc(options) => cc::run(options, &settings, console)?,
        Task::Run(options) => return run::run(&settings, options, console),
        Task::Test(options) => test::run(arguments, options, registry, console)?,
        Task::Bench(options) => bench::run(arguments, &settings, options, registry, console)?,
        Task::Profile(options) => profile::run(&settings, options, console)?,
        Task::Bisect(options) => bisect::run(&settings, options, console)?,
    }
    Ok(0)
}
