//! The part of the vector extension (RVV 1.0) that works on lanes of 32 bits, in groups of 1 to 8
//! registers, as far as a vectoriser of SysY needs it. The rest is illegal here.
//!
//! A float lane is computed by the scalar instruction that does the same, so it rounds alike. Lanes
//! that are masked off or past the length keep their contents.

use super::{Hart, box_single, extend, unbox_single};
use crate::Fault;
use crate::decode::{DYNAMIC_ROUNDING, Inst, NOWHERE, OP_FP, Op, field};
use crate::memory::Memory;

const LOAD: u32 = 0x07;
const STORE: u32 = 0x27;
/// The kinds of operands, in `funct3`.
const IVV: u32 = 0;
const FVV: u32 = 1;
const MVV: u32 = 2;
const IVI: u32 = 3;
const IVX: u32 = 4;
const FVF: u32 = 5;
const MVX: u32 = 6;
const CONFIGURE: u32 = 7;
/// Places in the register file that no instruction names.
const SPARE: [u8; 2] = [NOWHERE + 1, NOWHERE + 2];

/// The vector registers and their configuration.
#[derive(Clone)]
pub(crate) struct VectorUnit {
    words: Vec<u32>,
    words_per_register: usize,
    /// The registers in a group, once `vsetvli` has run.
    group: Option<usize>,
    length: usize,
    /// What stopped the last load or store.
    pub(super) fault: Option<Fault>,
}

impl VectorUnit {
    pub(crate) fn new(bits: u32) -> VectorUnit {
        let words_per_register = bits as usize / 32;
        VectorUnit {
            words: vec![0; 32 * words_per_register],
            words_per_register,
            group: None,
            length: 0,
            fault: None,
        }
    }

    /// The lanes in use of the group at `register`, if one can start there.
    fn read(&self, register: u32) -> Option<Vec<u32>> {
        let start = self.start_of_group(register)?;
        Some(self.words[start..start + self.length].to_vec())
    }

    fn start_of_group(&self, register: u32) -> Option<usize> {
        (register as usize)
            .is_multiple_of(self.group?)
            .then_some(self.start(register))
    }

    fn start(&self, register: u32) -> usize {
        register as usize * self.words_per_register
    }

    fn bit(&self, register: u32, lane: usize) -> bool {
        self.words[self.start(register) + lane / 32] >> (lane % 32) & 1 == 1
    }

    fn set_bit(&mut self, register: u32, lane: usize, is_set: bool) {
        let at = self.start(register) + lane / 32;
        self.words[at] = self.words[at] & !(1 << (lane % 32)) | u32::from(is_set) << (lane % 32);
    }
}

impl Hart {
    /// The value for `rd`, unless the instruction is illegal or an access strays.
    #[inline(never)]
    pub(super) fn vector(&mut self, inst: &Inst, memory: &mut Memory) -> Option<u64> {
        let bits = inst.bits();
        let is_access = matches!(field(bits, 6, 0), LOAD | STORE);
        if !is_access && field(bits, 14, 12) == CONFIGURE {
            return self.set_length(inst);
        }
        self.vectors.group?;
        let is_active = |&lane: &usize| field(bits, 25, 25) == 1 || self.vectors.bit(0, lane);
        let active: Vec<usize> = (0..self.vectors.length).filter(is_active).collect();
        match is_access {
            true => self.vector_access(inst, &active, memory).map(|()| 0),
            false => self.vector_arithmetic(inst, &active),
        }
    }

    fn set_length(&mut self, inst: &Inst) -> Option<u64> {
        let (bits, unit) = (inst.bits(), &mut self.vectors);
        let is_known =
            field(bits, 31, 28) == 0 && field(bits, 25, 23) == 2 && field(bits, 22, 20) < 4;
        let group = is_known.then_some(1 << field(bits, 21, 20))?;
        let wanted = match (inst.rs1, inst.rd) {
            (0, NOWHERE) => unit.length as u64,
            (0, _) => u64::MAX,
            _ => self.regs[usize::from(inst.rs1)],
        };
        (unit.group, unit.length) = (
            Some(group),
            wanted.min((group * unit.words_per_register) as u64) as usize,
        );
        Some(unit.length as u64)
    }

