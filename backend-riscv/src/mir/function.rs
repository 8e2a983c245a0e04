//! A machine function: its blocks, registers, stack slots, calls and jump tables.

use super::{
    CallSite, Inst, Opcode, Operands, OperandsId, Reg, RegClass, RegMap, RegSet, Room, Setting,
    Strip, Symbol, VirtualVector,
};
use crate::isa::Isa;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};
use std::hash::{Hash, Hasher};
use sysyc_middle::ir::{FuncId, Span};

/// A basic block of one machine function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Block(u32);
entity_impl!(Block, "bb");

/// A piece of a function's stack frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slot(u32);
entity_impl!(Slot, "slot");

/// A [`CallSite`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct CallId(u32);
entity_impl!(CallId, "call");

/// A [`JumpTable`] of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TableId(u32);
entity_impl!(TableId, "table");

/// How far a function has come. Each form keeps the promises that its description makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// Each virtual register has one definition, which dominates its uses, and constants are defined
    /// in the entry block. A physical register is live only between a copy and a call, a return or
    /// the function's start.
    Ssa,
    /// There are no phis, so a virtual register may have several definitions.
    Virtual,
    /// There are no virtual registers.
    Allocated,
    /// The frame is laid out: there are no slots, and every immediate fits.
    Framed,
}

/// What a slot is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotKind {
    /// An object of the program, of this many bytes.
    Object(u64),
    /// The contents of one register.
    Spill,
    /// The stack arguments that this function is given, with this many bytes of its own below them.
    /// A variadic function puts its argument registers there.
    Incoming(u64),
    /// The stack arguments that it passes, of at most this many bytes.
    Outgoing(u64),
}

/// For each index, which edge of the block that jumps through the table is taken.
pub(crate) type JumpTable = Vec<u32>;

/// One way out of a block.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub(crate) target: Block,
    /// The share of the block's runs that leave this way.
    pub(crate) probability: f32,
    /// The register that each phi of the target takes when control comes this way.
    pub(crate) phi_inputs: Vec<Reg>,
}

impl Edge {
    pub(crate) fn new(target: Block, probability: f32) -> Edge {
        Edge {
            target,
            probability,
            phi_inputs: Vec::new(),
        }
    }
}

/// The contents of a block.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockData {
    /// The registers that phis define. Their inputs are on the edges that lead here.
    pub(crate) phis: Vec<Reg>,
    /// The instructions; the last is the terminator.
    pub(crate) insts: Vec<Inst>,
    pub(crate) edges: SmallVec<[Edge; 2]>,
    /// The estimated number of runs for each call of the function.
    pub(crate) frequency: f32,
    /// The name of the IR block that this one came from, for dumps.
    pub(crate) origin: Option<Box<str>>,
    /// Whether the block starts at the start of a fetch packet.
    pub(crate) aligned: bool,
}

impl BlockData {
    pub(crate) fn terminator(&self) -> &Inst {
        self.insts.last().expect("a block ends in a terminator")
    }

    pub(crate) fn terminator_mut(&mut self) -> &mut Inst {
        self.insts.last_mut().expect("a block ends in a terminator")
    }

    /// Whether it ends by going back to the caller, itself or by way of a tail call.
    pub(crate) fn returns(&self) -> bool {
        matches!(self.terminator().op, Opcode::Ret | Opcode::TailCall)
    }

    /// The instructions before the terminator.
    pub(crate) fn body(&self) -> &[Inst] {
        &self.insts[..self.insts.len() - 1]
    }

    pub(crate) fn successors(&self) -> impl Iterator<Item = Block> {
        self.edges.iter().map(|edge| edge.target)
    }

    /// How often the edge with this index is taken for each call of the function.
    pub(crate) fn edge_frequency(&self, edge: usize) -> f32 {
        self.frequency * self.edges[edge].probability
    }

    /// Adds instructions directly before the terminator.
    pub(crate) fn append(&mut self, insts: impl IntoIterator<Item = Inst>) {
        let end = self.insts.len() - 1;
        self.insts.splice(end..end, insts);
    }

    /// Adds instructions at the start.
    pub(crate) fn prepend(&mut self, insts: impl IntoIterator<Item = Inst>) {
        self.insts.splice(0..0, insts);
    }

    /// Adds each instruction before the one that now has its index, keeping their order.
    pub(crate) fn insert_all(&mut self, insertions: &mut [(usize, Inst)]) {
        if insertions.is_empty() {
            return;
        }
        insertions.sort_by_key(|&(index, _)| index);
        let mut insts = Vec::with_capacity(self.insts.len() + insertions.len());
        let mut copied = 0;
        for &(index, inst) in &*insertions {
            insts.extend_from_slice(&self.insts[copied..index]);
            insts.push(inst);
            copied = index;
        }
        insts.extend_from_slice(&self.insts[copied..]);
        self.insts = insts;
    }

