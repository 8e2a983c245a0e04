//! `sysyc run`: compiles a program and runs it on this process's streams.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use sysyc_backend_riscv::Threads;
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::pass::guard;

use super::branch_profile::BranchProfile;
use super::input::Input;
use super::probes::{Listing, Recorder};
use super::runner::{Built, Code, Launcher, Stopped};
use super::stored::Stored;
use crate::arguments::{Arguments, Run, Runner, Settings};
use crate::compilation::Listener;
use crate::console::{Console, Failure};
use crate::runtime::{Runtime, Streams};

const ELF_MAGIC: [u8; 4] = *b"\x7fELF";

/// Gives the program's exit status.
pub(crate) fn run(settings: &Settings, options: &Run, console: &Console) -> Result<u8, Failure> {
    let mut launcher = Launcher::chosen(&options.running, None)?;
    if options.check {
        (launcher.runner, launcher.is_checked) = (Runner::Interpreter, true);
    }
    if !options.folders.is_empty() && launcher.runner != Runner::Simulator {
        return Err(Arguments::error(
            "`--dir` needs the runner `sim`; no other confines a program",
        )
        .into());
    }
    if (options.record.is_some() || options.core.is_some()) && launcher.runner != Runner::Simulator
    {
        return Err(Arguments::error("`--record` and `--core` need the runner `sim`").into());
    }
    launcher.folders.clone_from(&options.folders);
    launcher.core = options.core;
    console.report(
        None,
        options.core.and_then(|it| settings.timing_warning(it)),
    );
    let (first, mut listing) = (settings.inputs.first(), None);
    let program = if let Some(path) = first.filter(|it| is_executable(it)) {
        launcher.arguments = [&[path.into()], &settings.program_arguments[..]].concat();
        let bytes = fs::read(path).map_err(|error| Failure::cannot_read(path, &error))?;
        listing = options.record.as_ref().and_then(|_| Listing::of(&bytes));
        Built::foreign(Code::executable(bytes, &launcher.runner)?)
    } else if let (Some(argument), None) = (settings.program_arguments.first(), &settings.c) {
        let argument = argument.display();
        return Err(Arguments::error(format!(
            "only an executable takes arguments; to read '{argument}' as input, use `< {argument}`"
        ))
        .into());
    } else if options.check {
        return check(settings, launcher, console);
    } else {
        launcher.pass_arguments(settings);
        Built::own(Input::read(settings, console)?, &launcher.runner, console)?
    };
    if let Some(path) = &options.record {
        return record(program, listing, path, &launcher, console);
    }
    let finished = (launcher.run(&program, None))
        .map_err(|it| report(&it, program.source.as_ref(), console))?;
    if let Some(core) = options.core {
        let counts = finished.counts;
        console.show(&format_args!(
            "On the model of {core}: {} cycles, {} instructions, {} mispredictions, {} misses\n",
            counts.cycles, counts.instructions, counts.mispredictions, counts.misses
        ));
    }
    Ok(finished.status)
}

/// Interprets the program as it was written, since a pass may remove the very access that is wrong. Only passes
/// share loops among threads, so to look for races it is then optimised and run again, on the same input and unheard.
fn check(settings: &Settings, mut launcher: Launcher, console: &Console) -> Result<u8, Failure> {
    let (input, module) = Input::read(settings, console)?;
    let run = |launcher: &Launcher, module, runtime: &mut Runtime<'_>| {
        let program = Built::foreign(Code::interpreted(module, settings)?);
        (launcher.run_inside(&program, runtime))
            .map_err(|it| report(&it, Some(&input.source), console))
    };
    let with_threads =
        (settings.compilation.backend.threads != Threads::ONE).then(|| module.clone());
    let mut runtime = Runtime::on(Streams::inherited());
    let finished = run(&launcher, module, &mut runtime)?;
    if let Some(module) = with_threads {
        let module = guard("emit", None, || input.compilation().optimise(module))??;
        // A pass may read or divide early, where the result is then not used.
        launcher.is_checked = false;
        run(
            &launcher,
            module,
            &mut Runtime::on(Streams::in_memory(Some(&runtime.streams.input))),
        )?;
    }
    Ok(finished.status)
}

fn report(stopped: &Stopped, source: Option<&Source>, console: &Console) -> Failure {
    console.report(source, [stopped.diagnostic()]);
    Failure::Stopped
}

/// Runs `program`, and adds its counts to the profile at `path`.
fn record(
    program: Built,
    listing: Option<Listing>,
    path: &Path,
    launcher: &Launcher,
    console: &Console,
) -> Result<u8, Failure> {
    let Some(listing) = listing else {
        let error = Diagnostic::error("`--record` needs an executable with probes");
        let help = "compile and link it with `sysyc cc --profile-generate`, and do not strip it";
        return Err(Failure::Environment(error.help(help)));
    };
    let so_far = || match path.exists() {
        true => BranchProfile::open(path),
        false => Ok(BranchProfile::default()),
    };
    // A wrong file is found before a long run, and what others add during that is not lost.
    so_far()?;
    let (mut recorder, mut runtime) = (Recorder::new(listing), Runtime::on(Streams::inherited()));
    let finished = launcher
        .record(program, &mut runtime, &mut recorder)
        .map_err(|it| report(&it, None, console))?;
    recorder.added_to(so_far()?).save(path)?;
    Ok(finished.status)
}

/// A pipe is not looked into, since that would take from it.
fn is_executable(path: &Path) -> bool {
    let mut start = [0; ELF_MAGIC.len()];
    path.is_file()
        && File::open(path)
            .and_then(|mut it| it.read_exact(&mut start))
            .is_ok()
        && start == ELF_MAGIC
}
