//! The values that a loop may carry from one iteration to the next and still be vectorised.

use super::lanes::chosen_extreme;
use crate::analysis::{Accumulation, CountedLoop, Nests, Polynomial, choice};
use crate::ir::{
    BinaryOp, Constant, Function, Inst, InstData, Reduction, Type, UnaryOp, Value, eval,
};

pub(super) enum Carried {
    /// Each iteration adds this invariant.
    Induction(Polynomial),
    /// A sum of integers, or the like for a bitwise operator. Each lane has its own, and they are joined at the end.
    Total(Reduction, Option<Wrap>),
    /// The same for a product, which no one instruction joins.
    Product(Option<Wrap>),
    /// The least or the greatest of this value over all iterations.
    Extreme(Reduction, Value),
    /// A float, to which only this instruction adds, or from which it subtracts.
    OrderedSum(Inst),
    /// Every iteration assigns it, and none reads it.
    Last,
    /// The same, if all assign one value that needs no lanes.
    Uniform,
    /// Some iterations assign it, and none reads it.
    Latest {
        /// The phi, and the phis and selects that may pass it on.
        members: Vec<Value>,
        /// What is assigned, if that is always one value.
        assigned: Option<Value>,
    },
}

/// A total that is cut to 8 or 16 bits and extended again after each step. It is enough to do that after the last.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Wrap {
    pub(super) narrow: Type,
    pub(super) extension: UnaryOp,
}

impl Wrap {
    /// The one that gives `value`.
    fn of(function: &Function, value: Value) -> Option<Wrap> {
        let (narrow, extension) = match *function.def_data(value)? {
            InstData::Unary {
                op: op @ (UnaryOp::ZExt | UnaryOp::SExt),
                operand,
                ..
            } => (function.type_of(operand), op),
            InstData::Binary {
                op: BinaryOp::And,
                rhs,
                ..
            } => match function.as_integer(rhs)? {
                0xff => (Type::I8, UnaryOp::ZExt),
                0xffff => (Type::I16, UnaryOp::ZExt),
                _ => return None,
            },
            _ => return None,
        };
        narrow.is_narrow().then_some(Wrap { narrow, extension })
    }

    fn keeps(self, number: Constant) -> bool {
        eval::unary(
            self.extension,
            number.ty(),
            Constant::new(self.narrow, number.signed()),
        ) == number
    }
}

/// One phi of a loop's header.
struct Variable<'a> {
    function: &'a Function,
    nests: &'a Nests,
    counted: &'a CountedLoop,
    phi: Inst,
    value: Value,
    next: Value,
}

impl Carried {
    pub(super) fn of(
        function: &Function,
        nests: &Nests,
        counted: &CountedLoop,
        phi: Inst,
    ) -> Option<Carried> {
        let (value, next) = (function.result(phi)?, counted.next(function, phi));
        let it = Variable {
            function,
            nests,
            counted,
            phi,
            value,
            next,
        };
        (it.induction()
            .or_else(|| it.total())
            .or_else(|| it.overwritten()))
        .or_else(|| it.ordered_sum())
        .or_else(|| it.extreme())
    }

    /// Whether it is kept in lanes, which must be folded into one number.
    pub(super) fn is_folded(&self) -> bool {
        !matches!(
            self,
            Carried::Induction(_) | Carried::OrderedSum(_) | Carried::Uniform
        )
    }

    /// Whether it depends on the lanes being in the order of the iterations.
    pub(super) fn needs_order(&self) -> bool {
        matches!(
            self,
            Carried::OrderedSum(_) | Carried::Last | Carried::Latest { .. }
        )
    }
}

