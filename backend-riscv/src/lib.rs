//! The RISC-V back end of sysyc: from IR to RV64 or RV32 assembly, objects and programs for the simulator.
//!
//! [`compile`] selects instructions, leaves SSA form, allocates registers, builds frames, schedules
//! and lays out blocks; [`PASSES`] lists the steps.
//!
//! ```
//! use sysyc_backend_riscv::{Options, compile};
//! use sysyc_middle::ir::{Builder, Function, Linkage, Module, Signature, Type};
//!
//! let signature = Signature::new([], Some(Type::I32));
//! let mut body = Function::new(&signature);
//! let (entry, answer) = (body.entry(), body.constant(42));
//! Builder::at_end(&mut body, entry).ret(Some(answer));
//! let mut module = Module::new();
//! let main = module.declare("main", signature, Linkage::Exported);
//! module.define(main, body);
//!
//! let machine = compile(&module, &Options::default(), &mut ())?;
//! assert!(machine.assembly().contains("li a0, 42"));
//! # Ok::<(), sysyc_middle::pass::InternalError>(())
//! ```

mod analysis;
mod constants;
mod demote;
mod emit;
mod encode;
mod forward_copies;
mod frame;
mod idle_transfers;
mod isa;
mod isel;
mod layout;
mod legalize;
mod mir;
mod optimize;
mod option_error;
mod options;
mod out_of_ssa;
mod parallel_copy;
mod pipeline;
mod regalloc;
mod schedule;
mod target;
#[cfg(test)]
mod tests;
mod union_find;
mod verify;

pub use encode::{Executable, LinkError};
pub use isa::Isa;
pub use legalize::Unsupported;
pub use mir::MachineModule;
pub use option_error::ParseOptionError;
pub use options::{Allocator, Options};
pub use pipeline::{PASSES, compile};
pub use target::{Core, Threads};
