//! The one description of a loop that every loop analysis and pass starts from.

use crate::analysis::flow::loop_ends;
use crate::analysis::{Loop, Loops, ProgramFacts};
use crate::ir::{Block, Fact, Function, Inst, Span, Use, Value};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// A natural loop with a preheader and one latch, as [`simplify_loops`] leaves every loop.
///
/// It is a snapshot: blocks that are added later are not in it.
///
/// [`simplify_loops`]: crate::transform::simplify_loops
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoopModel {
    /// The forest that it is part of.
    pub loops: Rc<Loops<Block>>,
    /// Its handle there.
    pub id: Loop,
    /// The only block that enters it, and which leads nowhere else.
    pub preheader: Block,
    /// The block that starts each iteration. Its phis are what the loop carries.
    pub header: Block,
    /// The only block that goes back to the header.
    pub latch: Block,
}

impl LoopModel {
    /// The model of one loop, if it is in that form.
    pub fn new(function: &Function, loops: &Rc<Loops<Block>>, id: Loop) -> Option<LoopModel> {
        Some(LoopModel {
            preheader: loops.preheader(function, id)?,
            header: loops.header(id),
            latch: loops.latch(function, id)?,
            loops: loops.clone(),
            id,
        })
    }

    /// Its blocks, with those of the loops inside it, in reverse postorder.
    pub fn blocks(&self) -> &[Block] {
        self.loops.blocks(self.id)
    }

    /// Its blocks that are in no loop inside it.
    pub fn own_blocks(&self) -> impl Iterator<Item = Block> {
        let is_own = |&block: &Block| self.loops.innermost(block) == Some(self.id);
        self.blocks().iter().copied().filter(is_own)
    }

    /// Its instructions, definitions before their uses.
    pub fn insts(&self, function: &Function) -> impl Iterator<Item = Inst> {
        function.insts_in(self.blocks())
    }

    /// Whether `block` is one of its own, or of a loop inside it.
    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    /// Whether no other loop lies inside it.
    pub fn is_innermost(&self) -> bool {
        self.loops.children(self.id).is_empty()
    }

    /// Whether no cycle at all lies inside it, so that no block runs twice in an iteration.
    pub fn is_acyclic(&self) -> bool {
        self.is_innermost() && self.loops.is_reducible_within(self.id)
    }

    /// The edges that leave it, as pairs of a block inside and a block outside.
    pub fn exits(&self, function: &Function) -> Vec<(Block, Block)> {
        self.loops.exits(function, self.id)
    }

    /// Whether `value` is defined outside it.
    pub fn is_invariant(&self, function: &Function, value: Value) -> bool {
        function
            .def_block(value)
            .is_none_or(|it| !self.contains(it))
    }

    /// What a phi of the header starts as.
    pub fn initial(&self, function: &Function, phi: Inst) -> Value {
        function.phi_input(phi, self.preheader)
    }

    /// What a phi of the header is in the next iteration.
    pub fn next(&self, function: &Function, phi: Inst) -> Value {
        function.phi_input(phi, self.latch)
    }

    /// The instructions in it that read `value`.
    pub fn users(&self, function: &Function, value: Value) -> impl Iterator<Item = Inst> {
        (function.users(value)).filter(|&it| self.contains(function.block_of(it)))
    }

    /// The uses of `value` by instructions outside it.
    pub fn later_uses(&self, function: &Function, value: Value) -> Vec<Use> {
        let is_later = |it: &Use| !self.contains(function.block_of(it.inst()));
        function
            .uses(value)
            .iter()
            .copied()
            .filter(is_later)
            .collect()
    }

    /// Its values that are used after it.
    pub fn live_out(&self, function: &Function) -> impl Iterator<Item = Value> {
        let results = self.insts(function).filter_map(|it| function.result(it));
        results.filter(|&it| !self.later_uses(function, it).is_empty())
    }

    /// Whether every iteration that starts gets to the latch or to an exit. The loop then does no
    /// input or output.
    pub fn is_quiet(&self, function: &Function, program: &ProgramFacts) -> bool {
        let mut callees = self
            .insts(function)
            .filter_map(|it| function.data(it).callee());
        let inner_loops_end = || {
            let mut inner = self.blocks()[1..]
                .iter()
                .filter_map(|&it| self.loops.headed_by(it));
            self.loops.is_reducible_within(self.id)
                && inner.all(|it| loop_ends(function, &self.loops, it))
        };
        (function.assumes(Fact::LoopsEnd) || inner_loops_end())
            && callees.all(|it| program.effects(it).returns())
    }

    /// Whether it is [quiet](Self::is_quiet) and has one exit, so that nothing else can end it.
    pub fn has_one_way_out(&self, function: &Function, program: &ProgramFacts) -> bool {
        self.exits(function).len() == 1 && self.is_quiet(function, program)
    }

    /// The source text that stands for it in remarks: the test that keeps it going.
    pub fn span(&self, function: &Function) -> Span {
        let exits = self.exits(function);
        let test = exits.iter().find(|it| it.0 == self.latch).or(exits.first());
        let block = test.map_or(self.header, |it| it.0);
        let condition = (function.branch(block)).and_then(|it| function.def_inst(it.condition));
        condition.map_or(function.terminator_span(block), |it| function.span(it))
    }

    /// `sources`, and all in the loop that is computed from them, in this iteration or a later one.
    pub fn computed_from(
        &self,
        function: &Function,
        sources: impl IntoIterator<Item = Value>,
    ) -> FxHashSet<Value> {
        let mut stack: Vec<Value> = sources.into_iter().collect();
        let mut found: FxHashSet<Value> = stack.iter().copied().collect();
        while let Some(value) = stack.pop() {
            let results = self
                .users(function, value)
                .filter_map(|it| function.result(it));
            stack.extend(results.filter(|&it| found.insert(it)));
        }
        found
    }

    /// All in the loop that the operands of `users` are computed from.
    pub fn needed_by(&self, function: &Function, mut users: Vec<Inst>) -> FxHashSet<Value> {
        let mut found = FxHashSet::default();
        while let Some(inst) = users.pop() {
            let operands = function.data(inst).operands();
            let new = operands.filter(|&it| !self.is_invariant(function, it) && found.insert(it));
            users.extend(new.filter_map(|it| function.def_inst(it)));
        }
        found
    }
}
