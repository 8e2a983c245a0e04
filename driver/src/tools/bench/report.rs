//! Sets results out as tables, for the terminal and for the page in `web/`.

use std::fmt::{self, Display};

use serde::Serialize;

use super::results::{Contender, Measurement, Results, geometric_mean};
use crate::compilation::page;
use crate::console::{Cell, Table};

const TEMPLATE: &str = include_str!("web/bench.html");
const STYLE: &str = include_str!("web/bench.css");
const SCRIPT: &str = include_str!("web/bench.js");

#[derive(Serialize)]
pub(super) struct Report {
    title: String,
    cases: Table,
    /// How many of that table's columns, at its end, are ratios.
    rivals: usize,
    /// The tables that follow, each with its title.
    summaries: Vec<(String, Table)>,
    pub(super) notes: Vec<String>,
}

impl Report {
    pub(super) fn new(results: &Results, baseline: Option<&Contender>) -> Self {
        let everyone: Vec<&Contender> = results.contenders.iter().chain(baseline).collect();
        let (own, rivals) = (everyone[0], &everyone[1..]);
        let mut title = format!("Measured on {}.", results.method());
        let mut summaries = Vec::new();
        if !rivals.is_empty() {
            title += " A ratio is the rival's time over ours: above 1, sysyc is faster.";
            summaries.push(scores(&everyone));
        }
        if !results.ablations.is_empty() {
            summaries.push(ablations(own, &results.ablations));
        }
        let named = (results.contenders.iter().map(|it| (it.name.clone(), it))).chain(
            results
                .ablations
                .iter()
                .map(|it| (format!("without {}", it.name), it)),
        );
        let notes = named.flat_map(|(name, contender)| {
            let failures = contender.failures();
            failures.map(move |(case, reason)| format!("FAIL {case} ({name}): {reason}"))
        });
        Self {
            title,
            cases: cases(own, rivals, results.core.is_some()),
            rivals: rivals.len(),
            summaries,
            notes: notes.collect(),
        }
    }

    pub(super) fn page(&self) -> String {
        page::fill_template(TEMPLATE, STYLE, SCRIPT, self)
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\n{}", self.title, self.cases)?;
        for (title, table) in &self.summaries {
            write!(out, "\n{title}\n\n{table}")?;
        }
        if !self.notes.is_empty() {
            writeln!(out, "\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}

fn ratio(value: Option<f64>) -> Cell {
    value.map_or(Cell::text("-"), |it| Cell::number(it, format!("{it:.3}")))
}

fn milliseconds(microseconds: f64) -> Cell {
    Cell::number(microseconds, format!("{:.3}", microseconds / 1000.0))
}

fn cases(own: &Contender, rivals: &[&Contender], is_modelled: bool) -> Table {
    let mut table = match is_modelled {
        true => Table::new(&["case", "cycles", "instructions", "mispredictions", "misses"]),
        false => Table::new(&["case", "milliseconds", "spread"]),
    };
    let own_columns = table.headings.len();
    table
        .headings
        .extend(rivals.iter().map(|it| format!("vs {}", it.name)));
    for (case, measurement) in &own.cases {
        let mut row = vec![Cell::text(case)];
        row.extend(figures(measurement));
        row.resize(own_columns, Cell::default());
        row.extend(rivals.iter().map(|rival| {
            match rival.cases.get(case) {
                Some(Measurement::Failed { .. }) => Cell::text("FAIL"),
                _ => ratio(
                    rival
                        .time(case)
                        .zip(own.time(case))
                        .map(|(theirs, ours)| theirs / ours),
                ),
            }
        }));
        table.rows.push(row);
    }
    let mut footer = vec![Cell::text("geometric mean")];
    let mean = geometric_mean(own.cases.values().filter_map(Measurement::time));
    footer.extend(mean.map(|it| {
        if is_modelled {
            Cell::count(it.round() as u64)
        } else {
            milliseconds(it)
        }
    }));
    footer.resize(own_columns, Cell::default());
    footer.extend(
        rivals
            .iter()
            .map(|rival| ratio(geometric_mean(own.speed_over(rival).map(|(_, it)| it)))),
    );
    table.footer.push(footer);
    table
}

fn figures(measurement: &Measurement) -> Vec<Cell> {
    match (measurement, measurement.time()) {
        (
            &Measurement::Modelled {
                cycles,
                instructions,
                mispredictions,
                misses,
            },
            _,
        ) => [cycles, instructions, mispredictions, misses]
            .map(Cell::count)
            .into(),
        (Measurement::Clocked { microseconds }, Some(median)) => {
            let (least, most) = (microseconds.iter().min(), microseconds.iter().max());
            let range = most.zip(least).map_or(0, |(most, least)| most - least);
            vec![milliseconds(median), Cell::percent(range as f64 / median)]
        }
        _ => vec![Cell::text("FAIL")],
    }
}

/// The contest's score: the geometric mean of the best time over a compiler's own, out of 100.
fn scores(everyone: &[&Contender]) -> (String, Table) {
    let cases = everyone[0].cases.keys();
    let best_time = |case| {
        everyone
            .iter()
            .try_fold(f64::INFINITY, |best, it| Some(best.min(it.time(case)?)))
    };
    let best: Vec<(&String, f64)> = cases
        .clone()
        .filter_map(|case| Some((case, best_time(case)?)))
        .collect();
    let mut table = Table::new(&["compiler", "passed", "score"]);
    for contender in everyone {
        let passed = cases
            .clone()
            .filter(|it| contender.time(it).is_some())
            .count();
        let score = geometric_mean(
            best.iter()
                .filter_map(|(case, best)| Some(100.0 * best / contender.time(case)?)),
        );
        table.rows.push(vec![
            Cell::text(&contender.name),
            Cell::count(passed as u64),
            score.map_or(Cell::text("-"), |it| Cell::number(it, format!("{it:.1}"))),
        ]);
    }
    let title = format!(
        "The contest's score, over the cases that all passed ({} of {}):",
        best.len(),
        cases.len()
    );
    (title, table)
}

fn ablations(own: &Contender, ablations: &[Contender]) -> (String, Table) {
    let mut table = Table::new(&["pass", "geometric mean", "most", "on"]);
    for without in ablations {
        let most = own.speed_over(without).max_by(|a, b| a.1.total_cmp(&b.1));
        let case = most
            .filter(|&(_, ratio)| ratio > 1.0)
            .map_or("", |(case, _)| case);
        table.rows.push(vec![
            Cell::text(&without.name),
            ratio(geometric_mean(own.speed_over(without).map(|(_, it)| it))),
            ratio(most.map(|(_, it)| it)),
            Cell::text(case),
        ]);
    }
    let worth = |row: &[Cell]| row[1].value.unwrap_or(0.0);
    table.rows.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    (
        "The time without each pass, over the time with it:".to_owned(),
        table,
    )
}
