//! What the nest passes share: one snapshot of the analyses, and how a refusal is reported.

use super::locality::Locality;
use crate::analysis::{
    Access, Aliasing, CountedLoop, Dependences, Loop, LoopModel, Nests, Ranges, Scope,
};
use crate::ir::{Function, Inst, Span};
use crate::pass::Context;
use crate::transform::support::{is_unlikely, simplified_nests};
use cranelift_entity::SecondaryMap;
use std::cell::OnceCell;
use std::rc::Rc;

/// Why a transformation that looked worthwhile was not made.
pub(super) struct Refusal {
    reason: &'static str,
    /// The code that the last words of the reason point at.
    cause: Option<Span>,
}

impl From<&'static str> for Refusal {
    fn from(reason: &'static str) -> Refusal {
        let cause = None;
        Refusal { reason, cause }
    }
}

impl Refusal {
    pub(super) fn at(reason: &'static str, function: &Function, cause: Inst) -> Refusal {
        let cause = Some(function.span(cause));
        Refusal { reason, cause }
    }

    /// The order of two accesses would change.
    pub(super) fn conflict(function: &Function, (a, b): (&Access, &Access)) -> Refusal {
        let reason = "another iteration may touch the same element as";
        Refusal::at(reason, function, if a.is_write { b.inst } else { a.inst })
    }
}

/// The analyses of a function before a pass edits it.
pub(super) struct Planner<'a, 'c> {
    pub(super) function: &'a Function,
    pub(super) nests: &'a Nests,
    pub(super) context: &'a mut Context<'c>,
    facts: &'a OnceCell<(Rc<Ranges>, Aliasing)>,
}

impl<'a, 'c> Planner<'a, 'c> {
    /// `facts` is where it keeps what it computes only if asked.
    pub(super) fn new(
        function: &'a Function,
        nests: &'a Nests,
        context: &'a mut Context<'c>,
        facts: &'a OnceCell<(Rc<Ranges>, Aliasing)>,
    ) -> Self {
        Planner {
            function,
            nests,
            context,
            facts,
        }
    }

    /// Tells the user why the loop at `span` was not `what`.
    pub(super) fn report(&mut self, span: Span, what: &str, Refusal { reason, cause }: Refusal) {
        let message = format_args!("not {what}: {reason}");
        self.context.missed_because(span, message, cause);
    }

    pub(super) fn aliasing(&mut self) -> &'a Aliasing {
        &self.facts().1
    }

    pub(super) fn ranges(&mut self) -> &'a Ranges {
        &self.facts().0
    }

    pub(super) fn locality<'d>(&self, dependences: &'d Dependences<'d>) -> Locality<'d> {
        let line = self.context.target().line_bytes().into();
        Locality { dependences, line }
    }

    /// The dependences within one nest, or two that follow each other.
    pub(super) fn dependences<'t>(
        &mut self,
        tops: &'t [&'t CountedLoop],
    ) -> Result<Dependences<'t>, Refusal>
    where
        'a: 't,
    {
        let (function, nests, (ranges, aliasing)) = (self.function, self.nests, self.facts());
        let scope = Scope {
            function,
            nests,
            ranges,
            tops,
        };
        Dependences::new(scope, aliasing).map_err(|inst| match function.data(inst) {
            data if data.callee().is_some() => Refusal::at("the order matters to", function, inst),
            data if data.is_vector() => "it is vectorised already".into(),
            _ => "it has too many accesses to compare".into(),
        })
    }

    fn facts(&mut self) -> &'a (Rc<Ranges>, Aliasing) {
        let (function, context) = (self.function, &mut self.context);
        (self.facts).get_or_init(|| (context.shallow_ranges(function), context.aliasing(function)))
    }
}

/// Whether the loop, or one of the nearest around it, runs only if a likely test has failed.
pub(super) fn is_cold(function: &Function, model: &LoopModel) -> bool {
    const MAX_DEPTH: usize = 16;
    let around = model.loops.around(model.header).take(MAX_DEPTH);
    around
        .filter_map(|it| model.loops.preheader(function, it))
        .any(|it| is_unlikely(function, it))
}

/// Asks `plan` about each counted loop, inner ones first, but about none that holds a loop with a
/// plan. So no two plans edit the same blocks. They come later loops first and must be applied in that
/// order, because an edit may give a loop's results new names, which plans for later loops hold.
/// A refusal is reported as "not `what`".
pub(super) fn plan_nests<P>(
    function: &mut Function,
    context: &mut Context<'_>,
    what: &str,
    mut plan: impl FnMut(&mut Planner<'_, '_>, &CountedLoop) -> Result<Option<P>, Refusal>,
) -> Vec<P> {
    let (nests, facts) = (&*simplified_nests(function, context), &OnceCell::new());
    let mut planner = Planner::new(function, nests, context, facts);
    let mut is_taken: SecondaryMap<Loop, bool> = SecondaryMap::new();
    let mut plans = Vec::new();
    for id in nests.loops.inner_first() {
        if let Some(counted) = nests
            .counted(id)
            .filter(|it| !is_taken[id] && !is_cold(function, it))
        {
            let found = plan(&mut planner, counted).unwrap_or_else(|refusal| {
                planner.report(counted.span, what, refusal);
                None
            });
            is_taken[id] = found.is_some();
            plans.extend(found);
        }
        if let Some(parent) = nests.loops.parent(id) {
            is_taken[parent] |= is_taken[id];
        }
    }
    plans
}
