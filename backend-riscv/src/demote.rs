//! Keeps liveness small in a function with both very many blocks and very many long-lived values.
//!
//! What is live where can grow as the product of the two. So once the live ranges of a function
//! have used up a budget that is linear in its size, each further long one is cut up: the value is
//! stored after its definition and loaded before each use. With so many live at once, nearly all
//! would be spilled in any case. Ordinary functions never come near the budget.
//!
//! The same is done to what lives across a call that returns twice. By the second return, a spill slot
//! that it shared with the later values of a variable would hold one of those.

use crate::analysis::{Cfg, Explorer};
use crate::mir::{Function, Inst, Reg, RegMap, Slot, SlotKind};
use crate::target::abi::WORD_BYTES;
use cranelift_entity::EntitySet;
use std::ops::ControlFlow;

/// The budget, in pairs of a block and a value that is live into it, that any function has,
const BASE_BUDGET: usize = 200_000;
/// and what each block adds: about as many values as there are registers.
const BUDGET_PER_BLOCK: usize = 48;
/// A value that is live into no more blocks than this is always left alone.
const SHORT_RANGE: usize = 32;

/// The function must be in SSA form. Gives the number of values that were moved to the stack.
pub(crate) fn run(function: &mut Function) -> usize {
    let mut demoted = over_budget(function);
    demoted.extend(around_second_returns(function));
    demoted.sort_unstable();
    demoted.dedup();
    if demoted.is_empty() {
        return 0;
    }
    let mut slots: RegMap<Option<Slot>> = function.reg_map();
    for &reg in &demoted {
        slots[reg] = Some(function.slots.push(SlotKind::Object(WORD_BYTES)));
    }
    for block in function.order.clone() {
        let mut data = std::mem::take(&mut function.blocks[block]);
        let store = |reg: Reg| slots[reg].map(|slot| Inst::spill(slot, reg));
        let mut load = |reg: Reg, insts: &mut Vec<Inst>| {
            slots[reg].map_or(reg, |slot| {
                let loaded = function.new_reg(reg.class());
                insts.push(Inst::reload(loaded, slot));
                loaded
            })
        };
        let mut insts: Vec<Inst> = data.phis.iter().copied().filter_map(store).collect();
        for mut inst in data.insts {
            inst.map_uses(|reg| load(reg, &mut insts));
            if inst.op.is_terminator() {
                for input in data.edges.iter_mut().flat_map(|edge| &mut edge.phi_inputs) {
                    *input = load(*input, &mut insts);
                }
            }
            insts.push(inst);
            insts.extend(store(inst.rd));
        }
        data.insts = insts;
        function.blocks[block] = data;
    }
    demoted.len()
}

fn over_budget(function: &Function) -> Vec<Reg> {
    let mut budget = BASE_BUDGET + BUDGET_PER_BLOCK * function.order.len();
    if function.reg_bound().saturating_mul(function.order.len()) <= budget {
        return Vec::new();
    }
    // Constants have yet to be placed near their uses.
    let is_constant = function.constant_regs();
    let cfg = Cfg::new(function);
    let mut explorer = Explorer::new(function, &cfg);
    let variables = function
        .virtual_regs()
        .iter()
        .copied()
        .filter(|&reg| !is_constant[reg]);
    let too_long = variables.filter(|&reg| {
        let (mut length, limit) = (0, budget.max(SHORT_RANGE));
        explorer.explore(reg, |_| {
            length += 1;
            if length > limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if length > SHORT_RANGE {
            budget = budget.saturating_sub(length);
        }
        length > limit
    });
    too_long.collect()
}

/// The values that are live into, or defined in, a block with a call that returns twice.
fn around_second_returns(function: &Function) -> Vec<Reg> {
    if !function.calls.values().any(|it| it.returns_twice) {
        return Vec::new();
    }
    let (mut has_call, mut found) = (EntitySet::new(), Vec::new());
    for (block, data) in function.iter() {
        let mut sites = data.insts.iter().filter_map(|it| function.call_site(it));
        if sites.any(|it| it.returns_twice) {
            has_call.insert(block);
            found.extend(
                data.phis
                    .iter()
                    .copied()
                    .chain(data.insts.iter().filter_map(Inst::virtual_def)),
            );
        }
    }
    let (cfg, is_constant) = (Cfg::new(function), function.constant_regs());
    let mut explorer = Explorer::new(function, &cfg);
    for &reg in function
        .virtual_regs()
        .iter()
        .filter(|&&it| !is_constant[it])
    {
        explorer.explore(reg, |block| match has_call.contains(block) {
            true => {
                found.push(reg);
                ControlFlow::Break(())
            }
            false => ControlFlow::Continue(()),
        });
    }
    found.retain(|&reg| !is_constant[reg]);
    found
}
