//! The world outside a program.

use crate::Fault;
use crate::decode::{A0, FA0, SP};
use crate::execute::{Hart, box_single, unbox_single};
use crate::memory::Memory;

/// The integer arguments that travel in registers.
const REGISTER_ARGUMENTS: usize = 8;
/// `t0` to `t6`, `a0` to `a7`, and their float twins.
const CALLER_SAVED: u64 = 0xf003_fcff_f003_fce0;
const GARBAGE: u64 = 0x5a5a_5a5a_5a5a_5a5a;

/// Where a program writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Output,
    /// Standard error.
    Error,
}

/// All that a program can reach. `()` has no input, drops all output and supplies no function.
pub trait Host {
    /// Fills the start of `buffer` from standard input, and tells how much. 0 is the end.
    fn read(&mut self, _buffer: &mut [u8]) -> Result<usize, Fault> {
        Ok(0)
    }

    /// Takes what the program writes.
    fn write(&mut self, _stream: Stream, _bytes: &[u8]) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether `stream`, or with `None` the input, is a terminal. The C library then buffers by lines.
    fn is_terminal(&self, _stream: Option<Stream>) -> bool {
        false
    }

    /// Runs a function that was [left to the host](crate::Program::leave_to_host).
    fn call(&mut self, name: &str, _call: &mut Call<'_>) -> Result<(), Fault> {
        Err(Fault::Host(format!("there is no function `{name}`")))
    }
}

impl Host for () {}

/// A call of the host, by the LP64D convention.
///
/// Afterwards every register that a callee may change holds garbage, but for the result.
pub struct Call<'a> {
    hart: &'a mut Hart,
    memory: &'a mut Memory,
    is_rv32: bool,
    result: Option<(u8, u64)>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(hart: &'a mut Hart, memory: &'a mut Memory, is_rv32: bool) -> Call<'a> {
        Call {
            hart,
            memory,
            is_rv32,
            result: None,
        }
    }

    /// The argument at `position` among those that are integers, addresses or variadic.
    pub fn word(&self, position: usize) -> Result<u64, Fault> {
        match position.checked_sub(REGISTER_ARGUMENTS) {
            None => Ok(self.hart.get(A0 + position as u8)),
            Some(slot) if self.is_rv32 => {
                let word = self.load(self.hart.get(SP).wrapping_add(4 * slot as u64))?;
                Ok(word.cast_signed() as u64)
            }
            Some(slot) => {
                let address = self.hart.get(SP).wrapping_add(8 * slot as u64);
                self.memory.load(address).map(u64::from_le_bytes)
            }
        }
    }

    /// Whether a [word](Self::word) has only 32 bits. A further argument of 64 then takes two, from an even position.
    pub fn is_rv32(&self) -> bool {
        self.is_rv32
    }

    /// The first `float` argument.
    pub fn float(&self) -> f32 {
        unbox_single(self.hart.get(FA0))
    }

    /// Makes `value` the result.
    pub fn return_int(&mut self, value: i32) {
        self.result = Some((A0, value as u64));
    }

    /// Makes `value` the result.
    pub fn return_float(&mut self, value: f32) {
        self.result = Some((FA0, box_single(value)));
    }

    /// The four bytes at `address`.
    pub fn load(&self, address: u64) -> Result<u32, Fault> {
        self.memory.load(address).map(u32::from_le_bytes)
    }

    /// Writes four bytes at `address`.
    pub fn store(&mut self, address: u64, value: u32) -> Result<(), Fault> {
        self.memory.store(address, value.to_le_bytes())
    }

    /// The bytes from `address` up to the next zero.
    pub fn c_string(&self, address: u64) -> Result<&[u8], Fault> {
        self.memory.c_string(address)
    }

    /// Does the work of the C library's `memcpy`, `memmove` or `memset`, if `name` is one of them.
    pub fn move_or_set(&mut self, name: &str) -> Option<Result<(), Fault>> {
        let [to, source, length] = [0, 1, 2].map(|it| self.hart.get(A0 + it));
        let outcome = match name {
            "memcpy" | "memmove" => (self.memory.slice(source, length).map(Vec::from))
                .and_then(|bytes| self.memory.write(to, &bytes)),
            "memset" => (self.memory.slice_mut(to, length)).map(|bytes| bytes.fill(source as u8)),
            _ => return None,
        };
        self.result = Some((A0, to));
        Some(outcome)
    }

    /// The instructions that have run so far.
    pub fn steps(&self) -> u64 {
        self.hart.steps
    }

    pub(crate) fn finish(self) {
        for reg in (0..64).filter(|reg| CALLER_SAVED >> reg & 1 != 0) {
            self.hart.set(reg, GARBAGE);
        }
        if let Some((reg, value)) = self.result {
            self.hart.set(reg, value);
        }
    }
}