    /// Ends the block with a jump to `target` in place of its terminator.
    pub(crate) fn set_jump(&mut self, target: Block) {
        let terminator = self.terminator_mut();
        *terminator = Inst::new(Opcode::Jump).at(terminator.span);
        self.edges = smallvec![Edge::new(target, 1.0)];
    }

    /// Negates the conditional branch that ends the block, and swaps its edges to match.
    pub(crate) fn invert_branch(&mut self) {
        let branch = self.terminator_mut();
        branch.op = branch.op.inverted();
        self.edges.swap(0, 1);
    }
}

/// The machine code of one function.
#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) id: FuncId,
    pub(crate) form: Form,
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    /// The blocks that are part of the function, entry first. Each can be reached.
    pub(crate) order: Vec<Block>,
    pub(crate) slots: PrimaryMap<Slot, SlotKind>,
    pub(crate) calls: PrimaryMap<CallId, CallSite>,
    pub(crate) tables: PrimaryMap<TableId, JumpTable>,
    pub(crate) vectors: PrimaryMap<VirtualVector, (Strip, Room)>,
    /// For each strip, its widest lanes, with the largest groups that they should have.
    pub(crate) strips: PrimaryMap<Strip, Setting>,
    pub(crate) vector_operands: PrimaryMap<OperandsId, (Strip, Operands<VirtualVector>)>,
    /// The physical registers that hold parameters at the start.
    pub(crate) parameters: RegSet,
    /// The registers that callers expect it to change.
    pub(crate) clobbers: RegSet,
    /// Whether it allocates on the stack as it runs, and so reaches its frame through [`Reg::FP`].
    pub(crate) has_frame_pointer: bool,
    /// The machine that it is for.
    pub(crate) isa: Isa,
    virtual_regs: Vec<Reg>,
}

impl Function {
    /// An empty function, which is taken to change `clobbers` until it is allocated.
    pub(crate) fn new(id: FuncId, clobbers: RegSet) -> Function {
        Function {
            id,
            form: Form::Ssa,
            blocks: PrimaryMap::new(),
            order: Vec::new(),
            slots: PrimaryMap::new(),
            calls: PrimaryMap::new(),
            tables: PrimaryMap::new(),
            vectors: PrimaryMap::new(),
            strips: PrimaryMap::new(),
            vector_operands: PrimaryMap::new(),
            parameters: RegSet::EMPTY,
            clobbers,
            has_frame_pointer: false,
            isa: Isa::default(),
            virtual_regs: Vec::new(),
        }
    }

    /// The block where execution starts. No edge leads to it.
    pub(crate) fn entry(&self) -> Block {
        self.order[0]
    }

    /// Adds an empty block at the end.
    pub(crate) fn add_block(&mut self, frequency: f32) -> Block {
        let block = self.blocks.push(BlockData {
            frequency,
            ..BlockData::default()
        });
        self.order.push(block);
        block
    }

    pub(crate) fn new_reg(&mut self, class: RegClass) -> Reg {
        let reg = Reg::new(self.reg_bound(), class);
        self.virtual_regs.push(reg);
        reg
    }

    /// Every virtual register made so far.
    pub(crate) fn virtual_regs(&self) -> &[Reg] {
        &self.virtual_regs
    }

    /// One more than the highest index of a register.
    pub(crate) fn reg_bound(&self) -> usize {
        Reg::PHYSICAL_COUNT + self.virtual_regs.len()
    }

    /// A map with the default value for every register.
    pub(crate) fn reg_map<T: Clone + Default>(&self) -> RegMap<T> {
        RegMap::new(self.reg_bound())
    }

