//! Which calls are written as one `jal`, and not left for the linker to shorten.
//!
//! For each call that it shortens, GNU ld goes through all the symbols and relocations of the object. In a
//! large module that takes a third as long as compiling it. Sizes here are upper bounds, and the linker only
//! brings the code of one section closer together, so what reaches here does once linked.

use crate::mir::{Callee, Function, Inst, MachineModule, Opcode};
use crate::target::encoding::max_padding;
use cranelift_entity::SecondaryMap;
use sysyc_middle::ir::FuncId;

use super::relax::{JUMP_REACH, inst_bytes};

/// With fewer calls the linker's time is slight, and the assembly keeps its usual form.
const MANY_CALLS: usize = 1000;

/// The offsets at which each function starts and ends, and whether it is private.
pub(crate) struct NearCalls(SecondaryMap<FuncId, Option<(u64, u64, bool)>>);

impl NearCalls {
    pub(crate) fn new(module: &MachineModule) -> NearCalls {
        let mut extents = SecondaryMap::new();
        let calls: usize = module.functions.iter().map(|it| it.calls.len()).sum();
        // Inline assembly may be of any size, and another section may lie anywhere.
        if calls < MANY_CALLS || module.needs_assembler() {
            return NearCalls(extents);
        }
        let (mut end, padding) = (0, max_padding(module.isa));
        for function in &module.functions {
            let start = end;
            let aligned = function.iter().filter(|it| it.1.aligned).count() as u64;
            let bytes = |inst| inst_bytes(function, inst, module.isa, &module.names);
            end += (1 + aligned) * padding + function.insts().map(bytes).sum::<u64>();
            // A name that the linker knows may come to stand for other code.
            let is_private = !module.names.function(function.id).is_linked;
            extents[function.id] = Some((start, end, is_private));
        }
        NearCalls(extents)
    }

    /// The callee of `inst`, an instruction of `caller`, if it is such a call.
    pub(crate) fn callee(&self, caller: &Function, inst: &Inst) -> Option<FuncId> {
        let (start, end, _) = self.0[caller.id].filter(|_| inst.op == Opcode::Call)?;
        let Callee::Function(callee) = caller.call_site(inst)?.callee else {
            return None;
        };
        let (first, last, is_private) = self.0[callee]?;
        (is_private && end.max(last) - start.min(first) < JUMP_REACH).then_some(callee)
    }
}
