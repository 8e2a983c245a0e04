//! Checks that the vectors of a function can stay in registers.

use crate::ir::{Block, Function, Inst, InstData, MAX_LIVE_VECTORS, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

type Live = SmallVec<[Value; 4]>;

/// Fails with an instruction at which they cannot, and why.
pub(super) fn check_liveness(function: &Function) -> Result<(), (Inst, String)> {
    let is_vector =
        |value: &Value| function.type_of(*value).is_vector() && function.def_inst(*value).is_some();
    let crowded = |inst| {
        Err((
            inst,
            format!("more than {MAX_LIVE_VECTORS} vectors are live"),
        ))
    };
    let mut live_out: SecondaryMap<Block, Live> = SecondaryMap::new();
    for value in function.values().filter(is_vector) {
        let before = |block| {
            function
                .predecessors(block)
                .iter()
                .copied()
                .filter(move |_| Some(block) != function.def_block(value))
        };
        let mut stack: Vec<Block> = Vec::new();
        for &operand in function.uses(value) {
            match function.data(operand.inst()).is_phi() {
                true => stack.push(function.use_block(operand)),
                false => stack.extend(before(function.use_block(operand))),
            }
        }
        while let Some(block) = stack.pop() {
            if live_out[block].last() != Some(&value) && live_out[block].len() <= MAX_LIVE_VECTORS {
                live_out[block].push(value);
                stack.extend(before(block));
            }
        }
    }
    for block in function.blocks() {
        let live = &mut live_out[block];
        for inst in function
            .insts_reversed(block)
            .filter(|&it| !function.data(it).is_phi())
        {
            live.retain(|it| Some(*it) != function.result(inst));
            if matches!(function.data(inst), InstData::Call { .. }) && !live.is_empty() {
                return Err((inst, "a vector is live across a call".into()));
            }
            for operand in function.data(inst).operands().filter(is_vector) {
                live.extend((!live.contains(&operand)).then_some(operand));
            }
            if live.len() > MAX_LIVE_VECTORS {
                return crowded(inst);
            }
        }
    }
    Ok(())
}
