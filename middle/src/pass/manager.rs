//! Runs a pipeline over a module.
//!
//! Each pass runs over every function before the next starts, so a dump between two passes is a
//! whole module. Unreachable blocks are removed before the first pass and after each: no pass has
//! to cope with code in which an instruction may use its own result. An idempotent pass skips a
//! function if neither that nor the facts of the program have changed since it last ran there.

use super::cache::Cache;
use super::definition::PassBody;
use super::{InternalError, ModuleContext, Observer, Pass, Pipeline, guard, run_observed};
use crate::Target;
use crate::ir::{FuncId, Function, Module, Revision, verify, verify_function};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Runs passes, and keeps their analyses between them.
pub struct PassManager<'t> {
    target: &'t dyn Target,
    verify_each: bool,
}

impl<'t> PassManager<'t> {
    /// A manager that optimises for `target`.
    pub fn new(target: &'t dyn Target) -> PassManager<'t> {
        PassManager {
            target,
            verify_each: false,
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
        let mut cache = Cache::default();
        let (mut pruned, mut last_runs) = (SecondaryMap::new(), LastRuns::default());
        if !pipeline.passes().is_empty() {
            prune(module, &mut pruned);
        }
        for pass in pipeline.passes() {
            let (name, before) = (pass.info().name, ModuleRevision::of(module));
            run_observed(observer, pass.info(), module, |module, report| {
                let mut context = ModuleContext {
                    pass,
                    cache: &mut cache,
                    target: self.target,
                    report,
                };
                run_pass(pass, module, &mut context, &mut last_runs)?;
                guard(name, None, || prune(module, &mut pruned))?;
                report.changed = ModuleRevision::of(module) != before;
                cache.is_program_current &= !report.changed;
                Ok(())
            })?;
            if self.verify_each && ModuleRevision::of(module) != before {
                blame_ill_formed(name, module)?;
            }
        }
        Ok(())
    }
}

/// How things stood when a pass, by its text, last left a function.
type LastRuns = FxHashMap<String, SecondaryMap<FuncId, Option<Circumstances>>>;

/// All that the work of a pass on one function can depend on.
#[derive(Clone, Copy, PartialEq)]
struct Circumstances {
    function: Revision,
    module_edits: u64,
    program_version: u64,
}

fn run_pass(
    pass: &Pass,
    module: &mut Module,
    context: &mut ModuleContext<'_>,
    last_runs: &mut LastRuns,
) -> Result<(), InternalError> {
    let name = pass.info().name;
    let run = match pass.body {
        PassBody::Module(run) => return guard(name, None, || run(module, context)),
        PassBody::Function(run) => run,
    };
    let last_runs = last_runs.entry(pass.to_string()).or_default();
    defined(module).into_iter().try_for_each(|id| {
        let outcome = module.edit_body(id, |function, module| {
            let now = |function: &Function, context: &ModuleContext<'_>| Circumstances {
                function: function.revision(),
                module_edits: module.edits(),
                program_version: context.cache.program_version,
            };
            guard(name, Some(&module.declaration(id).name), || {
                let may_skip = pass.is_idempotent && last_runs[id] == Some(now(function, context));
                if may_skip {
                    // Facts are brought up to date only where that could make the difference.
                    context.function(module, id).program(function);
                }
                if !may_skip || last_runs[id] != Some(now(function, context)) {
                    run(function, &mut context.function(module, id));
                }
            })?;
            last_runs[id] = Some(now(function, context));
            Ok(())
        });
        outcome.unwrap_or(Ok(()))
    })
}

fn defined(module: &Module) -> Vec<FuncId> {
    module.bodies().map(|(id, _)| id).collect()
}

/// Removes unreachable blocks from the functions whose edges changed since they were `pruned`,
/// and gives back the room of what was removed.
fn prune(module: &mut Module, pruned: &mut SecondaryMap<FuncId, Option<Revision>>) {
    for id in defined(module) {
        let Some(function) = module.body_mut(id) else {
            continue;
        };
        if pruned[id] != Some(function.flow_revision()) {
            function.remove_unreachable_blocks();
            pruned[id] = Some(function.flow_revision());
        }
        function.compact_if_sparse();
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
