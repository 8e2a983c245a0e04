//! All that a loop without effects leaves behind, and a way round the loop that gives the same.

use crate::analysis::LoopModel;
use crate::ir::{Block, Builder, Function, Inst, Span, Use, Value};
use crate::pass::Context;
use crate::transform::support::{LIKELY, is_unlikely, loop_models, set_odds_of};

/// The largest loop that is examined, in instructions.
const MAX_INSTS: usize = 80;

/// What it takes to skip a small innermost loop that only computes and loads.
pub(super) struct Bypass {
    pub(super) model: LoopModel,
    pub(super) span: Span,
    /// The block that every exit leads to.
    target: Block,
    /// The results: the phis of the target, and then the values that are used directly.
    phis: Vec<Inst>,
    escaping: Vec<Value>,
}

impl Bypass {
    /// One for each loop that can have one, later loops first.
    pub(super) fn all(function: &mut Function, context: &mut Context<'_>) -> Vec<Bypass> {
        let models = loop_models(function, context).into_iter();
        models.filter_map(|it| Bypass::new(function, it)).collect()
    }

    fn new(function: &Function, model: LoopModel) -> Option<Bypass> {
        let is_small = model.insts(function).nth(MAX_INSTS).is_none();
        // A loop behind an unlikely test has a bypass already.
        (is_small && !is_unlikely(function, model.preheader)).then_some(())?;
        // The proofs follow each block once in an iteration, and cover only values.
        let has_effect = |inst| function.data(inst).writes_or_calls();
        (model.is_acyclic() && !model.insts(function).any(has_effect)).then_some(())?;
        let exits = model.exits(function);
        let target = exits.first()?.1;
        let is_used_directly = |&it: &Value| !direct_uses(function, &model, it).is_empty();
        let escaping: Vec<Value> = model.live_out(function).filter(is_used_directly).collect();
        // Those get a phi in the target, which would have no input for an edge from elsewhere.
        let can_merge = escaping.is_empty() || function.predecessors(target).len() == exits.len();
        (can_merge && exits.iter().all(|it| it.1 == target)).then(|| Bypass {
            span: model.span(function),
            target,
            phis: function.phis(target).map(|(phi, _)| phi).collect(),
            escaping,
            model,
        })
    }

    /// The results, when the loop is left from `block`.
    pub(super) fn results(&self, function: &Function, block: Block) -> Vec<Value> {
        let passed = self.phis.iter().map(|&phi| function.phi_input(phi, block));
        passed.chain(self.escaping.iter().copied()).collect()
    }

    /// Where all the `conditions` hold, skips the loop and takes its `results`. Later code then uses
    /// new values, so plans that name the old ones must be applied first.
    pub(super) fn apply(
        &self,
        function: &mut Function,
        conditions: impl FnOnce(&mut Builder<'_>) -> Vec<Value>,
        results: impl FnOnce(&mut Builder<'_>) -> Vec<Value>,
    ) {
        let slow = function.split_edge(self.model.preheader, self.model.header, "preheader");
        let direct = function.add_block_before(slow, "closed");
        let builder = &mut Builder::at_end(function, self.model.preheader);
        let conditions = conditions(builder.at(self.span));
        let holds = builder
            .all(conditions)
            .unwrap_or_else(|| builder.constant(true));
        builder.branch(holds, direct, slow);
        builder.switch_to(direct);
        let results = results(builder);
        builder.jump(self.target);
        set_odds_of(function, self.model.preheader, direct, LIKELY);

        let (passed, escaping) = results.split_at(self.phis.len());
        for (&phi, &value) in self.phis.iter().zip(passed) {
            function.set_phi_input(phi, direct, value);
        }
        for (&value, &closed) in self.escaping.iter().zip(escaping) {
            let uses = direct_uses(function, &self.model, value);
            let ty = function.type_of(value);
            let input = |&from: &Block| (from, if from == direct { closed } else { value });
            let inputs: Vec<_> = function
                .predecessors(self.target)
                .iter()
                .map(input)
                .collect();
            let merged = Builder::at_end(function, self.target)
                .at(self.span)
                .phi(ty, &inputs);
            function.name_value_after(merged, value);
            function.set_uses(&uses, merged);
        }
    }
}

/// The uses of `value` after the loop, but for those on its exit edges.
fn direct_uses(function: &Function, model: &LoopModel, value: Value) -> Vec<Use> {
    let mut uses = model.later_uses(function, value);
    uses.retain(|&it| !model.contains(function.use_block(it)));
    uses
}
