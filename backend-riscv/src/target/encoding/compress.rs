//! The two-byte form of an instruction, wherever GNU as would choose it.

use super::word::{bits, number, scatter};
use crate::mir::{Inst, Opcode, Reg, RegSet, Symbol};

/// `x8` to `x15` and `f8` to `f15`, the only registers that most compressed forms can name.
pub(crate) const COMPACT: RegSet = RegSet::from_masks(0xff00, 0xff00);

pub(crate) const SHORT_NOP: u16 = 0x0001;

/// The two-byte form of `inst`, if it has one on RV64 or on RV32. A branch or a jump has its distance in `imm`.
pub(crate) fn compress(inst: &Inst) -> Option<u16> {
    use Opcode::*;
    if inst.symbol != Symbol::None && inst.op != JumpTable {
        return None;
    }
    let Inst { op, rd, imm, .. } = *inst;
    let (rs1, rs2) = match inst.rs2 == rd && op.is_commutative() && !op.is_branch() {
        true => (inst.rs2, inst.rs1),
        false => (inst.rs1, inst.rs2),
    };
    let (is_tied, writes, is_small) = (rd == rs1, rd != Reg::ZERO, (-32..32).contains(&imm));
    let is_compact = |reg| COMPACT.contains(reg);
    let (high, low) = (|reg| number(reg) << 7, |reg| number(reg) << 2);
    let (compact_high, compact_low) = (|reg| (number(reg) % 8) << 7, |reg| (number(reg) % 8) << 2);
    let small = scatter(imm, &[bits(5, 5).at(12), bits(4, 0).at(2)]);
    let parcel = match op {
        Li if is_small && writes => 0x4001 | high(rd) | small,
        Lui if writes && rd != Reg::SP && imm != 0 && !(32..0xfffe0).contains(&imm) => {
            0x6001 | high(rd) | small
        }
        Mv if writes && rs1 != Reg::ZERO => 0x8002 | high(rd) | low(rs1),
        Addi if rs1 == Reg::SP && is_compact(rd) && imm != 0 && is_scaled(imm, 4, 256) => {
            compact_low(rd)
                | scatter(
                    imm,
                    &[
                        bits(5, 4).at(11),
                        bits(9, 6).at(7),
                        bits(2, 2).at(6),
                        bits(3, 3).at(5),
                    ],
                )
        }
        Addi if is_tied && writes && is_small && imm != 0 => 0x0001 | high(rd) | small,
        Addi if is_tied && rd == Reg::SP && imm != 0 && is_scaled(imm + 512, 16, 64) => {
            0x6101
                | scatter(
                    imm,
                    &[
                        bits(9, 9).at(12),
                        bits(4, 4).at(6),
                        bits(6, 6).at(5),
                        bits(8, 7).at(3),
                        bits(5, 5).at(2),
                    ],
                )
        }
        Addi if rs1 == Reg::ZERO => return compress(&Inst::li(rd, imm)),
        Addi if imm == 0 => return compress(&Inst::unary(Mv, rd, rs1)),
        Addiw if is_tied && writes && is_small => 0x2001 | high(rd) | small,
        Slli if is_tied && writes && imm != 0 => 0x0002 | high(rd) | small,
        Srli if is_tied && is_compact(rd) && imm != 0 => 0x8001 | compact_high(rd) | small,
        Srai if is_tied && is_compact(rd) && imm != 0 => 0x8401 | compact_high(rd) | small,
        Andi if is_tied && is_compact(rd) && is_small => 0x8801 | compact_high(rd) | small,
        Add if is_tied && writes && rs2 != Reg::ZERO => 0x9002 | high(rd) | low(rs2),
        Add if inst.rs1 == Reg::ZERO => return compress(&Inst::unary(Mv, rd, inst.rs2)),
        _ if is_tied && is_compact(rd) && is_compact(rs2) => {
            on_compact_registers(op)? | compact_high(rd) | compact_low(rs2)
        }
        // RV32 gives the encodings of `ld` and `sd` to `flw` and `fsw`.
        Lw | Ld | Flw | Fld | Sw | Sd | Fsw | Fsd => access(inst)?,
        Beq | Bne if is_compact(rs1) && rs2 == Reg::ZERO && (-256..256).contains(&imm) => {
            let distance = scatter(
                imm,
                &[
                    bits(8, 8).at(12),
                    bits(4, 3).at(10),
                    bits(7, 6).at(5),
                    bits(2, 1).at(3),
                    bits(5, 5).at(2),
                ],
            );
            (if op == Beq { 0xc001 } else { 0xe001 }) | compact_high(rs1) | distance
        }
        Jump if !writes && (-2048..2048).contains(&imm) => {
            let upper = scatter(
                imm,
                &[
                    bits(11, 11).at(12),
                    bits(4, 4).at(11),
                    bits(9, 8).at(9),
                    bits(10, 10).at(8),
                ],
            );
            0xa001
                | upper
                | scatter(
                    imm,
                    &[
                        bits(6, 6).at(7),
                        bits(7, 7).at(6),
                        bits(3, 1).at(3),
                        bits(5, 5).at(2),
                    ],
                )
        }
        JumpTable => 0x8002 | high(rs1),
        Jalr => 0x9002 | high(rs1),
        Ebreak | Stop => 0x9002,
        Ret => 0x8002 | high(Reg::RA),
        _ => return None,
    };
    Some(parcel as u16)
}

