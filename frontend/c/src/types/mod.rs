//! The types of C on RV64: what they are, how they lie in memory and how they are passed.
//!
//! A [`Type`] is a small handle, with its qualifiers beside it. The [`TypeKind`]s behind the handles
//! are interned, so equal types have equal handles. A structure is its [`RecordId`], and so may be
//! completed after types that point to it were made.
//!
//! C says that qualifying an array qualifies its elements. Here the qualifiers are kept on the
//! outermost array, and [`Types::element`] hands them down.

pub(crate) mod abi;
mod arithmetic;
mod compatible;
mod display;
mod record;
mod size;

use std::ops::BitOr;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub(crate) use self::arithmetic::{Float, Integer};
pub(crate) use self::record::{
    BitField, Field, Layout, Member, Packing, Record, RecordId, RecordKind,
};
use crate::token::Spelling;

/// The size of a pointer, and of an integer register.
pub(crate) const WORD_BYTES: u64 = 8;

/// The alignment of the stack, and the strictest that any type has by nature.
pub(crate) const MAX_NATURAL_ALIGNMENT: u64 = 16;

/// A set of type qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Qualifiers(u8);

impl Qualifiers {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const CONST: Self = Self(1);
    pub(crate) const VOLATILE: Self = Self(2);
    pub(crate) const RESTRICT: Self = Self(4);
    pub(crate) const ATOMIC: Self = Self(8);

    pub(crate) fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct KindId(u32);
entity_impl!(KindId);

/// An enumerated type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EnumId(u32);
entity_impl!(EnumId);

/// The length of one variable-length array type, which the program computes when it meets the type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LengthId(u32);
entity_impl!(LengthId);

/// A type with its qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    kind: KindId,
    pub(crate) qualifiers: Qualifiers,
    /// The logarithm of an alignment that a `typedef` has put in place of the natural one.
    alignment: Option<u8>,
}

impl Type {
    pub(crate) const VOID: Self = Self::predefined(0);
    pub(crate) const BOOL: Self = Self::integer(Integer::Bool);
    pub(crate) const CHAR: Self = Self::integer(Integer::Char);
    pub(crate) const INT: Self = Self::integer(Integer::Int);

    pub(crate) const LONG: Self = Self::integer(Integer::Long);
    /// `size_t`.
    pub(crate) const SIZE: Self = Self::integer(Integer::UnsignedLong);
    pub(crate) const FLOAT: Self = Self::float(Float::Single);
    pub(crate) const DOUBLE: Self = Self::float(Float::Double);
    pub(crate) const LONG_DOUBLE: Self = Self::float(Float::Quad);
    /// `void *`, which is also `va_list`.
    pub(crate) const ADDRESS: Self = Self::predefined(1 + Integer::ALL.len() + Float::ALL.len());

    /// The type at `index` among those that [`Types::new`] interns.
    const fn predefined(index: usize) -> Self {
        Self {
            kind: KindId(index as u32),
            qualifiers: Qualifiers::NONE,
            alignment: None,
        }
    }

    pub(crate) const fn integer(integer: Integer) -> Self {
        Self::predefined(1 + integer as usize)
    }

    pub(crate) const fn float(float: Float) -> Self {
        Self::predefined(1 + Integer::ALL.len() + float as usize)
    }

    pub(crate) fn qualified(mut self, qualifiers: Qualifiers) -> Self {
        self.qualifiers = self.qualifiers | qualifiers;
        self
    }

    pub(crate) fn unqualified(mut self) -> Self {
        self.qualifiers = Qualifiers::NONE;
        self
    }

    pub(crate) fn aligned(mut self, alignment: u64) -> Self {
        self.alignment = Some(alignment.ilog2() as u8);
        self
    }

    pub(crate) fn has(self, qualifiers: Qualifiers) -> bool {
        self.qualifiers.contains(qualifiers)
    }

    /// Whether the two differ at most in their own qualifiers and alignment.
    pub(crate) fn is(self, other: Self) -> bool {
        self.kind == other.kind
    }

