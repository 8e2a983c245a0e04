//! After allocation, drops the spills, reloads and constants whose target holds the value already.
//!
//! The spiller decides for each block by itself, so it may store what a path has just reloaded, or build a
//! constant that a register still has. This follows, along all paths, which slot or constant each register equals.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Inst, Opcode, Reg, Slot, SlotKind, Symbol};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use sysyc_middle::analysis::reverse_postorder;

/// The most sweeps over a function. One that needs more is left as it is.
const MAX_SWEEPS: usize = 8;

/// What a register is known to equal.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Spilled(Slot),
    Constant(Opcode, Symbol, i64),
}

/// What is known at one point. A register is listed at most once.
#[derive(Clone, Default)]
struct Known(SmallVec<[(Reg, Content); 4]>);

/// Gives the number of instructions dropped.
pub(crate) fn run(function: &mut Function) -> usize {
    // A second return from a call comes by no edge.
    let Some(at_start) = solve(function).filter(|_| !function.may_be_reentered()) else {
        return 0;
    };
    let mut dropped = 0;
    for block in function.order.clone() {
        let mut known = at_start[block].clone().unwrap_or_default();
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        dropped += insts.len();
        insts.retain(|inst| known.step(function, inst));
        dropped -= insts.len();
        function.blocks[block].insts = insts;
    }
    dropped
}

fn solve(function: &Function) -> Option<SecondaryMap<Block, Option<Known>>> {
    let order = reverse_postorder(&Cfg::new(function));
    let mut at_start: SecondaryMap<Block, Option<Known>> = SecondaryMap::new();
    let mut is_settled: SecondaryMap<Block, bool> = SecondaryMap::new();
    for _ in 0..MAX_SWEEPS {
        for &block in &order {
            if std::mem::replace(&mut is_settled[block], true) {
                continue;
            }
            let (data, mut known) = (
                &function.blocks[block],
                at_start[block].clone().unwrap_or_default(),
            );
            data.insts
                .iter()
                .for_each(|inst| _ = known.step(function, inst));
            for next in data.successors() {
                let kept = &mut at_start[next].get_or_insert_with(|| known.clone()).0;
                let count = kept.len();
                kept.retain(|it| known.0.contains(it));
                is_settled[next] &= kept.len() == count;
            }
        }
        if order.iter().all(|&it| is_settled[it]) {
            return Some(at_start);
        }
    }
    None
}

impl Known {
    /// Follows `inst`, and says whether it changes anything.
    fn step(&mut self, function: &Function, inst: &Inst) -> bool {
        let spilled = inst
            .slot()
            .filter(|&it| function.slots[it] == SlotKind::Spill);
        let fact = match spilled.map(Content::Spilled) {
            Some(content) if inst.op.is_store() => Some((inst.rs2, content)),
            Some(content) => Some((inst.rd, content)),
            None if inst.is_constant() => {
                Some((inst.rd, Content::Constant(inst.op, inst.symbol, inst.imm)))
            }
            None => None,
        };
        if fact.is_some_and(|it| self.0.contains(&it)) {
            return false;
        }
        let written = function.physical_defs(inst);
        // A store parts the slot from the other registers that equalled it.
        let stored = fact.filter(|_| inst.op.is_store());
        self.0.retain(|&mut (reg, content)| {
            !written.contains(reg) && stored.is_none_or(|it| it.0 != reg && it.1 != content)
        });
        self.0.extend(fact);
        true
    }
}
