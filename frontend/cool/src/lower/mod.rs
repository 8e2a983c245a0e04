//! Turns a checked program into IR.
//!
//! An `Int` or a `Bool` is an `i32`, unless it is held as an `Object`. Anything else is the address of an object, whose
//! form `layout` gives. A function is made when something first calls it.
//!
//! The collector takes any word on the stack that points into an object for a root, and does not move that object. So the
//! IR marks no roots, and the passes need to know nothing of them. In return, this code only ever adds a constant to
//! an object's address, and stays within the object: the bytes of a string are left to the runtime.

mod basic;
mod body;
mod call;
mod data;
mod dispatch;
mod expression;
mod layout;
mod object;
mod recursion;
mod runtime;

use rustc_hash::FxHashMap;
use sysyc_frontend::Source;
use sysyc_middle::ir::{
    Fact, FuncId, Function, GlobalId, Inlining, Linkage, Module, Signature, Symbol, Type,
};

use self::body::Body;
use self::data::Literal;
use self::dispatch::{Routine, Tables};
use self::layout::Layout;
use self::recursion::Call;
use self::runtime::Runtime;
use crate::Options;
use crate::typed::{self, ClassId, Program};

struct Lowering<'p> {
    program: &'p Program<'p>,
    source: &'p Source,
    options: &'p Options,
    layout: Layout,
    module: Module,
    runtime: Runtime,
    tables: Tables,
    literals: FxHashMap<Literal<'p>, GlobalId>,
    /// The name of each class, by its tag.
    class_names: Option<GlobalId>,
    functions: FxHashMap<Routine, FuncId>,
    /// The functions that have no body yet.
    pending: Vec<(Routine, FuncId)>,
    calls: Vec<Call>,
}

pub(crate) fn lower(program: &Program<'_>, source: &Source, options: &Options) -> Module {
    let mut module = Module::new();
    module.assume(Fact::ClosedWorld);
    module.assume(Fact::ExtentsHold);
    let mut lowering = Lowering {
        program,
        source,
        options,
        layout: Layout::new(program),
        runtime: Runtime::new(&mut module),
        module,
        tables: Tables::default(),
        literals: FxHashMap::default(),
        class_names: None,
        functions: FxHashMap::default(),
        pending: Vec::new(),
        calls: Vec::new(),
    };
    let main = lowering.function(Routine::Entry);
    while let Some((routine, id)) = lowering.pending.pop() {
        let mut function = Function::new(&lowering.module.declaration(id).signature);
        Body::new(&mut lowering, id, &mut function).define(routine);
        function.remove_unreachable_blocks();
        lowering.module.define(id, function);
    }
    lowering.check_stack_in_recursions(main);
    lowering.module
}

/// How a value of `class` is held.
fn type_of(class: ClassId) -> Type {
    match class {
        ClassId::INT | ClassId::BOOL => Type::I32,
        _ => Type::Ptr,
    }
}

impl Lowering<'_> {
    fn function(&mut self, routine: Routine) -> FuncId {
        if let Some(&id) = self.functions.get(&routine) {
            return id;
        }
        let class_name = |class: ClassId| self.program.classes[class].name;
        let (name, inlining) = match routine {
            Routine::Entry => ("main".to_owned(), None),
            // `main` has moved to another stack, and keeps its frame on the first.
            Routine::Program => ("program".to_owned(), Some(Inlining::Never)),
            Routine::New(class) => (format!("{}.new", class_name(class)), None),
            Routine::Initialise(class) => (format!("{}.new.attributes", class_name(class)), None),
            Routine::Method(id) => {
                let method = &self.program.methods[id];
                let is_basic = matches!(method.body, typed::Body::Basic(_));
                (
                    format!("{}.{}", class_name(method.owner), method.name),
                    is_basic.then_some(Inlining::Always),
                )
            }
        };
        let linkage = if routine == Routine::Entry {
            Linkage::Exported
        } else {
            Linkage::Internal
        };
        let id = self.module.declare(&name, self.signature(routine), linkage);
        self.module.attributes_mut(Symbol::Function(id)).inlining = inlining;
        self.functions.insert(routine, id);
        self.pending.push((routine, id));
        id
    }

    fn signature(&self, routine: Routine) -> Signature {
        match routine {
            Routine::Entry => Signature::new([], Some(Type::I32)),
            Routine::Program => Signature::new([], None),
            Routine::New(_) => Signature::new([Type::I32], Some(Type::Ptr)),
            Routine::Initialise(_) => Signature::new([Type::Ptr], None),
            Routine::Method(id) => {
                let method = &self.program.methods[id];
                let mut params = vec![Type::Ptr];
                params.extend(
                    method
                        .formals
                        .iter()
                        .map(|&it| type_of(self.program.locals[it].class)),
                );
                params.extend(basic::takes_site(self.program, id).then_some(Type::I32));
                Signature::new(params, Some(method.result.map_or(Type::Ptr, type_of)))
            }
        }
    }
}
