//! The operators of arithmetic instructions, and their algebraic properties.
//!
//! What each computes is defined by [`eval`](super::eval).

use super::Type;
use super::keywords::keyword_enum;

keyword_enum! {
    /// An operator whose two operands and result have one type.
    pub enum BinaryOp {
        /// Wrapping addition.
        Add = "add",
        /// Wrapping subtraction.
        Sub = "sub",
        /// Wrapping multiplication.
        Mul = "mul",
        /// The high half of the signed 128-bit product of two `i64`s.
        MulHigh = "mulh",
        /// Signed division toward zero; `x / 0` is -1 and `MIN / -1` is `MIN`.
        SDiv = "sdiv",
        /// The remainder of [`SDiv`](Self::SDiv); `x % 0` is `x`.
        SRem = "srem",
        /// Unsigned division; `x / 0` has every bit set.
        UDiv = "udiv",
        /// The remainder of [`UDiv`](Self::UDiv); `x % 0` is `x`.
        URem = "urem",
        /// Bitwise and.
        And = "and",
        /// Bitwise or.
        Or = "or",
        /// Bitwise exclusive or.
        Xor = "xor",
        /// Shift left. All shifts take their amount modulo the width.
        Shl = "shl",
        /// Shift right, filling with zeros.
        LShr = "lshr",
        /// Shift right, filling with the sign.
        AShr = "ashr",
        /// Float addition.
        FAdd = "fadd",
        /// Float subtraction.
        FSub = "fsub",
        /// Float multiplication.
        FMul = "fmul",
        /// Float division.
        FDiv = "fdiv",
    }
}

impl BinaryOp {
    /// Whether the operands may be swapped.
    pub fn is_commutative(self) -> bool {
        self.is_associative() || matches!(self, Self::FAdd | Self::FMul)
    }

    /// Whether a chain of this operator may be regrouped. No float operator may.
    pub fn is_associative(self) -> bool {
        matches!(self, Self::Add | Self::Mul) || self.is_bitwise()
    }

    /// Whether this is `and`, `or` or `xor`.
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    /// Whether this is an integer division or remainder.
    pub fn is_division(self) -> bool {
        matches!(self, Self::SDiv | Self::SRem | Self::UDiv | Self::URem)
    }

    /// Whether the low bits of the result depend only on those of the operands.
    pub fn keeps_low_bits(self) -> bool {
        self.is_bitwise() || matches!(self, Self::Add | Self::Sub | Self::Mul)
    }

    /// Whether the operator works on floats.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv)
    }

    /// Whether the operator is defined on values of type `ty`.
    pub fn accepts(self, ty: Type) -> bool {
        match ty {
            Type::I1 => self.is_bitwise(),
            Type::I32 => !self.is_float() && self != Self::MulHigh,
            Type::I64 => !self.is_float(),
            Type::F32 | Type::F64 => self.is_float(),
            _ => false,
        }
    }
}

keyword_enum! {
    /// An operator of one operand: a negation, a conversion, or a count or swap of bits.
    pub enum UnaryOp {
        /// Flips the sign bit of a float.
        FNeg = "fneg",
        /// Widens an integer with zeros.
        ZExt = "zext",
        /// Widens an integer with its top bit, so `true` becomes -1.
        SExt = "sext",
        /// Keeps the low bits of an integer, 8 or more.
        Trunc = "trunc",
        /// Converts a signed `i32` or `i64` to the nearest float.
        IntToFloat = "sitofp",
        /// Converts a float to a signed `i32` or `i64` toward zero, saturating; NaN gives the largest.
        FloatToInt = "fptosi",
        /// The integer that has the bits of a float, or the float that has those of an integer.
        FloatBits = "bitcast",
        /// The `i32` number of bytes by which an address is past a multiple of 8.
        Misalignment = "misalign",
        /// The `i64` that has the bits of an address, whose object thereby escapes.
        PtrToInt = "ptrtoint",
        /// The address that has the bits of an `i64`. It may point into any object that has escaped.
        IntToPtr = "inttoptr",
        /// Like [`IntToFloat`](Self::IntToFloat), of an unsigned integer.
        UnsignedToFloat = "uitofp",
        /// Like [`FloatToInt`](Self::FloatToInt), to an unsigned integer.
        FloatToUnsigned = "fptoui",
        /// Converts an `f32` to `f64`.
        FloatExtend = "fpext",
        /// Converts an `f64` to the nearest `f32`.
        FloatTruncate = "fptrunc",
        /// The number of ones in an `i32` or `i64`. Like the next three, it keeps the type.
        CountOnes = "popcount",
        /// The number of zeros above the highest one: the width, for zero.
        LeadingZeros = "clz",
        /// The number of zeros below the lowest one: the width, for zero.
        TrailingZeros = "ctz",
        /// The bytes in the opposite order.
        SwapBytes = "bswap",
    }
}

