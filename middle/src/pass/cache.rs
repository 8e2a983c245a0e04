//! The analyses computed so far, and what each is valid for.
//!
//! An analysis is kept with the revision of the function that it was computed from, and is
//! recomputed when asked for at another. So a pass never says what it preserved, and cannot say it
//! wrongly. The facts of the whole program are solved again only if the summary of some body has changed.

use crate::analysis::{
    Dominators, Frequencies, Loops, Nests, ProgramFacts, Ranges, Summaries, Summary,
};
use crate::ir::{Block, FuncId, Function, Module, Revision};
use cranelift_entity::SecondaryMap;
use std::rc::Rc;

pub(super) type Cached<T> = Option<(Revision, Rc<T>)>;

pub(super) fn cached<T>(
    slot: &mut Cached<T>,
    revision: Revision,
    compute: impl FnOnce() -> T,
) -> Rc<T> {
    slot.take_if(|(at, _)| *at != revision);
    slot.get_or_insert_with(|| (revision, compute().into()))
        .1
        .clone()
}

#[derive(Clone, Default)]
pub(super) struct FunctionCache {
    pub(super) dominators: Cached<Dominators<Block>>,
    pub(super) loops: Cached<Loops<Block>>,
    pub(super) frequencies: Cached<Frequencies>,
    pub(super) ranges: Cached<Ranges>,
    pub(super) shallow_ranges: Cached<Ranges>,
    pub(super) nests: Cached<Nests>,
    summarised: Option<Revision>,
}

#[derive(Default)]
pub(super) struct Cache {
    pub(super) functions: SecondaryMap<FuncId, FunctionCache>,
    summaries: Summaries,
    /// With the edits of the module that they were solved at.
    program: Option<(u64, Rc<ProgramFacts>)>,
    /// Whether those need no look at the bodies. They do not within a pass: while each function keeps
    /// its behaviour, they stay true.
    pub(super) is_program_current: bool,
    /// Grows whenever they come to say something else.
    pub(super) program_version: u64,
}

impl Cache {
    /// `edited` is a body that a pass has taken out of the module.
    pub(super) fn program(
        &mut self,
        module: &Module,
        edited: Option<(FuncId, &Function)>,
    ) -> Rc<ProgramFacts> {
        let mut is_valid = true;
        if !std::mem::replace(&mut self.is_program_current, true) {
            let is_same_module =
                matches!(self.program, Some((edits, _)) if edits == module.edits());
            is_valid = is_same_module;
            for (id, body) in module.bodies().chain(edited) {
                // An edit of the module may have made a global constant.
                let before = self.functions[id].summarised.replace(body.revision());
                if before != Some(body.revision()) || !is_same_module {
                    let summary = Summary::new(module, body);
                    is_valid &= *self.summaries[id] == summary;
                    self.summaries[id] = summary.into();
                }
            }
        }
        match &self.program {
            Some((_, facts)) if is_valid => facts.clone(),
            old => {
                let facts = Rc::new(ProgramFacts::solve(module, &self.summaries));
                self.program_version +=
                    u64::from(!old.as_ref().is_some_and(|it| it.1.says_the_same(&facts)));
                self.program.insert((module.edits(), facts)).1.clone()
            }
        }
    }
}
