//! Tests for room on the stack, where a program may recurse.
//!
//! Every cycle of calls has an edge that leads back in a depth-first search, so only those calls are tested. What can pile up
//! between two tests fits in the margin that the runtime leaves.

use rustc_hash::{FxHashMap, FxHashSet};
use sysyc_middle::ir::{
    Block, FuncId, Function, Inst, InstData, Intrinsic, Module, Predicate, Type,
};

use super::Lowering;
use super::body::Body;
use super::dispatch::Target;
use super::runtime::Failure;

/// What each function calls, and the functions in each table.
type Graph = FxHashMap<Target, Vec<Target>>;

pub(super) struct Call {
    pub(super) caller: FuncId,
    pub(super) inst: Inst,
    pub(super) target: Target,
}

impl Lowering<'_> {
    pub(super) fn check_stack_in_recursions(&mut self, main: FuncId) {
        let calls = std::mem::take(&mut self.calls);
        let graph = self.call_graph(&calls);
        let returning = returning_targets(&self.module, &calls, &graph);
        let backward = backward_edges(graph, main);
        let has_backward: FxHashSet<Target> = backward.iter().map(|it| it.0).collect();
        let may_recurse = |call: &&Call| match call.target {
            // The test cannot stand inside a table, so it stands before each call through that.
            table @ Target::Table(..) if has_backward.contains(&table) => true,
            target => backward.contains(&(Target::Function(call.caller), target)),
        };
        let tested: Vec<&Call> = calls.iter().filter(may_recurse).collect();
        for calls in tested.chunk_by(|a, b| a.caller == b.caller) {
            let id = calls[0].caller;
            let mut function = self.module.body(id).expect("it has been lowered").clone();
            // The last goes first, so that splitting a block moves each instruction once.
            for call in calls.iter().rev() {
                if function.has_inst(call.inst) {
                    Body::new(self, id, &mut function)
                        .check_stack(call.inst, returning.contains(&Target::Function(id)));
                }
            }
            self.module.define(id, function);
        }
    }

    fn call_graph(&mut self, calls: &[Call]) -> Graph {
        let mut successors = Graph::default();
        for call in calls {
            successors
                .entry(Target::Function(call.caller))
                .or_default()
                .push(call.target);
            if let Target::Table(selector, class) = call.target
                && !successors.contains_key(&call.target)
            {
                let routines = self.routines(selector, class).to_vec();
                let functions = routines.iter().filter_map(|it| self.functions.get(it));
                successors.insert(
                    call.target,
                    functions.map(|&it| Target::Function(it)).collect(),
                );
            }
        }
        successors
    }
}

fn backward_edges(mut successors: Graph, main: FuncId) -> FxHashSet<(Target, Target)> {
    let (mut backward, mut path) = (FxHashSet::default(), vec![Target::Function(main)]);
    let mut is_on_path = FxHashMap::from_iter([(path[0], true)]);
    while let Some(&node) = path.last() {
        let Some(next) = successors.get_mut(&node).and_then(Vec::pop) else {
            is_on_path.insert(node, false);
            path.pop();
            continue;
        };
        match is_on_path.get(&next) {
            Some(true) => _ = backward.insert((node, next)),
            Some(false) => {}
            None => {
                is_on_path.insert(next, true);
                path.push(next);
            }
        }
    }
    backward
}

impl Body<'_, '_> {
    fn check_stack(&mut self, call: Inst, may_return: bool) {
        let function = self.builder.function_mut();
        let (before, span) = (function.block_of(call), function.span(call));
        let after = function.split_block(call, "has.room");
        self.builder.switch_to(before);
        self.at(span);
        // A recursion with no way out would become a loop that hangs. With a frame of its own it is reported.
        if !may_return {
            let mark = self.intrinsic(Intrinsic::StackSave, &[], Some(Type::Ptr));
            self.intrinsic(Intrinsic::StackRestore, &[self.result(mark)], None);
        }
        let pointer = self.intrinsic(Intrinsic::StackPointer, &[], Some(Type::I64));
        let limit = self
            .builder
            .global_address(self.lowering.runtime.stack_limit);
        let limit = self.builder.load(Type::I64, limit);
        let is_full = self
            .builder
            .compare(Predicate::Ult, self.result(pointer), limit);
        self.fail_if(is_full, Failure::StackOverflow);
        self.builder.jump(after);
    }
}

/// The functions with a path to a return on which every call may return, and the tables that hold one.
fn returning_targets(module: &Module, calls: &[Call], graph: &Graph) -> FxHashSet<Target> {
    let targets: FxHashMap<(FuncId, Inst), Target> = calls
        .iter()
        .map(|it| ((it.caller, it.inst), it.target))
        .collect();
    let mut tables_of = Graph::default();
    for (&table, functions) in graph.iter().filter(|it| matches!(it.0, Target::Table(..))) {
        functions
            .iter()
            .for_each(|&it| tables_of.entry(it).or_default().push(table));
    }
    let start = |function: &Function, block: Block| {
        function
            .first_inst(block)
            .expect("a block has a terminator")
    };
    let mut open: Vec<(FuncId, Inst)> = module
        .bodies()
        .map(|(id, body)| (id, start(body, body.entry())))
        .collect();
    let mut waiting: FxHashMap<Target, Vec<(FuncId, Inst)>> = FxHashMap::default();
    let (mut returning, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some((id, inst)) = open.pop() {
        let function = module.body(id).expect("it has a body");
        match *function.data(inst) {
            _ if module.is_unreachable(function, inst) => {}
            _ if let Some(&target) = targets
                .get(&(id, inst))
                .filter(|it| !returning.contains(*it)) =>
            {
                waiting.entry(target).or_default().push((id, inst));
            }
            InstData::Return { .. } => {
                let own = Target::Function(id);
                for target in tables_of.remove(&own).into_iter().flatten().chain([own]) {
                    returning.insert(target);
                    open.extend(waiting.remove(&target).into_iter().flatten());
                }
            }
            ref data if data.is_terminator() => {
                let successors = function.successors(function.block_of(inst)).iter();
                open.extend(
                    successors
                        .filter(|&&it| seen.insert((id, it)))
                        .map(|&it| (id, start(function, it))),
                );
            }
            _ => open.extend(function.next_inst(inst).map(|it| (id, it))),
        }
    }
    returning
}
