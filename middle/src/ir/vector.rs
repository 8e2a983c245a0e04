//! Operations on vectors of a length that the machine chooses.
//!
//! [`VectorOp::Length`] asks for some number of lanes and gets as many of them as fit. Every other
//! operation takes such a length as its first operand, and works on vectors of that length. Where a
//! vector of numbers is expected, a number stands for that number in every lane.

use super::keywords::keyword_enum;
use super::{BinaryOp, Predicate, Type, UnaryOp};
use std::fmt;

/// The most vectors that may be live at once. None may be live across a call. So they always fit
/// in registers, and need no frame of a size that is unknown until the program runs.
pub const MAX_LIVE_VECTORS: usize = 20;

keyword_enum! {
    /// A way to fold the lanes of a vector into one number.
    pub enum Reduction {
        /// Wrapping addition.
        Sum = "sum",
        /// Float addition, one lane after another.
        OrderedSum = "fsum",
        /// The signed minimum.
        Min = "min",
        /// The signed maximum.
        Max = "max",
    }
}

/// What a vector instruction does. The operands that follow the length are listed with each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorOp {
    /// Its only operand is a positive `i64`. Gives an `i64` from 1 up to that.
    Length,
    /// `(number)`: the number in every lane.
    Splat,
    /// `()`: 0, 1, 2 and so on.
    Index,
    /// `(a, b)`. Here `mulh` gives the high half of the product of two `i32`s.
    Binary(BinaryOp),
    /// `(a)`: `fneg`, `sitofp` or `fptosi`.
    Unary(UnaryOp),
    /// `(mask)`: the opposite mask.
    Not,
    /// `(a, b)`, giving a mask.
    Compare(Predicate),
    /// `(mask, if_true, if_false)`.
    Select,
    /// `(address, places)` and perhaps a mask. `places` is an `i64` stride, or a vector of unsigned
    /// offsets, in bytes. A lane that is masked off is not read, and may hold anything.
    Load,
    /// `(address, places, vector)` and perhaps a mask. Offsets that repeat are written in order; a
    /// stride is not zero.
    Store,
    /// `(start, vector)` and perhaps a mask, giving a number.
    Reduce(Reduction),
}

const PLAIN: [(VectorOp, &str); 7] = [
    (VectorOp::Length, "length"),
    (VectorOp::Splat, "splat"),
    (VectorOp::Index, "index"),
    (VectorOp::Not, "not"),
    (VectorOp::Select, "select"),
    (VectorOp::Load, "load"),
    (VectorOp::Store, "store"),
];

impl VectorOp {
    pub(crate) fn from_keyword(word: &str) -> Option<VectorOp> {
        (PLAIN.iter().find(|it| it.1 == word).map(|it| it.0))
            .or(BinaryOp::from_keyword(word).map(VectorOp::Binary))
            .or(UnaryOp::from_keyword(word).map(VectorOp::Unary))
            .or(Predicate::from_keyword(word).map(VectorOp::Compare))
            .or(Reduction::from_keyword(word).map(VectorOp::Reduce))
    }

    /// The position of the mask among all the operands, if the operation may have one.
    pub fn mask_position(self) -> Option<usize> {
        match self {
            VectorOp::Load | VectorOp::Reduce(_) => Some(3),
            VectorOp::Store => Some(4),
            _ => None,
        }
    }

    /// Whether the operation takes operands of these types, the length included, and gives `result`.
    pub(crate) fn accepts(self, operands: &[Type], result: Option<Type>) -> bool {
        use Type::{F32, I32, I64, Ptr, VF32, VI1, VI32};
        let unmasked = match operands.split_last() {
            Some((VI1, rest)) if self.mask_position() == Some(rest.len()) => rest,
            _ => operands,
        };
        let Some((I64, operands)) = unmasked.split_first() else {
            return false;
        };
        let fills =
            |ty: &Type, vector: Type| *ty == vector || (vector != VI1 && *ty == vector.lane());
        match (self, operands, result) {
            (VectorOp::Length, [], Some(I64))
            | (VectorOp::Index, [], Some(VI32))
            | (VectorOp::Splat, [I32], Some(VI32))
            | (VectorOp::Splat, [F32], Some(VF32))
            | (VectorOp::Not, [VI1], Some(VI1))
            | (VectorOp::Load, [Ptr, I64 | VI32], Some(VI32 | VF32))
            | (VectorOp::Store, [Ptr, I64 | VI32, I32 | F32 | VI32 | VF32], None)
            | (VectorOp::Reduce(Reduction::OrderedSum), [F32, F32 | VF32], Some(F32)) => true,
            (VectorOp::Reduce(reduction), [I32, I32 | VI32], Some(I32)) => {
                reduction != Reduction::OrderedSum
            }
            (VectorOp::Binary(op), [a, b], Some(ty @ (VI1 | VI32 | VF32))) => {
                fills(a, ty)
                    && fills(b, ty)
                    && (op.accepts(ty.lane()) || (op, ty) == (BinaryOp::MulHigh, VI32))
            }
            (
                VectorOp::Unary(op @ (UnaryOp::FNeg | UnaryOp::IntToFloat | UnaryOp::FloatToInt)),
                [a],
                Some(ty @ (VI32 | VF32)),
            ) => a.bits() == ty.bits() && op.accepts(a.lane(), ty.lane()),
            (VectorOp::Compare(predicate), [a, b], Some(VI1)) => {
                let ty = if predicate.is_float() { VF32 } else { VI32 };
                fills(a, ty) && fills(b, ty)
            }
            (VectorOp::Select, [VI1, a, b], Some(ty @ (VI32 | VF32))) => {
                fills(a, ty) && fills(b, ty)
            }
            _ => false,
        }
    }
}

impl fmt::Display for VectorOp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            VectorOp::Binary(op) => op.fmt(out),
            VectorOp::Unary(op) => op.fmt(out),
            VectorOp::Compare(predicate) => predicate.fmt(out),
            VectorOp::Reduce(reduction) => reduction.fmt(out),
            _ => PLAIN
                .iter()
                .filter(|it| it.0 == *self)
                .try_for_each(|it| out.write_str(it.1)),
        }
    }
}
