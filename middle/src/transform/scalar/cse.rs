//! `cse`: global value numbering. What was already computed or loaded is not computed again.
//!
//! Blocks are visited in preorder of the dominator tree with one hash table of expressions. An
//! entry is used if its block dominates the current one; otherwise the walk has left its subtree
//! for good, and it is overwritten. A branch's condition is a constant on each side of the branch.
//! Loads are then looked up in the [`MemoryIndex`], and expressions numbered once more if any went.

use crate::analysis::{Dominators, ProgramFacts};
use crate::ir::{BinaryOp, Block, Function, Inst, InstData, Type, Value};
use crate::pass::Context;
use crate::transform::memory::MemoryIndex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Merged loads make addresses equal, which shows more loads to merge. Few chains are longer.
const MAX_SWEEPS: usize = 3;

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, program) = (context.dominators(function), context.program(function));
    let merged = number_values(function, &tree, &program);
    context.count("expressions merged", merged);
    for _ in 0..MAX_SWEEPS {
        if merge_accesses(function, context, &tree) == 0 {
            break;
        }
        let merged = number_values(function, &tree, &program);
        context.count("expressions merged", merged);
        if merged == 0 {
            break;
        }
    }
}

/// What makes two instructions give the same value.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Expression(InstData),
    Phi(Block, SmallVec<[PhiInput; 2]>),
}

/// Inputs are described relative to their phi, so that two counters that move in step are equal.
#[derive(PartialEq, Eq, Hash)]
enum PhiInput {
    Value(Value),
    Itself,
    Updated(Option<BinaryOp>, Value),
}

fn number_values(
    function: &mut Function,
    tree: &Dominators<Block>,
    program: &ProgramFacts,
) -> usize {
    let mut table: FxHashMap<Key, (Value, Block)> = FxHashMap::default();
    table.reserve(function.size() / 2);
    let mut outcomes: FxHashMap<Value, (bool, Block)> = FxHashMap::default();
    let mut merged = 0;
    for &block in tree.preorder() {
        if let &[from] = function.predecessors(block)
            && let Some(branch) = function.branch(from)
        {
            outcomes.insert(branch.condition, (branch.if_true == block, block));
        }
        let mut cursor = function.first_inst(block);
        while let Some(inst) = cursor {
            cursor = function.next_inst(inst);
            use_known_outcomes(function, inst, tree, &outcomes);
            let Some((key, result)) = key_of(function, program, inst).zip(function.result(inst))
            else {
                continue;
            };
            let entry = table.entry(key).or_insert((result, block));
            if entry.0 != result && tree.dominates(entry.1, block) {
                function.replace_with_value(inst, entry.0);
                merged += 1;
            } else {
                *entry = (result, block);
            }
        }
    }
    merged
}

fn use_known_outcomes(
    function: &mut Function,
    inst: Inst,
    tree: &Dominators<Block>,
    outcomes: &FxHashMap<Value, (bool, Block)>,
) {
    if let Some(condition) = function.data(inst).operand(0)
        && function.type_of(condition) == Type::I1
        && !function.data(inst).is_phi()
        && let Some(&(outcome, scope)) = outcomes.get(&condition)
        && tree.dominates(scope, function.block_of(inst))
    {
        let outcome = function.constant(outcome);
        function.set_operand(inst, 0, outcome);
    }
}

fn key_of(function: &Function, program: &ProgramFacts, inst: Inst) -> Option<Key> {
    Some(Key::Expression(match *function.data(inst) {
        ref data
            if data.operand(1) < data.operand(0)
                && let Some(swapped) = data.commuted() =>
        {
            swapped
        }
        InstData::Phi { ref inputs, .. } => {
            let phi = function.result(inst)?;
            let inputs = inputs
                .iter()
                .map(|&input| describe_input(function, phi, input));
            return Some(Key::Phi(function.block_of(inst), inputs.collect()));
        }
        ref data if program.is_pure(data) => data.clone(),
        _ => return None,
    }))
}

fn describe_input(function: &Function, phi: Value, input: Value) -> PhiInput {
    match function.def_data(input) {
        _ if input == phi => PhiInput::Itself,
        Some(&InstData::Binary { op, lhs, rhs }) if lhs == phi => PhiInput::Updated(Some(op), rhs),
        Some(&InstData::PtrAdd { base, offset }) if base == phi => PhiInput::Updated(None, offset),
        _ => PhiInput::Value(input),
    }
}

/// Removes loads whose value is known on every path, and returns how many.
fn merge_accesses(
    function: &mut Function,
    context: &mut Context<'_>,
    tree: &Dominators<Block>,
) -> usize {
    let mut memory = MemoryIndex::new(function, context.aliasing(function));
    let mut removed = 0;
    for (inst, point, location) in memory.repeated(function, tree.reverse_postorder()) {
        if let InstData::Load { ty, .. } = *function.data(inst)
            && let Some(sources) = memory.search(function, point, &location, ty)
        {
            let single = sources.single(function, function.result(inst));
            let value = single.unwrap_or_else(|| sources.merge(function, inst));
            memory.replace_load(function, inst, value);
            removed += 1;
        }
    }
    context.count("loads removed", removed);
    removed
}
