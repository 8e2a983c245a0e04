//! The ways in which a run ends before its program does.

use std::fmt;

/// Why a run stopped early.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A read of this address, where nothing is mapped.
    StrayRead(u64),
    /// A write to this address, where nothing is mapped or nothing may be written.
    StrayWrite(u64),
    /// A jump to this address, where there is no code.
    StrayJump(u64),
    /// The stack has outgrown this many bytes.
    StackOverflow(u64),
    /// These bits are no instruction that the simulator knows.
    IllegalInstruction(u32),
    /// The program sent itself this signal, as `abort` does.
    Signal(u64),
    /// The program starts a process, or a thread though it was given no [cores](crate::Simulator::cores).
    Threads,
    /// More instructions than allowed.
    StepLimit,
    /// More time than allowed.
    TimeLimit,
    /// More memory than allowed.
    MemoryLimit,
    /// The [`Host`](crate::Host) refused a call.
    Host(String),
    /// The machine that runs the simulator refuses this many bytes of address space.
    OutOfMemory(u64),
    /// Every thread waits for another.
    Deadlock,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::StrayRead(address) => write!(out, "stray read of address {address:#x}"),
            Fault::StrayWrite(address) => write!(out, "stray write to address {address:#x}"),
            Fault::StrayJump(address) => write!(out, "stray jump to address {address:#x}"),
            Fault::StackOverflow(bytes) => {
                write!(out, "stack overflow: all {} KiB are used", bytes >> 10)
            }
            Fault::IllegalInstruction(bits) => write!(out, "illegal instruction {bits:#010x}"),
            Fault::Signal(number) => write!(out, "the program raises signal {number}"),
            Fault::Threads => out.write_str("the program starts a thread, which is not simulated"),
            Fault::Deadlock => out.write_str("every thread of the program waits for another"),
            Fault::StepLimit => out.write_str("the program runs past the step limit"),
            Fault::TimeLimit => out.write_str("the program runs past the time limit"),
            Fault::MemoryLimit => out.write_str("the program needs more than the memory limit"),
            Fault::Host(message) => out.write_str(message),
            Fault::OutOfMemory(bytes) => write!(
                out,
                "this machine refuses the {} MiB of address space that the simulator asks for",
                bytes >> 20
            ),
        }
    }
}

/// A fault, and where it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// What happened.
    pub fault: Fault,
    /// An address within the instruction. For a fault in the host, that is the call.
    pub address: u64,
}

impl fmt::Display for Trap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(out)
    }
}

impl std::error::Error for Trap {}
