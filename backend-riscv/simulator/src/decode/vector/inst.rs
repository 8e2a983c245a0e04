//! A decoded vector instruction.
//!
//! An operation says nothing of widths or signs, which stand beside it. So `vadd`, `vwaddu.wv` and
//! `vredsum` are one operation in three shapes.

/// The width of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Width {
    /// That of a mask.
    Bit = 0,
    Byte = 3,
    Half = 4,
    Word = 5,
    Double = 6,
}

impl Width {
    /// The width of two to the power of `log2` bits, unless that is no whole number of bytes.
    pub(crate) fn from_log2(log2: i32) -> Option<Width> {
        let widths = [Width::Byte, Width::Half, Width::Word, Width::Double];
        widths.get(usize::try_from(log2 - 3).ok()?).copied()
    }

    pub(crate) fn log2(self) -> i32 {
        self as i32
    }

    pub(crate) fn bits(self) -> u32 {
        1 << self.log2()
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits() as usize / 8
    }
}

/// How an element is extended to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Unsigned,
    Signed,
}

/// The operand in the field `vs1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    None,
    Vector(u8),
    Integer(u8),
    Float(u8),
    Immediate(i8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VectorInst {
    pub(crate) op: VectorOp,
    /// The result, or the data of a store.
    pub(crate) vd: u8,
    pub(crate) vs2: u8,
    pub(crate) source: Source,
    /// Whether it reads `v0`: as a mask, unless the operation takes that as an operand.
    pub(crate) reads_v0: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum VectorOp {
    /// With the new `vtype`, unless that is in the scalar register `vs2`.
    Configure(Option<u16>),
    Access(Access),
    /// With the signs of `vs2` and of the source.
    Integer(IntegerOp, Shape, [Sign; 2]),
    Float(FloatOp, Shape),
    Mask(MaskOp),
    Permute(PermuteOp),
}

/// The widths of an operation's result and operands, against that of `vtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Same,
    /// The result is twice as wide.
    Widen,
    /// So is `vs2`.
    WidenSource,
    /// Only `vs2` is twice as wide.
    Narrow,
    /// `vs2` is halved this many times.
    Extend(u8),
    /// The result is a mask.
    Compare,
    /// All are masks.
    Masks,
    /// The result and the source are one element.
    Reduce,
    /// That element is twice as wide.
    WidenReduce,
}

/// Of `a` in `vs2`, `b` in the source, and `c` in `vd` or `v0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum IntegerOp {
    First, Second, Merge,
    Add, Sub, ReverseSub, Min, Max,
    And, Or, Xor, AndNot, OrNot, Nand, Nor, Xnor,
    ShiftLeft, ShiftRight,
    Equal, NotEqual, Less, LessOrEqual, Greater,
    AddCarry, SubBorrow, CarryOut, BorrowOut,
    Mul, MulHigh, Div, Rem,
    MultiplyAdd { addend: Addend, negates: bool },
    Fixed(FixedOp),
}

/// Which register is added to the product of the other and the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Addend {
    Vd,
    Vs2,
}

/// The operations that round by `vxrm`, or saturate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FixedOp {
    SaturatingAdd,
    SaturatingSub,
    AveragingAdd,
    AveragingSub,
    Mul,
    /// It saturates only where it narrows.
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum FloatOp {
    Second, Merge,
    Add, OrderedAdd, Sub, ReverseSub, Mul, Div, ReverseDiv, Min, Max,
    CopySign, CopyNegatedSign, XorSign,
    Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
    MultiplyAdd { addend: Addend, negates_product: bool, negates_addend: bool },
    SquareRoot, Reciprocal, ReciprocalRoot, Class,
    ToInteger { sign: Sign, truncates: bool },
    FromInteger(Sign),
    ToFloat { rounds_to_odd: bool },
}

/// The operations in which a lane depends on the mask's bits before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MaskOp {
    Count,
    FindFirst,
    BeforeFirst,
    IncludingFirst,
    OnlyFirst,
    Iota,
    Index,
}

/// The operations that move elements between lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PermuteOp {
    ToInteger,
    ToFloat,
    FromScalar,
    SlideUp,
    SlideDown,
    SlideOneUp,
    SlideOneDown,
    Gather,
    /// By indices of 16 bits.
    GatherByHalves,
    Compress,
    /// Of this many whole registers.
    Copy(u8),
}

/// A load or a store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) is_store: bool,
    pub(crate) addressing: Addressing,
    /// Of the data, or of the offsets if it has those.
    pub(crate) width: Width,
    /// The fields of a segment, or the number of whole registers.
    pub(crate) fields: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Addressing {
    Adjacent,
    /// A fault after the first element shortens the vector.
    UntilFault,
    /// By the scalar register `vs2`.
    Strided,
    /// By the offsets in `vs2`.
    Indexed,
    Registers,
    Mask,
}
