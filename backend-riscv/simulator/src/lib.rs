//! Runs RV64GC user programs, and tells how long a core would take over them.
//!
//! A [`Program`] is a static Linux executable, or segments put together by hand. A [`Simulator`]
//! runs it, plainly or on one of the [`cores`]. The program sees nothing of the world but its
//! [`Host`] and the [folders](Simulator::folders) that it is given: no real clock and no randomness,
//! so every run of it is the same.
//!
//! ```
//! use sysyc_simulator::{Access, Program, Simulator};
//!
//! // li a0, 42; li a7, 93; ecall
//! let code = [0x02a0_0513_u32, 0x05d0_0893, 0x0000_0073].map(u32::to_le_bytes).concat();
//! let mut program = Program::new(0x1_0000);
//! program.add_segment(0x1_0000..0x1_000c, code, Access::Execute);
//! let outcome = Simulator::new(&program).run(&mut ())?;
//! assert_eq!((outcome.status, outcome.steps), (42, 3));
//! # Ok::<(), sysyc_simulator::Trap>(())
//! ```
//!
//! Inside, `decode` turns each instruction into a fixed-size record, once; `blocks` keeps those in
//! straight runs; `execute` interprets them; `linux` serves their calls; and `timing` watches each one
//! retire. The instruction set is RV64GC with Zba, Zbb and V.

mod blocks;
mod decode;
mod execute;
mod fault;
mod host;
mod linux;
mod memory;
mod program;
mod simulator;
mod timing;
mod venus;

pub use fault::{Fault, Trap};
pub use host::{Call, Host, Stream};
pub use program::{Access, LoadError, Program};
pub use simulator::{Outcome, Simulator};
pub use sysyc_cores as cores;
pub use timing::{BranchPredictor, Counts};
