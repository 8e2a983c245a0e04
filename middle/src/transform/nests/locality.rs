//! The cache model of the nest passes: how many new lines the iterations of a loop bring in.

use crate::analysis::{Access, CountedLoop, Dependences, Polynomial};
use crate::ir::{Function, Value};

/// A loop of so few iterations touches too little to matter to the cache, and is better unrolled.
pub(super) const FEW_ITERATIONS: i64 = 8;

/// How an access moves from one iteration of a loop to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motion {
    Still,
    /// By this many bytes, less than a line.
    Along(u64),
    /// By a line or more, or by an invariant amount that is not known.
    Across,
    /// Its subscripts depend on data.
    Erratic,
}

/// The accesses of a nest, as a cache with lines of `line` bytes sees them.
#[derive(Clone, Copy)]
pub(super) struct Locality<'a> {
    pub(super) dependences: &'a Dependences<'a>,
    pub(super) line: u64,
}

impl Locality<'_> {
    pub(super) fn motion(self, access: &Access, counter: Value) -> Motion {
        let offset = access.offset();
        let is_known =
            |it| access.last_iteration(it).is_some() || self.dependences.scope.is_invariant(it);
        match offset.divided_by(counter).0.as_constant() {
            _ if !offset.atoms().all(is_known) => Motion::Erratic,
            Some(0) => Motion::Still,
            Some(bytes) if bytes.unsigned_abs() < self.line => Motion::Along(bytes.unsigned_abs()),
            _ => Motion::Across,
        }
    }

    /// Whether the nest would miss the cache far less with `outer` inside `inner`.
    pub(super) fn prefers_swapped(self, outer: &CountedLoop, inner: &CountedLoop) -> bool {
        let [swapped, as_written] = [outer, inner].map(|it| self.lines_per_iteration(it.counter));
        as_written >= 1.0 && swapped <= as_written * 0.6
    }

    /// The lines that each iteration would bring in if the loop of `counter` were innermost.
    fn lines_per_iteration(self, counter: Value) -> f32 {
        let (mut counted, mut lines): (Vec<(Value, Polynomial)>, _) = (Vec::new(), 0.0);
        for access in &self.dependences.accesses {
            let offset = access.offset();
            let is_near = |other| {
                offset
                    .distance_from(other)
                    .is_some_and(|it| it.unsigned_abs() < self.line)
            };
            if !counted
                .iter()
                .any(|(root, other)| *root == access.root && is_near(other))
            {
                counted.push((access.root, offset));
                lines += match self.motion(access, counter) {
                    Motion::Still | Motion::Erratic => 0.0,
                    Motion::Along(bytes) => bytes as f32 / self.line as f32,
                    Motion::Across => 1.0,
                };
            }
        }
        lines
    }
}

pub(super) fn is_short(function: &Function, counted: &CountedLoop) -> bool {
    (counted.iterations(function)).is_some_and(|it| it <= FEW_ITERATIONS)
}
