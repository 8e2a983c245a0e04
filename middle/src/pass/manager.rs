//! Runs a pipeline over a module.
//!
//! Each pass runs over every function before the next starts, so a dump between two passes is a
//! whole module. Unreachable blocks are removed before the first pass and after each: no pass has
//! to cope with code in which an instruction may use its own result.

use super::definition::PassBody;
use super::facts::FactsCache;
use super::jobs::is_large;
use super::sweep::{self, LastRun, Pruned, Sweep};
use super::{InternalError, Jobs, ModuleContext, Observer, Pipeline, guard, run_observed};
use crate::Target;
use crate::ir::{FuncId, Module, Revision, verify, verify_function};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Runs passes, and keeps their analyses between them.
pub struct PassManager<'t> {
    target: &'t dyn Target,
    /// With the same target, as threads can share it.
    threads: Option<(Jobs, &'t (dyn Target + Sync))>,
    verify_each: bool,
}

impl<'t> PassManager<'t> {
    /// A manager that optimises for `target`.
    pub fn new(target: &'t dyn Target) -> PassManager<'t> {
        PassManager {
            target,
            threads: None,
            verify_each: false,
        }
    }

    /// The same, which shares the functions of a large module among `jobs` threads for each pass that
    /// is [isolated](super::Pass::isolated).
    pub fn with_jobs(target: &'t (dyn Target + Sync), jobs: Jobs) -> PassManager<'t> {
        PassManager {
            threads: Some((jobs, target)),
            ..PassManager::new(target)
        }
    }

    /// Sets whether the module is verified after each pass.
    pub fn verify_each(mut self, verify_each: bool) -> PassManager<'t> {
        self.verify_each = verify_each;
        self
    }

    /// Runs `pipeline` over a well-formed module. After an error the module is of no use.
    pub fn run(
        &self,
        pipeline: &Pipeline,
        module: &mut Module,
        observer: &mut dyn Observer<Module>,
    ) -> Result<(), InternalError> {
        let (mut caches, mut facts) = (SecondaryMap::new(), FactsCache::default());
        let (mut pruned, mut last_runs) = (SecondaryMap::new(), LastRuns::default());
        if !pipeline.passes().is_empty() {
            prune(module, &mut pruned);
        }
        for pass in pipeline.passes() {
            let (name, before) = (pass.info().name, ModuleRevision::of(module));
            run_observed(observer, pass.info(), module, |module, report| {
                let mut context = ModuleContext {
                    pass,
                    caches: &mut caches,
                    facts: &mut facts,
                    target: self.target,
                    report,
                };
                self.run_pass(module, &mut context, &mut last_runs, &mut pruned)?;
                guard(name, None, || prune(module, &mut pruned))?;
                report.changed = ModuleRevision::of(module) != before;
                facts.is_current &= !report.changed;
                Ok(())
            })?;
            if self.verify_each && ModuleRevision::of(module) != before {
                blame_ill_formed(name, module)?;
            }
        }
        Ok(())
    }

    fn run_pass(
        &self,
        module: &mut Module,
        context: &mut ModuleContext<'_>,
        last_runs: &mut LastRuns,
        pruned: &mut Pruned,
    ) -> Result<(), InternalError> {
        let pass = context.pass;
        let run = match pass.body {
            PassBody::Module(run) => return guard(pass.info().name, None, || run(module, context)),
            PassBody::Function(run) => run,
        };
        let last_runs = last_runs.entry(pass.to_string()).or_default();
        let (sweep, size) = (Sweep { run, last_runs }, module.size());
        if !pass.is_isolated || !is_large(size) {
            return sweep.in_turns(module, context);
        }
        let threads = self
            .threads
            .map(|(jobs, target)| (jobs.for_size(size), target));
        sweep.apart(module, context, pruned, threads)
    }
}

/// How things stood when a pass, by its text, last left each function.
type LastRuns = FxHashMap<String, SecondaryMap<FuncId, Option<LastRun>>>;

fn prune(module: &mut Module, pruned: &mut Pruned) {
    let defined: Vec<FuncId> = module.bodies().map(|(id, _)| id).collect();
    for id in defined {
        module.edit_body(id, |function, _| sweep::prune(function, &mut pruned[id]));
    }
}

fn blame_ill_formed(pass: &'static str, module: &Module) -> Result<(), InternalError> {
    let Err(error) = guard(pass, None, || verify(module))? else {
        return Ok(());
    };
    let mut bodies = module.bodies();
    let guilty = bodies.find(|&(id, body)| verify_function(module, id, body).is_err());
    let name = guilty.map(|(id, _)| module.declaration(id).name.as_str());
    let message = format!("it left ill-formed IR {error}");
    Err(InternalError::new(pass, name, message))
}

/// Differs after any edit of a module.
#[derive(PartialEq)]
struct ModuleRevision {
    edits: u64,
    bodies: Vec<Revision>,
}

impl ModuleRevision {
    fn of(module: &Module) -> ModuleRevision {
        ModuleRevision {
            edits: module.edits(),
            bodies: module.bodies().map(|(_, body)| body.revision()).collect(),
        }
    }
}
