//! Memory: where locals live, and how places are read, written, copied and initialised.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use sysyc_middle::ir::{self, BinaryOp as Op, Intrinsic, UnaryOp, Value};

use super::passing::part_type;
use super::{Lowerer, Operand, Shape, integer_type, shape, stored_type};
use crate::typed::*;
use crate::types::{BitField, Qualifiers, Type, WORD_BYTES};

/// An aggregate of up to this many scalars is copied by loads and stores, which `sroa` can split.
const MAX_COPIED_SCALARS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) address: Value,
    pub(super) ty: Type,
    pub(super) bits: Option<BitField>,
    /// Whether it is a local whose address is not taken. A narrow one then holds its whole `i32`.
    is_private: bool,
}

impl Place {
    pub(super) fn new(address: Value, ty: Type) -> Self {
        Self {
            address,
            ty,
            bits: None,
            is_private: false,
        }
    }

    fn is_volatile(&self) -> bool {
        self.ty.has(Qualifiers::VOLATILE)
    }

    pub(super) fn is_atomic(&self) -> bool {
        self.ty.has(Qualifiers::ATOMIC) && self.bits.is_none()
    }
}

/// Aligned pieces that cover exactly the bytes of a bit-field, since its neighbours may be another
/// thread's. Each is its offset and its size.
fn pieces(field: BitField) -> impl Iterator<Item = (u32, u32)> {
    let (mut next, end) = (field.start / 8, (field.start + field.width).div_ceil(8));
    std::iter::from_fn(move || {
        let size = [8, 4, 2, 1]
            .into_iter()
            .find(|it| next % it == 0 && next + it <= end)?;
        next += size;
        Some((next - size, size))
    })
}

impl Lowerer<'_, '_> {
    pub(super) fn home(&mut self, id: LocalId) -> Place {
        if let Some(&known) = self.homes.get(&id) {
            return known;
        }
        let local = &self.program.locals[id];
        let is_private = !local.is_addressed && !local.ty.has(Qualifiers::ATOMIC);
        let address = match shape(self.types, local.ty) {
            _ if local.is_addressed && local.alignment > WORD_BYTES => {
                self.aligned_memory(self.size(local.ty), local.alignment)
            }
            Shape::Scalar(held) if is_private => self.builder.alloca(held, 1),
            _ if local.alignment > self.size(local.ty) => self.words(self.size(local.ty)),
            _ => self.temporary(local.ty),
        };
        self.builder.function_mut().name_value(address, local.name);
        let place = Place {
            is_private,
            ..Place::new(address, local.ty)
        };
        self.homes.insert(id, place);
        place
    }

    /// Memory for a value of `ty`. That of an aggregate is whole words.
    pub(super) fn temporary(&mut self, ty: Type) -> Value {
        match stored_type(self.types, ty).filter(|_| !ty.has(Qualifiers::ATOMIC)) {
            Some(stored) => self.builder.alloca(stored, 1),
            None => self.words(self.size(ty)),
        }
    }

    pub(super) fn words(&mut self, bytes: u64) -> Value {
        self.builder
            .alloca(ir::Type::I64, bytes.div_ceil(WORD_BYTES).max(1) as u32)
    }

    /// The address is rounded up in the entry block, where it dominates every use.
    fn aligned_memory(&mut self, bytes: u64, alignment: u64) -> Value {
        let memory = self.words(bytes + alignment - WORD_BYTES);
        let (current, entry) = (self.builder.block(), self.builder.function().entry());
        self.builder.switch_to(entry);
        let (zero, bits) = (
            self.long(0),
            self.builder.unary(UnaryOp::PtrToInt, ir::Type::I64, memory),
        );
        let negated = self.builder.binary(Op::Sub, zero, bits);
        let padding = self
            .builder
            .binary_with(Op::And, negated, alignment as i64 - 1);
        let address = self.builder.ptr_add(memory, padding);
        self.builder.switch_to(current);
        address
    }

