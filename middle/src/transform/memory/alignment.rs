//! What an address can be expected to be a multiple of.
//!
//! A misaligned access is legal, but may take hundreds of cycles. So an expectation is enough to make a wide
//! access, and the program's own wide accesses are evidence, on the paths that run them.

use crate::analysis::{Dominators, KnownBits, constant_offset};
use crate::ir::{Block, Function, Module, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::rc::Rc;

/// No access is wider.
pub(super) const WORD_BYTES: u32 = 8;
/// The most accesses that are remembered for one base.
const MAX_WITNESSES: usize = 8;

pub(super) struct Alignments {
    tree: Rc<Dominators<Block>>,
    /// For an address: blocks that access memory at a constant distance from it, with what that shows.
    witnesses: FxHashMap<Value, SmallVec<[(Block, u32); 2]>>,
}

impl Alignments {
    pub(super) fn new(function: &Function, tree: Rc<Dominators<Block>>) -> Alignments {
        let mut witnesses: FxHashMap<Value, SmallVec<[(Block, u32); 2]>> = FxHashMap::default();
        for inst in function.insts_in(tree.reverse_postorder()) {
            let bytes = function
                .accessed_type(inst)
                .map(Type::bytes)
                .filter(|&it| it > 1);
            if let Some((bytes, address)) = bytes.zip(function.data(inst).accessed_address()) {
                let ((base, offset), block) =
                    (constant_offset(function, address), function.block_of(inst));
                let known = witnesses.entry(base).or_default();
                let is_new = !known
                    .iter()
                    .any(|it| it.1 >= bytes && tree.dominates(it.0, block));
                if is_new && offset % i64::from(bytes) == 0 && known.len() < MAX_WITNESSES {
                    known.push((block, bytes));
                }
            }
        }
        Alignments { tree, witnesses }
    }

    /// A power of two, at most a word, for `address` in `block`.
    pub(super) fn of(
        &self,
        function: &Function,
        module: &Module,
        mut address: Value,
        block: Block,
    ) -> u32 {
        // The bits that may be set in what the steps so far have added.
        let mut added = u64::from(WORD_BYTES);
        let mut best = self.of_base(function, module, address, block);
        for step in function.displacements(address) {
            let index = KnownBits::by_definition(function, step.index).unsigned_max();
            added |= 1 << (index.trailing_zeros() + step.stride.trailing_zeros()).min(63);
            address = step.base;
            best = best.max(
                self.of_base(function, module, address, block)
                    .min(1 << added.trailing_zeros()),
            );
        }
        best
    }

    fn of_base(&self, function: &Function, module: &Module, base: Value, block: Block) -> u32 {
        let global = function.as_global(base).map(|it| module.global(it));
        let usual = global
            .filter(|it| it.attributes.section.is_none())
            .map(|it| it.size());
        // An object is aligned for any scalar that fits in it.
        let size = usual
            .or(function.as_alloca(base))
            .unwrap_or(0)
            .clamp(1, WORD_BYTES.into());
        let witnesses = self.witnesses.get(&base).into_iter().flatten();
        let shown = witnesses.filter(|it| self.tree.dominates(it.0, block));
        shown.fold(1 << size.ilog2(), |best, it| best.max(it.1))
    }
}
