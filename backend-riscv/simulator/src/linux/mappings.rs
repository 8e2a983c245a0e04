//! Hands out the pages of the heap and of the mapping area, and takes them back.
//!
//! `brk` grows from the start of the heap. `mmap` takes the first gap of the mapping area that fits,
//! or else the end of the heap. A free page is always zero, and cannot be accessed.

use std::ops::Range;

use rangemap::RangeSet;

use super::errno::{Answer, Errno};
use super::open_file::OpenFile;
use crate::memory::{Memory, PAGE_BYTES, Rights};

const PROT_WRITE: u64 = 2;
const MAP_SHARED: u64 = 1;
const MAP_FIXED: u64 = 0x10;
const MAP_ANONYMOUS: u64 = 0x20;
const MAP_FIXED_NOREPLACE: u64 = 0x10_0000;
const MREMAP_MAYMOVE: u64 = 1;
const MADV_DONTNEED: u64 = 4;

pub(super) struct Mappings {
    free: RangeSet<u64>,
    /// The pages of `mmap` that are not a file's.
    anonymous: RangeSet<u64>,
    program_break: u64,
}

impl Mappings {
    pub(super) fn new(memory: &Memory) -> Mappings {
        Mappings {
            free: areas(memory).filter(|it| !it.is_empty()).collect(),
            anonymous: RangeSet::new(),
            program_break: memory.heap.start,
        }
    }

    /// `brk`, which fails by giving the old break.
    pub(super) fn move_break(&mut self, memory: &mut Memory, wanted: u64) -> u64 {
        if (memory.heap.start..=memory.heap.end).contains(&wanted) {
            let [old, new] = [self.program_break, wanted].map(|it| it.next_multiple_of(PAGE_BYTES));
            if new <= old {
                self.release(memory, new..old);
                memory.clear(wanted..self.program_break.clamp(wanted, new));
            } else if covers(&self.free, &(old..new)) {
                self.claim(memory, old..new, Rights::Write);
            } else {
                return self.program_break;
            }
            self.program_break = wanted;
        }
        self.program_break
    }

