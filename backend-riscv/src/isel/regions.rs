//! Turns what the points-to analysis says of an address into the set that an access carries.
//!
//! Each object that a function names has a region. One that may be another, as a parameter may be a
//! global, takes the other's region too. So two accesses that may meet share a region.

use crate::mir::Regions;
use rustc_hash::FxHashMap;
use sysyc_middle::analysis::{Object, PointsTo, ProgramFacts};
use sysyc_middle::ir::{Effect, FuncId, Function, Module, Value};

/// With more objects than this in a function, they are not compared pair by pair.
const MAX_COMPARED: usize = 256;

/// The regions of the objects of one function.
#[derive(Default)]
pub(super) struct ObjectRegions(FxHashMap<Value, Regions>);

impl ObjectRegions {
    pub(super) fn new(
        module: &Module,
        program: &ProgramFacts,
        id: FuncId,
        function: &Function,
    ) -> ObjectRegions {
        let addresses =
            function
                .all_insts()
                .filter_map(|inst| match function.data(inst).effect() {
                    Effect::Reads(address) | Effect::Writes(address) => Some(address),
                    _ => None,
                });
        let accessed: Vec<_> = addresses
            .map(|it| (it, PointsTo::of(function, it)))
            .collect();
        let mut objects: Vec<Object> = accessed.iter().flat_map(|it| it.1.iter()).collect();
        // Nothing writes a constant, so its reads meet nothing.
        objects.retain(|it| !matches!(*it, Object::Global(id) if module.global(id).constant));
        objects.sort_unstable();
        objects.dedup();

        let regions_of = |(number, &object): (usize, &Object)| match object {
            Object::Global(_) | Object::Local(_) if !program.may_have_aliases(object) => {
                Regions::of_object(number)
            }
            _ if objects.len() > MAX_COMPARED => Regions::all_objects(),
            _ => {
                let may_be =
                    |it: &(usize, &Object)| program.may_share(id, &object.into(), &(*it.1).into());
                let others = objects.iter().enumerate().filter(may_be);
                others.fold(Regions::of_object(number), |all, it| {
                    all.union(Regions::of_object(it.0))
                })
            }
        };
        let regions: Vec<Regions> = objects.iter().enumerate().map(regions_of).collect();
        let union = |into: &PointsTo| {
            let places = into.iter().filter_map(|it| objects.binary_search(&it).ok());
            places.fold(Regions::NONE, |all, it| all.union(regions[it]))
        };
        ObjectRegions(
            accessed
                .iter()
                .map(|(address, into)| (*address, union(into)))
                .collect(),
        )
    }

    /// An address of which nothing is known may point anywhere.
    pub(super) fn of(&self, address: Value) -> Regions {
        (self.0.get(&address).copied()).unwrap_or(Regions::all_objects())
    }
}
