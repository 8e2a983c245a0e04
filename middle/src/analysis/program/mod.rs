//! Facts that need the whole program: who calls whom, what each function does to memory, and what
//! its parameters can point into.

mod arrays;
mod call_graph;
mod effects;
mod parameters;

pub(crate) use arrays::{ArrayClass, ArrayClasses};
pub use call_graph::CallGraph;
pub use effects::Effects;

use super::{Origin, Origins};
use crate::ir::{FuncId, Function, InstData, Module, Type};
use cranelift_entity::SecondaryMap;
use parameters::Parameters;

/// The body of each function, including one that a pass has taken out of the module.
type Bodies<'m> = SecondaryMap<FuncId, Option<&'m Function>>;

/// The whole-program analyses of one module.
#[derive(Debug)]
pub struct ProgramFacts {
    call_graph: CallGraph,
    effects: SecondaryMap<FuncId, Effects>,
    parameters: SecondaryMap<FuncId, Parameters>,
    constants: Origins,
    largest_object: u64,
}

impl ProgramFacts {
    /// Analyses `module`.
    pub fn new(module: &Module) -> ProgramFacts {
        ProgramFacts::of_bodies(module, &bodies_of(module))
    }

    /// Analyses `module` with `body` as the body of `id`.
    pub(crate) fn with_body(module: &Module, id: FuncId, body: &Function) -> ProgramFacts {
        let mut bodies = bodies_of(module);
        bodies[id] = Some(body);
        ProgramFacts::of_bodies(module, &bodies)
    }

    fn of_bodies(module: &Module, bodies: &Bodies<'_>) -> ProgramFacts {
        let call_graph = CallGraph::of_bodies(module, bodies);
        let mut constants = Origins::default();
        let unwritable = module.globals().filter(|(_, global)| global.constant);
        constants.extend(unwritable.map(|(id, _)| Origin::Global(id)));
        ProgramFacts {
            effects: effects::infer(module, bodies, &call_graph),
            parameters: parameters::infer(module, bodies, &call_graph),
            call_graph,
            constants,
            largest_object: largest_object(module, bodies),
        }
    }

    /// Who calls whom.
    pub fn call_graph(&self) -> &CallGraph {
        &self.call_graph
    }

    /// What a call of `id` may do, with all that it calls in turn.
    pub fn effects(&self, id: FuncId) -> &Effects {
        &self.effects[id]
    }

    /// A bound on the size of every object that the program can reach.
    pub(crate) fn largest_object(&self) -> u64 {
        self.largest_object
    }

    pub(super) fn parameters(&self, id: FuncId) -> &Parameters {
        &self.parameters[id]
    }

    /// The globals that may not be written.
    pub(super) fn constants(&self) -> &Origins {
        &self.constants
    }
}

fn bodies_of(module: &Module) -> Bodies<'_> {
    let mut bodies = Bodies::new();
    for (id, body) in module.bodies() {
        bodies[id] = Some(body);
    }
    bodies
}

fn largest_object(module: &Module, bodies: &Bodies<'_>) -> u64 {
    let mut declarations = module.functions().map(|id| module.declaration(id));
    if declarations.any(|it| {
        it.linkage == crate::ir::Linkage::Exported && it.signature.params.contains(&Type::Ptr)
    }) {
        return crate::ir::MAX_OBJECT_BYTES;
    }
    let locals = bodies.values().flatten().flat_map(|body| {
        body.insts(body.entry()).map(|inst| match *body.data(inst) {
            InstData::Alloca { element, count } => u64::from(element.bytes()) * u64::from(count),
            _ => 0,
        })
    });
    let globals = module.globals().map(|(_, global)| global.size());
    locals.chain(globals).max().unwrap_or(0)
}
