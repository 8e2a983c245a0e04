//! Facts that need the whole program: the call graph, and the one points-to analysis.
//!
//! Each body is [summarised](summary) once. From the summaries follow, in this order, what
//! [escapes](escape), what each function [reads and writes](effects), and what its
//! [parameters] point into. Whatever is not followed is taken to point anywhere that has escaped.

mod call_graph;
mod effects;
mod escape;
mod parameters;
mod points_to;
mod summary;

pub use call_graph::CallGraph;
pub use effects::Effects;
pub use points_to::{Object, PointsTo, address_uses};
pub(crate) use summary::Summary;

use crate::ir::{
    Effect, FuncId, Function, Inst, InstData, Intrinsic, MAX_OBJECT_BYTES, Module, Type,
};
use cranelift_entity::SecondaryMap;
use escape::Escapes;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The summary of each body. An external function has an empty one.
pub(crate) type Summaries = SecondaryMap<FuncId, Arc<Summary>>;

/// The whole-program analyses of one module. Copies share their tables, among threads too.
#[derive(Clone, Debug)]
pub struct ProgramFacts {
    call_graph: Arc<CallGraph>,
    escapes: Arc<Escapes>,
    effects: Arc<SecondaryMap<FuncId, Effects>>,
    /// For each parameter: what it is passed, and the earlier parameters that it can overlap.
    params: Arc<SecondaryMap<FuncId, Vec<PointsTo>>>,
    largest_object: u64,
    /// The functions that may run in a [part](Intrinsic::Part).
    concurrent: Arc<BTreeSet<FuncId>>,
}

impl ProgramFacts {
    /// Analyses `module`.
    pub fn new(module: &Module) -> ProgramFacts {
        let mut summaries = Summaries::new();
        module
            .bodies()
            .for_each(|(id, body)| summaries[id] = Summary::new(module, body).into());
        ProgramFacts::solve(module, &summaries)
    }

    pub(crate) fn solve(module: &Module, summaries: &Summaries) -> ProgramFacts {
        let call_graph = CallGraph::of_calls(module, |id| {
            summaries[id]
                .calls
                .iter()
                .map(|it| (it.inst, it.callee))
                .collect()
        });
        let is_given_objects = |id| {
            let declaration = module.declaration(id);
            declaration.linkage.has_unknown_callers()
                && declaration.signature.params.contains(&Type::Ptr)
        };
        let sizes = (module.functions())
            .map(|id| {
                if is_given_objects(id) {
                    u64::MAX
                } else {
                    summaries[id].largest_object
                }
            })
            .chain(module.globals().map(|(_, global)| {
                if global.is_outside() {
                    u64::MAX
                } else {
                    global.size()
                }
            }));
        let mut facts = ProgramFacts {
            escapes: Escapes::new(module, summaries).into(),
            effects: effects::infer(module, summaries, &call_graph).into(),
            params: Arc::default(),
            concurrent: concurrent(module, &call_graph).into(),
            call_graph: call_graph.into(),
            largest_object: sizes.max().unwrap_or(0).min(MAX_OBJECT_BYTES),
        };
        facts.infer_parameters(module, summaries);
        facts
    }

    /// Whether a pass over one function would learn the same from both.
    pub(crate) fn says_the_same(&self, other: &ProgramFacts) -> bool {
        self.effects == other.effects
            && self.params == other.params
            && self.escapes == other.escapes
            && self.concurrent == other.concurrent
    }

    /// Who calls whom.
    pub fn call_graph(&self) -> &CallGraph {
        &self.call_graph
    }

    /// Whether `id` may run in several [parts](Intrinsic::Part) at once, even in a closed world. A pass
    /// must then not make it write what it did not.
    pub fn is_concurrent(&self, id: FuncId) -> bool {
        self.concurrent.contains(&id)
    }

    /// What a call of `id` may do, with all that it calls in turn.
    pub fn effects(&self, id: FuncId) -> &Effects {
        &self.effects[id]
    }

    /// What `inst` may do, in terms of the objects of its own function. Arithmetic gives nothing.
    pub fn effects_of(&self, function: &Function, inst: Inst) -> Option<Effects> {
        let mut effects = Effects::default();
        match function.data(inst).effect() {
            Effect::Reads(address) => effects.reads = PointsTo::of(function, address),
            Effect::Writes(address) => effects.writes = PointsTo::of(function, address),
            Effect::Calls(callee) => {
                effects = self.effects[callee].at_call(&summary::address_arguments(function, inst))
            }
            Effect::None | Effect::Pinned | Effect::Control => return None,
        }
        Some(effects)
    }

    /// Whether an instruction that is no terminator can be dropped if its result is not used.
    pub fn is_removable(&self, data: &InstData) -> bool {
        data.callee().map_or(!data.writes_or_calls(), |it| {
            self.effects[it].is_removable()
        })
    }

    /// Whether an instruction is arithmetic, or a call that is as good.
    pub fn is_pure(&self, data: &InstData) -> bool {
        data.callee()
            .map_or(data.is_pure(), |it| self.effects[it].is_pure())
    }

    /// A bound on the size of every object that the program reaches, if it has only
    /// [small ones](crate::ir::Fact::SmallObjects), and on how far an accessed subscript is from its root.
    pub fn largest_object(&self) -> u64 {
        self.largest_object
    }
}

/// The functions that are divided into parts, and all that they may call.
fn concurrent(module: &Module, graph: &CallGraph) -> BTreeSet<FuncId> {
    let is = |id, intrinsic| module.declaration(id).intrinsic == Some(intrinsic);
    let dividers = module.functions().filter(|&it| is(it, Intrinsic::Part));
    let callers = dividers.flat_map(|it| graph.callers(it));
    let mut open: Vec<FuncId> = callers.map(|it| it.0).collect();
    let mut found = BTreeSet::new();
    while let Some(id) = open.pop() {
        if !found.insert(id) {
            continue;
        }
        open.extend(graph.calls(id).iter().map(|it| it.1));
        if is(id, Intrinsic::Call) {
            let may_be_called = |&it: &FuncId| module.declaration(it).linkage.has_unknown_callers();
            open.extend(module.functions().filter(may_be_called));
        }
    }
    found
}
