//! What a program can learn of the machine: its name, and the memory that the run may use.

use super::clock::NANOSECONDS;
use super::descriptors::MAX_DESCRIPTORS;
use super::errno::Answer;
use super::put;
use crate::execute::Hart;
use crate::memory::Memory;

/// `uname`. Older libraries refuse to start on a kernel whose release they cannot read.
pub(super) fn name(memory: &mut Memory, address: u64) -> Answer {
    const FIELD_BYTES: usize = 65;
    let fields = ["Linux", "simulator", "6.1.0", "#1", "riscv64", "(none)"];
    let padded = fields.map(|it| format!("{it:\0<FIELD_BYTES$}"));
    memory.write(address, padded.concat().as_bytes())?;
    Ok(0)
}

/// `sysinfo`, by which `qsort` decides whether it may copy its array.
pub(super) fn summary(hart: &Hart, memory: &mut Memory, address: u64) -> Answer {
    const UPTIME: usize = 0;
    const TOTAL_RAM: usize = 4;
    const FREE_RAM: usize = 5;
    const PROCESSES: usize = 10;
    const UNIT_BYTES: usize = 13;
    let mut words = [0; 14];
    words[UPTIME] = hart.now() / NANOSECONDS;
    (words[TOTAL_RAM], words[FREE_RAM]) = (memory.limit, memory.limit);
    (words[PROCESSES], words[UNIT_BYTES]) = (1, 1);
    put(memory, address, &words)
}

/// `getrlimit`.
pub(super) fn limit(memory: &mut Memory, resource: u64, address: u64) -> Answer {
    const RLIMIT_STACK: u64 = 3;
    const RLIMIT_NOFILE: u64 = 7;
    let limit = match resource {
        RLIMIT_STACK => memory.stack.end - memory.stack.start,
        RLIMIT_NOFILE => MAX_DESCRIPTORS,
        _ => u64::MAX,
    };
    put(memory, address, &[limit; 2])
}
