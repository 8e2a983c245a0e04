//! `instcombine`: folds constants and applies algebraic identities, until none applies.
//!
//! The identities are the lines of `rules.txt`. A worklist holds the instructions that may have
//! become simpler: at first all, then the users and operands of whatever was rewritten. Unused
//! instructions are dropped on the way, so that "has no other user" means what it says.

mod matching;
mod rule;
mod structure;
#[cfg(test)]
mod tests;

use crate::analysis::Loops;
use crate::ir::{Block, Function, Inst, Value};
use crate::pass::Context;
use crate::transform::support::Worklist;
use rule::{Operator, RULES, Traits};

/// Runs `instcombine`, which folds constants and drops what is unused.
pub fn run(function: &mut Function, context: &mut Context<'_>) {
    let (tree, loops) = (context.dominators(function), context.loops(function));
    let mut worklist = Worklist::new(function, function.insts_in(tree.reverse_postorder()));
    // The second search sees the webs of phis that the first rewrites have made redundant.
    for _ in 0..2 {
        let before = function.revision();
        for (phi, source) in structure::redundant_phis(function) {
            context.count("phis removed", 1);
            replace(function, phi, source, &mut worklist);
        }
        drain(function, context, &loops, &mut worklist);
        if function.revision() == before {
            break;
        }
    }
}

fn drain(
    function: &mut Function,
    context: &mut Context<'_>,
    loops: &Loops<Block>,
    worklist: &mut Worklist<Inst>,
) {
    while let Some(inst) = worklist.pop() {
        if !function.has_inst(inst) {
            continue;
        }
        let Some(result) = function.result(inst) else {
            let bypassed = structure::straighten_branch(function, inst);
            worklist.extend(bypassed.and_then(|it| function.def_inst(it)));
            continue;
        };
        let is_unused = function.uses(result).iter().all(|it| it.inst() == inst);
        if is_unused && !function.data(inst).may_have_effect() {
            remove(function, inst, worklist);
            continue;
        }
        let first_new = function.values().len();
        if let Some((rewrite, value)) = rewrite(function, context, loops, inst) {
            context.count(rewrite, 1);
            replace(function, inst, value, worklist);
            let created = function.values_from(first_new).rev();
            worklist.extend(created.filter_map(|it| function.def_inst(it)));
        }
    }
}

fn rewrite(
    function: &mut Function,
    context: &Context<'_>,
    loops: &Loops<Block>,
    inst: Inst,
) -> Option<(&'static str, Value)> {
    structure::order_operands(function, inst);
    if let Some(simplified) = structure::simplify(function, context.module(), inst) {
        return Some(simplified);
    }
    // Reaching into a loop from after it would keep an operand alive beside its result.
    let block = function.block_of(inst);
    let opens = |function: &Function, operand| {
        (loops.innermost(function.block_of(operand))).is_none_or(|id| loops.contains(id, block))
    };
    let rules = RULES.get(&Operator::of(function.data(inst))?)?;
    let traits = Traits::of_operands(function, function.data(inst));
    rules
        .iter()
        .filter(|rule| rule.may_match(traits))
        .find_map(|rule| {
            let value = matching::apply(rule, function, inst, context.target(), &opens)?;
            Some((rule.text, value))
        })
}

/// Replaces the result of `inst` by `value`, which may make its users simpler.
fn replace(function: &mut Function, inst: Inst, value: Value, worklist: &mut Worklist<Inst>) {
    if let Some(result) = function.result(inst) {
        worklist.extend(function.users(result));
        function.name_value_after(value, result);
        function.replace_uses(result, value);
    }
    remove(function, inst, worklist);
}

/// Removes `inst`. An operand may now be unused, or have one user left that can absorb it.
fn remove(function: &mut Function, inst: Inst, worklist: &mut Worklist<Inst>) {
    let data = function.data(inst).clone();
    function.remove_inst(inst);
    for operand in data.operands() {
        match (function.def_inst(operand), function.uses(operand)) {
            (Some(def), []) => worklist.push(def),
            (Some(_), [only]) => worklist.push(only.inst()),
            _ => {}
        }
    }
}
