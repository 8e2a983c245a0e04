//! Gives back the room of removed instructions and of their results.
//!
//! Passes remove most of what they are given and append what they make, so the code that remains
//! ends up thinly scattered over the arenas. In a large program each step of a walk then misses
//! the cache, and each table with a row for every value is mostly empty.

use super::{Function, InstNode, ValueDef};
use crate::ir::{Inst, InstData, Value};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

/// So few gaps cost less than the analyses that new numbers would outdate.
const HARMLESS_GAPS: usize = 512;
/// So few instructions stay in the cache in any order.
const HARMLESS_ADDITIONS: usize = 8192;

impl Function {
    /// Renumbers instructions and values if a third of the instructions ever made are gone, or an eighth
    /// are new, which makes the cost constant for each edit. Only for use between passes: every [`Inst`] and
    /// [`Value`] held elsewhere loses its meaning.
    ///
    /// A body that still uses the result of a removed instruction is left for the verifier to blame.
    pub(crate) fn compact_if_sparse(&mut self) {
        let is_dangling = |value| {
            !self.uses(value).is_empty()
                && self.def_inst(value).is_some_and(|it| !self.has_inst(it))
        };
        let is_sparse =
            self.insts.len() - self.placed_insts > HARMLESS_GAPS.max(self.placed_insts / 2);
        let added = self.insts.len() - self.ordered_insts;
        let is_scattered = added > HARMLESS_ADDITIONS.max(self.placed_insts / 8);
        if (is_sparse || is_scattered) && !self.values().any(is_dangling) {
            self.compact();
        }
    }

    /// Instructions are put in the order of the layout. Values keep their order, which passes use
    /// to break ties.
    fn compact(&mut self) {
        let order: Vec<Inst> = self.all_insts().collect();
        let mut new_inst: SecondaryMap<Inst, PackedOption<Inst>> = self.inst_map();
        for (index, &inst) in order.iter().enumerate() {
            new_inst[inst] = Inst::new(index).into();
        }
        let renumber =
            |link: &mut PackedOption<Inst>| *link = link.map(|it| new_inst[it]).unwrap_or_default();

        let mut new_value: SecondaryMap<Value, PackedOption<Value>> = self.value_map();
        let mut values: PrimaryMap<Value, _> =
            PrimaryMap::with_capacity(order.len() + self.leaves.len());
        for (value, mut node) in std::mem::take(&mut self.values) {
            if let ValueDef::Inst(inst) = &mut node.def {
                match new_inst[*inst].expand() {
                    Some(new) => *inst = new,
                    None => continue,
                }
            }
            for operand in &mut node.uses {
                operand.inst = new_inst[operand.inst].unwrap();
            }
            new_value[value] = values.push(node).into();
        }
        self.values = values;
        let kept = |value: Value| new_value[value].unwrap();
        for value in self.params.iter_mut().chain(self.leaves.values_mut()) {
            *value = kept(*value);
        }

        let nodes = order.iter().map(|&inst| {
            let old = &mut self.insts[inst];
            let mut node = InstNode {
                data: std::mem::replace(&mut old.data, InstData::Return { value: None }),
                use_slots: std::mem::take(&mut old.use_slots),
                ..*old
            };
            node.data.map_operands(kept);
            node.result = node.result.map(kept).into();
            renumber(&mut node.previous);
            renumber(&mut node.next);
            node
        });
        self.insts = nodes.collect();
        let counts = self.case_counts.drain();
        self.case_counts = counts
            .filter_map(|(inst, it)| Some((new_inst[inst].expand()?, it)))
            .collect();
        self.ordered_insts = order.len();
        for block in self.blocks.values_mut() {
            renumber(&mut block.first);
            renumber(&mut block.last);
        }
        self.note_edit();
    }
}
