//! The body of a function: arenas of blocks, instructions and values, and the only code that
//! edits them.
//!
//! The methods come in three families: `values` (constants, uses, names), `layout` (the order of
//! blocks and instructions) and `edges` (terminators, predecessors, phis). After each of them:
//!
//! - a value's use list holds exactly the operands that name it;
//! - a block's successors are the distinct targets of its terminator, and its predecessors are
//!   the blocks that have it as a successor;
//! - each phi has one input for each predecessor of its block, in the same order.
//!
//! Types and dominance are the caller's to keep, and the verifier's to check.

mod compact;
mod counts;
mod edges;
mod layout;
mod relocate;
mod values;

pub use counts::CaseCounts;
pub use edges::{Branch, CompareBranch};
pub use layout::Position;
pub use values::{Subscript, Use, ValueDef};

use super::facts::{Fact, Facts};
use super::labels::{Label, Labels};
use super::{Block, FuncId, Inst, InstData, Signature, Span, Type, Value};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The body of a function in SSA form. Its name and linkage are in its
/// [`Declaration`](super::Declaration).
#[derive(Clone)]
pub struct Function {
    params: Vec<Value>,
    /// Whether each parameter is [restricted](Self::restrict).
    restricted: Vec<bool>,
    result_type: Option<Type>,
    blocks: PrimaryMap<Block, BlockNode>,
    insts: PrimaryMap<Inst, InstNode>,
    values: PrimaryMap<Value, ValueNode>,
    /// The values that no instruction defines, so that each exists once.
    leaves: FxHashMap<ValueDef, Value>,
    case_counts: FxHashMap<Inst, CaseCounts>,
    entry: Block,
    last_block: Block,
    placed_insts: usize,
    /// How many instructions there were when they were last put in order.
    ordered_insts: usize,
    value_labels: Labels,
    block_labels: Labels,
    /// Those of its module, so that an analysis of one body can ask.
    pub(super) facts: Facts,
    /// Likewise, the functions that promise a fresh result, in increasing order.
    pub(super) allocators: Arc<[FuncId]>,
    identity: Identity,
    edits: u64,
    edge_edits: u64,
}

#[derive(Clone)]
struct BlockNode {
    label: Label,
    removed: bool,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    predecessors: SmallVec<[Block; 4]>,
    successors: SmallVec<[Block; 4]>,
    /// For each successor, where this block stands among its predecessors.
    edge_slots: SmallVec<[u32; 4]>,
}

#[derive(Clone)]
struct InstNode {
    data: InstData,
    result: PackedOption<Value>,
    span: Span,
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
    /// For each operand, where this use stands in that value's use list.
    use_slots: SmallVec<[u32; 4]>,
}

#[derive(Clone)]
struct ValueNode {
    def: ValueDef,
    ty: Type,
    label: Label,
    uses: SmallVec<[Use; 2]>,
}

/// Tells bodies apart, copies included, so that a cache never takes one for another.
struct Identity(u64);

impl Identity {
    fn fresh() -> Identity {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Identity(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Identity {
        Identity::fresh()
    }
}

/// A state of a function. While it stays equal, so does whatever was computed from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    identity: u64,
    edits: u64,
}

impl Function {
    /// A body with the parameters of `signature` and an empty entry block.
    pub fn new(signature: &Signature) -> Function {
        let mut block_labels = Labels::default();
        let mut blocks = PrimaryMap::new();
        let entry = blocks.push(BlockNode::new(block_labels.like("entry")));
        let mut function = Function {
            params: Vec::new(),
            restricted: vec![false; signature.params.len()],
            result_type: signature.result,
            blocks,
            insts: PrimaryMap::new(),
            values: PrimaryMap::new(),
            leaves: FxHashMap::default(),
            case_counts: FxHashMap::default(),
            entry,
            last_block: entry,
            placed_insts: 0,
            ordered_insts: 0,
            value_labels: Labels::default(),
            block_labels,
            facts: Facts::default(),
            allocators: Arc::default(),
            identity: Identity::fresh(),
            edits: 0,
            edge_edits: 0,
        };
        for (position, &ty) in signature.params.iter().enumerate() {
            let param = function.new_value(ValueDef::Param(position), ty);
            function.params.push(param);
        }
        function
    }

