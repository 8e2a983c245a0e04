//! What each function reads and writes, whether it does input or output, and whether it ends.
//!
//! A function's own accesses are collected once. Effects then flow from callees to callers until
//! nothing grows; they are finite sets, so that ends. A function's own locals do not count.

use super::{Bodies, CallGraph};
use crate::analysis::{Origin, Origins, ReversedFlow};
use crate::ir::{FuncId, Function, InstData, Linkage, Module, Type, Value};
use cranelift_entity::SecondaryMap;
use std::collections::VecDeque;

/// What a call may do besides computing its result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub(crate) reads: Origins,
    pub(crate) writes: Origins,
    /// It reads, or also writes, through every address passed: an external function.
    reads_arguments: bool,
    writes_arguments: bool,
    does_io: bool,
    endless: bool,
}

impl Effects {
    /// Whether it may do input or output.
    pub fn does_io(&self) -> bool {
        self.does_io
    }

    /// Whether it may be assumed to return. A recursion, or a loop with an exit, may be unless it
    /// does input or output.
    pub fn returns(&self) -> bool {
        !self.does_io && !self.endless
    }

    /// Whether a call whose result is not used can be dropped.
    pub fn is_removable(&self) -> bool {
        self.returns() && self.writes.is_empty()
    }

    /// Whether the result depends on the arguments alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        self.is_removable() && self.reads.is_empty()
    }

    /// Whether it may read, and whether it may write, through the argument at `position`.
    pub(crate) fn on_argument(&self, position: usize) -> (bool, bool) {
        let param = Origin::Param(position as u32);
        (
            self.reads_arguments || self.reads.covers(param),
            self.writes_arguments || self.writes.covers(param),
        )
    }

    /// The effects of reading, or of writing, some part of `objects`.
    pub(crate) fn of_access(objects: Origins, writes: bool) -> Effects {
        match writes {
            true => Effects {
                writes: objects,
                ..Effects::default()
            },
            false => Effects {
                reads: objects,
                ..Effects::default()
            },
        }
    }

    /// These effects as `caller` sees them when it passes `arguments`.
    pub(crate) fn at_call(&self, caller: &Function, arguments: &[Value]) -> Effects {
        let translate = |origins: &Origins, all_arguments: bool| {
            let mut seen = Origins::default();
            for origin in origins.iter() {
                match origin {
                    Origin::Param(at) => {
                        seen.extend(Origins::of(caller, arguments[at as usize]).iter())
                    }
                    _ => seen.insert(origin),
                };
            }
            for &argument in arguments.iter().filter(|_| all_arguments) {
                if caller.type_of(argument) == Type::Ptr {
                    seen.extend(Origins::of(caller, argument).iter());
                }
            }
            seen
        };
        Effects {
            reads: translate(&self.reads, self.reads_arguments),
            writes: translate(&self.writes, self.writes_arguments),
            reads_arguments: false,
            writes_arguments: false,
            ..*self
        }
    }

    /// Adds what outlives the function of `other`, and says whether anything was new.
    fn absorb(&mut self, other: &Effects) -> bool {
        let flags = (self.does_io, self.endless);
        self.does_io |= other.does_io;
        self.endless |= other.endless;
        let reads_grew = self.reads.extend(other.reads.iter().filter(outlives_call));
        let writes_grew = self
            .writes
            .extend(other.writes.iter().filter(outlives_call));
        reads_grew || writes_grew || flags != (self.does_io, self.endless)
    }
}

fn outlives_call(origin: &Origin) -> bool {
    !matches!(origin, Origin::Local(_))
}

pub(super) fn infer(
    module: &Module,
    bodies: &Bodies<'_>,
    graph: &CallGraph,
) -> SecondaryMap<FuncId, Effects> {
    let mut effects = SecondaryMap::new();
    for id in module.functions() {
        effects[id] = match bodies[id] {
            Some(body) => own_effects(module, body),
            None => Effects {
                reads_arguments: true,
                writes_arguments: module.declaration(id).linkage != Linkage::ExternalReadOnly,
                does_io: true,
                ..Effects::default()
            },
        };
    }
    let mut queue: VecDeque<FuncId> = graph.callees_first().collect();
    let mut queued = SecondaryMap::with_default(true);
    while let Some(callee) = queue.pop_front() {
        queued[callee] = false;
        for &(caller, call) in graph.callers(callee) {
            if let Some(body) = bodies[caller]
                && let InstData::Call { arguments, .. } = body.data(call)
            {
                let seen = effects[callee].at_call(body, arguments);
                if effects[caller].absorb(&seen) && !std::mem::replace(&mut queued[caller], true) {
                    queue.push_back(caller);
                }
            }
        }
    }
    effects
}

fn own_effects(module: &Module, function: &Function) -> Effects {
    let mut effects = Effects {
        endless: ReversedFlow::new(function).has_endless_loop(),
        ..Effects::default()
    };
    let can_change = |it: &Origin| !matches!(*it, Origin::Global(id) if module.global(id).constant);
    for data in function.all_insts().map(|inst| function.data(inst)) {
        let scalar = data
            .accessed_address()
            .map(|it| (it, data.may_have_effect()));
        if let Some((address, writes)) = scalar.or(data.vector_access()) {
            let origins = Origins::of(function, address);
            let origins = origins.iter().filter(outlives_call);
            match writes {
                false => effects.reads.extend(origins.filter(can_change)),
                true => effects.writes.extend(origins),
            };
        }
    }
    effects
}
