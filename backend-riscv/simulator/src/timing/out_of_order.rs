//! A pipeline that fetches, dispatches and commits in order, and issues whatever is ready.
//!
//! Every buffer is modelled alike: an instruction can enter one of `n` places once the instruction
//! `n` before it has left. Loads are never wrongly moved ahead of stores, and registers for renaming
//! never run out.

use super::caches::LINE_BYTES;
use super::{Luck, Pipeline};
use crate::decode::Inst;
use sysyc_cores::{CoreModel, DIVIDERS, FETCH_BYTES, Unit, Window};

/// The cycles from dispatch to the end of a branch's execution, which are part of its penalty.
const DISPATCH_TO_RESULT: u64 = 3;
/// No buffer is larger than this.
const MAX_PLACES: usize = 256;
/// Instructions in flight lie within this many cycles.
const HORIZON: usize = 4096;
/// The size of the tables of recent stores and misses, which are indexed by address.
const RECENT: usize = 1024;

/// A buffer, as the cycles in which its last entries leave it.
struct Buffer {
    leaves: [u64; MAX_PLACES],
    next: u8,
    places: u8,
}

impl Buffer {
    fn new(places: usize) -> Buffer {
        Buffer {
            leaves: [0; MAX_PLACES],
            next: 0,
            places: u8::try_from(places).expect("no buffer is that large"),
        }
    }

    /// The first cycle in which it has room.
    #[inline(always)]
    fn has_room(&self) -> u64 {
        self.leaves[usize::from(self.next.wrapping_sub(self.places))]
    }

    #[inline(always)]
    fn hold_until(&mut self, cycle: u64) {
        self.leaves[usize::from(self.next)] = cycle;
        self.next = self.next.wrapping_add(1);
    }
}

/// A stage that takes instructions in order, a few in each cycle.
#[derive(Default)]
struct Stage {
    cycle: u64,
    taken: u32,
}

impl Stage {
    #[inline(always)]
    fn take(&mut self, earliest: u64, width: u32) -> u64 {
        let cycle = earliest.max(self.cycle + u64::from(self.taken == width));
        self.taken = 1 + self.taken * u32::from(cycle == self.cycle);
        self.cycle = cycle;
        cycle
    }
}

/// What issues from a queue in one cycle.
#[derive(Clone, Copy, Default)]
struct Booking {
    cycle: u32,
    ports: u16,
    /// Whether the one multiplier is taken.
    multiplies: bool,
}

/// An issue queue, with the ports that it feeds.
struct Queue {
    waiting: Buffer,
    ports: u32,
    /// A ring of the coming cycles.
    bookings: Box<[Booking; HORIZON]>,
}

impl Queue {
    /// Books a port, and the multiplier if need be, in the first cycle from `cycle` that has them free.
    #[inline(always)]
    fn issue(&mut self, mut cycle: u64, multiplies: bool) -> u64 {
        loop {
            let booking = &mut self.bookings[cycle as usize % HORIZON];
            let is_current = booking.cycle == cycle as u32;
            let booked = if is_current {
                *booking
            } else {
                Booking::default()
            };
            if u32::from(booked.ports) < self.ports && !(multiplies && booked.multiplies) {
                *booking = Booking {
                    cycle: cycle as u32,
                    ports: booked.ports + 1,
                    multiplies: multiplies || booked.multiplies,
                };
                self.waiting.hold_until(cycle);
                return cycle;
            }
            cycle += 1;
        }
    }
}

pub(crate) struct OutOfOrder<'a> {
    core: &'a CoreModel,
    fetch_lead: u64,
    /// The cycle in which the last packet of code was fetched, and its number, or 0 after a jump.
    fetched: u64,
    packet: u64,
    dispatch: Stage,
    commit: Stage,
    reorder_buffer: Buffer,
    queues: [Queue; 3],
    store_queue: Buffer,
    /// The cycle in which each register has its value.
    ready: [u64; 256],
    /// The first cycle in which each divider is free.
    dividers: [u64; DIVIDERS],
    /// When each miss in flight is served, and when each recently missed line comes.
    misses: Vec<u64>,
    lines: Box<[u64; RECENT]>,
    /// The address of each recent store, and the cycle from which a load can have its data.
    stores: Box<[(u64, u64); RECENT]>,
}

