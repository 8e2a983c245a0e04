//! Integer sums that a loop carries: the values that are a header phi plus something.
//!
//! The sum may pass through branches and inner loops. If nothing in the loop looks at it, then its
//! terms can be added in any order, and the loop adds the same whatever the sum starts at.

use super::LoopModel;
use crate::ir::{BinaryOp, Function, Inst, InstData, Type, Value};
use rustc_hash::FxHashSet;

/// The most values followed for one sum.
const MAX_MEMBERS: usize = 256;

/// A header phi, with the values of its loop that add to it something that does not depend on them.
pub struct Accumulation {
    phi: Inst,
    members: FxHashSet<Value>,
    /// Whether anything else in the loop uses one of them.
    is_observed: bool,
}

impl Accumulation {
    /// The accumulation of an `i32` phi of the header of `model`.
    pub fn new(function: &Function, model: &LoopModel, phi: Inst) -> Option<Accumulation> {
        (function.type_of(function.result(phi)?) == Type::I32).then_some(())?;
        Accumulation::by(function, model, phi, BinaryOp::Add, |_| false)
    }

    fn by(
        function: &Function,
        model: &LoopModel,
        phi: Inst,
        operator: BinaryOp,
        is_cut: impl Fn(Inst) -> bool,
    ) -> Option<Accumulation> {
        let sum = function.result(phi)?;
        let users = |value| model.users(function, value).filter(move |&it| it != phi);
        let mut members = FxHashSet::from_iter([sum]);
        let mut found = vec![sum];
        let mut next = 0;
        while let Some(&value) = found.get(next).filter(|_| found.len() <= MAX_MEMBERS) {
            let passes_on = |&user: &Inst| match function.data(user) {
                _ if is_cut(user) => true,
                &InstData::Binary { op, .. } => {
                    op == operator || (op, operator) == (BinaryOp::Sub, BinaryOp::Add)
                }
                data => matches!(data, InstData::Phi { .. } | InstData::Select { .. }),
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
                    [false, true] => op == operator,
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
    pub fn blind(function: &Function, model: &LoopModel, phi: Inst) -> Option<Accumulation> {
        let next = model.next(function, phi);
        Accumulation::new(function, model, phi).filter(|it| !it.is_observed && it.contains(next))
    }

    /// The like of [`blind`](Self::blind) for an integer of any width, with `operator` in place of addition.
    /// That must be associative and commutative. It also passes through what `is_cut` accepts, which must
    /// keep the low bits of its first operand.
    pub fn blind_by(
        function: &Function,
        model: &LoopModel,
        phi: Inst,
        operator: BinaryOp,
        is_cut: impl Fn(Inst) -> bool,
    ) -> Option<Accumulation> {
        let next = model.next(function, phi);
        Accumulation::by(function, model, phi, operator, is_cut)
            .filter(|it| !it.is_observed && it.contains(next))
    }

    /// Whether `value` is the phi plus something.
    pub fn contains(&self, value: Value) -> bool {
        self.members.contains(&value)
    }

    /// The values that it [contains](Self::contains), in no particular order.
    pub fn members(&self) -> impl Iterator<Item = Value> {
        self.members.iter().copied()
    }

    /// What is added, and the conditions that choose what is.
    pub fn terms(&self, function: &Function) -> impl Iterator<Item = Value> {
        let insts = self.members.iter().filter_map(|&it| function.def_inst(it));
        let operands = insts
            .filter(|&it| it != self.phi)
            .flat_map(|it| function.data(it).operands());
        operands.filter(|&it| !self.contains(it))
    }
}
