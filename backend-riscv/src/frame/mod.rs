//! Builds the stack frame, and expands what stood for several instructions.
//!
//! From the stack pointer upward a frame holds outgoing arguments, saved registers, spills and then
//! the program's objects, smallest first, so that what is used most has the shortest offsets. The
//! stack pointer moves once, and any offset that is too long goes through the scratch register.
//!
//! A function that allocates on the stack as it runs keeps the bottom of that frame in a frame pointer.
//! Its outgoing arguments move down with the stack pointer, and what it allocates lies above them.

mod expand;
mod shrink_wrap;

use crate::analysis::Cfg;
use crate::mir::{Form, Function, Inst, Opcode, Reg, RegSet, Slot, SlotKind};
use crate::target::abi::{self, STACK_ALIGNMENT, WORD_BYTES};
use cranelift_entity::SecondaryMap;
use expand::Place;
use rustc_hash::FxHashSet;
pub(crate) use shrink_wrap::FramedRegion;

/// If `shrink_wrap`, paths that need no frame run without one.
pub(crate) fn run(function: &mut Function, shrink_wrap: bool) {
    let saved_by = |inst: &Inst| match inst.op {
        Opcode::TailCall => RegSet::EMPTY,
        _ => function.physical_defs(inst) & abi::SAVED_IF_WRITTEN,
    };
    let frame_pointer = function.has_frame_pointer.then_some(Reg::FP);
    let shrink_wrap = shrink_wrap && frame_pointer.is_none();
    let saved = (function.insts()).fold(RegSet::from_iter(frame_pointer), |set, inst| {
        set | saved_by(inst)
    });
    let needs_frame = |inst: &Inst| inst.slot().is_some() || !saved_by(inst).is_empty();
    let region = (shrink_wrap.then(|| FramedRegion::around(function, needs_frame))).flatten();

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
        wrap(function, region, &prologue, &epilogue);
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
    for (slot, kind) in slots {
        let (alignment, bytes) = match *kind {
            SlotKind::Outgoing(bytes) | SlotKind::Object(bytes) => (WORD_BYTES, bytes),
            SlotKind::Spill => (WORD_BYTES, WORD_BYTES),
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

/// Adds the prologue and the epilogue around `region`, or else around the whole function.
fn wrap(
    function: &mut Function,
    region: Option<FramedRegion>,
    prologue: &[Inst],
    epilogue: &[Inst],
) {
    for &block in &function.order {
        let data = &mut function.blocks[block];
        if matches!(data.terminator().op, Opcode::Ret | Opcode::TailCall)
            && region.as_ref().is_none_or(|it| it.contains(block))
        {
            let span = data.terminator().span;
            data.append(epilogue.iter().map(|inst| inst.at(span)));
        }
    }
    let Some(region) = region else {
        let entry = function.entry();
        return function.blocks[entry].prepend(prologue.iter().copied());
    };
    let cfg = Cfg::new(function);
    for &(block, edge) in region.entrances() {
        let target = function.blocks[block].edges[edge].target;
        function.insert_on_edge(block, edge, cfg.has_one_way_in(target), prologue);
    }
}
