//! Runs IR directly, as the reference for what a module means.
//!
//! The interpreter stops at undefined behaviour, where compiled code would go on, so it also tells
//! a wrong program from a wrong pass. External functions are supplied by a [`Host`].

mod intrinsics;
mod machine;
mod memory;
mod parts;
mod races;
mod symbols;
mod vector;

pub use memory::Memory;

use crate::ir::{Constant, FuncId, Module, Span};
use std::fmt;
use std::time::Duration;

/// The world outside a module. `()` has no function.
pub trait Host {
    /// Runs the external function `name`. A call of the operating system has the name `system_call`.
    fn call(
        &mut self,
        name: &str,
        arguments: &[Constant],
        memory: &mut Memory,
    ) -> Result<Option<Constant>, Fault>;
}

impl Host for () {
    fn call(
        &mut self,
        name: &str,
        _: &[Constant],
        _: &mut Memory,
    ) -> Result<Option<Constant>, Fault> {
        Err(Fault::Host(format!("there is no function `{name}`")))
    }
}

/// Why a run stopped early.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// An access outside its object, or through a subscript outside its dimension.
    OutOfBounds,
    /// A read of local memory that was never written.
    Uninitialised,
    /// A write to a constant global.
    WriteToConstant,
    /// A division of integers by zero, if that is [checked](Interpreter::check_divisions).
    DivisionByZero,
    /// More time than allowed.
    TimeLimit,
    /// More instructions than allowed.
    StepLimit,
    /// More memory than allowed, as in an endless recursion.
    MemoryLimit,
    /// A call that could not be made.
    Host(String),
    /// The machine that runs the interpreter refuses memory, though the limit allows it.
    OutOfMemory,
    /// The host ends the program with this status. That is no trap: the run gives it as its result.
    Exit(i32),
    /// Two [parts](crate::ir::Intrinsic::Part) of one call touch a byte that one of them writes, or one does input or output.
    Race,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Fault::OutOfBounds => "an access is out of bounds",
            Fault::Uninitialised => "an uninitialised value is read",
            Fault::WriteToConstant => "a constant is written",
            Fault::DivisionByZero => "an integer is divided by zero",
            Fault::TimeLimit => "the program runs past the time limit",
            Fault::StepLimit => "the program runs past the step limit",
            Fault::MemoryLimit => "the program needs more than the memory limit",
            Fault::Host(message) => message,
            Fault::Race => "a race: the result depends on which of two threads comes first",
            Fault::Exit(_) => "the program has ended",
            Fault::OutOfMemory => "this machine refuses the memory that the program needs",
        })
    }
}

/// A fault, and where it happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trap {
    /// What happened.
    pub fault: Fault,
    /// The function and span of the instruction, then those of the calls that led there, if there is
    /// memory for them.
    pub calls: Vec<(FuncId, Span)>,
}

impl fmt::Display for Trap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fault.fmt(out)
    }
}

impl std::error::Error for Trap {}

/// Runs the functions of a well-formed module.
pub struct Interpreter<'m> {
    module: &'m Module,
    max_steps: u64,
    max_bytes: u64,
    max_time: Duration,
    check_reads: bool,
    check_divisions: bool,
}

impl<'m> Interpreter<'m> {
    /// An interpreter with no step limit and 4 GiB of memory, in which unwritten memory is zero.
    pub fn new(module: &'m Module) -> Interpreter<'m> {
        Interpreter {
            module,
            max_steps: u64::MAX,
            max_bytes: 4 << 30,
            max_time: Duration::MAX,
            check_reads: false,
            check_divisions: false,
        }
    }

    /// Limits the number of instructions executed.
    pub fn max_steps(mut self, steps: u64) -> Interpreter<'m> {
        self.max_steps = steps;
        self
    }

    /// Limits the memory that the program's variables and calls take.
    pub fn max_bytes(mut self, bytes: u64) -> Interpreter<'m> {
        self.max_bytes = bytes;
        self
    }

    /// Limits the time that a run takes.
    pub fn max_time(mut self, time: Duration) -> Interpreter<'m> {
        self.max_time = time;
        self
    }

    /// Sets whether dividing an integer by zero is a fault. It has a result, but is seldom meant.
    pub fn check_divisions(mut self, check: bool) -> Interpreter<'m> {
        self.check_divisions = check;
        self
    }

    /// Sets whether reading unwritten local memory is a fault. That suits unoptimised code only:
    /// a pass may read early what is then not used.
    pub fn check_reads(mut self, check: bool) -> Interpreter<'m> {
        self.check_reads = check;
        self
    }

    /// Calls `function`, with every global at its initial value, and returns its result.
    pub fn run(
        &self,
        function: FuncId,
        arguments: &[Constant],
        host: &mut dyn Host,
    ) -> Result<Option<Constant>, Trap> {
        let machine = machine::Machine::new(self, host).map_err(|fault| Trap {
            fault,
            calls: Vec::new(),
        })?;
        machine
            .run(function, arguments)
            .or_else(|trap| match trap.fault {
                Fault::Exit(status) => Ok(Some(status.into())),
                _ => Err(trap),
            })
    }
}