    /// `mmap`. The pages of a `file`, which comes with an offset, are a copy of it.
    pub(super) fn map(
        &mut self,
        memory: &mut Memory,
        [address, length, protection, flags]: [u64; 4],
        file: Result<(&OpenFile, u64), Errno>,
    ) -> Answer {
        let file = (flags & MAP_ANONYMOUS == 0).then_some(file).transpose()?;
        if file.is_some() && flags & MAP_SHARED != 0 && protection & PROT_WRITE != 0 {
            return Err(Errno::NotMappable.into());
        }
        let pages = if flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) == 0 {
            self.find_gap(memory, pages(0, length)?.end)?
        } else {
            pages(address, length)?
        };
        if !areas(memory).any(|it| it.start <= pages.start && pages.end <= it.end) {
            return Err(Errno::NoMemory.into());
        }
        if !covers(&self.free, &pages) {
            if flags & MAP_FIXED_NOREPLACE != 0 {
                return Err(Errno::Exists.into());
            }
            self.release(memory, pages.clone());
        }
        self.claim(memory, pages.clone(), Rights::Write);
        match file {
            Some((file, offset)) => file
                .copy_to(
                    memory.slice_mut(pages.start, pages.end - pages.start)?,
                    offset,
                )
                .inspect_err(|_| self.release(memory, pages.clone()))?,
            None => self.anonymous.insert(pages.clone()),
        }
        memory.protect(pages.clone(), rights(protection));
        Ok(pages.start)
    }

    pub(super) fn unmap(&mut self, memory: &mut Memory, address: u64, length: u64) -> Answer {
        let pages = pages(address, length)?;
        for area in areas(memory) {
            self.release(memory, pages.start.max(area.start)..pages.end.min(area.end));
        }
        Ok(0)
    }

    /// `mremap`, which grows a mapping where it is if it can.
    pub(super) fn remap(
        &mut self,
        memory: &mut Memory,
        [address, old, new, flags]: [u64; 4],
    ) -> Answer {
        let (old, new) = (pages(address, old)?, pages(address, new)?);
        if flags & !MREMAP_MAYMOVE != 0 {
            return Err(Errno::Invalid.into());
        }
        if !covers(&self.anonymous, &old) {
            return Err(Errno::BadAddress.into());
        }
        if new.end <= old.end {
            self.release(memory, new.end..old.end);
            return Ok(address);
        }
        let stays = covers(&self.free, &(old.end..new.end));
        let place = match (stays, flags) {
            (true, _) => new,
            (false, MREMAP_MAYMOVE) => self.find_gap(memory, new.end - address)?,
            (false, _) => return Err(Errno::NoMemory.into()),
        };
        self.claim(memory, place.clone(), memory.rights(address));
        self.anonymous.insert(place.clone());
        if !stays {
            memory.copy_pages(old.clone(), place.start);
            self.release(memory, old);
        }
        Ok(place.start)
    }

    pub(super) fn protect(
        &self,
        memory: &mut Memory,
        address: u64,
        length: u64,
        protection: u64,
    ) -> Answer {
        if length == 0 {
            return Ok(0);
        }
        let (pages, rights) = (pages(address, length)?, rights(protection));
        if !memory.holds(&pages) || self.free.overlaps(&pages) {
            return Err(Errno::NoMemory.into());
        }
        // Code is decoded once, so it must stay as it is.
        if rights != Rights::Read && pages.start < memory.code.end && memory.code.start < pages.end
        {
            return Err(Errno::Denied.into());
        }
        memory.protect(pages, rights);
        Ok(0)
    }

    /// `madvise`. Only one piece of advice can be seen to be taken.
    pub(super) fn advise(
        &self,
        memory: &mut Memory,
        address: u64,
        length: u64,
        advice: u64,
    ) -> Answer {
        if advice == MADV_DONTNEED && length > 0 {
            let pages = pages(address, length)?;
            for mapped in self.anonymous.overlapping(&pages) {
                memory.clear(pages.start.max(mapped.start)..pages.end.min(mapped.end));
            }
        }
        Ok(0)
    }

    fn find_gap(&self, memory: &Memory, length: u64) -> Result<Range<u64>, Errno> {
        let fitting = || self.free.iter().filter(|it| it.end - it.start >= length);
        let first = fitting().find(|it| memory.mapping_area.contains(&it.start));
        let start =
            (first.map(|it| it.start)).or_else(|| fitting().next_back().map(|it| it.end - length));
        start.map(|it| it..it + length).ok_or(Errno::NoMemory)
    }

    fn claim(&mut self, memory: &mut Memory, pages: Range<u64>, rights: Rights) {
        self.free.remove(pages.clone());
        memory.protect(pages, rights);
    }

    fn release(&mut self, memory: &mut Memory, pages: Range<u64>) {
        if !pages.is_empty() {
            memory.clear(pages.clone());
            memory.protect(pages.clone(), Rights::None);
            self.anonymous.remove(pages.clone());
            self.free.insert(pages);
        }
    }
}

fn areas(memory: &Memory) -> impl Iterator<Item = Range<u64>> + use<> {
    [memory.heap.clone(), memory.mapping_area.clone()].into_iter()
}

fn covers(set: &RangeSet<u64>, pages: &Range<u64>) -> bool {
    set.get(&pages.start).is_some_and(|it| pages.end <= it.end)
}

/// The whole pages that hold `length` bytes from `address`. There is at least one.
fn pages(address: u64, length: u64) -> Result<Range<u64>, Errno> {
    if length == 0 || !address.is_multiple_of(PAGE_BYTES) {
        return Err(Errno::Invalid);
    }
    let end = (address.checked_add(length)).and_then(|it| it.checked_next_multiple_of(PAGE_BYTES));
    Ok(address..end.ok_or(Errno::NoMemory)?)
}

fn rights(protection: u64) -> Rights {
    match protection {
        0 => Rights::None,
        _ if protection & PROT_WRITE != 0 => Rights::Write,
        _ => Rights::Read,
    }
}
