//! Adds up what the instructions cost, by the function, the loop and the line they came from.
//!
//! Each instruction counts for one function and one line, or else for what has no source, such as
//! the return from a function of the runtime. So both tables add up to the whole run.

use std::collections::BTreeMap;

use sysyc_backend_riscv::Core;
use sysyc_frontend::Source;
use sysyc_middle::ir::Span;
use sysyc_simulator::Counts;

use crate::compilation::outline::Region;
use crate::compilation::page::{Heat, LineHeat};
use crate::console::{Cell, Table};
use crate::tools::runner::{Built, Code, Finished};

/// A table quotes no more of a line than this.
const MAX_QUOTED_CHARACTERS: usize = 60;
/// What a table calls the code that came from no source.
const SOURCELESS: &str = "(returns from the runtime, and other code without a line)";

/// A part of the source: its cost and its name.
type Place = (Counts, String);

/// The cost of each part of a program's source.
pub(super) struct Costs<'a> {
    source: &'a Source,
    total: Counts,
    /// By the offset in the source at which an instruction's span starts.
    by_offset: BTreeMap<u32, Counts>,
    /// What came from no source.
    sourceless: Counts,
    /// The cycles of each line, by the function that holds its code in the end.
    copies: BTreeMap<u32, BTreeMap<String, u64>>,
}

impl<'a> Costs<'a> {
    pub(super) fn new(program: &Built, run: &Finished, source: &'a Source) -> Self {
        let mut costs = Self {
            source,
            total: run.counts,
            by_offset: BTreeMap::new(),
            sourceless: Counts::default(),
            copies: BTreeMap::new(),
        };
        let Code::Own(executable) = &program.code else {
            costs.sourceless = run.counts;
            return costs;
        };
        for &(address, counts) in &run.profile {
            let span = executable.span_at(address);
            if !span.is_known() {
                costs.sourceless += counts;
                continue;
            }
            *costs.by_offset.entry(span.start).or_default() += counts;
            // The symbol of a private function is its name after a prefix that ends in `$`.
            let symbol = executable.program().function_at(address);
            if let Some(name) = symbol.and_then(|it| it.rsplit('$').next()) {
                let copies = costs.copies.entry(source.line(span.start)).or_default();
                *copies.entry(name.to_owned()).or_default() += counts.cycles;
            }
        }
        costs
    }

    /// The costs as the page shows them.
    pub(super) fn heat(&self) -> Heat {
        let lines = self.by_line().into_iter().map(|(line, counts)| LineHeat {
            line,
            holder: self.holder(line).map(str::to_owned),
            counts,
        });
        Heat {
            cycles: self.total.cycles,
            lines: lines.collect(),
            sourceless: self.sourceless,
        }
    }

    /// The function that holds the costliest copy of `line`, once calls have been inlined.
    fn holder(&self, line: u32) -> Option<&str> {
        let copies = self.copies.get(&line)?.iter();
        Some(copies.max_by_key(|&(_, cycles)| cycles)?.0)
    }

    fn by_line(&self) -> BTreeMap<u32, Counts> {
        let mut lines: BTreeMap<u32, Counts> = BTreeMap::new();
        for (&offset, &counts) in &self.by_offset {
            *lines.entry(self.source.line(offset)).or_default() += counts;
        }
        lines
    }

    fn within(&self, span: Span) -> Counts {
        sum(self
            .by_offset
            .range(span.start..span.end)
            .map(|(_, &it)| it))
    }

    /// One definition may give several functions, as for each shape of its tensors. They share
    /// their source, which counts for the first of them.
    fn by_function(&self, functions: &[Region]) -> Vec<Place> {
        let mut unclaimed = self.by_offset.clone();
        let places = functions.iter().map(|it| {
            let claimed = unclaimed.extract_if(it.span.start..it.span.end, |_, _| true);
            (sum(claimed.map(|(_, counts)| counts)), it.function.clone())
        });
        let mut places: Vec<Place> = places.collect();
        places.push((
            sum(unclaimed.into_values()),
            "(outside functions)".to_owned(),
        ));
        places
    }

    /// The `top` costliest of each kind.
    pub(super) fn tables(
        &self,
        core: Core,
        functions: &[Region],
        loops: &[Region],
        top: usize,
    ) -> String {
        let loops = loops.iter().map(|it| {
            let (first, last) = (
                self.source.line(it.span.start),
                self.source.line(it.span.end),
            );
            (
                self.within(it.span),
                format!("lines {first}-{last}, in {}", it.function),
            )
        });
        let texts: Vec<&str> = self.source.text().split('\n').collect();
        let lines = self.by_line().into_iter().map(|(line, counts)| {
            let text = texts[line as usize - 1]
                .trim()
                .chars()
                .take(MAX_QUOTED_CHARACTERS);
            (counts, format!("{line}: {}", text.collect::<String>()))
        });
        let [cycles, instructions, mispredictions, misses] = cells(self.total).map(|it| it.text);
        format!(
            "On the model of {core}: {cycles} cycles, {instructions} instructions, \
             {mispredictions} mispredictions, {misses} misses\n\n{}\n{}\n{}",
            self.whole_table("function", self.by_function(functions), top),
            self.table("loop", loops.collect(), top).0,
            self.whole_table("line", lines.collect(), top),
        )
    }

    /// A table of places that do not overlap. It ends with what its `top` rows leave out.
    fn whole_table(&self, heading: &str, places: Vec<Place>, top: usize) -> Table {
        let (mut table, rest) = self.table(heading, places, top);
        let name = format!("({} more)", rest.len());
        let remainders = [
            (sum(rest.into_iter().map(|(counts, _)| counts)), name),
            (self.sourceless, SOURCELESS.to_owned()),
        ];
        let remainders = remainders.into_iter().filter(|it| it.0.instructions > 0);
        table.footer.extend(remainders.map(|it| self.row(it)));
        table
    }

    /// A table of the `top` costliest places, and the others that ran.
    fn table(&self, heading: &str, mut places: Vec<Place>, top: usize) -> (Table, Vec<Place>) {
        places.retain(|(counts, _)| counts.instructions > 0);
        places.sort_by_key(|(counts, _)| std::cmp::Reverse(counts.cycles));
        let rest = places.split_off(top.min(places.len()));
        let mut table = Table::new(&[
            "share",
            "cycles",
            "instructions",
            "mispredictions",
            "misses",
            heading,
        ]);
        table.rows.extend(places.into_iter().map(|it| self.row(it)));
        (table, rest)
    }

    fn row(&self, (counts, name): Place) -> Vec<Cell> {
        let share = Cell::percent(counts.cycles as f64 / self.total.cycles.max(1) as f64);
        let figures = [share].into_iter().chain(cells(counts));
        figures.chain([Cell::text(name)]).collect()
    }
}

fn sum(all: impl Iterator<Item = Counts>) -> Counts {
    let mut sum = Counts::default();
    all.for_each(|it| sum += it);
    sum
}

fn cells(counts: Counts) -> [Cell; 4] {
    [
        counts.cycles,
        counts.instructions,
        counts.mispredictions,
        counts.misses,
    ]
    .map(Cell::count)
}
