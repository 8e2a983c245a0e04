//! Register allocation: two allocators behind one interface.
//!
//! An allocator takes a function without phis and leaves one without virtual registers. It may add
//! and drop copies, spills, reloads and constants, and put new blocks on edges; every other
//! instruction stays where it is. The checker in `verify` holds both to exactly that.
//!
//! Callees are allocated before their callers, so a call clobbers only what the callee really uses.

mod clobbers;
mod coloring;
mod homes;
mod linear;
mod registers;
pub(crate) mod vector;

use crate::analysis::Cfg;
use crate::mir::{Form, Function, Opcode, Reg, RegSet};
use crate::target::abi;
use crate::{Allocator, Options};
pub(crate) use clobbers::Clobbers;
pub(crate) use homes::SpillNote;
use registers::Registers;

/// Gives every virtual register a physical one, and tells what had to leave the registers.
pub(crate) fn allocate(function: &mut Function, options: &Options) -> Vec<SpillNote> {
    let reserved = RegSet::from_iter(function.has_frame_pointer.then_some(Reg::FP));
    let registers = Registers::new(options.allocatable - reserved);
    let notes = match options.allocator {
        Allocator::Linear => linear::allocate(function, &registers),
        Allocator::Coloring => coloring::allocate(function, &registers),
    };
    function.edit_blocks(|data| data.insts.retain(|inst| !inst.is_self_copy()));
    function.form = Form::Allocated;
    function.clobbers = clobbers(function);
    notes
}

/// The registers that a call of an allocated function may change.
fn clobbers(function: &Function) -> RegSet {
    let mut written = RegSet::of(Reg::RA) | RegSet::of(Reg::SCRATCH);
    let returning = Cfg::new(function).returning(function);
    let blocks = function.iter().filter(|it| returning[it.0]);
    for inst in blocks.flat_map(|(_, data)| &data.insts) {
        written |= function.physical_defs(inst);
        if inst.op == Opcode::TailCall {
            written.insert(Reg::TARGET);
        }
    }
    written - abi::CALLEE_SAVED
}
