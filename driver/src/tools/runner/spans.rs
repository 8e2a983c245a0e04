//! Which source each instruction came from, in an executable that the system's linker made.

use std::collections::BTreeMap;

use object::{Object, ObjectSection};
use sysyc_middle::ir::Span;

use crate::compilation::SPAN_SECTION;

/// By the address at which some code starts: where it ends, and its span.
#[derive(Default)]
pub(crate) struct SpanTable(BTreeMap<u64, (u64, Span)>);

impl SpanTable {
    /// It is empty unless the executable has a [`SPAN_SECTION`].
    pub(super) fn of(executable: &[u8]) -> Self {
        let file = object::File::parse(executable).ok();
        let section = file
            .as_ref()
            .and_then(|it| it.section_by_name(SPAN_SECTION)?.data().ok());
        let (numbers, _) = section.unwrap_or_default().as_chunks();
        let entries = numbers.as_chunks().0.iter().map(|entry: &[[u8; 4]; 4]| {
            let [from, to, start, end] = entry.map(u32::from_le_bytes);

            (from.into(), (to.into(), Span { start, end }))
        });
        Self(entries.filter(|(from, (to, _))| from < to).collect())
    }

    pub(super) fn span_at(&self, address: u64) -> Span {
        let before = self.0.range(..=address).next_back();
        let holder = before.filter(|(_, (end, _))| address < *end);
        holder.map_or(Span::default(), |(_, &(_, span))| span)
    }
}
