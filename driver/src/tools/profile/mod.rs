//! `sysyc profile`: where the cycles go, and how each branch went.
//!
//! The optimised program runs on a timing model, which charges each instruction; `places` adds that
//! up by the source that each came from. `record` makes the profile that guides optimisation.

mod places;
mod record;

use std::fs;

use sysyc_middle::pass::guard;

use self::places::Costs;
use self::record::record;
use crate::arguments::{Profile, ProfileView, Runner, Settings};
use crate::compilation::outline;
use crate::console::{Console, Failure};
use crate::runtime::{Runtime, Streams};
use crate::tools::input::Input;
use crate::tools::runner::{Built, Code, Launcher};
use crate::tools::stored::Stored;

pub(crate) fn run(
    settings: &Settings,
    options: &Profile,
    console: &Console,
) -> Result<(), Failure> {
    let (input, module) = Input::read(settings, console)?;
    let read = |path| fs::read(path).map_err(|error| Failure::cannot_read(path, &error));
    let given = options.input.as_deref().map(read).transpose()?;
    let mut compilation = input.compilation();
    let machine = guard("emit", None, || compilation.machine_code(module.clone()))??;
    let program = Built {
        functions: outline::functions(&module),
        threads: settings.compilation.backend.threads,
        ..Built::foreign(Code::of(&machine, settings, &Runner::Simulator, console)?)
    };

    let mut plain = Launcher::new(Runner::Simulator, options.limits);
    plain.pass_arguments(settings);
    let core = options.core.unwrap_or(settings.compilation.backend.core);
    console.report(None, settings.timing_warning(core));
    let timed = Launcher {
        core: Some(core),
        is_profiled: true,
        ..plain.clone()
    };
    let mut runtime = Runtime::on(Streams::in_memory(given.as_deref()));
    let finished = timed
        .run_inside(&program, &mut runtime)
        .map_err(|stopped| {
            console.report(Some(&input.source), [stopped.diagnostic()]);
            Failure::Stopped
        })?;
    let costs = Costs::new(&program, &finished, &input.source);
    settings.destination.write_text(&match options.emit {
        ProfileView::Text => costs.tables(
            core,
            &program.functions,
            &outline::loops(&module),
            options.top,
        ),
        ProfileView::Html => compilation.page(&machine, Some(&costs.heat())),
    })?;
    if let Some(path) = &options.save {
        record(module, &input, &runtime.streams.input, plain, console)?.save(path)?;
    }
    Ok(())
}
