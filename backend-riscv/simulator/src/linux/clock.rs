//! Time, of which an instruction takes a nanosecond. A sleep moves the clock on and waits for nothing.

use super::errno::{Answer, Errno};
use super::put;
use crate::execute::Hart;
use crate::memory::Memory;

pub(super) const TICKS_PER_SECOND: u64 = 100;
pub(super) const NANOSECONDS: u64 = 1_000_000_000;

/// The clocks of the process and of the thread, which stand still during a sleep.
const PROCESSOR_CLOCKS: [u64; 2] = [2, 3];
const RUSAGE_CHILDREN: i32 = -1;
const TIMER_ABSTIME: u64 = 1;

fn timespec(time: u64) -> [u64; 2] {
    [time / NANOSECONDS, time % NANOSECONDS]
}

fn timeval(time: u64) -> [u64; 2] {
    [time / NANOSECONDS, time % NANOSECONDS / 1000]
}

pub(super) fn read(hart: &Hart, memory: &mut Memory, clock: u64, address: u64) -> Answer {
    let is_processor_time = PROCESSOR_CLOCKS.contains(&clock);
    let time = if is_processor_time {
        hart.steps
    } else {
        hart.now()
    };
    put(memory, address, &timespec(time))
}

pub(super) fn time_of_day(hart: &Hart, memory: &mut Memory, time: u64, zone: u64) -> Answer {
    put(memory, time, &timeval(hart.now()))?;
    put(memory, zone, &[0])
}

/// `times`. All processor time is the user's.
pub(super) fn ticks(hart: &Hart, memory: &mut Memory, address: u64) -> Answer {
    const TICK: u64 = NANOSECONDS / TICKS_PER_SECOND;
    put(memory, address, &[hart.steps / TICK, 0, 0, 0])?;
    Ok(hart.now() / TICK)
}

/// `getrusage`, which here counts nothing but time.
pub(super) fn usage(hart: &Hart, memory: &mut Memory, who: u64, address: u64) -> Answer {
    let mut usage = [0; 18];
    if who as i32 != RUSAGE_CHILDREN {
        usage[..2].copy_from_slice(&timeval(hart.steps));
    }
    put(memory, address, &usage)
}

pub(super) fn sleep(hart: &mut Hart, memory: &Memory, flags: u64, address: u64) -> Answer {
    let [seconds, rest] = memory.words(address)?;
    if seconds.cast_signed() < 0 || rest >= NANOSECONDS {
        return Err(Errno::Invalid.into());
    }
    let start = if flags & TIMER_ABSTIME != 0 {
        hart.now()
    } else {
        0
    };
    let end = seconds.saturating_mul(NANOSECONDS).saturating_add(rest);
    hart.slept = hart.slept.saturating_add(end.saturating_sub(start));
    Ok(0)
}