    pub(super) fn displace(&mut self, address: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return address;
        }
        let bytes = self.long(bytes as i64);
        self.builder.ptr_add(address, bytes)
    }

    pub(super) fn load(&mut self, ty: ir::Type, place: Place, offset: u64) -> Value {
        let address = self.displace(place.address, offset);
        if place.is_volatile() {
            return self.intrinsic_value(Intrinsic::VolatileLoad, ty, &[address]);
        }
        self.builder.load(ty, address)
    }

    pub(super) fn store(&mut self, value: Value, place: Place, offset: u64) {
        let address = self.displace(place.address, offset);
        if place.is_volatile() {
            self.intrinsic(Intrinsic::VolatileStore, None, &[value, address]);
        } else {
            self.builder.store(value, address);
        }
    }

    fn stored_type(&self, place: Place, held: ir::Type) -> ir::Type {
        stored_type(self.types, place.ty)
            .filter(|_| !place.is_private)
            .unwrap_or(held)
    }

    pub(super) fn read(&mut self, place: Place) -> Operand {
        if place.is_atomic() {
            return self.atomic_read(place);
        }
        let is_signed = self.types.is_signed(place.ty);
        match (shape(self.types, place.ty), place.bits) {
            (Shape::Scalar(held), Some(field)) => {
                Operand::Scalar(self.read_bits(place, field, held, is_signed))
            }
            (Shape::Scalar(held), None) => {
                let value = self.load(self.stored_type(place, held), place, 0);
                Operand::Scalar(self.resize(value, held, is_signed))
            }
            (Shape::Pair, _) => Operand::Pair(
                self.load(ir::Type::I64, place, 0),
                self.load(ir::Type::I64, place, WORD_BYTES),
            ),
            (Shape::Memory, _) if place.is_volatile() => {
                let copy = self.temporary(place.ty);
                self.copy(Place::new(copy, place.ty.unqualified()), place);
                Operand::Memory(copy)
            }
            (Shape::Memory, _) => Operand::Memory(place.address),
            (Shape::Void, _) => Operand::Void,
        }
    }

    /// Gives what the place then holds.
    pub(super) fn write(&mut self, place: Place, value: Operand) -> Operand {
        match (value, place.bits) {
            _ if place.is_atomic() => self.atomic_write(place, value),
            (Operand::Scalar(value), Some(field)) => {
                self.write_bits(place, field, value);
                return Operand::Scalar(self.extend_bits(
                    value,
                    0,
                    field.width,
                    self.types.is_signed(place.ty),
                ));
            }
            (Operand::Scalar(value), None) => {
                let value = self.resize(value, self.stored_type(place, self.ir_type(value)), false);
                self.store(value, place, 0);
            }
            (Operand::Pair(low, high), _) => {
                self.store(low, place, 0);
                self.store(high, place, WORD_BYTES);
            }
            (Operand::Memory(source), _) => {
                self.copy(place, Place::new(source, place.ty.unqualified()));
                return if place.is_volatile() {
                    value
                } else {
                    Operand::Memory(place.address)
                };
            }
            (Operand::Void, _) => {}
        }
        value
    }

    /// A value that later writes cannot change.
    pub(super) fn snapshot(&mut self, value: Operand, ty: Type) -> Operand {
        if !matches!(value, Operand::Memory(_)) {
            return value;
        }
        let copy = self.temporary(ty);
        self.write(Place::new(copy, ty.unqualified()), value)
    }

    fn copy(&mut self, target: Place, source: Place) {
        let Some(units) = self.copied_units(target.ty) else {
            let size = self.long(self.size(target.ty) as i64);
            self.intrinsic(
                Intrinsic::Copy,
                None,
                &[target.address, source.address, size],
            );
            if target.is_volatile() || source.is_volatile() {
                // Outside code might now read or change either, so the copy is neither dropped nor moved.
                self.assembly("", &[target.address, source.address]);
            }
            return;
        };
        let values: SmallVec<[Value; 8]> = units
            .iter()
            .map(|&(ty, at)| self.load(ty, source, at))
            .collect();
        for (value, (_, offset)) in values.into_iter().zip(units) {
            self.store(value, target, offset);
        }
    }

    /// A few scalars that cover an aggregate: its members if they leave no gap, or else aligned integers.
    fn copied_units(&self, ty: Type) -> Option<SmallVec<[(ir::Type, u64); 8]>> {
        let size = self.size(ty);
        if let Some(parts) = self.types.scalars(ty, MAX_COPIED_SCALARS)
            && parts.iter().try_fold(0, |next, it| {
                (it.offset == next && it.bytes.is_power_of_two()).then_some(next + it.bytes)
            }) == Some(size)
        {
            let unit = |it| match part_type(it) {
                ir::Type::I64 => (integer_type(it.bytes), it.offset),
                ty => (ty, it.offset),
            };
            return Some(parts.into_iter().map(unit).collect());
        }
        let width = self
            .types
            .alignment(ty)
            .min(WORD_BYTES)
            .min(1 << size.trailing_zeros().min(3));
        let offsets = (0..size).step_by(width as usize);
        (size / width <= MAX_COPIED_SCALARS as u64)
            .then(|| offsets.map(|it| (integer_type(width), it)).collect())
    }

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
        for (offset, size) in pieces(field) {
            let (unit, all) = (integer_type(size.into()), (1u128 << (8 * size)) - 1);
            let mask = ((1u128 << field.width) - 1) << (field.start % 8)
                >> (8 * (offset - field.start / 8))
                & all;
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

    pub(super) fn initialise(&mut self, id: LocalId, initialiser: &Initialiser) -> Place {
        let home = self.home(id);

        let covered = initialiser
            .iter()
            .filter(|it| it.bits.is_none())
            .try_fold(0, |next, it| {
                (it.offset == next).then(|| next + self.size(self.type_of(it.value)))
            });
        let size = self.size(home.ty);
        if covered != Some(size) {
            match shape(self.types, home.ty) {
                Shape::Memory => drop(self.builder.clear(
                    home.address,
                    size.next_multiple_of(WORD_BYTES).max(4) as u32,
                )),
                _ => {
                    let zero = self.constant(0, home.ty);
                    self.write(home, zero);
                }
            }
        }
        let qualifiers = if home.is_volatile() {
            Qualifiers::VOLATILE
        } else {
            Qualifiers::NONE
        };
        let mut values = FxHashMap::default();
        for entry in initialiser {
            let value = *values
                .entry(entry.value)
                .or_insert_with(|| self.value(entry.value));
            let part = Place {
                address: self.displace(home.address, entry.offset),
                ty: self.type_of(entry.value).qualified(qualifiers),
                bits: entry.bits,
                is_private: home.is_private && self.types.is_scalar(home.ty),
            };
            self.write(part, value);
        }
        home
    }
}
