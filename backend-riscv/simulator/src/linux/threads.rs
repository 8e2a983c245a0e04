//! The threads of a process, each on a core of its own, and which of them runs next.
//!
//! Each has a clock: its cycles on a timing model, and otherwise its instructions. The one that is furthest behind
//! runs for a short turn, and the lower number wins a tie. So every run is the same.

use super::PROCESS_ID;
use super::errno::{Answer, Errno};
use crate::Fault;
use crate::decode::{A0, SP, TP};
use crate::execute::Hart;
use crate::memory::Memory;

const CLONE_THREAD: u64 = 0x1_0000;
const CLONE_SETTLS: u64 = 0x8_0000;
const CLONE_PARENT_SETTID: u64 = 0x10_0000;
const CLONE_CHILD_CLEARTID: u64 = 0x20_0000;
const CLONE_CHILD_SETTID: u64 = 0x100_0000;

const FUTEX_WAIT: u64 = 0;
const FUTEX_WAKE: u64 = 1;
const FUTEX_WAIT_BITSET: u64 = 9;
const FUTEX_WAKE_BITSET: u64 = 10;
const FUTEX_COMMAND: u64 = 0x7f;

/// What the kernel's work is taken to cost, in cycles.
struct Price {
    /// To the thread that asks,
    caller: u64,
    /// and from then until the other runs.
    delay: u64,
}

const START: Price = Price {
    caller: 10_000,
    delay: 20_000,
};
const WAKE: Price = Price {
    caller: 1_500,
    delay: 5_000,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    Waiting { address: u64, has_timeout: bool },
    Ended,
}

struct Thread {
    /// Nothing while it runs.
    hart: Option<Box<Hart>>,
    state: State,
    clock: u64,
    /// The word that is cleared when it ends, or null.
    id_address: u64,
    /// The top of its stack.
    stack_top: u64,
}

pub(crate) struct Threads {
    /// The first is the one that the process began with.
    all: Vec<Thread>,
    running: usize,
    /// How many there can be. With no number, starting one stops the run.
    cores: Option<usize>,
    /// Whether another than the running one may be due.
    is_contended: bool,
}

impl Threads {
    pub(super) fn new(cores: Option<usize>) -> Threads {
        let first = Thread {
            hart: None,
            state: State::Ready,
            clock: 0,
            id_address: 0,
            stack_top: 0,
        };
        Threads {
            all: vec![first],
            running: 0,
            cores,
            is_contended: false,
        }
    }

    /// The number of the running thread, and of its core.
    pub(crate) fn running(&self) -> usize {
        self.running
    }

    pub(crate) fn is_contended(&self) -> bool {
        self.is_contended
    }

    pub(crate) fn clock(&mut self) -> &mut u64 {
        &mut self.all[self.running].clock
    }

    /// Sets every clock to zero, as when timing begins.
    pub(crate) fn reset_clocks(&mut self) {
        self.all.iter_mut().for_each(|it| it.clock = 0);
    }

    /// Where the stack of the running thread began, unless it is the first.
    pub(crate) fn stack_top(&self) -> Option<u64> {
        (self.running > 0).then(|| self.all[self.running].stack_top)
    }

    /// Puts into `hart` the thread whose turn it is.
    pub(crate) fn schedule(&mut self, hart: &mut Box<Hart>) -> Result<(), Fault> {
        let ready = || (self.all.iter().enumerate()).filter(|it| it.1.state == State::Ready);
        self.is_contended = ready().nth(1).is_some();
        let due = ready().min_by_key(|it| it.1.clock).map(|it| it.0);
        // Time passes for a timeout only when nothing else can happen.
        let can_give_up = |it: &Thread| {
            matches!(
                it.state,
                State::Waiting {
                    has_timeout: true,
                    ..
                }
            )
        };
        let next = due
            .or_else(|| self.all.iter().position(can_give_up))
            .ok_or(Fault::Deadlock)?;
        if let Some(mut other) = self.all[next].hart.take() {
            other.take_over_from(hart);
            self.all[self.running].hart = Some(std::mem::replace(hart, other));
            self.running = next;
        }
        if due.is_none() {
            self.all[next].state = State::Ready;
            hart.set(A0, (Errno::TimedOut as u64).wrapping_neg());
        }
        Ok(())
    }

