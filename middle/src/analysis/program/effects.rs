//! Mod/ref analysis: what each function reads and writes, whether it does input or output, and
//! whether it ends.
//!
//! Effects flow from callees to callers until nothing grows; they are finite sets, so that ends. A
//! function's own locals and fresh objects do not count. An external function that may call back does all that the
//! ones with unknown callers do.

use super::summary::Arguments;
use super::{CallGraph, Object, PointsTo, Summaries};
use crate::ir::{Declaration, Fact, FuncId, Intrinsic, Linkage, Module, Promise};
use cranelift_entity::SecondaryMap;
use std::collections::VecDeque;

/// What a call, or an instruction, may do besides computing its result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// The objects that it may read.
    pub reads: PointsTo,
    /// The objects that it may write.
    pub writes: PointsTo,
    does_io: bool,
    pub(super) may_not_end: bool,
}

impl Effects {
    /// Whether it may do input or output.
    pub fn does_io(&self) -> bool {
        self.does_io
    }

    /// Whether it is sure to return. A recursion, and a loop that is not proved to end, take [`Fact::LoopsEnd`].
    pub fn returns(&self) -> bool {
        !self.does_io && !self.may_not_end
    }

    /// Whether a call whose result is not used can be dropped.
    pub fn is_removable(&self) -> bool {
        self.returns() && self.writes.is_empty()
    }

    /// Whether the result depends on the arguments alone, and nothing else happens.
    pub fn is_pure(&self) -> bool {
        self.is_removable() && self.reads.is_empty()
    }

    /// These effects as a caller sees them when it passes `addresses`.
    pub(super) fn at_call(&self, addresses: &Arguments) -> Effects {
        let translate = |objects: &PointsTo| {
            let mut seen = objects.clone();
            seen.retain(|it| !matches!(it, Object::AnyParam | Object::Param(_)));
            let passed = addresses
                .iter()
                .filter(|it| objects.covers(Object::Param(it.0)));
            seen.extend(passed.flat_map(|(_, objects)| objects.iter()));
            seen
        };
        Effects {
            reads: translate(&self.reads),
            writes: translate(&self.writes),
            ..*self
        }
    }

    /// Adds what a caller can see of `other`. Its locals are gone by then, even those that escaped, and
    /// the caller had no address in its fresh objects before. Says whether anything was new.
    fn absorb(&mut self, other: &Effects) -> bool {
        let is_older = |it: &Object| !it.is_made_here();
        let flags = (self.does_io, self.may_not_end);
        self.does_io |= other.does_io;
        self.may_not_end |= other.may_not_end;
        let add = |own: &mut PointsTo, more: &PointsTo| {
            own.extend(more.not_in(own).into_iter().filter(is_older))
        };
        let (reads_grew, writes_grew) = (
            add(&mut self.reads, &other.reads),
            add(&mut self.writes, &other.writes),
        );
        reads_grew || writes_grew || flags != (self.does_io, self.may_not_end)
    }

