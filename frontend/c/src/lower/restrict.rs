//! Which `restrict` parameters the IR is told of (C17 6.7.3.1).
//!
//! C speaks of the addresses that come from a *variable*, and the IR of those that come from the value
//! that was passed. They are the same if the variable is only ever moved along from where it was.

use sysyc_middle::ir::{Function, InstData, Use, Value, ValueDef};

use super::Lowerer;
use crate::types::Qualifiers;

impl Lowerer<'_, '_> {
    /// States the fact for each parameter that keeps it. The body must be complete.
    pub(super) fn restrict_parameters(&mut self) {
        for &(_, id) in &self.source.parameters {
            let ty = self.program.locals[id].ty;
            if ty.has(Qualifiers::RESTRICT) && self.types.is_pointer(ty) {
                let home = self.home(id).address;
                let function = self.builder.function_mut();
                if let Some(position) = only_source(function, home) {
                    function.restrict(position);
                }
            }
        }
    }
}

/// The position of the parameter that all values of the variable at `home` are derived from.
fn only_source(function: &Function, home: Value) -> Option<usize> {
    let is_read =
        |data: &InstData| matches!(*data, InstData::Load { address, .. } if address == home);
    let mut source = None;
    for inst in function.uses(home).iter().copied().map(Use::inst) {
        match *function.data(inst) {
            InstData::Store { value, .. } if value != home => {
                let origin = function
                    .displacements(value)
                    .last()
                    .map_or(value, |it| it.base);
                match function.def(origin) {
                    ValueDef::Param(position) if source.is_none() => source = Some(position),
                    _ => function
                        .def_data(origin)
                        .is_some_and(is_read)
                        .then_some(())?,
                }
            }
            ref data => is_read(data).then_some(())?,
        }
    }
    source
}
