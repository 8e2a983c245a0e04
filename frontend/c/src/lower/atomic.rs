//! Atomic accesses. Those of other than 1, 2, 4 or 8 bytes are left to `locked`.
//!
//! A value of any type is handled as its *bits*, an `i64` or a zero-extended `i32`. The machine has
//! atomics only on those two. So a smaller object is changed by a compare-and-swap of the word that
//! holds it, and any update that has no instruction is a loop around a compare-and-swap.

use sysyc_middle::ir::{self, BinaryOp as Op, Intrinsic, Predicate, UnaryOp, Value};

use super::access::Place;
use super::{Lowerer, Operand, integer_type};
use crate::typed::*;
use crate::types::{Integer, Type};

/// The word that holds an atomic object.
#[derive(Clone, Copy)]
struct Word {
    address: Value,
    ty: ir::Type,
    /// The position and the width of an object that does not fill it.
    field: Option<(Value, u32)>,
}

impl Lowerer<'_, '_> {
    fn word(&mut self, place: Place) -> Word {
        let size = self.size(place.ty);
        if size >= 4 {
            return Word {
                address: place.address,
                ty: integer_type(size),
                field: None,
            };
        }
        let past = self
            .builder
            .unary(UnaryOp::Misalignment, ir::Type::I32, place.address);
        let past = self.builder.binary_with(Op::And, past, 3);
        let back = self.builder.binary_with(Op::Mul, past, -1);
        let address = self.builder.elem(place.address, back, 1, None);
        let position = self.builder.binary_with(Op::Mul, past, 8);
        Word {
            address,
            ty: ir::Type::I32,
            field: Some((position, 8 * size as u32)),
        }
    }

    /// The bits of the object in the contents of its word.
    fn extract(&mut self, word: Word, contents: Value) -> Value {
        word.field.map_or(contents, |(position, width)| {
            let lowered = self.builder.binary(Op::LShr, contents, position);
            self.extend_bits(lowered, 0, width, false)
        })
    }

    /// Reads a value as another type of its size, by way of memory that `mem2reg` or `gvn` removes.
    fn pun(&mut self, value: Operand, from: Type, to: Type) -> Operand {
        if self.types.is_integer(from) && self.types.is_integer(to) {
            return self.convert(value, from.unqualified(), to.unqualified());
        }
        let memory = self.words(self.size(from));
        self.write(Place::new(memory, from.unqualified()), value);
        self.read(Place::new(memory, to.unqualified()))
    }

    fn bits_type(&self, place: Place) -> Type {
        Type::integer(Integer::sized(self.size(place.ty), false))
    }

    fn bits_of(&mut self, value: Operand, place: Place) -> Value {
        self.pun(value, place.ty, self.bits_type(place)).scalar()
    }

    fn value_of_bits(&mut self, bits: Value, place: Place) -> Operand {
        self.pun(Operand::Scalar(bits), self.bits_type(place), place.ty)
    }

    pub(super) fn atomic_read(&mut self, place: Place) -> Operand {
        if self.needs_lock(place) {
            return self.locked_read(place);
        }
        let word = self.word(place);
        let contents = self.intrinsic_value(Intrinsic::AtomicLoad, word.ty, &[word.address]);
        let bits = self.extract(word, contents);
        self.value_of_bits(bits, place)
    }

    pub(super) fn atomic_write(&mut self, place: Place, value: Operand) {
        if self.needs_lock(place) {
            return self.locked_write(place, value);
        }
        let (word, bits) = (self.word(place), self.bits_of(value, place));
        if word.field.is_some() {
            self.retry(word, |_, _| bits);
        } else {
            self.intrinsic(Intrinsic::AtomicStore, None, &[bits, word.address]);
        }
    }

