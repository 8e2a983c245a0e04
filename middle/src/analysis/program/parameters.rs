//! Which globals each address parameter can point into, and which parameters can point into one
//! object in the same call.
//!
//! Both start empty and flow from callers to callees until nothing grows. Pairs are tracked, not
//! only objects, so `merge(a, b)` and `merge(b, a)` leave the two parameters apart.

use super::{Bodies, CallGraph};
use crate::analysis::{Origin, Origins};
use crate::ir::{FuncId, InstData, Linkage, Module, Type};
use cranelift_entity::SecondaryMap;
use std::collections::VecDeque;

/// Addresses beyond this many in one call are taken to overlap, since pairs grow quadratically.
const MAX_PAIRED: usize = 24;

/// What is known of the address parameters of one function.
#[derive(Clone, Debug, Default)]
pub(in crate::analysis) struct Parameters {
    /// For each parameter: the globals it can point into, and the parameters it can overlap.
    shares_with: Vec<Origins>,
}

impl Parameters {
    /// Whether an object can be in both sets.
    pub(in crate::analysis) fn may_share(&self, a: &Origins, b: &Origins) -> bool {
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        few.iter().any(|origin| match origin {
            _ if many.covers(origin) => true,
            Origin::Local(_) => false,
            _ => many.iter().any(|other| self.may_be_one(origin, other)),
        })
    }

    fn may_be_one(&self, a: Origin, b: Origin) -> bool {
        match (a.min(b), a.max(b)) {
            (Origin::Anything, _) | (Origin::AnyGlobal, Origin::Global(_)) => true,
            (Origin::AnyGlobal, Origin::Param(at)) => {
                (self.shares_with[at as usize].iter()).any(|it| it < Origin::Param(0))
            }
            (other, Origin::Param(at)) => a == b || self.shares_with[at as usize].covers(other),
            _ => a == b,
        }
    }

    /// The globals, and the classes of objects, that something from `origins` can be.
    fn globals_among(&self, origins: &Origins) -> Vec<Origin> {
        let mut found = Vec::new();
        for origin in origins.iter() {
            match origin {
                Origin::Param(at) => found.extend(self.shares_with[at as usize].iter()),
                _ => found.push(origin),
            }
        }
        found.retain(|&it| it < Origin::Param(0));
        found
    }
}

pub(super) fn infer(
    module: &Module,
    bodies: &Bodies<'_>,
    graph: &CallGraph,
) -> SecondaryMap<FuncId, Parameters> {
    let mut all: SecondaryMap<FuncId, Parameters> = SecondaryMap::new();
    for id in module.functions() {
        let declaration = module.declaration(id);
        let params = &declaration.signature.params;
        let addresses = params.iter().filter(|&&ty| ty == Type::Ptr).count();
        let mut unknown = Origins::default();
        if declaration.linkage != Linkage::Internal || addresses > MAX_PAIRED {
            unknown.insert(Origin::Anything);
        }
        all[id].shares_with = vec![unknown; params.len()];
    }
    let mut queue: VecDeque<FuncId> = graph.callees_first().rev().collect();
    let mut queued = SecondaryMap::with_default(true);
    while let Some(caller) = queue.pop_front() {
        queued[caller] = false;
        let Some(body) = bodies[caller] else { continue };
        for &(call, callee) in graph
            .calls(caller)
            .iter()
            .filter(|it| bodies[it.1].is_some())
        {
            let InstData::Call { arguments, .. } = body.data(call) else {
                continue;
            };
            let passed: Vec<(usize, Origins)> = (arguments.iter().enumerate())
                .filter(|&(_, &argument)| body.type_of(argument) == Type::Ptr)
                .map(|(at, &argument)| (at, Origins::of(body, argument)))
                .take(MAX_PAIRED)
                .collect();
            let mut grew = false;
            for (count, (at, origins)) in passed.iter().enumerate() {
                let mut found = all[caller].globals_among(origins);
                let overlapping = passed[..count]
                    .iter()
                    .filter(|it| all[caller].may_share(&it.1, origins));
                found.extend(overlapping.map(|&(earlier, _)| Origin::Param(earlier as u32)));
                grew |= all[callee].shares_with[*at].extend(found.into_iter());
            }
            if grew && !std::mem::replace(&mut queued[callee], true) {
                queue.push_back(callee);
            }
        }
    }
    all
}
