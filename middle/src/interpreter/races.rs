//! Finds the races between the [parts](crate::ir::Intrinsic::Part) of a call.
//!
//! The parts run one after another. For each byte that they touch, this keeps the first part that read it and the
//! one that wrote it. A later part races if it writes what an earlier one touched, or reads what one wrote.

use super::Fault;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The bytes that share an entry of the table.
const CHUNK: usize = 16;
const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Owners {
    reader: u32,
    writer: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
}

pub(super) struct Races {
    /// The numbers of the objects that the running part has made, which no other sees.
    own_objects: Range<usize>,
    pub(super) part: u32,
    /// By object and chunk.
    owners: FxHashMap<(usize, usize), [Owners; CHUNK]>,
}

impl Races {
    pub(super) fn new(own_objects: Range<usize>) -> Races {
        Races {
            own_objects,
            part: 0,
            owners: FxHashMap::default(),
        }
    }

    pub(super) fn note(
        &mut self,
        object: usize,
        bytes: Range<usize>,
        touch: Touch,
    ) -> Result<(), Fault> {
        if self.own_objects.contains(&object) || bytes.is_empty() {
            return Ok(());
        }
        let is_other = |part: u32| part != NOBODY && part != self.part;
        for chunk in bytes.start / CHUNK..bytes.end.div_ceil(CHUNK) {
            self.owners.try_reserve(1).or(Err(Fault::OutOfMemory))?;
            let unused = Owners {
                reader: NOBODY,
                writer: NOBODY,
            };
            let all = self
                .owners
                .entry((object, chunk))
                .or_insert([unused; CHUNK]);
            let first = chunk * CHUNK;
            for owners in
                &mut all[bytes.start.saturating_sub(first)..(bytes.end - first).min(CHUNK)]
            {
                if is_other(owners.writer) || (touch == Touch::Write && is_other(owners.reader)) {
                    return Err(Fault::Race);
                }
                match touch {
                    Touch::Read => owners.reader = owners.reader.min(self.part),
                    Touch::Write => owners.writer = self.part,
                }
            }
        }
        Ok(())
    }
}
