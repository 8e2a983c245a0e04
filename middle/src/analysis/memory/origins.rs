//! The objects that an address can point into, as its own function sees them.
//!
//! Addresses are never stored or returned, so following operands back always ends at a global, an
//! alloca or a parameter.

use crate::ir::{Function, GlobalId, InstData, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

/// The most globals named one by one, so that sets stay small in a large program.
const MAX_GLOBALS: usize = 48;
/// The most phis and selects followed for one address.
const MAX_MERGES: usize = 64;

/// An object, or a class of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Origin {
    Anything,
    AnyGlobal,
    Global(GlobalId),
    /// The object that the parameter at this position points into.
    Param(u32),
    /// The result of an alloca.
    Local(Value),
}

/// A set of origins, in increasing order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origins(SmallVec<[Origin; 2]>);

impl From<Origin> for Origins {
    fn from(origin: Origin) -> Origins {
        Origins(smallvec![origin])
    }
}

impl Origins {
    pub(crate) fn of(function: &Function, address: Value) -> Origins {
        let mut origins = Origins::default();
        let mut merges: SmallVec<[Value; 8]> = SmallVec::new();
        let mut others: SmallVec<[Value; 8]> = SmallVec::new();
        let mut next = Some(address);
        while let Some(value) = next.take().or_else(|| others.pop()) {
            match function.def(value) {
                ValueDef::Global(id) => _ = origins.insert(Origin::Global(id)),
                ValueDef::Param(at) => _ = origins.insert(Origin::Param(at as u32)),
                ValueDef::Inst(inst) => match *function.data(inst) {
                    InstData::Elem { base, .. } | InstData::PtrAdd { base, .. } => {
                        next = Some(base)
                    }
                    InstData::Alloca { .. } => _ = origins.insert(Origin::Local(value)),
                    _ if merges.contains(&value) => {}
                    _ if merges.len() == MAX_MERGES => return Origin::Anything.into(),
                    // A phi, or a select, whose condition is no address and adds no origin.
                    ref merge => {
                        merges.push(value);
                        let ty = function.type_of(value);
                        others.extend(merge.operands().filter(|&it| function.type_of(it) == ty));
                    }
                },
                ValueDef::Constant(_) | ValueDef::Pending(_) => {}
            }
        }
        origins
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Origin> {
        self.0.iter().copied()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, origin: Origin) -> bool {
        self.0.binary_search(&origin).is_ok()
    }

    /// The origin, if there is exactly one.
    pub(crate) fn only(&self) -> Option<Origin> {
        self.0.first().copied().filter(|_| self.0.len() == 1)
    }

    /// Whether `origin` or a class that includes it is a member.
    pub(crate) fn covers(&self, origin: Origin) -> bool {
        let is_global = matches!(origin, Origin::Global(_));
        self.contains(origin)
            || self.contains(Origin::Anything)
            || (is_global && self.contains(Origin::AnyGlobal))
    }

    /// Adds an origin, and says whether the set grew.
    pub(crate) fn insert(&mut self, origin: Origin) -> bool {
        if self.is_empty() {
            self.0.push(origin);
            return true;
        }
        if self.covers(origin) {
            return false;
        }
        let at = self.0.partition_point(|&it| it < origin);
        self.0.insert(at, origin);
        let is_global = |it: &Origin| matches!(it, Origin::Global(_));
        if self.0.get(MAX_GLOBALS).is_some_and(is_global) {
            self.0.retain(|it| !is_global(it));
            self.insert(Origin::AnyGlobal);
        }
        true
    }

    /// Adds several origins, and says whether the set grew.
    pub(crate) fn extend(&mut self, origins: impl Iterator<Item = Origin>) -> bool {
        origins.filter(|&origin| self.insert(origin)).count() > 0
    }
}