    /// Whether the module that it is defined in states `fact`.
    pub fn assumes(&self, fact: Fact) -> bool {
        self.facts.contains(fact)
    }

    /// The parameters, in order.
    pub fn params(&self) -> &[Value] {
        &self.params
    }

    /// States that while a call runs, a byte that is written at all, and is accessed through an address
    /// that comes from the parameter at `position`, is accessed through no other. The fact is of this
    /// body's calls alone, so a copy that is inlined does not have it.
    pub fn restrict(&mut self, position: usize) {
        self.restricted[position] = true;
        self.note_edit();
    }

    /// The positions of the parameters that are [restricted](Self::restrict).
    pub fn restricted_params(&self) -> impl Iterator<Item = usize> {
        (0..self.params.len()).filter(|&it| self.restricted[it])
    }

    /// Whether some parameter is [restricted](Self::restrict). That speaks only of the accesses that
    /// run, so a pass may then not add a store on a path that had none.
    pub fn has_restricted_params(&self) -> bool {
        self.restricted.contains(&true)
    }

    /// Whether `value` is the result of a call that promises a [fresh](super::Promise::Fresh) object.
    pub fn is_fresh(&self, value: Value) -> bool {
        let callee = self.def_data(value).and_then(InstData::callee);
        callee.is_some_and(|it| self.allocators.binary_search(&it).is_ok())
    }

    /// The type that the function returns.
    pub fn result_type(&self) -> Option<Type> {
        self.result_type
    }

    /// Drops the unused parameters that `keep` does not mark, and changes the result type.
    pub(super) fn narrow_signature(&mut self, keep: &[bool], result_type: Option<Type>) {
        let mut marks = keep.iter();
        self.params.retain(|_| marks.next() == Some(&true));
        let mut marks = keep.iter();
        self.restricted.retain(|_| marks.next() == Some(&true));
        for (position, &param) in self.params.iter().enumerate() {
            self.values[param].def = ValueDef::Param(position);
        }
        self.result_type = result_type;
        self.note_edit();
    }

    /// What `inst` does.
    pub fn data(&self, inst: Inst) -> &InstData {
        &self.insts[inst].data
    }

    /// The value that `inst` defines.
    pub fn result(&self, inst: Inst) -> Option<Value> {
        self.insts[inst].result.expand()
    }

    /// The source text that `inst` came from.
    pub fn span(&self, inst: Inst) -> Span {
        self.insts[inst].span
    }

    /// The number of instructions.
    pub fn size(&self) -> usize {
        self.placed_insts
    }

    /// A table that has a row for each block already, and so need not grow step by step.
    pub fn block_map<T: Clone + Default>(&self) -> SecondaryMap<Block, T> {
        table(self.blocks.len())
    }

    /// The same for instructions.
    pub fn inst_map<T: Clone + Default>(&self) -> SecondaryMap<Inst, T> {
        table(self.insts.len())
    }

    /// The same for values.
    pub fn value_map<T: Clone + Default>(&self) -> SecondaryMap<Value, T> {
        table(self.values.len())
    }

    /// Changes with every edit.
    pub fn revision(&self) -> Revision {
        Revision {
            identity: self.identity.0,
            edits: self.edits,
        }
    }

    /// Changes when a block or an edge comes or goes.
    pub fn flow_revision(&self) -> Revision {
        Revision {
            identity: self.identity.0,
            edits: self.edge_edits,
        }
    }

    pub(super) fn note_edit(&mut self) {
        self.edits += 1;
    }

    fn note_flow_edit(&mut self) {
        self.edits += 1;
        self.edge_edits += 1;
    }
}

fn table<K: EntityRef, T: Clone + Default>(rows: usize) -> SecondaryMap<K, T> {
    let mut table = SecondaryMap::new();
    table.resize(rows);
    table
}

impl BlockNode {
    fn new(label: Label) -> BlockNode {
        BlockNode {
            label,
            removed: false,
            previous: None.into(),
            next: None.into(),
            first: None.into(),
            last: None.into(),
            predecessors: SmallVec::new(),
            successors: SmallVec::new(),
            edge_slots: SmallVec::new(),
        }
    }
}
