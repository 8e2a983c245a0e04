//! Where locals and temporaries live, and how locals are initialised.

use rustc_hash::FxHashMap;
use sysyc_middle::ir::{self, BinaryOp as Op, UnaryOp, Value};

use super::access::Place;
use super::{Lowerer, Shape, shape, stored_type};
use crate::typed::*;
use crate::types::{Qualifiers, Type, WORD_BYTES};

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
