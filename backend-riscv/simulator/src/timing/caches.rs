//! Which lines the caches hold: one cache for code, one for data, and a second level behind both.

use sysyc_cores::{CacheShape, Caches};

pub(super) const LINE_BYTES: u64 = 64;
/// The runs of misses that a prefetcher follows at once,
const STREAMS: usize = 8;
/// and the longest stride that it can follow, in lines.
const MAX_STRIDE: u64 = 4;

/// A set-associative cache that evicts the least recently used line.
struct Cache {
    ways: usize,
    set_mask: usize,
    /// Set after set, each with its most recent line first. No program has line 0.
    lines: Vec<u64>,
}

impl Cache {
    fn new(CacheShape { kib, ways, .. }: CacheShape) -> Cache {
        let lines = kib * 1024 / LINE_BYTES as usize;
        Cache {
            ways,
            set_mask: lines / ways - 1,
            lines: vec![0; lines],
        }
    }

    /// Brings `line` in, and tells whether it was there already.
    #[inline(always)]
    fn touch(&mut self, line: u64) -> bool {
        let first = (line as usize & self.set_mask) * self.ways;
        let mut displaced = line;
        self.lines[first..first + self.ways].iter_mut().any(|way| {
            std::mem::swap(way, &mut displaced);
            displaced == line
        })
    }
}

pub(super) struct Hierarchy {
    code: Cache,
    data: Cache,
    second_level: Cache,
    second_level_cycles: u64,
    memory_cycles: u64,
    prefetched_cycles: Option<u64>,
    fetched_line: u64,
    /// The last line of each stream, the oldest stream first.
    streams: [u64; STREAMS],
}

impl Hierarchy {
    pub(super) fn new(caches: &Caches) -> Hierarchy {
        Hierarchy {
            code: Cache::new(caches.code),
            data: Cache::new(caches.data),
            second_level: Cache::new(caches.second_level),
            second_level_cycles: caches.second_level_cycles,
            memory_cycles: caches.memory_cycles,
            prefetched_cycles: caches.prefetched_cycles,
            fetched_line: 0,
            streams: [0; STREAMS],
        }
    }

    /// The cycles that it takes to get the code at `address`, beyond those of a hit.
    #[inline(always)]
    pub(super) fn fetch(&mut self, address: u64) -> u64 {
        let line = address / LINE_BYTES;
        if std::mem::replace(&mut self.fetched_line, line) == line || self.code.touch(line) {
            return 0;
        }
        self.refill(line)
    }

    /// The same for data.
    #[inline(always)]
    pub(super) fn access(&mut self, address: u64) -> u64 {
        let line = address / LINE_BYTES;
        if self.data.touch(line) {
            return 0;
        }
        let cycles = self.refill(line);
        self.prefetched_cycles
            .filter(|_| self.continues_stream(line))
            .unwrap_or(cycles)
    }

    fn refill(&mut self, line: u64) -> u64 {
        match self.second_level.touch(line) {
            true => self.second_level_cycles,
            false => self.memory_cycles,
        }
    }

    fn continues_stream(&mut self, line: u64) -> bool {
        let near = self
            .streams
            .iter()
            .position(|it| it.abs_diff(line) <= MAX_STRIDE);
        if near.is_none() {
            self.streams.rotate_left(1);
        }
        self.streams[near.unwrap_or(STREAMS - 1)] = line;
        near.is_some()
    }
}
