//! Which objects each pointer of a program can point into, as the sets that accesses carry.
//!
//! A pointer is never stored or returned, so following arithmetic, phis, selects and arguments from
//! each object's address finds every pointer into it. A set has 63 members to gain, which bounds
//! the work.

use crate::mir::Regions;
use cranelift_entity::SecondaryMap;
use sysyc_middle::ir::{FuncId, InstData, Linkage, Module, Type, Value, ValueDef};

/// The regions of every pointer.
pub(super) struct RegionMap(SecondaryMap<FuncId, SecondaryMap<Value, Regions>>);

impl RegionMap {
    pub(super) fn new(module: &Module) -> RegionMap {
        let mut map = RegionMap(SecondaryMap::new());
        let mut pending = objects(module);
        while let Some((id, pointer, regions)) = pending.pop() {
            let known = &mut map.0[id][pointer];
            if known.union(regions) == *known {
                continue;
            }
            *known = known.union(regions);
            let Some(body) = module.body(id) else {
                continue;
            };
            for operand in body.uses(pointer) {
                let derived = match *body.data(operand.inst()) {
                    InstData::Call { callee, .. } => (module.body(callee))
                        .map(|callee_body| (callee, callee_body.params()[operand.position()])),
                    _ => (body.result(operand.inst()))
                        .filter(|&result| body.type_of(result) == Type::Ptr)
                        .map(|result| (id, result)),
                };
                pending.extend(derived.map(|(id, value)| (id, value, *known)));
            }
        }
        map
    }

    pub(super) fn of(&self, function: FuncId, pointer: Value) -> Regions {
        self.0[function][pointer]
    }
}

/// The pointers that come from no other, each with what it points into.
fn objects(module: &Module) -> Vec<(FuncId, Value, Regions)> {
    let mut found = Vec::new();
    let mut numbers = 0..;
    let mut fresh = || Regions::of_object(numbers.next().unwrap_or_default());
    let mut globals = SecondaryMap::new();
    for (id, _) in module.globals().filter(|(_, global)| !global.constant) {
        globals[id] = fresh();
    }
    for (id, body) in module.bodies() {
        let is_exported = module.declaration(id).linkage != Linkage::Internal;
        for value in body.values().filter(|&it| body.type_of(it) == Type::Ptr) {
            let regions = match body.def(value) {
                ValueDef::Global(global) => globals[global],
                ValueDef::Param(_) if is_exported => Regions::all_objects(),
                _ if matches!(body.def_data(value), Some(InstData::Alloca { .. })) => fresh(),
                _ => continue,
            };
            found.push((id, value, regions));
        }
    }
    found
}
