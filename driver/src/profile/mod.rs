//! `sysyc profile`: where the cycles go, and how each branch went.
//!
//! The optimised program runs on a timing model, which charges each instruction; `places` adds that
//! up by the source that each came from. `branches` makes the profile that guides optimisation.

mod branches;
mod places;

use std::fs;

use sysyc_middle::pass::guard;

pub(crate) use self::branches::BranchProfile;
pub(crate) use self::places::Heat;
use crate::arguments::{Profile, ProfileView};
use crate::compile::Compilation;
use crate::console::Console;
use crate::failure::Failure;
use crate::input::Input;
use crate::outline;
use crate::runner::{Built, Code, Launcher, Runner};
use crate::runtime::{Runtime, Streams};
use crate::settings::Settings;
use crate::stored::Stored;

pub(crate) fn run(
    settings: &Settings,
    options: &Profile,
    console: &Console,
) -> Result<(), Failure> {
    let input = Input::read(settings, console)?;
    let read = |path| fs::read(path).map_err(|error| Failure::cannot_read(path, &error));
    let given = options.input.as_deref().map(read).transpose()?;
    let module = input.ir()?;
    let mut compilation = Compilation::new(&input, console);
    let machine = guard("emit", None, || {
        let optimised = compilation.optimise(module.clone())?;
        compilation.generate(&optimised)
    })??;
    let program = Built {
        functions: outline::functions(&module),
        ..Built::foreign(Code::linked_by_us(&machine)?)
    };

    let plain = Launcher::new(Runner::Simulator, options.limits);
    let core = options.core.unwrap_or(settings.backend.core);
    console.report(None, settings.timing_warning());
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
    let heat = Heat::new(&program, &finished, &input.source);
    settings.destination.write_text(&match options.emit {
        ProfileView::Text => heat.tables(
            core,
            &program.functions,
            &outline::loops(&module),
            options.top,
        ),
        ProfileView::Html => compilation.page(&machine, Some(&heat)),
    })?;
    if let Some(path) = &options.save {
        BranchProfile::record(module, &input.source, &runtime.streams.input, &plain)?.save(path)?;
    }
    Ok(())
}