    fn vector_access(&mut self, inst: &Inst, active: &[usize], memory: &mut Memory) -> Option<()> {
        let bits = inst.bits();
        let start = self
            .vectors
            .start_of_group(field(bits, 11, 7))
            .filter(|_| field(bits, 31, 28) == 0)?;
        let (stride, offsets) = match field(bits, 27, 26) {
            0 => (Some(4).filter(|_| field(bits, 24, 20) == 0)?, Vec::new()),
            2 => (self.get(inst.rs2), Vec::new()),
            _ => (0, self.vectors.read(field(bits, 24, 20))?),
        };
        for &lane in active {
            let offset = offsets
                .get(lane)
                .map_or(stride.wrapping_mul(lane as u64), |&it| it.into());
            let (address, word) = (
                self.get(inst.rs1).wrapping_add(offset),
                &mut self.vectors.words[start + lane],
            );
            let outcome = match field(bits, 6, 0) {
                LOAD => memory
                    .load(address)
                    .map(|bytes| *word = u32::from_le_bytes(bytes)),
                _ => memory.store(address, word.to_le_bytes()),
            };
            outcome
                .map_err(|fault| self.vectors.fault = Some(fault))
                .ok()?;
        }
        Some(())
    }

    fn vector_arithmetic(&mut self, inst: &Inst, active: &[usize]) -> Option<u64> {
        let bits = inst.bits();
        let (funct6, kind) = (field(bits, 31, 26), field(bits, 14, 12));
        let [result, second, first] = [7, 15, 20].map(|low| field(bits, low + 4, low));
        let scalar = match kind {
            IVI => ((second << 27).cast_signed() >> 27).cast_unsigned(),
            FVF => unbox_single(self.get(inst.rs1)).to_bits(),
            _ => self.get(inst.rs1) as u32,
        };
        let unit = &mut self.vectors;
        let [result_at, second_at, first_at] = [result, second, first].map(|it| unit.start(it));
        match (kind, funct6) {
            (MVV, 0x10) if second == 0 => return Some(extend(unit.words[first_at])),
            (FVV, 0x10) if second == 0 => {
                return Some(box_single(f32::from_bits(unit.words[first_at])));
            }
            (MVX | FVF, 0x10) => unit.words[result_at..][..unit.length.min(1)].fill(scalar),
            (IVI, 0x27) if matches!(second, 0 | 1 | 3 | 7) && (result | first) & second == 0 => {
                let words = (second as usize + 1) * unit.words_per_register;
                unit.words
                    .copy_within(first_at..first_at + words, result_at);
            }
            (MVV, 0x19..=0x1b | 0x1d) => {
                for &lane in active {
                    let (a, b) = (unit.bit(first, lane), unit.bit(second, lane));
                    unit.set_bit(
                        result,
                        lane,
                        [a & b, a | b, a ^ b, false, !(a & b)][funct6 as usize - 0x19],
                    );
                }
            }
            (MVV, 0x00 | 0x05 | 0x07) | (FVV, 0x03) => {
                let (lanes, start) = (unit.read(first)?, unit.words[second_at]);
                let total = active.iter().try_fold(start, |total, &lane| {
                    self.lane(kind, funct6, total, lanes[lane])
                })?;
                let unit = &mut self.vectors;
                unit.words[result_at..][..unit.length.min(1)].fill(total);
            }
            _ => self.elementwise(inst, scalar, active)?,
        }
        Some(0)
    }

    fn elementwise(&mut self, inst: &Inst, scalar: u32, active: &[usize]) -> Option<()> {
        let bits = inst.bits();
        let (funct6, kind) = (field(bits, 31, 26), field(bits, 14, 12));
        let [result, second, first] = [7, 15, 20].map(|low| field(bits, low + 4, low));
        let is_unary = matches!((kind, funct6), (MVV, 0x14) | (FVV, 0x12));
        let firsts = self.vectors.read(first)?;
        let seconds = match kind {
            IVV | FVV | MVV if !is_unary => self.vectors.read(second)?,
            _ => vec![scalar; firsts.len()],
        };
        if (0x18..0x20).contains(&funct6) && !matches!(kind, MVV | MVX) {
            return active.iter().try_for_each(|&lane| {
                let holds = self.lane(kind, funct6, firsts[lane], seconds[lane])? != 0;
                self.vectors.set_bit(result, lane, holds);
                Some(())
            });
        }
        let start = self
            .vectors
            .start_of_group(result)
            .filter(|_| result != 0 || field(bits, 25, 25) == 1)?;
        if funct6 == 0x17 {
            self.vectors.words[start..][..firsts.len()].copy_from_slice(&firsts);
        }
        for &lane in active {
            self.vectors.words[start + lane] = match (kind, funct6, second) {
                (MVV, 0x14, 0x11) => lane as u32,
                (FVV, 0x12, 0x01) => self.scalar_float(0x18, DYNAMIC_ROUNDING, firsts[lane], 0)?,
                (FVV, 0x12, 0x03) => self.scalar_float(0x1a, DYNAMIC_ROUNDING, firsts[lane], 0)?,
                _ => self.lane(kind, funct6, firsts[lane], seconds[lane])?,
            };
        }
        Some(())
    }

