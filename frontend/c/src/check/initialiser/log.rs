//! The log of an initialiser's writes.
//!
//! Only if these are out of order can one override another, and they are then replayed into a map.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sysyc_frontend::limits::MAX_OBJECT_BYTES;

use super::path::{Repeat, Subobject};
use crate::check::{Checked, Checker};
use crate::typed::{Entry, Initialiser};
use crate::types::Type;

/// How many values the ranges of a unit may repeat. Each takes time and memory, though not text.
const MAX_REPEATED_ENTRIES: u64 = 1 << 22;

/// Gives some bits a value, or else takes back the values within them.
#[derive(Clone, Copy)]
pub(super) struct Write {
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) entry: Option<Entry>,
}

#[derive(Default)]
pub(super) struct Log {
    pub(super) writes: Vec<Write>,
    /// The member that each union was last given, by the union's offset and type.
    pub(super) active_members: FxHashMap<(u64, Type), u64>,
}

impl Checker<'_, '_> {
    /// Repeats the writes from `start` on, for the rest of a range.
    pub(super) fn repeat(&mut self, log: &mut Log, start: usize, repeat: &Repeat) -> Checked<()> {
        let model = log.writes[start..].to_vec();
        self.repeated_entries += repeat.further * model.len().max(1) as u64;
        if self.repeated_entries > MAX_REPEATED_ENTRIES {
            self.repeated_entries = MAX_REPEATED_ENTRIES;
            return self.fail(format!(
                "the ranges in initialisers may repeat {MAX_REPEATED_ENTRIES} values"
            ));
        }
        for bytes in (1..=repeat.further).map(|it| it * repeat.stride) {
            log.writes.extend(model.iter().map(|write| Write {
                start: write.start + 8 * bytes,
                end: write.end + 8 * bytes,
                entry: write.entry.map(|it| Entry {
                    offset: it.offset + bytes,
                    ..it
                }),
            }));
        }
        Ok(())
    }

    pub(super) fn take_back(&self, log: &mut Log, target: Subobject) {
        if let (None, Some(size)) = (target.bits, self.types.size(target.ty)) {
            let start = 8 * target.offset.min(MAX_OBJECT_BYTES);
            log.writes.push(Write {
                start,
                end: start + 8 * size.min(MAX_OBJECT_BYTES),
                entry: None,
            });
        }
    }
}

/// The entries that no later write covers, by their offsets.
pub(super) fn replay(writes: Vec<Write>) -> Initialiser {
    let mut reached = 0;
    let is_in_order = writes.iter().all(|write| {
        let follows = write.start >= reached;
        reached = if write.entry.is_some() {
            write.end
        } else {
            reached
        };
        follows
    });
    if is_in_order {
        return writes.into_iter().filter_map(|it| it.entry).collect();
    }
    let mut live = BTreeMap::new();
    for Write { start, end, entry } in writes {
        // Of two that start together, the longer is first.
        let within = (start, Reverse(end))..(end, Reverse(u64::MAX));
        while let Some((&key, _)) = (start < end)
            .then(|| live.range(within.clone()).next())
            .flatten()
        {
            live.remove(&key);
        }
        live.extend(entry.map(|it| ((start, Reverse(end)), it)));
    }
    live.into_values().collect()
}
