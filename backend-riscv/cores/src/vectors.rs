//! How long a core's vector unit takes over an instruction.
//!
//! The time depends on the instruction's class, on the width of its elements and on how many
//! registers it works on. It does not depend on how many of the elements are in use.

/// How many registers an operand spans: LMUL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grouping {
    /// An eighth of a register.
    Eighth,
    /// A quarter of a register.
    Quarter,
    /// Half a register.
    Half,
    /// One register.
    One,
    /// Two registers.
    Two,
    /// Four registers.
    Four,
    /// Eight registers.
    Eight,
}

impl Grouping {
    /// From the smallest to the largest.
    pub const ALL: [Grouping; 7] = {
        use Grouping::*;
        [Eighth, Quarter, Half, One, Two, Four, Eight]
    };

    /// The grouping of two to the power of `log2` registers, if there is one.
    #[inline]
    pub fn from_log2(log2: i32) -> Option<Grouping> {
        let index = usize::try_from(log2.checked_add(3)?).ok()?;
        Grouping::ALL.get(index).copied()
    }

    /// From -3 to 3.
    #[inline]
    pub fn log2(self) -> i32 {
        self as i32 - 3
    }

    /// The registers that it takes. A fraction takes a whole one.
    #[inline]
    pub fn registers(self) -> u32 {
        1 << self.log2().max(0)
    }
}

/// The kind of work that a vector instruction is to a core: its scheduling class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorClass {
    /// `vsetvli`, `vsetivli` and `vsetvl`.
    Configure,

    /// Integer sums and logic, `vmerge`, `vmv.v.*`, `vid` and `viota`.
    Alu,
    /// Shifts that keep the width.
    Shift,
    /// Integer minima and maxima, and sums that saturate or average.
    MinMax,
    /// Integer comparisons, `vmadc` and `vmsbc`.
    Compare,
    /// Integer products, high halves and multiply-adds.
    Multiply,
    /// `vsmul`.
    FractionalMultiply,
    /// Integer quotients and remainders.
    Divide,
    /// `vsext` and `vzext`.
    Extend,
    /// Integer sums, products and multiply-adds of twice the width.
    Widen,
    /// Shifts and clips to half the width.
    Narrow,

    /// Float sums, differences, minima and maxima.
    FloatAdd,
    /// Float products.
    FloatMultiply,
    /// Fused multiply-adds.
    FloatMultiplyAdd,
    /// Quotients of two vectors, and roots.
    FloatDivide,
    /// Quotients of a vector and a scalar, either way round.
    FloatDivideScalar,
    /// Float comparisons.
    FloatCompare,
    /// Sign injection, `vfmerge`, `vfmv.v.f`, `vfclass` and the estimates.
    FloatMove,
    /// Float sums and differences of twice the width.
    FloatWidenAdd,
    /// Float products of twice the width.
    FloatWidenMultiply,
    /// Fused multiply-adds of twice the width.
    FloatWidenMultiplyAdd,
    /// Conversions that keep the width.
    Convert,
    /// Conversions to twice or half the width.
    ConvertWidth,

    /// Integer reductions.
    Reduce,
    /// Float minima, maxima and sums in any order.
    FloatReduce,
    /// Float sums in order.
    FloatReduceOrdered,
    /// Float sums of twice the width.
    FloatReduceWiden,

    /// Logic on masks.
    Mask,
    /// `vcpop` and `vfirst`.
    MaskToScalar,
    /// `vmsbf`, `vmsif` and `vmsof`.
    MaskPrefix,

    /// `vmv.x.s`.
    ToScalar,
    /// `vmv.s.x`.
    FromScalar,
    /// `vfmv.f.s` and `vfmv.s.f`.
    FloatScalarMove,
    /// `vmv1r.v` to `vmv8r.v`.
    Copy,
    /// Slides.
    Slide,
    /// `vfslide1up` and `vfslide1down`.
    FloatSlide,
    /// `vrgather` by one index.
    Broadcast,
    /// `vrgather` by a vector of indices.
    Gather,
    /// `vcompress`.
    Compress,

    /// A load of adjacent elements, or of whole registers.
    Load,
    /// The same, if only its first element can fault.
    LoadUntilFault,
    /// A store of adjacent elements.
    Store,
    /// A store of whole registers.
    StoreRegisters,
    /// A load or a store of a mask.
    MaskAccess,
    /// A load or a store with a stride.
    Strided,
    /// A load or a store with a vector of offsets.
    Indexed,
    /// A load or a store of segments with this many fields, however they are addressed.
    Segments(u8),
}

/// A part of the core that works on one vector instruction at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorPipe {
    /// The scalar pipe that also takes branches.
    Scalar,
    /// Integers, masks and permutations.
    Integer,
    /// Floats.
    Float,
    /// Loads and stores.
    Memory,
}

impl VectorPipe {
    /// How many there are. `pipe as usize` is less.
    pub const COUNT: usize = 4;
}

/// How a core runs one vector instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VectorTiming {
    /// The cycles from issue to the whole result.
    pub latency: u32,
    /// The cycles from issue until its pipe can take another.
    pub occupancy: u32,
    /// Where it runs.
    pub pipe: VectorPipe,
}

/// What schedulers, cost models and the timing model know of a vector unit.
#[derive(Debug)]
#[non_exhaustive]
pub struct VectorUnit {
    /// The size of a register: VLEN.
    pub register_bits: u32,
    pub(crate) rules: fn(VectorClass, u32, Grouping) -> VectorTiming,
}

impl VectorUnit {
    /// How it runs an instruction of `class`.
    ///
    /// `element_bits` and `group` are those of `vsetvli`: of the narrow side of what widens or
    /// narrows, but of the result of an extension. For a load or a store they are those of the data,
    /// or of one field, and for whole registers `group` is their number.
    #[inline]
    pub fn timing(&self, class: VectorClass, element_bits: u32, group: Grouping) -> VectorTiming {
        (self.rules)(class, element_bits, group)
    }

    /// How many elements of this width a group holds: VLMAX.
    #[inline]
    pub fn elements(&self, element_bits: u32, group: Grouping) -> u32 {
        (self.register_bits << group as u32) / 8 / element_bits.max(1)
    }
}
