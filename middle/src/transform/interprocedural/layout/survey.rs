//! Finds the global arrays that must share a layout, and every subscript of them.
//!
//! Arrays that one address can point into are indexed by the same code. The points-to analysis
//! tells which those are.

use crate::analysis::{Object, PointsTo, ProgramFacts};
use crate::ir::{AddressUse, FuncId, Function, GlobalId, Inst, Module, Type, Use, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// All that is known of the arrays that share one layout.
#[derive(Default)]
pub(super) struct Uses {
    pub(super) globals: Vec<GlobalId>,
    /// The globals' addresses and the parameters, in each function.
    roots: Vec<(FuncId, Value)>,
    /// Every `elem` that points into them.
    pub(super) subscripts: Vec<(FuncId, Inst)>,
}

/// The groups of globals that share no address with any other object.
pub(super) fn survey(module: &Module, program: &ProgramFacts) -> Vec<Uses> {
    // A forest of disjoint sets, whose root `None` stands for all that is no global.
    let mut parents: SecondaryMap<GlobalId, Option<GlobalId>> = SecondaryMap::new();
    // One that has escaped is indexed out of sight.
    for (id, _) in module.globals() {
        parents[id] = (!program.has_global_escaped(id)).then_some(id);
    }
    let leader = |parents: &mut SecondaryMap<GlobalId, Option<GlobalId>>, mut id| {
        while parents[id] != Some(id) {
            parents[id] = parents[parents[id]?];
            id = parents[id]?;
        }
        Some(id)
    };
    let mut addresses = Vec::new();
    for (id, body) in module.bodies() {
        for address in body
            .values()
            .filter(|&it| body.type_of(it) == Type::Ptr && !body.uses(it).is_empty())
        {
            let mut leaders = Vec::new();
            for object in program.resolve(id, &PointsTo::of(body, address)).iter() {
                leaders.push(match object {
                    Object::Global(global) => leader(&mut parents, global),
                    Object::Anything | Object::AnyGlobal => return Vec::new(),
                    _ => None,
                });
            }
            let first = leaders.iter().copied().min().flatten();
            leaders.iter().flatten().for_each(|&it| parents[it] = first);
            addresses.extend(first.map(|it| (it, id, body, address)));
        }
    }
    let mut all: BTreeMap<Option<GlobalId>, Uses> = BTreeMap::new();
    for (global, id, body, address) in addresses {
        let uses = all.entry(leader(&mut parents, global)).or_default();
        match body.def_inst(address) {
            None => uses.roots.push((id, address)),
            Some(inst) => uses
                .subscripts
                .extend(body.as_subscript(address).map(|_| (id, inst))),
        }
    }
    for (id, _) in module.globals() {
        all.entry(leader(&mut parents, id))
            .or_default()
            .globals
            .push(id);
    }
    all.remove(&None);
    all.into_values().collect()
}

impl Uses {
    /// Checks that nothing sees the arrays as flat storage, rather than as rows of `row_bytes` with
    /// elements of `element_bytes`. Otherwise gives an instruction that may.
    pub(super) fn check_rows(
        &self,
        module: &Module,
        element_bytes: u32,
        row_bytes: u32,
    ) -> Result<(), (FuncId, Inst)> {
        for &(id, root) in &self.roots {
            let Some(body) = module.body(id) else {
                continue;
            };
            // Each address, with how far into its row it may be.
            let (mut stack, mut seen) = (vec![(root, 0)], FxHashSet::default());
            while let Some((address, reach)) = stack.pop() {
                for &operand in body.uses(address) {
                    let user = operand.inst();
                    let reach =
                        reach_after(module, body, operand, reach, [element_bytes, row_bytes])
                            .ok_or((id, user))?;
                    let is_derived =
                        body.data(user).address_use(operand.position()) == AddressUse::Derive;
                    stack.extend(
                        body.result(user)
                            .filter(|&it| is_derived && seen.insert(it))
                            .map(|it| (it, reach)),
                    );
                }
            }
        }
        Ok(())
    }
}

/// How far into its row the address made from `operand` may be, if its user keeps to rows.
fn reach_after(
    module: &Module,
    body: &Function,
    operand: Use,
    reach: u64,
    [element, row]: [u32; 2],
) -> Option<u64> {
    let (user, data) = (operand.inst(), body.data(operand.inst()));
    let keeps_to_row = match data.address_use(operand.position()) {
        AddressUse::Read | AddressUse::Write => body.accessed_type(user)?.bytes() == element,
        AddressUse::Argument(callee) => reach == 0 && module.body(callee).is_some(),
        AddressUse::Derive if body.as_displacement(body.result(user)?).is_none() => reach == 0,
        AddressUse::Derive => {
            // Strides are rescaled element by element, and neighbouring elements may be moved apart.
            let step = body
                .as_subscript(body.result(user)?)
                .filter(|it| it.stride.is_multiple_of(element))?;
            if !step.stride.is_multiple_of(row) {
                let last = body
                    .as_integer(step.index)
                    .or(step.extent.map(|it| i64::from(it) - 1))?;
                let reach = reach + u64::try_from(last).ok()? * u64::from(step.stride);
                return (reach + u64::from(element) <= row.into()).then_some(reach);
            }
            reach == 0
        }
        // Distances between addresses change, and one that escapes is indexed out of sight.
        _ => false,
    };
    keeps_to_row.then_some(reach)
}
