//! `specialize`: gives calls with useful constant arguments their own copy of the callee.
//!
//! A constant is useful if the callee divides or multiplies by it, or compares with it, in a loop or
//! a recursion. So is the address of a function that it calls.
//! This pass only copies and redirects; `arguments` then finds that all calls of a copy
//! agree, and puts the constants in.

use super::copies::{calls_of, copy_function, redirect};
use super::direct_calls::target_position;
use super::hotness::hotness;
use crate::analysis::{CallGraph, Loops};
use crate::ir::{BinaryOp, Block, FuncId, Function, Inst, InstData, Module, ValueDef};
use crate::pass::ModuleContext;

/// The largest function that is copied, in instructions.
const MAX_SIZE: usize = 400;
/// The most copies of one function.
const MAX_COPIES: usize = 4;
/// Calls that are expected to be this small a share of the callee's are not worth a copy.
const MIN_SHARE: f32 = 0.02;

/// The constants that one copy is for, by position.
type Pattern = Vec<(usize, ValueDef)>;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let graph = CallGraph::new(module);
    let calls = hotness(module, &graph, context);
    // Callees go first, so that the copy of a caller calls the copies that the original does.
    for id in graph
        .callees_first()
        .filter(|&id| graph.callers(id).len() > 1)
    {
        let Some(body) = module
            .body(id)
            .filter(|it| it.size() <= MAX_SIZE && !module.needs_own_frame(id, it))
        else {
            continue;
        };
        let loops = context.function(module, id).loops(body);
        let useful: Vec<usize> = (0..body.params().len())
            .filter(|&it| is_useful(body, module, id, &loops, it))
            .collect();
        let mut groups: Vec<(Pattern, Vec<(FuncId, Inst)>)> = Vec::new();
        let outside: Vec<(FuncId, Inst)> = graph
            .callers(id)
            .iter()
            .copied()
            .filter(|it| it.0 != id)
            .collect();
        for &(caller, call) in &outside {
            let Some(site) = module.body(caller) else {
                continue;
            };
            let constant_at = |&at: &usize| {
                let def = site.def(site.data(call).operand(at)?);
                matches!(def, ValueDef::Constant(_) | ValueDef::Function(_)).then_some((at, def))
            };
            let pattern: Pattern = useful.iter().filter_map(constant_at).collect();
            let frequency = context
                .function(module, caller)
                .frequencies(site)
                .block(site.block_of(call));
            let matters =
                graph.is_recursive(id) || frequency * calls[caller] >= MIN_SHARE * calls[id];
            match groups.iter().position(|it| it.0 == pattern) {
                Some(group) => groups[group].1.push((caller, call)),
                None if !pattern.is_empty() && matters && groups.len() < MAX_COPIES => {
                    groups.push((pattern, vec![(caller, call)]))
                }
                None => {}
            }
        }
        for (_, calls) in groups.into_iter().filter(|it| it.1.len() < outside.len()) {
            specialize(module, context, id, &calls);
        }
    }
}

fn is_useful(
    function: &Function,
    module: &Module,
    id: FuncId,
    loops: &Loops<Block>,
    position: usize,
) -> bool {
    let param = function.params()[position];
    let own_calls = calls_of(function, id).into_iter();
    let passed_on: Vec<bool> = own_calls
        .map(|call| function.data(call).operand(position) == Some(param))
        .collect();
    let pays = |user| {
        let repeats = !passed_on.is_empty() || loops.innermost(function.block_of(user)).is_some();
        match *function.data(user) {
            InstData::Binary { op, rhs, .. } if op.is_division() => rhs == param,
            InstData::Binary {
                op: BinaryOp::Mul, ..
            }
            | InstData::Compare { .. } => repeats,
            ref data => {
                repeats
                    && target_position(function, module, user)
                        .is_some_and(|it| data.operand(it) == Some(param))
            }
        }
    };
    !passed_on.contains(&false) && function.users(param).any(pays)
}

fn specialize(
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    id: FuncId,
    calls: &[(FuncId, Inst)],
) {
    let copy = copy_function(module, id);
    let name = module.declaration(id).name.clone();
    context.count("functions specialised", 1);
    for &(caller, call) in calls {
        module.edit_body(caller, |function, module| {
            redirect(function, call, copy);
            let message = format_args!("`{}` specialised for these constant arguments", name);
            context
                .function(module, caller)
                .applied(function.span(call), message);
        });
    }
}
