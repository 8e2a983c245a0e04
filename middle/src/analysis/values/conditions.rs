//! What is known of a value in a block because of how control got there.
//!
//! A branch tells something in each block that is entered only through one of its edges. An access
//! tells that its subscripts are in bounds. Each value lists its conditions in preorder of the
//! dominator tree, so those that may hold in a block are found by a binary search.

use super::Range;
use crate::analysis::Dominators;
use crate::ir::{BinaryOp, Block, Function, InstData, MAX_OBJECT_BYTES, Predicate, Type, Value};
use cranelift_entity::SecondaryMap;

/// The most conditions on one value that a query looks at.
const MAX_SCANNED: usize = 24;
/// The most `and`s and `or`s that a branch's condition is taken apart at.
const MAX_NESTING: u32 = 3;

/// Something known of an integer or an address.
#[derive(Clone, Copy, Debug)]
pub(super) enum Condition {
    /// It stands in this relation to this value.
    Relation(Predicate, Value),
    Within(Range),
}

#[derive(Debug)]
pub(super) struct Conditions {
    /// Each condition with its value and the block that dominates where it holds, by value.
    all: Vec<(Value, Block, Condition)>,
    /// Where in `all` the conditions of each value start and end.
    by_value: SecondaryMap<Value, (u32, u32)>,
}

impl Conditions {
    pub(super) fn new(function: &Function, tree: &Dominators<Block>) -> Conditions {
        let mut all = Vec::with_capacity(function.size());
        for &block in tree.preorder() {
            let mut record = |value, condition| {
                if function.as_constant(value).is_none() {
                    all.push((value, block, condition));
                }
            };
            let mut entering = function.predecessors(block).iter();
            let mut entering = entering
                .by_ref()
                .filter(|&&from| !tree.dominates(block, from));
            if let (Some(&from), None) = (entering.next(), entering.next()) {
                on_edge(function, from, block, &mut record);
            }
            // After a call the block may not go on, so later accesses prove nothing.
            let insts = function.insts(block).map(|inst| function.data(inst));
            let certain = insts.take_while(|data| data.callee().is_none());
            for address in certain.filter_map(InstData::accessed_address) {
                on_access(function, address, &mut record);
            }
        }
        all.sort_by_key(|&(value, ..)| value);
        let mut by_value = SecondaryMap::new();
        by_value.resize(function.values().len());
        let mut end = 0;
        for group in all.chunk_by(|a, b| a.0 == b.0) {
            by_value[group[0].0] = (end, end + group.len() as u32);
            end += group.len() as u32;
        }
        Conditions { all, by_value }
    }

    /// Conditions on `value` that hold throughout `block`, the earliest first.
    pub(super) fn in_block(
        &self,
        tree: &Dominators<Block>,
        value: Value,
        block: Block,
    ) -> impl Iterator<Item = Condition> {
        let (start, end) = self.by_value[value];
        let all = &self.all[start as usize..end as usize];
        let place = tree.preorder_index(block);
        let end = all.partition_point(|&(_, scope, _)| tree.preorder_index(scope) <= place);
        (all[end.saturating_sub(MAX_SCANNED)..end].iter())
            .filter(move |&&(_, scope, _)| tree.dominates(scope, block))
            .map(|&(.., condition)| condition)
    }
}

/// Reports what the terminator of `from` shows when it goes to `to`.
pub(super) fn on_edge(
    function: &Function,
    from: Block,
    to: Block,
    record: &mut impl FnMut(Value, Condition),
) {
    match function.terminator_data(from) {
        Some(&InstData::Branch {
            condition, if_true, ..
        }) => {
            on_outcome(function, condition, if_true == to, MAX_NESTING, record);
        }
        Some(InstData::Switch {
            value,
            default,
            cases,
        }) if *default != to => {
            let chosen = cases.iter().filter(|&&(_, target)| target == to);
            let points = chosen.map(|&(case, _)| Range::new(case.into(), case.into()));
            record(
                *value,
                Condition::Within(points.fold(Range::EMPTY, Range::union)),
            );
        }
        _ => {}
    }
}

/// Reports what follows from the `i1` `condition` being `outcome`.
pub(super) fn on_outcome(
    function: &Function,
    condition: Value,
    outcome: bool,
    nesting: u32,
    record: &mut impl FnMut(Value, Condition),
) {
    if let Some((predicate, lhs, rhs)) = function.as_compare(condition)
        && (is_tracked(function, lhs) || function.type_of(lhs) == Type::Ptr)
        && let Some(holds) = predicate.under(outcome)
    {
        record(lhs, Condition::Relation(holds, rhs));
        record(rhs, Condition::Relation(holds.swapped(), lhs));
    } else if let Some((op, lhs, rhs)) = function.as_binary(condition).filter(|_| nesting > 0)
        && op == if outcome { BinaryOp::And } else { BinaryOp::Or }
    {
        on_outcome(function, lhs, outcome, nesting - 1, record);
        on_outcome(function, rhs, outcome, nesting - 1, record);
    }
}

/// Whether `value` has a type whose ranges are computed.
pub(super) fn is_tracked(function: &Function, value: Value) -> bool {
    matches!(function.type_of(value), Type::I32 | Type::I64)
}

fn on_access(function: &Function, mut address: Value, record: &mut impl FnMut(Value, Condition)) {
    for step in function.displacements(address) {
        if function.as_subscript(address).is_none() {
            break;
        }
        let (index, stride, extent) = (step.index, step.stride, step.extent);
        let reach = (MAX_OBJECT_BYTES / u64::from(stride)) as i64;
        let (min, max) = extent.map_or((-reach, reach), |it| (0, i64::from(it) - 1));
        record(index, Condition::Within(Range::new(min, max)));
        if let Some((lhs, added)) = function.as_binary_with(BinaryOp::Add, index) {
            let before = Range::wrapping(Type::I32, (min - added).into(), (max - added).into());
            record(lhs, Condition::Within(before));
        }
        address = step.base;
    }
}
