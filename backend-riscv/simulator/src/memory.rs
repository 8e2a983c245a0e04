//! The address space: the program's segments, then the heap, the stack and the mapping area.
//!
//! An address is an index into one array, so an access is a look at its page's rights and a copy.
//! The array is large, so it comes straight from the operating system, which backs only the pages
//! that are touched. An allocator might clear them all.

use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};

use crate::{Access, Fault, Program};

pub(crate) const PAGE_BYTES: u64 = 4096;
/// The contest's programs keep large arrays on the stack.
const MAX_STACK_BYTES: u64 = 1 << 30;
const MIN_THREAD_STACK_BYTES: u64 = 1 << 28;
const MAX_HEAP_BYTES: u64 = 1 << 28;
/// This bounds the table of pages, however high the limit is.
const MAX_MAPPING_BYTES: u64 = 1 << 36;
/// Never mapped, below the stack. A frame would have to be larger than this to step over it.
const GUARD_BYTES: u64 = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rights {
    None,
    Read,
    Write,
}

pub(crate) struct Memory {
    bytes: MmapMut,
    pages: Vec<Rights>,
    /// The most that all of it may take.
    pub(crate) limit: u64,
    pub(crate) code: Range<u64>,
    /// Where the program may ask for more pages,
    pub(crate) heap: Range<u64>,
    /// and for what the limit leaves beyond that. It comes last, so that its size moves nothing.
    pub(crate) mapping_area: Range<u64>,
    pub(crate) stack: Range<u64>,
}

impl Memory {
    /// Loads `program`. Its segments and the rest together take at most `limit` bytes, but for the stacks
    /// of `more_threads`.
    pub(crate) fn new(program: &Program, limit: u64, more_threads: usize) -> Result<Memory, Fault> {
        // Sign extension must not change an address.
        let limit = if program.is_rv32 {
            limit.min((1 << 31) - 2 * GUARD_BYTES - PAGE_BYTES)
        } else {
            limit
        };
        let ends = program.segments.iter().map(|it| it.addresses.end);
        let used = ends.max().unwrap_or(0).checked_next_multiple_of(PAGE_BYTES);
        // An instruction records its address in 32 bits.
        let fits = |&used: &u64| used < limit && program.code().end <= u32::MAX.into();
        let used = used.filter(fits).ok_or(Fault::MemoryLimit)?;
        let spare_pages = (limit - used) / PAGE_BYTES;
        let heap = used..used + (spare_pages / 4 * PAGE_BYTES).min(MAX_HEAP_BYTES);
        let stack_bytes = (spare_pages * 3 / 4 * PAGE_BYTES).min(MAX_STACK_BYTES);
        let stack_start = heap.end.saturating_add(GUARD_BYTES);
        let stack = stack_start..stack_start.saturating_add(stack_bytes);

        if stack.is_empty() {
            return Err(Fault::MemoryLimit);
        }
        let left = spare_pages * PAGE_BYTES - (heap.end - heap.start) - stack_bytes;
        let area_start = stack.end.saturating_add(GUARD_BYTES);
        let stacks = more_threads as u64 * stack_bytes.max(MIN_THREAD_STACK_BYTES);
        let area_end = area_start.saturating_add(left.min(MAX_MAPPING_BYTES) + stacks);
        // Without the area, the program is only refused memory sooner.
        let (bytes, pages) = (reserve(area_end).or_else(|| reserve(stack.end)))
            .ok_or(Fault::OutOfMemory(stack.end))?;
        let mut memory = Memory {
            mapping_area: area_start..area_start.max(bytes.len() as u64),
            bytes,
            pages,
            limit,
            code: program.code(),
            heap,
            stack: stack.clone(),
        };
        memory.protect(stack, Rights::Write);
        for segment in &program.segments {
            let start = segment.addresses.start as usize;
            memory.bytes[start..][..segment.bytes.len()].copy_from_slice(&segment.bytes);
            let rights = match segment.access {
                Access::Write => Rights::Write,
                Access::Read | Access::Execute => Rights::Read,
            };
            for page in &mut memory.pages[pages_of(segment.addresses.clone())] {
                *page = rights.max(*page);
            }
        }
        Ok(memory)
    }

    /// Whether `addresses` are all where there can be pages.
    pub(crate) fn holds(&self, addresses: &Range<u64>) -> bool {
        let parts = [
            &(PAGE_BYTES..self.heap.end),
            &self.stack,
            &self.mapping_area,
        ];
        (parts.iter()).any(|it| it.start <= addresses.start && addresses.end <= it.end)
    }

    /// Sets the rights to the pages of `addresses`, which it [holds](Self::holds).
    pub(crate) fn protect(&mut self, addresses: Range<u64>, rights: Rights) {
        self.pages[pages_of(addresses)].fill(rights);
    }

    pub(crate) fn rights(&self, address: u64) -> Rights {
        self.pages[(address / PAGE_BYTES) as usize]
    }

