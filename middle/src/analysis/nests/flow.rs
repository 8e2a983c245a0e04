//! Which values of a loop depend on which.

use super::Nests;
use crate::analysis::Loop;
use crate::ir::{Function, Inst, Value};
use rustc_hash::FxHashSet;

impl Nests {
    /// `sources`, and all in the loop that is computed from them, in this round or a later one.
    pub(crate) fn computed_from(
        &self,
        function: &Function,
        id: Loop,
        sources: impl IntoIterator<Item = Value>,
    ) -> FxHashSet<Value> {
        let mut stack: Vec<Value> = sources.into_iter().collect();
        let mut found: FxHashSet<Value> = stack.iter().copied().collect();
        while let Some(value) = stack.pop() {
            let users = function
                .users(value)
                .filter(|&it| self.loops.contains(id, function.block_of(it)));
            stack.extend(
                users
                    .filter_map(|it| function.result(it))
                    .filter(|&it| found.insert(it)),
            );
        }
        found
    }

    /// All in the loop that the operands of `users` are computed from.
    pub(crate) fn needed_by(
        &self,
        function: &Function,
        id: Loop,
        users: impl IntoIterator<Item = Inst>,
    ) -> FxHashSet<Value> {
        let mut stack: Vec<Inst> = users.into_iter().collect();
        let mut found = FxHashSet::default();
        while let Some(inst) = stack.pop() {
            let operands = function.data(inst).operands();
            let new =
                operands.filter(|&it| !self.is_invariant(function, id, it) && found.insert(it));
            stack.extend(new.filter_map(|it| function.def_inst(it)));
        }
        found
    }
}
