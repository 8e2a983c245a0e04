//! Replaces slots by offsets, and constants and long offsets by real instructions.

use crate::mir::{Function, Inst, Opcode, Reg, Slot, Symbol, fits_immediate, split_offset};
use crate::target::encoding::shortest_sequence;
use crate::target::rv32;
use cranelift_entity::SecondaryMap;

/// An address in the frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) base: Reg,
    pub(super) offset: i64,
}

/// `places` has the register that each slot is reached from, and its offset.
pub(super) fn run(function: &mut Function, places: &SecondaryMap<Slot, Place>) {
    let isa = function.isa;
    function.edit_blocks(|data| {
        let mut insts = Vec::with_capacity(data.insts.len());
        // Where the scratch register points, while an access has left it so.
        let mut held: Option<Place> = None;
        for mut inst in data.insts.drain(..) {
            let is_in_frame = inst.slot().is_some() || inst.rs1 == Reg::SP;
            if let Some(slot) = inst.slot() {
                (inst.symbol, inst.rs1) = (Symbol::None, places[slot].base);
                inst.imm += places[slot].offset;
                if inst.op == Opcode::La {
                    inst.op = Opcode::Addi;
                }
            }
            let first = insts.len();
            let emit = &mut |part: Inst| insts.push(rv32::fitted(part, isa).at(inst.span));
            let left = match is_in_frame && !fits_immediate(inst.imm) {
                true => expand_long_offset(inst, held, emit),
                false => {
                    expand_constant(inst, emit);
                    None
                }
            };
            let spoils = |it: &Inst| {
                matches!(it.rd, Reg::SCRATCH | Reg::SP)
                    || it.writes_scratch()
                    || it.op == Opcode::Call
            };
            held = left.or(held.filter(|_| !insts[first..].iter().any(spoils)));
        }
        data.insts = insts;
    });
}

fn expand_constant(inst: Inst, emit: &mut impl FnMut(Inst)) {
    let mut compute = |rd, value| {
        shortest_sequence(rd, value)
            .into_iter()
            .for_each(&mut *emit)
    };
    match inst.op {
        Opcode::Li => compute(inst.rd, inst.imm),
        Opcode::Mv if inst.rs1 == Reg::ZERO => compute(inst.rd, 0),
        Opcode::Fli | Opcode::FliD => {
            let bits = if inst.imm == 0 {
                Reg::ZERO
            } else {
                Reg::SCRATCH
            };
            if inst.imm != 0 {
                compute(bits, inst.imm);
            }
            let op = if inst.op == Opcode::Fli {
                Opcode::FmvWX
            } else {
                Opcode::FmvDX
            };
            emit(Inst::unary(op, inst.rd, bits));
        }
        _ => emit(inst),
    }
}

/// Gives where the scratch register points, if `inst` is an access through it.
fn expand_long_offset(
    inst: Inst,
    held: Option<Place>,
    emit: &mut impl FnMut(Inst),
) -> Option<Place> {
    let (base, scratch) = (inst.rs1, Reg::SCRATCH);
    if inst.op == Opcode::Addi {
        expand_constant(Inst::li(scratch, inst.imm), emit);
        emit(Inst::binary(Opcode::Add, inst.rd, base, scratch));
        return None;
    }
    let nearby = held.filter(|it| it.base == base && fits_immediate(inst.imm - it.offset));
    let offset = nearby.map_or(split_offset(inst.imm).0, |it| it.offset);
    if nearby.is_none() {
        expand_constant(Inst::li(scratch, offset), emit);
        emit(Inst::binary(Opcode::Add, scratch, scratch, base));
    }
    emit(Inst {
        rs1: scratch,
        imm: inst.imm - offset,
        ..inst
    });
    Some(Place { base, offset })
}
