//! The values that a loop may carry from one iteration to the next and still be vectorised.

use crate::analysis::{Accumulation, CountedLoop, Nests, Polynomial};
use crate::ir::{
    BinaryOp, Block, Branch, Function, Inst, InstData, Predicate, Reduction, Type, Value,
};

pub(super) enum Carried {
    /// Each iteration adds this invariant.
    Induction(Polynomial),
    /// Each lane sums from zero, and the lanes are added up at the end of the strip.
    Sum,
    /// The least or the greatest of this value over all iterations.
    Extreme(Reduction, Value),
    /// An `f32`, to which only this instruction adds, or from which it subtracts.
    OrderedSum(Inst),
}

impl Carried {
    pub(super) fn of(
        function: &Function,
        nests: &Nests,
        counted: &CountedLoop,
        phi: Inst,
    ) -> Option<Carried> {
        let (value, next) = (function.result(phi)?, counted.next(function, phi));
        let users = |value| Vec::from_iter(counted.users(function, value));
        if function.type_of(value) == Type::I32 {
            let added = Polynomial::of(function, next) - &Polynomial::atom(value);
            if added.atoms().all(|it| counted.is_invariant(function, it)) {
                return Some(Carried::Induction(added));
            }
            if Accumulation::blind(function, counted, phi).is_some() {
                return Some(Carried::Sum);
            }
        }
        let merge = function.def_inst(next).filter(|&it| {
            users(next) == [phi] && nests.loops.innermost(function.block_of(it)) == Some(counted.id)
        })?;
        let mut others = users(value);
        others.retain(|&it| {
            it != merge
                || !matches!(
                    function.data(it),
                    InstData::Phi { .. } | InstData::Select { .. }
                )
        });
        let [user] = others[..] else { return None };
        match *function.data(user) {
            InstData::Binary {
                op: op @ (BinaryOp::FAdd | BinaryOp::FSub),
                lhs,
                ..
            } if function.type_of(value) == Type::F32 && (op == BinaryOp::FAdd || lhs == value) => {
                let (sum, block) = (function.result(user)?, function.block_of(user));
                let is_merged = || {
                    function.data(merge).is_phi()
                        && function.block_of(merge) != counted.header
                        && nests.loops.innermost(block) == Some(counted.id)
                        && users(sum) == [merge]
                        && function.successors(block) == [function.block_of(merge)]
                        && function
                            .phi_inputs(merge)
                            .all(|(from, it)| it == if from == block { sum } else { value })
                };
                (user == merge || is_merged()).then_some(Carried::OrderedSum(user))
            }
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } if predicate.is_signed() && function.type_of(value) == Type::I32 => {
                let (condition, chosen) = choice(function, nests, merge)?;
                let is_lesser =
                    matches!(predicate, Predicate::Slt | Predicate::Sle) == (chosen == [lhs, rhs]);
                let is_extreme = Some(condition) == function.result(user)
                    && users(condition).len() == 1
                    && (chosen == [lhs, rhs] || chosen == [rhs, lhs]);
                is_extreme.then_some(Carried::Extreme(
                    if is_lesser {
                        Reduction::Min
                    } else {
                        Reduction::Max
                    },
                    if lhs == value { rhs } else { lhs },
                ))
            }
            _ => None,
        }
    }
}

/// The condition and the two values of a select, or of the only phi after an `if` with empty sides.
fn choice(function: &Function, nests: &Nests, merge: Inst) -> Option<(Value, [Value; 2])> {
    if let InstData::Select {
        condition,
        if_true,
        if_false,
    } = *function.data(merge)
    {
        return Some((condition, [if_true, if_false]));
    }
    let join = function.block_of(merge);
    let head = nests
        .tree
        .parent(join)
        .filter(|_| function.data(merge).is_phi() && function.phis(join).count() == 1)?;
    let Branch {
        condition,
        if_true,
        if_false,
        ..
    } = function.branch(head)?;
    let input = |side: Block| match side == join {
        true => Some(function.phi_input(merge, head)),
        false => (function.insts(side).count() == 1 && function.successors(side) == [join])
            .then(|| function.phi_input(merge, side)),
    };
    Some((condition, [input(if_true)?, input(if_false)?]))
}
