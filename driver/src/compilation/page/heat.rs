//! What a run cost, for the page to show beside the source.

use serde_json::{Value, json};
use sysyc_simulator::Counts;

use super::sheet::Sheet;

pub(crate) struct Heat {
    /// Those of the whole run.
    pub(crate) cycles: u64,
    /// The lines that ran, in order.
    pub(crate) lines: Vec<LineHeat>,
    /// What the C library cost.
    pub(crate) library: Counts,
    /// What else came from no source.
    pub(crate) sourceless: Counts,
}

pub(crate) struct LineHeat {
    /// Any offset in the line.
    pub(crate) offset: u32,
    /// The function that holds its costliest copy, once calls have been inlined.
    pub(crate) holder: Option<String>,
    pub(crate) counts: Counts,
}

impl Heat {
    pub(super) fn data(&self, sheet: &Sheet) -> Value {
        let figures = |it: Counts| [it.cycles, it.instructions, it.mispredictions, it.misses];
        let lines = (self.lines.iter()).map(
            |it| json!({ "line": sheet.row(it.offset), "holder": it.holder, "counts": figures(it.counts) }),
        );
        json!({
            "cycles": self.cycles,
            "lines": lines.collect::<Vec<_>>(),
            "library": figures(self.library),
            "sourceless": figures(self.sourceless),
        })
    }
}
