//! The source as the page shows it: the first file, and then each other one that gives code.
//!
//! The page knows a line by its row on this sheet. With one file, that is the line's own number.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use sysyc_frontend::Source;
use sysyc_middle::ir::Module;

pub(super) struct Sheet<'a> {
    source: &'a Source,
    /// The first row of each stretch of the source that is shown, by its offset.
    stretches: BTreeMap<u32, u32>,
    pub(super) text: String,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(source: &'a Source, module: &Module) -> Self {
        let bodies = module.bodies();
        let spans = bodies.flat_map(|(_, body)| body.all_insts().map(|it| body.span(it)));
        let offsets = spans.map(|it| it.start).chain([0]);
        let starts: BTreeSet<usize> = offsets.map(|it| source.stretch(it).start).collect();
        let (mut stretches, mut text, mut row) = (BTreeMap::new(), String::new(), 1);
        for start in starts.into_iter().map(|it| it as u32) {
            if start != 0 {
                let file = source.origin(start).file.replace('\n', " ");
                text += &format!("// {file}\n");
                row += 1;
            }
            stretches.insert(start, row);
            // Each but the last ends with a line end.
            let lines = &source.text()[source.stretch(start)];
            text += lines;
            row += lines.matches('\n').count() as u32;
        }
        Self {
            source,
            stretches,
            text,
        }
    }

    /// The row that holds a byte offset, from 1, or 0 if none does.
    pub(super) fn row(&self, offset: u32) -> u32 {
        let start = self.source.stretch(offset).start as u32;
        let below = self.source.line_index(offset) - self.source.line_index(start);
        self.stretches.get(&start).map_or(0, |it| it + below as u32)
    }

    /// `[first row, file, first line]` for each stretch.
    pub(super) fn parts(&self) -> Value {
        let parts = self.stretches.iter().map(|(&start, row)| {
            let origin = self.source.origin(start);
            json!([row, origin.file, origin.first_line])
        });
        parts.collect()
    }
}
