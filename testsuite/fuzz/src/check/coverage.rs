//! How often each pass changed something, so that a pass which no program reaches shows.

use std::collections::BTreeMap;
use std::fmt;

use sysyc_middle::pass::{Observer, PassInfo, Registry, Report};

/// These start from what SysY lacks: intrinsics, a heap, operators on bits, and subscripts without extents.
const OUT_OF_REACH: [&str; 12] = [
    "bit-counts",
    "dead-ends",
    "devirtualize",
    "direct-calls",
    "expand-copies",
    "extend-counters",
    "heap-to-stack",
    "loop-normalize",
    "merge-bytes",
    "null-checks",
    "subscripts",
    "switch-index",
];

#[derive(Default)]
pub(crate) struct Coverage {
    passes: BTreeMap<&'static str, Tally>,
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

    /// The passes that SysY can give work to, and that never changed anything.
    pub(crate) fn idle_passes(&self) -> Vec<&'static str> {
        let is_idle = |name: &&str| self.passes.get(name).is_none_or(|it| it.changes == 0);
        every_pass()
            .into_iter()
            .filter(|it| !OUT_OF_REACH.contains(it))
            .filter(is_idle)
            .collect()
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

impl<Unit> Observer<Unit> for Coverage {
    fn after(&mut self, pass: PassInfo, _: &Unit, report: &Report) {
        let tally = self.passes.entry(pass.name).or_default();
        tally.runs += 1;
        tally.changes += u64::from(report.changed);
        tally.add_counts(report.counts.iter().copied());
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
