//! The address space: the program's segments, then the heap, then the stack.
//!
//! An address is an index into one array, so an access is a look at its page's rights and a copy.
//! The array is large, so it comes straight from the operating system, which backs only the pages
//! that are touched. An allocator might clear them all.

use std::ops::Range;

use memmap2::MmapMut;

use crate::{Access, Fault, Program};

pub(crate) const PAGE_BYTES: u64 = 4096;
/// The contest's programs keep large arrays on the stack.
const MAX_STACK_BYTES: u64 = 1 << 30;
const MAX_HEAP_BYTES: u64 = 1 << 28;
/// Never mapped, below the stack. A frame would have to be larger than this to step over it.
const GUARD_BYTES: u64 = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rights {
    None,
    Read,
    Write,
}

pub(crate) struct Memory {
    bytes: MmapMut,
    pages: Vec<Rights>,
    /// Where the program may ask for more pages.
    pub(crate) heap: Range<u64>,
    pub(crate) stack: Range<u64>,
}

impl Memory {
    /// Loads `program`. Its segments, heap and stack together take at most `limit` bytes.
    pub(crate) fn new(program: &Program, limit: u64) -> Result<Memory, Fault> {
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

        let size = usize::try_from(stack.end).map_err(|_| Fault::MemoryLimit)?;
        if stack.is_empty() {
            return Err(Fault::MemoryLimit);
        }
        let mut memory = Memory {
            bytes: MmapMut::map_anon(size).map_err(|_| Fault::MemoryLimit)?,
            pages: vec![Rights::None; size / PAGE_BYTES as usize],
            heap,
            stack: stack.clone(),
        };
        memory.map(stack);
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

    /// Makes the pages of `addresses`, which are in the heap or the stack, writable.
    pub(crate) fn map(&mut self, addresses: Range<u64>) {
        self.pages[pages_of(addresses)].fill(Rights::Write);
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
        let end = address.checked_add(length)?;
        let pages = self.pages.get(pages_of(address..end))?;
        let is_allowed = length == 0 || pages.iter().all(|&rights| rights >= needed);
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
}

fn pages_of(addresses: Range<u64>) -> Range<usize> {
    (addresses.start / PAGE_BYTES) as usize..addresses.end.div_ceil(PAGE_BYTES) as usize
}
