//! `--print-before`, `--print-after` and `--print-changed`.

use sysyc_middle::export::Listing;
use sysyc_middle::pass::Report;

use super::{Code, Schedule, Selector};
use crate::console::Console;
use crate::diff;
use crate::settings::Settings;

/// The passes around which code is to be shown.
pub(crate) struct DumpRequests {
    pub(crate) before: Vec<Selector>,
    pub(crate) after: Vec<Selector>,
    pub(crate) changed: Vec<Selector>,
}

/// What to do about `text`, if it is several dumps one after another and so no module.
pub(crate) fn advice_on_joined_dumps(text: &str) -> Option<String> {
    let mut dumps = text.lines().filter_map(|line| {
        let heading = line.strip_prefix("; *** ")?.strip_suffix(" ***")?;
        heading
            .split_once(' ')
            .filter(|it| matches!(it.0, "before" | "after"))
    });
    let ((side, run), others) = (dumps.next()?, dumps.count());
    let count = 1 + others;
    (others > 0).then(|| {
        format!("this file holds {count} dumps; keep one, or dump one run, as with `--print-{side}={run}`")
    })
}

/// Dumps IR and machine IR alike. Headings are comments, so a dump of IR is valid input.
pub(super) struct Dumper<'a> {
    settings: &'a Settings,
    console: &'a Console,
    /// The code before the current pass, if its change is to be shown.
    previous: Option<Vec<Listing>>,
}

impl<'a> Dumper<'a> {
    pub(super) fn new(settings: &'a Settings, console: &'a Console) -> Self {
        Self {
            settings,
            console,
            previous: None,
        }
    }

    pub(super) fn before(&mut self, schedule: &Schedule, code: &impl Code) {
        let (run, requests) = (schedule.current(), &self.settings.dumps);
        if run.is_among(&requests.before) {
            let (first, rest) = (run.pass.name, schedule.rest());
            let rest = format!("{first},{rest}");
            self.dump(&format!("before {run}"), rest.trim_end_matches(','), code);
        }
        self.previous = run.is_among(&requests.changed).then(|| self.listings(code));
    }

    pub(super) fn after(&mut self, schedule: &Schedule, code: &impl Code, report: &Report) {
        let run = schedule.current();
        if let Some(previous) = self.previous.take().filter(|_| report.changed) {
            let color = self.console.colors(std::io::stderr());
            let diff = diff::unified(&previous, &self.listings(code), run, color);
            self.console.dump(diff);
        }
        if run.is_among(&self.settings.dumps.after) {
            self.dump(&format!("after {run}"), &schedule.rest().to_string(), code);
        }
    }

    fn listings(&self, code: &impl Code) -> Vec<Listing> {
        self.settings.functions.narrow(code.listings())
    }

    fn dump(&self, heading: &str, rest: &str, code: &impl Code) {
        let mut text = format!("; *** {heading} ***\n");
        if self.settings.functions.is_everything() {
            if code.as_ir().is_some() && !rest.is_empty() {
                text += &format!("; go on with --passes={rest}\n");
            }
            text += &code.to_string();
        } else {
            text.extend(self.listings(code).iter().map(Listing::text));
        }
        self.console.dump(text + "\n");
    }
}
