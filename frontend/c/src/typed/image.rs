//! The initial contents of a static object: runs of bytes among zeros, and the addresses that the linker fills in.

use std::collections::BTreeMap;

use super::SymbolId;
use crate::types::{BitField, WORD_BYTES};

/// A gap of this many zeros costs about as much as a new run.
const MAX_GAP: u64 = 32;

/// The address of a symbol, plus a number of bytes.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub(crate) symbol: SymbolId,
    pub(crate) addend: i64,
}

/// It is written from the front: no write starts before an earlier one.
#[derive(Clone, Default)]
pub(crate) struct Image {
    /// Each with its offset, in order.
    pub(crate) runs: Vec<(u64, Vec<u8>)>,
    /// Each lies within a run.
    pub(crate) addresses: BTreeMap<u64, Address>,
}

impl Image {
    /// The offset after the last byte that was written.
    pub(crate) fn end(&self) -> u64 {
        (self.runs.last()).map_or(0, |(start, bytes)| start + bytes.len() as u64)
    }

    /// These bytes, to be overwritten.
    fn window(&mut self, offset: u64, length: u64) -> &mut [u8] {
        let reach = offset.saturating_sub(WORD_BYTES - 1)..offset + length;
        while let Some((&at, _)) = self.addresses.range(reach.clone()).next() {
            self.addresses.remove(&at);
        }
        if self.runs.is_empty() || offset > self.end() + MAX_GAP {
            self.runs.push((offset, Vec::new()));
        }
        let (start, bytes) = self.runs.last_mut().expect("there is a run");
        let range = (offset - *start) as usize..(offset + length - *start) as usize;
        bytes.resize(bytes.len().max(range.end), 0);
        &mut bytes[range]
    }

    pub(crate) fn write(&mut self, offset: u64, bytes: &[u8]) {
        self.window(offset, bytes.len() as u64)
            .copy_from_slice(bytes);
    }

    pub(crate) fn write_bits(&mut self, offset: u64, field: BitField, value: u128) {
        let shift = field.start % 8;
        let length = (shift + field.width).div_ceil(8);
        let mask = ((1u128 << field.width) - 1) << shift;
        let window = self.window(offset + u64::from(field.start / 8), length.into());
        let fresh = (value << shift & mask).to_le_bytes();
        for ((byte, mask), fresh) in window.iter_mut().zip(mask.to_le_bytes()).zip(fresh) {
            *byte = *byte & !mask | fresh;
        }
    }

    pub(crate) fn write_address(&mut self, offset: u64, address: Address) {
        self.window(offset, WORD_BYTES).fill(0);
        self.addresses.insert(offset, address);
    }

    /// Whether an address starts before `offset` and ends after it.
    pub(crate) fn splits_address(&self, offset: u64) -> bool {
        let before = offset.saturating_sub(WORD_BYTES - 1)..offset;
        self.addresses.range(before).next().is_some()
    }

    /// Writes the `length` bytes that `source` has at `from`.
    pub(crate) fn splice(&mut self, offset: u64, source: &Image, from: u64, length: u64) {
        let length = length.min(source.end().saturating_sub(from));
        self.write(offset, &source.read(from, length));
        let addresses = source.addresses.range(from..from + length);
        (self.addresses).extend(addresses.map(|(at, &address)| (offset + at - from, address)));
    }

    pub(crate) fn read(&self, offset: u64, length: u64) -> Vec<u8> {
        let mut found = vec![0; length as usize];
        let first = (self.runs).partition_point(|(start, it)| start + it.len() as u64 <= offset);
        for (start, bytes) in self.runs[first..]
            .iter()
            .take_while(|it| it.0 < offset + length)
        {
            let from = offset.max(*start);
            let count = ((offset + length).min(start + bytes.len() as u64) - from) as usize;
            found[(from - offset) as usize..][..count]
                .copy_from_slice(&bytes[(from - start) as usize..][..count]);
        }
        found
    }
}
