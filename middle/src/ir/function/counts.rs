//! How often the cases of each `switch` were seen to be taken.
//!
//! The counts are kept by value and not by target, so they outlast any change of the edges. They are
//! only advice: a count whose case has gone belongs to the default, like the value itself.

use super::Function;
use crate::ir::{Block, InstData};
use std::ops::RangeInclusive;

/// What a profile saw of one `switch`. It guides optimisation and never changes meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseCounts {
    cases: Vec<(i32, u64)>,
    others: u64,
}

impl CaseCounts {
    /// How often each of some values came up, and how often any other did.
    pub fn new(cases: impl IntoIterator<Item = (i32, u64)>, others: u64) -> CaseCounts {
        let mut cases: Vec<(i32, u64)> = cases.into_iter().collect();
        cases.sort_unstable();
        CaseCounts { cases, others }
    }

    /// Each value with its count, in increasing order of value.
    pub fn cases(&self) -> &[(i32, u64)] {
        &self.cases
    }

    /// The count of the values that are not listed.
    pub fn others(&self) -> u64 {
        self.others
    }

    /// The count of the listed values within `values`.
    pub fn within(&self, values: RangeInclusive<i64>) -> u64 {
        let start = self
            .cases
            .partition_point(|it| i64::from(it.0) < *values.start());
        let inside = self.cases[start..]
            .iter()
            .take_while(|it| values.contains(&it.0.into()));
        inside.fold(0, |sum, it| sum.saturating_add(it.1))
    }

    /// How often the `switch` ran.
    pub fn total(&self) -> u64 {
        self.within(i64::MIN..=i64::MAX).saturating_add(self.others)
    }
}

impl Function {
    /// What is known of the `switch` that ends `block`, if it was ever seen to run.
    pub fn case_counts(&self, block: Block) -> Option<&CaseCounts> {
        let last = self.terminator(block)?;
        matches!(self.data(last), InstData::Switch { .. }).then(|| self.case_counts.get(&last))?
    }

    /// Gives counts to the `switch` that ends `block`. A pass that makes it test other values says so here.
    pub fn set_case_counts(&mut self, block: Block, counts: Option<CaseCounts>) {
        let Some(last) = self.terminator(block) else {
            return;
        };
        match counts.filter(|it| it.total() > 0) {
            Some(counts) => self.case_counts.insert(last, counts),
            None => self.case_counts.remove(&last),
        };
        self.note_edit();
    }
}
