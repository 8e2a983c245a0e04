//! The objects that an address can point into, as its own function sees them.
//!
//! An address is followed back through what it is derived from. That ends at a global, a local, a
//! parameter or a call that allocates, or else at something that is not followed: a load, another call or
//! an integer. Such an address may point into any object that has [escaped](super::escape).

use crate::ir::{AddressUse, Function, GlobalId, InstData, Type, Use, Value, ValueDef};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// The most globals named one by one, so that sets stay small in a large program.
const MAX_GLOBALS: usize = 48;
/// The most phis and selects followed for one address.
const MAX_MERGES: usize = 64;

/// An object, or a class of them. The analyses rely on the order: what a function names for itself is last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Object {
    /// Any object at all.
    Anything,
    /// Any object that has escaped, or that lies outside the module.
    Escaped,
    /// Any object that is the outside's own: no local, no fresh object and no global that is defined here.
    OutsideState,
    /// Any global.
    AnyGlobal,
    /// This global.
    Global(GlobalId),
    /// A local or a fresh object of some caller, which has not escaped.
    CallerLocal,
    /// What any parameter points into.
    AnyParam,
    /// What the parameter at this position points into.
    Param(u32),
    /// The result of this alloca.
    Local(Value),
    /// Any of the [fresh](crate::ir::Promise::Fresh) objects that the call with this result has given
    /// since its function was entered. Unlike a local, it has no known size and outlasts the function.
    Heap(Value),
}

impl Object {
    /// Whether it is a local or a fresh object, which did not exist when its function was entered.
    pub fn is_made_here(self) -> bool {
        matches!(self, Object::Local(_) | Object::Heap(_))
    }
}

/// A set of objects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PointsTo(SmallVec<[Object; 2]>);

impl From<Object> for PointsTo {
    fn from(object: Object) -> PointsTo {
        PointsTo(smallvec![object])
    }
}

impl PointsTo {
    /// What `address` can point into.
    pub fn of(function: &Function, address: Value) -> PointsTo {
        match origin(function, address) {
            Origin::Object(object) => object.into(),
            Origin::Merge(..) => PointsTo::of_merge(function, address),
        }
    }

    fn of_merge(function: &Function, address: Value) -> PointsTo {
        let mut found = PointsTo::default();
        let mut merges: SmallVec<[Value; 16]> = SmallVec::new();
        let mut others: SmallVec<[Value; 32]> = smallvec![address];
        while let Some(derived) = others.pop() {
            match origin(function, derived) {
                Origin::Object(object) => _ = found.insert(object),
                Origin::Merge(..) if merges.len() == MAX_MERGES => return Object::Anything.into(),
                Origin::Merge(value, _) if merges.contains(&value) => {}
                Origin::Merge(value, merge) => {
                    merges.push(value);
                    // In an interpreter, most of a phi's many inputs are one value.
                    let mut previous = None;
                    let inputs = merge
                        .operands()
                        .filter(|&it| previous.replace(it) != Some(it));
                    others.extend(inputs.filter(|&it| function.type_of(it) == Type::Ptr));
                }
            }
        }
        found
    }

    /// The members, in increasing order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Object> {
        self.0.iter().copied()
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every member is a global or a local of this function, and so of a known size.
    pub fn is_identified(&self) -> bool {
        (self.iter())
            .all(|it| matches!(it, Object::AnyGlobal | Object::Global(_) | Object::Local(_)))
    }

    /// Whether `object`, or a class that is named for including it, is a member.
    pub fn covers(&self, object: Object) -> bool {
        let has = |it| self.0.binary_search(&it).is_ok();
        match object {
            _ if has(object) || self.0.first() == Some(&Object::Anything) => true,
            Object::Global(_) => has(Object::AnyGlobal),
            Object::Param(_) => has(Object::AnyParam),
            _ => false,
        }
    }

    /// Adds an object, and says whether the set grew.
    pub fn insert(&mut self, object: Object) -> bool {
        if !self.is_empty() && self.covers(object) {
            return false;
        }
        self.0
            .insert(self.0.partition_point(|&it| it < object), object);
        let is_global = |it: &Object| matches!(it, Object::Global(_));
        if self.0.get(MAX_GLOBALS).is_some_and(is_global) {
            self.0.retain(|it| !is_global(it));
            self.insert(Object::AnyGlobal);
        }
        true
    }

    /// The members that `other` does not list, which one walk through both finds.
    pub(super) fn not_in(&self, other: &PointsTo) -> SmallVec<[Object; 8]> {
        let mut others = other.iter().peekable();
        let is_missing = |&object: &Object| {
            while others.next_if(|&it| it < object).is_some() {}
            others.peek() != Some(&object)
        };
        self.iter().filter(is_missing).collect()
    }

    /// Drops the members that `keeps` refuses.
    pub fn retain(&mut self, keeps: impl Fn(Object) -> bool) {
        self.0.retain(|it| keeps(*it));
    }

    /// Adds several objects, and says whether the set grew.
    pub fn extend(&mut self, objects: impl IntoIterator<Item = Object>) -> bool {
        objects.into_iter().filter(|&it| self.insert(it)).count() > 0
    }
}

/// What an address is at some distance from.
enum Origin<'a> {
    Object(Object),
    /// The result of this phi or select.
    Merge(Value, &'a InstData),
}

fn origin(function: &Function, address: Value) -> Origin<'_> {
    let last = function.displacements(address).last();
    let value = last.map_or(address, |it| it.base);
    Origin::Object(match (function.def(value), function.def_data(value)) {
        (ValueDef::Global(id), _) => Object::Global(id),
        (ValueDef::Param(position), _) => Object::Param(position as u32),
        (_, Some(InstData::Alloca { .. })) => Object::Local(value),
        // The chain was too long to follow.
        (_, Some(InstData::Elem { .. } | InstData::PtrAdd { .. })) => Object::Anything,
        (_, Some(merge)) if merge.address_use(0) == AddressUse::Derive => {
            return Origin::Merge(value, merge);
        }
        _ if function.is_fresh(value) => Object::Heap(value),
        _ => Object::Escaped,
    })
}

/// Each use of `address`, and of the addresses derived from it, that derives no further one.
pub fn address_uses(
    function: &Function,
    address: Value,
) -> impl Iterator<Item = (Use, AddressUse)> {
    let (mut open, mut seen) = (vec![function.uses(address).iter()], FxHashSet::default());
    std::iter::from_fn(move || {
        loop {
            let Some(&operand) = open.last_mut()?.next() else {
                open.pop();
                continue;
            };
            let kind = function
                .data(operand.inst())
                .address_use(operand.position());
            match function
                .result(operand.inst())
                .filter(|_| kind == AddressUse::Derive)
            {
                Some(derived) => {
                    open.extend(seen.insert(derived).then(|| function.uses(derived).iter()))
                }
                None => return Some((operand, kind)),
            }
        }
    })
}
