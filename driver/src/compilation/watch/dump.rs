//! `--print-before`, `--print-after` and `--print-changed`.

use sysyc_middle::export::Listing;
use sysyc_middle::pass::Report;

use crate::compilation::code::Code;
use crate::compilation::diff;
use crate::compilation::listener::Listener;
use crate::compilation::options::Options;
use crate::compilation::schedule::Schedule;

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
    options: &'a Options,
    listener: &'a dyn Listener,
    /// The code before the current pass, if its change is to be shown.
    previous: Option<Vec<Listing>>,
}

impl<'a> Dumper<'a> {
    pub(super) fn new(options: &'a Options, listener: &'a dyn Listener) -> Self {
        Self {
            options,
            listener,
            previous: None,
        }
    }

    pub(super) fn before(&mut self, schedule: &Schedule, code: &impl Code) {
        let (run, requests) = (schedule.current(), &self.options.dumps);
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
            let color = self.listener.shows_colors();
            let diff = diff::unified(&previous, &self.listings(code), run, color);
            self.listener.show(&diff);
        }
        if run.is_among(&self.options.dumps.after) {
            self.dump(&format!("after {run}"), &schedule.rest().to_string(), code);
        }
    }

    fn listings(&self, code: &impl Code) -> Vec<Listing> {
        self.options.functions.narrow(code.listings())
    }

    fn dump(&self, heading: &str, rest: &str, code: &impl Code) {
        let mut text = format!("; *** {heading} ***\n");
        if self.options.functions.is_everything() {
            if code.as_ir().is_some() && !rest.is_empty() {
                text += &format!("; go on with --passes={rest}\n");
            }
            text += &code.to_string();
        } else {
            text.extend(self.listings(code).iter().map(Listing::text));
        }
        self.listener.show(&(text + "\n"));
    }
}
