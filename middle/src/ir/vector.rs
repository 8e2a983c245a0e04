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
        /// The unsigned minimum.
        UnsignedMin = "umin",
        /// The unsigned maximum.
        UnsignedMax = "umax",
        /// The least float, where `-0.0` is less than `0.0`. Only two NaNs give a NaN.
        FloatMin = "fmin",
        /// The greatest float, likewise.
        FloatMax = "fmax",
        /// The bits that every lane has.
        And = "all",
        /// The bits that some lane has.
        Or = "any",
        /// The bits that an odd number of lanes have.
        Xor = "parity",
    }
}

impl Reduction {
    /// Whether it folds floats, and not integers.
    pub fn is_float(self) -> bool {
        matches!(self, Self::OrderedSum | Self::FloatMin | Self::FloatMax)
    }

    /// The operator that joins two lanes. A minimum or a maximum has none.
    pub fn operator(self) -> Option<BinaryOp> {
        match self {
            Self::Sum => Some(BinaryOp::Add),
            Self::OrderedSum => Some(BinaryOp::FAdd),
            Self::And => Some(BinaryOp::And),
            Self::Or => Some(BinaryOp::Or),
            Self::Xor => Some(BinaryOp::Xor),
            _ => None,
        }
    }
}

/// What a vector instruction does. The operands that follow the length are listed with each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorOp {
    /// Takes a positive `i64`, and gives an `i64` from 1 up to that, and at most 65,536. An `i32` may follow, which says
    /// how many registers the widest vector of this length had best take. That is only advice.
    Length,
    /// `(number)`: the number in every lane.
    Splat,
    /// `()`: 0, 1, 2 and so on.
    Index,
    /// `(a, b)`. Here `mulh` also takes `i32`s, and `i8`s and `i16`s can be added, subtracted,
    /// multiplied and combined bit by bit.
    Binary(BinaryOp),
    /// `(a)`: `fneg`, or a conversion between two kinds of number.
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
    /// `(a, b)`: the minimum or the maximum of the two in each lane.
    Lanewise(Reduction),
    /// `(vector, distance)`: each lane gets the one that is an unsigned `i64` further on, or anything
    /// if that is past the length.
    Slide,
    /// `(vector)`, giving the number in its first lane.
    First,
}

/// Starts the keyword of a [`VectorOp::Lanewise`].
const LANEWISE: &str = "lane";

const PLAIN: [(VectorOp, &str); 9] = [
    (VectorOp::Length, "length"),
    (VectorOp::Splat, "splat"),
    (VectorOp::Index, "index"),
    (VectorOp::Not, "not"),
    (VectorOp::Select, "select"),
    (VectorOp::Load, "load"),
    (VectorOp::Store, "store"),
    (VectorOp::Slide, "slide"),
    (VectorOp::First, "first"),
];

impl VectorOp {
    pub(crate) fn from_keyword(word: &str) -> Option<VectorOp> {
        (PLAIN.iter().find(|it| it.1 == word).map(|it| it.0))
            .or(BinaryOp::from_keyword(word).map(VectorOp::Binary))
            .or(UnaryOp::from_keyword(word).map(VectorOp::Unary))
            .or(Predicate::from_keyword(word).map(VectorOp::Compare))
            .or(Reduction::from_keyword(word).map(VectorOp::Reduce))
            .or((word
                .strip_prefix(LANEWISE)
                .and_then(Reduction::from_keyword))
            .map(VectorOp::Lanewise))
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
        use Type::{I32, I64, Ptr, VI1, VI32, VI64};
        let unmasked = match operands.split_last() {
            Some((VI1, rest)) if self.mask_position() == Some(rest.len()) => rest,
            _ => operands,
        };
        let Some((I64, operands)) = unmasked.split_first() else {
            return false;
        };
        let is_number = |ty: Type| ty.vector().is_some_and(|it| it != VI1);
        let has_numbers = |ty: Type| ty.is_vector() && ty != VI1;
        let fills = |ty: Type, vector: Type| ty == vector || (is_number(ty) && ty == vector.lane());
        match (self, operands, result) {
            (VectorOp::Length, [] | [I32], Some(I64))
            | (VectorOp::Index, [], Some(VI32 | VI64))
            | (VectorOp::Not, [VI1], Some(VI1)) => true,
            (VectorOp::Splat, &[a], Some(ty)) => has_numbers(ty) && a == ty.lane(),
            (VectorOp::First, &[a], Some(ty)) => has_numbers(a) && ty == a.lane(),
            (VectorOp::Slide, &[a, I64], Some(ty)) => has_numbers(ty) && a == ty,
            (VectorOp::Load, [Ptr, I64 | VI32], Some(ty)) => has_numbers(ty),
            (VectorOp::Store, &[Ptr, I64 | VI32, value], None) => is_number(value),
            (VectorOp::Reduce(reduction), &[start, a], Some(ty)) => {
                is_number(a)
                    && [start, a.lane()] == [ty; 2]
                    && reduction.is_float() == ty.is_float()
            }
            (VectorOp::Lanewise(reduction), &[a, b], Some(ty)) => {
                let is_extreme =
                    reduction.operator().is_none() && reduction.is_float() == ty.lane().is_float();
                is_extreme && has_numbers(ty) && fills(a, ty) && fills(b, ty)
            }
            (VectorOp::Binary(op), &[a, b], Some(ty)) => {
                let is_defined = op.accepts(ty.lane())
                    || (op, ty) == (BinaryOp::MulHigh, VI32)
                    || (ty.lane().is_narrow() && op.keeps_low_bits());
                is_defined && ty.is_vector() && fills(a, ty) && fills(b, ty)
            }
            (VectorOp::Unary(op), &[a], Some(ty)) => {
                op.has_lanes() && is_number(a) && has_numbers(ty) && op.accepts(a.lane(), ty.lane())
            }
            (VectorOp::Compare(predicate), &[a, b], Some(VI1)) => {
                is_number(a) && a.lane() == b.lane() && predicate.is_float() == a.lane().is_float()
            }
            (VectorOp::Select, &[VI1, a, b], Some(ty)) => {
                has_numbers(ty) && fills(a, ty) && fills(b, ty)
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
            VectorOp::Lanewise(reduction) => write!(out, "{LANEWISE}{reduction}"),
            _ => PLAIN
                .iter()
                .filter(|it| it.0 == *self)
                .try_for_each(|it| out.write_str(it.1)),
        }
    }
}