    pub(super) fn id(&self) -> u64 {
        PROCESS_ID + self.running as u64
    }

    pub(super) fn has(&self, id: u64) -> bool {
        (PROCESS_ID..PROCESS_ID + self.all.len() as u64).contains(&id)
    }

    /// The mask of `sched_getaffinity`.
    pub(super) fn processors(&self) -> u64 {
        u64::MAX >> (u64::BITS as usize).saturating_sub(self.cores.unwrap_or(1))
    }

    /// `set_tid_address`.
    pub(super) fn set_id_address(&mut self, address: u64) -> u64 {
        self.all[self.running].id_address = address;
        self.id()
    }

    /// `clone`.
    pub(super) fn start(
        &mut self,
        parent: &Hart,
        memory: &mut Memory,
        [flags, stack, parent_id, tls, child_id]: [u64; 5],
    ) -> Answer {
        let cores = self
            .cores
            .filter(|_| flags & CLONE_THREAD != 0)
            .ok_or(Fault::Threads)?;
        let ended = self
            .all
            .iter()
            .skip(1)
            .position(|it| it.state == State::Ended);
        let number = ended.map_or(self.all.len(), |it| it + 1);
        if number >= cores {
            return Err(Errno::TryAgain.into());
        }
        let id = PROCESS_ID + number as u64;
        for (flag, address) in [
            (CLONE_PARENT_SETTID, parent_id),
            (CLONE_CHILD_SETTID, child_id),
        ] {
            if flags & flag != 0 {
                memory.store(address, (id as u32).to_le_bytes())?;
            }
        }
        let mut hart = Box::new(parent.clone());
        hart.set(A0, 0);
        hart.set(SP, stack);
        if flags & CLONE_SETTLS != 0 {
            hart.set(TP, tls);
        }
        let thread = Thread {
            hart: Some(hart),
            state: State::Ready,
            clock: self.pay(START),
            id_address: if flags & CLONE_CHILD_CLEARTID != 0 {
                child_id
            } else {
                0
            },
            stack_top: stack,
        };
        match self.all.get_mut(number) {
            Some(place) => *place = thread,
            None => self.all.push(thread),
        }
        Ok(id)
    }

    /// `exit`. Tells whether that was the last thread.
    pub(super) fn end(&mut self, memory: &mut Memory) -> Result<bool, Fault> {
        (self.all[self.running].state, self.is_contended) = (State::Ended, true);
        let is_last = self.all.iter().all(|it| it.state == State::Ended);
        let address = self.all[self.running].id_address;
        if address != 0 && !is_last {
            memory.store(address, [0; 4])?;
            self.wake(address, 1);
        }
        Ok(is_last)
    }

    /// `futex`. Every set of bits is taken to have them all, as the C library's do.
    pub(super) fn futex(
        &mut self,
        memory: &Memory,
        [address, operation, value, timeout]: [u64; 4],
    ) -> Answer {
        match operation & FUTEX_COMMAND {
            FUTEX_WAKE | FUTEX_WAKE_BITSET => Ok(self.wake(address, value as u32 as usize)),
            FUTEX_WAIT | FUTEX_WAIT_BITSET => {
                if u32::from_le_bytes(memory.load(address)?) != value as u32 {
                    return Err(Errno::TryAgain.into());
                }
                let has_timeout = timeout != 0;
                self.all[self.running].state = State::Waiting {
                    address,
                    has_timeout,
                };
                self.is_contended = true;
                Ok(0)
            }
            _ => Err(Errno::NoSuchCall.into()),
        }
    }

    fn wake(&mut self, word: u64, most: usize) -> u64 {
        let waits = |&it: &usize| matches!(self.all[it].state, State::Waiting { address, .. } if address == word);
        let woken: Vec<usize> = (0..self.all.len()).filter(waits).take(most).collect();
        for &number in &woken {
            let clock = self.pay(WAKE).max(self.all[number].clock);
            (self.all[number].state, self.all[number].clock) = (State::Ready, clock);
        }
        woken.len() as u64
    }

    /// Charges the running thread for making another ready, and tells when that runs.
    fn pay(&mut self, price: Price) -> u64 {
        self.is_contended = true;
        *self.clock() += price.caller;
        *self.clock() + price.delay
    }
}
