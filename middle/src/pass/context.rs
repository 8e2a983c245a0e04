//! What a pass has besides the code: analyses, the target, and a place for its remarks.
//!
//! Analyses are [cached](super::cache), and computed again after an edit that outdates them. Results
//! are shared pointers: a pass may keep a snapshot while it edits.

use super::cache::{FunctionCache, cached};
use super::facts::FactsCache;
use super::{Pass, PassOption, RemarkKind, Report};
use crate::Target;
use crate::analysis::{Aliasing, Dominators, Frequencies, Loops, Nests, ProgramFacts, Ranges};
use crate::ir::{Block, FuncId, Function, Module, Span};
use cranelift_entity::SecondaryMap;
use std::fmt::Display;
use std::rc::Rc;

/// The surroundings of a pass over the whole program.
pub struct ModuleContext<'a> {
    pub(super) pass: &'a Pass,
    pub(super) caches: &'a mut SecondaryMap<FuncId, FunctionCache>,
    pub(super) facts: &'a mut FactsCache,
    pub(super) target: &'a dyn Target,
    pub(super) report: &'a mut Report,
}

impl ModuleContext<'_> {
    /// The context for work on one function of `module`.
    pub fn function<'a>(&'a mut self, module: &'a Module, id: FuncId) -> Context<'a> {
        Context {
            module,
            id,
            pass: self.pass,
            cache: &mut self.caches[id],
            facts: Facts::Own(self.facts),
            known: Known::default(),
            target: self.target,
            report: self.report,
        }
    }

    /// The call graph and the effects of each function, as they were when the pass first asked.
    pub fn program(&mut self, module: &Module) -> Rc<ProgramFacts> {
        self.facts.summarise(module, None);
        Rc::new(self.facts.solution(module).facts.clone())
    }

    /// The costs of the machine.
    pub fn target(&self) -> &dyn Target {
        self.target
    }

    /// Adds `amount` to the statistic `what`, such as "functions removed".
    pub fn count(&mut self, what: &'static str, amount: usize) {
        self.report.count(what, amount);
    }
}

/// The surroundings of a pass over one function. Methods that take a function want that one.
pub struct Context<'a> {
    pub(super) module: &'a Module,
    pub(super) id: FuncId,
    pub(super) pass: &'a Pass,
    pub(super) cache: &'a mut FunctionCache,
    pub(super) facts: Facts<'a>,
    pub(super) known: Known,
    pub(super) target: &'a dyn Target,
    pub(super) report: &'a mut Report,
}