    /// One lane of an operation on two operands. A comparison gives 0 or 1.
    fn lane(&mut self, kind: u32, funct6: u32, a: u32, b: u32) -> Option<u32> {
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        Some(match (kind, funct6) {
            (IVV | IVI | IVX | FVF, 0x17) => b,
            (IVV | IVI | IVX | MVV, 0x00) => a.wrapping_add(b),
            (IVV | IVI | IVX, _) => match funct6 {
                0x02 => a.wrapping_sub(b),
                0x03 => b.wrapping_sub(a),
                0x09 => a & b,
                0x0a => a | b,
                0x0b => a ^ b,
                0x18..=0x1f => [
                    a == b,
                    a != b,
                    a < b,
                    signed_a < signed_b,
                    a <= b,
                    signed_a <= signed_b,
                    a > b,
                    signed_a > signed_b,
                ][funct6 as usize - 0x18]
                    .into(),
                0x25 => a.wrapping_shl(b),
                0x28 => a.wrapping_shr(b),
                0x29 => signed_a.wrapping_shr(b).cast_unsigned(),
                _ => return None,
            },
            (MVV | MVX, _) => match funct6 {
                0x05 => signed_a.min(signed_b).cast_unsigned(),
                0x07 => signed_a.max(signed_b).cast_unsigned(),
                0x20 | 0x21 if b == 0 => u32::MAX,
                0x22 | 0x23 if b == 0 => a,
                0x20 => a / b,
                0x21 => signed_a.wrapping_div(signed_b).cast_unsigned(),
                0x22 => a % b,
                0x23 => signed_a.wrapping_rem(signed_b).cast_unsigned(),
                0x25 => a.wrapping_mul(b),
                0x27 => ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
                _ => return None,
            },
            (_, 0x00 | 0x03) => self.scalar_float(0x00, DYNAMIC_ROUNDING, a, b)?,
            (_, 0x02) => self.scalar_float(0x01, DYNAMIC_ROUNDING, a, b)?,
            (_, 0x27) => self.scalar_float(0x01, DYNAMIC_ROUNDING, b, a)?,
            (_, 0x24) => self.scalar_float(0x02, DYNAMIC_ROUNDING, a, b)?,
            (_, 0x20) => self.scalar_float(0x03, DYNAMIC_ROUNDING, a, b)?,
            (_, 0x21) => self.scalar_float(0x03, DYNAMIC_ROUNDING, b, a)?,
            (_, 0x09) => self.scalar_float(0x04, 1, a, b)?,
            (_, 0x18) => self.scalar_float(0x14, 2, a, b)?,
            (_, 0x1c) => self.scalar_float(0x14, 2, a, b)? ^ 1,
            (_, 0x19) => self.scalar_float(0x14, 0, a, b)?,
            (_, 0x1f) => self.scalar_float(0x14, 0, b, a)?,
            (_, 0x1b) => self.scalar_float(0x14, 1, a, b)?,
            (_, 0x1d) => self.scalar_float(0x14, 1, b, a)?,
            _ => return None,
        })
    }

    /// Runs the scalar instruction on singles that has these fields.
    fn scalar_float(&mut self, funct5: u32, funct3: u32, a: u32, b: u32) -> Option<u32> {
        for (place, bits) in SPARE.into_iter().zip([a, b]) {
            self.set(place, box_single(f32::from_bits(bits)));
        }
        let imm = (funct5 << 27 | funct3 << 12 | OP_FP).cast_signed();
        Some(self.float(&Inst {
            rs1: SPARE[0],
            rs2: SPARE[1],
            imm,
            ..Inst::new(Op::Float, 0)
        })? as u32)
    }
}
