//! Replaces slots by offsets, and constants and long offsets by real instructions.

use crate::mir::{Function, Inst, Opcode, Reg, Slot, Symbol, fits_immediate, split_offset};
use crate::target::encoding::integer_sequence;
use cranelift_entity::SecondaryMap;

pub(super) fn run(function: &mut Function, offsets: &SecondaryMap<Slot, i64>) {
    function.edit_blocks(|data| {
        let mut insts = Vec::with_capacity(data.insts.len());
        // How far the scratch register is from the stack pointer, while an access has left it so.
        let mut held: Option<i64> = None;
        for mut inst in data.insts.drain(..) {
            if let Some(slot) = inst.slot() {
                (inst.symbol, inst.rs1) = (Symbol::None, Reg::SP);
                inst.imm += offsets[slot];
                if inst.op == Opcode::La {
                    inst.op = Opcode::Addi;
                }
            }
            let first = insts.len();
            let base = expand(inst, held, &mut |part| insts.push(part.at(inst.span)));
            let spoils = |it: &Inst| {
                matches!(it.rd, Reg::SCRATCH | Reg::SP)
                    || it.writes_scratch()
                    || it.op == Opcode::Call
            };
            held = base.or(held.filter(|_| !insts[first..].iter().any(spoils)));
        }
        data.insts = insts;
    });
}

/// Gives what the scratch register is past the stack pointer, if `inst` is an access through it.
fn expand(inst: Inst, held: Option<i64>, emit: &mut impl FnMut(Inst)) -> Option<i64> {
    let mut compute = |rd, value| integer_sequence(rd, value).into_iter().for_each(&mut *emit);
    match inst.op {
        Opcode::Li => compute(inst.rd, inst.imm),
        Opcode::Mv if inst.rs1 == Reg::ZERO => compute(inst.rd, 0),
        Opcode::Fli if inst.imm == 0 => emit(Inst::unary(Opcode::FmvWX, inst.rd, Reg::ZERO)),
        Opcode::Fli => {
            compute(Reg::SCRATCH, inst.imm);
            emit(Inst::unary(Opcode::FmvWX, inst.rd, Reg::SCRATCH));
        }
        _ if inst.rs1 != Reg::SP || fits_immediate(inst.imm) => emit(inst),
        Opcode::Addi => {
            compute(Reg::SCRATCH, inst.imm);
            emit(Inst::binary(Opcode::Add, inst.rd, Reg::SP, Reg::SCRATCH));
        }
        _ => {
            let nearby = held.filter(|&it| fits_immediate(inst.imm - it));
            let base = nearby.unwrap_or(split_offset(inst.imm).0);
            if nearby.is_none() {
                compute(Reg::SCRATCH, base);
                emit(Inst::binary(
                    Opcode::Add,
                    Reg::SCRATCH,
                    Reg::SCRATCH,
                    Reg::SP,
                ));
            }
            emit(Inst {
                rs1: Reg::SCRATCH,
                imm: inst.imm - base,
                ..inst
            });
            return Some(base);
        }
    }
    None
}
