//! Reads and writes runs of bits: bit-fields, and the odd-sized ends of structures in registers.

use sysyc_middle::ir::{self, BinaryOp as Op, Value};

use super::access::Place;
use super::{Lowerer, integer_type};
use crate::types::BitField;

/// The aligned pieces by which a bit-field is accessed, each as its offset and its size. Unless it has
/// a unit, they cover exactly its bytes, since its neighbours may be another thread's.
fn pieces(field: BitField) -> impl Iterator<Item = (u32, u32)> {
    let touched = (field.start / 8, (field.start + field.width).div_ceil(8));
    let (mut next, end) = field.unit.map_or(touched, |size| (0, size));
    std::iter::from_fn(move || {
        let size = [8, 4, 2, 1]
            .into_iter()
            .find(|it| next % it == 0 && next + it <= end)?;
        next += size;
        Some((next - size, size))
    })
}

impl Lowerer<'_, '_> {
    /// Shifts left by `amount`, or right if that is negative.
    fn shift(&mut self, value: Value, amount: i64) -> Value {
        match amount {
            0 => value,
            1.. => self.builder.binary_with(Op::Shl, value, amount),
            _ => self.builder.binary_with(Op::LShr, value, -amount),
        }
    }

    /// The number in `width` bits of `value`, from bit `start` up.
    pub(super) fn extend_bits(
        &mut self,
        value: Value,
        start: u32,
        width: u32,
        is_signed: bool,
    ) -> Value {
        let spare = i64::from(self.ir_type(value).bits() - width);
        if spare == 0 {
            return value;
        }
        if is_signed {
            let raised = self.shift(value, spare - i64::from(start));
            return self.builder.binary_with(Op::AShr, raised, spare);
        }
        let lowered = self.shift(value, -i64::from(start));
        self.builder
            .binary_with(Op::And, lowered, (u64::MAX >> (64 - width)) as i64)
    }

    pub(super) fn read_bits(
        &mut self,
        place: Place,
        field: BitField,
        held: ir::Type,
        is_signed: bool,
    ) -> Value {
        let mut gathered = None;
        for (offset, size) in pieces(field) {
            let piece = self.load(integer_type(size.into()), place, offset.into());
            if (8 * offset, 8 * size) == (field.start, field.width) {
                return self.resize(piece, held, is_signed);
            }
            let piece = self.resize(piece, held, false);
            let piece = self.shift(piece, i64::from(8 * offset) - i64::from(field.start));
            gathered = Some(gathered.map_or(piece, |it| self.builder.binary(Op::Or, it, piece)));
        }
        self.extend_bits(
            gathered.expect("a bit-field has some bits"),
            0,
            field.width,
            is_signed,
        )
    }

    pub(super) fn write_bits(&mut self, place: Place, field: BitField, value: Value) {
        let held = self.ir_type(value);
        // The mask is counted from a word near the field, however far that is from its offset.
        let (base, first) = (field.start / 64 * 64, field.start % 64);
        for (offset, size) in pieces(field) {
            let (unit, all) = (integer_type(size.into()), (1u128 << (8 * size)) - 1);
            let mask = ((1u128 << field.width) - 1) << first >> (8 * offset - base) & all;
            let mut piece = self.shift(value, i64::from(field.start) - i64::from(8 * offset));
            if mask != all {
                let old = self.load(unit, place, offset.into());
                let old = self.resize(old, held, false);
                let kept = self.builder.binary_with(Op::And, old, !mask as i64);
                let fresh = self.builder.binary_with(Op::And, piece, mask as i64);
                piece = self.builder.binary(Op::Or, kept, fresh);
            }
            let piece = self.resize(piece, unit, false);
            self.store(piece, place, offset.into());
        }
    }
}
