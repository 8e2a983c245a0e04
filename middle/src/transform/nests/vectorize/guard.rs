//! What must hold for a strip to keep the order of a loop's accesses, and the test of that before the loop.
//!
//! A strip does each access for all its iterations before the next. So an access overtakes those that follow
//! it in the body, of earlier iterations. That is harmless if the two never meet, or meet only further apart
//! than the strip is long. Where the test fails, or the loop is too short to gain, a scalar copy runs.

use super::carried::Carried;
use super::emit::iterations;
use super::shape::Shape;
use crate::Target;
use crate::analysis::{Access, CountedLoop, Level, Polynomial};
use crate::ir::{
    BinaryOp, Builder, Constant, Function, Inst, Predicate, Reduction, Type, UnaryOp, Value, eval,
};
use crate::transform::nests::edit::guard_with_copy;
use crate::transform::nests::overlap::OverlapTest;
use crate::transform::nests::planner::{Planner, Refusal};
use crate::transform::support::expand;

/// More tests than this would cost a short loop more than it gains.
const MAX_TESTS: usize = 8;

/// No vector has more lanes, so a longer limit need not be kept to.
const MAX_LANES: i64 = 1 << 16;

/// What keeps one pair of accesses in order.
#[derive(PartialEq)]
enum Separation {
    /// One is this many bytes ahead of the other, on a walk of `stride`. Both are taken modulo 2³², and
    /// a gap that is not positive is the largest.
    Gap { bytes: Polynomial, stride: i64 },
    /// They have one address, and this step must move it.
    Step(Polynomial),
}

#[derive(Default)]
pub(super) struct Guard {
    overlap: OverlapTest,
    separations: Vec<Separation>,
    /// The most lanes that the constant gaps allow.
    pub(super) limit: Option<i64>,
    /// Each phi of a float extreme with an unknown start, and the comparison of that with zero which must fail.
    starts: Vec<(Inst, Predicate)>,
    /// Whether one iteration may read what the one before wrote, for all that is known now.
    pub(super) may_depend: bool,
}

impl Guard {
    pub(super) fn new(planner: &mut Planner<'_, '_>, shape: &Shape) -> Result<Guard, Refusal> {
        let (function, nests, counted) = (planner.function, planner.nests, &shape.counted);
        let mut guard = Guard::default();
        guard.add_starts(function, shape)?;
        let tops = [counted];
        let dependences = planner.dependences(&tops)?;
        let emitted: Vec<Inst> = function.insts_in(&shape.blocks).collect();
        let place = |access: &Access| emitted.iter().position(|&it| it == access.inst);
        // An inner loop mixes its accesses.
        let is_overtaken = |first: &Access, second: &Access| {
            let home = nests.loops.innermost(first.block);
            let is_ordered_scatter =
                first.inst == second.inst && !shape.walks.contains_key(&first.inst);
            (home != Some(counted.id) && home == nests.loops.innermost(second.block))
                || (place(second) <= place(first) && !is_ordered_scatter)
        };
        let later = [Level::later(counted.counter)];
        let mut separated = Vec::new();
        for (first, second) in dependences.conflicts(&later, is_overtaken) {
            let separation = Separation::of(function, shape, first, second);
            guard.may_depend |= !matches!(&separation, Some(Separation::Gap { bytes, .. }) if bytes.as_constant().is_some());
            match separation {
                Some(Separation::Gap { bytes, stride })
                    if let Some(bytes) = bytes.as_constant() =>
                {
                    let lanes = (i64::from((bytes as u32).wrapping_sub(1)) + 1) / stride;
                    if lanes < 2 {
                        return Err(Refusal::conflict(function, (first, second)));
                    }
                    if lanes < MAX_LANES {
                        guard.limit = Some(lanes.min(guard.limit.unwrap_or(lanes)));
                    }
                }
                Some(known) if guard.separations.contains(&known) => {}
                Some(new) if guard.separations.len() < MAX_TESTS => guard.separations.push(new),
                _ => continue,
            }
            separated.push((first.inst, second.inst));
        }
        let is_left =
            |a: &Access, b: &Access| is_overtaken(a, b) && !separated.contains(&(a.inst, b.inst));
        guard.overlap.rule_out(&dependences, &later, is_left)?;
        Ok(guard)
    }

    /// Of two zeros the scalar loop keeps the first, which lanes cannot tell. But no zero replaces a start
    /// that is at zero or beyond.
    fn add_starts(&mut self, function: &Function, shape: &Shape) -> Result<(), Refusal> {
        for &(phi, _, ref carried) in &shape.carried {
            let short = match carried {
                Carried::Extreme(Reduction::FloatMax, _) => Predicate::FLt,
                Carried::Extreme(Reduction::FloatMin, _) => Predicate::FGt,
                _ => continue,
            };
            match function.as_constant(shape.counted.initial(function, phi)) {
                Some(start) if eval::compare(short, start, Constant::zero(start.ty())) => {
                    return Err("its float minimum or maximum may be a zero, whose sign depends on the order".into());
                }
                Some(_) => {}
                None => self.starts.push((phi, short)),
            }
        }
        Ok(())
    }

