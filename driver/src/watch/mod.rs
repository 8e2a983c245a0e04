//! The observer behind every option that looks at passes or leaves them out.
//!
//! One [`Watcher`] sees the middle end and then the back end. It asks the [`Schedule`] whether each
//! pass runs, and shows the code to those of its parts that were asked for. When none was, it only
//! counts runs.

mod dump;
mod remarks;
mod schedule;
mod statistics;

use std::fmt::Display;
use std::time::Duration;

use sysyc_backend_riscv::MachineModule;
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::export::{self, Listing};
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Decision, Observer, PassInfo, Report};

use self::dump::Dumper;
pub(crate) use self::dump::{DumpRequests, advice_on_joined_dumps};
pub(crate) use self::remarks::{Remarks, WordedRemark};
pub(crate) use self::schedule::{PassRun, Schedule, Selector};
use self::statistics::Statistics;
use crate::arguments::Emit;
use crate::console::Console;
use crate::page::Page;
use crate::profile::Heat;
use crate::settings::Settings;

/// What passes work on: IR or machine IR.
pub(crate) trait Code: Display {
    fn as_ir(&self) -> Option<&Module>;

    /// The number of instructions.
    fn size(&self) -> usize;

    fn listings(&self) -> Vec<Listing>;
}

impl Code for Module {
    fn as_ir(&self) -> Option<&Module> {
        Some(self)
    }

    fn size(&self) -> usize {
        Module::size(self)
    }

    fn listings(&self) -> Vec<Listing> {
        export::listings(self)
    }
}

impl Code for MachineModule {
    fn as_ir(&self) -> Option<&Module> {
        None
    }

    fn size(&self) -> usize {
        MachineModule::size(self)
    }

    fn listings(&self) -> Vec<Listing> {
        MachineModule::listings(self)
    }
}

pub(crate) struct Watcher<'a> {
    settings: &'a Settings,
    console: &'a Console,
    schedule: Schedule<'a>,
    dumper: Dumper<'a>,
    remarks: Remarks<'a>,
    statistics: Statistics,
    page: Option<Page<'a>>,
    /// The number of instructions before the current pass, if passes are timed.
    size_before: usize,
}

impl<'a> Watcher<'a> {
    pub(crate) fn new(settings: &'a Settings, console: &'a Console, source: &'a Source) -> Self {
        Self {
            settings,
            console,
            schedule: Schedule::new(settings),
            dumper: Dumper::new(settings, console),
            remarks: Remarks::new(source),
            statistics: Statistics::default(),
            page: (settings.emit == Emit::Html).then(|| Page::new(settings, source)),
            size_before: 0,
        }
    }

    /// Sees the IR that the passes start from, which took `elapsed` to make.
    pub(crate) fn start(&mut self, module: &Module, elapsed: Duration) {
        if self.settings.time_passes {
            self.statistics
                .add_time("(front end)", elapsed, module.size() as i64);
        }
        if self.page.is_some() || !self.settings.remarks.is_empty() {
            self.remarks.locate_functions(module);
        }
        if let Some(page) = &mut self.page {
            page.add_input(module);
        }
    }

    /// The text of the page, which ends with the assembly of `machine`.
    pub(crate) fn take_page(&mut self, machine: &MachineModule, heat: Option<&Heat<'_>>) -> String {
        let page = self.page.take().expect("a page is kept for `--emit=html`");
        page.finish(machine, &self.remarks, heat)
    }

    /// Shows what was collected, and tells whether `-Werror` refuses the run.
    pub(crate) fn finish(self) -> bool {
        let settings = self.settings;
        self.remarks.show(&settings.remarks, self.console, |it| {
            settings.functions.includes(it)
        });
        if settings.time_passes {
            self.console.dump(self.statistics.times());
        }
        if settings.stats {
            self.console.dump(self.statistics.counts());
        }
        let dumps = settings.dumps.before.iter().chain(&settings.dumps.after);
        let asked = (dumps.map(|it| (it, "there is no dump of it")))
            .chain(
                settings
                    .dumps
                    .changed
                    .iter()
                    .map(|it| (it, "there is no diff of it")),
            )
            .chain((settings.remarks.iter()).map(|it| (it, "it has no remarks")));
        let mut idle: Vec<_> = asked.filter(|(it, _)| !self.schedule.has_run(it)).collect();
        idle.sort();
        idle.dedup();
        let warnings = idle.into_iter().map(|(pass, outcome)| {
            Diagnostic::warning(format!("pass `{pass}` never ran, so {outcome}"))
                .help("which passes run depends on `-O`, `--passes` and `--emit`")
        });
        self.console.report(None, warnings)
    }
}

impl<C: Code> Observer<C> for Watcher<'_> {
    fn wants_remarks(&self, _: &str) -> bool {
        self.page.is_some() || self.schedule.current().is_among(&self.settings.remarks)
    }

    fn wants_changes(&self) -> bool {
        self.page.is_some() || !self.settings.dumps.changed.is_empty()
    }

    fn before(&mut self, pass: PassInfo, code: &C) -> Decision {
        let decision = self.schedule.start(pass);
        if self.settings.bisect_limit.is_some() && pass.optional {
            self.console.dump(self.schedule.announcement(decision));
        }
        if decision == Decision::Run {
            self.dumper.before(&self.schedule, code);
            if self.settings.time_passes {
                self.size_before = code.size();
            }
        }
        decision
    }

    fn after(&mut self, _: PassInfo, code: &C, report: &Report) {
        let run = self.schedule.current();
        self.dumper.after(&self.schedule, code, report);
        self.remarks.add(run, &report.remarks);
        if self.settings.time_passes {
            let growth = code.size() as i64 - self.size_before as i64;
            self.statistics
                .add_time(run.pass.name, report.elapsed, growth);
        }
        if self.settings.stats {
            self.statistics.add_counts(run.pass.name, report);
        }
        if let Some(page) = &mut self.page {
            page.add_pass(run, code, report);
        }
    }
}
