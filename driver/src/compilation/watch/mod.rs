//! The observer behind every option that looks at passes or leaves them out.
//!
//! One [`Watcher`] sees the middle end and then the back end. It asks the [`Schedule`] whether each
//! pass runs, and shows the code to those of its parts that were asked for. When none was, it only
//! counts runs.

mod dump;
mod statistics;

use std::time::Duration;

use sysyc_backend_riscv::MachineModule;
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Decision, Observer, PassInfo, Report};

use self::dump::Dumper;
pub(super) use self::dump::advice_on_joined_dumps;
use self::statistics::Statistics;
use super::code::Code;
use super::listener::Listener;
use super::options::{Emit, Options};
use super::page::{Heat, Page};
use super::remarks::Remarks;
use super::schedule::Schedule;

pub(super) struct Watcher<'a> {
    options: &'a Options,
    listener: &'a dyn Listener,
    source: &'a Source,
    schedule: Schedule<'a>,
    dumper: Dumper<'a>,
    remarks: Remarks<'a>,
    statistics: Statistics,
    page: Option<Page<'a>>,
    /// The number of instructions before the current pass, if passes are timed.
    size_before: usize,
}

impl<'a> Watcher<'a> {
    pub(super) fn new(
        options: &'a Options,
        listener: &'a dyn Listener,
        source: &'a Source,
    ) -> Self {
        Self {
            options,
            listener,
            source,
            schedule: Schedule::new(options),
            dumper: Dumper::new(options, listener),
            remarks: Remarks::new(source),
            statistics: Statistics::default(),
            page: (options.emit == Emit::Html).then(|| Page::new(options, source)),
            size_before: 0,
        }
    }

    /// Sees the IR that the passes start from, which took `elapsed` to make.
    pub(super) fn start(&mut self, module: &Module, elapsed: Duration) {
        if self.options.time_passes {
            self.statistics
                .add_time("(front end)", elapsed, module.size() as i64);
        }
        if self.page.is_some() || !self.options.remarks.is_empty() {
            self.remarks.locate_functions(module);
        }
        if let Some(page) = &mut self.page {
            page.add_input(module);
        }
    }

    /// The text of the page, which ends with the assembly of `machine`.
    pub(super) fn take_page(&mut self, machine: &MachineModule, heat: Option<&Heat>) -> String {
        let page = self.page.take().expect("a page is kept for `--emit=html`");
        page.finish(machine, &self.remarks, heat)
    }

    /// Shows what was collected, and tells whether the listener refuses the program for it.
    pub(super) fn finish(self) -> bool {
        let options = self.options;
        let mut remarks = self.remarks.of(&options.remarks);
        remarks.retain(|it| it.functions().any(|name| options.functions.includes(name)));
        self.listener.remarks(self.source, &remarks);
        if options.time_passes {
            self.listener.show(&self.statistics.times());
        }
        if options.stats {
            self.listener.show(&self.statistics.counts());
        }
        let dumps = options.dumps.before.iter().chain(&options.dumps.after);
        let asked = (dumps.map(|it| (it, "there is no dump of it")))
            .chain(
                options
                    .dumps
                    .changed
                    .iter()
                    .map(|it| (it, "there is no diff of it")),
            )
            .chain((options.remarks.iter()).map(|it| (it, "it has no remarks")));
        let mut idle: Vec<_> = asked.filter(|(it, _)| !self.schedule.has_run(it)).collect();
        idle.sort();
        idle.dedup();
        let warnings = idle.into_iter().map(|(pass, outcome)| {
            Diagnostic::new(
                sysyc_frontend::Code::RequestDoubt,
                format!("pass `{pass}` never ran, so {outcome}"),
            )
            .help("which passes run depends on `-O`, `--passes` and `--emit`")
        });
        self.listener.diagnostics(None, warnings.collect())
    }
}

impl<C: Code> Observer<C> for Watcher<'_> {
    fn wants_remarks(&self, _: &str) -> bool {
        self.page.is_some() || self.schedule.current().is_among(&self.options.remarks)
    }

    fn wants_changes(&self) -> bool {
        self.page.is_some() || !self.options.dumps.changed.is_empty()
    }

    fn before(&mut self, pass: PassInfo, code: &C) -> Decision {
        let decision = self.schedule.start(pass);
        if self.options.bisect_limit.is_some() && pass.optional {
            self.listener.show(&self.schedule.announcement(decision));
        }
        if decision == Decision::Run {
            self.dumper.before(&self.schedule, code);
            if self.options.time_passes {
                self.size_before = code.size();
            }
        }
        decision
    }

    fn after(&mut self, _: PassInfo, code: &C, report: &Report) {
        let run = self.schedule.current();
        self.dumper.after(&self.schedule, code, report);
        self.remarks.add(run, &report.remarks);
        if self.options.time_passes {
            let growth = code.size() as i64 - self.size_before as i64;
            self.statistics
                .add_time(run.pass.name, report.elapsed, growth);
        }
        if self.options.stats {
            self.statistics.add_counts(run.pass.name, report);
        }
        if let Some(page) = &mut self.page {
            page.add_pass(run, code, report);
        }
    }
}
