//! Slices of a loop's body: the instructions that a value needs, or that need it, with the branches that
//! decide whether they run (Weiser). A copy of the loop can be pruned to one.
//!
//! The header's test is in no slice, as every copy keeps it.

use crate::analysis::{CountedLoop, Dominators, ReversedFlow};
use crate::ir::{Block, Builder, Function, Inst, Predicate, Value};
use crate::transform::nests::edit::{mapped, set_test};
use crate::transform::support::{CloneMap, Region};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;

/// Those of the function, which are computed only if a loop needs slices.
pub(super) type PostDominators = OnceCell<Dominators<Block>>;

pub(super) type Slice = FxHashSet<Inst>;

/// The control dependences within an iteration.
#[derive(Default)]
pub(super) struct Control {
    /// Where the sides of each branch meet.
    meetings: FxHashMap<Block, Block>,
    /// For each block, those whose branches decide whether it runs,
    deciders: FxHashMap<Block, Vec<Block>>,
    /// and those about which its own decides.
    decided: FxHashMap<Block, Vec<Block>>,
}

impl Control {
    /// Fails if the sides of a branch are not known to meet, as in a function that never returns.
    pub(super) fn new(
        function: &Function,
        counted: &CountedLoop,
        cached: &PostDominators,
    ) -> Option<Control> {
        let tree = cached.get_or_init(|| Dominators::new(&ReversedFlow::new(function)));
        let mut control = Control::default();
        for &block in &counted.blocks()[1..] {
            let meeting = tree.parent(block).filter(|&it| counted.contains(it))?;
            control.meetings.insert(block, meeting);
            for &side in function.successors(block) {
                for decided in tree.ancestors(side).take_while(|&it| it != meeting) {
                    control.deciders.entry(decided).or_default().push(block);
                    control.decided.entry(block).or_default().push(decided);
                }
            }
        }
        Some(control)
    }

    /// Whether a branch of `slice` decides whether `block` runs.
    pub(super) fn is_decided_by(&self, function: &Function, block: Block, slice: &Slice) -> bool {
        let deciders = self.deciders.get(&block).into_iter().flatten();
        deciders
            .filter_map(|&it| function.terminator(it))
            .any(|it| slice.contains(&it))
    }

    /// All in the loop that `phis` of its header have an influence on, in any iteration.
    pub(super) fn forward(
        &self,
        function: &Function,
        counted: &CountedLoop,
        phis: Vec<Inst>,
    ) -> Slice {
        closure(phis, |inst, open| {
            open.extend(
                function
                    .result(inst)
                    .into_iter()
                    .flat_map(|it| counted.users(function, it)),
            );
            if function.data(inst).is_terminator() {
                let block = function.block_of(inst);
                let decided = self.decided.get(&block).into_iter().flatten();
                open.extend(decided.flat_map(|&it| function.insts(it)));
                let phis = function
                    .successors(block)
                    .iter()
                    .flat_map(|&it| function.phis(it));
                open.extend(phis.map(|it| it.0));
            }
        })
    }

    /// `insts`, with the branches that they depend on. With `follows_operands` they then need nothing else of
    /// the loop but its counter.
    pub(super) fn backward(
        &self,
        function: &Function,
        counted: &CountedLoop,
        insts: Vec<Inst>,
        follows_operands: bool,
    ) -> Slice {
        closure(insts, |inst, open| {
            let (data, block) = (function.data(inst), function.block_of(inst));
            let varies = |&it: &Value| it != counted.counter && !counted.is_invariant(function, it);
            let operands = data.operands().filter(|it| follows_operands && varies(it));
            open.extend(operands.filter_map(|it| function.def_inst(it)));
            let mut blocks = self.deciders.get(&block).cloned().unwrap_or_default();
            if data.is_phi() && block != counted.header {
                blocks.extend(function.predecessors(block));
            }
            open.extend(blocks.into_iter().filter_map(|it| function.terminator(it)));
        })
    }
}

