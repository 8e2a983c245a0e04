//! Lets spilled values that are never live in one block share a slot.
//!
//! A large function then keeps its spills within the reach of short offsets, and in few lines of the
//! cache. Each slot is followed back from its reloads to its stores, and takes the first earlier slot
//! whose blocks it misses.

use crate::analysis::Cfg;
use crate::mir::{Block, Function, Slot, SlotKind, Symbol};
use cranelift_entity::{EntitySet, SecondaryMap};
use sysyc_middle::analysis::FlowGraph;

/// With fewer slots than this, the frame is small as it is.
const MIN_SLOTS: usize = 16;
/// The most slots that are offered for sharing, and the most blocks that are followed for each block of
/// the function. Both keep the time linear.
const MAX_SHARED: usize = 96;

/// The blocks that mention a slot.
#[derive(Clone, Default)]
struct Mentions {
    /// Those that reload it before they store it.
    exposed: Vec<Block>,
    /// Those that store it first.
    stored: Vec<Block>,
}

pub(super) fn run(function: &mut Function, cfg: &Cfg) {
    // After a second return from a call, a slot may be read that no edge shows to be live.
    if function.slots.len() < MIN_SLOTS || function.may_be_reentered() {
        return;
    }
    let mut budget = MAX_SHARED * function.order.len();
    let mut shared: Vec<(Slot, EntitySet<Block>)> = Vec::new();
    let mut replacements: SecondaryMap<Slot, Option<Slot>> = SecondaryMap::new();
    let mut seen_by: SecondaryMap<Block, Option<Slot>> = SecondaryMap::new();
    for (slot, mentions) in mentions(function).iter() {
        let blocks = live_blocks(cfg, slot, mentions, &mut seen_by);
        let Some(rest) = budget.checked_sub(blocks.len()) else {
            break;
        };
        budget = rest;
        let is_free = |taken: &EntitySet<Block>| !blocks.iter().any(|&it| taken.contains(it));
        if blocks.is_empty() {
            continue;
        } else if let Some((host, taken)) = shared.iter_mut().find(|it| is_free(&it.1)) {
            taken.extend(blocks);
            replacements[slot] = Some(*host);
        } else if shared.len() < MAX_SHARED {
            let mut taken = EntitySet::new();
            taken.extend(blocks);
            shared.push((slot, taken));
        }
    }
    function.edit_blocks(|data| {
        for inst in &mut data.insts {
            if let Some(host) = inst.slot().and_then(|it| replacements[it]) {
                inst.symbol = Symbol::Slot(host);
            }
        }
    });
}

fn mentions(function: &Function) -> SecondaryMap<Slot, Mentions> {
    let mut all: SecondaryMap<Slot, Mentions> = SecondaryMap::new();
    for (block, data) in function.iter() {
        for inst in &data.insts {
            let spill = inst
                .slot()
                .filter(|&it| function.slots[it] == SlotKind::Spill);
            let Some(Mentions { exposed, stored }) = spill.map(|it| &mut all[it]) else {
                continue;
            };
            if exposed.last() != Some(&block) && stored.last() != Some(&block) {
                if inst.op.is_store() { stored } else { exposed }.push(block);
            }
        }
    }
    all
}

/// The blocks in any part of which `slot` is written, or holds a value that may be reloaded.
fn live_blocks(
    cfg: &Cfg,
    slot: Slot,
    mentions: &Mentions,
    seen_by: &mut SecondaryMap<Block, Option<Slot>>,
) -> Vec<Block> {
    let mut blocks = [&mentions.stored[..], &mentions.exposed].concat();
    blocks.iter().for_each(|&it| seen_by[it] = Some(slot));
    let mut next = mentions.stored.len();
    while let Some(&block) = blocks.get(next) {
        let sources = cfg.predecessors(block).iter();
        blocks.extend(sources.filter(|&&it| seen_by[it].replace(slot) != Some(slot)));
        next += 1;
    }
    blocks
}
