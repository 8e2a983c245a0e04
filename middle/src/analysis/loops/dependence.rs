//! Dependence analysis: can two accesses touch one byte, a given number of iterations apart?
//!
//! A question gives a range of distances for some loops, which covers both distance and direction
//! vectors. The accesses meet only if they agree in every dimension. In each, the difference of the
//! subscripts is bounded over all the iterations allowed (Banerjee), and must be able to be a multiple
//! of 2³², so the answer holds whether or not a subscript wraps.

use super::{Access, Scope};
use crate::analysis::{Aliasing, PointsTo, Polynomial};
use crate::ir::{Inst, Value};
use std::ops::RangeInclusive;

/// The most accesses in a nest, since every pair of them is compared.
const MAX_ACCESSES: usize = 64;
/// How far the rows of two flat subscripts may be apart, and how fast they may move.
const MAX_ROW_STEP: i64 = 2;
/// How much shorter than a row the loop over a flat row may be.
const MAX_ROW_MARGIN: i64 = 1024;

/// How many iterations of one loop the second access of a pair comes after the first.
#[derive(Clone, Debug)]
pub struct Level {
    /// The counter of the loop around the first access, and of that around the second.
    pub counters: [Value; 2],
    /// The iterations from the first to the second.
    pub distance: RangeInclusive<i64>,
}

impl Level {
    /// The second access is in an iteration that runs later, whichever way the counter goes.
    pub fn later(counter: Value) -> Level {
        Level {
            counters: [counter; 2],
            distance: 1..=u32::MAX.into(),
        }
    }

    /// The second access is in an earlier iteration.
    pub fn earlier(counter: Value) -> Level {
        Level {
            counters: [counter; 2],
            distance: -i64::from(u32::MAX)..=-1,
        }
    }
}

/// The accesses of a scope that does nothing but compute and access memory.
pub struct Dependences<'a> {
    /// Its loops.
    pub scope: Scope<'a>,
    aliasing: &'a Aliasing,
    /// Its loads, stores and clears.
    pub accesses: Vec<Access>,
}