    /// What an external function may do, apart from calling back, and whether it may do that.
    fn of_external(module: &Module, declaration: &Declaration) -> (Effects, bool) {
        use Intrinsic as I;
        use Object::{AnyParam, Escaped, Param};
        let is_read_only = declaration.linkage == Linkage::ExternalReadOnly;
        let (reads, writes, does_io): (&[Object], &[Object], bool) = match declaration.intrinsic {
            Some(I::Copy | I::CopyApart) => (&[Param(1)], &[Param(0)], false),
            Some(I::Fill) => (&[], &[Param(0)], false),
            Some(I::ThreadLocal | I::StackPointer | I::ThreadPointer) => (&[], &[], false),
            // The collector reads each object, so none may be left unwritten until later.
            Some(I::Allocate) => (&[Escaped], &[], true),
            Some(I::VolatileLoad) => (&[Param(0)], &[], true),
            Some(I::VolatileStore) => (&[], &[Param(1)], true),
            Some(I::VaStart | I::Trap | I::Unreachable | I::Part) => (&[], &[], true),
            _ if is_read_only => (&[Escaped, AnyParam], &[Escaped], true),
            _ => (&[Escaped, AnyParam], &[Escaped, AnyParam], true),
        };
        let mut effects = Effects {
            does_io,
            ..Effects::default()
        };
        effects.reads.extend(reads.iter().copied());
        effects.writes.extend(writes.iter().copied());
        let [has_no_effect, reads_nothing, keeps_to_arguments] =
            [Promise::NoEffect, Promise::NoRead, Promise::OnlyArguments]
                .map(|it| declaration.promises(it));
        // Two calls that allocate are not the same, whatever else is promised.
        let has_no_effect = has_no_effect && !declaration.promises(Promise::Fresh);
        if declaration.promises(Promise::OwnState) && !keeps_to_arguments {
            for objects in [&mut effects.reads, &mut effects.writes] {
                if objects.covers(Escaped) {
                    objects.retain(|it| it != Escaped);
                    objects.insert(Object::OutsideState);
                }
            }
        }
        let is_reached = |it| it != Escaped || !keeps_to_arguments;
        effects.reads.retain(|it| !reads_nothing && is_reached(it));
        effects.writes.retain(|it| !has_no_effect && is_reached(it));
        effects.does_io &= !has_no_effect;
        let stays_outside = match declaration.intrinsic {
            Some(I::Call) => false,
            Some(I::Allocate) => true,
            // At an atomic operation, what other threads have done comes into view.
            _ => {
                !reads.contains(&Escaped)
                    || keeps_to_arguments
                    || (has_no_effect && reads_nothing)
                    || declaration.promises(Promise::NoCallback)
                    || module.assumes(Fact::ClosedWorld)
            }
        };
        // An alias is a call of this module's own code.
        (
            effects,
            !stays_outside || declaration.attributes.alias_of.is_some(),
        )
    }
}

/// Those of `objects` that stand for what a caller passes.
fn parameters(objects: &PointsTo) -> PointsTo {
    let mut found = PointsTo::default();
    let is_passed = |it: &Object| matches!(it, Object::AnyParam | Object::Param(_));
    found.extend(objects.iter().filter(is_passed));
    found
}

pub(super) fn infer(
    module: &Module,
    summaries: &Summaries,
    graph: &CallGraph,
) -> SecondaryMap<FuncId, Effects> {
    let mut effects: SecondaryMap<FuncId, Effects> = SecondaryMap::new();
    let mut sites: SecondaryMap<FuncId, Vec<(FuncId, &Arguments)>> = SecondaryMap::new();
    let mut calling_back = Vec::new();
    for id in module.functions() {
        let declaration = module.declaration(id);
        if declaration.linkage.is_external() {
            let calls_back;
            (effects[id], calls_back) = Effects::of_external(module, declaration);
            calling_back.extend(calls_back.then_some(id));
        } else {
            effects[id] = summaries[id].effects.clone();
            effects[id].may_not_end |= graph.is_recursive(id) && !module.assumes(Fact::LoopsEnd);
        }
        (summaries[id].calls.iter())
            .for_each(|call| sites[call.callee].push((id, &call.addresses)));
    }

    // Outside code passes only what has escaped, which every external function touches anyway.
    let (mut of_callbacks, no_addresses) = (Effects::default(), Arguments::new());
    let mut queue: VecDeque<FuncId> = graph.callees_first().collect();
    let mut queued = SecondaryMap::with_default(true);
    while let Some(callee) = queue.pop_front() {
        queued[callee] = false;
        // What needs no argument may be a long list, and is the same at every call.
        let always = effects[callee].at_call(&no_addresses);
        let by_arguments = Effects {
            reads: parameters(&effects[callee].reads),
            writes: parameters(&effects[callee].writes),
            ..Effects::default()
        };
        let is_called_back = module.declaration(callee).linkage.has_unknown_callers()
            && of_callbacks.absorb(&always);
        let outside = calling_back
            .iter()
            .take_while(|_| is_called_back)
            .map(|&it| (it, &no_addresses));
        let mut previous = None;
        for (caller, addresses) in sites[callee].iter().copied().chain(outside) {
            let own = &mut effects[caller];
            let grew = match previous.replace(caller) == Some(caller) {
                true => false,
                // What it calls back keeps its promise for it.
                false if module.declaration(caller).promises(Promise::NoEffect) => {
                    own.reads.extend(always.reads.iter())
                }
                false => own.absorb(&always),
            };
            let grew = own.absorb(&by_arguments.at_call(addresses)) || grew;
            if grew && !std::mem::replace(&mut queued[caller], true) {
                queue.push_back(caller);
            }
        }
    }
    effects
}
