//! Removes the functions and globals that no exported function can reach.

use crate::ir::{FuncId, GlobalId, Linkage, Module};
use crate::pass::ModuleContext;
use cranelift_entity::SecondaryMap;

pub(super) fn remove_unused(module: &mut Module, context: &mut ModuleContext<'_>) {
    let mut called: SecondaryMap<FuncId, bool> = SecondaryMap::new();
    let mut named: SecondaryMap<GlobalId, bool> = SecondaryMap::new();
    let is_exported = |&id: &FuncId| module.declaration(id).linkage == Linkage::Exported;
    let mut stack: Vec<FuncId> = module.functions().filter(is_exported).collect();
    while let Some(id) = stack.pop() {
        let is_new = !std::mem::replace(&mut called[id], true);
        let Some(body) = module.body(id).filter(|_| is_new) else {
            continue;
        };
        for data in body.all_insts().map(|inst| body.data(inst)) {
            stack.extend(data.callee());
            for global in data.operands().filter_map(|it| body.as_global(it)) {
                named[global] = true;
            }
        }
    }
    let functions: Vec<FuncId> = module.functions().filter(|&id| !called[id]).collect();
    let globals = module.globals().map(|(id, _)| id);
    let globals: Vec<GlobalId> = globals.filter(|&id| !named[id]).collect();
    context.count("functions removed", functions.len());
    context.count("globals removed", globals.len());
    functions
        .into_iter()
        .for_each(|id| module.remove_function(id));
    globals.into_iter().for_each(|id| module.remove_global(id));
}
