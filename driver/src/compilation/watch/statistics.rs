//! `--time-passes` and `--stats`: totals for each pass, over all its runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use sysyc_middle::pass::Report;

#[derive(Default)]
struct Totals {
    time: Duration,
    runs: usize,
    /// The number of instructions gained.
    growth: i64,
}

#[derive(Default)]
pub(super) struct Statistics {
    passes: BTreeMap<&'static str, Totals>,
    /// By pass, then by what is counted.
    counts: BTreeMap<(&'static str, &'static str), u64>,
}

impl Statistics {
    /// Adds a run of a pass or a phase that made the code longer by `growth` instructions.
    pub(super) fn add_time(&mut self, name: &'static str, time: Duration, growth: i64) {
        let totals = self.passes.entry(name).or_default();
        totals.time += time;
        totals.runs += 1;
        totals.growth += growth;
    }

    pub(super) fn add_counts(&mut self, pass: &'static str, report: &Report) {
        for &(what, count) in &report.counts {
            *self.counts.entry((pass, what)).or_default() += count;
        }
    }

    /// A table with the slowest pass first.
    pub(super) fn times(&self) -> impl Display {
        fmt::from_fn(|out| {
            let mut passes: Vec<_> = self.passes.iter().collect();
            passes.sort_by_key(|(_, totals)| Reverse(totals.time));
            let total: Duration = passes.iter().map(|(_, it)| it.time).sum();
            let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
            writeln!(out, "       ms   share  runs  instructions  pass")?;
            for (name, Totals { time, runs, growth }) in passes {
                let share = 100.0 * time.div_duration_f64(total);
                let time = milliseconds(*time);
                writeln!(out, "{time:9.3} {share:6.1}% {runs:5} {growth:+13}  {name}")?;
            }
            writeln!(out, "{:9.3}  100.0% {:19}  total", milliseconds(total), "")
        })
    }

    pub(super) fn counts(&self) -> impl Display {
        fmt::from_fn(|out| {
            let mut counts = self.counts.iter();
            counts
                .try_for_each(|((pass, what), count)| writeln!(out, "{count:8}  {pass:<20} {what}"))
        })
    }
}
