//! Removes the functions and globals that outside code cannot reach.

use crate::ir::{Module, Symbol};
use crate::pass::ModuleContext;
use rustc_hash::FxHashSet;

pub(super) fn remove_unused(module: &mut Module, context: &mut ModuleContext<'_>) {
    let mut reached: FxHashSet<Symbol> = module.roots().collect();
    let mut stack: Vec<Symbol> = module.roots().collect();
    while let Some(symbol) = stack.pop() {
        let mut reach = |it| stack.extend(reached.insert(it).then_some(it));
        match symbol {
            Symbol::Global(id) => module.global(id).references().for_each(reach),
            Symbol::Function(id) => {
                let Some(body) = module.body(id) else {
                    continue;
                };
                let callees = body.all_insts().filter_map(|it| body.data(it).callee());
                callees.map(Symbol::Function).for_each(&mut reach);
                let used = body.values().filter(|&it| !body.uses(it).is_empty());
                used.filter_map(|it| body.as_symbol(it)).for_each(reach);
            }
        }
    }
    for symbol in Vec::from_iter(module.symbols().filter(|it| !reached.contains(it))) {
        match symbol {
            Symbol::Function(id) => {
                context.count("functions removed", 1);
                module.remove_function(id);
            }
            Symbol::Global(id) => {
                context.count("globals removed", 1);
                module.remove_global(id);
            }
        }
    }
}
