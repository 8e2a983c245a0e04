//! Takes a function pass over every body of a module.
//!
//! An idempotent pass skips a function if nothing that it read there has changed since its last run.
//!
//! In a large module an isolated pass works on the bodies *apart*: all are taken out of the module, and
//! each sees the facts of the program as they were before the pass. That is so on one thread too, so
//! the result owes nothing to their number. Otherwise the bodies take turns, and are summarised only if
//! the pass asks for facts.

use super::cache::{FunctionCache, Parcel};
use super::context::{Facts, Known};
use super::jobs::in_order;
use super::{Context, InternalError, Jobs, ModuleContext, Report, guard};
use crate::Target;
use crate::analysis::Summary;
use crate::ir::{FuncId, Function, Module, Revision};
use cranelift_entity::SecondaryMap;
use std::cmp::Reverse;
use std::mem::take;

/// All that the work of a pass on one function depended on, when it last left that.
#[derive(Clone, Copy)]
pub(super) struct LastRun {
    function: Revision,
    module_edits: u64,
    /// The version of the program's facts, if it asked for them.
    facts: Option<u64>,
}

/// For each function, the state of its edges when it was last pruned.
pub(super) type Pruned = SecondaryMap<FuncId, Option<Revision>>;

/// One run of a function pass.
pub(super) struct Sweep<'a> {
    pub(super) run: fn(&mut Function, &mut Context<'_>),
    pub(super) last_runs: &'a mut SecondaryMap<FuncId, Option<LastRun>>,
}

/// What goes to a thread with a body, and comes back.
struct Errand {
    analyses: Parcel,
    last_run: Option<LastRun>,
    pruned: Option<Revision>,
    /// That of the body, if the pass changed it.
    summary: Option<(Revision, Summary)>,
}

impl Sweep<'_> {
    pub(super) fn in_turns(
        self,
        module: &mut Module,
        context: &mut ModuleContext<'_>,
    ) -> Result<(), InternalError> {
        let defined: Vec<FuncId> = module.bodies().map(|(id, _)| id).collect();
        defined.into_iter().try_for_each(|id| {
            let outcome = module.edit_body(id, |function, module| {
                let context = context.function(module, id);
                take_turn(self.run, function, context, &mut self.last_runs[id])
            });
            outcome.unwrap_or(Ok(()))
        })
    }

    /// `threads` has the target as they can share it.
    pub(super) fn apart(
        self,
        module: &mut Module,
        context: &mut ModuleContext<'_>,
        pruned: &mut Pruned,
        threads: Option<(Jobs, &(dyn Target + Sync))>,
    ) -> Result<(), InternalError> {
        let (pass, run) = (context.pass, self.run);
        guard(pass.info().name, None, || {
            context.facts.summarise(module, None)
        })?;
        let errand = |(id, _)| {
            let errand = Errand {
                analyses: take(&mut context.caches[id]).into(),
                last_run: self.last_runs[id],
                pruned: pruned[id],
                summary: None,
            };
            (id, errand)
        };
        let mut errands: Vec<(FuncId, Errand)> = module.bodies().map(errand).collect();

        let facts = &*context.facts;
        module.edit_bodies(|bodies, module| {
            type Item<'a> = (&'a mut Function, &'a mut (FuncId, Errand));
            let work =
                |(function, (id, errand)): Item<'_>, report: &mut Report, target: &dyn Target| {
                    let mut cache = FunctionCache::from(take(&mut errand.analyses));
                    let context = Context {
                        module,
                        id: *id,
                        pass,
                        cache: &mut cache,
                        facts: Facts::Shared(facts),
                        known: Known::default(),
                        target,
                        report,
                    };
                    take_turn(run, function, context, &mut errand.last_run)?;
                    errand.analyses = cache.into();
                    // The body is still in this core's cache.
                    guard(
                        pass.info().name,
                        Some(&module.declaration(*id).name),
                        || {
                            prune(function, &mut errand.pruned);
                            let summary = || (function.revision(), Summary::new(module, function));
                            errand.summary = (!facts.knows(*id, function)).then(summary);
                        },
                    )
                };
            let (items, report) = (bodies.into_iter().zip(&mut errands), &mut *context.report);
            match threads {
                Some((jobs, target)) => jobs.for_each(
                    items,
                    |it| Reverse(it.0.size()),
                    report,
                    |it, report| work(it, report, target),
                ),
                None => in_order(items, report, |it, report| work(it, report, context.target)),
            }
        })?;

        for (id, errand) in errands {
            context.caches[id] = errand.analyses.into();
            (self.last_runs[id], pruned[id]) = (errand.last_run, errand.pruned);
            if let Some((revision, summary)) = errand.summary {
                context.facts.note(id, revision, summary);
            }
        }
        Ok(())
    }
}

fn take_turn(
    run: fn(&mut Function, &mut Context<'_>),
    function: &mut Function,
    mut context: Context<'_>,
    last_run: &mut Option<LastRun>,
) -> Result<(), InternalError> {
    let (pass, module) = (context.pass, context.module);
    let name = &module.declaration(context.id).name;
    guard(pass.info().name, Some(name), || {
        // It may read the other bodies, of which only the facts tell whether they have changed.
        if pass.is_idempotent && !pass.is_isolated {
            context.program(function);
        }
        if let Some(last) = last_run.filter(|_| pass.is_idempotent)
            && (last.function, last.module_edits) == (function.revision(), module.edits())
        {
            // Facts are brought up to date only where that could make the difference.
            if last.facts.is_some() {
                context.program(function);
            }
            if last.facts == context.known.version {
                return;
            }
        }
        run(function, &mut context);
        *last_run = (!context.known.has_forgotten).then(|| LastRun {
            function: function.revision(),
            module_edits: module.edits(),
            facts: context.known.version,
        });
    })
}

/// Removes unreachable blocks if the edges have changed since they were `pruned`, and gives back the
/// room of what was removed.
pub(super) fn prune(function: &mut Function, pruned: &mut Option<Revision>) {
    if *pruned != Some(function.flow_revision()) {
        function.remove_unreachable_blocks();
        *pruned = Some(function.flow_revision());
    }
    function.compact_if_sparse();
}
