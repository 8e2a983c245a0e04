//! Gives each instruction its place and its bytes.
//!
//! A branch takes its short form if that reaches, which moves others, so this repeats. The long form
//! always reaches, since the `relax` pass saw to that, and the linker only ever brings things closer.
//!
//! A branch at the very limit reaches if it is short and not if it is long, so the result depends on
//! the start. As in GNU as, a label is at 0 until it has been placed, and both then choose alike. GNU as
//! measures forward to where a label was in the iteration before, and so needs ever more iterations for longer
//! code. After the start, we allow for how far the label has moved, which leads to the same end sooner.

use super::unit::{Item, Label, LabelData, Unit};
use crate::mir::{Inst, Section};
use crate::target::FETCH_BYTES;
use crate::target::encoding::{NOP, SHORT_NOP, bytes, compress, max_padding, word};
use cranelift_entity::SecondaryMap;

/// So many iterations settle which branches start long.
const STARTING_ITERATIONS: usize = 2;
/// After this many iterations branches only grow, which ends the search.
const MAX_SHRINKING_ITERATIONS: usize = 16;

/// The offset of each item of a unit, and then that of the end.
pub(super) struct Layout(pub(super) Vec<u64>);

impl Layout {
    /// The layout of an object, in which nothing has been shortened by the linker.
    pub(super) fn relocatable(unit: &mut Unit) -> Layout {
        let size = |inst: &Inst| bytes(inst, unit.isa);
        let sizes = unit.items.iter().map(|(item, _)| match item {
            Item::Define(_) | Item::End(_) => 0,
            Item::Align => max_padding(unit.isa),
            Item::Plain(inst) | Item::Near(inst, _) => size(inst),
            Item::Far(..) => 8,
        });
        let mut sizes: Vec<u64> = sizes.collect();
        // Where each label is, and in which iteration it was put there.
        let mut places: SecondaryMap<Label, (u64, usize)> = SecondaryMap::new();
        for iteration in 0.. {
            let (mut offset, mut old_offset, mut has_changed) = (0, 0, iteration == 0);
            for ((item, _), old) in unit.items.iter().zip(&mut sizes) {
                let old_size = *old;
                match *item {
                    Item::Define(label) => places[label] = (offset, iteration),
                    Item::Near(inst, target) => {
                        let (place, placed) = places[target];
                        let is_ahead = placed < iteration && iteration >= STARTING_ITERATIONS;
                        let imm = place
                            .wrapping_sub(if is_ahead { old_offset } else { offset })
                            .cast_signed();
                        let new = size(&Inst { imm, ..inst });
                        if new > *old || (new < *old && iteration < MAX_SHRINKING_ITERATIONS) {
                            (*old, has_changed) = (new, true);
                        }
                    }
                    _ => {}
                }
                (offset, old_offset) = (offset + *old, old_offset + old_size);
            }
            if !has_changed {
                break;
            }
        }
        Layout::place(unit, |index, _| sizes[index])
    }

    /// Places the items and their labels. `size` is given the index and the offset of each item.
    pub(super) fn place(unit: &mut Unit, size: impl Fn(usize, u64) -> u64) -> Layout {
        let (mut offsets, mut offset) = (vec![0], 0);
        for (index, (item, _)) in unit.items.iter().enumerate() {
            match *item {
                Item::Define(label) => {
                    let label = &mut unit.labels[label];
                    (label.section, label.offset) = (Some(Section::Text), offset);
                }
                Item::End(label) => unit.labels[label].size = offset - unit.labels[label].offset,
                _ => offset += size(index, offset),
            }
            offsets.push(offset);
        }
        for &(alias, target) in &unit.aliases {
            let &LabelData {
                section,
                offset,
                size,
                ..
            } = &unit.labels[target];
            let alias = &mut unit.labels[alias];
            (alias.section, alias.offset, alias.size) = (section, offset, size);
        }
        let text = unit.section(Section::Text);
        (text.size, text.alignment) = (offset, FETCH_BYTES);
        Layout(offsets)
    }

    pub(super) fn size(&self, index: usize) -> u64 {
        self.0[index + 1] - self.0[index]
    }

    /// `inst`, as the item at `index`, with the distance to `target` in the code as its immediate.
    pub(super) fn aim(&self, unit: &Unit, index: usize, inst: Inst, target: Label) -> Inst {
        let imm = unit.labels[target]
            .offset
            .wrapping_sub(self.0[index])
            .cast_signed();
        Inst { imm, ..inst }
    }

    /// The code. `far` gives the two words of an [`Item::Far`], by its index.
    pub(super) fn bytes(
        &self,
        unit: &Unit,
        mut far: impl FnMut(usize, Inst, Label) -> [u32; 2],
    ) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (index, (item, _)) in unit.items.iter().enumerate() {
            let size = self.size(index) as usize;
            let sized = |inst: Inst| match compress(&inst).filter(|_| size == 2) {
                Some(half) => u64::from(half),
                None => word(&inst).into(),
            };
            let bits = match *item {
                Item::Define(_) | Item::End(_) => continue,
                Item::Align if size == 4 => NOP.into(),
                Item::Align => u64::from(SHORT_NOP) | u64::from(NOP) << 16,
                Item::Plain(inst) => sized(inst),
                Item::Near(inst, target) => sized(self.aim(unit, index, inst, target)),
                Item::Far(inst, target) => {
                    let [first, second] = far(index, inst, target);
                    u64::from(first) | u64::from(second) << 32
                }
            };
            bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        }
        bytes
    }
}