    /// The blocks in order, each with its contents.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (Block, &BlockData)> {
        (self.order.iter()).map(|&block| (block, &self.blocks[block]))
    }

    pub(crate) fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.iter().flat_map(|(_, data)| &data.insts)
    }

    /// Each phi with each of its inputs.
    pub(crate) fn phi_inputs(&self) -> impl Iterator<Item = (Reg, Reg)> {
        let edges = self.iter().flat_map(|(_, data)| &data.edges);
        edges.flat_map(|edge| {
            let phis = self.blocks[edge.target].phis.iter().copied();
            phis.zip(edge.phi_inputs.iter().copied())
        })
    }

    /// Whether control can come back from one of its calls again, which is no edge of its graph.
    pub(crate) fn may_be_reentered(&self) -> bool {
        self.calls.values().any(|it| it.returns_twice)
    }

    /// Which registers hold constants. The function must be in SSA form.
    pub(crate) fn constant_regs(&self) -> RegMap<bool> {
        let mut is_constant: RegMap<bool> = self.reg_map();
        for inst in &self.blocks[self.entry()].insts {
            is_constant[inst.rd] = inst.is_constant();
        }
        is_constant
    }

    /// A number that changes when the code does.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for (block, data) in self.iter() {
            (block, data.phis.len(), data.aligned).hash(&mut hasher);
            for inst in &data.insts {
                (inst.op, inst.imm).hash(&mut hasher);
                (inst.rd, inst.rs1, inst.rs2).hash(&mut hasher);
            }
            data.successors()
                .for_each(|target| target.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// The vector instructions of a block with their operands, while those are virtual.
    pub(crate) fn virtual_vector_code<'f>(
        &'f self,
        data: &'f BlockData,
    ) -> impl Iterator<Item = (&'f Inst, &'f Operands<VirtualVector>)> {
        data.insts.iter().filter_map(|inst| match inst.symbol {
            Symbol::VirtualVectors(id) => Some((inst, &self.vector_operands[id].1)),
            _ => None,
        })
    }

    /// Edits each block, in order.
    pub(crate) fn edit_blocks(&mut self, mut edit: impl FnMut(&mut BlockData)) {
        for &block in &self.order {
            edit(&mut self.blocks[block]);
        }
    }

    /// Replaces each virtual register that an instruction or a phi reads.
    pub(crate) fn map_uses(&mut self, mut map: impl FnMut(Reg) -> Reg) {
        self.edit_blocks(|data| {
            for inst in &mut data.insts {
                inst.map_uses(&mut map);
            }
            let inputs = data.edges.iter_mut().flat_map(|edge| &mut edge.phi_inputs);
            for input in inputs.filter(|input| input.is_virtual()) {
                *input = map(*input);
            }
        });
    }

    /// The call that `inst` makes, if it makes one.
    pub(crate) fn call_site(&self, inst: &Inst) -> Option<&CallSite> {
        match inst.symbol {
            Symbol::Call(call) => Some(&self.calls[call]),
            _ => None,
        }
    }

    /// Every physical register that `inst` reads.
    pub(crate) fn physical_uses(&self, inst: &Inst) -> RegSet {
        let named = RegSet::if_physical(inst.rs1) | RegSet::if_physical(inst.rs2);
        named
            | self
                .call_site(inst)
                .map_or(RegSet::EMPTY, |it| it.arguments)
    }

    /// Every physical register that `inst` may write.
    pub(crate) fn physical_defs(&self, inst: &Inst) -> RegSet {
        let mut written = self.call_site(inst).map_or(RegSet::EMPTY, |it| {
            it.clobbers | RegSet::from_iter(it.second_result)
        });
        written |= RegSet::if_physical(inst.rd);
        if inst.writes_scratch() {
            written.insert(Reg::SCRATCH);
        }
        written
    }

    /// The physical registers that are live before `inst`, given those that are live after it.
    pub(crate) fn physical_live_before(&self, inst: &Inst, after: RegSet) -> RegSet {
        (after - self.physical_defs(inst)) | self.physical_uses(inst)
    }

    /// Puts a new block that only jumps on an edge of `from`.
    pub(crate) fn split_edge(&mut self, from: Block, edge: usize) -> Block {
        let middle = self.add_block(self.blocks[from].edge_frequency(edge));
        let source = &mut self.blocks[from];
        let first_half = Edge::new(middle, source.edges[edge].probability);
        let mut second_half = std::mem::replace(&mut source.edges[edge], first_half);
        second_half.probability = 1.0;
        let jump = Inst::new(Opcode::Jump).at(source.terminator().span);
        self.blocks[middle].insts.push(jump);
        self.blocks[middle].edges.push(second_half);
        middle
    }

    /// Makes `insts` run when an edge of `from` is taken, and only then. `is_only_way_in` says
    /// that no other edge has the same target.
    pub(crate) fn insert_on_edge(
        &mut self,
        from: Block,
        edge: usize,
        is_only_way_in: bool,
        insts: &[Inst],
    ) {
        if insts.is_empty() {
            return;
        }
        let terminator = *self.blocks[from].terminator();
        let insts = insts.iter().map(|inst| match inst.span {
            span if span == Span::default() => inst.at(terminator.span),
            _ => *inst,
        });
        if terminator.op == Opcode::Jump {
            self.blocks[from].append(insts);
        } else if is_only_way_in {
            let target = self.blocks[from].edges[edge].target;
            self.blocks[target].prepend(insts);
        } else {
            let middle = self.split_edge(from, edge);
            self.blocks[middle].append(insts);
        }
    }

    /// Drops the blocks that the entry no longer reaches.
    pub(crate) fn remove_unreachable_blocks(&mut self) {
        let reached = self.reachable_from([self.entry()]);
        self.order.retain(|&block| reached[block]);
    }

    /// Which blocks are among `roots`, or can run after one of them.
    pub(crate) fn reachable_from(
        &self,
        roots: impl IntoIterator<Item = Block>,
    ) -> cranelift_entity::SecondaryMap<Block, bool> {
        let mut reached = cranelift_entity::SecondaryMap::with_capacity(self.blocks.len());
        let mut pending: Vec<Block> = roots.into_iter().collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                pending.extend(self.blocks[block].successors());
            }
        }
        reached
    }
}
