//! Integer sums that a loop carries: the values that are a header phi plus something.
//!
//! The sum may pass through branches and inner loops. If nothing in the loop looks at it, then its
//! terms can be added in any order, and the loop adds the same whatever the sum starts at.
//! The same holds with another [`Combiner`] in place of addition.

use super::LoopModel;
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, InstData, Predicate, Type, Value};
use rustc_hash::FxHashSet;

/// The most values followed for one sum.
const MAX_MEMBERS: usize = 256;

/// An associative way to take one more term into a running value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combiner {
    /// A sum, a product or a bit operation, of integers.
    Binary(BinaryOp),
    /// The term replaces the value if `term predicate value`. The predicate is strict, so the first of equal
    /// terms stays, as of two zeros, and no NaN is taken in.
    Extreme(Predicate),
}

impl Combiner {
    /// How the loop takes terms into `phi`, if it does nothing else with it.
    pub fn of(function: &Function, model: &LoopModel, phi: Inst) -> Option<Combiner> {
        use {BinaryOp::*, Predicate::*};
        let ty = function.type_of(function.result(phi)?);
        let binary = [Add, Mul, And, Or, Xor].map(Combiner::Binary);
        let candidates = match ty {
            Type::I32 | Type::I64 => {
                [&binary[..], &[Slt, Sgt, Ult, Ugt].map(Combiner::Extreme)].concat()
            }
            Type::F32 | Type::F64 => [FLt, FGt].map(Combiner::Extreme).into(),
            _ => return None,
        };
        candidates.into_iter().find(|&combiner| {
            Accumulation::by(function, model, phi, combiner, |_| false)
                .is_some_and(|it| it.is_blind(function, model))
        })
    }

    /// Emits `value` with `term` taken in.
    pub fn emit(self, builder: &mut Builder<'_>, value: Value, term: Value) -> Value {
        match self {
            Combiner::Binary(op) => builder.binary(op, value, term),
            Combiner::Extreme(predicate) => {
                let replaces = builder.compare(predicate, term, value);
                builder.select(replaces, term, value)
            }
        }
    }

    /// Whether an instruction with `op` can apply it.
    fn is_done_by(self, op: BinaryOp) -> bool {
        self == Combiner::Binary(if op == BinaryOp::Sub {
            BinaryOp::Add
        } else {
            op
        })
    }
}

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
        Accumulation::by(
            function,
            model,
            phi,
            Combiner::Binary(BinaryOp::Add),
            |_| false,
        )
    }

    fn by(
        function: &Function,
        model: &LoopModel,
        phi: Inst,
        combiner: Combiner,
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
                &InstData::Binary { op, .. } => combiner.is_done_by(op),
                data => matches!(data, InstData::Phi { .. } | InstData::Select { .. }),
            };
            let results = users(value)
                .filter(passes_on)
                .filter_map(|user| function.result(user));
            found.extend(results.filter(|&it| members.insert(it)));
            next += 1;
        }
        let test_of = |value| extreme_test(function, value, combiner, &members);
        let adds = |&value: &Value| match function.def_data(value) {
            _ if test_of(value).is_some() => true,
            Some(&InstData::Binary { op, lhs, rhs }) => {
                match [lhs, rhs].map(|it| members.contains(&it)) {
                    [true, false] => true,
                    [false, true] => op != BinaryOp::Sub,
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
        let tests: FxHashSet<Value> = found[1..].iter().filter_map(|&it| test_of(it)).collect();
        let is_member = |user| {
            function
                .result(user)
                .is_some_and(|it| members.contains(&it) || tests.contains(&it))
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
        Accumulation::new(function, model, phi).filter(|it| it.is_blind(function, model))
    }

    fn is_blind(&self, function: &Function, model: &LoopModel) -> bool {
        !self.is_observed && self.contains(model.next(function, self.phi))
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
        Accumulation::by(function, model, phi, Combiner::Binary(operator), is_cut)
            .filter(|it| it.is_blind(function, model))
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

/// The comparison, if `value` chooses as `combiner` does between one of `members` and a term, and that is
/// all that the comparison is for.
fn extreme_test(
    function: &Function,
    value: Value,
    combiner: Combiner,
    members: &FxHashSet<Value>,
) -> Option<Value> {
    let Combiner::Extreme(wanted) = combiner else {
        return None;
    };
    let (condition, chosen) = choice(function, function.def_inst(value)?)?;
    let (predicate, lhs, rhs) = function.as_compare(condition)?;
    // The first operand is chosen if this holds.
    let predicate = match chosen {
        _ if chosen == [lhs, rhs] => predicate,
        _ if chosen == [rhs, lhs] => predicate.swapped(),
        _ => return None,
    };
    let is_float = function.type_of(value).is_float();
    // Between equal integers there is nothing to choose, so neither strictness nor their order matters.
    let is_alike =
        |it: Predicate| it == wanted || (!is_float && Some(it.swapped()) == wanted.negated());
    let fits = match chosen.map(|it| members.contains(&it)) {
        [false, true] => is_alike(predicate),
        [true, false] => !is_float && is_alike(predicate),
        _ => false,
    };
    (fits && function.uses(condition).len() == 1).then_some(condition)
}

/// The condition and the two values of a select, or of the only phi after an `if` with empty sides.
pub fn choice(function: &Function, merge: Inst) -> Option<(Value, [Value; 2])> {
    if let InstData::Select {
        condition,
        if_true,
        if_false,
    } = *function.data(merge)
    {
        return Some((condition, [if_true, if_false]));
    }
    let join = function.block_of(merge);
    (function.data(merge).is_phi() && function.phis(join).count() == 1).then_some(())?;
    let is_empty =
        |side: Block| function.insts(side).count() == 1 && function.successors(side) == [join];
    let head_of = |side: Block| match *function.predecessors(side) {
        [head] if is_empty(side) => head,
        _ => side,
    };
    let &[first, second] = function.predecessors(join) else {
        return None;
    };
    let head = Some(head_of(first)).filter(|&it| it == head_of(second))?;
    let branch = function.branch(head)?;
    let input = |side: Block| function.phi_input(merge, if side == join { head } else { side });
    Some((
        branch.condition,
        [branch.if_true, branch.if_false].map(input),
    ))
}
