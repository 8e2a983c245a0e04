//! The questions that every pass asks of memory: can two accesses touch the same bytes (*alias*), and
//! can an instruction write or read a location (*mod/ref*)?
//!
//! Accesses from one root are compared by offset, others by the objects they can point into, and
//! calls by their callee's effects. An answer holds for executions in which the values that the two
//! addresses share have not been recomputed in between, as within one iteration of a loop.

use super::Location;
use crate::analysis::{Effects, PointsTo, ProgramFacts};
use crate::ir::{FuncId, Function, Inst, Value};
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

/// What an instruction may do to a location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModRef {
    /// It may read a byte of it.
    pub reads: bool,
    /// It may change a byte of it.
    pub writes: bool,
}

/// Answers questions about the memory accesses of one function.
pub struct Aliasing {
    program: Rc<ProgramFacts>,
    id: FuncId,
    locations: RefCell<FxHashMap<(Value, u32), Rc<Location>>>,
    effects: RefCell<FxHashMap<Inst, Option<Rc<Effects>>>>,
}

impl Aliasing {
    /// For the function `id`.
    pub fn new(program: Rc<ProgramFacts>, id: FuncId) -> Aliasing {
        Aliasing {
            program,
            id,
            locations: RefCell::default(),
            effects: RefCell::default(),
        }
    }

    /// The facts that its answers rest on.
    pub fn program(&self) -> &ProgramFacts {
        &self.program
    }

    /// What a load, store or clear touches.
    pub fn location(&self, function: &Function, inst: Inst) -> Option<Rc<Location>> {
        let address = function.data(inst).accessed_address()?;
        let size = function.accessed_bytes(inst)?;
        let mut locations = self.locations.borrow_mut();
        let compute = || Rc::new(Location::new(function, address, size));
        Some(
            locations
                .entry((address, size))
                .or_insert_with(compute)
                .clone(),
        )
    }

    /// The objects that `inst` may read and write. There is nothing if it is no access and no call.
    pub fn effects(&self, function: &Function, inst: Inst) -> Option<Rc<Effects>> {
        if function.data(inst).is_pure() {
            return None;
        }
        let compute = || self.program.effects_of(function, inst).map(Rc::new);
        self.effects
            .borrow_mut()
            .entry(inst)
            .or_insert_with(compute)
            .clone()
    }

    /// Compares two locations.
    pub fn alias(&self, a: &Location, b: &Location) -> Alias {
        match a.root == b.root {
            true if a.size == b.size && a.distance_to(b) == Some(0) => Alias::Must,
            true if a.is_apart_from(b) => Alias::No,
            false if !self.may_share(&a.objects, &b.objects) => Alias::No,
            _ => Alias::May,
        }
    }

    /// What `inst` may do to `location`.
    pub fn mod_ref(&self, function: &Function, inst: Inst, location: &Location) -> ModRef {
        if let Some(accessed) = self.location(function, inst) {
            let meets = self.alias(&accessed, location) != Alias::No;
            let writes = function.data(inst).writes_or_calls();
            return ModRef {
                reads: meets && !writes,
                writes: meets && writes,
            };
        }
        self.effects(function, inst)
            .map_or_else(ModRef::default, |it| ModRef {
                reads: self.may_share(&it.reads, &location.objects),
                writes: self.may_share(&it.writes, &location.objects),
            })
    }

    /// Whether `inst` may change a byte of `location`.
    pub fn may_write(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        self.mod_ref(function, inst, location).writes
    }

    /// Whether `inst` may read a byte of `location`.
    pub fn may_read(&self, function: &Function, inst: Inst, location: &Location) -> bool {
        self.mod_ref(function, inst, location).reads
    }

    /// Whether an object can be in both sets.
    pub fn may_share(&self, a: &PointsTo, b: &PointsTo) -> bool {
        self.program.may_share(self.id, a, b)
    }
}
