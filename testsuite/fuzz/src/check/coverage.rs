//! How often each pass changed something, so that a pass which no program reaches shows.

use std::collections::BTreeMap;
use std::fmt;

use sysyc_backend_riscv::MachineModule;
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Decision, Observer, PassInfo, Registry, Report};

/// A pass of the back end does not say whether it changed anything, so its code is printed and
/// compared. That takes longer than the pass, and is done for one module in this many. Of the
/// other modules, only the runs in which the pass counted some work are recorded.
const MACHINE_SAMPLE: u64 = 16;

#[derive(Default)]
pub(crate) struct Coverage {
    passes: BTreeMap<&'static str, Tally>,
    machine_modules: u64,
    /// The text of the sampled module after the last pass.
    machine_code: Option<String>,
}

#[derive(Clone, Default)]
struct Tally {
    runs: u64,
    changes: u64,
    counts: BTreeMap<&'static str, u64>,
}

impl Coverage {
    pub(crate) fn merge(&mut self, other: Coverage) {
        for (name, theirs) in other.passes {
            let ours = self.passes.entry(name).or_default();
            ours.runs += theirs.runs;
            ours.changes += theirs.changes;
            ours.add_counts(theirs.counts);
        }
    }

    /// The passes that never changed anything.
    pub(crate) fn idle_passes(&self) -> Vec<&'static str> {
        let is_idle = |name: &&str| self.passes.get(name).is_none_or(|it| it.changes == 0);
        every_pass().into_iter().filter(is_idle).collect()
    }

    fn record(&mut self, pass: PassInfo, changed: bool, report: &Report) {
        let tally = self.passes.entry(pass.name).or_default();
        tally.runs += 1;
        tally.changes += u64::from(changed);
        tally.add_counts(report.counts.iter().copied());
    }
}

impl Tally {
    fn add_counts(&mut self, counts: impl IntoIterator<Item = (&'static str, u64)>) {
        for (what, count) in counts {
            *self.counts.entry(what).or_default() += count;
        }
    }
}

fn every_pass() -> Vec<&'static str> {
    let registry = Registry::default();
    let middle = registry.passes().iter().map(|pass| pass.info());
    let passes = middle.chain(sysyc_backend_riscv::PASSES.iter().copied());
    passes.map(|pass| pass.name).collect()
}

impl Observer<Module> for Coverage {
    fn after(&mut self, pass: PassInfo, _: &Module, report: &Report) {
        self.record(pass, report.changed, report);
    }
}

impl Observer<MachineModule> for Coverage {
    fn before(&mut self, pass: PassInfo, _: &MachineModule) -> Decision {
        if pass == sysyc_backend_riscv::PASSES[0] {
            let is_sampled = self.machine_modules.is_multiple_of(MACHINE_SAMPLE);
            self.machine_code = is_sampled.then(String::new);
            self.machine_modules += 1;
        }
        Decision::Run
    }

    fn after(&mut self, pass: PassInfo, module: &MachineModule, report: &Report) {
        if let Some(before) = self.machine_code.take() {
            let after = module.to_string();
            self.record(pass, after != before, report);
            self.machine_code = Some(after);
        } else if !report.counts.is_empty() {
            self.record(pass, true, report);
        }
    }
}

/// The alternate form adds what each pass counted.
impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:<20} {:>8} {:>8}", "pass", "runs", "changed")?;
        for name in every_pass() {
            let tally = self.passes.get(name).cloned().unwrap_or_default();
            writeln!(out, "{name:<20} {:>8} {:>8}", tally.runs, tally.changes)?;
            if out.alternate() {
                for (what, count) in tally.counts {
                    writeln!(out, "{count:>38}  {what}")?;
                }
            }
        }
        Ok(())
    }
}
