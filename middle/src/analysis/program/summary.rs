//! All that the whole-program analyses read of one body.
//!
//! They are solved again only when some summary has changed, which most edits leave alone.

use super::{Effects, Object, PointsTo};
use crate::analysis::flow::{ReversedFlow, cycles_end};
use crate::ir::{
    AddressUse, Effect, Fact, FuncId, Function, Inst, InstData, Module, Promise, Type, Use, Value,
};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Summary {
    /// What it does without its calls.
    pub(super) effects: Effects,
    pub(super) calls: Vec<CallSite>,
    /// The objects whose address it stores, returns or converts.
    pub(super) escaping: Vec<Object>,
    /// Its allocas, and the fresh objects that it alone is told of, in increasing order.
    pub(super) locals: Vec<Value>,
    /// The positions of its restricted parameters.
    pub(super) restricted: Vec<u32>,
    /// A bound on the size of its locals, and of the objects that it finds by an untracked address.
    pub(super) largest_object: u64,
}

#[derive(Debug, PartialEq)]
pub(super) struct CallSite {
    pub(super) inst: Inst,
    pub(super) callee: FuncId,
    pub(super) addresses: Arguments,
}

/// The position of each address among the arguments of a call, with what it points into.
pub(super) type Arguments = Vec<(u32, PointsTo)>;

pub(super) fn address_arguments(function: &Function, call: Inst) -> Arguments {
    let arguments = (0..).zip(function.data(call).operands());
    let addresses = arguments.filter(|&(_, it)| function.type_of(it) == Type::Ptr);
    addresses
        .map(|(position, it)| (position, PointsTo::of(function, it)))
        .collect()
}

impl Summary {
    pub(crate) fn new(module: &Module, function: &Function) -> Summary {
        let mut summary = Summary::default();
        summary.effects.may_not_end = match function.assumes(Fact::LoopsEnd) {
            true => ReversedFlow::has_endless_loop(function),
            false => !cycles_end(function),
        };
        let outer_objects = |address| {
            let mut objects = PointsTo::of(function, address);
            objects.retain(|it| !it.is_made_here());
            objects
        };
        let can_change =
            |it: &Object| !matches!(*it, Object::Global(id) if module.global(id).constant);
        for inst in function.all_insts() {
            let (data, effects) = (function.data(inst), &mut summary.effects);
            match data.effect() {
                Effect::Reads(address) => {
                    _ = effects
                        .reads
                        .extend(outer_objects(address).iter().filter(can_change))
                }
                Effect::Writes(address) => _ = effects.writes.extend(outer_objects(address).iter()),
                Effect::Calls(callee) => summary.calls.push(CallSite {
                    inst,
                    callee,
                    addresses: address_arguments(function, inst),
                }),
                Effect::None | Effect::Pinned | Effect::Control => {}
            }
        }
        for value in function
            .values()
            .filter(|&it| function.type_of(it) == Type::Ptr)
        {
            summary.note_address(module, function, value);
        }
        (summary.restricted).extend(function.restricted_params().map(|it| it as u32));
        summary
    }

    /// Notes whether `address` escapes, and the object that it may be the first to point into.
    fn note_address(&mut self, module: &Module, function: &Function, address: Value) {
        let escapes =
            |it: &Use| function.data(it.inst()).address_use(it.position()) == AddressUse::Escape;
        if function.uses(address).iter().any(escapes) {
            self.escaping.extend(PointsTo::of(function, address).iter());
        }
        // The base of a subscript may then lie outside its object, by as much as its extents reach.
        if function.assumes(Fact::ExtentsHold) {
            let reaches = function
                .displacements(address)
                .map_while(|it| Some(u64::from(it.extent?) * u64::from(it.stride)));
            self.largest_object = self.largest_object.max(reaches.sum());
        }
        let defined = function
            .def_data(address)
            .filter(|_| !function.uses(address).is_empty());
        if defined.is_some_and(|it| it.address_use(0) != AddressUse::Derive) {
            let size = function.as_alloca(address);
            self.largest_object = self.largest_object.max(size.unwrap_or(u64::MAX));
            let forgets = |callee| module.declaration(callee).promises(Promise::NoCapture);
            let is_private = size.is_some()
                || (function.is_fresh(address)
                    && defined.and_then(InstData::callee).is_some_and(forgets));
            self.locals.extend(is_private.then_some(address));
        }
    }
}
