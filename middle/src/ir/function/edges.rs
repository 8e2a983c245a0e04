//! Control-flow edges, and the phis that must follow them.
//!
//! Between two blocks there is at most one edge. Input `i` of a phi belongs to predecessor `i` of
//! its block, and each edge remembers that `i`. So finding or removing an edge costs one step for
//! each phi, however many predecessors there are.

use super::Function;
use super::layout::Position;
use crate::graph::FlowGraph;
use crate::ir::{Block, Inst, InstData, Odds, Predicate, Span, Type, Use, Value, ValueList};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// The two ways out of a block, and what chooses between them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Branch {
    /// An `i1`.
    pub condition: Value,
    /// The next block if the condition holds.
    pub if_true: Block,
    /// The next block if it does not.
    pub if_false: Block,
    /// How often it holds, if something better than a guess is known.
    pub odds: Option<Odds>,
}

/// A branch, with the comparison that it tests.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CompareBranch {
    /// The relation tested.
    pub predicate: Predicate,
    /// The left operand.
    pub lhs: Value,
    /// The right operand.
    pub rhs: Value,
    /// The next block if the relation holds.
    pub if_true: Block,
    /// The next block if it does not.
    pub if_false: Block,
    /// How often it holds, if something better than a guess is known.
    pub odds: Option<Odds>,
}

impl Function {
    /// The instruction that ends `block`, once it has one.
    pub fn terminator(&self, block: Block) -> Option<Inst> {
        let last = self.blocks[block].last.expand();
        last.filter(|&inst| self.data(inst).is_terminator())
    }

    /// What the terminator of `block` does, once it has one.
    pub fn terminator_data(&self, block: Block) -> Option<&InstData> {
        self.terminator(block).map(|inst| self.data(inst))
    }

    /// Every `ret`.
    pub fn returns(&self) -> Vec<Inst> {
        let last_blocks = self.blocks().filter(|&it| self.successors(it).is_empty());
        last_blocks.filter_map(|it| self.terminator(it)).collect()
    }

    /// The end of `block`, if that is a branch.
    pub fn branch(&self, block: Block) -> Option<Branch> {
        match *self.terminator_data(block)? {
            InstData::Branch {
                condition,
                if_true,
                if_false,
                odds,
            } => Some(Branch {
                condition,
                if_true,
                if_false,
                odds,
            }),
            _ => None,
        }
    }

    /// The end of `block`, if that is a branch on a comparison.
    pub fn compare_branch(&self, block: Block) -> Option<CompareBranch> {
        let branch = self.branch(block)?;
        match *self.def_data(branch.condition)? {
            InstData::Compare {
                predicate,
                lhs,
                rhs,
            } => Some(CompareBranch {
                predicate,
                lhs,
                rhs,
                if_true: branch.if_true,
                if_false: branch.if_false,
                odds: branch.odds,
            }),
            _ => None,
        }
    }

