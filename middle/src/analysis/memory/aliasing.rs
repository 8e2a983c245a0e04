//! The one query that every pass asks of memory: can these two things touch the same bytes?
//!
//! Accesses from one root are compared by offset, others by the objects they can point into, and
//! calls by their callee's effects. An answer holds for executions in which the values that the two
//! addresses share have not been recomputed in between, as within one round of a loop.

use super::{Location, Origins};
use crate::analysis::{Effects, ProgramFacts};
use crate::ir::{FuncId, Function, Inst, InstData, Value};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// How two locations stand to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// They share no byte.
    No,
    /// Nothing is known.
    May,
    /// They are the same bytes.
    Must,
}

/// Answers questions about the memory accesses of one function.
pub struct Aliasing {
    program: Rc<ProgramFacts>,
    id: FuncId,
    locations: RefCell<FxHashMap<(Value, u32), Rc<Location>>>,
    calls: RefCell<FxHashMap<Inst, Rc<Effects>>>,
}

impl Aliasing {
    /// For the function `id`.
    pub fn new(program: Rc<ProgramFacts>, id: FuncId) -> Aliasing {
        Aliasing {
            program,
            id,
            locations: RefCell::default(),
            calls: RefCell::default(),
        }
    }

    /// What a load, store or clear touches.
    pub fn location(&self, function: &Function, inst: Inst) -> Option<Rc<Location>> {
        let key = match *function.data(inst) {
            InstData::Load { ty, address } => (address, ty.bytes()),
            InstData::Store { value, address } => (address, function.type_of(value).bytes()),
            InstData::Clear { address, bytes } => (address, bytes),
            _ => return None,
        };
        let compute = || Rc::new(Location::new(function, key.0, key.1));
        Some(
            self.locations
                .borrow_mut()
                .entry(key)
                .or_insert_with(compute)
                .clone(),
        )
    }

    /// What a call does, in terms of the caller's objects. A vector access counts as a call that
    /// may touch any part of its object.
    pub(crate) fn call_effects(&self, function: &Function, inst: Inst) -> Option<Rc<Effects>> {
        if let Some((address, writes)) = function.data(inst).vector_access() {
            return Some(Effects::of_access(Origins::of(function, address), writes).into());
        }
        let InstData::Call {
            callee, arguments, ..
        } = function.data(inst)
        else {
            return None;
        };
        let compute = || Rc::new(self.program.effects(*callee).at_call(function, arguments));
        Some(
            self.calls
                .borrow_mut()
                .entry(inst)
                .or_insert_with(compute)
                .clone(),
        )
    }

    /// Compares two locations.
    pub fn alias(&self, a: &Location, b: &Location) -> Alias {
        if a.root != b.root {
            return if self.may_share(&a.origins, &b.origins) {
                Alias::May
            } else {
                Alias::No
            };
        }
        if a.size == b.size && a.offset == b.offset {
            Alias::Must
        } else if a.is_apart_from(b) {
            Alias::No
        } else {
            Alias::May
        }
    }

    /// Whether `inst` may change a byte of `location`.
    pub fn may_write(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        if let Some(effects) = self.call_effects(function, inst) {
            return self.may_share(&effects.writes, &location.origins);
        }
        !matches!(function.data(inst), InstData::Load { .. })
            && self.meets(function, inst, location)
    }

    /// Whether `inst` may read a byte of `location`.
    pub fn may_read(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        if let Some(effects) = self.call_effects(function, inst) {
            return self.may_share(&effects.reads, &location.origins);
        }
        matches!(function.data(inst), InstData::Load { .. }) && self.meets(function, inst, location)
    }

    /// Whether an object can be in both sets.
    pub(crate) fn may_share(&self, a: &Origins, b: &Origins) -> bool {
        self.program.parameters(self.id).may_share(a, b)
    }

    /// Whether all of these objects are known to be writable.
    pub(crate) fn is_writable(&self, origins: &Origins) -> bool {
        !self.may_share(origins, self.program.constants())
    }

    fn meets(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        (self.location(function, inst)).is_some_and(|it| self.alias(&it, location) != Alias::No)
    }
}
