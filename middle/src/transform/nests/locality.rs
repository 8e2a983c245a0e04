//! The cache model of the nest passes: how many new lines the rounds of a loop bring in.

use crate::analysis::{Access, CountedLoop, Dependences, Polynomial};
use crate::ir::{Function, Value};
use crate::target::LINE_BYTES;

/// A loop of so few rounds touches too little to matter to the cache, and is better unrolled.
const FEW_ROUNDS: i64 = 8;

/// How an access moves from one round of a loop to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motion {
    Still,
    /// By this many bytes, less than a line.
    Along(u32),
    /// By a line or more, or by an invariant amount that is not known.
    Across,
    /// Its subscripts depend on data.
    Erratic,
}

impl Motion {
    pub(super) fn of(dependences: &Dependences<'_>, access: &Access, counter: Value) -> Motion {
        let offset = access.offset();
        if !offset
            .atoms()
            .all(|it| access.last_round(it).is_some() || dependences.scope.is_invariant(it))
        {
            return Motion::Erratic;
        }
        match offset
            .divided_by(counter)
            .0
            .as_constant()
            .map(i32::unsigned_abs)
        {
            Some(0) => Motion::Still,
            Some(bytes) if bytes < LINE_BYTES => Motion::Along(bytes),
            _ => Motion::Across,
        }
    }
}

/// The lines that each round would bring in if the loop of `counter` were innermost.
pub(super) fn lines_per_round(dependences: &Dependences<'_>, counter: Value) -> f32 {
    let mut counted: Vec<(Value, Polynomial)> = Vec::new();
    let mut lines = 0.0;
    for access in &dependences.accesses {
        let offset = access.offset();
        let shares_line = |(root, other): &(Value, Polynomial)| {
            *root == access.root
                && offset
                    .distance_from(other)
                    .is_some_and(|it| it.unsigned_abs() < LINE_BYTES)
        };
        if !counted.iter().any(shares_line) {
            counted.push((access.root, offset));
            lines += match Motion::of(dependences, access, counter) {
                Motion::Still | Motion::Erratic => 0.0,
                Motion::Along(bytes) => bytes as f32 / LINE_BYTES as f32,
                Motion::Across => 1.0,
            };
        }
    }
    lines
}

/// Whether the nest would miss the cache far less with `outer` inside `inner`.
pub(super) fn prefers_swapped(
    dependences: &Dependences<'_>,
    outer: &CountedLoop,
    inner: &CountedLoop,
) -> bool {
    let [swapped, as_written] = [outer, inner].map(|it| lines_per_round(dependences, it.counter));
    as_written >= 1.0 && swapped <= as_written * 0.6
}

pub(super) fn is_short(function: &Function, counted: &CountedLoop) -> bool {
    counted.rounds(function).is_some_and(|it| it <= FEW_ROUNDS)
}
