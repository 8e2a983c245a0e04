//! All that a loop without effects leaves behind, and a way round the loop that gives the same.

use crate::analysis::{Loop, Loops};
use crate::ir::{BinaryOp, Block, Builder, Function, Inst, InstData, Span, Use, Value};
use crate::transform::support::{LIKELY, loop_span, set_odds_of};

/// The largest loop that is examined, in instructions.
const MAX_INSTS: usize = 80;

/// A small innermost loop that only computes and loads, and always leaves for the same block.
pub(super) struct PureLoop<'l> {
    pub(super) loops: &'l Loops<Block>,
    pub(super) id: Loop,
    pub(super) preheader: Block,
    pub(super) header: Block,
    pub(super) latch: Block,
    pub(super) span: Span,
    target: Block,
    /// The results: the phis of the target, and then the values that are used directly.
    phis: Vec<Inst>,
    escaping: Vec<Value>,
}

impl<'l> PureLoop<'l> {
    pub(super) fn new(
        function: &Function,
        loops: &'l Loops<Block>,
        id: Loop,
    ) -> Option<PureLoop<'l>> {
        let insts = || loops.blocks(id).iter().flat_map(|&it| function.insts(it));
        let has_effect =
            |inst| function.data(inst).may_have_effect() && !function.data(inst).is_terminator();
        if !loops.is_reducible()
            || !loops.children(id).is_empty()
            || insts().nth(MAX_INSTS).is_some()
            || insts().any(has_effect)
        {
            return None;
        }
        let exits = loops.exits(function, id);
        let target = exits.first()?.1;
        let mut this = PureLoop {
            loops,
            id,
            preheader: loops.preheader(function, id)?,
            header: loops.header(id),
            latch: loops.latch(function, id)?,
            span: loop_span(function, loops, id),
            target,
            phis: function.phis(target).map(|(phi, _)| phi).collect(),
            escaping: Vec::new(),
        };
        let values = insts().filter_map(|it| function.result(it));
        this.escaping = values
            .filter(|&it| !this.later_uses(function, it).is_empty())
            .collect();
        exits.iter().all(|&(_, to)| to == target).then_some(this)
    }

    pub(super) fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    pub(super) fn is_invariant(&self, function: &Function, value: Value) -> bool {
        self.loops.is_invariant(function, self.id, value)
    }

    pub(super) fn code<'f>(&self, function: &'f Function) -> impl Iterator<Item = &'f InstData> {
        let insts = self
            .loops
            .blocks(self.id)
            .iter()
            .flat_map(|&it| function.insts(it));
        insts.map(|it| function.data(it))
    }

    /// The results, when the loop is left from `block`.
    pub(super) fn results(&self, function: &Function, block: Block) -> Vec<Value> {
        let passed = self.phis.iter().map(|&phi| function.phi_input(phi, block));
        passed.chain(self.escaping.iter().copied()).collect()
    }

    fn later_uses(&self, function: &Function, value: Value) -> Vec<Use> {
        let uses = function.uses(value).iter().copied();
        uses.filter(|&it| !self.contains(function.use_block(it)))
            .collect()
    }

    /// A builder for the conditions of [`bypass`](Self::bypass).
    pub(super) fn before<'f>(&self, function: &'f mut Function) -> Builder<'f> {
        let mut builder = Builder::at_end(function, self.preheader);
        builder.at(self.span);
        builder
    }

    /// Where all `conditions` hold, skips the loop and takes its results from `emit`. Later code
    /// then uses new values, so plans that name the old ones must be applied first.
    pub(super) fn bypass(
        &self,
        function: &mut Function,
        conditions: Vec<Value>,
        emit: impl FnOnce(&mut Builder<'_>) -> Vec<Value>,
    ) {
        let mut builder = self.before(function);
        let always = builder.constant(true);
        let holds = conditions
            .into_iter()
            .reduce(|a, b| builder.binary(BinaryOp::And, a, b));
        let slow = function.split_edge(self.preheader, self.header, "preheader");
        let direct = function.add_block_before(slow, "closed");
        let mut builder = self.before(function);
        builder.branch(holds.unwrap_or(always), direct, slow);
        builder.switch_to(direct);
        let results = emit(&mut builder);
        builder.jump(self.target);
        set_odds_of(function, self.preheader, direct, LIKELY);
        let (passed, escaping) = results.split_at(self.phis.len());
        for (&phi, &value) in self.phis.iter().zip(passed) {
            function.set_phi_input(phi, direct, value);
        }
        for (&value, &closed) in self.escaping.iter().zip(escaping) {
            let (uses, ty) = (self.later_uses(function, value), function.type_of(value));
            let sources = function.predecessors(self.target).iter();
            let inputs: Vec<(Block, Value)> = sources
                .map(|&it| (it, if it == direct { closed } else { value }))
                .collect();
            let merged = Builder::at_end(function, self.target)
                .at(self.span)
                .phi(ty, &inputs);
            function.name_value_after(merged, value);
            uses.into_iter()
                .for_each(|it| function.set_operand(it.inst(), it.position(), merged));
        }
    }
}
