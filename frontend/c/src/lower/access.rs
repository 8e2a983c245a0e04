//! How places are read, written and copied.

use smallvec::SmallVec;
use sysyc_middle::ir::{self, Intrinsic, Value};

use super::passing::part_type;
use super::{Lowerer, Operand, Shape, integer_type, shape, stored_type};
use crate::types::{BitField, Qualifiers, Type, WORD_BYTES};

/// An aggregate of up to this many scalars is copied by loads and stores, which `sroa` can split.
const MAX_COPIED_SCALARS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) address: Value,
    pub(super) ty: Type,
    pub(super) bits: Option<BitField>,
    /// Whether it is a local whose address is not taken. A narrow one then holds its whole `i32`.
    pub(super) is_private: bool,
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

    pub(super) fn is_volatile(&self) -> bool {
        self.ty.has(Qualifiers::VOLATILE)
    }

    pub(super) fn is_atomic(&self) -> bool {
        self.ty.has(Qualifiers::ATOMIC) && self.bits.is_none()
    }
}

impl Lowerer<'_, '_> {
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
}
