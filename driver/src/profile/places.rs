//! Adds up what the instructions cost, by the function, the loop and the line they came from.

use std::collections::BTreeMap;

use sysyc_backend_riscv::Core;
use sysyc_frontend::Source;
use sysyc_middle::ir::Span;
use sysyc_simulator::Counts;

use crate::outline::Region;
use crate::runner::{Built, Code, Finished};
use crate::table::{Cell, Table};

/// A table quotes no more of a line than this.
const MAX_QUOTED_CHARACTERS: usize = 60;

/// The cost of each part of a program's source.
pub(crate) struct Heat<'a> {
    source: &'a Source,
    pub(crate) total: Counts,
    /// By the offset in the source at which an instruction's span starts.
    by_offset: BTreeMap<u32, Counts>,
}

impl<'a> Heat<'a> {
    pub(super) fn new(program: &Built, run: &Finished, source: &'a Source) -> Self {
        let mut by_offset: BTreeMap<u32, Counts> = BTreeMap::new();
        if let Code::Own(executable) = &program.code {
            let shares = run
                .profile
                .iter()
                .map(|&(address, counts)| (executable.span_at(address), counts));
            for (span, counts) in shares.filter(|(span, _)| span.is_known()) {
                *by_offset.entry(span.start).or_default() += counts;
            }
        }
        Self {
            source,
            total: run.counts,
            by_offset,
        }
    }

    pub(crate) fn by_line(&self) -> BTreeMap<u32, Counts> {
        let mut lines: BTreeMap<u32, Counts> = BTreeMap::new();
        for (&offset, &counts) in &self.by_offset {
            *lines.entry(self.source.line(offset)).or_default() += counts;
        }
        lines
    }

    fn within(&self, span: Span) -> Counts {
        let mut sum = Counts::default();
        self.by_offset
            .range(span.start..span.end)
            .for_each(|(_, &it)| sum += it);
        sum
    }

    /// The `top` costliest of each kind.
    pub(super) fn tables(
        &self,
        core: Core,
        functions: &[Region],
        loops: &[Region],
        top: usize,
    ) -> String {
        let functions = functions
            .iter()
            .map(|it| (self.within(it.span), it.function.clone()));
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
            self.table("function", functions.collect(), top),
            self.table("loop", loops.collect(), top),
            self.table("line", lines.collect(), top),
        )
    }

    fn table(&self, heading: &str, mut places: Vec<(Counts, String)>, top: usize) -> Table {
        places.retain(|(counts, _)| counts.instructions > 0);
        places.sort_by_key(|(counts, _)| std::cmp::Reverse(counts.cycles));
        let mut table = Table::new(&[
            "share",
            "cycles",
            "instructions",
            "mispredictions",
            "misses",
            heading,
        ]);
        for (counts, name) in places.into_iter().take(top) {
            let share = Cell::percent(counts.cycles as f64 / self.total.cycles.max(1) as f64);
            table.rows.push(
                [share]
                    .into_iter()
                    .chain(cells(counts))
                    .chain([Cell::text(name)])
                    .collect(),
            );
        }
        table
    }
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