impl Variable<'_> {
    fn users(&self, value: Value) -> Vec<Inst> {
        self.counted.users(self.function, value).collect()
    }

    fn is_outside_inner_loops(&self, inst: Inst) -> bool {
        self.nests.loops.innermost(self.function.block_of(inst)) == Some(self.counted.id)
    }

    /// Whether `inst` is a select or a phi that runs at most once in an iteration.
    fn is_merge(&self, inst: Inst) -> bool {
        matches!(
            self.function.data(inst),
            InstData::Phi { .. } | InstData::Select { .. }
        ) && self.function.block_of(inst) != self.counted.header
            && self.is_outside_inner_loops(inst)
    }

    fn induction(&self) -> Option<Carried> {
        matches!(self.function.type_of(self.value), Type::I32 | Type::I64).then_some(())?;
        let added = Polynomial::of(self.function, self.next) - &Polynomial::atom(self.value);
        let is_steady = added.atoms().all(|it| {
            self.counted.is_invariant(self.function, it) && self.function.type_of(it) != Type::Ptr
        });
        is_steady.then_some(Carried::Induction(added))
    }

    fn total(&self) -> Option<Carried> {
        matches!(self.function.type_of(self.value), Type::I32 | Type::I64).then_some(())?;
        let total = |it: Reduction| Some(Carried::Total(it, self.accumulates(it.operator()?)?));
        let reductions = [
            Reduction::And,
            Reduction::Sum,
            Reduction::Or,
            Reduction::Xor,
        ];
        (reductions.into_iter().find_map(total))
            .or_else(|| self.accumulates(BinaryOp::Mul).map(Carried::Product))
    }

    /// Whether the loop only joins terms to it by `operator`, and if so how it wraps.
    fn accumulates(&self, operator: BinaryOp) -> Option<Option<Wrap>> {
        let (function, counted) = (self.function, self.counted);
        if Accumulation::blind_by(function, counted, self.phi, operator, |_| false).is_some() {
            return Some(None);
        }
        let is_cut = |inst| match *function.data(inst) {
            InstData::Unary {
                op: UnaryOp::Trunc,
                to,
                ..
            } => to.is_narrow(),
            _ => function
                .result(inst)
                .is_some_and(|it| Wrap::of(function, it).is_some()),
        };
        let total = Accumulation::blind_by(function, counted, self.phi, operator, is_cut)?;
        let mut wraps = total.members().filter_map(|it| Wrap::of(function, it));
        let wrap = wraps.next().filter(|&first| wraps.all(|it| it == first))?;
        // No term may be joined after the last cut, and a start that is never cut must not need it.
        let (mut last_values, mut at) = (vec![self.next], 0);
        while let Some(&value) = last_values.get(at) {
            let inst = function.def_inst(value)?;
            if value == self.value {
                function
                    .as_constant(counted.initial(function, self.phi))
                    .filter(|&it| wrap.keeps(it))?;
            } else if Wrap::of(function, value).is_none() {
                self.is_merge(inst).then_some(())?;
                let inputs = function.data(inst).operands();
                let new = Vec::from_iter(
                    inputs.filter(|it| total.contains(*it) && !last_values.contains(it)),
                );
                last_values.extend(new);
            }
            at += 1;
        }
        let is_cut_further = |it| function.type_of(it).bits() < wrap.narrow.bits();
        (!total.members().any(is_cut_further)).then_some(Some(wrap))
    }

    fn overwritten(&self) -> Option<Carried> {
        if self.users(self.value).is_empty() {
            return Some(Carried::Last);
        }
        let (mut members, mut inputs, mut at) = (vec![self.value], Vec::new(), 0);
        while let Some(&member) = members.get(at) {
            for user in self.users(member).into_iter().filter(|&it| it != self.phi) {
                let result = self.function.result(user).filter(|_| self.is_merge(user))?;
                if !members.contains(&result) {
                    members.push(result);
                    inputs.extend(self.function.data(user).operands());
                }
            }
            at += 1;
        }
        inputs.retain(|it| self.function.type_of(*it) != Type::I1 && !members.contains(it));
        let assigned = inputs
            .first()
            .copied()
            .filter(|first| inputs.iter().all(|it| it == first));
        members
            .contains(&self.next)
            .then_some(Carried::Latest { members, assigned })
    }

    /// The instruction that gives the next value and nothing else, and the only other one that uses this one.
    fn update(&self) -> Option<(Inst, Inst)> {
        let last = self.function.def_inst(self.next)?;
        (self.users(self.next) == [self.phi] && self.is_outside_inner_loops(last)).then_some(())?;
        let mut others = self.users(self.value);
        others.retain(|&it| it != last || !self.is_merge(it));
        let [user] = others[..] else { return None };
        Some((last, user))
    }

    fn ordered_sum(&self) -> Option<Carried> {
        let (function, (last, user)) = (self.function, self.update()?);
        match *function.data(user) {
            InstData::Binary {
                op: BinaryOp::FAdd, ..
            } => {}
            InstData::Binary {
                op: BinaryOp::FSub,
                lhs,
                ..
            } if lhs == self.value => {}
            _ => return None,
        }
        let (sum, block) = (function.result(user)?, function.block_of(user));
        let is_merged = || {
            function.data(last).is_phi()
                && self.is_merge(last)
                && self.is_outside_inner_loops(user)
                && self.users(sum) == [last]
                && function.successors(block) == [function.block_of(last)]
                && (function.phi_inputs(last))
                    .all(|(from, it)| it == if from == block { sum } else { self.value })
        };
        (user == last || is_merged()).then_some(Carried::OrderedSum(user))
    }

    fn extreme(&self) -> Option<Carried> {
        let (function, (merge, test)) = (self.function, self.update()?);
        let (condition, mut chosen) = choice(function, merge).filter(|_| self.is_merge(merge))?;
        let InstData::Compare {
            predicate,
            lhs,
            rhs,
        } = *function.data(test)
        else {
            return None;
        };
        (Some(condition) == function.result(test) && self.users(condition).len() == 1)
            .then_some(())?;
        let reduction = chosen_extreme(predicate, [lhs, rhs], chosen)?;
        // A comparison with a NaN fails, and must then keep the old value.
        if chosen[0] == self.value && !reduction.is_float() {
            chosen.reverse();
        }
        (chosen[1] == self.value).then_some(Carried::Extreme(reduction, chosen[0]))
    }
}
