//! Two loops with nothing between them that matters, whose iterations can therefore be reordered.

use super::edit::straight_path;
use super::overlap::OverlapTest;
use super::planner::Refusal;
use crate::analysis::{Accumulation, CountedLoop, Dependences, Level, Loop, Nests};
use crate::ir::{Block, Builder, Function, Inst, InstData, Value};

pub(super) struct PerfectNest {
    pub(super) outer: CountedLoop,
    pub(super) inner: CountedLoop,
    /// What the outer loop computes before it enters the inner one.
    prelude: Vec<Inst>,

    /// The earliest preheader in which the limits of both loops are known.
    limits_known: Block,
}

impl PerfectNest {
    /// The nest of `outer`, if only arithmetic and loads stand between the two loops.
    pub(super) fn at(
        function: &Function,
        nests: &Nests,
        outer: &CountedLoop,
    ) -> Option<PerfectNest> {
        let inner = nests.rectangular_child(function, outer)?;
        let prelude = straight_path(function, outer.body, inner.preheader)?;
        let postlude = straight_path(function, inner.exit, outer.latch)?;
        let increment = function.def_inst(outer.next(function, outer.phi));
        let can_sink = |&inst: &Inst| {
            function.data(inst).is_pure() || matches!(function.data(inst), InstData::Load { .. })
        };
        (prelude.iter().all(can_sink) && postlude.iter().all(|&it| Some(it) == increment))
            .then_some(())?;
        let knows_limits = |&id: &Loop| {
            [outer.start, outer.bound, inner.bound].iter().all(|&it| {
                function
                    .def_block(it)
                    .is_none_or(|home| !nests.loops.contains(id, home))
            })
        };
        let outermost = nests
            .loops
            .around(outer.header)
            .take_while(knows_limits)
            .last()?;
        Some(PerfectNest {
            outer: outer.clone(),
            inner: inner.clone(),
            prelude,

            limits_known: nests.loops.preheader(function, outermost)?,
        })
    }

    /// A bound for the inner loop with which it ends even where the outer one would not have run it.
    pub(super) fn emit_safe_bound(&self, function: &mut Function) -> Value {
        let (outer, inner) = (&self.outer, &self.inner);
        let is_small = function
            .as_integer(inner.bound)
            .is_some_and(|it| i32::try_from(it + inner.step).is_ok());
        if is_small || (inner.is_strict() && inner.step.abs() == 1) {
            return inner.bound;
        }
        let mut builder = Builder::at_end(function, self.limits_known);
        let runs = builder
            .at(outer.span)
            .compare(outer.predicate, outer.start, outer.bound);
        let at_once = builder.constant(if inner.step > 0 { i32::MIN } else { i32::MAX });
        builder.select(runs, inner.bound, at_once)
    }

    /// Checks that a later iteration of the outer loop may run before a later one of the inner.
    pub(super) fn check_reordering(
        &self,
        dependences: &Dependences<'_>,
    ) -> Result<OverlapTest, Refusal> {
        let function = dependences.scope.function;
        let (outer, inner) = (&self.outer, &self.inner);
        let sums: Option<Vec<Accumulation>> = outer
            .carried(function)
            .map(|(phi, _)| Accumulation::blind(function, outer, phi))
            .collect();
        let is_summed = |value| sums.iter().flatten().any(|sum| sum.contains(value));
        let in_prelude = self
            .prelude
            .iter()
            .filter_map(|&it| function.result(it))
            .any(is_summed);
        // Only the terms of an integer sum may be taken in another order.
        if sums.is_none() || in_prelude || !inner.carried(function).all(|(_, it)| is_summed(it)) {
            return Err("it carries a value that is no integer sum".into());
        }
        if !outer.later_uses(function, outer.counter).is_empty() {
            return Err("its counter is used afterwards".into());
        }
        // A load of the prelude will be repeated in every inner iteration.
        let mut early_loads = dependences
            .accesses
            .iter()
            .filter(|it| self.prelude.contains(&it.inst));
        if let Some(load) = early_loads.find(|it| dependences.may_change(it)) {
            return Err(Refusal::conflict(function, (load, load)));
        }
        let levels = [Level::later(outer.counter), Level::earlier(inner.counter)];
        let mut test = OverlapTest::default();
        test.rule_out(dependences, &levels, |_, _| true)?;
        Ok(test)
    }

    /// Moves the prelude into the inner loop, so that only the two tests use the counters outside it.
    pub(super) fn sink_prelude(&self, function: &mut Function) {
        let position = function.after_phis(self.inner.body);
        self.prelude
            .iter()
            .for_each(|&inst| function.move_inst(inst, position));
    }
}
