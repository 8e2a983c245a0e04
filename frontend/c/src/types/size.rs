//! The sizes and alignments of types.

use super::{Length, Qualifiers, Type, TypeKind, Types, WORD_BYTES};

impl Types {
    /// Whether the size of `ty` is known only when the program runs.
    pub(crate) fn has_variable_size(&self, ty: Type) -> bool {
        (self.dimensions(ty)).any(|(_, length)| matches!(length, Length::Variable(_)))
    }

    /// Whether `ty` has a variable size, or leads by pointers to a type that has.
    pub(crate) fn is_variably_modified(&self, ty: Type) -> bool {
        std::iter::successors(Some(ty), |&it| self.pointee(self.innermost(it)))
            .any(|it| self.has_variable_size(it))
    }

    /// Whether objects of this type can exist.
    pub(crate) fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            // Elements are always complete.
            TypeKind::Array(_, length) => *length != Length::Unknown,
            _ => self.size(ty).is_some(),
        }
    }

    /// The size in bytes, if the type is complete and its size is constant.
    pub(crate) fn size(&self, mut ty: Type) -> Option<u64> {
        let mut count = 1u64;
        loop {
            let size = match self.kind(ty) {
                TypeKind::Array(element, Length::Fixed(length)) => {
                    count = count.saturating_mul(*length);
                    ty = *element;
                    continue;
                }
                TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(..) => return None,
                TypeKind::Integer(_) | TypeKind::Enum(_) => self.integer(ty)?.bytes(),
                TypeKind::Float(float) => float.bytes(),
                TypeKind::Pointer(_) => WORD_BYTES,
                TypeKind::Record(_) => self.layout(ty)?.size,
            };
            return Some(count.saturating_mul(size));
        }
    }

    /// The alignment in bytes. It is 1 for an incomplete type.
    pub(crate) fn alignment(&self, mut ty: Type) -> u64 {
        let is_atomic = ty.has(Qualifiers::ATOMIC);
        while let (None, Some((element, _))) = (ty.alignment, self.element(ty)) {
            ty = element;
        }
        match (ty.alignment, self.layout(ty)) {
            (Some(logarithm), _) => 1 << logarithm,
            // An atomic structure is accessed as the integer of its size.
            (None, Some(layout)) if is_atomic && matches!(layout.size, 2 | 4 | 8 | 16) => {
                layout.alignment.max(layout.size)
            }
            (None, Some(layout)) => layout.alignment,
            (None, None) => self.size(ty).unwrap_or(1),
        }
    }
}
