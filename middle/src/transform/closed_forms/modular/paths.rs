//! Follows every path through one round of a loop, or one call, computing [`Residue`]s.
//!
//! A comparison that the bounds do not decide splits the path in two, and each learns its outcome.
//! Arithmetic is worked out when it is asked for, so it profits from all that its path has learnt.

use super::residue::{Modulus, Residue};
use crate::ir::{BinaryOp, Block, Function, Inst, InstData, Type, Value};
use rustc_hash::FxHashMap;

/// The most instructions visited in one proof, over all its paths.
const BUDGET: u32 = 600;
/// The deepest expression that is worked out.
const MAX_DEPTH: u32 = 8;

/// What is known on one path.
#[derive(Clone)]
pub(super) struct Path<'f> {
    function: &'f Function,
    modulus: Modulus,
    known: FxHashMap<Value, Residue>,
}

/// A claim to be checked on every path.
pub(super) trait Claim {
    /// Whether the claim holds if the path ends by going from `from` to `to`; nothing if it goes on.
    fn at_edge(&mut self, path: &Path<'_>, from: Block, to: Block) -> Option<bool>;

    /// Whether it holds if the path returns `value`.
    fn at_return(&mut self, _path: &Path<'_>, _value: Value) -> bool {
        false
    }

    /// The result of a call, if the claim may be assumed of it.
    fn of_call(&mut self, _path: &Path<'_>, _call: Inst) -> Option<Residue> {
        None
    }
}

impl<'f> Path<'f> {
    pub(super) fn new(
        function: &'f Function,
        modulus: Modulus,
        known: impl IntoIterator<Item = (Value, Residue)>,
    ) -> Path<'f> {
        let mut known: FxHashMap<Value, Residue> = known.into_iter().collect();
        if let Modulus::Variable(value) = modulus {
            known.insert(value, Residue::modulus(modulus));
        }
        Path {
            function,
            modulus,
            known,
        }
    }

    /// Whether `claim` holds on every path from the start of `block`, whose phis are given.
    pub(super) fn proves(self, claim: &mut dyn Claim, block: Block) -> bool {
        let mut budget = BUDGET;
        let first = self.function.first_inst(block);
        first.is_some_and(|inst| self.follow(claim, inst, &mut budget).is_some())
    }

    pub(super) fn value(&self, value: Value) -> Option<Residue> {
        self.work_out(value, MAX_DEPTH)
    }

    fn work_out(&self, value: Value, depth: u32) -> Option<Residue> {
        if let Some(number) = self.function.as_integer(value) {
            return Residue::constant(number, self.modulus);
        }
        if let Some(known) = self.known.get(&value) {
            return Some(known.clone());
        }
        let &InstData::Binary { op, lhs, rhs } = self
            .function
            .def_data(value)
            .filter(|_| depth > 0 && self.function.type_of(value) == Type::I32)?
        else {
            return None;
        };
        let (left, right) = (self.work_out(lhs, depth - 1)?, || {
            self.work_out(rhs, depth - 1)
        });
        match (op, self.function.as_integer(rhs)) {
            (BinaryOp::Add, _) => left.plus(&right()?),
            (BinaryOp::Sub, _) => left.plus(&right()?.times(-1)?),
            (BinaryOp::Mul, _) => match (left.as_constant(), right()?) {
                (Some(factor), right) => right.times(factor),
                (None, right) => left.times(right.as_constant()?),
            },
            (BinaryOp::SDiv, Some(2)) | (BinaryOp::AShr, Some(1)) => Some(left.halved()?.0),
            (BinaryOp::SRem, Some(2)) => Residue::constant(left.halved()?.1, self.modulus),
            (BinaryOp::And, Some(mask)) if mask & i64::from(i32::MAX) == 1 => {
                Residue::constant(left.halved()?.1, self.modulus)
            }
            (BinaryOp::SRem, _) if Modulus::of(self.function, rhs) == self.modulus => {
                left.remainder(self.modulus)
            }
            _ => None,
        }
    }

    /// This path with `condition` at `outcome`, unless that cannot be.
    fn assuming(&self, condition: Value, outcome: bool) -> Option<Path<'f>> {
        let mut path = self.clone();
        if let Some(&InstData::Compare {
            predicate,
            lhs,
            rhs,
        }) = self.function.def_data(condition)
            && let Some(predicate) = if outcome {
                Some(predicate)
            } else {
                predicate.negated()
            }
            && let Some((left, right)) = self.value(lhs).zip(self.value(rhs))
        {
            left.may_be(predicate, &right).then_some(())?;
            let (subject, learnt) = match self.modulus == Modulus::Variable(lhs) {
                true => (rhs, right.given(predicate.swapped(), &left)),
                false => (lhs, left.given(predicate, &right)),
            };
            path.known.insert(subject, learnt);
        }
        Some(path)
    }

    fn bind(&mut self, value: Option<Value>, residue: Option<Residue>) {
        self.known.extend(value.zip(residue));
    }

    /// Gives nothing if the claim fails on some path from `inst`.
    fn follow(mut self, claim: &mut dyn Claim, mut inst: Inst, budget: &mut u32) -> Option<()> {
        let function = self.function;
        loop {
            *budget = budget.checked_sub(1)?;
            match *function.data(inst) {
                InstData::Call { .. } => {
                    self.bind(function.result(inst), Some(claim.of_call(&self, inst)?))
                }
                InstData::Select {
                    condition,
                    if_true,
                    if_false,
                } => {
                    return [(true, if_true), (false, if_false)]
                        .into_iter()
                        .try_for_each(|(outcome, chosen)| {
                            self.assuming(condition, outcome)
                                .map_or(Some(()), |mut path| {
                                    path.bind(function.result(inst), path.value(chosen));
                                    path.follow(claim, function.next_inst(inst)?, budget)
                                })
                        });
                }
                InstData::Branch {
                    condition,
                    if_true,
                    if_false,
                    ..
                } => {
                    return [(true, if_true), (false, if_false)]
                        .into_iter()
                        .try_for_each(|(outcome, to)| {
                            self.assuming(condition, outcome).map_or(Some(()), |path| {
                                path.cross(claim, function.block_of(inst), to, budget)
                            })
                        });
                }
                InstData::Jump { target } => {
                    return self.cross(claim, function.block_of(inst), target, budget);
                }
                InstData::Return { value } => return claim.at_return(&self, value?).then_some(()),
                ref data if data.may_have_effect() => return None,
                _ => {}
            }
            inst = function.next_inst(inst)?;
        }
    }

    /// The code is acyclic up to where the claim ends it, so no value is bound twice.
    fn cross(
        mut self,
        claim: &mut dyn Claim,
        from: Block,
        to: Block,
        budget: &mut u32,
    ) -> Option<()> {
        if let Some(holds) = claim.at_edge(&self, from, to) {
            return holds.then_some(());
        }
        let function = self.function;
        for (phi, value) in function.phis(to) {
            self.bind(Some(value), self.value(function.phi_input(phi, from)));
        }
        self.follow(claim, function.first_inst(to)?, budget)
    }
}
