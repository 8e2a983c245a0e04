//! Runs a program again, with [probes](crate::tools::probes) in its unoptimised IR.

use sysyc_backend_riscv as backend;
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{OptLevel, PassManager, Registry};

use crate::arguments::{Limits, Runner};
use crate::compilation::with_runtime;
use crate::console::{Console, Failure};
use crate::runtime::Runtime;
use crate::tools::branch_profile::BranchProfile;
use crate::tools::input::Input;
use crate::tools::probes::{Recorder, instrument};
use crate::tools::runner::{Built, Code, Launcher};

/// Runs the unoptimised `module` on `input`.
pub(super) fn record(
    mut module: Module,
    program: &Input<'_>,
    input: &[u8],
    mut launcher: Launcher,
    console: &Console,
) -> Result<BranchProfile, Failure> {
    let settings = program.settings;
    let listing = instrument(&mut module, &program.source);
    if settings.c.is_some() {
        listing.embed(&mut module);
    }
    let mut options = backend::Options::for_level(OptLevel::O1);
    options.jobs = settings.compilation.backend.jobs;
    let pipeline = Registry::default().pipeline(OptLevel::O1);
    PassManager::with_jobs(&options.target(), options.jobs).run(&pipeline, &mut module, &mut ())?;
    let machine = backend::compile(&*with_runtime(&module)?, &options, &mut ())?;
    let code = match settings.c {
        Some(_) => Code::of(&machine, settings, &Runner::Simulator, console)?,
        None => Code::linked_by_us(&machine)?,
    };
    // The program is known to end, and the probes add steps.
    launcher.limits = Limits {
        max_steps: None,
        ..launcher.limits
    };
    let mut recorder = Recorder::new(listing);
    let outcome = launcher.record(
        Built::foreign(code),
        &mut Runtime::new(input),
        &mut recorder,
    );
    outcome.map_err(|stopped| {
        Failure::Environment(
            stopped
                .diagnostic()
                .help("this was while the branches were counted"),
        )
    })?;
    Ok(recorder.added_to(BranchProfile::default()))
}
