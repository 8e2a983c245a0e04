//! A test, before a nest, that arrays which may be one do not in fact overlap, and nor do the rows of one.
//!
//! The part of an array that an access can reach follows from the first and last value of its
//! widest subscript, computed in 64 bits. Where the parts meet, or a subscript might wrap, an
//! untouched copy of the nest runs.

use super::edit::guard_with_copy;
use super::planner::Refusal;
use crate::Target;
use crate::analysis::{Access, CountedLoop, Dependences, Level, Polynomial};
use crate::ir::{BinaryOp, Builder, Function, Predicate, Type, UnaryOp, Value};
use crate::transform::support::has_narrow_addresses;
use crate::transform::support::{expand_widened, widened};

/// More comparisons than this would cost a short nest more than it gains.
const MAX_PAIRS: usize = 8;
/// Keeps the sum of the products of a factor and a number of iterations far from 64 bits.
const MAX_FACTOR: i64 = 1 << 24;
/// Accesses that are up to this many elements apart are tested as one.
const MAX_WIDTH: i64 = 16;

/// The `width` elements of `root` from `first + factor * iteration + ...`, for each loop that moves them.
#[derive(Clone)]
struct Reach {
    root: Value,
    stride: u32,
    first: Polynomial,
    width: i64,
    moves: Vec<(CountedLoop, Polynomial)>,
}

/// What must be apart; there may be nothing.
#[derive(Default)]
pub(super) struct OverlapTest {
    pairs: Vec<[Reach; 2]>,
    /// Those of the form `row * n + column`, whose columns must not run into the next row.
    matrices: Vec<Reach>,
}

impl OverlapTest {
    /// Adds what leaves none of the [conflicts](Dependences::conflicts) at `levels`, or fails if no
    /// test can. No level may allow a distance of zero.
    pub(super) fn rule_out(
        &mut self,
        dependences: &Dependences<'_>,
        levels: &[Level],
        is_asked: impl Fn(&Access, &Access) -> bool,
    ) -> Result<(), Refusal> {
        for (a, b) in dependences.conflicts(levels, is_asked) {
            let reaches = Reach::of(dependences, a).zip(Reach::of(dependences, b));
            match reaches.filter(|_| self.pairs.len() + self.matrices.len() < MAX_PAIRS) {
                Some((first, second)) if a.root != b.root => self.add_pair(first, second),
                // Each row and column then has an element of its own, and the two differ in one of those.
                Some((reach, _))
                    if a.subscripts == b.subscripts
                        && reach.may_be_matrix(dependences.scope.function)
                        && levels.iter().any(|it| reach.is_moved_by(it)) =>
                {
                    if self
                        .matrices
                        .iter()
                        .all(|it| it.distance_to(&reach) != Some(0))
                    {
                        self.matrices.push(reach);
                    }
                }
                _ => return Err(Refusal::conflict(dependences.scope.function, (a, b))),
            }
        }
        Ok(())
    }

    fn add_pair(&mut self, first: Reach, second: Reach) {
        for pair in &mut self.pairs {
            for [a, b] in [[&first, &second], [&second, &first]] {
                if let Some(joined) = pair[0].joined(a).zip(pair[1].joined(b)) {
                    *pair = joined.into();
                    return;
                }
            }
        }
        self.pairs.push([first, second]);
    }

    /// Makes `nest` run only if the test passes. That may give it a new preheader.
    pub(super) fn guard(
        &self,
        function: &mut Function,
        target: &dyn Target,
        nest: &mut CountedLoop,
    ) {
        let mut builder = Builder::at_end(function, nest.preheader);
        builder.at(nest.span);
        let conditions = self.emit(&mut builder, target);
        if let Some(apart) = builder.all(conditions) {
            let after = (nest.exit, nest.span);
            nest.exit = guard_with_copy(function, nest, after, apart);
        }
    }

    /// How many things it compares.
    pub(super) fn len(&self) -> usize {
        self.pairs.len() + self.matrices.len()
    }

    /// Emits the conditions that must all hold.
    pub(super) fn emit(&self, builder: &mut Builder<'_>, target: &dyn Target) -> Vec<Value> {
        let mut conditions = Vec::new();
        for pair in &self.pairs {
            let [[a_start, a_end], [b_start, b_end]] = pair
                .each_ref()
                .map(|it| it.emit(builder, target, &mut conditions));
            let sides = [(a_end, b_start), (b_end, a_start)]
                .map(|(end, start)| builder.compare(Predicate::Sle, end, start));
            conditions.push(builder.binary(BinaryOp::Or, sides[0], sides[1]));
        }
        for matrix in &self.matrices {
            matrix.emit(builder, target, &mut conditions);
            conditions.push(matrix.emit_rows_apart(builder));
        }
        conditions
    }
}

impl Reach {
    fn of(dependences: &Dependences<'_>, access: &Access) -> Option<Reach> {
        let scope = dependences.scope;
        scope.is_invariant(access.root).then_some(())?;
        let mut reach = Reach {
            root: access.root,
            stride: access.size,
            first: Polynomial::default(),
            width: 1,
            moves: Vec::new(),
        };
        let Some((widest, rest)) = access.subscripts.split_first() else {
            return Some(reach);
        };
        // The other subscripts must keep it within one element of the widest.
        let within = rest
            .iter()
            .map(|it| Some(u64::from(it.extent? - 1) * u64::from(it.stride)))
            .sum::<Option<u64>>()?;
        (within + u64::from(access.size) <= widest.stride.into()).then_some(())?;
        (reach.stride, reach.first) = (widest.stride, widest.index.clone());
        let is_invariant = |it: &Polynomial| it.atoms().all(|it| scope.is_invariant(it));
        for &(counter, _) in &access.iterations {
            let factor;
            (factor, reach.first) = reach.first.divided_by(counter);
            if factor != Polynomial::default() {
                let counted = scope.nests.counted_by(scope.function, counter)?;
                let is_known = scope.is_invariant(counted.start)
                    && scope.is_invariant(counted.bound)
                    && is_invariant(&factor);
                (is_known && factor.constant_term().abs() <= MAX_FACTOR).then_some(())?;
                reach.moves.push((counted.clone(), factor));
            }
        }
        is_invariant(&reach.first).then_some(reach)
    }