/// Where the facts of the program come from.
pub(super) enum Facts<'a> {
    /// The other bodies are in the module, and can be summarised when there is need.
    Own(&'a mut FactsCache),
    /// Other threads may be editing them, so their summaries are those from before the pass.
    Shared(&'a FactsCache),
}

/// What a pass has learnt of the program while on one function.
#[derive(Default)]
pub(super) struct Known {
    program: Option<Rc<ProgramFacts>>,
    /// That of the facts, if it has asked for them.
    pub(super) version: Option<u64>,
    pub(super) has_forgotten: bool,
}

impl<'a> Context<'a> {
    /// The rest of the program. An [isolated](Pass::isolated) pass may find no body in it.
    pub fn module(&self) -> &'a Module {
        self.module
    }

    /// The function being worked on.
    pub fn id(&self) -> FuncId {
        self.id
    }

    /// The costs of the machine.
    pub fn target(&self) -> &'a dyn Target {
        self.target
    }

    /// The dominator tree.
    pub fn dominators(&mut self, function: &Function) -> Rc<Dominators<Block>> {
        let slot = &mut self.cache.dominators;
        cached(slot, function.flow_revision(), || Dominators::new(function))
    }

    /// The loops.
    pub fn loops(&mut self, function: &Function) -> Rc<Loops<Block>> {
        let tree = self.dominators(function);
        let slot = &mut self.cache.loops;
        cached(slot, function.flow_revision(), || {
            Loops::new(function, &tree)
        })
    }

    /// The ranges of integers as far as nearby conditions show them, which is far cheaper.
    pub fn shallow_ranges(&mut self, function: &Function) -> Rc<Ranges> {
        let tree = self.dominators(function);
        let slot = &mut self.cache.shallow_ranges;
        cached(slot, function.revision(), || {
            Ranges::shallow(function, tree)
        })
    }

    /// The estimated frequencies of blocks and edges.
    pub fn frequencies(&mut self, function: &Function) -> Rc<Frequencies> {
        let (tree, loops) = (self.dominators(function), self.loops(function));
        let slot = &mut self.cache.frequencies;
        cached(slot, function.revision(), || {
            Frequencies::new(function, &tree, &loops)
        })
    }

    /// The ranges of integers.
    pub fn ranges(&mut self, function: &Function) -> Rc<Ranges> {
        let (tree, loops) = (self.dominators(function), self.loops(function));
        let slot = &mut self.cache.ranges;
        cached(slot, function.revision(), || {
            Ranges::new(function, tree, &loops)
        })
    }

    /// The call graph and the effects of each function, as they were when the pass first asked.
    pub fn program(&mut self, function: &Function) -> Rc<ProgramFacts> {
        if let Some(program) = &self.known.program {
            return program.clone();
        }
        let (module, known) = (self.module, &mut self.known);
        let solution = match &mut self.facts {
            Facts::Shared(cache) if known.has_forgotten => {
                let facts = cache.solve_with(module, self.id, function);
                return known.program.insert(facts.into()).clone();
            }
            Facts::Shared(cache) => cache.solution(module),
            Facts::Own(cache) => {
                cache.summarise(module, Some((self.id, function)));
                cache.solution(module)
            }
        };
        known.version = Some(solution.version);
        known.program.insert(solution.facts.clone().into()).clone()
    }

    /// Has [`program`](Self::program) look at the code again. A pass calls this after it has stored,
    /// returned or converted an address so that it may be accessed by way of that.
    pub fn forget_program(&mut self) {
        (self.known.program, self.known.has_forgotten) = (None, true);
        if let Facts::Own(cache) = &mut self.facts {
            cache.is_current = false;
        }
    }

    /// The loops that are counted at their top.
    pub fn nests(&mut self, function: &Function) -> Rc<Nests> {
        let (tree, loops) = (self.dominators(function), self.loops(function));
        let slot = &mut self.cache.nests;
        cached(slot, function.revision(), || {
            Nests::new(function, tree, loops)
        })
    }

    /// What an option of the running pass is set to.
    pub fn option(&self, option: PassOption) -> u32 {
        let setting = self.pass.settings().find(|it| it.0 == option);
        setting.map_or(option.default, |it| it.1)
    }

    /// Answers whether accesses of this function can overlap.
    pub fn aliasing(&mut self, function: &Function) -> Aliasing {
        Aliasing::new(self.program(function), self.id)
    }

    /// Tells the user what was done to the code at `span`.
    pub fn applied(&mut self, span: Span, message: impl Display) {
        let name = &self.module.declaration(self.id).name;
        self.report.remark(RemarkKind::Applied, name, span, message);
    }

    /// Tells the user why the code at `span` was left alone.
    pub fn missed(&mut self, span: Span, message: impl Display) {
        self.missed_because(span, message, None);
    }

    /// Like [`missed`](Self::missed), for a message such as "it may overwrite", which the text at `cause` ends.
    pub fn missed_because(&mut self, span: Span, message: impl Display, cause: Option<Span>) {
        let name = &self.module.declaration(self.id).name;
        if let Some(remark) = self.report.remark(RemarkKind::Missed, name, span, message) {
            remark.cause = cause;
        }
    }

    /// Adds `amount` to the statistic `what`, such as "loads removed".
    pub fn count(&mut self, what: &'static str, amount: usize) {
        self.report.count(what, amount);
    }
}
