//! Builds the stack frame, and expands what stood for several instructions.
//!
//! From the stack pointer upward a frame holds outgoing arguments, saved registers, spills and then
//! the program's objects, smallest first, so that what is used most has the shortest offsets. The
//! stack pointer moves once, and any offset that is too long goes through the scratch register.
//!
//! A function that allocates on the stack as it runs keeps the bottom of that frame in a frame pointer.
//! Its outgoing arguments move down with the stack pointer, and what it allocates lies above them.

mod expand;
mod share_slots;
mod shrink_wrap;

use crate::analysis::{Cfg, physical_liveness};
use crate::mir::{Block, BlockData, Form, Function, Inst, Opcode, Reg, RegSet, Slot, SlotKind};
use crate::target::abi::{self, STACK_ALIGNMENT, WORD_BYTES};
use cranelift_entity::SecondaryMap;
use expand::Place;
use rustc_hash::FxHashSet;
pub(crate) use shrink_wrap::FramedRegion;
use std::cell::OnceCell;

/// A return that runs on a lesser share of the calls jumps to an epilogue that it shares with others.
const OWN_EPILOGUE_FREQUENCY: f32 = 0.15;
/// An epilogue of fewer instructions is hardly longer than that jump.
const MIN_SHARED_EPILOGUE: usize = 4;

/// If `optimize`, paths that need no frame run without one, and the frame is made small.
pub(crate) fn run(function: &mut Function, optimize: bool) {
    let cfg = Cfg::new(function);
    let saved_by = |data: &BlockData| {
        let written = data.body().iter().map(|it| function.physical_defs(it));
        written.fold(RegSet::EMPTY, |all, it| all | it) & abi::SAVED_IF_WRITTEN
    };
    let frame_pointer = function.has_frame_pointer.then_some(Reg::FP);
    let returning = optimize.then(|| cfg.returning(function));
    let mut saved = RegSet::from_iter(frame_pointer);
    for (block, data) in function.iter() {
        if returning.as_ref().is_none_or(|it| it[block]) {
            saved |= saved_by(data);
        }
    }
    let mut region = None;
    if optimize && frame_pointer.is_none() {
        let live_in = OnceCell::new();
        region = FramedRegion::around(function, &cfg, |block, data| {
            let live_in =
                || live_in.get_or_init(|| physical_liveness(function, &cfg, RegSet::EMPTY));
            !saved_by(data).is_empty() || !(live_in()[block] & abi::SAVED_IF_WRITTEN).is_empty()
        });
    }
    if optimize {
        share_slots::run(function, &cfg);
    }
    let saves: Vec<(Reg, Slot)> = (saved.iter())
        .map(|reg| (reg, function.slots.push(SlotKind::Spill)))
        .collect();
    let (places, bytes) = lay_out(function, &saves);
    if bytes > 0 {
        let move_stack = |by| Inst::immediate(Opcode::Addi, Reg::SP, Reg::SP, by);
        let stores = saves.iter().map(|&(reg, slot)| Inst::spill(slot, reg));
        let loads = saves.iter().map(|&(reg, slot)| Inst::reload(reg, slot));
        // These are no copies, since the two registers do not stay equal.
        let set = |to, from| Inst::immediate(Opcode::Addi, to, from, 0);
        let (mark, reset) = (frame_pointer.map(|it| (set(it, Reg::SP), set(Reg::SP, it)))).unzip();
        let prologue: Vec<Inst> = [move_stack(-bytes)]
            .into_iter()
            .chain(stores)
            .chain(mark)
            .collect();
        let epilogue: Vec<Inst> =
            (reset.into_iter().chain(loads).chain([move_stack(bytes)])).collect();
        let mut returns: Vec<Block> = function.order.clone();
        let is_framed = |block| region.as_ref().is_none_or(|it| it.contains(block));
        returns.retain(|&it| function.blocks[it].returns() && is_framed(it));
        if optimize && epilogue.len() >= MIN_SHARED_EPILOGUE {
            merge_returns(function, &mut returns);
        }
        wrap(function, &cfg, region, &returns, [&prologue, &epilogue]);
    }
    expand::run(function, &places);
    function.slots.clear();
    function.form = Form::Framed;
}