    /// Whether one loop moves it by rows of a length that is not known, and at most one more by single
    /// elements, which are not plainly too many for a row.
    fn may_be_matrix(&self, function: &Function) -> bool {
        let (columns, rows): (Vec<_>, Vec<_>) = self
            .moves
            .iter()
            .partition(|it| it.1.as_constant().is_some());
        let [(_, row)] = rows[..] else { return false };
        let may_fit = |(along, step): &(CountedLoop, Polynomial)| {
            let way =
                Polynomial::of(function, along.bound) - &Polynomial::of(function, along.start);
            let excess = way
                .scaled(along.step.signum())
                .distance_from(&row.scaled(row.leading_sign()));
            step.constant_term().abs() == 1 && excess.is_none_or(|it| it <= 0)
        };
        columns.len() <= 1 && columns.into_iter().all(may_fit)
    }

    fn is_moved_by(&self, level: &Level) -> bool {
        self.moves
            .iter()
            .any(|it| level.counters == [it.0.counter; 2])
    }

    /// How many elements after this one `other` starts, if they move alike.
    fn distance_to(&self, other: &Reach) -> Option<i64> {
        let moves =
            |it: &'_ Reach| Vec::from_iter(it.moves.iter().map(|it| (it.0.counter, it.1.clone())));
        ((self.root, self.stride, moves(self)) == (other.root, other.stride, moves(other)))
            .then_some(())?;
        other.first.distance_from(&self.first)
    }

    /// A reach that holds both, if they are near each other.
    fn joined(&self, other: &Reach) -> Option<Reach> {
        let distance = self.distance_to(other)?;
        let (from, to) = (distance.min(0), self.width.max(distance + other.width));
        (to - from <= MAX_WIDTH).then(|| Reach {
            first: self.first.clone() + &from.into(),
            width: to - from,
            ..self.clone()
        })
    }

    /// Emits its first address and the one after its last, and notes what they rest on.
    fn emit(
        &self,
        builder: &mut Builder<'_>,
        target: &dyn Target,
        conditions: &mut Vec<Value>,
    ) -> [Value; 2] {
        let first = expand_widened(builder, &self.first);
        let mut ends = [first, builder.binary_with(BinaryOp::Add, first, self.width)];
        for (counted, factor) in &self.moves {
            let (last, step) = (
                emit_last_iteration(builder, counted),
                emit_magnitude(builder, factor),
            );
            if factor.as_constant().is_none() {
                conditions.push(builder.compare_with(Predicate::Ule, step, MAX_FACTOR));
            }
            let travel = builder.binary(BinaryOp::Mul, last, step);
            match factor.leading_sign() > 0 {
                true => ends[1] = builder.binary(BinaryOp::Add, ends[1], travel),
                false => ends[0] = builder.binary(BinaryOp::Sub, ends[0], travel),
            }
        }
        conditions.push(builder.compare_with(Predicate::Sge, ends[0], i32::MIN.into()));
        conditions.push(builder.compare_with(Predicate::Sle, ends[1], i32::MAX.into()));
        ends.map(|index| {
            let bytes = builder.binary_with(BinaryOp::Mul, index, self.stride.into());
            // An end may lie far outside the array, where a narrow address would wrap.
            let root = match has_narrow_addresses(target) {
                true => builder.unary(UnaryOp::PtrToInt, Type::I64, self.root),
                false => self.root,
            };
            builder.add(root, bytes)
        })
    }

    /// Emits whether the last column of a matrix is before its next row.
    fn emit_rows_apart(&self, builder: &mut Builder<'_>) -> Value {
        let mut sides = [builder.constant(0i64); 2];
        for (counted, factor) in &self.moves {
            match factor.as_constant() {
                Some(_) => sides[0] = emit_last_iteration(builder, counted),
                None => sides[1] = emit_magnitude(builder, factor),
            }
        }
        builder.compare(Predicate::Slt, sides[0], sides[1])
    }
}

/// Emits `factor` without the sign that it seems to have.
fn emit_magnitude(builder: &mut Builder<'_>, factor: &Polynomial) -> Value {
    expand_widened(builder, &factor.scaled(factor.leading_sign()))
}

/// A loop that does not run gives a negative number, but then its accesses are not made.
pub(super) fn emit_last_iteration(builder: &mut Builder<'_>, counted: &CountedLoop) -> Value {
    let [start, bound] = [counted.start, counted.bound].map(|it| widened(builder, it));
    let (low, high) = if counted.step > 0 {
        (start, bound)
    } else {
        (bound, start)
    };
    let distance = builder.binary(BinaryOp::Sub, high, low);
    let distance = builder.binary_with(BinaryOp::Sub, distance, counted.is_strict().into());
    builder.binary_with(
        BinaryOp::AShr,
        distance,
        counted.step.trailing_zeros().into(),
    )
}
