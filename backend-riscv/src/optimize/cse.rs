//! Computes once, and outside loops, what selection computed again and again.
//!
//! The middle end has done this for the IR. What is left is what only machine code shows: masks,
//! scaled subscripts, and the sums of a shared base with an index or with a long offset.

use crate::analysis::Structure;
use crate::mir::{Block, Function, Inst, Opcode, Reg, RegMap};
use rustc_hash::FxHashMap;

/// An instruction leaves a loop only for a block that runs at most this share as often.
const HOIST_BELOW: f32 = 0.5;

pub(crate) fn run(function: &mut Function) {
    let structure = Structure::new(function);
    let mut homes: RegMap<Option<Block>> = function.reg_map();
    let mut replacements: RegMap<Option<Reg>> = function.reg_map();
    let mut available: FxHashMap<Inst, Reg> = FxHashMap::default();
    let mut is_passed: RegMap<bool> = function.reg_map();
    for copy in function
        .insts()
        .filter(|it| it.is_copy() && it.rd.is_physical())
    {
        is_passed[copy.rs1] = true;
    }
    for &block in structure.dominators.preorder() {
        for &phi in &function.blocks[block].phis {
            homes[phi] = Some(block);
        }
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.retain_mut(|inst| {
            inst.map_uses(|reg| replacements[reg].unwrap_or(reg));
            // Only a pure instruction gives the same for the same operands. Copies and constants are
            // left to the passes that place them.
            if !inst.op.is_pure() || inst.is_copy() || inst.is_constant() {
                homes[inst.rd] = Some(block);
                return true;
            }
            // An addition can go straight to its argument register, in place of the copy.
            if inst.op == Opcode::Addi && is_passed[inst.rd] {
                homes[inst.rd] = Some(block);
                return true;
            }
            let mut key = inst.computation();
            if key.op.is_commutative() && key.rs1 > key.rs2 {
                (key.rs1, key.rs2) = (key.rs2, key.rs1);
            }
            // The earlier result is there on every path only if its block dominates this one.
            if let Some(&earlier) = available.get(&key)
                && homes[earlier].is_some_and(|home| structure.dominators.dominates(home, block))
            {
                replacements[inst.rd] = Some(earlier);
                return false;
            }
            available.insert(key, inst.rd);
            let home = outermost_home(function, &structure, block, inst, &homes);
            homes[inst.rd] = Some(home);
            if home != block {
                function.blocks[home].append([*inst]);
            }
            home == block
        });
        function.blocks[block].insts = insts;
    }
    function.map_uses(|reg| replacements[reg].unwrap_or(reg));
}

/// The block, outside as many loops as pays, that can compute `inst` of `block`.
fn outermost_home(
    function: &Function,
    structure: &Structure,
    mut block: Block,
    inst: &Inst,
    homes: &RegMap<Option<Block>>,
) -> Block {
    let (dominators, loops) = (&structure.dominators, &structure.loops);
    // A pure instruction cannot fault, so it may run early once its operands are there. A block
    // with one edge runs it only on the way into the loop.
    while let Some(id) = loops.innermost(block)
        && (inst.virtual_uses()).all(|reg| homes[reg].is_some_and(|it| !loops.contains(id, it)))
        && let Some(outside) = dominators.parent(loops.header(id))
        && function.blocks[outside].edges.len() == 1
        && function.blocks[outside].frequency < HOIST_BELOW * function.blocks[block].frequency
    {
        block = outside;
    }
    block
}
