//! `dead-ends`: draws the consequences of code that control never leaves.
//!
//! Nothing follows an `unreachable`, or a call of a function whose every path ends in one. A branch that
//! leads straight there is never taken. One that leads there through other code reports an error or ends
//! the program, and so is taken seldom. Callees go first, so that one run follows a chain of them.

use crate::analysis::{CallGraph, reverse_postorder};
use crate::ir::{
    Block, Builder, Constant, FuncId, Function, Inst, InstData, Intrinsic, Module, Odds,
};
use crate::pass::{Context, ModuleContext};
use crate::transform::support::set_odds_of;
use cranelift_entity::{EntitySet, SecondaryMap};

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let is_unreachable =
        |&id: &FuncId| module.declaration(id).intrinsic == Some(Intrinsic::Unreachable);
    let Some(unreachable) = module.functions().find(is_unreachable) else {
        return;
    };
    let mut never_returns = EntitySet::new();
    for id in CallGraph::new(module).callees_first() {
        module.edit_body(id, |function, module| {
            let context = &mut context.function(module, id);
            let mut is_dead_end: SecondaryMap<Block, bool> = function.block_map();
            for block in function.blocks().collect::<Vec<Block>>() {
                is_dead_end[block] = cut(function, module, block, unreachable, &never_returns);
            }
            function.remove_unreachable_blocks();
            if function
                .returns()
                .iter()
                .all(|&it| is_dead_end[function.block_of(it)])
            {
                never_returns.insert(id);
            }
            weigh_branches(function, context, is_dead_end);
        });
    }
}

/// Ends `block` at the first call that does not return, and says whether it has one.
fn cut(
    function: &mut Function,
    module: &Module,
    block: Block,
    unreachable: FuncId,
    never_returns: &EntitySet<FuncId>,
) -> bool {
    let stops = |&it: &Inst| {
        module.is_unreachable(function, it)
            || function
                .data(it)
                .callee()
                .is_some_and(|id| never_returns.contains(id))
    };
    let Some(call) = function.insts(block).find(stops) else {
        return false;
    };
    let next = function.next_inst(call).expect("a terminator follows");
    let last = match module.is_unreachable(function, call) {
        true => call,
        false if module.is_unreachable(function, next) => next,
        false => Builder::before(function, next).inst(InstData::Call {
            callee: unreachable,
            result: None,
            arguments: Default::default(),
        }),
    };
    let rest = function.next_inst(last).expect("a terminator follows");
    if !matches!(function.data(rest), InstData::Return { .. }) {
        function.split_block(rest, "never");
        let value = function
            .result_type()
            .map(|ty| function.constant(Constant::zero(ty)));
        function.set_terminator(block, InstData::Return { value }, function.span(last));
    }
    true
}

fn weigh_branches(
    function: &mut Function,
    context: &mut Context<'_>,
    mut is_dead_end: SecondaryMap<Block, bool>,
) {
    // A loop has a successor that comes later in this order, so it is no dead end: it may be the program's work.
    for block in reverse_postorder(function).into_iter().rev() {
        let successors = function.successors(block);
        is_dead_end[block] |=
            !successors.is_empty() && successors.iter().all(|&it| is_dead_end[it]);
        let Some(branch) = function.branch(block) else {
            continue;
        };
        for [side, other] in [
            [branch.if_true, branch.if_false],
            [branch.if_false, branch.if_true],
        ] {
            if context.module().is_never_entered(function, side) {
                function.set_jump(block, other);
                context.count("branches removed", 1);
                break;
            } else if is_dead_end[side] && !is_dead_end[other] && branch.odds.is_none() {
                set_odds_of(function, block, side, Odds::from_percent(0));
                context.count("branches found unlikely", 1);
            }
        }
    }
}
