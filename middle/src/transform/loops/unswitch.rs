//! `loop-unswitch`: tests an invariant condition once, before the loop.
//!
//! The loop is copied; the original assumes that the condition holds and the copy that it does not.
//! The outermost loop that is small enough is chosen. Each sweep doubles a loop, so sweeps are few.

use crate::analysis::{Loop, LoopModel};
use crate::ir::{Block, Builder, Function, Inst, Value};
use crate::pass::Context;
use crate::transform::scalar::simplifycfg;
use crate::transform::support::{Copies, Region, loop_size, simplify_loops};

/// The largest loop that is copied in each sweep, in machine instructions.
const MAX_SIZES: [u32; 3] = [160, 100, 50];
/// A test is moved if it runs at least this often for each time the loop is entered.
const MIN_EXECUTIONS: f32 = 3.0;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut loops = simplify_loops(function, context);
    for max_size in MAX_SIZES {
        let mut plans = Vec::new();
        let mut open: Vec<Loop> = loops
            .inner_first()
            .filter(|&id| loops.parent(id).is_none())
            .collect();
        while let Some(id) = open.pop() {
            let model = LoopModel::new(function, &loops, id);
            match model.and_then(|it| Some((choose_test(function, context, &it, max_size)?, it))) {
                Some(plan) => plans.push(plan),
                None => open.extend(loops.children(id)),
            }
        }
        if plans.is_empty() {
            return;
        }
        context.count("loops unswitched", plans.len());
        let mut copies = Copies::default();
        for (condition, model) in plans {
            apply(function, &model, condition, &mut copies);
        }
        copies.repair(function, context);
        simplifycfg::run(function, context);
        loops = simplify_loops(function, context);
    }
}

fn choose_test(
    function: &Function,
    context: &mut Context<'_>,
    model: &LoopModel,
    max_size: u32,
) -> Option<Value> {
    let tests = model
        .blocks()
        .iter()
        .filter_map(|&it| Some((it, function.branch(it)?.condition)));
    let mut tests: Vec<_> = tests
        .filter(|it| model.is_invariant(function, it.1) && function.as_constant(it.1).is_none())
        .collect();
    tests.first()?;
    let frequencies = context.frequencies(function);
    // An inner loop's guard costs little beside that loop.
    let inner = model
        .loops
        .children(model.id)
        .iter()
        .map(|&it| frequencies.block(model.loops.header(it)));
    let hottest_inner = inner.fold(0.0, f32::max);
    tests.retain(|it| 4.0 * frequencies.block(it.0) >= hottest_inner);
    let by_frequency = |a: &(Block, Value), b: &(Block, Value)| {
        frequencies.block(a.0).total_cmp(&frequencies.block(b.0))
    };
    let (block, condition) = tests.into_iter().max_by(by_frequency)?;
    let span = function.terminator_span(block);
    let obstacle = if frequencies.block(block) < MIN_EXECUTIONS * frequencies.block(model.preheader)
    {
        "the test seldom runs"
    } else if loop_size(function, model) > max_size {
        "the loop around this test is too large to copy"
    } else {
        let message = "unswitched: this test moved out of the loop around it";
        context.applied(span, message);
        return Some(condition);
    };
    context.missed(span, format_args!("not unswitched: {obstacle}"));
    None
}

fn apply(function: &mut Function, model: &LoopModel, condition: Value, copies: &mut Copies) {
    let LoopModel {
        preheader, header, ..
    } = *model;
    let copy = Region::capture(function, model.blocks()).duplicate(function, preheader, copies);
    let values = function.edge_values(preheader, header);
    Builder::at_end(function, preheader).branch(condition, header, copy.block(header));
    function.set_edge_values(preheader, copy.block(header), &values);
    for &block in model.blocks() {
        assume(function, block, condition, true);
        assume(function, copy.block(block), condition, false);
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
