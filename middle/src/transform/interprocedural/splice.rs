//! The mechanics of inlining: puts a copy of a body in the place of one call.

use crate::analysis::reverse_postorder;
use crate::ir::{
    Block, Builder, Constant, FuncId, Function, Inst, InstData, Position, Value, ValueDef,
};
use crate::transform::support::{CloneMap, Region, size_of};

/// Jumps weigh nothing, yet a chain of functions that only call the next must not pile them up.
const BLOCKS_PER_WEIGHT: usize = 4;

/// A snapshot of a body, ready to be copied into callers.
pub(super) struct Callee {
    region: Region,
    blocks: Vec<Block>,
    /// The parameters, constants and globals that the body reads.
    leaves: Vec<(Value, ValueDef)>,
    /// Roughly the number of machine instructions.
    pub(super) weight: u32,
    /// The size of its local arrays.
    pub(super) frame_bytes: u64,
}

impl Callee {
    pub(super) fn new(body: &Function) -> Callee {
        let blocks = reverse_postorder(body);
        let leaves = body
            .values()
            .filter(|&it| body.def_inst(it).is_none() && !body.uses(it).is_empty());
        let frame = body.insts(body.entry()).map(|inst| match *body.data(inst) {
            InstData::Alloca {
                element,
                count: count @ 2..,
            } => u64::from(element.bytes()) * u64::from(count),
            _ => 0,
        });
        let work = size_of(body, &blocks);

        Callee {
            region: Region::capture(body, &blocks),
            blocks,
            leaves: leaves.map(|value| (value, body.def(value))).collect(),
            weight: work.max((body.blocks().count() / BLOCKS_PER_WEIGHT) as u32),
            frame_bytes: frame.sum(),
        }
    }

    /// Replaces `call` by a copy of the body, and returns the calls in that copy.
    pub(super) fn splice(
        &self,
        caller: &mut Function,
        call: Inst,
        name: &str,
    ) -> Vec<(Inst, FuncId)> {
        let before = caller.block_of(call);
        let after = caller.split_block(call, &format!("{name}.exit"));
        let map = self.bind_leaves(caller, call);
        let map = self.region.instantiate(caller, before, map);
        caller.set_jump(before, map.block(self.blocks[0]));

        let mut calls = Vec::new();
        let mut results = Vec::new();
        for block in self.blocks.iter().map(|&block| map.block(block)) {
            for inst in caller.insts(block).collect::<Vec<Inst>>() {
                match *caller.data(inst) {
                    InstData::Call { callee, .. } => calls.push((inst, callee)),
                    InstData::Alloca { .. } => {
                        caller.move_inst(inst, caller.after_phis(caller.entry()))
                    }
                    InstData::Return { value } => {
                        results.extend(value.map(|value| (block, value)));
                        caller.set_jump(block, after);
                    }
                    _ => {}
                }
            }
        }
        if let Some(result) = caller.result(call) {
            let ty = caller.type_of(result);
            let value = match results[..] {
                [] => caller.constant(Constant::zero(ty)),
                [(_, value)] => value,
                _ => Builder::new(caller, Position::Before(call)).phi(ty, &results),
            };
            caller.name_value_after(value, result);
            caller.replace_uses(result, value);
        }
        caller.remove_inst(call);
        calls
    }

    fn bind_leaves(&self, caller: &mut Function, call: Inst) -> CloneMap {
        let mut map = CloneMap::default();
        for &(leaf, def) in &self.leaves {
            let value = match def {
                ValueDef::Param(position) => caller.data(call).operand(position),
                _ => import(caller, def),
            };
            map.substitute(leaf, value.expect("the call and the body are well formed"));
        }
        map
    }
}

/// The value in `function` of a constant or a symbol of another function.
pub(crate) fn import(function: &mut Function, def: ValueDef) -> Option<Value> {
    match def {
        ValueDef::Constant(constant) => Some(function.constant(constant)),
        ValueDef::Global(id) => Some(function.global_address(id)),
        ValueDef::Function(id) => Some(function.function_address(id)),
        _ => None,
    }
}
