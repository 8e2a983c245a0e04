//! `loop-unswitch`: tests an invariant condition once, before the loop.
//!
//! The loop is copied; the original assumes that the condition holds and the copy that it does not.
//! The outermost loop that is small enough is chosen. Each round doubles a loop, so rounds are few.

use crate::analysis::{Frequencies, Loop, Loops};
use crate::ir::{Block, Builder, Function, Inst, Value};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, loop_size, simplify_loops};

/// The largest loop that is copied in each round, in machine instructions.
const MAX_SIZES: [u32; 3] = [160, 100, 50];
/// A test is moved if it runs at least this often for each time the loop is entered.
const MIN_EXECUTIONS: f32 = 3.0;

struct Plan {
    blocks: Vec<Block>,
    preheader: Block,
    condition: Value,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    for max_size in MAX_SIZES {
        let loops = simplify_loops(function, context);
        let frequencies = context.frequencies(function);
        let mut plans = Vec::new();
        let mut open: Vec<Loop> = loops
            .inner_first()
            .filter(|&id| loops.parent(id).is_none())
            .collect();
        while let Some(id) = open.pop() {
            match plan(function, context, &loops, &frequencies, id, max_size) {
                Some(plan) => plans.push(plan),
                None => open.extend(loops.children(id)),
            }
        }
        if plans.is_empty() {
            return;
        }
        let mut copies = Copies::default();
        plans
            .iter()
            .for_each(|plan| apply(function, plan, &mut copies));
        context.count("loops unswitched", plans.len());
        copies.repair(function, context);
        simplifycfg::run(function, context);
        simplify_loops(function, context);
    }
}

fn plan(
    function: &Function,
    context: &mut Context<'_>,
    loops: &Loops<Block>,
    frequencies: &Frequencies,
    id: Loop,
    max_size: u32,
) -> Option<Plan> {
    let preheader = loops.preheader(function, id)?;
    let invariant_tests = loops.blocks(id).iter().filter_map(|&block| {
        let condition = function.branch(block)?.condition;
        let is_invariant = loops.is_invariant(function, id, condition);
        // An inner loop's guard costs little beside that loop.
        let is_guard = loops
            .children(id)
            .iter()
            .any(|&inner| frequencies.block(loops.header(inner)) > 4.0 * frequencies.block(block));
        (is_invariant && !is_guard && function.as_constant(condition).is_none())
            .then_some((block, condition))
    });
    let (block, condition) =
        invariant_tests.max_by(|a, b| frequencies.block(a.0).total_cmp(&frequencies.block(b.0)))?;
    let span = function.terminator_span(block);
    if frequencies.block(block) < MIN_EXECUTIONS * frequencies.block(preheader) {
        context.missed(span, "not unswitched: the test seldom runs");
        return None;
    }
    if loop_size(function, loops, id) > max_size {
        context.missed(
            span,
            "not unswitched: the loop around this test is too large to copy",
        );
        return None;
    }
    context.applied(
        span,
        "unswitched: this test moved out of the loop around it",
    );
    Some(Plan {
        blocks: loops.blocks(id).to_vec(),
        preheader,
        condition,
    })
}

fn apply(function: &mut Function, plan: &Plan, copies: &mut Copies) {
    let header = plan.blocks[0];
    let copy = Region::capture(function, &plan.blocks).duplicate(function, plan.preheader, copies);
    let values = function.edge_values(plan.preheader, header);
    Builder::at_end(function, plan.preheader).branch(plan.condition, header, copy.block(header));
    function.set_edge_values(plan.preheader, copy.block(header), &values);
    for &block in &plan.blocks {
        assume(function, block, plan.condition, true);
        assume(function, copy.block(block), plan.condition, false);
    }
}

/// Puts the outcome into the branches and selects of `block` that test `condition`.
fn assume(function: &mut Function, block: Block, condition: Value, outcome: bool) {
    let outcome = function.constant(outcome);
    let tests = |&inst: &Inst| {
        function.data(inst).operand(0) == Some(condition) && !function.data(inst).is_phi()
    };
    for inst in function.insts(block).filter(tests).collect::<Vec<Inst>>() {
        function.set_operand(inst, 0, outcome);
    }
}
