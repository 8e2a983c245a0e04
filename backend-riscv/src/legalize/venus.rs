//! The runtime of a program for Venus, which has no library to link.
//!
//! Venus starts `main` with no address to return to, so that becomes a function that calls the program's own and then exits.

use sysyc_middle::ir::{self, Declaration, Linkage, Module, Symbol};

const RUNTIME: &str = include_str!("venus.ir");
/// What the runtime calls the program's `main`.
const PROGRAM: &str = "venus.program";

fn runtime() -> Module {
    ir::parse(RUNTIME).expect("it is well formed")
}

pub(super) fn supplies(wanted: &Declaration) -> bool {
    static SIGNATURES: std::sync::LazyLock<Vec<Declaration>> = std::sync::LazyLock::new(|| {
        let runtime = runtime();
        runtime
            .bodies()
            .map(|(id, _)| runtime.declaration(id).clone())
            .collect()
    });
    SIGNATURES
        .iter()
        .any(|it| it.name == wanted.name && it.signature == wanted.signature)
}

pub(super) fn with_runtime(mut module: Module) -> Module {
    let (main, mut runtime) = (
        module.entry_point().expect("it has been checked"),
        runtime(),
    );
    let (signature, body) = (
        module.declaration(main).signature.clone(),
        module.body(main).cloned(),
    );
    let program = module.declare(PROGRAM, signature, Linkage::Exported);
    module.define(program, body.expect("an exported function has a body"));
    // Only a program that calls its own `main` still needs that.
    module.set_linkage(main, Linkage::Internal);
    let is_called = |module: &Module, id| {
        module.bodies().any(|(_, body)| {
            body.all_insts()
                .any(|it| body.data(it).callee() == Some(id))
        })
    };
    for id in module.functions().collect::<Vec<_>>() {
        if (id == main || module.is_outside(Symbol::Function(id))) && !is_called(&module, id) {
            module.remove_function(id);
        }
    }
    for id in runtime.bodies().map(|it| it.0).collect::<Vec<_>>() {
        let name = &runtime.declaration(id).name;
        let is_wanted = module
            .function_named(name)
            .is_some_and(|it| module.is_outside(Symbol::Function(it)));
        if !is_wanted && name != "main" {
            runtime.remove_function(id);
        }
    }
    ir::link(vec![runtime, module], &|name| name == "main")
        .expect("only what is missing is defined")
}
