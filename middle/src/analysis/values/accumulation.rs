//! Integer sums that a loop carries: the values that are a header phi plus something.
//!
//! The sum may pass through branches and inner loops. If nothing in the loop looks at it, then its
//! terms can be added in any order, and the loop adds the same whatever the sum starts at.

use crate::analysis::{Loop, Loops};
use crate::ir::{BinaryOp, Block, Function, Inst, InstData, Type, Value};
use rustc_hash::FxHashSet;

/// The most values followed for one sum.
const MAX_MEMBERS: usize = 256;

/// A header phi, with the values of its loop that add to it something that does not depend on them.
pub(crate) struct Accumulation {
    phi: Inst,
    members: FxHashSet<Value>,
    /// Whether anything else in the loop uses one of them.
    is_observed: bool,
}

impl Accumulation {
    pub(crate) fn new(
        function: &Function,
        loops: &Loops<Block>,
        id: Loop,
        phi: Inst,
    ) -> Option<Accumulation> {
        let sum = function
            .result(phi)
            .filter(|&it| function.type_of(it) == Type::I32)?;
        let users = |value| {
            function
                .users(value)
                .filter(move |&it| it != phi && loops.contains(id, function.block_of(it)))
        };
        let mut members = FxHashSet::from_iter([sum]);
        let mut found = vec![sum];
        let mut next = 0;
        while let Some(&value) = found.get(next).filter(|_| found.len() <= MAX_MEMBERS) {
            let passes_on = |&user: &Inst| {
                matches!(
                    function.data(user),
                    InstData::Phi { .. }
                        | InstData::Select { .. }
                        | InstData::Binary {
                            op: BinaryOp::Add | BinaryOp::Sub,
                            ..
                        }
                )
            };
            let results = users(value)
                .filter(passes_on)
                .filter_map(|user| function.result(user));
            found.extend(results.filter(|&it| members.insert(it)));
            next += 1;
        }
        let adds = |&value: &Value| match function.def_data(value) {
            Some(&InstData::Binary { op, lhs, rhs }) => {
                match [lhs, rhs].map(|it| members.contains(&it)) {
                    [true, false] => true,
                    [false, true] => op == BinaryOp::Add,
                    _ => false,
                }
            }
            Some(&InstData::Select {
                if_true, if_false, ..
            }) => members.contains(&if_true) && members.contains(&if_false),
            data => data.is_some_and(|it| it.operands().all(|input| members.contains(&input))),
        };
        if next < found.len() || !found[1..].iter().all(adds) {
            return None;
        }
        let is_member = |user| {
            function
                .result(user)
                .is_some_and(|it| members.contains(&it))
        };
        let is_observed = !found.iter().all(|&it| users(it).all(is_member));
        Some(Accumulation {
            phi,
            members,
            is_observed,
        })
    }

    /// The accumulation of `phi`, if its loop does nothing with it but add to it.
    pub(crate) fn blind(
        function: &Function,
        loops: &Loops<Block>,
        id: Loop,
        phi: Inst,
    ) -> Option<Accumulation> {
        let next = function.phi_input(phi, loops.latch(function, id)?);
        Accumulation::new(function, loops, id, phi)
            .filter(|it| !it.is_observed && it.contains(next))
    }

    pub(crate) fn contains(&self, value: Value) -> bool {
        self.members.contains(&value)
    }

    /// What is added, and the conditions that choose what is.
    pub(crate) fn terms(&self, function: &Function) -> impl Iterator<Item = Value> {
        let insts = self
            .members
            .iter()
            .filter_map(|&it| function.def_inst(it))
            .filter(|&it| it != self.phi);
        insts
            .flat_map(|it| function.data(it).operands())
            .filter(|&it| !self.contains(it))
    }
}