fn closure(mut open: Vec<Inst>, mut step: impl FnMut(Inst, &mut Vec<Inst>)) -> Slice {
    let mut found = Slice::default();
    while let Some(inst) = open.pop() {
        if found.insert(inst) {
            step(inst, &mut open);
        }
    }
    found
}

/// A loop, ready to be copied within its function or into another.
pub(super) struct Template {
    region: Region,
    /// The instructions of each block.
    insts: Vec<Vec<Inst>>,
    /// The phis of the header, each with its result.
    phis: Vec<(Inst, Value)>,
    /// What steps the counter.
    step: Option<Inst>,
}

/// One copy of a [`Template`].
pub(super) struct LoopCopy {
    /// Its blocks, counter and exit.
    pub(super) counted: CountedLoop,
    pub(super) map: CloneMap,
    /// Each instruction of the original with its copy, in their order.
    pub(super) insts: Vec<(Inst, Inst)>,
    /// The instructions of the original that make it count.
    counting: Slice,
}

impl Template {
    pub(super) fn new(function: &Function, counted: &CountedLoop) -> Template {
        Template {
            region: Region::capture(function, counted.blocks()),
            insts: counted
                .blocks()
                .iter()
                .map(|&it| function.insts(it).collect())
                .collect(),
            phis: function.phis(counted.header).collect(),
            step: function.def_inst(counted.next(function, counted.phi)),
        }
    }

    /// Ends the builder's block with a copy whose phis start as `initial` says, and whose counter stops at `end`.
    /// The builder is left at its exit.
    pub(super) fn emit(
        &self,
        builder: &mut Builder<'_>,
        original: &CountedLoop,
        mut map: CloneMap,
        initial: impl Fn(Inst) -> Value,
        end: Value,
    ) -> LoopCopy {
        let preheader = builder.block();
        let function = builder.function_mut();
        let exit = function.add_block_after(preheader, "loop.exit");
        map.redirect(original.exit, exit);
        let map = self.region.instantiate(function, preheader, map);
        let mut counted = mapped(function, original, &map);
        counted.preheader = preheader;
        builder.jump(counted.header);

        let function = builder.function_mut();
        let values: Vec<Value> = self.phis.iter().map(|it| initial(it.0)).collect();
        function.set_edge_values(preheader, counted.header, &values);
        let mut insts = Vec::new();
        for (own, &block) in self.insts.iter().zip(original.blocks()) {
            insts.extend(own.iter().copied().zip(function.insts(map.block(block))));
        }
        // The header ends with its test and its branch, which are replaced.
        insts.drain(self.phis.len()..self.insts[0].len());
        let towards = if counted.step > 0 {
            Predicate::Slt
        } else {
            Predicate::Sgt
        };
        set_test(function, &counted, towards, end);
        builder.switch_to(exit);
        let counting = self.step.into_iter().chain([original.phi]).collect();
        LoopCopy {
            counted,
            map,
            insts,
            counting,
        }
    }
}

impl LoopCopy {
    /// Leaves only the copies of what `keeps` accepts, which must be closed as a slice is, and those that
    /// count. That may leave blocks unreachable.
    pub(super) fn prune(
        &self,
        function: &mut Function,
        control: &Control,
        keeps: impl Fn(Inst) -> bool,
    ) {
        let dropped = self
            .insts
            .iter()
            .filter(|it| !keeps(it.0) && !self.counting.contains(&it.0));
        let (terminators, others): (Vec<Inst>, Vec<Inst>) = dropped
            .map(|it| it.1)
            .partition(|&it| function.data(it).is_terminator());
        others.into_iter().for_each(|it| function.remove_inst(it));
        let meetings: FxHashMap<Block, Block> = (control.meetings.iter())
            .map(|(&block, &meeting)| (self.map.block(block), self.map.block(meeting)))
            .collect();
        for terminator in terminators {
            let block = function.block_of(terminator);
            if function.successors(block).len() > 1 {
                function.set_jump(block, meetings[&block]);
            }
        }
    }
}
