//! `pool-constants`: loads a constant from memory where it would take long to build.
//!
//! Each gets one constant global, and a load before each use. `licm` and `cse` then place the loads.

use crate::ir::{Builder, Constant, FuncId, Global, GlobalId, Module, Value};
use crate::pass::ModuleContext;
use crate::transform::support::has_narrow_addresses;
use rustc_hash::FxHashMap;

/// A load takes about as long as this many instructions, and is shorter.
const MIN_COST: u32 = 5;

pub(crate) fn run(module: &mut Module, context: &mut ModuleContext<'_>) {
    // Each half of a constant is then built by itself.
    if has_narrow_addresses(context.target()) {
        return;
    }
    let mut pool: FxHashMap<Constant, GlobalId> = FxHashMap::default();
    let mut long: Vec<(FuncId, Value, Constant)> = Vec::new();
    for (id, body) in module.bodies() {
        let used = body.values().filter(|&it| !body.uses(it).is_empty());
        let constants = used.filter_map(|it| Some((id, it, body.as_constant(it)?)));
        long.extend(constants.filter(|it| {
            it.2.ty().bits() == 64 && context.target().constant_cost(it.2) >= MIN_COST
        }));
    }
    context.count("constants pooled", long.len());
    for (id, value, constant) in long {
        let entry = || Global::constant(constant.ty(), 1, vec![(0, constant)]);
        let global = *pool
            .entry(constant)
            .or_insert_with(|| module.add_global(".constant", entry()));
        let function = module.body_mut(id).expect("the function is defined");
        let address = function.global_address(global);
        for operand in function.uses(value).to_vec() {
            let mut builder = match function.data(operand.inst()).is_phi() {
                true => Builder::at_end(function, function.use_block(operand)),
                false => Builder::before(function, operand.inst()),
            };
            let loaded = builder.load(constant.ty(), address);
            function.set_uses(&[operand], loaded);
        }
    }
}
