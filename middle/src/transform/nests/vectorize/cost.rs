//! Whether a strip is quicker than its iterations, and whether its vectors fit in registers.
//!
//! Costs are for one iteration, in scalar instructions, on a machine that does four lanes at a time.

use super::carried::Carried;
use super::shape::Shape;
use crate::Target;
use crate::ir::{Function, Inst, InstData, MAX_LIVE_VECTORS, Value};
use crate::transform::nests::planner::Refusal;
use crate::transform::support::weight;
use rustc_hash::FxHashSet;

const PARALLEL: f32 = 0.25;
/// An access whose lanes are not side by side moves one at a time.
const SCATTERED: f32 = 1.25;
/// Each lane of an ordered sum waits for the one before, as each iteration of the scalar loop does.
const ORDERED: f32 = 4.0;
/// The increment and the test.
const ITERATION: f32 = 2.0;
/// The iterations that an inner loop is expected to run.
const INNER_ITERATIONS: f32 = 16.0;
/// The vectors that are left for masks, and for what one instruction expands to.
const SPARE_VECTORS: usize = 5;

/// How many times quicker the strips should be.
pub(super) fn gain(
    function: &Function,
    target: &dyn Target,
    shape: &Shape,
) -> Result<f32, Refusal> {
    let (mut scalar, mut vector) = (ITERATION, PARALLEL * shape.carried.len() as f32);
    let (mut live, mut most_live): (FxHashSet<Value>, usize) = Default::default();
    let mut needed: FxHashSet<Value> = FxHashSet::default();
    for &(phi, _, ref carried) in &shape.carried {
        needed.extend(
            Some(function.phi_input(phi, shape.counted.latch))
                .filter(|_| !matches!(carried, Carried::Induction(_))),
        );
    }
    live.extend(&needed);
    for &block in shape.blocks.iter().rev() {
        // What an inner loop uses of other iterations, or from before it, is live throughout it.
        if let Some(inner) = shape.inner.iter().find(|it| it.latch == block) {
            needed.extend(
                inner
                    .carried(function)
                    .map(|(phi, _)| function.phi_input(phi, block)),
            );
            live.extend(&needed);
        }
        let repeats = if shape.repeated.contains(&block) {
            INNER_ITERATIONS
        } else {
            1.0
        };
        let share = if shape.masked.contains(&block) {
            0.5
        } else {
            1.0
        };
        for inst in function.insts_reversed(block) {
            let (data, result) = (function.data(inst), function.result(inst));
            if !data.may_have_effect() && !result.is_some_and(|it| needed.contains(&it)) {
                continue;
            }
            let (cost, operands) = lane_cost(function, shape, inst);
            let is_ordered = shape
                .carried
                .iter()
                .any(|it| matches!(it.2, Carried::OrderedSum(sum) if sum == inst));
            scalar += repeats
                * share
                * if is_ordered {
                    ORDERED
                } else {
                    weight(function, inst) as f32
                };
            vector += repeats * if is_ordered { ORDERED } else { cost };
            live.retain(|&it| {
                shape.varies(it)
                    && (Some(it) != result || shape.repeated.contains(&block) && data.is_phi())
            });
            live.extend(operands.iter().filter(|&&it| shape.varies(it)));
            needed.extend(operands);
            most_live = most_live.max(live.len());
        }
    }
    let held_by_inner = shape
        .repeated
        .iter()
        .flat_map(|&it| function.insts(it))
        .flat_map(|it| function.data(it).operands());
    let held_by_inner: FxHashSet<Value> = held_by_inner
        .filter(|&it| {
            shape.varies(it)
                && needed.contains(&it)
                && function
                    .def_block(it)
                    .is_some_and(|home| !shape.repeated.contains(&home))
        })
        .collect();
    match most_live + held_by_inner.len() + shape.masked.len() + SPARE_VECTORS
        > target.max_live_vectors().min(MAX_LIVE_VECTORS)
    {
        true => Err("it would need too many vector registers".into()),
        false => Ok(scalar / vector),
    }
}

/// The cost of `inst` in a strip, and the operands that are then still computed for it.
fn lane_cost(function: &Function, shape: &Shape, inst: Inst) -> (f32, Vec<Value>) {
    let data = function.data(inst);
    let mut operands: Vec<Value> = data.operands().collect();
    let is_uniform = function.result(inst).is_some_and(|it| !shape.varies(it));
    let cost = match data {
        _ if is_uniform => PARALLEL / 2.0,
        InstData::Load { .. } | InstData::Store { .. } => match shape.walk(function, inst) {
            Some(walk) => {
                operands.pop();
                if walk.step.as_constant() == Some(4) {
                    PARALLEL
                } else {
                    SCATTERED
                }
            }
            None => SCATTERED,
        },
        InstData::Phi { .. } | InstData::Select { .. } | InstData::Compare { .. } => PARALLEL,
        _ => PARALLEL * weight(function, inst) as f32,
    };
    (cost, operands)
}
