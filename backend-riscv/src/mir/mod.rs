//! The machine IR: RISC-V instructions on virtual and physical registers.
//!
//! One representation serves every pass, and a function's [`Form`] says how far it has come. An
//! instruction writes at most one register and reads at most two; only calls touch more. A block
//! ends in one terminator, whose targets are the block's [`Edge`]s, and falling through is a
//! matter for the printer alone.

mod call;
mod function;
mod inst;
mod module;
mod names;
mod opcode;
mod print;
mod reg;
mod vector;

pub(crate) use call::{CallSite, Callee, Sequence};
pub(crate) use function::{Block, BlockData, Edge, Form, Function, Slot, SlotKind};
pub(crate) use inst::{Inst, Regions, Symbol, fits_immediate, split_offset};
pub use module::MachineModule;
pub(crate) use module::{Data, DataId, Member, Section};
pub(crate) use names::{Name, Names};
pub(crate) use opcode::{Format, Opcode};
pub(crate) use print::{InstText, Labels};
pub(crate) use reg::{Reg, RegClass, RegMap, RegSet};
pub(crate) use sysyc_cores::Unit;
pub(crate) use vector::{
    Addressing, Operands, OperandsId, Room, Second, Setting, Strip, VectorFormat, VectorReg,
    VirtualVector, Width,
};
