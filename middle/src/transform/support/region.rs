//! Copies a set of blocks, within a function or into another.
//!
//! A [`Region`] is a snapshot, so it can be copied many times while the original is rewired. Phis
//! stay phis, even with one input.

use super::Copies;
use crate::ir::{Block, CaseCounts, Function, InstData, Position, Span, Value, ValueList};
use rustc_hash::FxHashMap;

/// A snapshot of some blocks, to be copied. A copy has the edges of the original among its own blocks
/// and out of them, but none that enters it: add those with [`retarget`].
pub struct Region {
    blocks: Vec<BlockTemplate>,
}

struct BlockTemplate {
    original: Block,
    name: Box<str>,
    /// All but the terminator. Phis have no inputs here.
    body: Vec<InstTemplate>,
    terminator: (InstData, Span),
    case_counts: Option<CaseCounts>,
    /// Each successor, with the values that its phis take from this block.
    edges: Vec<(Block, ValueList)>,
}

struct InstTemplate {
    data: InstData,
    span: Span,
    result: Option<(Value, Box<str>)>,
}

/// What each block and value became in one copy. What was not copied stands for itself.
#[derive(Default)]
pub struct CloneMap {
    blocks: FxHashMap<Block, Block>,
    values: FxHashMap<Value, Value>,
}

impl CloneMap {
    /// What `original` became.
    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }

    /// What `original` became.
    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    /// Makes the copy go to `replacement` where the original went to `exit`, which is not copied.
    pub(crate) fn redirect(&mut self, exit: Block, replacement: Block) {
        self.blocks.insert(exit, replacement);
    }

    /// Makes the copy read `replacement` where the original read `value`.
    pub fn substitute(&mut self, value: Value, replacement: Value) {
        self.values.insert(value, replacement);
    }
}

impl Region {
    /// Takes a snapshot of `blocks`, which are in an order where definitions precede their uses.
    pub fn capture(function: &Function, blocks: &[Block]) -> Region {
        let blocks = blocks
            .iter()
            .map(|&block| BlockTemplate::capture(function, block));
        Region {
            blocks: blocks.collect(),
        }
    }

    /// Adds a copy to the function that it came from, and records it in `copies`.
    pub fn duplicate(
        &self,
        function: &mut Function,
        after: Block,
        copies: &mut Copies,
    ) -> CloneMap {
        let map = self.instantiate(function, after, CloneMap::default());
        let insts = self.blocks.iter().flat_map(|block| &block.body);
        for &(original, _) in insts.flat_map(|it| &it.result) {
            copies.record(original, map.value(original));
        }
        map
    }

    /// Adds a copy directly after the block `after`.
    pub fn instantiate(
        &self,
        function: &mut Function,
        mut after: Block,
        mut map: CloneMap,
    ) -> CloneMap {
        map.blocks.reserve(self.blocks.len());
        map.values
            .reserve(self.blocks.iter().map(|it| it.body.len()).sum());
        for block in &self.blocks {
            after = function.add_block_after(after, &block.name);
            map.blocks.insert(block.original, after);
            for inst in &block.body {
                let mut data = inst.data.clone();
                data.map_operands(|operand| map.value(operand));
                let copy = function.insert(Position::End(after), data, inst.span);
                if let Some(((original, name), result)) =
                    inst.result.as_ref().zip(function.result(copy))
                {
                    map.values.insert(*original, result);
                    if !name.is_empty() {
                        function.name_value(result, name);
                    }
                }
            }
        }
        for block in &self.blocks {
            let copy = map.block(block.original);
            let (mut data, span) = block.terminator.clone();
            data.map_operands(|operand| map.value(operand));
            data.map_targets(|target| map.block(target));
            function.set_terminator(copy, data, span);
            if block.case_counts.is_some() {
                function.set_case_counts(copy, block.case_counts.clone());
            }
            for (successor, values) in &block.edges {
                let values: ValueList = values.iter().map(|&it| map.value(it)).collect();
                function.set_edge_values(copy, map.block(*successor), &values);
            }
        }
        map
    }
}

impl BlockTemplate {
    fn capture(function: &Function, block: Block) -> BlockTemplate {
        let mut body: Vec<InstTemplate> = (function.insts(block))
            .map(|inst| InstTemplate {
                data: match *function.data(inst) {
                    InstData::Phi { ty, .. } => InstData::Phi {
                        ty,
                        inputs: ValueList::new(),
                    },
                    ref data => data.clone(),
                },
                span: function.span(inst),
                result: (function.result(inst)).map(|it| (it, function.value_stem(it).into())),
            })
            .collect();
        let last = body.pop().expect("a block has a terminator");
        let successors = function.successors(block).iter();
        BlockTemplate {
            original: block,
            name: function.block_stem(block).into(),
            body,
            terminator: (last.data, last.span),
            case_counts: function.case_counts(block).cloned(),
            edges: successors
                .map(|&to| (to, function.edge_values(block, to)))
                .collect(),
        }
    }
}

/// Makes `from` go to `new`, a copy of `old`, with the same values for its phis.
pub fn retarget(function: &mut Function, from: Block, old: Block, new: Block) {
    let values = function.edge_values(from, old);
    function.redirect_edge(from, old, new);
    function.set_edge_values(from, new, &values);
}
