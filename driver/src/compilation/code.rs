//! IR and machine IR, as far as they are shown alike.

use std::fmt::Display;

use sysyc_backend_riscv::MachineModule;
use sysyc_middle::export::{self, Listing};
use sysyc_middle::ir::Module;

/// What passes work on: IR or machine IR.
pub(super) trait Code: Display {
    fn as_ir(&self) -> Option<&Module>;

    /// The number of instructions.
    fn size(&self) -> usize;

    fn listings(&self) -> Vec<Listing>;
}

impl Code for Module {
    fn as_ir(&self) -> Option<&Module> {
        Some(self)
    }

    fn size(&self) -> usize {
        Module::size(self)
    }

    fn listings(&self) -> Vec<Listing> {
        export::listings(self)
    }
}

impl Code for MachineModule {
    fn as_ir(&self) -> Option<&Module> {
        None
    }

    fn size(&self) -> usize {
        MachineModule::size(self)
    }

    fn listings(&self) -> Vec<Listing> {
        MachineModule::listings(self)
    }
}
