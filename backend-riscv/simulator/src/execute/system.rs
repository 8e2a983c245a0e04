//! Atomic instructions, the control registers of floats and vectors, and the counters.

use super::{Hart, extend};
use crate::decode::{Inst, field};
use crate::memory::Memory;

const LOAD_RESERVED: u32 = 0x02;
const STORE_CONDITIONAL: u32 = 0x03;

/// Whether an instruction with the atomic opcode names an operation.
pub(super) fn is_atomic(bits: u32) -> bool {
    let funct5 = field(bits, 31, 27);
    funct5 < 4 || funct5.is_multiple_of(4)
}

impl Hart {
    #[inline(never)]
    pub(super) fn atomic(&mut self, inst: &Inst, memory: &mut Memory) -> Option<u64> {
        let (address, operand) = (self.get(inst.rs1), self.get(inst.rs2));
        let is_word = field(inst.bits(), 14, 12) == 2;
        // Extending both sides keeps their order, signed and unsigned.
        let (old, operand) = if is_word {
            (
                extend(u32::from_le_bytes(memory.try_load(address)?)),
                extend(operand as u32),
            )
        } else {
            (u64::from_le_bytes(memory.try_load(address)?), operand)
        };
        let (new, result) = match field(inst.bits(), 31, 27) {
            LOAD_RESERVED => {
                self.reservation = Some(address);
                return Some(old);
            }
            STORE_CONDITIONAL if self.reservation.take() == Some(address) => (operand, 0),
            STORE_CONDITIONAL => return Some(1),
            0x00 => (old.wrapping_add(operand), old),
            0x01 => (operand, old),
            0x04 => (old ^ operand, old),
            0x08 => (old | operand, old),
            0x0c => (old & operand, old),
            0x10 => (old.cast_signed().min(operand.cast_signed()) as u64, old),
            0x14 => (old.cast_signed().max(operand.cast_signed()) as u64, old),
            0x18 => (old.min(operand), old),
            0x1c => (old.max(operand), old),
            _ => return None,
        };
        match is_word {
            true => memory.try_store(address, (new as u32).to_le_bytes())?,
            false => memory.try_store(address, new.to_le_bytes())?,
        }
        Some(result)
    }

    /// What `inst` reads, if it reads a counter and writes none. They count instructions whether the
    /// run is timed or not, so that timing never changes what a program does.
    pub(super) fn counter(&self, inst: &Inst) -> Option<u64> {
        const CYCLE: u32 = 0xc00;
        const TIME: u32 = 0xc01;
        const INSTRET: u32 = 0xc02;
        let writes = self.written_control(inst, 0).is_some();
        match field(inst.bits(), 31, 20) {
            CYCLE | INSTRET if !writes => Some(self.steps),
            TIME if !writes => Some(self.now()),
            _ => None,
        }
    }

    /// `fflags` and `frm` are fields of `fcsr`.
    #[inline(never)]
    pub(super) fn control_register(&mut self, inst: &Inst) -> Option<u64> {
        let number = field(inst.bits(), 31, 20);
        let (shift, mask) = match number {
            1 => (0, 0x1f),
            2 => (5, 0x07),
            3 => (0, 0xff),
            _ => {
                let old = self.vectors.control(number)?;
                if let Some(new) = self.written_control(inst, old) {
                    self.vectors.set_control(number, new)?;
                }
                return Some(old);
            }
        };
        let whole = self.rounding << 5 | self.float_flags;
        let old = whole >> shift & mask;
        if let Some(new) = self.written_control(inst, old.into()) {
            let whole = whole & !(mask << shift) | (new as u32 & mask) << shift;
            (self.rounding, self.float_flags) = (whole >> 5, whole & 0x1f);
        }
        Some(old.into())
    }

    /// What `inst` writes to a control register that holds `old`, unless it only reads.
    fn written_control(&self, inst: &Inst, old: u64) -> Option<u64> {
        let (bits, source) = (inst.bits(), field(inst.bits(), 19, 15));
        let operand = match field(bits, 14, 14) {
            0 => self.get(inst.rs1),
            _ => source.into(),
        };
        match field(bits, 13, 12) {
            1 => Some(operand),
            _ if source == 0 => None,
            2 => Some(old | operand),
            _ => Some(old & !operand),
        }
    }
}
