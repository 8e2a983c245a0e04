//! Instruction scheduling within blocks, driven by a core model.
//!
//! It runs twice. Before allocation it is free of false dependences, but must not make more values
//! live than there are registers. After allocation it fits in the spills, copies and prologue.
//! A block is cut into windows of bounded length, so time stays linear in a block of any size.

mod graph;
mod list;
pub(crate) mod overlap;
mod pressure;
mod timing;

use crate::analysis::{Cfg, LiveSet, Liveness};
use crate::mir::{Form, Function, Inst, Reg, RegClass};
use crate::target::{CoreModel, abi};
use graph::{DependenceGraph, MAX_WINDOW};
use pressure::Values;

/// Blocks that run more often than this for each call may use registers that must be saved.
const WORTH_SAVING_FREQUENCY: f32 = 4.0;
/// The registers left unclaimed, because colouring cannot always use every last one.
const SPARE_REGISTERS: usize = 2;

pub(crate) fn run(function: &mut Function, model: &CoreModel) {
    let liveness =
        (function.form == Form::Virtual).then(|| Liveness::new(function, &Cfg::new(function)));
    let mut live = LiveSet::new(function);
    let mut values = liveness.is_some().then(|| Values::new(function));
    let mut graph = DependenceGraph::new(function);
    for &block in &function.order {
        let data = &mut function.blocks[block];
        if data.insts.len() < 3 {
            continue;
        }
        let usable = match data.frequency > WORTH_SAVING_FREQUENCY {
            true => abi::ALLOCATABLE,
            false => abi::ALLOCATABLE - abi::SAVED_IF_WRITTEN,
        };
        let limits = RegClass::ALL.map(|class| usable.in_class(class).len() - SPARE_REGISTERS);
        if let Some(liveness) = &liveness {
            live.reset_to_end(data, liveness);
            if data.successors().any(|target| target == block) {
                drop_live_through(&data.insts, &mut live);
            }
        }
        let mut rest = data.insts.as_mut_slice();
        while !rest.is_empty() {
            let window;
            (rest, window) = rest.split_at_mut(window_start(rest, function.form));
            if let Some(values) = &mut values {
                values.scan(window, &mut live, limits);
            }
            if window.len() < 3 {
                continue;
            }
            graph.build(
                window,
                model,
                is_fixed(&window[window.len() - 1], function.form),
            );
            if let Some(order) = list::best_order(&graph, model, values.as_ref()) {
                let reordered: Vec<Inst> = order.into_iter().map(|it| window[it]).collect();
                window.copy_from_slice(&reordered);
            }
        }
    }
}

/// Drops from `live` what a loop does not mention: the allocator can spill that around the loop.
fn drop_live_through(body: &[Inst], live: &mut LiveSet) {
    let mentioned = body.iter().flat_map(|inst| [inst.rd, inst.rs1, inst.rs2]);
    let kept: Vec<Reg> = mentioned.filter(|&reg| live.contains(reg)).collect();
    live.reset(kept);
}

/// Where the last window of `insts` starts. Only its last instruction may be fixed.
fn window_start(insts: &[Inst], form: Form) -> usize {
    let earliest = insts.len().saturating_sub(MAX_WINDOW);
    let movable = &insts[earliest..insts.len() - 1];
    let last_fixed = movable.iter().rposition(|inst| is_fixed(inst, form));
    earliest + last_fixed.map_or(0, |position| position + 1)
}

/// Whether nothing may move past `inst`.
fn is_fixed(inst: &Inst, form: Form) -> bool {
    // The copies around a call stay there, so that the convention's registers are busy briefly.
    let is_convention = || inst.uses().chain(inst.def()).any(Reg::is_physical);
    // The graph knows neither what a call touches nor the vector state, and a frame is there only
    // while `sp` covers it.
    inst.is_barrier()
        || inst.is_vector()
        || inst.op.is_terminator()
        || inst.rd == Reg::SP
        || (form == Form::Virtual && is_convention())
}
