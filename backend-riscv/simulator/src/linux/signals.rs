//! The signals that a program sends itself, as `raise` and `abort` do. No other ever comes.
//!
//! So a handler starts only at the end of a call. What it interrupts is kept on the program's stack,
//! which lets it leave by `longjmp`, and it returns to an address where there is no code.

use std::collections::BTreeMap;

use super::errno::{Answer, Errno};
use super::{PROCESS_ID, put};
use crate::Fault;
use crate::decode::{A0, RA, SP};
use crate::execute::Hart;
use crate::memory::Memory;

/// A jump here is the end of a handler.
pub(crate) const HANDLER_RETURN: u64 = 0xffff_ffff_ffff_f000;

const LAST_SIGNAL: u64 = 64;
/// `SIGKILL` and `SIGSTOP`, which can be neither handled nor blocked.
const UNSTOPPABLE: u64 = bit(9) | bit(19);
/// `SIGCHLD`, `SIGCONT`, `SIGURG` and `SIGWINCH`, which by default do nothing.
const HARMLESS: u64 = bit(17) | bit(18) | bit(23) | bit(28);
const SIG_DFL: u64 = 0;
const SIG_IGN: u64 = 1;
const SA_NODEFER: u64 = 0x4000_0000;
const SA_RESETHAND: u64 = 0x8000_0000;

/// A handler's frame holds these, then `pc`, the mask, and a `siginfo_t`.
const REGISTERS: usize = 64;
const SIGINFO: usize = REGISTERS + 2;
const FRAME_WORDS: usize = SIGINFO + 16;

const fn bit(signal: u64) -> u64 {
    1 << (signal - 1)
}

#[derive(Default)]
pub(crate) struct Signals {
    /// The handler, the flags and the mask of each signal that has been given any.
    actions: BTreeMap<u64, [u64; 3]>,
    blocked: u64,
    pub(super) pending: u64,
}

impl Signals {
    fn action(&self, signal: u64) -> [u64; 3] {
        self.actions.get(&signal).copied().unwrap_or_default()
    }

    pub(super) fn set_action(
        &mut self,
        memory: &mut Memory,
        signal: u64,
        new: u64,
        old: u64,
    ) -> Answer {
        if !(1..=LAST_SIGNAL).contains(&signal) || (new != 0 && bit(signal) & UNSTOPPABLE != 0) {
            return Err(Errno::Invalid.into());
        }
        let previous = self.action(signal);
        if new != 0 {
            self.actions.insert(signal, memory.words(new)?);
        }
        put(memory, old, &previous)
    }

    pub(super) fn set_mask(&mut self, memory: &mut Memory, how: u64, new: u64, old: u64) -> Answer {
        let previous = self.blocked;
        if new != 0 {
            let [given] = memory.words(new)?;
            let choices = [previous | given, previous & !given, given];
            self.blocked = *choices.get(how as usize).ok_or(Errno::Invalid)?;
        }
        put(memory, old, &[previous])
    }

    /// A `receiver` of 0 is the sender's own group, and a `signal` of 0 only asks.
    pub(super) fn send(&mut self, receiver: u64, signal: u64) -> Answer {
        match (receiver, signal) {
            (0 | PROCESS_ID, 0) => {}
            (0 | PROCESS_ID, 1..=LAST_SIGNAL) => self.pending |= bit(signal),
            (0 | PROCESS_ID, _) => return Err(Errno::Invalid.into()),
            _ => return Err(Errno::NoSuchProcess.into()),
        }
        Ok(0)
    }

    /// Acts on each pending signal that is not blocked.
    pub(super) fn deliver(&mut self, hart: &mut Hart, memory: &mut Memory) -> Result<(), Fault> {
        while let due @ 1.. = self.pending & (!self.blocked | UNSTOPPABLE) {
            let signal = u64::from(due.trailing_zeros()) + 1;
            self.pending &= !bit(signal);
            match self.action(signal)[0] {
                SIG_DFL if bit(signal) & HARMLESS == 0 => return Err(Fault::Signal(signal)),
                SIG_DFL | SIG_IGN => {}
                _ => self.call_handler(signal, hart, memory)?,
            }
        }
        Ok(())
    }

    fn call_handler(
        &mut self,
        signal: u64,
        hart: &mut Hart,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let [handler, flags, mask] = self.action(signal);
        let mut words: Vec<u64> = (0..REGISTERS as u8).map(|it| hart.get(it)).collect();
        words.extend([hart.pc, self.blocked, signal]);
        words.resize(FRAME_WORDS, 0);
        let frame = hart.get(SP).wrapping_sub(8 * FRAME_WORDS as u64) & !15;
        hart.set(SP, frame);
        memory.write_words(frame, &words)?;
        for (reg, value) in (A0..).zip([signal, frame + 8 * SIGINFO as u64, 0]) {
            hart.set(reg, value);
        }
        hart.set(RA, HANDLER_RETURN);
        hart.pc = handler & !1;
        self.blocked |= mask
            | if flags & SA_NODEFER == 0 {
                bit(signal)
            } else {
                0
            };
        if flags & SA_RESETHAND != 0 {
            self.actions.remove(&signal);
        }
        Ok(())
    }

    /// Goes back to what a handler interrupted.
    pub(crate) fn resume(&mut self, hart: &mut Hart, memory: &mut Memory) -> Result<(), Fault> {
        let [registers @ .., pc, blocked] = memory.words::<SIGINFO>(hart.get(SP))?;
        for (reg, value) in (0..).zip(registers).skip(1) {
            hart.set(reg, value);
        }
        (hart.pc, self.blocked) = (pc & !1, blocked);
        self.deliver(hart, memory)
    }
}
