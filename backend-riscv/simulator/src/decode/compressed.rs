//! The two-byte instructions, each of which stands for one of four bytes.

use super::Op::*;
use super::{FLOAT_REGS, Inst, RA, SP, field, make, sign_extend};

pub(super) fn decode(bits: u32) -> Option<Inst> {
    let at = |high, low| field(bits, high, low);
    // Immediates are scattered. Each piece is (high, low, the place of its lowest bit).
    let gather = |pieces: &[(u32, u32, u32)]| -> u32 {
        pieces
            .iter()
            .map(|&(high, low, place)| at(high, low) << place)
            .sum()
    };
    let offset = |pieces: &[_]| gather(pieces).cast_signed();
    let (rd, rs2) = (at(11, 7) as u8, at(6, 2) as u8);
    let (high_reg, low_reg) = (8 + at(9, 7) as u8, 8 + at(4, 2) as u8);
    let small = sign_extend(gather(&[(12, 12, 5), (6, 2, 0)]), 6);
    let word = offset(&[(12, 10, 3), (6, 6, 2), (5, 5, 6)]);
    let double = offset(&[(12, 10, 3), (6, 5, 6)]);
    let double_load = offset(&[(12, 12, 5), (6, 5, 3), (4, 2, 6)]);
    let double_store = offset(&[(12, 10, 3), (9, 7, 6)]);
    Some(match (at(1, 0), at(15, 13)) {
        (0, 0) if at(12, 5) != 0 => {
            let amount = offset(&[(12, 11, 4), (10, 7, 6), (6, 6, 2), (5, 5, 3)]);
            make(Add, low_reg, SP, 0, amount)
        }
        (0, 1) => make(Ld, FLOAT_REGS + low_reg, high_reg, 0, double),
        (0, 2) => make(Lw, low_reg, high_reg, 0, word),
        (0, 3) => make(Ld, low_reg, high_reg, 0, double),
        (0, 5) => make(Sd, 0, high_reg, FLOAT_REGS + low_reg, double),
        (0, 6) => make(Sw, 0, high_reg, low_reg, word),
        (0, 7) => make(Sd, 0, high_reg, low_reg, double),

        (1, 0) => make(Add, rd, rd, 0, small),
        (1, 1) if rd != 0 => make(Addw, rd, rd, 0, small),
        (1, 2) => make(Add, rd, 0, 0, small),
        (1, 3) if small != 0 && rd == SP => {
            let amount = gather(&[(12, 12, 9), (6, 6, 4), (5, 5, 6), (4, 3, 7), (2, 2, 5)]);
            make(Add, SP, SP, 0, sign_extend(amount, 10))
        }
        (1, 3) if small != 0 => make(Add, rd, 0, 0, small << 12),
        (1, 4) if at(11, 10) == 3 => {
            let choice = gather(&[(12, 12, 2), (6, 5, 0)]) as usize;
            let op = *[Sub, Xor, Or, And, Subw, Addw].get(choice)?;
            make(op, high_reg, high_reg, low_reg, 0)
        }
        (1, 4) => make(
            [Srl, Sra, And][at(11, 10) as usize],
            high_reg,
            high_reg,
            0,
            small,
        ),
        (1, 5) => {
            let high = gather(&[(12, 12, 11), (11, 11, 4), (10, 9, 8), (8, 8, 10)]);
            let low = gather(&[(7, 7, 6), (6, 6, 7), (5, 3, 1), (2, 2, 5)]);
            make(Jal, 0, 0, 0, sign_extend(high | low, 12))
        }
        (1, kind @ (6 | 7)) => {
            let distance = gather(&[(12, 12, 8), (11, 10, 3), (6, 5, 6), (4, 3, 1), (2, 2, 5)]);
            let op = if kind == 6 { Beq } else { Bne };
            make(op, 0, high_reg, 0, sign_extend(distance, 9))
        }

        (2, 0) => make(Sll, rd, rd, 0, small),
        (2, 1) => make(Ld, FLOAT_REGS + rd, SP, 0, double_load),
        (2, 2) if rd != 0 => make(Lw, rd, SP, 0, offset(&[(12, 12, 5), (6, 4, 2), (3, 2, 6)])),
        (2, 3) if rd != 0 => make(Ld, rd, SP, 0, double_load),
        (2, 4) => match (at(12, 12), rd, rs2) {
            (_, 0, 0) => return None,
            (0, _, 0) => make(Jalr, 0, rd, 0, 0),
            (0, ..) => make(Add, rd, 0, rs2, 0),
            (_, _, 0) => make(Jalr, RA, rd, 0, 0),
            _ => make(Add, rd, rd, rs2, 0),
        },
        (2, 5) => make(Sd, 0, SP, FLOAT_REGS + rs2, double_store),
        (2, 6) => make(Sw, 0, SP, rs2, offset(&[(12, 9, 2), (8, 7, 6)])),
        (2, 7) => make(Sd, 0, SP, rs2, double_store),
        _ => return None,
    })
}
