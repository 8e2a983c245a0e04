//! Adds up what the instructions cost, by the function, the loop and the line they came from.
//!
//! Each instruction counts for one function and one line, or else for what has no source, such as
//! the return from a function of the runtime. A function of the C library has a row, but no lines. So both tables add up to the whole run.

use std::collections::{BTreeMap, BTreeSet};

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

const LIBRARY: &str = "(the C library)";

/// A part of the source: its cost and its name.
type Place = (Counts, String);

/// The cost of each part of a program's source.
pub(super) struct Costs<'a> {
    source: &'a Source,
    total: Counts,
    /// The cycles of all instructions, of which each has a share. With threads they are more than those of the run.
    busy_cycles: u64,
    /// By the offset in the source at which an instruction's span starts.
    by_offset: BTreeMap<u32, Counts>,
    /// What came from no source, outside the library.
    sourceless: Counts,
    /// The functions that others compiled, by their symbols.
    library: BTreeMap<String, Counts>,
    /// The cycles of each line, by its index and by the function that holds its code in the end.
    copies: BTreeMap<usize, BTreeMap<String, u64>>,
}

impl<'a> Costs<'a> {
    pub(super) fn new(program: &Built, run: &Finished, source: &'a Source) -> Self {
        let mut costs = Self {
            source,
            total: run.counts,
            busy_cycles: run.profile.iter().map(|it| it.1.cycles).sum(),
            by_offset: BTreeMap::new(),
            sourceless: Counts::default(),
            library: BTreeMap::new(),
            copies: BTreeMap::new(),
        };
        let is_loaded = matches!(program.code, Code::Loaded(..));
        let own: BTreeSet<&str> = program
            .functions
            .iter()
            .map(|it| stem(&it.function))
            .collect();
        for &(address, counts) in &run.profile {
            let span = program.code.span_at(address);
            // The symbol of a private function is its name after a prefix that ends in `$`.
            let symbol = program
                .code
                .program()
                .and_then(|it| it.function_at(address));
            let name = symbol.and_then(|it| it.rsplit('$').next());
            if !span.is_known() {
                match name.filter(|it| is_loaded && !own.contains(stem(it))) {
                    Some(name) => *costs.library.entry(name.to_owned()).or_default() += counts,
                    None => costs.sourceless += counts,
                }
                continue;
            }
            *costs.by_offset.entry(span.start).or_default() += counts;
            if let Some(name) = name {
                let copies = costs
                    .copies
                    .entry(source.line_index(span.start))
                    .or_default();
                *copies.entry(name.to_owned()).or_default() += counts.cycles;
            }
        }
        costs
    }

    /// The costs as the page shows them.
    pub(super) fn heat(&self) -> Heat {
        let lines = self.by_line().into_iter().map(|(offset, counts)| LineHeat {
            offset,
            holder: self.holder(offset).map(str::to_owned),
            counts,
        });
        Heat {
            cycles: self.busy_cycles,
            lines: lines.collect(),
            library: self.in_library(),
            sourceless: self.sourceless,
        }
    }

    /// The function that holds the costliest copy of the line at `offset`, once calls have been inlined.
    fn holder(&self, offset: u32) -> Option<&str> {
        let copies = self.copies.get(&self.source.line_index(offset))?.iter();
        Some(copies.max_by_key(|&(_, cycles)| cycles)?.0)
    }

    /// The cost of each line that ran, with an offset in it.
    fn by_line(&self) -> Vec<(u32, Counts)> {
        let mut lines: BTreeMap<usize, (u32, Counts)> = BTreeMap::new();
        for (&offset, &counts) in &self.by_offset {
            let line = lines.entry(self.source.line_index(offset));
            line.or_insert((offset, Counts::default())).1 += counts;
        }
        lines.into_values().collect()
    }

    fn in_library(&self) -> Counts {
        sum(self.library.values().copied())
    }

    /// The name of the file at `offset` and a colon, unless it is the first.
    fn file_prefix(&self, offset: u32) -> String {
        match &self.source.origin(offset).file {
            file if file == self.source.name() => String::new(),
            file => format!("{file}:"),
        }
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
        let library = self.library.iter();
        places.extend(library.map(|(name, &counts)| (counts, format!("{name} (library)"))));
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
                format!(
                    "lines {}{first}-{last}, in {}",
                    self.file_prefix(it.span.start),
                    it.function
                ),
            )
        });
        let lines = self.by_line().into_iter().map(|(offset, counts)| {
            let (file, line) = (self.file_prefix(offset), self.source.line(offset));
            let text = self.source.line_text(offset).trim().chars();
            let text: String = text.take(MAX_QUOTED_CHARACTERS).collect();
            (counts, format!("{file}{line}: {text}"))
        });
        let [cycles, instructions, mispredictions, misses] = cells(self.total).map(|it| it.text);
        format!(
            "On the model of {core}: {cycles} cycles, {instructions} instructions, \
             {mispredictions} mispredictions, {misses} misses\n\n{}\n{}\n{}",
            self.whole_table(
                "function",
                self.by_function(functions),
                Counts::default(),
                top
            ),
            self.table("loop", loops.collect(), top).0,
            self.whole_table("line", lines.collect(), self.in_library(), top),
        )
    }

    /// A table of places that do not overlap. It ends with what its `top` rows leave out, and
    /// with the part of the `library` that is no place.
    fn whole_table(&self, heading: &str, places: Vec<Place>, library: Counts, top: usize) -> Table {
        let (mut table, rest) = self.table(heading, places, top);
        let name = format!("({} more)", rest.len());
        let remainders = [
            (sum(rest.into_iter().map(|(counts, _)| counts)), name),
            (library, LIBRARY.to_owned()),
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
        let share = Cell::percent(counts.cycles as f64 / self.busy_cycles.max(1) as f64);
        let figures = [share].into_iter().chain(cells(counts));
        figures.chain([Cell::text(name)]).collect()
    }
}

/// A copy that a pass makes of `f` is called `f.` and a suffix.
fn stem(function: &str) -> &str {
    function.split_once('.').map_or(function, |it| it.0)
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
