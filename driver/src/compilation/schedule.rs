//! Numbers each run of a pass, and decides whether it takes place.
//!
//! Runs are numbered as the whole pipeline has them, so `cse#2` means the same run whichever
//! others are left out.

use rustc_hash::FxHashMap;
use sysyc_backend_riscv as backend;
use sysyc_middle::pass::{Decision, PassInfo, Pipeline};

use super::options::Options;
use super::pass_run::{PassRun, Selector};

/// Follows the passes of one compilation.
#[derive(Clone)]
pub(crate) struct Schedule<'a> {
    options: &'a Options,
    limit: Option<usize>,
    /// Each run that has come up, the current one last.
    past: Vec<(PassRun, Decision)>,
    /// By the name of the pass.
    runs: FxHashMap<&'static str, RunCounts>,
}

#[derive(Clone, Copy, Default)]
struct RunCounts {
    planned: usize,
    started: usize,
}

impl<'a> Schedule<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        let mut runs: FxHashMap<_, RunCounts> = FxHashMap::default();
        let middle = options.pipeline.passes().iter().map(|it| it.info());
        for pass in middle.chain(backend::PASSES.iter().copied()) {
            runs.entry(pass.name).or_default().planned += 1;
        }
        Self {
            options,
            limit: options.bisect_limit,
            past: Vec::new(),
            runs,
        }
    }

    /// Leaves out every optional pass whose position is past `limit`.
    pub(crate) fn limit_to(&mut self, limit: usize) {
        self.limit = Some(self.limit.map_or(limit, |it| it.min(limit)));
    }

    /// Makes the next run of `pass` the current one.
    pub(crate) fn start(&mut self, pass: PassInfo) -> Decision {
        let runs = self.runs.entry(pass.name).or_default();
        runs.started += 1;
        let run = PassRun {
            pass,
            number: runs.started,
            is_only_run: runs.started == 1 && runs.planned == 1,
            position: self.past.last().map_or(0, |(it, _)| it.position)
                + usize::from(pass.optional),
        };
        let is_unwanted = run.is_among(&self.options.disabled)
            || self.limit.is_some_and(|limit| run.position > limit);
        let decision = match pass.optional && is_unwanted {
            true => Decision::Skip,
            false => Decision::Run,
        };
        self.past.push((run, decision));
        decision
    }

    pub(crate) fn current(&self) -> PassRun {
        self.past.last().expect("a pass has started").0
    }

    /// The runs that have taken place.
    pub(crate) fn runs(&self) -> impl Iterator<Item = PassRun> {
        let taken = self.past.iter().filter(|(_, it)| *it == Decision::Run);
        taken.map(|&(run, _)| run)
    }

    pub(crate) fn has_run(&self, selector: &Selector) -> bool {
        *selector == Selector::Every || self.runs().any(|run| run.is_among(&[*selector]))
    }

    /// The passes on the IR that will run after the current one.
    pub(crate) fn rest(&self) -> Pipeline {
        let mut future = self.clone();
        let rest = self.options.pipeline.passes().iter().skip(self.past.len());
        let rest = rest.filter(|pass| future.start(pass.info()) == Decision::Run);
        rest.copied().collect()
    }

    /// The line that `--opt-bisect-limit` prints for the current run.
    pub(crate) fn announcement(&self, decision: Decision) -> String {
        let verb = match decision {
            Decision::Run => "running",
            _ => "skipping",
        };
        let run = self.current();
        format!("; {verb} pass {}: {run}\n", run.position)
    }
}