    /// Sets `addresses` to zero. What is zero already is not written, so it stays without backing.
    pub(crate) fn clear(&mut self, addresses: Range<u64>) {
        let bytes = &mut self.bytes[addresses.start as usize..addresses.end as usize];
        let pages = bytes.chunks_mut(PAGE_BYTES as usize);
        pages.filter(|it| !is_zero(it)).for_each(|it| it.fill(0));
    }

    /// Copies whole pages onto others that are zero, sparing those likewise.
    pub(crate) fn copy_pages(&mut self, from: Range<u64>, to: u64) {
        for offset in (0..from.end - from.start).step_by(PAGE_BYTES as usize) {
            let start = (from.start + offset) as usize;
            let page = start..start + PAGE_BYTES as usize;
            if !is_zero(&self.bytes[page.clone()]) {
                self.bytes.copy_within(page, (to + offset) as usize);
            }
        }
    }

    #[inline(always)]
    fn allows(&self, address: u64, needed: Rights) -> bool {
        let rights = self.pages.get((address / PAGE_BYTES) as usize);
        rights.is_some_and(|&rights| rights >= needed)
    }

    /// Like [`load`](Self::load), for the interpreter's loop, which words the fault later.
    #[inline(always)]
    pub(crate) fn try_load<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        if !self.allows(address, Rights::Read) {
            return None;
        }
        self.bytes.get(address as usize..)?.first_chunk().copied()
    }

    #[inline(always)]
    pub(crate) fn try_store<const N: usize>(&mut self, address: u64, value: [u8; N]) -> Option<()> {
        if !self.allows(address, Rights::Write) {
            return None;
        }
        *self.bytes.get_mut(address as usize..)?.first_chunk_mut()? = value;
        Some(())
    }

    pub(crate) fn load<const N: usize>(&self, address: u64) -> Result<[u8; N], Fault> {
        self.try_load(address).ok_or(Fault::StrayRead(address))
    }

    pub(crate) fn store<const N: usize>(
        &mut self,
        address: u64,
        value: [u8; N],
    ) -> Result<(), Fault> {
        self.try_store(address, value)
            .ok_or(Fault::StrayWrite(address))
    }

    fn range(&self, address: u64, length: u64, needed: Rights) -> Option<Range<usize>> {
        if length == 0 {
            return Some(0..0);
        }
        let end = address.checked_add(length)?;
        let pages = self.pages.get(pages_of(address..end))?;
        let is_allowed = pages.iter().all(|&rights| rights >= needed);
        is_allowed.then_some(address as usize..end as usize)
    }

    pub(crate) fn slice(&self, address: u64, length: u64) -> Result<&[u8], Fault> {
        let range = self.range(address, length, Rights::Read);
        Ok(&self.bytes[range.ok_or(Fault::StrayRead(address))?])
    }

    pub(crate) fn slice_mut(&mut self, address: u64, length: u64) -> Result<&mut [u8], Fault> {
        let range = self.range(address, length, Rights::Write);
        Ok(&mut self.bytes[range.ok_or(Fault::StrayWrite(address))?])
    }

    pub(crate) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        self.slice_mut(address, bytes.len() as u64)?
            .copy_from_slice(bytes);
        Ok(())
    }

    pub(crate) fn words<const N: usize>(&self, address: u64) -> Result<[u64; N], Fault> {
        let (words, _) = self.slice(address, 8 * N as u64)?.as_chunks();
        Ok(std::array::from_fn(|it| u64::from_le_bytes(words[it])))
    }

    pub(crate) fn write_words(&mut self, address: u64, words: &[u64]) -> Result<(), Fault> {
        let bytes: Vec<u8> = words.iter().flat_map(|it| it.to_le_bytes()).collect();
        self.write(address, &bytes)
    }

    /// The bytes from `address` up to the next zero.
    pub(crate) fn c_string(&self, address: u64) -> Result<&[u8], Fault> {
        let mut length = 0;
        while self.load(address + length)? != [0] {
            length += 1;
        }
        self.slice(address, length)
    }
}

/// An address space of `size` bytes with its table of pages, unless the machine refuses them.
fn reserve(size: u64) -> Option<(MmapMut, Vec<Rights>)> {
    let size = usize::try_from(size).ok()?;
    let (mut pages, count) = (Vec::new(), size / PAGE_BYTES as usize);
    let bytes = MmapOptions::new()
        .len(size)
        .no_reserve_swap()
        .map_anon()
        .ok()?;
    pages.try_reserve_exact(count).ok()?;
    pages.resize(count, Rights::None);
    Some((bytes, pages))
}

/// `bytes` are at most a page.
fn is_zero(bytes: &[u8]) -> bool {
    static ZEROS: [u8; PAGE_BYTES as usize] = [0; _];
    *bytes == ZEROS[..bytes.len()]
}

fn pages_of(addresses: Range<u64>) -> Range<usize> {
    (addresses.start / PAGE_BYTES) as usize..addresses.end.div_ceil(PAGE_BYTES) as usize
}
