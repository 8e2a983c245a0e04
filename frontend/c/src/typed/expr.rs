//! Typed expressions. A *place* designates an object or a function, and anything else is a value.

use cranelift_entity::entity_impl;
use rustc_apfloat::ieee::{Double, Quad, Single};
use rustc_apfloat::{Float as _, FloatConvert};
use sysyc_middle::ir::{Intrinsic, UnaryOp};

use super::{BinaryOp, Exit, Fixity, LocalId, LogicalOp, Site, Statement, SymbolId};
use crate::types::{BitField, Float, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ExprId(u32);
entity_impl!(ExprId);

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    /// That of a value has no qualifiers.
    pub(crate) ty: Type,
    pub(crate) site: Site,
}

pub(crate) enum ExprKind {
    // Places.
    Local(LocalId),
    Symbol(SymbolId),
    Dereference(ExprId),
    /// What lies at an offset in a place, or in the value of a structure.
    Member(ExprId, u64, Option<BitField>),
    /// A local, which is first initialised.
    Literal(LocalId, Initialiser),

    // Values.
    /// An integer or a pointer, wrapped to its type.
    Integer(i128),
    /// It is exact in its type.
    Float(Quad),
    Load(ExprId),
    Address(ExprId),
    /// Between scalars, or to `void`.
    Convert(ExprId),
    /// The same bits, between a float and the unsigned integer of its size.
    Reinterpret(ExprId),
    /// One of the IR's operations on the bits of an `unsigned` or an `unsigned long`.
    Bits(UnaryOp, ExprId),
    Negate(ExprId),
    /// The operands have one promoted type. Only a comparison takes pointers.
    Binary(BinaryOp, ExprId, ExprId),
    /// A pointer, plus an `int` or a `long` times a number of bytes.
    Offset(ExprId, ExprId, u64),
    /// The operands are integers, as is the condition of a `Conditional`.
    Logical(LogicalOp, ExprId, ExprId),
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// Evaluates the first, and then the second, where `Bound` stands for the first's value.
    Let(ExprId, ExprId),
    Bound(ExprId),
    Assign(ExprId, ExprId),
    /// Assigns a value that has no effects, in which `Bound` of the place is what the place held.
    /// The postfix form gives that old value.
    Update(ExprId, ExprId, Fixity),
    /// Stores the third in an atomic place if that holds the second, and gives what it held.
    CompareSwap(ExprId, ExprId, ExprId),
    /// Calls a pointer to a function.
    Call(ExprId, Vec<ExprId>),
    Intrinsic(Intrinsic, Vec<ExprId>),
    /// The IR's form of the text, and the address that is its operand.
    Assembly(String, Option<ExprId>),
    /// An integer, and whether it is probably not zero.
    Expect(ExprId, bool),
    /// The statements, then the value, and then the exit.
    Statements(Vec<Statement>, Option<ExprId>, Exit),
}

/// The parts of an object that are given values, by increasing offset. The rest is zero.
/// Of two that overlap, the later wins. An expression that is listed twice is evaluated once.
pub(crate) type Initialiser = Vec<Entry>;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) offset: u64,
    pub(crate) bits: Option<BitField>,
    /// It has the type of the part, or for a string that of the start of the part.
    pub(crate) value: ExprId,
}

/// How `value` is stored in `format`.
pub(crate) fn float_bits(value: Quad, format: Float) -> u128 {
    match format {
        Float::Single => FloatConvert::<Single>::convert(value, &mut false)
            .value
            .to_bits(),
        Float::Double => FloatConvert::<Double>::convert(value, &mut false)
            .value
            .to_bits(),
        Float::Quad => value.to_bits(),
    }
}
