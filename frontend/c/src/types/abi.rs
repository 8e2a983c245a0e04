//! How values are passed under LP64D, the hard-float convention of the RISC-V psABI.
//!
//! The IR's calls take only scalars, which the back end puts in the next free register or stack slot.
//! This module decides which scalars stand for each C value. That depends on the registers that are
//! left, so a [`Convention`] is asked about the result first and then about each argument in order.

use smallvec::{SmallVec, smallvec};

use super::{Length, RecordKind, Type, Types, WORD_BYTES};
use sysyc_frontend::limits::with_stack;

/// How many integer registers carry arguments, and how many floating-point ones.
const REGISTERS: u64 = 8;

/// How one value travels.
pub(crate) enum Passing {
    /// It is a scalar that fits in a register.
    Direct,
    /// It is cut into at most two parts. A value of no size has none.
    Parts {
        /// Whether a register or a stack slot is left empty first, to align the pair.
        is_padded: bool,
        parts: SmallVec<[Part; 2]>,
    },
    /// The caller passes the address of a copy, or of room for the result.
    Reference,
}

/// Some bytes of a value, which travel in one register.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) offset: u64,
    pub(crate) bytes: u64,
    pub(crate) class: Class,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Integer,
    Float,
    Pointer,
}

/// The registers that one call has used so far.
pub(crate) struct Convention<'t> {
    types: &'t Types,
    /// The integer registers, and after them the words on the stack.
    words: u64,
    floats: u64,
}

impl<'t> Convention<'t> {
    /// Starts a call, and says how its result comes back: as a first argument would be passed.
    pub(crate) fn start(types: &'t Types, result: Type) -> (Self, Passing) {
        let unused = || Self {
            types,
            words: 0,
            floats: 0,
        };
        let passing = unused().named(result);
        let mut convention = unused();
        convention.words = u64::from(matches!(passing, Passing::Reference));
        (convention, passing)
    }

    /// Places an argument that has a parameter.
    pub(crate) fn named(&mut self, ty: Type) -> Passing {
        let Some(parts) = self.types.scalars(ty, 2).filter(|it| self.suit_floats(it)) else {
            return self.in_words(ty, self.words >= REGISTERS);
        };
        for part in &parts {
            match part.class {
                Class::Float => self.floats += 1,
                Class::Integer | Class::Pointer => self.words += 1,
            }
        }
        if self.types.is_scalar(ty) {
            return Passing::Direct;
        }
        Passing::Parts {
            is_padded: false,
            parts: parts.into_iter().collect(),
        }
    }

    /// Places an argument that matches `...`.
    pub(crate) fn variadic(&mut self, ty: Type) -> Passing {
        self.in_words(ty, true)
    }

    /// Whether these are one or two floats, or a float and an integer, and registers are left for them.
    fn suit_floats(&self, parts: &[Part]) -> bool {
        let count = |class| parts.iter().filter(|it| it.class == class).count() as u64;
        let (floats, integers) = (count(Class::Float), count(Class::Integer));
        floats > 0
            && count(Class::Pointer) == 0
            && self.floats + floats <= REGISTERS
            && (integers == 0 || self.words < REGISTERS)
    }

    /// The integer convention, under which a value is its image in memory.
    fn in_words(&mut self, ty: Type, aligns_pairs: bool) -> Passing {
        let size = self.types.size(ty).unwrap_or(0);
        if size > 2 * WORD_BYTES {
            self.words += 1;
            return Passing::Reference;
        }
        if size <= WORD_BYTES && self.types.is_scalar(ty) {
            self.words += 1;
            return Passing::Direct;
        }
        let is_padded = aligns_pairs && self.types.is_aligned_pair(ty) && self.words % 2 == 1;
        // A pointer travels as any word does, but the optimiser can follow it if it stays a pointer.
        let scalars = self.types.scalars(ty, size as usize).unwrap_or_default();
        let word = |offset| {
            let mut pointers = scalars.iter().filter(|it| it.class == Class::Pointer);
            pointers
                .find(|it| it.offset == offset)
                .copied()
                .unwrap_or(Part {
                    offset,
                    bytes: WORD_BYTES.min(size - offset),
                    class: Class::Integer,
                })
        };
        let parts: SmallVec<_> = (0..size).step_by(WORD_BYTES as usize).map(word).collect();
        self.words += u64::from(is_padded) + parts.len() as u64;
        Passing::Parts { is_padded, parts }
    }
}

impl Types {
    /// Whether a value fills two words that start at an even one, on the stack or after `...`.
    pub(crate) fn is_aligned_pair(&self, mut ty: Type) -> bool {
        ty.alignment = None;
        self.size(ty) == Some(2 * WORD_BYTES) && self.alignment(ty) > WORD_BYTES
    }

    /// The scalars that make up `ty`, if there are at most `limit`, each fits in a register, and none
    /// is in a union. A bit-field counts as the bytes that it touches.
    pub(crate) fn scalars(&self, ty: Type, limit: usize) -> Option<SmallVec<[Part; 8]>> {
        let mut parts = smallvec![];
        self.flatten(ty, 0, limit, &mut parts)?;
        Some(parts)
    }

    fn flatten(
        &self,
        ty: Type,
        offset: u64,
        limit: usize,
        parts: &mut SmallVec<[Part; 8]>,
    ) -> Option<()> {
        let bytes = self.size(ty)?;
        if bytes == 0 {
            return Some(());
        }
        if let Some((element, Length::Fixed(length))) = self.element(ty) {
            for index in 0..length {
                let offset = offset + index * (bytes / length);
                with_stack(|| self.flatten(element, offset, limit, parts))?;
            }
        } else if let Some(layout) = self.layout(ty) {
            if layout.kind == RecordKind::Union {
                return None;
            }
            for member in &layout.members {
                let offset = offset + member.offset;
                match member.bits {
                    Some(bits) => parts.push(Part {
                        offset: offset + u64::from(bits.start / 8),
                        bytes: u64::from(bits.start % 8 + bits.width).div_ceil(8),
                        class: Class::Integer,
                    }),
                    None => with_stack(|| self.flatten(member.ty, offset, limit, parts))?,
                }
            }
        } else {
            let class = match self.float(ty) {
                Some(_) => Class::Float,
                None if self.is_pointer(ty) => Class::Pointer,
                None => Class::Integer,
            };
            parts.push(Part {
                offset,
                bytes,
                class,
            });
        }
        (parts.len() <= limit && parts.iter().all(|it| it.bytes <= WORD_BYTES)).then_some(())
    }
}
