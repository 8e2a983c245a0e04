//! What each address parameter can point into, and which can point into one object in the same call.
//!
//! Both start empty and flow from callers to callees until nothing grows. Pairs are tracked, not
//! only objects, so `merge(a, b)` and `merge(b, a)` leave the two parameters apart.

use super::{Object, PointsTo, ProgramFacts, Summaries};
use crate::ir::{FuncId, Function, GlobalId, Linkage, Module, Type};
use cranelift_entity::SecondaryMap;
use std::collections::VecDeque;
use std::sync::Arc;

/// Addresses beyond this many in one call are taken to overlap, since pairs grow quadratically.
const MAX_PAIRED: usize = 24;

impl ProgramFacts {
    /// Whether an object can be in both sets, as the function `id` names them. Beside a restricted
    /// parameter, the question is whether one access may write a byte that another touches.
    pub fn may_share(&self, id: FuncId, a: &PointsTo, b: &PointsTo) -> bool {
        let (few, many) = if a.iter().len() <= b.iter().len() {
            (a, b)
        } else {
            (b, a)
        };
        few.iter().any(|object| match object {
            _ if many.covers(object) => true,
            // No parameter can be a local of the same call, and a set may hold very many locals.
            Object::Local(_) | Object::Heap(_) => {
                many.covers(Object::Escaped) && self.has_escaped(id, object)
            }
            _ => many.iter().any(|other| self.may_be_one(id, object, other)),
        })
    }

    /// Whether an address that was not followed may lead to `object`, as the function `id` names it.
    pub fn has_escaped(&self, id: FuncId, object: Object) -> bool {
        match object {
            Object::Param(position) => self
                .targets(id, position)
                .any(|it| self.escapes.includes(id, it)),
            _ => self.escapes.includes(id, object),
        }
    }

    /// Whether an address that was not followed may lead to `global`.
    pub fn has_global_escaped(&self, global: GlobalId) -> bool {
        self.escapes.has_global(global)
    }

    /// Whether `objects` may include a local of `function`, which is the body of `id`.
    pub fn may_reach_local(&self, id: FuncId, function: &Function, objects: &PointsTo) -> bool {
        let results = function
            .insts(function.entry())
            .filter_map(|it| function.result(it));
        let mut locals =
            results.filter(|&it| function.as_alloca(it).is_some() && !function.uses(it).is_empty());
        locals.any(|it| self.may_share(id, &Object::Local(it).into(), objects))
    }

    /// `objects` of the function `id` as the whole program names them: a parameter is replaced by all
    /// that it is passed, and a local by the class that it is in.
    pub fn resolve(&self, id: FuncId, objects: &PointsTo) -> PointsTo {
        let mut resolved = PointsTo::default();
        for object in objects.iter() {
            match object {
                Object::Param(position) => resolved.extend(self.targets(id, position)),
                Object::Local(_) | Object::Heap(_) if self.has_escaped(id, object) => {
                    resolved.insert(Object::Escaped)
                }
                Object::Local(_) | Object::Heap(_) => resolved.insert(Object::CallerLocal),
                _ => resolved.insert(object),
            };
        }
        resolved
    }

    /// What callers pass for one parameter.
    fn targets(&self, id: FuncId, position: u32) -> impl Iterator<Item = Object> {
        self.params[id][position as usize]
            .iter()
            .take_while(|&it| it < Object::AnyParam)
    }

    /// Whether `object` may be a global that is also known by another name.
    pub fn may_have_aliases(&self, object: Object) -> bool {
        matches!(object, Object::Global(id) if !self.escapes.outside.is_empty() && self.has_global_escaped(id))
    }

    /// The linker may give one object two names, of which at most one is defined here.
    fn may_be_aliases(&self, a: GlobalId, b: GlobalId) -> bool {
        let is_outside = |global| self.escapes.outside.contains(&global);
        (is_outside(a) && self.has_global_escaped(b))
            || (is_outside(b) && self.has_global_escaped(a))
    }

    /// Whether the restricted parameter `object` keeps the accesses to `other` away from its own.
    fn excludes(&self, id: FuncId, object: Object, other: Object) -> bool {
        self.escapes.is_restricted(id, object)
            && match other {
                // These may have come from the parameter.
                Object::Anything | Object::AnyParam => false,
                // An outside call may end this one by a long jump, after which the object is anybody's.
                Object::Escaped | Object::AnyGlobal | Object::Global(_) => {
                    !self.effects[id].does_io()
                }
                _ => other != object,
            }
    }

    fn may_be_one(&self, id: FuncId, a: Object, b: Object) -> bool {
        match (a.min(b), a.max(b)) {
            _ if self.excludes(id, a, b) || self.excludes(id, b, a) => false,
            (Object::Anything, _) | (Object::AnyGlobal, Object::Global(_)) => true,
            (Object::Escaped, other) => self.has_escaped(id, other),
            (Object::OutsideState, Object::AnyGlobal) => !self.escapes.outside.is_empty(),
            (Object::OutsideState, Object::Global(global)) => {
                self.escapes.outside.contains(&global)
            }
            (Object::Global(first), Object::Global(second)) => {
                first == second || self.may_be_aliases(first, second)
            }
            (earlier @ Object::Param(_), Object::Param(position)) => {
                a == b || self.params[id][position as usize].covers(earlier)
            }
            (other, Object::Param(position)) => self
                .targets(id, position)
                .any(|it| self.may_be_one(id, other, it)),
            _ => a == b,
        }
    }

    pub(super) fn infer_parameters(&mut self, module: &Module, summaries: &Summaries) {
        for id in module.functions() {
            let declaration = module.declaration(id);
            let params = &declaration.signature.params;
            let mut unknown = PointsTo::default();
            if params.iter().filter(|&&ty| ty == Type::Ptr).count() > MAX_PAIRED {
                unknown.insert(Object::Anything);
            } else if declaration.linkage != Linkage::Internal {
                unknown.extend([Object::Escaped, Object::AnyParam]);
            }
            Arc::make_mut(&mut self.params)[id] = vec![unknown; params.len()];
        }
        let mut queue: VecDeque<FuncId> = self.call_graph.callees_first().rev().collect();
        let mut queued = SecondaryMap::with_default(true);
        while let Some(caller) = queue.pop_front() {
            queued[caller] = false;
            for call in &summaries[caller].calls {
                if module.declaration(call.callee).linkage.is_external() {
                    continue;
                }
                let (mut grew, fixed) = (false, self.params[call.callee].len() as u32);
                for (count, (position, objects)) in call
                    .addresses
                    .iter()
                    .take_while(|it| it.0 < fixed)
                    .enumerate()
                    .take(MAX_PAIRED)
                {
                    let mut found = self.resolve(caller, objects);
                    let earlier = call.addresses[..count].iter();
                    let overlapping =
                        earlier.filter(|(_, other)| self.may_share(caller, other, objects));
                    found.extend(overlapping.map(|&(position, _)| Object::Param(position)));
                    let params = &mut Arc::make_mut(&mut self.params)[call.callee];
                    grew |= params[*position as usize].extend(found.iter());
                }
                if grew && !std::mem::replace(&mut queued[call.callee], true) {
                    queue.push_back(call.callee);
                }
            }
        }
    }
}
