//! As much of Linux as a statically linked C library needs.
//!
//! There are three descriptors and no file system. The clock counts a nanosecond for each
//! instruction. Any other call fails with `ENOSYS`, which the library is ready for.

use crate::decode::{A0, A7, SP};
use crate::execute::Hart;
use crate::memory::{Memory, PAGE_BYTES};
use crate::{Fault, Host, Program, Stream};

const OPENAT: u64 = 56;
const LSEEK: u64 = 62;
const READ: u64 = 63;
const WRITE: u64 = 64;
const WRITEV: u64 = 66;
const EXIT: u64 = 93;
const EXIT_GROUP: u64 = 94;
const SET_TID_ADDRESS: u64 = 96;
const CLOCK_GETTIME: u64 = 113;
const TGKILL: u64 = 131;
const UNAME: u64 = 160;
const GETTIMEOFDAY: u64 = 169;
const GETPID: u64 = 172;
const GETTID: u64 = 178;
const BRK: u64 = 214;
const MUNMAP: u64 = 215;
const CLONE: u64 = 220;
const MMAP: u64 = 222;
const MPROTECT: u64 = 226;

const EBADF: i64 = 9;
const ENOMEM: i64 = 12;
const EACCES: i64 = 13;
const ESPIPE: i64 = 29;
const ENOSYS: i64 = 38;

const MAP_FIXED: u64 = 0x10;
const MAP_ANONYMOUS: u64 = 0x20;
const PROCESS_ID: i64 = 1;
const NANOSECONDS: u64 = 1_000_000_000;

/// What the kernel remembers of the process.
pub(crate) struct Process {
    /// The heap is handed out from below by `brk`, up to here,
    program_break: u64,
    /// and from above by `mmap`, down to here.
    mappings: u64,
}

impl Process {
    /// Puts the arguments, an empty environment and the auxiliary vector on the stack.
    pub(crate) fn start(
        program: &Program,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Result<Process, Fault> {
        const AT_PHDR: u64 = 3;
        const AT_PHENT: u64 = 4;
        const AT_PHNUM: u64 = 5;
        const AT_PAGESZ: u64 = 6;
        const AT_RANDOM: u64 = 25;
        const HEADER_BYTES: u64 = 56;
        let (name, stack) = (memory.stack.end - 16, memory.stack.end - 256);
        memory.store(name, *b"program\0")?;
        let pairs = [
            [1, name],
            [0, 0],
            [AT_PHDR, program.headers.0],
            [AT_PHENT, HEADER_BYTES],
            [AT_PHNUM, program.headers.1],
            [AT_PAGESZ, PAGE_BYTES],
            [AT_RANDOM, name],
        ];
        for (address, word) in (stack..).step_by(8).zip(pairs.as_flattened()) {
            memory.store(address, word.to_le_bytes())?;
        }
        hart.set(SP, stack);
        Ok(Process {
            program_break: memory.heap.start,
            mappings: memory.heap.end,
        })
    }

    /// Serves an `ecall`, and gives the exit status if that was the last.
    pub(crate) fn serve(
        &mut self,
        hart: &mut Hart,
        memory: &mut Memory,
        host: &mut dyn Host,
    ) -> Result<Option<u8>, Fault> {
        let [first, second, third, fourth] = [0, 1, 2, 3].map(|it| hart.get(A0 + it));
        let stream = if first == 1 {
            Stream::Output
        } else {
            Stream::Error
        };
        let result = match (hart.get(A7), first) {
            (EXIT | EXIT_GROUP, status) => return Ok(Some(status as u8)),
            (TGKILL, _) => return Err(Fault::Signal(third)),
            (CLONE, _) => return Err(Fault::Threads),
            (READ, 0) => host.read(memory.slice_mut(second, third)?)? as i64,
            (WRITE, 1 | 2) => write(host, stream, memory.slice(second, third)?)?,
            (WRITEV, 1 | 2) => {
                let word = |index: u64| {
                    memory
                        .load(second.wrapping_add(8 * index))
                        .map(u64::from_le_bytes)
                };
                let piece = |index| memory.slice(word(2 * index)?, word(2 * index + 1)?);
                (0..third)
                    .map(|it| write(host, stream, piece(it)?))
                    .sum::<Result<_, _>>()?
            }
            (READ | WRITE | WRITEV, _) => -EBADF,
            (OPENAT, _) => -EACCES,
            (LSEEK, _) => -ESPIPE,
            (BRK, wanted) => self.move_break(wanted, memory)? as i64,
            (MMAP, _) if fourth & (MAP_ANONYMOUS | MAP_FIXED) == MAP_ANONYMOUS => {
                self.map(second, memory)
            }
            (MUNMAP | MPROTECT, _) => 0,
            (SET_TID_ADDRESS | GETPID | GETTID, _) => PROCESS_ID,
            (CLOCK_GETTIME, _) => write_time(memory, second, hart.steps, 1)?,
            (GETTIMEOFDAY, address) => write_time(memory, address, hart.steps, 1000)?,
            (UNAME, address) => {
                // Older libraries refuse to start on a kernel whose release they cannot read.
                const FIELD_BYTES: usize = 65;
                let fields = memory.slice_mut(address, 6 * FIELD_BYTES as u64)?;
                fields.fill(0);
                fields[2 * FIELD_BYTES..][..5].copy_from_slice(b"6.1.0");
                0
            }
            _ => -ENOSYS,
        };
        hart.set(A0, result.cast_unsigned());
        Ok(None)
    }

    fn move_break(&mut self, wanted: u64, memory: &mut Memory) -> Result<u64, Fault> {
        if (memory.heap.start..=self.mappings).contains(&wanted) {
            match self.program_break.checked_sub(wanted) {
                // It must be zero when it is handed out again.
                Some(freed) => memory.slice_mut(wanted, freed)?.fill(0),
                None => memory.map(self.program_break..wanted),
            }
            self.program_break = wanted;
        }
        Ok(self.program_break)
    }

    fn map(&mut self, length: u64, memory: &mut Memory) -> i64 {
        let start = self.mappings.saturating_sub(length) / PAGE_BYTES * PAGE_BYTES;
        if start < self.program_break {
            return -ENOMEM;
        }
        memory.map(start..self.mappings);
        self.mappings = start;
        start.cast_signed()
    }
}

fn write(host: &mut dyn Host, stream: Stream, bytes: &[u8]) -> Result<i64, Fault> {
    host.write(stream, bytes).map(|()| bytes.len() as i64)
}

/// Writes seconds, and then the rest in units of `unit` nanoseconds.
fn write_time(memory: &mut Memory, address: u64, now: u64, unit: u64) -> Result<i64, Fault> {
    memory.store(address, (now / NANOSECONDS).to_le_bytes())?;
    memory.store(address + 8, (now % NANOSECONDS / unit).to_le_bytes())?;
    Ok(0)
}
