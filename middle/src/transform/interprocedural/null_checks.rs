//! `null-checks`: decides the tests for null of addresses that never are, across calls.
//!
//! Every address is taken not to be null at first. "May be null" then flows from where nothing is known, through
//! phis, selects, arguments and results. It does not pass a place where a test has ruled null out.

use crate::analysis::{CallGraph, Dominators};
use crate::ir::{
    Block, FuncId, Function, Inst, InstData, Linkage, Module, Predicate, Type, Value, ValueDef,
};
use crate::pass::ModuleContext;
use crate::transform::support::is_never_null;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most tests of one address that are looked at for each of its uses.
const MAX_GUARDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(FuncId, Value),
    Result(FuncId),
}

/// A comparison of an address with null.
struct Test {
    inst: Inst,
    address: Value,
    holds_for_null: bool,
}

#[derive(Default)]
struct Flow {
    onward: FxHashMap<Node, Vec<Node>>,
    /// Those that may be null, and whose successors have not been told.
    open: Vec<Node>,
}

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    let tests = module.bodies().map(|(id, body)| (id, tests_in(body)));
    let tests: Vec<(FuncId, Vec<Test>)> = tests.collect();
    if tests.iter().all(|it| it.1.is_empty()) {
        return;
    }
    let (mut flow, graph) = (Flow::default(), CallGraph::new(module));
    for (id, tests) in &tests {
        let body = module.body(*id).expect("it has a body");
        let dominators = context.function(module, *id).dominators(body);
        flow.add(module, &graph, *id, &Guards::new(body, &dominators, tests));
    }
    let may_be_null = flow.solve();
    for (id, tests) in tests {
        module.edit_body(id, |function, module| {
            for test in tests
                .iter()
                .filter(|it| !may_be_null.contains(&Node::Value(id, it.address)))
            {
                let outcome = function.constant(!test.holds_for_null);
                function.replace_with_value(test.inst, outcome);
                context.function(module, id).count("null tests decided", 1);
            }
        });
    }
}

fn tests_in(function: &Function) -> Vec<Test> {
    let test = |inst| {
        let (predicate, address, other) = function.as_compare(function.result(inst)?)?;
        let is_null = function.type_of(other) == Type::Ptr && function.as_constant(other).is_some();
        let holds_for_null = predicate == Predicate::Eq;
        (is_null && (holds_for_null || predicate == Predicate::Ne)).then_some(Test {
            inst,
            address,
            holds_for_null,
        })
    };
    function.all_insts().filter_map(test).collect()
}

/// For each tested address, the edges that are taken only if it is not null.
struct Guards<'a> {
    function: &'a Function,
    dominators: &'a Dominators<Block>,
    edges: FxHashMap<Value, Vec<(Block, Block)>>,
}

impl<'a> Guards<'a> {
    fn new(function: &'a Function, dominators: &'a Dominators<Block>, tests: &[Test]) -> Self {
        let mut edges: FxHashMap<Value, Vec<(Block, Block)>> = FxHashMap::default();
        for test in tests {
            for user in function
                .result(test.inst)
                .into_iter()
                .flat_map(|it| function.users(it))
            {
                if let InstData::Branch {
                    if_true, if_false, ..
                } = *function.data(user)
                    && if_true != if_false
                {
                    let side = if test.holds_for_null {
                        if_false
                    } else {
                        if_true
                    };
                    edges
                        .entry(test.address)
                        .or_default()
                        .push((function.block_of(user), side));
                }
            }
        }
        Guards {
            function,
            dominators,
            edges,
        }
    }

    /// Whether `address` has passed a test in `block`, or on the way from there to `next`.
    fn protect(&self, address: Value, block: Block, next: Option<Block>) -> bool {
        let mut edges = self
            .edges
            .get(&address)
            .into_iter()
            .flatten()
            .take(MAX_GUARDS);
        edges.any(|&(from, to)| {
            (from, Some(to)) == (block, next)
                || (self.function.predecessors(to) == [from]
                    && self.dominators.dominates(to, block))
        })
    }
}

impl Flow {
    fn add(&mut self, module: &Module, graph: &CallGraph, id: FuncId, guards: &Guards<'_>) {
        let function = guards.function;
        let is_address = |it: &Value| function.type_of(*it) == Type::Ptr;
        let mut pass = |address: Value, (block, next): (Block, Option<Block>), to: Node| {
            if is_address(&address) && !guards.protect(address, block, next) {
                self.onward
                    .entry(Node::Value(id, address))
                    .or_default()
                    .push(to);
            }
        };
        for inst in function.all_insts() {
            let (block, result) = (
                function.block_of(inst),
                function.result(inst).map(|it| Node::Value(id, it)),
            );
            match (function.data(inst), result) {
                (InstData::Phi { .. }, Some(to)) => {
                    function
                        .phi_inputs(inst)
                        .for_each(|(from, it)| pass(it, (from, Some(block)), to));
                }
                (data @ InstData::Select { .. }, Some(to)) => {
                    data.operands().for_each(|it| pass(it, (block, None), to))
                }
                // What follows a call that never returns is not returned.
                (&InstData::Return { value: Some(value) }, _)
                    if !function
                        .previous_inst(inst)
                        .is_some_and(|it| module.is_unreachable(function, it)) =>
                {
                    pass(value, (block, None), Node::Result(id));
                }
                _ => {}
            }
        }
        for &(call, callee) in graph.calls(id) {
            let parameters = module.body(callee).map_or(&[][..], Function::params);
            for (argument, &parameter) in function.data(call).operands().zip(parameters) {
                pass(
                    argument,
                    (function.block_of(call), None),
                    Node::Value(callee, parameter),
                );
            }
        }
        for address in function
            .values()
            .filter(is_address)
            .filter(|&it| !function.uses(it).is_empty())
        {
            let node = Node::Value(id, address);
            match (function.def(address), function.def_data(address)) {
                _ if is_never_null(function, module, address) => {}
                (ValueDef::Param(_), _) if module.declaration(id).linkage == Linkage::Internal => {}
                (_, Some(InstData::Phi { .. } | InstData::Select { .. })) => {}
                (_, Some(&InstData::Call { callee, .. })) if module.body(callee).is_some() => {
                    self.onward
                        .entry(Node::Result(callee))
                        .or_default()
                        .push(node);
                }
                _ => self.open.push(node),
            }
        }
    }

    fn solve(mut self) -> FxHashSet<Node> {
        let mut may_be_null = FxHashSet::default();
        while let Some(node) = self.open.pop() {
            if may_be_null.insert(node) {
                self.open
                    .extend(self.onward.remove(&node).into_iter().flatten());
            }
        }
        may_be_null
    }
}
