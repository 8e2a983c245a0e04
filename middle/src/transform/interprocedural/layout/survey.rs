//! Finds every subscript of each class of arrays, if each access is known to stay in its row.

use crate::analysis::{ArrayClass, ArrayClasses};
use crate::ir::{FuncId, Function, GlobalId, Inst, InstData, Module, Type, Value};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// All that is known of one class of arrays.
#[derive(Default)]
pub(super) struct Uses {
    pub(super) globals: Vec<GlobalId>,
    /// The globals' addresses and the parameters, in each function.
    roots: Vec<(FuncId, Value)>,
    /// Every `elem` of the class.
    pub(super) subscripts: Vec<(FuncId, Inst)>,
}

/// The classes that have a subscript that chooses a row.
pub(super) fn survey(module: &Module) -> Vec<Uses> {
    let is_row =
        |body: &Function, inst| matches!(*body.data(inst), InstData::Elem { stride: 8.., .. });
    let has_rows = module
        .bodies()
        .any(|(_, body)| body.all_insts().any(|it| is_row(body, it)));
    let Some(classes) = has_rows.then(|| ArrayClasses::new(module)).flatten() else {
        return Vec::new();
    };
    let mut all: BTreeMap<ArrayClass, Uses> = BTreeMap::new();
    for (id, body) in module.bodies() {
        let addresses = body.values().filter(|&it| body.type_of(it) == Type::Ptr);
        for address in addresses.filter(|&it| {
            body.def_inst(it)
                .map_or(!body.uses(it).is_empty(), |inst| body.has_inst(inst))
        }) {
            if let Some(uses) = classes
                .of(id, body, address)
                .map(|class| all.entry(class).or_default())
            {
                match body.def_inst(address) {
                    None => uses.roots.push((id, address)),
                    Some(inst) if matches!(body.data(inst), InstData::Elem { .. }) => {
                        uses.subscripts.push((id, inst))
                    }
                    Some(_) => {}
                }
            }
        }
    }
    for (id, _) in module.globals() {
        classes
            .of_global(id)
            .and_then(|class| all.get_mut(&class))
            .into_iter()
            .for_each(|it| it.globals.push(id));
    }
    all.into_values()
        .filter(|it| !it.globals.is_empty())
        .collect()
}

impl Uses {
    /// Checks that nothing sees the arrays as flat storage, rather than as rows of `row_bytes`.
    /// Otherwise gives an instruction that may.
    pub(super) fn check_rows(&self, module: &Module, row_bytes: u32) -> Result<(), (FuncId, Inst)> {
        for &(id, root) in &self.roots {
            let Some(body) = module.body(id) else {
                continue;
            };
            // Each address, with how far into its row it may be.
            let (mut stack, mut merges) = (vec![(root, 0)], FxHashSet::default());
            while let Some((address, reach)) = stack.pop() {
                for user in body.users(address) {
                    let reach =
                        reach_after(module, body, user, reach, row_bytes).ok_or((id, user))?;
                    let derived = body
                        .result(user)
                        .filter(|&it| body.type_of(it) == Type::Ptr && merges.insert(it));
                    stack.extend(derived.map(|it| (it, reach)));
                }
            }
        }
        Ok(())
    }
}

/// How far into its row the address that `user` makes may be, if `user` keeps to rows.
fn reach_after(
    module: &Module,
    body: &Function,
    user: Inst,
    reach: u64,
    row_bytes: u32,
) -> Option<u64> {
    let is_word = |ty: Type| ty.bytes() == 4;
    let keeps_to_row = match *body.data(user) {
        // Strides are rescaled word by word, and neighbouring words may be moved apart.
        InstData::Elem { stride, .. } if !stride.is_multiple_of(4) => false,
        InstData::Elem {
            stride,
            index,
            extent,
            ..
        } if !stride.is_multiple_of(row_bytes) => {
            let last = body
                .as_integer(index)
                .or(extent.map(|it| i64::from(it) - 1))?;
            let reach = reach + u64::try_from(last).ok()? * u64::from(stride);
            return (reach + 4 <= row_bytes.into()).then_some(reach);
        }
        InstData::Load { ty, .. } => is_word(ty),
        InstData::Store { value, .. } => is_word(body.type_of(value)),
        InstData::Call { callee, .. } => reach == 0 && module.body(callee).is_some(),
        InstData::Elem { .. } | InstData::Phi { .. } | InstData::Select { .. } => reach == 0,
        _ => false,
    };
    keeps_to_row.then_some(reach)
}
