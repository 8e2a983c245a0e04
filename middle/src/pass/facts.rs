//! The facts of the whole program, kept between passes.
//!
//! They are solved when a pass first asks, and only if the summary of some body has changed. Within a
//! pass they need no second look at the bodies: while each function keeps its behaviour, they stay true.

use crate::analysis::{ProgramFacts, Summaries, Summary};
use crate::ir::{FuncId, Function, Module, Revision};
use cranelift_entity::SecondaryMap;
use std::sync::OnceLock;

pub(super) struct Solution {
    pub(super) facts: ProgramFacts,
    /// Grows whenever they come to say something else.
    pub(super) version: u64,
}

#[derive(Default)]
pub(super) struct FactsCache {
    summaries: Summaries,
    /// The state of each body that its summary is of.
    revisions: SecondaryMap<FuncId, Option<Revision>>,
    /// The same for the module.
    module_edits: Option<u64>,
    /// That of these summaries.
    solution: OnceLock<Solution>,
    /// The one before.
    outdated: Option<Solution>,
    /// Whether the summaries need no look at the bodies.
    pub(super) is_current: bool,
}

impl FactsCache {
    /// Brings the summaries up to date. `edited` is a body that a pass has taken out of the module.
    pub(super) fn summarise(&mut self, module: &Module, edited: Option<(FuncId, &Function)>) {
        if std::mem::replace(&mut self.is_current, true) {
            return;
        }
        // An edit of the module may have made a global constant.
        if self.module_edits.replace(module.edits()) != Some(module.edits()) {
            self.revisions.clear();
            self.outdate();
        }
        for (id, body) in module.bodies().chain(edited) {
            if !self.knows(id, body) {
                self.note(id, body.revision(), Summary::new(module, body));
            }
        }
    }

    /// Whether the summary of `id` is that of `body`.
    pub(super) fn knows(&self, id: FuncId, body: &Function) -> bool {
        self.revisions[id] == Some(body.revision())
    }

    pub(super) fn note(&mut self, id: FuncId, revision: Revision, summary: Summary) {
        self.revisions[id] = Some(revision);
        if *self.summaries[id] != summary {
            self.summaries[id] = summary.into();
            self.outdate();
        }
    }

    fn outdate(&mut self) {
        self.outdated = self.solution.take().or(self.outdated.take());
    }

    /// What follows from the summaries, whichever thread asks first.
    pub(super) fn solution(&self, module: &Module) -> &Solution {
        self.solution.get_or_init(|| {
            let facts = ProgramFacts::solve(module, &self.summaries);
            let version = self.outdated.as_ref().map_or(0, |old| {
                old.version + u64::from(!old.facts.says_the_same(&facts))
            });
            Solution { facts, version }
        })
    }

    /// The facts of the program in which only the body of `id` is newer than its summary.
    pub(super) fn solve_with(&self, module: &Module, id: FuncId, body: &Function) -> ProgramFacts {
        let mut summaries = self.summaries.clone();
        summaries[id] = Summary::new(module, body).into();
        ProgramFacts::solve(module, &summaries)
    }
}
