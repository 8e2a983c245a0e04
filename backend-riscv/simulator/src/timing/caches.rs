//! Which lines the caches hold: for each core one cache for code and one for data, and a second level behind all.
//!
//! A core that writes a line takes it out of the other cores' caches, and then owns it until another reads it. Either
//! move has a price.

use sysyc_cores::{CacheShape, Caches};

pub(super) const LINE_BYTES: u64 = 64;
/// The runs of misses that a prefetcher follows at once,
const STREAMS: usize = 8;
/// and the longest stride that it can follow, in lines.
const MAX_STRIDE: u64 = 4;
/// How many owners are remembered, by the low bits of their lines.
const OWNERS: usize = 1 << 16;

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
        let mut displaced = line;
        self.set(line).iter_mut().any(|way| {
            std::mem::swap(way, &mut displaced);
            displaced == line
        })
    }

    #[inline(always)]
    fn set(&mut self, line: u64) -> &mut [u64] {
        let first = (line as usize & self.set_mask) * self.ways;
        &mut self.lines[first..first + self.ways]
    }

    /// Takes `line` out, and tells whether it was there.
    fn evict(&mut self, line: u64) -> bool {
        let set = self.set(line);
        let Some(way) = set.iter().position(|&it| it == line) else {
            return false;
        };
        set[way] = 0;
        set[way..].rotate_left(1);
        true
    }
}

/// What one core has to itself.
struct FirstLevel {
    code: Cache,
    data: Cache,
    fetched_line: u64,
    /// The last line of each stream, the oldest stream first.
    streams: [u64; STREAMS],
}

pub(super) struct Hierarchy<'a> {
    figures: &'a Caches,
    own: FirstLevel,
    running: usize,
    /// Those of the other cores, by their numbers. There is none while only one core has run.
    others: Vec<Option<FirstLevel>>,
    /// Lines that were written, each with the core that did.
    owners: Vec<(u64, usize)>,
    second_level: Cache,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(figures: &'a Caches) -> Hierarchy<'a> {
        Hierarchy {
            figures,
            own: FirstLevel::new(figures),
            running: 0,
            others: Vec::new(),
            owners: Vec::new(),
            second_level: Cache::new(figures.second_level),
        }
    }

    /// Makes the accesses that follow those of `core`, which is not the running one.
    pub(super) fn switch_to(&mut self, core: usize) {
        self.owners.resize(OWNERS, (0, 0));
        self.others
            .resize_with(self.others.len().max(core.max(self.running) + 1), || None);
        let next = self.others[core]
            .take()
            .unwrap_or_else(|| FirstLevel::new(self.figures));
        self.others[self.running] = Some(std::mem::replace(&mut self.own, next));
        self.running = core;
    }

    /// The cycles that it takes to get the code at `address`, beyond those of a hit.
    #[inline(always)]
    pub(super) fn fetch(&mut self, address: u64) -> u64 {
        let line = address / LINE_BYTES;
        if std::mem::replace(&mut self.own.fetched_line, line) == line || self.own.code.touch(line)
        {
            return 0;
        }
        self.refill(line)
    }

    /// The same for data.
    #[inline(always)]
    pub(super) fn access(&mut self, address: u64, is_write: bool) -> u64 {
        let line = address / LINE_BYTES;
        let is_hit = self.own.data.touch(line);
        match is_hit && (!is_write || self.others.is_empty()) {
            true => 0,
            false => self.obtain(line, is_write, is_hit),
        }
    }

    /// The cycles that it takes to get `line`, or the right to write it.
    #[inline(never)]
    fn obtain(&mut self, line: u64, is_write: bool, is_hit: bool) -> u64 {
        if !self.others.is_empty() && self.moves(line, is_write, is_hit) {
            self.second_level.touch(line);
            return self.figures.transfer_cycles;
        }
        if is_hit {
            return 0;
        }
        let cycles = self.refill(line);
        (self.figures.prefetched_cycles)
            .filter(|_| self.own.continues_stream(line))
            .unwrap_or(cycles)
    }

    /// Whether another core must give up `line`, or hand over what it wrote there. No prefetcher hides that.
    fn moves(&mut self, line: u64, is_write: bool, is_hit: bool) -> bool {
        let owner = &mut self.owners[line as usize % OWNERS];
        if is_write {
            let is_owned = std::mem::replace(owner, (line, self.running)) == (line, self.running);
            let others = self.others.iter_mut().flatten();
            return !(is_owned && is_hit)
                && others
                    .filter_map(|it| it.data.evict(line).then_some(()))
                    .count()
                    > 0;
        }
        if owner.0 != line {
            return false;
        }
        let (_, writer) = std::mem::take(owner);
        (self.others[writer].as_mut()).is_some_and(|it| it.data.set(line).contains(&line))
    }

    fn refill(&mut self, line: u64) -> u64 {
        match self.second_level.touch(line) {
            true => self.figures.second_level_cycles,
            false => self.figures.memory_cycles,
        }
    }
}

impl FirstLevel {
    fn new(figures: &Caches) -> FirstLevel {
        FirstLevel {
            code: Cache::new(figures.code),
            data: Cache::new(figures.data),
            fetched_line: 0,
            streams: [0; STREAMS],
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