/// Whether `offset` is one of the first `steps` multiples of `scale`.
fn is_scaled(offset: i64, scale: i64, steps: i64) -> bool {
    offset % scale == 0 && (0..scale * steps).contains(&offset)
}

fn on_compact_registers(op: Opcode) -> Option<u32> {
    Some(match op {
        Opcode::Sub => 0x8c01,
        Opcode::Xor => 0x8c21,
        Opcode::Or => 0x8c41,
        Opcode::And => 0x8c61,
        Opcode::Subw => 0x9c01,
        Opcode::Addw => 0x9c21,
        _ => return None,
    })
}

fn access(inst: &Inst) -> Option<u32> {
    let (bytes, is_store) = (inst.op.access_bytes()?, inst.op.is_store());
    let value = if is_store { inst.rs2 } else { inst.rd };
    let kind = match inst.op {
        Opcode::Fld | Opcode::Fsd => 0x2000,
        Opcode::Lw | Opcode::Sw => 0x4000,
        _ => 0x6000,
    };
    let offset = |of_word: &[_], of_double: &[_]| {
        scatter(inst.imm, if bytes == 4 { of_word } else { of_double })
    };
    let is_on_stack = inst.rs1 == Reg::SP && is_scaled(inst.imm, bytes, 64);
    let operands = if is_on_stack && is_store {
        2 | number(value) << 2
            | offset(
                &[bits(5, 2).at(9), bits(7, 6).at(7)],
                &[bits(5, 3).at(10), bits(8, 6).at(7)],
            )
    } else if is_on_stack && value != Reg::ZERO {
        let low = offset(
            &[bits(4, 2).at(4), bits(7, 6).at(2)],
            &[bits(4, 3).at(5), bits(8, 6).at(2)],
        );
        2 | number(value) << 7 | scatter(inst.imm, &[bits(5, 5).at(12)]) | low
    } else if COMPACT.contains(inst.rs1)
        && COMPACT.contains(value)
        && is_scaled(inst.imm, bytes, 32)
    {
        let offset = offset(
            &[bits(5, 3).at(10), bits(2, 2).at(6), bits(6, 6).at(5)],
            &[bits(5, 3).at(10), bits(7, 6).at(5)],
        );
        (number(inst.rs1) % 8) << 7 | (number(value) % 8) << 2 | offset
    } else {
        return None;
    };
    Some(u32::from(is_store) << 15 | kind | operands)
}