    /// About how many instructions the test takes.
    pub(super) fn size(&self) -> usize {
        4 * self.separations.len() + 2 * self.starts.len() + 12 * self.overlap.len()
    }

    /// Makes the loop run only if the test passes and a strip can have `least_lanes`. Gives the most that it may have.
    pub(super) fn emit(
        &self,
        function: &mut Function,
        target: &dyn Target,
        counted: &mut CountedLoop,
        least_lanes: i64,
    ) -> Option<Value> {
        let mut builder = Builder::at_end(function, counted.preheader);
        builder.at(counted.span);
        let mut conditions = self.overlap.emit(&mut builder, target);
        let mut limits: Vec<Value> = self
            .limit
            .map(|it| builder.constant(it))
            .into_iter()
            .collect();
        for separation in &self.separations {
            match separation {
                Separation::Gap { bytes, stride } => {
                    let before = expand(&mut builder, &(bytes.clone() - &1.into()), Type::I32);
                    let before = builder.unary(UnaryOp::ZExt, Type::I64, before);
                    let bytes = builder.binary_with(BinaryOp::Add, before, 1);
                    let lanes = builder.binary_with(BinaryOp::UDiv, bytes, *stride);
                    conditions.push(builder.compare_with(Predicate::Sge, lanes, least_lanes));
                    limits.push(lanes);
                }
                Separation::Step(step) => {
                    let step = expand(&mut builder, step, Type::I32);
                    conditions.push(builder.compare_with(Predicate::Ne, step, 0));
                }
            }
        }
        for &(phi, short) in &self.starts {
            let start = counted.initial(builder.function(), phi);
            let zero = builder.constant(Constant::zero(builder.function().type_of(start)));
            let (is_short, holds) = (builder.compare(short, start, zero), builder.constant(true));
            conditions.push(builder.binary(BinaryOp::Xor, is_short, holds));
        }
        if least_lanes > 1 && counted.iterations(builder.function()).is_none() {
            let count = iterations(&mut builder, counted, counted.start);
            conditions.push(builder.compare_with(Predicate::Sge, count, least_lanes));
        }
        let limit = limits.into_iter().reduce(|a, b| {
            let is_less = builder.compare(Predicate::Slt, a, b);
            builder.select(is_less, a, b)
        });
        if let Some(passes) = builder.all(conditions) {
            let after = (counted.exit, counted.span);
            counted.exit = guard_with_copy(function, counted, after, passes);
        }
        limit
    }
}

impl Separation {
    /// For `first` in one iteration and `second` in a later one, if they walk alike through one object.
    fn of(
        function: &Function,
        shape: &Shape,
        first: &Access,
        second: &Access,
    ) -> Option<Separation> {
        let counted = &shape.counted;
        let (a, b) = (
            shape.walks.get(&first.inst)?,
            shape.walks.get(&second.inst)?,
        );
        let roots = Polynomial::of(function, a.root) - &Polynomial::of(function, b.root);
        // Induction variables that do not cancel keep the distance that they start with.
        let gap = (roots + &a.first - &b.first).substitute(|atom| {
            Some(match shape.carried.iter().find(|it| it.1 == atom) {
                Some((phi, _, Carried::Induction(_))) => {
                    Polynomial::of(function, counted.initial(function, *phi))
                }
                _ => Polynomial::atom(atom),
            })
        })?;
        let is_fixed = |it: &Polynomial| {
            (it.atoms())
                .all(|it| counted.is_invariant(function, it) && function.type_of(it) != Type::Ptr)
        };
        let runs_once = |it: &Access| {
            !shape.repeated.contains(&it.block) && counted.is_invariant(function, it.root)
        };
        (a.step == b.step
            && is_fixed(&gap)
            && is_fixed(&a.step)
            && runs_once(first)
            && runs_once(second))
        .then_some(())?;
        let size = first.size.max(second.size);
        match a.step.as_constant().map(|it| i64::from(it as i32)) {
            Some(step) => (step.abs() >= i64::from(size)).then(|| Separation::Gap {
                bytes: gap.scaled(step.signum()),
                stride: step.abs(),
            }),
            // Every iteration makes both accesses, so the steps do not add up to 2³² within the object.
            None => (gap.as_constant() == Some(0) && a.step.trailing_zeros() >= size.ilog2())
                .then(|| Separation::Step(a.step.clone())),
        }
    }
}
