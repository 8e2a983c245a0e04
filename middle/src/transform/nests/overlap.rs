//! A test, before a nest, that arrays which may be one do not in fact overlap.
//!
//! The part of an array that an access can reach follows from the first and last value of its
//! widest subscript, computed in 64 bits. Where the parts meet, or a subscript might wrap, an
//! untouched copy of the nest runs.

use super::edit::guard_with_copy;
use super::planner::Refusal;
use crate::analysis::{Access, CountedLoop, Dependences, Polynomial};
use crate::ir::{BinaryOp, Builder, Function, Predicate, Value};
use crate::transform::support::{expand_widened, widened};

/// More comparisons than this would cost a short nest more than it gains.
const MAX_PAIRS: usize = 8;
/// Keeps each product of a factor and a number of iterations far from 64 bits.
const MAX_FACTOR: u64 = 1 << 20;

/// The elements `first + factor * iteration + ...` of `root`, for each loop that moves them.
#[derive(Clone)]
struct Reach {
    root: Value,
    stride: u32,
    first: Polynomial,
    moves: Vec<(CountedLoop, i64)>,
}

/// The pairs of reaches that must be apart; there may be none.
#[derive(Default)]
pub(super) struct OverlapTest {
    pairs: Vec<[Reach; 2]>,
}

impl OverlapTest {
    /// A test that leaves none of `conflicts`, if each is only between two arrays that may be one.
    pub(super) fn ruling_out<'a>(
        dependences: &Dependences<'_>,
        conflicts: impl Iterator<Item = (&'a Access, &'a Access)>,
    ) -> Result<OverlapTest, Refusal> {
        let scope = dependences.scope;
        let mut test = OverlapTest::default();
        for (a, b) in conflicts {
            let reaches = Reach::of(dependences, a).zip(Reach::of(dependences, b));
            let Some((first, second)) =
                reaches.filter(|_| a.root != b.root && test.pairs.len() < MAX_PAIRS)
            else {
                return Err(Refusal::conflict(scope.function, (a, b)));
            };
            if !test
                .pairs
                .iter()
                .any(|[c, d]| (c.is(&first) && d.is(&second)) || (d.is(&first) && c.is(&second)))
            {
                test.pairs.push([first, second]);
            }
        }

        Ok(test)
    }

    /// Makes `nest` run only if the test passes. That may give it a new preheader.
    pub(super) fn guard(&self, function: &mut Function, nest: &mut CountedLoop) {
        let mut builder = Builder::at_end(function, nest.preheader);
        builder.at(nest.span);
        let mut conditions = Vec::new();
        for pair in &self.pairs {
            let [[a_start, a_end], [b_start, b_end]] = pair
                .each_ref()
                .map(|it| it.emit(&mut builder, &mut conditions));
            let sides = [(a_end, b_start), (b_end, a_start)]
                .map(|(end, start)| builder.compare(Predicate::Sle, end, start));
            conditions.push(builder.binary(BinaryOp::Or, sides[0], sides[1]));
        }
        if let Some(apart) = builder.all(conditions) {
            guard_with_copy(function, nest, apart);
        }
    }
}

impl Reach {
    fn of(dependences: &Dependences<'_>, access: &Access) -> Option<Reach> {
        let scope = dependences.scope;
        let (widest, rest) = access
            .subscripts
            .split_first()
            .filter(|_| scope.is_invariant(access.root))?;
        let within = rest
            .iter()
            .map(|it| Some(u64::from(it.extent? - 1) * u64::from(it.stride)))
            .sum::<Option<u64>>()?;
        let first = widest.index.part(|it| scope.is_invariant(it));
        let moving = widest.index.clone() - &first;
        let moves = moving.terms().map(|(atoms, factor)| {
            let counted = scope.nests.counted_by(scope.function, atoms[0])?;
            let is_known = access.last_iteration(atoms[0]).is_some()
                && scope.is_invariant(counted.start)
                && scope.is_invariant(counted.bound);
            (is_known && atoms.len() == 1 && factor.unsigned_abs() <= MAX_FACTOR)
                .then_some((counted.clone(), factor))
        });
        // The other subscripts must keep it within one element of the widest.
        let moves = moves
            .collect::<Option<_>>()
            .filter(|_| within + u64::from(access.size) <= widest.stride.into())?;
        Some(Reach {
            root: access.root,
            stride: widest.stride,
            first,
            moves,
        })
    }

    fn is(&self, other: &Reach) -> bool {
        let moves = |it: &Reach| {
            it.moves
                .iter()
                .map(|(counted, by)| (counted.counter, *by))
                .collect::<Vec<_>>()
        };
        (self.root, self.stride, &self.first, moves(self))
            == (other.root, other.stride, &other.first, moves(other))
    }

    /// Emits its first address and the one after its last, and notes what they rest on.
    fn emit(&self, builder: &mut Builder<'_>, conditions: &mut Vec<Value>) -> [Value; 2] {
        let first = expand_widened(builder, &self.first);
        let mut ends = [first, builder.binary_with(BinaryOp::Add, first, 1)];
        for (counted, factor) in &self.moves {
            let [start, bound] = [counted.start, counted.bound].map(|it| widened(builder, it));
            let (low, high) = if counted.step > 0 {
                (start, bound)
            } else {
                (bound, start)
            };
            let distance = builder.binary(BinaryOp::Sub, high, low);
            let distance = builder.binary_with(BinaryOp::Sub, distance, counted.is_strict().into());
            // A loop that does not run gives a negative number, but then the access is not made.
            let last_iteration = builder.binary_with(
                BinaryOp::AShr,
                distance,
                counted.step.trailing_zeros().into(),
            );
            let travel = builder.binary_with(BinaryOp::Mul, last_iteration, *factor);
            let end = &mut ends[usize::from(*factor > 0)];
            *end = builder.binary(BinaryOp::Add, *end, travel);
        }
        conditions.push(builder.compare_with(Predicate::Sge, ends[0], i32::MIN.into()));
        conditions.push(builder.compare_with(Predicate::Sle, ends[1], i32::MAX.into()));
        ends.map(|index| {
            let bytes = builder.binary_with(BinaryOp::Mul, index, self.stride.into());
            builder.ptr_add(self.root, bytes)
        })
    }
}