    pub(crate) fn is_void(self) -> bool {
        self.is(Self::VOID)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    Void,
    Integer(Integer),
    Float(Float),
    Enum(EnumId),
    Pointer(Type),
    Array(Type, Length),
    Function(Rc<FunctionType>),
    Record(RecordId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Fixed(u64),
    Variable(LengthId),
    /// `[]`, which leaves the type incomplete.
    Unknown,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct FunctionType {
    pub(crate) result: Type,
    /// Unqualified, and with arrays and functions turned into pointers.
    pub(crate) parameters: Vec<Type>,
    pub(crate) is_variadic: bool,
    /// False of `f()`, whose arguments are not checked.
    pub(crate) has_prototype: bool,
}

impl FunctionType {
    /// `result ()`.
    pub(crate) fn unchecked(result: Type) -> Self {
        Self {
            result,
            parameters: Vec::new(),
            is_variadic: false,
            has_prototype: false,
        }
    }
}

pub(crate) struct Enum {
    pub(crate) tag: Option<Spelling>,
    /// What holds its values, once they are known.
    pub(crate) integer: Option<Integer>,
}

struct Interned {
    kind: TypeKind,
    parts: usize,
}

/// The types of one translation unit.
pub(crate) struct Types {
    kinds: PrimaryMap<KindId, Interned>,
    handles: FxHashMap<TypeKind, KindId>,
    pub(crate) records: PrimaryMap<RecordId, Record>,
    pub(crate) enums: PrimaryMap<EnumId, Enum>,
    signed_char: bool,
}

impl Types {
    pub(crate) fn new(signed_char: bool) -> Self {
        let mut types = Self {
            kinds: PrimaryMap::new(),
            handles: FxHashMap::default(),
            records: PrimaryMap::new(),
            enums: PrimaryMap::new(),
            signed_char,
        };
        let predefined = (std::iter::once(TypeKind::Void))
            .chain(Integer::ALL.map(TypeKind::Integer))
            .chain(Float::ALL.map(TypeKind::Float))
            .chain([TypeKind::Pointer(Type::VOID)]);
        for kind in predefined {
            types.intern(kind);
        }
        types
    }

    pub(crate) fn intern(&mut self, kind: TypeKind) -> Type {
        let id = self.handles.get(&kind).copied().unwrap_or_else(|| {
            let inner = match &kind {
                TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => self.parts(*inner),
                TypeKind::Function(function) => (function.parameters.iter())
                    .chain([&function.result])
                    .map(|&it| self.parts(it))
                    .sum(),
                _ => 0,
            };
            self.handles.insert(kind.clone(), self.kinds.next_key());
            let parts = inner + 1;
            self.kinds.push(Interned { kind, parts })
        });
        Type::predefined(id.0 as usize)
    }

    pub(crate) fn pointer_to(&mut self, pointee: Type) -> Type {
        self.intern(TypeKind::Pointer(pointee))
    }

    pub(crate) fn array_of(&mut self, element: Type, length: Length) -> Type {
        let array = self.intern(TypeKind::Array(element.unqualified(), length));
        array.qualified(element.qualifiers)
    }

    pub(crate) fn function_of(&mut self, function: FunctionType) -> Type {
        self.intern(TypeKind::Function(Rc::new(function)))
    }

    pub(crate) fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.kind].kind
    }

    /// The size of the type when it is written out without `typedef`, which bounds any walk over it.
    pub(crate) fn parts(&self, ty: Type) -> usize {
        self.kinds[ty.kind].parts
    }

    pub(crate) fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => Some(*pointee),
            _ => None,
        }
    }

    pub(crate) fn element(&self, ty: Type) -> Option<(Type, Length)> {
        match self.kind(ty) {
            TypeKind::Array(element, length) => Some((element.qualified(ty.qualifiers), *length)),
            _ => None,
        }
    }

    pub(crate) fn function(&self, ty: Type) -> Option<&Rc<FunctionType>> {
        match self.kind(ty) {
            TypeKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub(crate) fn record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            TypeKind::Record(id) => Some(&self.records[*id]),
            _ => None,
        }
    }

    /// The members of a complete structure or union.
    pub(crate) fn layout(&self, ty: Type) -> Option<&Rc<Layout>> {
        self.record(ty)?.layout.as_ref()
    }

    pub(crate) fn is_pointer(&self, ty: Type) -> bool {
        self.pointee(ty).is_some()
    }

    pub(crate) fn is_array(&self, ty: Type) -> bool {
        self.element(ty).is_some()
    }

    pub(crate) fn is_function(&self, ty: Type) -> bool {
        self.function(ty).is_some()
    }

    pub(crate) fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.is_pointer(ty)
    }

    /// `ty`, then its element, and so on while that is an array.
    pub(crate) fn dimensions(&self, ty: Type) -> impl Iterator<Item = (Type, Length)> {
        std::iter::successors(self.element(ty), |&(inner, _)| self.element(inner))
    }

    /// What an array of any rank is made of. Another type gives itself.
    pub(crate) fn innermost(&self, ty: Type) -> Type {
        self.dimensions(ty).last().map_or(ty, |(inner, _)| inner)
    }
}