impl UnaryOp {
    /// Whether [vectors](super::VectorOp::Unary) have this operator.
    pub fn has_lanes(self) -> bool {
        use UnaryOp::*;
        !matches!(
            self,
            CountOnes
                | LeadingZeros
                | TrailingZeros
                | SwapBytes
                | Misalignment
                | PtrToInt
                | IntToPtr
        )
    }

    /// Whether the operator turns a value of type `from` into one of type `to`.
    pub fn accepts(self, from: Type, to: Type) -> bool {
        let converts =
            |number: Type, float: Type| matches!(number, Type::I32 | Type::I64) && float.is_float();
        match self {
            Self::FNeg => from.is_float() && from == to,
            Self::ZExt | Self::SExt => {
                from.is_integer() && to.is_integer() && from.bits() < to.bits()
            }
            Self::Trunc => Self::ZExt.accepts(to, from) && to != Type::I1,
            Self::IntToFloat | Self::UnsignedToFloat => converts(from, to),
            Self::FloatToInt | Self::FloatToUnsigned => converts(to, from),
            Self::FloatBits => {
                from.bits() == to.bits() && (converts(from, to) || converts(to, from))
            }
            Self::CountOnes | Self::LeadingZeros | Self::TrailingZeros | Self::SwapBytes => {
                from == to && matches!(from, Type::I32 | Type::I64)
            }
            Self::FloatExtend => (from, to) == (Type::F32, Type::F64),
            Self::FloatTruncate => (from, to) == (Type::F64, Type::F32),
            Self::Misalignment => (from, to) == (Type::Ptr, Type::I32),
            Self::PtrToInt => (from, to) == (Type::Ptr, Type::I64),
            Self::IntToPtr => (from, to) == (Type::I64, Type::Ptr),
        }
    }
}

keyword_enum! {
    /// The relation that a comparison tests. With a NaN, only [`FNe`](Self::FNe) holds.
    pub enum Predicate {
        /// Equal integers or addresses.
        Eq = "eq",
        /// Unequal integers or addresses.
        Ne = "ne",
        /// Signed `<`.
        Slt = "slt",
        /// Signed `<=`.
        Sle = "sle",
        /// Signed `>`.
        Sgt = "sgt",
        /// Signed `>=`.
        Sge = "sge",
        /// Unsigned `<`.
        Ult = "ult",
        /// Unsigned `<=`.
        Ule = "ule",
        /// Unsigned `>`.
        Ugt = "ugt",
        /// Unsigned `>=`.
        Uge = "uge",
        /// Float `==`.
        FEq = "oeq",
        /// Float `!=`.
        FNe = "une",
        /// Float `<`.
        FLt = "olt",
        /// Float `<=`.
        FLe = "ole",
        /// Float `>`.
        FGt = "ogt",
        /// Float `>=`.
        FGe = "oge",
    }
}

impl Predicate {
    /// The predicate that gives the same answer with the operands swapped.
    pub fn swapped(self) -> Predicate {
        match self {
            Self::Eq | Self::Ne | Self::FEq | Self::FNe => self,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::FLt => Self::FGt,
            Self::FLe => Self::FGe,
            Self::FGt => Self::FLt,
            Self::FGe => Self::FLe,
        }
    }

    /// The predicate that gives the opposite answer. A float ordering has none, because of NaN.
    pub fn negated(self) -> Option<Predicate> {
        Some(match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
            Self::FEq => Self::FNe,
            Self::FNe => Self::FEq,
            Self::FLt | Self::FLe | Self::FGt | Self::FGe => return None,
        })
    }

    /// The predicate that holds where a test of this one has the given `outcome`.
    pub fn under(self, outcome: bool) -> Option<Predicate> {
        if outcome { Some(self) } else { self.negated() }
    }

    /// Whether the predicate compares floats.
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::FEq | Self::FNe | Self::FLt | Self::FLe | Self::FGt | Self::FGe
        )
    }

    /// Whether the predicate orders signed integers.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether the predicate is defined on values of type `ty`.
    pub fn accepts(self, ty: Type) -> bool {
        match ty {
            Type::I1 => matches!(self, Self::Eq | Self::Ne),
            Type::I32 | Type::I64 | Type::Ptr => !self.is_float(),
            Type::F32 | Type::F64 => self.is_float(),
            _ => false,
        }
    }
}
