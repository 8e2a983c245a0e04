//! Tries the back end, on IR that is known to be right.
//!
//! Machine IR cannot be interpreted. So the back end first runs under its own checkers, and then
//! its code is linked and run, with one more optional pass each time. QEMU runs it if it is
//! installed, so that the assembler and the runtime are tried too, and otherwise the simulator.

use std::process::Command;
use std::time::Duration;

use sysyc_backend_riscv::{self as backend, MachineModule};
use sysyc_middle::export::Listing;
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Decision, InternalError, Observer, PassInfo, Report};

use super::behaviour::Reference;
use super::verdict::{Accusation, Verdict};
use crate::arguments::{Limits, Runner, Settings};
use crate::compilation::{PassRun, Schedule, with_runtime};
use crate::console::{Console, Failure};
use crate::tools::runner::{Built, Code, Launcher};
use crate::tools::toolchain::Toolchain;

const EMULATOR: &str = "qemu-riscv64";
/// Machine code is far quicker than the interpreter. It gets the interpreter's time and this much
/// more, for starting up on a busy machine, before it counts as endless.
const GRACE: Duration = Duration::from_secs(10);

pub(super) fn try_code(
    module: &Module,
    reference: &Reference,
    schedule: &Schedule,
    settings: &Settings,
    console: &Console,
) -> Result<Verdict, Failure> {
    // C stays on the simulator, where it meets the same system as the reference did.
    let runner = if settings.c.is_none() && has_tools(settings, console) {
        Runner::Qemu
    } else {
        Runner::Simulator
    };
    let limits = Limits {
        timeout: Some(reference.elapsed + GRACE),
        ..Limits::default()
    };
    let mut launcher = Launcher::new(runner, limits);
    launcher.pass_arguments(settings);
    let bench = Bench {
        launcher,
        module: &*with_runtime(module)?,
        reference,
        settings,
        console,
    };
    let (whole, code) = bench.compile(schedule.clone(), None);
    let code = match code {
        Ok(code) => code,
        Err(error) => return Ok(whole.accuse_last(&error)),
    };
    if bench.misbehaviour(&code)?.is_none() {
        return Ok(Verdict::NoFault);
    }
    let suspects = whole.schedule.runs().skip(schedule.runs().count());
    let suspects = suspects.filter(|run| run.pass.optional).map(Some);
    for suspect in [None].into_iter().chain(suspects) {
        let mut schedule = schedule.clone();
        schedule.limit_to(suspect.map_or(0, |run| run.position));
        let (trial, code) = bench.compile(schedule, suspect);
        let evidence = match code {
            Ok(code) => bench.misbehaviour(&code)?,
            Err(error) => return Ok(trial.accuse_last(&error)),
        };
        match (evidence, suspect) {
            (None, _) => {}
            (Some(evidence), None) => return Ok(Verdict::MachineCode(evidence)),
            (Some(evidence), Some(run)) => {
                let change = Some(trial.change);
                return Ok(Verdict::MachinePass(Accusation {
                    run,
                    evidence,
                    change,
                }));
            }
        }
    }
    Ok(Verdict::MachineCode(
        "It misbehaved once, and not when it was run again.".into(),
    ))
}

fn has_tools(settings: &Settings, console: &Console) -> bool {
    Command::new(EMULATOR).arg("--version").output().is_ok()
        && Toolchain::new(settings, console).is_present()
}

/// Follows the schedule, and keeps the code around one suspect.
struct Trial<'a> {
    schedule: Schedule<'a>,
    suspect: Option<PassRun>,
    change: [Vec<Listing>; 2],
}

impl Trial<'_> {
    fn accuse_last(&self, error: &InternalError) -> Verdict {
        Verdict::MachinePass(Accusation {
            run: self.schedule.current(),
            evidence: format!("It crashes or fails its check: {error}."),
            change: None,
        })
    }
}

impl Observer<MachineModule> for Trial<'_> {
    fn before(&mut self, pass: PassInfo, code: &MachineModule) -> Decision {
        let decision = self.schedule.start(pass);
        if self.suspect == Some(self.schedule.current()) {
            self.change[0] = code.listings();
        }
        decision
    }

    fn after(&mut self, _: PassInfo, code: &MachineModule, _: &Report) {
        if self.suspect == Some(self.schedule.current()) {
            self.change[1] = code.listings();
        }
    }
}

/// Builds and runs machine code for one module.
struct Bench<'a> {
    launcher: Launcher,
    module: &'a Module,
    reference: &'a Reference<'a>,
    settings: &'a Settings,
    console: &'a Console,
}

impl Bench<'_> {
    fn compile<'s>(
        &self,
        schedule: Schedule<'s>,
        suspect: Option<PassRun>,
    ) -> (Trial<'s>, Result<MachineModule, InternalError>) {
        let mut trial = Trial {
            schedule,
            suspect,
            change: Default::default(),
        };
        let mut options = self.settings.compilation.backend.clone();
        options.verify = true;
        let code = backend::compile(self.module, &options, &mut trial);
        (trial, code)
    }

    /// How `code` misbehaves, if it does.
    fn misbehaviour(&self, code: &MachineModule) -> Result<Option<String>, Failure> {
        let program = Built::foreign(Code::of(
            code,
            self.settings,
            &self.launcher.runner,
            self.console,
        )?);
        Ok(
            match self.launcher.run(&program, Some(&self.reference.stdin)) {
                Ok(finished) => self.reference.compare(&finished.into()),
                Err(stopped) => Some(format!(
                    "The program now stops early: {}.",
                    stopped.summary(None)
                )),
            },
        )
    }
}
