//! Escape analysis: which objects can be reached by an address that was not followed.
//!
//! An object escapes if its address is stored, returned or converted, or is passed for a parameter
//! that escapes, or if the linker can hand it out. So escapes flow from callees to callers. When in the run that happens is not asked.

use super::{Object, PointsTo, Summaries};
use crate::ir::{FuncId, GlobalId, Intrinsic, Module, Promise, Symbol, Value};
use cranelift_entity::SecondaryMap;
use std::collections::BTreeSet;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Escapes {
    globals: BTreeSet<GlobalId>,
    /// Those that are defined elsewhere.
    pub(super) outside: BTreeSet<GlobalId>,
    has_every_global: bool,

    /// The locals and fresh objects that do not escape, so that one made later is taken to.
    private_locals: SecondaryMap<FuncId, BTreeSet<Value>>,
    /// The restricted parameters that do not escape, so that all that comes from them is followed.
    restricted: SecondaryMap<FuncId, Vec<u32>>,
}

impl Escapes {
    pub(super) fn new(module: &Module, summaries: &Summaries) -> Escapes {
        let (mut escapes, mut open) = (Escapes::default(), Vec::new());
        // What is passed to each function: by whom, for which parameter, and into what.
        let mut passed: SecondaryMap<FuncId, Vec<(FuncId, u32, &PointsTo)>> = SecondaryMap::new();
        for id in module.functions() {
            let (summary, declaration) = (&summaries[id], module.declaration(id));
            escapes.private_locals[id] = summary.locals.iter().copied().collect();
            open.extend(summary.escaping.iter().map(|&object| (id, object)));
            let kept = match declaration.intrinsic {
                Some(
                    Intrinsic::Copy
                    | Intrinsic::CopyApart
                    | Intrinsic::Fill
                    | Intrinsic::VolatileLoad,
                ) => None,
                Some(Intrinsic::VolatileStore) => Some(Object::Param(0)),
                _ if declaration.promises(Promise::NoCapture) => None,
                // The further arguments of a variadic function are read from memory.
                _ => (declaration.linkage.is_external() || declaration.signature.variadic)
                    .then_some(Object::AnyParam),
            };
            open.extend(kept.map(|it| (id, it)));
            for call in &summary.calls {
                // Any later outside call may jump back to here, and so reaches all that this function can.
                if module
                    .declaration(call.callee)
                    .promises(Promise::ReturnsTwice)
                {
                    open.push((id, Object::Anything));
                }
                passed[call.callee].extend(call.addresses.iter().map(|(at, into)| (id, *at, into)));
            }
        }
        for symbol in module
            .roots()
            .chain(module.globals().flat_map(|it| it.1.references()))
        {
            if let Symbol::Global(id) = symbol {
                escapes.globals.insert(id);
            }
        }
        escapes.outside.extend(
            module
                .globals()
                .filter(|it| it.1.is_outside())
                .map(|it| it.0),
        );
        escapes.globals.extend(&escapes.outside);
        let mut captured: SecondaryMap<FuncId, PointsTo> = SecondaryMap::new();
        while let Some((id, object)) = open.pop() {
            match object {
                Object::Anything => {
                    escapes.private_locals[id].clear();
                    open.extend([(id, Object::AnyGlobal), (id, Object::AnyParam)]);
                }
                Object::AnyGlobal => escapes.has_every_global = true,
                Object::Global(global) => _ = escapes.globals.insert(global),
                Object::Local(local) | Object::Heap(local) => {
                    _ = escapes.private_locals[id].remove(&local)
                }
                Object::AnyParam | Object::Param(_) if captured[id].insert(object) => {
                    let is_captured =
                        |position| object == Object::AnyParam || object == Object::Param(position);
                    for &(caller, _, objects) in passed[id].iter().filter(|it| is_captured(it.1)) {
                        open.extend(objects.iter().map(|it| (caller, it)));
                    }
                }
                Object::AnyParam | Object::Param(_) | Object::CallerLocal => {}
                Object::Escaped | Object::OutsideState => {}
            }
        }
        for id in module.functions() {
            let is_followed = |it: &u32| !captured[id].covers(Object::Param(*it));
            escapes.restricted[id]
                .extend(summaries[id].restricted.iter().copied().filter(is_followed));
        }
        escapes
    }

    /// Whether `object` is a restricted parameter of `id`, from which no address is lost track of.
    pub(super) fn is_restricted(&self, id: FuncId, object: Object) -> bool {
        matches!(object, Object::Param(position) if self.restricted[id].contains(&position))
    }

    pub(super) fn has_global(&self, global: GlobalId) -> bool {
        self.has_every_global || self.globals.contains(&global)
    }

    /// Whether `object`, as the function `id` names it, may have escaped.
    pub(super) fn includes(&self, id: FuncId, object: Object) -> bool {
        match object {
            Object::Anything | Object::Escaped | Object::OutsideState => true,
            Object::AnyParam | Object::Param(_) => true,
            Object::AnyGlobal => self.has_every_global || !self.globals.is_empty(),
            Object::Global(global) => self.has_global(global),
            Object::CallerLocal => false,
            Object::Local(local) | Object::Heap(local) => !self.private_locals[id].contains(&local),
        }
    }
}
