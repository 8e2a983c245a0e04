//! `range-tests`: makes one unsigned comparison of the two tests in `low <= x && x < high`.
//!
//! Subtracting `low` sends whatever is below it round to a huge unsigned number. So one comparison
//! with `high - low` decides both, provided that `low <= high`.

use crate::ir::{BinaryOp, Block, Builder, Function, InstData, Predicate, Type, Value};
use crate::pass::Context;
use crate::transform::support::remove_if_dead;
use rustc_hash::FxHashSet;

/// A branch that goes on to `passed` if `value predicate bound`.
struct Test {
    value: Value,
    predicate: Predicate,
    bound: Value,
    passed: Block,
}

/// Two tests, the second in a block of its own, that fail to the same place.
struct Merge {
    first: Block,
    second: Block,
    failed: Block,
    passed: Block,
    value: Value,
    low: i64,
    /// The least number that is too large.
    high: Value,
}

pub(crate) fn run(function: &mut Function, context: &mut Context<'_>) {
    let mut merges: Vec<Merge> = function
        .blocks()
        .filter_map(|block| Merge::at(function, block))
        .collect();
    merges.retain(|it| match function.as_integer(it.high) {
        Some(high) => it.low < high,
        None => {
            it.low == 0 && {
                let ranges = context.ranges(function);
                ranges.at(function, it.high, it.first).min() >= 0
            }
        }
    });
    // Of three tests in a row, the middle one can be merged only once.
    let mut taken = FxHashSet::default();
    for merge in merges {
        if taken.insert(merge.first) && taken.insert(merge.second) {
            let message = "two bounds tested by one comparison";
            context.applied(function.terminator_span(merge.first), message);
            context.count("tests merged", 1);
            merge.apply(function);
        }
    }
}

impl Test {
    fn at(function: &Function, block: Block, failed: Block) -> Option<Test> {
        let branch = function.compare_branch(block)?;
        let sides = [branch.if_true, branch.if_false];
        (function.type_of(branch.lhs) == Type::I32 && sides.contains(&failed)).then_some(())?;
        Some(Test {
            value: branch.lhs,
            predicate: branch.predicate.under(failed == branch.if_false)?,
            bound: branch.rhs,
            passed: sides[usize::from(failed == branch.if_true)],
        })
    }

    fn least(&self, function: &Function) -> Option<i64> {
        let bound = function.as_integer(self.bound)?;
        match self.predicate {
            Predicate::Sge => Some(bound),
            Predicate::Sgt => Some(bound + 1),
            _ => None,
        }
    }
}

impl Merge {
    fn at(function: &Function, second: Block) -> Option<Merge> {
        let &[first] = function.predecessors(second) else {
            return None;
        };
        let failed = *function
            .successors(first)
            .iter()
            .find(|&&it| it != second)?;
        let a = Test::at(function, first, failed)?;
        let b = Test::at(function, second, failed)?;
        let is_bare = function.insts(second).all(|it| {
            matches!(
                function.data(it),
                InstData::Compare { .. } | InstData::Branch { .. }
            )
        });
        if a.value != b.value
            || !is_bare
            || function.edge_values(first, failed) != function.edge_values(second, failed)
        {
            return None;
        }
        let passed = b.passed;
        let (lower, upper) = if a.least(function).is_some() {
            (a, b)
        } else {
            (b, a)
        };
        (upper.predicate == Predicate::Slt).then_some(Merge {
            first,
            second,
            failed,
            passed,
            value: lower.value,
            low: lower.least(function)?,
            high: upper.bound,
        })
    }

    fn apply(&self, function: &mut Function) {
        let old_tests = [self.first, self.second]
            .map(|it| function.terminator_data(it).and_then(|it| it.operand(0)));
        let mut builder = Builder::at_end(function, self.second);
        let [offset, width] = [self.value, self.high].map(|it| match self.low {
            0 => it,
            low => builder.binary_with(BinaryOp::Sub, it, low),
        });
        let is_within = builder.compare(Predicate::Ult, offset, width);
        builder.branch(is_within, self.passed, self.failed);
        function.set_jump(self.first, self.second);
        old_tests
            .into_iter()
            .flatten()
            .for_each(|test| remove_if_dead(function, test));
    }
}
