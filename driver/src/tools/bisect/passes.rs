//! Tries the passes on the IR: verifies and interprets what each one leaves.

use sysyc_middle::export::{self, Listing};
use sysyc_middle::ir::{self, Module};
use sysyc_middle::pass::{Decision, Observer, PassInfo, PassManager, Report, guard};

use super::behaviour::Reference;
use super::verdict::Accusation;
use crate::compilation::{Options, Schedule};

/// Optimises `module`. If no pass is guilty, the result is the schedule for the back end to follow.
pub(super) fn try_each<'a>(
    module: &mut Module,
    reference: &'a Reference,
    options: &'a Options,
) -> Result<Schedule<'a>, Box<Accusation>> {
    let mut trial = Trial {
        reference,
        schedule: Schedule::new(options),
        before: module.clone(),
        accusation: None,
    };
    let target = options.backend.target();
    let outcome = PassManager::new(&target).run(&options.pipeline, module, &mut trial);
    match (trial.accusation, outcome) {
        (Some(accusation), _) => Err(Box::new(accusation)),
        (None, Ok(())) => Ok(trial.schedule),
        (None, Err(error)) => Err(Box::new(Accusation {
            run: trial.schedule.current(),
            evidence: format!("It crashes: {error}."),
            change: None,
        })),
    }
}

struct Trial<'a> {
    reference: &'a Reference<'a>,
    schedule: Schedule<'a>,
    /// The last module that was found right.
    before: Module,
    accusation: Option<Accusation>,
}

impl Observer<Module> for Trial<'_> {
    fn before(&mut self, pass: PassInfo, _: &Module) -> Decision {
        match self.accusation {
            Some(_) => Decision::Skip,
            None => self.schedule.start(pass),
        }
    }

    fn after(&mut self, pass: PassInfo, module: &Module, report: &Report) {
        if !report.changed {
            return;
        }
        // What a faulty pass leaves may be too broken even to check or print.
        let evidence = guard(pass.name, None, || match ir::verify(module) {
            Ok(()) => self.reference.check(module),
            Err(error) => Some(format!("It leaves ill-formed IR {error}.")),
        });
        let broken = |error: String| Some(format!("It leaves IR that cannot be run: {error}."));
        let Some(evidence) = evidence.unwrap_or_else(|error| broken(error.message)) else {
            self.before = module.clone();
            return;
        };
        let change = || -> [Vec<Listing>; 2] { [&self.before, module].map(export::listings) };
        self.accusation = Some(Accusation {
            run: self.schedule.current(),
            evidence,
            change: guard(pass.name, None, change).ok(),
        });
    }
}