    pub(super) fn atomic_compare_swap(
        &mut self,
        place: Place,
        expected: Operand,
        new: Operand,
    ) -> Operand {
        if self.needs_lock(place) {
            return self.locked_compare_swap(place, expected, new).0;
        }
        let (word, expected, new) = (
            self.word(place),
            self.bits_of(expected, place),
            self.bits_of(new, place),
        );
        let old = match word.field {
            None => self.intrinsic_value(
                Intrinsic::AtomicCompareSwap,
                word.ty,
                &[word.address, expected, new],
            ),
            Some(_) => self.retry(word, |it, old| {
                let agrees = it.builder.compare(Predicate::Eq, old, expected);
                it.builder.select(agrees, new, old)
            }),
        };
        self.value_of_bits(old, place)
    }

    /// Stores `new`, which is computed from what the place `target` holds.
    pub(super) fn atomic_update(
        &mut self,
        place: Place,
        target: ExprId,
        new: ExprId,
        fixity: Fixity,
    ) -> Operand {
        let old = if self.needs_lock(place) {
            self.locked_update(place, target, new)
        } else {
            self.lock_free_update(place, target, new)
        };
        self.bound.insert(target, old);
        if fixity == Fixity::Postfix {
            old
        } else {
            self.value(new)
        }
    }

    /// Gives the old value.
    fn lock_free_update(&mut self, place: Place, target: ExprId, new: ExprId) -> Operand {
        let word = self.word(place);
        let old = match self
            .instruction_for(target, new)
            .filter(|_| word.field.is_none())
        {
            Some((intrinsic, operand, is_negated)) => {
                let mut operand = self.value(operand);
                if is_negated {
                    operand = self.negate(operand, place.ty);
                }
                let operand = self.bits_of(operand, place);
                self.intrinsic_value(intrinsic, word.ty, &[word.address, operand])
            }
            None => self.retry(word, |it, old| {
                let old = it.value_of_bits(old, place);
                it.bound.insert(target, old);
                let new = it.value(new);
                it.bits_of(new, place)
            }),
        };
        self.value_of_bits(old, place)
    }

    /// The intrinsic that makes this update, its operand, and whether that must be negated.
    fn instruction_for(&self, target: ExprId, new: ExprId) -> Option<(Intrinsic, ExprId, bool)> {
        let kind = |it: ExprId| &self.program.exprs[it].kind;
        let is_old = |it| matches!(*kind(it), ExprKind::Bound(bound) if bound == target);
        match *kind(new) {
            ExprKind::Integer(_) | ExprKind::Bound(_) if !is_old(new) => {
                Some((Intrinsic::AtomicSwap, new, false))
            }
            ExprKind::Binary(op, old, operand)
                if is_old(old) && self.types.is_integer(self.type_of(old)) =>
            {
                let intrinsic = match op {
                    BinaryOp::Add | BinaryOp::Subtract => Intrinsic::AtomicAdd,
                    BinaryOp::And => Intrinsic::AtomicAnd,
                    BinaryOp::Or => Intrinsic::AtomicOr,
                    BinaryOp::Xor => Intrinsic::AtomicXor,
                    _ => return None,
                };
                Some((intrinsic, operand, op == BinaryOp::Subtract))
            }
            _ => None,
        }
    }

    /// Replaces the object's bits with what `change` makes of them, until no other thread has come
    /// between. Gives the old bits.
    fn retry(&mut self, word: Word, change: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let [again, done] = ["atomic.try", "atomic.done"].map(|it| self.add_block(it));
        self.builder.jump(again);
        self.enter(again);
        let before = self.intrinsic_value(Intrinsic::AtomicLoad, word.ty, &[word.address]);
        let old = self.extract(word, before);
        let mut after = change(self, old);
        if let Some((position, _)) = word.field {
            let flipped = self.builder.binary(Op::Xor, old, after);
            let flipped = self.builder.binary(Op::Shl, flipped, position);
            after = self.builder.binary(Op::Xor, before, flipped);
        }
        let found = self.intrinsic_value(
            Intrinsic::AtomicCompareSwap,
            word.ty,
            &[word.address, before, after],
        );
        let succeeded = self.builder.compare(Predicate::Eq, found, before);
        self.builder.branch(succeeded, done, again);
        self.enter(done);
        old
    }
}