    /// The blocks that can run directly before `block`, each once.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block].predecessors
    }

    /// The blocks that can run directly after `block`, each once, as its terminator orders them.
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.blocks[block].successors
    }

    /// The phis of `block`, each with its result.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = (Inst, Value)> {
        self.insts(block)
            .take_while(|&inst| self.data(inst).is_phi())
            .filter_map(|phi| Some((phi, self.result(phi)?)))
    }

    /// Each predecessor of the block of `phi`, with the value that it gives.
    pub fn phi_inputs(&self, phi: Inst) -> impl Iterator<Item = (Block, Value)> {
        let predecessors = self.predecessors(self.block_of(phi));
        predecessors.iter().copied().zip(self.data(phi).operands())
    }

    /// The value that `phi` takes when control comes from `predecessor`.
    pub fn phi_input(&self, phi: Inst, predecessor: Block) -> Value {
        let slot = self.edge_slot(predecessor, self.block_of(phi));
        let input = self.data(phi).operand(slot);
        input.expect("a phi has an input for each predecessor")
    }

    /// The values that the phis of `to` take when control comes from `from`.
    pub fn edge_values(&self, from: Block, to: Block) -> ValueList {
        let inputs = self.phis(to).map(|(phi, _)| self.phi_input(phi, from));
        inputs.collect()
    }

    /// What `value` will be in `to` when control comes from `from`, unless `to` computes it.
    pub fn value_on_edge(&self, value: Value, from: Block, to: Block) -> Option<Value> {
        match self
            .def_inst(value)
            .filter(|_| self.def_block(value) == Some(to))
        {
            Some(inst) => self.data(inst).is_phi().then(|| self.phi_input(inst, from)),
            None => Some(value),
        }
    }

    /// The block at whose end or within which an operand is read: a phi reads on the edge.
    pub fn use_block(&self, operand: Use) -> Block {
        let block = self.block_of(operand.inst());
        if self.data(operand.inst()).is_phi() {
            self.predecessors(block)[operand.position()]
        } else {
            block
        }
    }

    /// Adds a phi at the start of `block`. Its inputs are pending until
    /// [`set_phi_input`](Self::set_phi_input) gives them.
    pub fn add_phi(&mut self, block: Block, ty: Type, span: Span) -> (Inst, Value) {
        let inputs = SmallVec::from_elem(self.pending(ty), self.predecessors(block).len());
        let first = self.first_inst(block);
        let position = first.map_or(Position::End(block), Position::Before);
        let phi = self.insert(position, InstData::Phi { ty, inputs }, span);
        (phi, self.result(phi).expect("a phi has a result"))
    }

    /// Sets the value that `phi` takes when control comes from `predecessor`.
    pub fn set_phi_input(&mut self, phi: Inst, predecessor: Block, value: Value) {
        let slot = self.edge_slot(predecessor, self.block_of(phi));
        self.set_operand(phi, slot, value);
    }

    /// Sets the values that the phis of `to` take when control comes from `from`.
    pub fn set_edge_values(&mut self, from: Block, to: Block, values: &[Value]) {
        for (phi, &value) in self.phi_list(to).into_iter().zip(values) {
            self.set_phi_input(phi, from, value);
        }
    }

    /// Ends `block` with `data`, replacing its terminator if it has one. A terminator with only
    /// one distinct target becomes a jump. Edges that stay keep their phi inputs, edges that go
    /// lose them, and new edges get pending ones.
    pub fn set_terminator(&mut self, block: Block, mut data: InstData, span: Span) -> Inst {
        debug_assert!(data.is_terminator());
        let successors = distinct(data.targets());
        if let [target] = successors[..] {
            data = InstData::Jump { target };
        }
        self.set_successors(block, &successors);
        if let Some(inst) = self.terminator(block) {
            if let (InstData::Switch { .. }, InstData::Jump { .. } | InstData::Branch { .. }) =
                (self.data(inst), &data)
            {
                self.case_counts.remove(&inst);
            }
            self.swap_data(inst, data);
            self.insts[inst].span = span;
            return inst;
        }
        let inst = self.new_inst(data, span);
        self.link_inst(inst, Position::End(block));
        inst
    }

    /// Ends `block` with a jump to `target`, in place of its terminator.
    pub fn set_jump(&mut self, block: Block, target: Block) {
        let span = self.terminator_span(block);
        self.set_terminator(block, InstData::Jump { target }, span);
    }

    /// The source text of the terminator of `block`.
    pub fn terminator_span(&self, block: Block) -> Span {
        let terminator = self.terminator(block);
        terminator.map_or(Span::default(), |inst| self.span(inst))
    }

    /// Makes `from` go to `new` wherever it went to `old`.
    pub fn redirect_edge(&mut self, from: Block, old: Block, new: Block) {
        if let Some(mut data) = self.terminator_data(from).cloned() {
            data.map_targets(|target| if target == old { new } else { target });
            self.set_terminator(from, data, self.terminator_span(from));
        }
    }

    /// Puts a new, empty block on the edge from `from` to `to`.
    pub fn split_edge(&mut self, from: Block, to: Block, name: &str) -> Block {
        self.split_predecessors(to, &[from], name)
    }

    /// Makes `predecessors` reach `block` through one new block, which merges their phi inputs.
    pub fn split_predecessors(
        &mut self,
        block: Block,
        predecessors: &[Block],
        name: &str,
    ) -> Block {
        let middle = self.add_block_before(block, name);
        let span = self.terminator_span(predecessors[0]);
        let phis: Vec<(Inst, Value)> = self.phis(block).collect();
        let inputs: Vec<ValueList> = (phis.iter())
            .map(|&(phi, _)| {
                predecessors
                    .iter()
                    .map(|&from| self.phi_input(phi, from))
                    .collect()
            })
            .collect();
        for &from in predecessors {
            self.redirect_edge(from, block, middle);
        }
        self.set_terminator(middle, InstData::Jump { target: block }, span);
        for ((phi, result), inputs) in phis.into_iter().zip(inputs) {
            let mut merged = inputs[0];
            if inputs.iter().any(|&input| input != merged) {
                let ty = self.type_of(result);
                let data = InstData::Phi { ty, inputs };
                let merge = self.insert(Position::End(middle), data, self.span(phi));
                merged = self.result(merge).expect("a phi has a result");
                self.name_value_after(merged, result);
            }
            self.set_phi_input(phi, middle, merged);
        }
        middle
    }

    /// Moves `first`, which is not a phi, and all after it to a new block, which the old one then
    /// jumps to.
    pub fn split_block(&mut self, first: Inst, name: &str) -> Block {
        let block = self.block_of(first);
        let tail = self.add_block_after(block, name);
        self.move_tail(block, Some(first), tail);
        self.set_terminator(block, InstData::Jump { target: tail }, self.span(first));
        tail
    }

    /// Appends `block` to its only predecessor, which has no other successor, and removes it.
    pub fn merge_into_predecessor(&mut self, block: Block) {
        let predecessor = self.predecessors(block)[0];
        debug_assert!(self.predecessors(block).len() == 1);
        debug_assert!(self.successors(predecessor) == [block] && predecessor != block);
        for phi in self.phi_list(block) {
            self.replace_with_value(phi, self.phi_input(phi, predecessor));
        }
        if let Some(jump) = self.terminator(predecessor) {
            self.remove_inst(jump);
        }
        self.move_tail(block, self.first_inst(block), predecessor);
        self.remove_block(block);
    }

    /// Removes the blocks that no path from the entry reaches.
    pub fn remove_unreachable_blocks(&mut self) {
        let mut reached = vec![false; self.block_bound()];
        let mut stack = Vec::with_capacity(self.block_bound());
        stack.push(self.entry());
        while let Some(block) = stack.pop() {
            if !std::mem::replace(&mut reached[block.index()], true) {
                stack.extend_from_slice(self.successors(block));
            }
        }
        let lost: Vec<Block> = self.blocks().filter(|it| !reached[it.index()]).collect();
        for block in lost {
            self.remove_block(block);
        }
    }

    /// Moves the instructions of `from`, starting at `first`, and its outgoing edges to the end
    /// of `to`, which has no terminator.
    fn move_tail(&mut self, from: Block, first: Option<Inst>, to: Block) {
        let mut cursor = first;
        while let Some(inst) = cursor {
            cursor = self.next_inst(inst);
            self.unlink_inst(inst);
            self.link_inst(inst, Position::End(to));
        }
        let successors = std::mem::take(&mut self.blocks[from].successors);
        let slots = std::mem::take(&mut self.blocks[from].edge_slots);
        for (&successor, &slot) in successors.iter().zip(&slots) {
            self.blocks[successor].predecessors[slot as usize] = to;
        }
        self.blocks[to].successors = successors;
        self.blocks[to].edge_slots = slots;
        self.note_flow_edit();
    }

    pub(super) fn set_successors(&mut self, block: Block, new: &[Block]) {
        if self.successors(block) == new {
            return;
        }
        let old = SmallVec::<[Block; 4]>::from_slice(self.successors(block));
        for &successor in old.iter().filter(|successor| !new.contains(successor)) {
            self.remove_predecessor(successor, self.edge_slot(block, successor));
        }
        let slots = new.iter().map(|&successor| {
            if old.contains(&successor) {
                self.edge_slot(block, successor) as u32
            } else {
                self.add_predecessor(successor, block)
            }
        });
        self.blocks[block].edge_slots = slots.collect();
        self.blocks[block].successors = SmallVec::from_slice(new);
        self.note_flow_edit();
    }

    fn add_predecessor(&mut self, block: Block, predecessor: Block) -> u32 {
        let slot = self.predecessors(block).len();
        self.blocks[block].predecessors.push(predecessor);
        for phi in self.phi_list(block) {
            let InstData::Phi { ty, .. } = *self.data(phi) else {
                continue;
            };
            let pending = self.pending(ty);
            let use_slot = self.record_use(pending, phi, slot);
            let node = &mut self.insts[phi];
            node.use_slots.push(use_slot);
            if let InstData::Phi { inputs, .. } = &mut node.data {
                inputs.push(pending);
            }
        }
        slot as u32
    }

    /// Removes the predecessor at `slot` by moving the last one there.
    fn remove_predecessor(&mut self, block: Block, slot: usize) {
        let last = self.predecessors(block).len() - 1;
        for phi in self.phi_list(block) {
            if let Some(moved) = self.data(phi).operand(last) {
                self.set_operand(phi, slot, moved);
                self.drop_last_use_by(phi);
            }
            if let InstData::Phi { inputs, .. } = &mut self.insts[phi].data {
                inputs.pop();
            }
        }
        self.blocks[block].predecessors.swap_remove(slot);
        if let Some(&moved) = self.predecessors(block).get(slot) {
            let edge = self.edge_index(moved, block);
            self.blocks[moved].edge_slots[edge] = slot as u32;
        }
    }

    fn phi_list(&self, block: Block) -> SmallVec<[Inst; 8]> {
        self.phis(block).map(|(phi, _)| phi).collect()
    }

    /// Where `from` stands among the predecessors of `to`.
    pub fn edge_slot(&self, from: Block, to: Block) -> usize {
        self.blocks[from].edge_slots[self.edge_index(from, to)] as usize
    }

    /// Where `to` stands among the successors of `from`.
    fn edge_index(&self, from: Block, to: Block) -> usize {
        let index = self.successors(from).iter().position(|&block| block == to);
        index.expect("there is an edge between the blocks")
    }
}

impl FlowGraph for Function {
    type Node = Block;

    fn entry(&self) -> Block {
        self.entry()
    }

    fn node_bound(&self) -> usize {
        self.block_bound()
    }

    fn successors(&self, block: Block) -> &[Block] {
        self.successors(block)
    }

    fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors(block)
    }
}

/// `blocks` without repetitions, in order of first appearance.
fn distinct(mut blocks: SmallVec<[Block; 2]>) -> SmallVec<[Block; 2]> {
    if blocks.len() <= 2 {
        blocks.dedup();
    } else {
        let mut seen = FxHashSet::default();
        blocks.retain(|block| seen.insert(*block));
    }
    blocks
}
