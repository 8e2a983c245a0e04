//! What must hold before a nest for its forms to be its values, and for its subscripts to be in range.
//!
//! An affine form is least and greatest at corners of the iterations. Steps and counts are tested to be
//! small, so the distance between those corners cannot wrap, and the form is within a range if both
//! are. What the ranges of the invariants prove is not tested.

use super::nest::{Confinement, Nest, is_address, is_symbol, range_of};
use crate::analysis::{Polynomial, Ranges};
use crate::ir::{BinaryOp, Block, Builder, Function, Predicate, Type, Value};
use crate::transform::support::expand;
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;

/// With at most 2³¹ iterations of each loop, this keeps the way through all of them under 2⁶².
const MAX_STEP: i64 = 1 << 27;

#[derive(Default)]
pub(super) struct Test {
    /// Fixed forms with no constant term, each with the range that it must be in.
    limits: Vec<(Polynomial, RangeInclusive<i64>)>,
    /// The least and the greatest of an address, which must compare as such.
    orders: Vec<(Predicate, [Polynomial; 2])>,
}

impl Test {
    /// Requires that each loop of `nest` runs as often as its count says.
    pub(super) fn of_counts(function: &Function, nest: &mut Nest) -> Option<Test> {
        let mut test = Test::default();
        for at in 0..nest.levels.len() {
            let level = &nest.levels[at];
            let (counter, predicate, header) = (level.counter, level.predicate, level.model.header);
            let most = i64::from(i32::MAX) / level.stride;
            match &level.reach {
                Some(reach) => test.limit(reach, 0..=most * level.stride - 1)?,
                None => test.limit(&level.count, 1..=most)?,
            }
            if let (Predicate::Ne, Some(reach)) = (predicate, &level.reach) {
                test.limit(&(level.count.scaled(level.stride) - reach), 1..=1)?;
            }
            // The bound is then between the counter's first value and its last, and in their range.
            let bound = function
                .compare_branch(header)
                .map(|it| if it.lhs == counter { it.rhs } else { it.lhs })?;
            nest.form(function, bound, header)?;
            let form = nest.form(function, counter, header)?.widened();
            match function.type_of(counter) {
                _ if predicate == Predicate::Ne => {}
                Type::Ptr => {
                    root_of(function, &form)?;
                    let order = if predicate.is_signed() {
                        Predicate::Sle
                    } else {
                        Predicate::Ule
                    };
                    let ends = test.ends(function, nest, &form, header)?;
                    test.orders.push((order, ends));
                }
                ty => nest.confinements.push(Confinement {
                    form,
                    range: range_of(ty, predicate.is_signed()),
                    block: header,
                }),
            }
        }
        Some(test)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.limits.is_empty() && self.orders.is_empty()
    }

    pub(super) fn confine(
        &mut self,
        function: &Function,
        nest: &Nest,
        confinement: &Confinement,
    ) -> Option<()> {
        let ends = self.ends(function, nest, &confinement.form, confinement.block)?;
        ends.iter()
            .try_for_each(|it| self.limit(it, confinement.range.clone()))
    }

    /// The least and the greatest that `form` is in `block`.
    fn ends(
        &mut self,
        function: &Function,
        nest: &Nest,
        form: &Polynomial,
        block: Block,
    ) -> Option<[Polynomial; 2]> {
        let (mut first, mut travels) =
            (form.clone(), [Polynomial::default(), Polynomial::default()]);
        for level in &nest.levels {
            let step;
            (step, first) = first.divided_by(level.iteration);
            nest.is_fixed(function, &step).then_some(())?;
            let sign = step.leading_sign();
            self.limit(&step.scaled(sign), 0..=MAX_STEP)?;
            // A header runs once more than its body.
            let last = level.count.clone() - &i64::from(block != level.model.header).into();
            travels[usize::from(sign > 0)].add_scaled(&step.times(&last)?, 1);
        }
        nest.is_fixed(function, &first)
            .then(|| travels.map(|it| it + &first))
    }

