//! The arithmetic types, and the conversions that bring two of them to one (C17 6.3.1).

use super::{Type, TypeKind, Types};

/// An integer type. They are in order of rank, and each signed one is followed by its unsigned twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Integer {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
}

impl Integer {
    pub(super) const ALL: [Self; 14] = [
        Self::Bool,
        Self::Char,
        Self::SignedChar,
        Self::UnsignedChar,
        Self::Short,
        Self::UnsignedShort,
        Self::Int,
        Self::UnsignedInt,
        Self::Long,
        Self::UnsignedLong,
        Self::LongLong,
        Self::UnsignedLongLong,
        Self::Int128,
        Self::UnsignedInt128,
    ];

    /// The type of lowest rank that has this size and sign.
    pub(crate) fn sized(bytes: u64, is_signed: bool) -> Self {
        let signed = match bytes {
            1 => Self::SignedChar,
            2 => Self::Short,
            4 => Self::Int,
            8 => Self::Long,
            _ => Self::Int128,
        };
        if is_signed { signed } else { signed.unsigned() }
    }

    pub(crate) fn bytes(self) -> u64 {
        match self {
            Self::Bool | Self::Char | Self::SignedChar | Self::UnsignedChar => 1,
            Self::Short | Self::UnsignedShort => 2,
            Self::Int | Self::UnsignedInt => 4,
            Self::Long | Self::UnsignedLong | Self::LongLong | Self::UnsignedLongLong => 8,
            Self::Int128 | Self::UnsignedInt128 => 16,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    /// The unsigned type of the same rank.
    pub(crate) fn unsigned(self) -> Self {
        match self {
            Self::Char | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            Self::Int128 => Self::UnsignedInt128,
            unsigned => unsigned,
        }
    }

    pub(crate) fn is_signed(self) -> bool {
        self.unsigned() != self
    }

    /// `value` converted to this type. An `unsigned __int128` keeps its bits, and so may look negative.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits();
        match self {
            Self::Bool => i128::from(value != 0),
            _ if self.is_signed() => value << spare >> spare,
            _ => ((value as u128) << spare >> spare) as i128,
        }
    }

    pub(crate) fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }
}

/// An IEEE binary format: `float`, `double` or `long double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Float {
    Single,
    Double,
    Quad,
}

impl Float {
    pub(super) const ALL: [Self; 3] = [Self::Single, Self::Double, Self::Quad];

    pub(crate) fn bytes(self) -> u64 {
        4 << self as u64
    }
}

impl Types {
    /// The integer type that represents `ty`. It is never plain `char`, whose sign is an option.
    pub(crate) fn integer(&self, ty: Type) -> Option<Integer> {
        match *self.kind(ty) {
            TypeKind::Integer(Integer::Char) => Some(Integer::sized(1, self.signed_char)),
            TypeKind::Integer(integer) => Some(integer),
            TypeKind::Enum(id) => self.enums[id].integer,
            _ => None,
        }
    }

    pub(crate) fn float(&self, ty: Type) -> Option<Float> {
        match *self.kind(ty) {
            TypeKind::Float(float) => Some(float),
            _ => None,
        }
    }

    pub(crate) fn is_integer(&self, ty: Type) -> bool {
        self.integer(ty).is_some()
    }

    pub(crate) fn is_signed(&self, ty: Type) -> bool {
        self.integer(ty).is_some_and(Integer::is_signed)
    }

    pub(crate) fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_integer(ty) || self.float(ty).is_some()
    }

    /// The integer promotions.
    pub(crate) fn promoted(&self, ty: Type) -> Type {
        (self.integer(ty)).map_or(ty, |integer| Type::integer(integer.max(Integer::Int)))
    }

    /// The default argument promotions, for an argument that has no parameter.
    pub(crate) fn promoted_argument(&self, ty: Type) -> Type {
        if ty.is(Type::FLOAT) {
            Type::DOUBLE
        } else {
            self.promoted(ty)
        }
    }

    /// The usual arithmetic conversions, if both types are arithmetic.
    pub(crate) fn common(&self, left: Type, right: Type) -> Option<Type> {
        if !self.is_arithmetic(left) || !self.is_arithmetic(right) {
            return None;
        }
        if let Some(float) = self.float(left).max(self.float(right)) {
            return Some(Type::float(float));
        }
        let left = self.integer(left)?.max(Integer::Int);
        let right = self.integer(right)?.max(Integer::Int);
        let (low, high) = (left.min(right), left.max(right));
        // A signed type of higher rank wins only if it holds every value of the other.
        let loses_sign = !low.is_signed() && low.bytes() == high.bytes();
        Some(Type::integer(if loses_sign {
            high.unsigned()
        } else {
            high
        }))
    }
}
