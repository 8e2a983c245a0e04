//! The order of blocks in a function and of instructions in a block.
//!
//! Both are doubly linked lists threaded through the arenas, so inserting, moving and removing
//! take constant time. The order of blocks has no meaning beyond the entry block coming first.

use super::{BlockNode, Function, InstNode, ValueDef};
use crate::ir::labels::Label;
use crate::ir::{Block, Inst, InstData, Span, Value};
use smallvec::SmallVec;
use std::fmt;
use std::iter::successors;

/// A place for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Directly before this instruction.
    Before(Inst),
    /// At the end of this block, but before its terminator if it has one.
    End(Block),
}

impl Function {
    /// The block where execution starts. It has no predecessor.
    pub fn entry(&self) -> Block {
        self.entry
    }

    /// The blocks, entry first.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        successors(Some(self.entry), |&block| self.blocks[block].next.expand())
    }

    /// The number of blocks ever made, which bounds the index of each.
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// Whether `block` is still part of the function.
    pub fn has_block(&self, block: Block) -> bool {
        self.blocks.get(block).is_some_and(|node| !node.removed)
    }

    /// The instructions of `block`, in order.
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// The instructions of `block`, last first.
    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> {
        let last = self.blocks[block].last.expand();
        successors(last, |&inst| self.previous_inst(inst))
    }

    /// The instructions of every block.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The instructions of `blocks`, in that order.
    pub fn insts_in(&self, blocks: &[Block]) -> impl Iterator<Item = Inst> {
        blocks.iter().flat_map(|&block| self.insts(block))
    }

    /// The first instruction of `block`.
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// The instruction after `inst` in its block.
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    /// The instruction before `inst` in its block.
    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The first place in `block` for an instruction that is not a phi.
    pub fn after_phis(&self, block: Block) -> Position {
        let first = self.insts(block).find(|&inst| !self.data(inst).is_phi());
        first.map_or(Position::End(block), Position::Before)
    }

    /// Whether `inst` is still part of the function.
    pub fn has_inst(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    /// The block that holds `inst`.
    ///
    /// # Panics
    /// If `inst` was removed.
    pub fn block_of(&self, inst: Inst) -> Block {
        let block = self.insts[inst].block.expand();
        block.expect("the instruction is still in the function")
    }

    /// The block that defines `value`, if an instruction does.
    pub fn def_block(&self, value: Value) -> Option<Block> {
        self.insts[self.def_inst(value)?].block.expand()
    }

    /// The name of `block` in IR text.
    pub fn block_name(&self, block: Block) -> impl fmt::Display {
        self.block_labels.display(self.blocks[block].label)
    }

    /// The name that `block` was given, without its suffix.
    pub fn block_stem(&self, block: Block) -> &str {
        self.block_labels.stem(self.blocks[block].label)
    }

    /// Gives `block` exactly this name, which the caller knows to be free.
    pub(in crate::ir) fn restore_block_name(&mut self, block: Block, name: &str) {
        self.blocks[block].label = self.block_labels.exactly(name);
    }

    /// Adds an empty block at the end. A suffix is added to its name if that is taken.
    pub fn add_block(&mut self, name: &str) -> Block {
        self.add_block_after(self.last_block, name)
    }

    /// Adds an empty block directly after `previous`.
    pub fn add_block_after(&mut self, previous: Block, name: &str) -> Block {
        let label = self.block_labels.like(name);
        self.add_labelled_block(previous, label)
    }

    /// Adds an empty block directly before `next`, which is not the entry block.
    pub fn add_block_before(&mut self, next: Block, name: &str) -> Block {
        let previous = self.blocks[next].previous.expand();
        self.add_block_after(previous.expect("the entry block stays first"), name)
    }

    /// Adds an empty block named after `model`, directly after `previous`.
    pub fn add_block_like(&mut self, previous: Block, model: Block) -> Block {
        let label = self.block_labels.sibling(self.blocks[model].label);
        self.add_labelled_block(previous, label)
    }

    /// Moves `block`, which is not the entry block, directly after `previous`.
    pub fn move_block_after(&mut self, block: Block, previous: Block) {
        if block != previous && self.blocks[previous].next.expand() != Some(block) {
            self.unlink_block(block);
            self.link_block(block, previous);
            self.note_edit();
        }
    }

    /// Moves `block`, which is not the entry block, to the end.
    pub fn move_block_to_end(&mut self, block: Block) {
        self.move_block_after(block, self.last_block);
    }

    /// Adds an instruction that is not a terminator; for those see
    /// [`set_terminator`](Self::set_terminator).
    pub fn insert(&mut self, position: Position, data: InstData, span: Span) -> Inst {
        debug_assert!(!data.is_terminator());
        let inst = self.new_inst(data, span);
        self.link_inst(inst, position);
        inst
    }

    /// Moves an instruction that is neither a phi nor a terminator.
    pub fn move_inst(&mut self, inst: Inst, position: Position) {
        let (block, next) = self.resolve(position);
        let in_place = self.block_of(inst) == block && self.next_inst(inst) == next;
        if !in_place && next != Some(inst) {
            self.unlink_inst(inst);
            self.link_inst(inst, position);
        }
    }

    /// Removes an instruction; a terminator takes its edges with it. Any remaining users of the
    /// result must go too before the pass ends.
    pub fn remove_inst(&mut self, inst: Inst) {
        if self.data(inst).is_terminator() {
            self.set_successors(self.block_of(inst), &[]);
        }
        self.drop_uses_by(inst);
        self.unlink_inst(inst);
    }

    /// Removes a block with its instructions and outgoing edges. Any remaining predecessors must
    /// go too before the pass ends.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.blocks[block].last.expand() {
            self.remove_inst(inst);
        }
        self.unlink_block(block);
        self.blocks[block].removed = true;
        self.note_flow_edit();
    }

    pub(super) fn new_inst(&mut self, data: InstData, span: Span) -> Inst {
        let inst = self.insts.next_key();
        let result_type = data.result_type(|value| self.type_of(value));
        let result = result_type.map(|ty| self.new_value(ValueDef::Inst(inst), ty));
        self.insts.push(InstNode {
            data,
            result: result.into(),
            span,
            block: None.into(),
            previous: None.into(),
            next: None.into(),
            use_slots: SmallVec::new(),
        });
        self.record_uses_by(inst);
        inst
    }

    /// The block of a position, and the instruction that follows it.
    fn resolve(&self, position: Position) -> (Block, Option<Inst>) {
        match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, self.terminator(block)),
        }
    }

    pub(super) fn link_inst(&mut self, inst: Inst, position: Position) {
        let (block, next) = self.resolve(position);
        let back_link = match next {
            Some(next) => &mut self.insts[next].previous,
            None => &mut self.blocks[block].last,
        };
        let previous = std::mem::replace(back_link, inst.into());
        match previous.expand() {
            Some(previous) => self.insts[previous].next = inst.into(),
            None => self.blocks[block].first = inst.into(),
        }
        let node = &mut self.insts[inst];
        (node.block, node.previous, node.next) = (block.into(), previous, next.into());
        self.placed_insts += 1;
        self.note_edit();
    }

    pub(super) fn unlink_inst(&mut self, inst: Inst) {
        let block = self.block_of(inst);
        let node = &mut self.insts[inst];
        node.block = None.into();
        let (previous, next) = (node.previous.take(), node.next.take());
        match previous {
            Some(previous) => self.insts[previous].next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
        match next {
            Some(next) => self.insts[next].previous = previous.into(),
            None => self.blocks[block].last = previous.into(),
        }
        self.placed_insts -= 1;
        self.note_edit();
    }

    fn add_labelled_block(&mut self, previous: Block, label: Label) -> Block {
        let block = self.blocks.push(BlockNode::new(label));
        self.link_block(block, previous);
        self.note_flow_edit();
        block
    }

    fn link_block(&mut self, block: Block, previous: Block) {
        let next = std::mem::replace(&mut self.blocks[previous].next, block.into());
        match next.expand() {
            Some(next) => self.blocks[next].previous = block.into(),
            None => self.last_block = block,
        }
        self.blocks[block].previous = previous.into();
        self.blocks[block].next = next;
    }

    fn unlink_block(&mut self, block: Block) {
        let previous = self.blocks[block].previous.take();
        let previous = previous.expect("the entry block stays first");
        let next = self.blocks[block].next.take();
        self.blocks[previous].next = next.into();
        match next {
            Some(next) => self.blocks[next].previous = previous.into(),
            None => self.last_block = previous,
        }
    }
}