impl<'a> Dependences<'a> {
    /// Fails with the instruction that makes the order of the iterations matter in some other way.
    pub fn new(scope: Scope<'a>, aliasing: &'a Aliasing) -> Result<Dependences<'a>, Inst> {
        let (mut accesses, mut calls, mut written) = (Vec::new(), Vec::new(), PointsTo::default());
        for top in scope.tops {
            for inst in top.insts(scope.function) {
                if let Some(access) = Access::new(scope, top.id, inst) {
                    written.extend(access.objects.iter().filter(|_| access.is_write));
                    accesses.push(access);
                } else if let Some(effects) = aliasing.effects(scope.function, inst) {
                    effects.is_removable().then_some(()).ok_or(inst)?;
                    calls.push((inst, effects));
                }
                if accesses.len() > MAX_ACCESSES || scope.function.data(inst).is_vector() {
                    return Err(inst);
                }
            }
        }
        // A call has no subscripts to compare, so it may read nothing that the scope writes.
        match calls
            .iter()
            .find(|it| aliasing.may_share(&it.1.reads, &written))
        {
            Some(&(call, _)) => Err(call),
            None => Ok(Dependences {
                scope,
                aliasing,
                accesses,
            }),
        }
    }

    /// The ordered pairs that `is_asked` accepts, at least one of them a write, that may touch one byte
    /// at `levels`. Each pair is tried in both orders, and each access with itself. A loop of the scope
    /// that has no level may be at any two iterations; the loops around the scope stand still. A pair
    /// with two roots is there only because nothing is known of how the roots lie.
    pub fn conflicts<'s>(
        &'s self,
        levels: &'s [Level],
        is_asked: impl Fn(&Access, &Access) -> bool + 's,
    ) -> impl Iterator<Item = (&'s Access, &'s Access)> {
        let pairs = self
            .accesses
            .iter()
            .flat_map(|a| self.accesses.iter().map(move |b| (a, b)));
        pairs.filter(move |&(a, b)| {
            (a.is_write || b.is_write) && is_asked(a, b) && self.may_meet(a, b, levels)
        })
    }

    /// Whether anything in the scope may write what `access` touches.
    pub fn may_change(&self, access: &Access) -> bool {
        self.accesses
            .iter()
            .any(|it| it.is_write && self.aliasing.may_share(&it.objects, &access.objects))
    }

    fn may_meet(&self, a: &Access, b: &Access, levels: &[Level]) -> bool {
        if a.root != b.root {
            return self.aliasing.may_share(&a.objects, &b.objects);
        }
        // A root that changes is another address in each iteration.
        let Some(dimensions) = dimensions([a, b]).filter(|_| self.scope.is_invariant(a.root))
        else {
            return true;
        };
        let may_agree = |indices: &[Polynomial; 2]| self.may_agree([a, b], indices, levels);
        dimensions
            .iter()
            .all(|indices| match self.rows_and_columns([a, b], indices) {
                Some(parts) => parts.iter().all(may_agree),
                None => may_agree(indices),
            })
    }

    fn may_agree(
        &self,
        accesses: [&Access; 2],
        indices: &[Polynomial; 2],
        levels: &[Level],
    ) -> bool {
        let [fixed_a, fixed_b] = indices
            .each_ref()
            .map(|it| it.part(|atom| self.scope.is_invariant(atom)));
        let Some(constant) = fixed_b.distance_from(&fixed_a) else {
            return true;
        };
        let mut moving = [indices[0].clone() - &fixed_a, indices[1].clone() - &fixed_b];
        // The bounds of the second subscript less the first, and a power of two that divides each term.
        let (mut least, mut most, mut zeros) = (i128::from(constant), i128::from(constant), 32);
        let mut add = |factor: i128, from: i64, to: i64| {
            let ends = [from, to].map(|it| factor * i128::from(it));
            (least, most) = (least + ends[0].min(ends[1]), most + ends[0].max(ends[1]));
            zeros = zeros.min(factor.trailing_zeros());
        };
        for Level { counters, distance } in levels {
            let [first, second] = [0, 1].map(|at| moving[at].coefficient(counters[at]));
            if let [Some(last_a), Some(last_b)] =
                [0, 1].map(|at| accesses[at].last_iteration(counters[at]))
                && first == second
            {
                add(
                    first.into(),
                    (*distance.start()).max(-last_a),
                    (*distance.end()).min(last_b),
                );
                (0..2)
                    .for_each(|at| moving[at].add_scaled(&Polynomial::atom(counters[at]), -first));
            }
        }
        for (at, sign) in [(0, -1), (1, 1)] {
            for (atoms, factor) in moving[at].terms() {
                match accesses[at]
                    .last_iteration(atoms[0])
                    .filter(|_| atoms.len() == 1)
                {
                    Some(last) => add(sign * i128::from(factor), 0, last),
                    None => return true,
                }
            }
        }
        constant.trailing_zeros() >= zeros && (least - 1) >> 32 != most >> 32
    }

    /// Takes two subscripts of the form `row * n + column` apart, so that rows and columns can be
    /// compared by themselves.
    ///
    /// That is wrong if two rows can give one product by wrapping. But each access walks along most
    /// of a row, so `n` is less than its array is long; and it moves only a row or two at a time
    /// without leaving the array, so from one iteration to the next the product cannot wrap. Nor can it
    /// from one access to the other, as they are only a row or two apart.
    fn rows_and_columns(
        &self,
        accesses: [&Access; 2],
        indices: &[Polynomial; 2],
    ) -> Option<[[Polynomial; 2]; 2]> {
        let width = indices[0].terms().find_map(|(atoms, _)| match *atoms {
            [a, b] if self.scope.is_invariant(a) != self.scope.is_invariant(b) => {
                Some(if self.scope.is_invariant(a) { a } else { b })
            }
            _ => None,
        })?;
        let [(row_a, column_a), (row_b, column_b)] =
            indices.each_ref().map(|it| it.divided_by(width));
        let walks = |access: &Access, row, column| {
            access.is_confined
                && (self.scope.nests).is_regular(self.scope.function, access.block, access.top)
                && moves_row_by_row(access, row)
                && self.fills_row(access, column, width) == Some(true)
        };
        let are_close = row_a.distance_from(&row_b)?.abs() <= MAX_ROW_STEP;
        (are_close
            && walks(accesses[0], &row_a, &column_a)
            && walks(accesses[1], &row_b, &column_b))
        .then_some([[row_a, row_b], [column_a, column_b]])
    }

    /// Whether `column` counts up through all of `0..width` but for a small margin, and no further.
    fn fills_row(&self, access: &Access, column: &Polynomial, width: Value) -> Option<bool> {
        let Scope {
            function, nests, ..
        } = self.scope;
        let iteration = column
            .atoms()
            .next()
            .filter(|&it| access.last_iteration(it).is_some())?;
        let along = nests
            .counted_by(function, iteration)
            .filter(|it| it.step == 1)?;
        let first = column.distance_from(&Polynomial::atom(iteration))?;
        let iterations =
            Polynomial::of(function, along.bound) - &Polynomial::of(function, along.start);
        let excess = first
            + iterations.distance_from(&Polynomial::atom(width))?
            + i64::from(!along.is_strict());
        Some((0..=MAX_ROW_MARGIN).contains(&first) && (-MAX_ROW_MARGIN..=0).contains(&excess))
    }
}

/// Whether `row` is a constant plus a small multiple of the iteration of one loop.
fn moves_row_by_row(access: &Access, row: &Polynomial) -> bool {
    let mut terms = row.terms();
    let is_slow = |(atoms, by): (&[Value], i64)| {
        matches!(*atoms, [iteration] if access.last_iteration(iteration).is_some())
            && by.abs() <= MAX_ROW_STEP
    };
    terms.next().is_some_and(is_slow) && terms.next().is_none()
}

/// The two subscripts of each stride, if different subscripts are sure to choose different bytes.
fn dimensions(accesses: [&Access; 2]) -> Option<Vec<[Polynomial; 2]>> {
    let mut strides: Vec<u32> = accesses
        .iter()
        .flat_map(|it| &it.subscripts)
        .map(|it| it.stride)
        .collect();
    strides.sort_unstable();
    strides.dedup();
    let of_stride = |stride| accesses.map(|it| it.subscripts.iter().find(|it| it.stride == stride));
    let stays_below = |pair: &[u32]| {
        let mut subscripts = accesses.iter().zip(of_stride(pair[0]));
        subscripts.all(|(access, subscript)| {
            subscript.is_none_or(|it| {
                (access.extent_of(it))
                    .is_some_and(|extent| u64::from(extent) * u64::from(pair[0]) <= pair[1].into())
            })
        })
    };
    // Elements nearer than an access is long would overlap.
    let size = accesses[0].size.max(accesses[1].size);
    (strides.iter().all(|&it| it >= size) && strides.windows(2).all(stays_below)).then(|| {
        let indices =
            |&stride| of_stride(stride).map(|it| it.map(|it| it.index.clone()).unwrap_or_default());
        strides.iter().map(indices).collect()
    })
}