/// The place of each slot, and the size of the frame.
fn lay_out(function: &Function, saves: &[(Reg, Slot)]) -> (SecondaryMap<Slot, Place>, i64) {
    let saves: FxHashSet<Slot> = saves.iter().map(|&(_, slot)| slot).collect();
    let mut uses: SecondaryMap<Slot, Option<f32>> = SecondaryMap::new();
    for (_, data) in function.iter() {
        for slot in data.insts.iter().filter_map(Inst::slot) {
            *uses[slot].get_or_insert(0.0) += data.frequency;
        }
    }
    let mut slots: Vec<_> = (function.slots.iter())
        .filter(|&(slot, kind)| {
            let is_reserved = function.has_frame_pointer && matches!(kind, SlotKind::Outgoing(_));
            uses[slot].is_some() || saves.contains(&slot) || is_reserved
        })
        .collect();
    let often = |slot: Slot| uses[slot].unwrap_or(0.0);
    slots.sort_by(|a, b| often(b.0).total_cmp(&often(a.0)));
    slots.sort_by_key(|&(slot, kind)| match *kind {
        SlotKind::Outgoing(_) => (0, 0),
        SlotKind::Spill if saves.contains(&slot) => (1, 0),
        SlotKind::Spill => (2, 0),
        SlotKind::Object(bytes) => (3, bytes),
        SlotKind::Incoming(_) => (4, 0),
    });
    let mut places = SecondaryMap::new();
    let mut end: u64 = 0;
    let register_bytes = function.isa.word_bytes().max(function.isa.float_bytes());
    for (slot, kind) in slots {
        let (alignment, bytes) = match *kind {
            SlotKind::Outgoing(bytes) | SlotKind::Object(bytes) => (WORD_BYTES, bytes),
            SlotKind::Spill => (register_bytes, register_bytes),
            SlotKind::Incoming(below) => {
                end += below;
                (STACK_ALIGNMENT, 0)
            }
        };
        let start = end.next_multiple_of(alignment);
        let is_at_stack_pointer = matches!(kind, SlotKind::Outgoing(_)) || saves.contains(&slot);
        let base = match function.has_frame_pointer && !is_at_stack_pointer {
            true => Reg::FP,
            false => Reg::SP,
        };
        places[slot] = Place {
            base,
            offset: start as i64,
        };
        end = start + bytes;
    }
    (places, end.next_multiple_of(STACK_ALIGNMENT) as i64)
}

/// Makes those of `returns` that seldom run, and the most frequent one, jump to a new block that takes their place.
fn merge_returns(function: &mut Function, returns: &mut Vec<Block>) {
    let frequency = |block: Block| function.blocks[block].frequency;
    let is_plain = |&it: &Block| function.blocks[it].terminator().op == Opcode::Ret;
    let plain = returns.iter().copied().filter(is_plain);
    let Some(likeliest) = plain.max_by(|&a, &b| frequency(a).total_cmp(&frequency(b))) else {
        return;
    };
    let ret = *function.blocks[likeliest].terminator();
    let (merged, mut own): (Vec<Block>, Vec<Block>) = returns.iter().partition(|&&it| {
        function.blocks[it].terminator().computation() == ret.computation()
            && (it == likeliest || frequency(it) < OWN_EPILOGUE_FREQUENCY)
    });
    if merged.len() > 1 {
        let shared = function.add_block(merged.iter().map(|&it| frequency(it)).sum());
        function.blocks[shared].insts.push(ret);
        for block in merged {
            function.blocks[block].set_jump(shared);
        }
        own.push(shared);
        *returns = own;
    }
}

/// Adds the prologue and the epilogue around `region`, or else around the whole function.
fn wrap(
    function: &mut Function,
    cfg: &Cfg,
    region: Option<FramedRegion>,
    returns: &[Block],
    [prologue, epilogue]: [&[Inst]; 2],
) {
    for &block in returns {
        let data = &mut function.blocks[block];
        let span = data.terminator().span;
        data.append(epilogue.iter().map(|inst| inst.at(span)));
    }
    let Some(region) = region else {
        let entry = function.entry();
        return function.blocks[entry].prepend(prologue.iter().copied());
    };
    for (edges, insts) in [(region.entrances(), prologue), (region.exits(), epilogue)] {
        for &(block, edge) in edges {
            let target = function.blocks[block].edges[edge].target;
            function.insert_on_edge(block, edge, cfg.has_one_way_in(target), insts);
        }
    }
}
