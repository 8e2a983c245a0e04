//! Who calls whom, and which functions recurse.
//!
//! Functions that can all reach one another form a *component*. Components come from Kosaraju's
//! two searches, with explicit stacks because a chain of calls can be as long as the program.

use crate::ir::{FuncId, Function, Inst, Module};
use cranelift_entity::SecondaryMap;

/// The direct calls of a module.
#[derive(Clone, Debug)]
pub struct CallGraph {
    calls: SecondaryMap<FuncId, Vec<(Inst, FuncId)>>,
    callers: SecondaryMap<FuncId, Vec<(FuncId, Inst)>>,
    /// Callees before their callers, and within each as far as its cycles allow.
    components: Vec<Vec<FuncId>>,
    component_of: SecondaryMap<FuncId, Option<usize>>,
    recursive: SecondaryMap<FuncId, bool>,
}

impl CallGraph {
    /// The call graph of `module`.
    pub fn new(module: &Module) -> CallGraph {
        CallGraph::of_calls(module, |id| {
            let calls_in = |body: &Function| {
                body.all_insts()
                    .filter_map(|it| Some((it, body.data(it).callee()?)))
                    .collect()
            };
            module.body(id).map_or_else(Vec::new, calls_in)
        })
    }

    pub(super) fn of_calls(
        module: &Module,
        calls_in: impl Fn(FuncId) -> Vec<(Inst, FuncId)>,
    ) -> CallGraph {
        let mut graph = CallGraph {
            calls: SecondaryMap::new(),
            callers: SecondaryMap::new(),
            components: Vec::new(),
            component_of: SecondaryMap::new(),
            recursive: SecondaryMap::new(),
        };
        let count = module.functions().count();
        graph.calls.resize(count);
        graph.callers.resize(count);
        graph.component_of.resize(count);
        for caller in module.functions() {
            graph.calls[caller] = calls_in(caller);
            for &(call, callee) in &graph.calls[caller] {
                graph.callers[callee].push((caller, call));
            }
        }
        let postorder = graph.postorder(module);
        for &root in postorder.iter().rev() {
            graph.collect_component(root);
        }
        for &id in &postorder {
            graph.components[graph.component_of[id].expect("each is in one")].push(id);
        }
        graph.components.reverse();
        for id in module.functions() {
            let cycles = graph.calls[id]
                .iter()
                .any(|&(_, to)| graph.are_mutual(id, to));
            graph.recursive[id] = cycles;
        }
        graph
    }

    fn postorder(&self, module: &Module) -> Vec<FuncId> {
        let mut seen: SecondaryMap<FuncId, bool> = SecondaryMap::new();
        let mut order = Vec::new();
        let mut stack = Vec::new();
        for root in module.functions() {
            if !std::mem::replace(&mut seen[root], true) {
                stack.push((root, self.calls[root].iter()));
            }
            while let Some((id, calls)) = stack.last_mut() {
                match calls.next() {
                    Some(&(_, callee)) if std::mem::replace(&mut seen[callee], true) => {}
                    Some(&(_, callee)) => stack.push((callee, self.calls[callee].iter())),
                    None => {
                        order.push(*id);
                        stack.pop();
                    }
                }
            }
        }
        order
    }

    fn collect_component(&mut self, root: FuncId) {
        if self.component_of[root].is_some() {
            return;
        }
        let mut stack = vec![root];
        while let Some(id) = stack.pop() {
            if self.component_of[id].is_none() {
                self.component_of[id] = Some(self.components.len());

                stack.extend(self.callers[id].iter().map(|&(caller, _)| caller));
            }
        }
        self.components.push(Vec::new());
    }

    /// Each call in `caller`, with its callee.
    pub fn calls(&self, caller: FuncId) -> &[(Inst, FuncId)] {
        &self.calls[caller]
    }

    /// Each call of `callee`, with the function that holds it.
    pub fn callers(&self, callee: FuncId) -> &[(FuncId, Inst)] {
        &self.callers[callee]
    }

    /// Every function, each after those that it calls unless they can call it back.
    pub fn callees_first(&self) -> impl DoubleEndedIterator<Item = FuncId> {
        self.components.iter().flatten().copied()
    }

    /// Whether a call of `id` can lead to another before it returns.
    pub fn is_recursive(&self, id: FuncId) -> bool {
        self.recursive[id]
    }

    /// Whether `a` is `b`, or each can lead to a call of the other.
    pub fn are_mutual(&self, a: FuncId, b: FuncId) -> bool {
        self.component_of[a] == self.component_of[b]
    }
}
