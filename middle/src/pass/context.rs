//! What a pass has besides the code: analyses, the target, and a place for its remarks.
//!
//! An analysis is cached with the revision of the function that it was computed from, and is
//! recomputed when asked for at another. So a pass never says what it preserved, and cannot say it
//! wrongly. Results are shared pointers: a pass may keep a snapshot while it edits.

use super::{RemarkKind, Report};
use crate::Target;
use crate::analysis::{Aliasing, Dominators, Frequencies, Loops, ProgramFacts, Ranges};
use crate::ir::{Block, FuncId, Function, Module, Revision, Span};
use cranelift_entity::SecondaryMap;
use std::fmt::Display;
use std::rc::Rc;

struct Cached<T>(Option<(Revision, Rc<T>)>);

impl<T> Cached<T> {
    fn get(&mut self, revision: Revision, compute: impl FnOnce() -> T) -> Rc<T> {
        match &self.0 {
            Some((at, result)) if *at == revision => result.clone(),
            _ => self.0.insert((revision, Rc::new(compute()))).1.clone(),
        }
    }
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Cached(None)
    }
}

impl<T> Clone for Cached<T> {
    fn clone(&self) -> Self {
        Cached(self.0.clone())
    }
}

#[derive(Clone, Default)]
struct FunctionCache {
    dominators: Cached<Dominators<Block>>,
    loops: Cached<Loops<Block>>,
    frequencies: Cached<Frequencies>,
    ranges: Cached<Ranges>,
    shallow_ranges: Cached<Ranges>,
}

/// The analyses computed so far.
#[derive(Default)]
pub(super) struct Cache {
    functions: SecondaryMap<FuncId, FunctionCache>,
    /// Kept for one pass at least: while each function keeps its behaviour, they stay true.
    program: Option<Rc<ProgramFacts>>,
}

impl Cache {
    pub(super) fn forget_program(&mut self) {
        self.program = None;
    }
}

/// The surroundings of a pass over the whole program.
pub struct ModuleContext<'a> {
    pub(super) cache: &'a mut Cache,
    pub(super) target: &'a dyn Target,
    pub(super) report: &'a mut Report,
}

impl ModuleContext<'_> {
    /// The context for work on one function of `module`.
    pub fn function<'a>(&'a mut self, module: &'a Module, id: FuncId) -> Context<'a> {
        Context {
            module,
            id,
            cache: self.cache,
            target: self.target,
            report: self.report,
        }
    }

    /// The call graph and the effects of each function, as they were when the pass first asked.
    pub fn program(&mut self, module: &Module) -> Rc<ProgramFacts> {
        let compute = || Rc::new(ProgramFacts::new(module));
        self.cache.program.get_or_insert_with(compute).clone()
    }

    /// Adds `amount` to the statistic `what`, such as "functions removed".
    pub fn count(&mut self, what: &'static str, amount: usize) {
        self.report.count(what, amount);
    }
}

/// The surroundings of a pass over one function. Methods that take a function want that one.
pub struct Context<'a> {
    module: &'a Module,
    id: FuncId,
    cache: &'a mut Cache,
    target: &'a dyn Target,
    report: &'a mut Report,
}

impl<'a> Context<'a> {
    /// The rest of the program.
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
        let cached = &mut self.cache.functions[self.id].dominators;
        cached.get(function.flow_revision(), || Dominators::new(function))
    }

    /// The loops.
    pub fn loops(&mut self, function: &Function) -> Rc<Loops<Block>> {
        let tree = self.dominators(function);
        let cached = &mut self.cache.functions[self.id].loops;
        cached.get(function.flow_revision(), || Loops::new(function, &tree))
    }

    /// The ranges of integers as far as nearby conditions show them, which is far cheaper.
    pub(crate) fn shallow_ranges(&mut self, function: &Function) -> Rc<Ranges> {
        let tree = self.dominators(function);
        let cached = &mut self.cache.functions[self.id].shallow_ranges;
        cached.get(function.revision(), || Ranges::shallow(function, tree))
    }

    /// The estimated frequencies of blocks and edges.
    pub fn frequencies(&mut self, function: &Function) -> Rc<Frequencies> {
        let (tree, loops) = (self.dominators(function), self.loops(function));
        let cached = &mut self.cache.functions[self.id].frequencies;
        cached.get(function.revision(), || {
            Frequencies::new(function, &tree, &loops)
        })
    }

    /// The ranges of integers.
    pub fn ranges(&mut self, function: &Function) -> Rc<Ranges> {
        let (tree, loops) = (self.dominators(function), self.loops(function));
        let cached = &mut self.cache.functions[self.id].ranges;
        cached.get(function.revision(), || Ranges::new(function, tree, &loops))
    }

    /// The call graph and the effects of each function, as they were when the pass first asked.
    pub fn program(&mut self, function: &Function) -> Rc<ProgramFacts> {
        let compute = || Rc::new(ProgramFacts::with_body(self.module, self.id, function));
        self.cache.program.get_or_insert_with(compute).clone()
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

    /// Like [`missed`](Self::missed), for a message whose last words point at `cause`.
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
