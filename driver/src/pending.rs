//! Stands in for the back end's entry points, which are not there yet.
use sysyc_middle::pass::*;
pub(crate) type Isa = u8;
pub(crate) type Core = u8;
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Allocator { Linear, Coloring }
pub(crate) struct Options { pub(crate) isa: Isa, pub(crate) core: Core, pub(crate) allocator: Allocator, pub(crate) optimize: bool, pub(crate) verify: bool }
impl Options {
    pub(crate) fn default() -> Self { Self { isa: 0, core: 0, allocator: Allocator::Linear, optimize: false, verify: false } }
    pub(crate) fn target(&self) -> sysyc_middle::GenericTarget { sysyc_middle::GenericTarget }
}
pub(crate) const PASSES: &[PassInfo] = &[];
pub(crate) struct MachineModule;
impl MachineModule { pub(crate) fn assembly(&self) -> &str { "" } }
impl std::fmt::Display for MachineModule { fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { Ok(()) } }
pub(crate) fn compile(_: &sysyc_middle::ir::Module, _: &Options, _: &mut dyn Observer<MachineModule>) -> Result<MachineModule, InternalError> {
    Err(InternalError::new("isel", None, "there is no back end yet"))
}
