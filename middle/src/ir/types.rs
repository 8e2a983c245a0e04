//! The types of values and of functions, and constants of those types.

use super::keywords::keyword_enum;
use std::fmt;

keyword_enum! {
    /// The type of an SSA value. Integers have no sign: operations say how they read them.
    pub enum Type {
        /// A truth value.
        I1 = "i1",
        /// A 32-bit integer.
        I32 = "i32",
        /// A 64-bit integer.
        I64 = "i64",
        /// An IEEE single-precision float.
        F32 = "f32",
        /// An address. Objects lie between 0 and 2<sup>62</sup>.
        Ptr = "ptr",
        /// A mask: a [vector](super::VectorOp) of truth values.
        VI1 = "vi1",
        /// A vector of `i32`s.
        VI32 = "vi32",
        /// A vector of `f32`s.
        VF32 = "vf32",
        /// A byte. Like `i16` it is only stored, chosen and converted: arithmetic takes 32 bits or more.
        I8 = "i8",
        /// A 16-bit integer.
        I16 = "i16",
        /// An IEEE double-precision float.
        F64 = "f64",
        /// A vector of `i8`s.
        VI8 = "vi8",
        /// A vector of `i16`s.
        VI16 = "vi16",
        /// A vector of `i64`s.
        VI64 = "vi64",
        /// A vector of `f64`s.
        VF64 = "vf64",
    }
}

impl Type {
    /// The width in bits; of a vector, that of one lane.
    pub fn bits(self) -> u32 {
        match self {
            Type::I1 | Type::VI1 => 1,
            Type::I32 | Type::F32 | Type::VI32 | Type::VF32 => 32,
            Type::I64 | Type::F64 | Type::Ptr | Type::VI64 | Type::VF64 => 64,
            Type::I8 | Type::VI8 => 8,
            Type::I16 | Type::VI16 => 16,
        }
    }

    /// The width in whole bytes.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// Whether this is an integer of any width.
    pub fn is_integer(self) -> bool {
        matches!(self, Type::I1 | Type::I32 | Type::I64) || self.is_narrow()
    }

    /// Whether this is `i8` or `i16`.
    pub fn is_narrow(self) -> bool {
        matches!(self, Type::I8 | Type::I16)
    }

    /// Whether this is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether this is a vector or a mask.
    pub fn is_vector(self) -> bool {
        self.lane() != self
    }

    /// The type of each lane of a vector. Any other type gives itself.
    pub fn lane(self) -> Type {
        match self {
            Type::VI1 => Type::I1,
            Type::VI32 => Type::I32,
            Type::VF32 => Type::F32,
            Type::VI8 => Type::I8,
            Type::VI16 => Type::I16,
            Type::VI64 => Type::I64,
            Type::VF64 => Type::F64,
            _ => self,
        }
    }

    /// The type of a vector whose lanes are like this, if there is one.
    pub fn vector(self) -> Option<Type> {
        let mut all = Type::ALL.iter().copied();
        all.find(|it| it.is_vector() && it.lane() == self.lane())
    }

    /// Whether memory can hold a value of this type.
    pub fn is_storable(self) -> bool {
        self != Type::I1 && !self.is_vector()
    }
}

/// The types that a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The types of the fixed parameters.
    pub params: Vec<Type>,
    /// The type of the result, if there is one.
    pub result: Option<Type>,
    /// Whether more arguments may follow, as for C's `printf`. Among them, floats are passed as
    /// doubles. An internal function may not be variadic.
    pub variadic: bool,
    /// For a function that writes its result through its first parameter: two pieces of that, each with its
    /// offset, which the machine returns in registers. The address itself is then not passed.
    pub result_pair: Option<[(Type, u32); 2]>,
}

impl Signature {
    /// A signature that is not variadic.
    pub fn new(params: impl Into<Vec<Type>>, result: Option<Type>) -> Signature {
        Signature {
            params: params.into(),
            result,
            variadic: false,
            result_pair: None,
        }
    }

    /// This signature, with any further arguments allowed.
    pub fn variadic(mut self) -> Signature {
        self.variadic = true;
        self
    }
}

/// A value known at compile time. Two constants are equal when their types and bits are, so
/// `0.0` differs from `-0.0` and a NaN equals itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    ty: Type,
    /// 0 or 1 for `i1`; sign-extended for the other types.
    bits: i64,
}

impl Constant {
    /// The constant of type `ty` made of the low bits of `bits`.
    pub fn new(ty: Type, bits: i64) -> Constant {
        let bits = match ty {
            Type::I1 => bits & 1,
            Type::I32 | Type::F32 => i64::from(bits as i32),
            Type::I64 | Type::F64 | Type::Ptr => bits,
            Type::I8 => i64::from(bits as i8),
            Type::I16 => i64::from(bits as i16),
            // The verifier refuses a constant vector.
            _ => 0,
        };
        Constant { ty, bits }
    }

    /// The constant of type `ty` with no bit set.
    pub fn zero(ty: Type) -> Constant {
        Constant { ty, bits: 0 }
    }

    /// The float of type `ty` that is nearest to `number`.
    pub fn float(ty: Type, number: f64) -> Constant {
        match ty {
            Type::F32 => (number as f32).into(),
            _ => Constant::new(ty, number.to_bits() as i64),
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// Its bits as a signed number; a truth value gives 0 or 1.
    pub fn signed(self) -> i64 {
        self.bits
    }

    /// Its bits as an unsigned number.
    pub fn unsigned(self) -> u64 {
        self.bits as u64 & (u64::MAX >> (64 - self.ty.bits()))
    }

    /// Its low 32 bits as an integer.
    pub fn as_i32(self) -> i32 {
        self.bits as i32
    }

    /// Its low 32 bits as a float.
    pub fn as_f32(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }

    /// The number that a float of either width stands for.
    pub fn as_f64(self) -> f64 {
        match self.ty {
            Type::F32 => self.as_f32().into(),
            _ => f64::from_bits(self.bits as u64),
        }
    }

    /// Whether no bit is set. This is false of `-0.0`.
    pub fn is_zero(self) -> bool {
        self.bits == 0
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Constant {
        Constant::new(Type::I1, value.into())
    }
}

impl From<i32> for Constant {
    fn from(value: i32) -> Constant {
        Constant::new(Type::I32, value.into())
    }
}

impl From<i64> for Constant {
    fn from(value: i64) -> Constant {
        Constant::new(Type::I64, value)
    }
}

impl From<f32> for Constant {
    fn from(value: f32) -> Constant {
        Constant::new(Type::F32, value.to_bits().into())
    }
}

/// Writes the constant as IR text does, without its type.
impl fmt::Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Type::I1 => write!(out, "{}", !self.is_zero()),
            Type::I8 | Type::I16 | Type::I32 | Type::I64 => write!(out, "{}", self.bits),
            // Rust prints the shortest decimal that reads back as the same float.
            Type::F32 if self.as_f32().is_finite() => write!(out, "{:?}", self.as_f32()),
            Type::F64 if self.as_f64().is_finite() => write!(out, "{:?}", self.as_f64()),
            Type::F32 | Type::F64 => write!(out, "{:#x}", self.unsigned()),
            _ => out.write_str("null"),
        }
    }
}