    /// Requires that the fixed `form` is within `range`. Fails if it cannot be.
    fn limit(&mut self, form: &Polynomial, range: RangeInclusive<i64>) -> Option<()> {
        let [least, most] =
            [range.start(), range.end()].map(|it| it.checked_sub(form.constant_term()));
        let (least, most, form) = (least?, most?, form.without_constant());
        if form.as_constant().is_some() {
            return (least..=most).contains(&0).then_some(());
        }
        match self.limits.iter_mut().find(|it| it.0 == form) {
            Some((_, known)) => {
                *known = least.max(*known.start())..=most.min(*known.end());
                (!RangeInclusive::is_empty(known)).then_some(())
            }
            None => {
                self.limits.push((form, least..=most));
                Some(())
            }
        }
    }

    /// Drops the limits that follow from the ranges in `block`, and from the limits on single values.
    pub(super) fn simplify(&mut self, function: &Function, ranges: &Ranges, block: Block) {
        let mut tested: FxHashMap<Value, [i128; 2]> = FxHashMap::default();
        let only_atom = |form: &Polynomial| {
            form.atoms()
                .next()
                .filter(|&it| *form == Polynomial::atom(it))
        };
        self.limits.sort_by_key(|it| only_atom(&it.0).is_none());
        self.limits.retain(|(form, range)| {
            let of_atom = |atom| match tested.get(&atom) {
                Some(&known) => known,
                None if is_symbol(atom) => [1, i32::MAX.into()],
                None if is_address(function, atom) => [i64::MIN.into(), i64::MAX.into()],
                None => {
                    let range = ranges.at(function, atom, block);
                    [range.min().into(), range.max().into()]
                }
            };
            let (found, wanted) = (
                bounds(form, of_atom),
                [*range.start(), *range.end()].map(i128::from),
            );
            if let Some((atom, [least, most])) = only_atom(form).zip(found) {
                tested.insert(atom, [least.max(wanted[0]), most.min(wanted[1])]);
            }
            !found.is_some_and(|[least, most]| wanted[0] <= least && most <= wanted[1])
        });
    }

    /// Emits whether it passes, unless it is empty. `actual` puts values in the place of symbols.
    pub(super) fn emit(
        &self,
        builder: &mut Builder<'_>,
        actual: impl Fn(&Polynomial) -> Polynomial,
    ) -> Option<Value> {
        let mut conditions = Vec::new();
        for (form, range) in &self.limits {
            let number = expand(builder, &actual(form), Type::I64);
            let excess = builder.binary_with(BinaryOp::Sub, number, *range.start());
            let room = range.end().wrapping_sub(*range.start());
            conditions.push(builder.compare_with(Predicate::Ule, excess, room));
        }
        for (order, ends) in &self.orders {
            let [least, most] = ends
                .each_ref()
                .map(|it| expand(builder, &actual(it), Type::Ptr));
            conditions.push(builder.compare(*order, least, most));
        }
        builder.all(conditions)
    }
}

/// The one address that the form of an address is derived from.
pub(super) fn root_of(function: &Function, form: &Polynomial) -> Option<Value> {
    let mut addresses = form.atoms().filter(|&it| is_address(function, it));
    (addresses.next()).filter(|&it| addresses.next().is_none() && form.coefficient(it) == 1)
}

/// The least and the most that `form`, which has no constant term, can be in true integers.
fn bounds(form: &Polynomial, of_atom: impl Fn(Value) -> [i128; 2]) -> Option<[i128; 2]> {
    form.terms().try_fold([0i128; 2], |sum, (atoms, factor)| {
        let mut term = [i128::from(factor); 2];
        for [least, most] in atoms.iter().map(|&it| of_atom(it)) {
            let corners = [
                term[0].checked_mul(least)?,
                term[0].checked_mul(most)?,
                term[1].checked_mul(least)?,
                term[1].checked_mul(most)?,
            ];
            term = [corners.into_iter().min()?, corners.into_iter().max()?];
        }
        Some([sum[0].checked_add(term[0])?, sum[1].checked_add(term[1])?])
    })
}