impl<'a> OutOfOrder<'a> {
    pub(crate) fn new(core: &'a CoreModel, window: &Window) -> OutOfOrder<'a> {
        let queue = |index: usize| Queue {
            waiting: Buffer::new(window.issue_queues[index]),
            ports: if index == 0 { core.width } else { 1 },
            bookings: Box::new([Booking::default(); HORIZON]),
        };
        OutOfOrder {
            core,
            fetch_lead: window.fetch_lead,
            fetched: 0,
            packet: 0,
            dispatch: Stage::default(),
            commit: Stage::default(),
            reorder_buffer: Buffer::new(window.reorder_buffer),
            queues: std::array::from_fn(queue),
            store_queue: Buffer::new(window.store_queue),
            ready: [0; 256],
            dividers: [0; DIVIDERS],
            misses: vec![0; window.misses_in_flight],
            lines: Box::new([0; RECENT]),
            stores: Box::new([(0, 0); RECENT]),
        }
    }

    /// A packet takes a cycle. After a jump, an instruction that straddles two needs both.
    #[inline(always)]
    fn fetch(&mut self, inst: &Inst, luck: &Luck) {
        let first = u64::from(inst.address) / FETCH_BYTES;
        let last = (inst.next_address() - 1) / FETCH_BYTES;
        let packets = u64::from(first != self.packet) + (last - first);
        self.fetched += packets + luck.fetch_delay;
        self.packet = if luck.jumps || luck.is_mispredicted {
            0
        } else {
            last
        };
    }

    /// The cycle in which the cache has the line for an access that issues in `issue`.
    #[inline(always)]
    fn await_line(&mut self, luck: &Luck, issue: u64) -> u64 {
        let arrival = &mut self.lines[(luck.accessed / LINE_BYTES) as usize % RECENT];
        if luck.miss_delay > 0
            && let Some(served) = self.misses.iter_mut().min()
        {
            *served = issue.max(*served) + luck.miss_delay;
            *arrival = *served;
        }
        issue.max(*arrival)
    }
}

impl Pipeline for OutOfOrder<'_> {
    fn wait_until(&mut self, cycle: u64) {
        self.fetched = self.fetched.max(cycle);
    }

    #[inline(always)]
    fn pass(&mut self, inst: &Inst, luck: &Luck) -> u64 {
        let (timing, width) = (self.core.timing(inst.unit), self.core.width);
        let (latency, is_store) = (u64::from(timing.latency), inst.unit == Unit::Store);
        self.fetch(inst, luck);

        let has_divider = inst.unit.divider().map_or(0, |it| self.dividers[it]);
        let queue = &mut self.queues[timing.port.map_or(0, |port| 1 + port as usize)];
        let has_room = (self.reorder_buffer.has_room())
            .max(queue.waiting.has_room())
            .max(if is_store {
                self.store_queue.has_room()
            } else {
                0
            });
        let dispatched = self.dispatch.take(self.fetched.max(has_room), width);
        self.fetched = self.fetched.max(dispatched.saturating_sub(self.fetch_lead));

        // A store works out its address without waiting for its data.
        let [first, second, third] =
            [inst.rs1, inst.rs2, inst.rs3].map(|it| self.ready[usize::from(it)]);
        let operands = first.max(if is_store { 0 } else { second }).max(third);
        let earliest = operands.max(dispatched + 1).max(has_divider);
        let issue = queue.issue(
            earliest,
            matches!(inst.unit, Unit::Multiply | Unit::LongMultiply),
        );
        let mut done = issue + latency;
        let word = (luck.accessed / 4) as usize % RECENT;
        match inst.unit {
            Unit::Load | Unit::FloatLoad => {
                let (address, stored) = self.stores[word];
                let forwarded = if address == luck.accessed { stored } else { 0 };
                done = self.await_line(luck, issue).max(forwarded) + latency;
            }
            Unit::Store => {
                done = done.max(second + 1);
                self.stores[word] = (luck.accessed, done);
                let written = self
                    .await_line(luck, issue)
                    .max(done)
                    .max(self.commit.cycle);
                self.store_queue.hold_until(written);
            }
            _ => {}
        }
        if let Some(divider) = inst.unit.divider() {
            self.dividers[divider] = done - self.core.divider_overlap;
        }
        self.ready[usize::from(inst.rd)] = done;
        if luck.is_mispredicted {
            let penalty = u64::from(self.core.mispredict_penalty);
            self.fetched = self.fetched.max(done + penalty - DISPATCH_TO_RESULT);
        }

        let committed = self.commit.take(done + 1, width);
        self.reorder_buffer.hold_until(committed);
        committed
    }
}
