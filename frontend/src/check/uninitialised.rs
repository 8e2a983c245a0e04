//! Finds the reads of scalar locals that no assignment can reach, in one walk in source order.
//!
//! A read is suspect if no assignment comes before it in the text. A later assignment clears it
//! only if both lie in a loop that the variable outlives. An assignment that is itself computed
//! from the missing value, as in `sum = sum + x`, counts for nothing. So a warning is never wrong,
//! but a variable that is assigned on only some paths goes unnoticed.

use rustc_hash::FxHashMap;
use sysyc_middle::ir::Span;

use crate::typed::VariableId;

#[derive(Default)]
pub(super) struct Uninitialised {
    unassigned: FxHashMap<VariableId, Unassigned>,
    /// Where each enclosing loop starts, outermost first.
    loop_starts: Vec<u32>,
    found: Vec<(VariableId, Span)>,
}

struct Unassigned {
    /// How many loops enclose the declaration.
    loop_depth: usize,
    first_read: Option<Span>,
    last_read: Option<Span>,
}

impl Uninitialised {
    pub(super) fn enter_loop(&mut self, span: Span) {
        self.loop_starts.push(span.start);
    }

    pub(super) fn leave_loop(&mut self) {
        self.loop_starts.pop();
    }

    pub(super) fn declare(&mut self, variable: VariableId) {
        let loop_depth = self.loop_starts.len();
        self.unassigned.insert(
            variable,
            Unassigned {
                loop_depth,
                first_read: None,
                last_read: None,
            },
        );
    }

    pub(super) fn read(&mut self, variable: VariableId, span: Span) {
        if let Some(state) = self.unassigned.get_mut(&variable) {
            state.first_read.get_or_insert(span);
            state.last_read = Some(span);
        }
    }

    /// Notes an assignment to `target`, whose right side has been walked.
    pub(super) fn assign(&mut self, variable: VariableId, target: Span) {
        let Some(state) = self.unassigned.get(&variable) else {
            return;
        };
        if state
            .last_read
            .is_some_and(|read| read.start > target.start)
        {
            return;
        }
        let shared_loop = self.loop_starts.get(state.loop_depth);
        if let Some(read) = state.first_read
            && shared_loop.is_none_or(|&start| read.start < start)
        {
            self.found.push((variable, read));
        }
        self.unassigned.remove(&variable);
    }

    /// The first read without a value of each variable that has one, in source order.
    pub(super) fn into_reads(mut self) -> Vec<(VariableId, Span)> {
        let never_assigned = self.unassigned.into_iter();
        self.found
            .extend(never_assigned.filter_map(|(id, state)| Some((id, state.first_read?))));
        self.found.sort_by_key(|&(_, read)| read);
        self.found
    }
}
