//! Registers, physical and virtual, with the sets and maps that hold facts about them.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut, Sub};

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RegClass {
    Int,
    Float,
}

impl RegClass {
    pub(crate) const ALL: [RegClass; 2] = [RegClass::Int, RegClass::Float];
}

/// A register. Indices 0 to 31 are `x0` to `x31`, 32 to 63 are `f0` to `f31`, and the rest are
/// virtual. The default is `zero`, which also stands in every operand that is not used.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Reg(u32);

/// Set below the index in a float register, so that its class is known without its function.
const FLOAT_BIT: u32 = 1;

#[rustfmt::skip]
const NAMES: [&str; Reg::PHYSICAL_COUNT] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2",
    "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9",
    "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

impl Reg {
    pub(crate) const PHYSICAL_COUNT: usize = 64;
    pub(crate) const ZERO: Reg = Reg(0);
    pub(crate) const RA: Reg = Reg::physical(1);
    pub(crate) const SP: Reg = Reg::physical(2);
    pub(crate) const TP: Reg = Reg::physical(4);
    /// `t1`, which holds the address of the callee in an indirect call or a tail call.
    pub(crate) const TARGET: Reg = Reg::physical(6);
    /// `s0`, which keeps the bottom of the frame in a function that moves its stack pointer.
    pub(crate) const FP: Reg = Reg::physical(8);
    /// `t6`, which is never allocated: it is free for any one instruction that expands to several.
    pub(crate) const SCRATCH: Reg = Reg::physical(31);

    pub(crate) const fn new(index: usize, class: RegClass) -> Reg {
        match class {
            RegClass::Int => Reg((index as u32) << 1),
            RegClass::Float => Reg((index as u32) << 1 | FLOAT_BIT),
        }
    }

    /// The physical register with this index.
    pub(crate) const fn physical(index: usize) -> Reg {
        if index < 32 {
            Reg::new(index, RegClass::Int)
        } else {
            Reg::new(index, RegClass::Float)
        }
    }

    pub(crate) const fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub(crate) fn class(self) -> RegClass {
        if self.0 & FLOAT_BIT == 0 {
            RegClass::Int
        } else {
            RegClass::Float
        }
    }

    pub(crate) fn is_virtual(self) -> bool {
        self.index() >= Reg::PHYSICAL_COUNT
    }

    pub(crate) fn is_physical(self) -> bool {
        !self.is_virtual()
    }

    /// Writes its name.
    pub(crate) fn write(self, out: &mut impl fmt::Write) -> fmt::Result {
        if let Some(name) = NAMES.get(self.index()) {
            return out.write_str(name);
        }
        let number = self.index() - Reg::PHYSICAL_COUNT;
        match self.class() {
            RegClass::Int => write!(out, "%{number}"),
            RegClass::Float => write!(out, "%f{number}"),
        }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A set of physical registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(u64);

impl RegSet {
    pub(crate) const EMPTY: RegSet = RegSet(0);

    /// The integer and the float registers whose numbers are the set bits of each mask.
    pub(crate) const fn from_masks(int: u32, float: u32) -> RegSet {
        RegSet(int as u64 | (float as u64) << 32)
    }

    pub(crate) const fn of(reg: Reg) -> RegSet {
        RegSet(1 << reg.index())
    }

    /// The set of `reg`, or the empty set if that is virtual or `zero`.
    pub(crate) fn if_physical(reg: Reg) -> RegSet {
        RegSet(1u64.checked_shl(reg.index() as u32).unwrap_or(0) & !1)
    }

    /// The members that belong to `class`.
    pub(crate) fn in_class(self, class: RegClass) -> RegSet {
        match class {
            RegClass::Int => self & RegSet::from_masks(u32::MAX, 0),
            RegClass::Float => self & RegSet::from_masks(0, u32::MAX),
        }
    }

    /// Whether `reg`, which may be virtual, is a member.
    pub(crate) fn contains(self, reg: Reg) -> bool {
        reg.is_physical() && self.0 >> reg.index() & 1 != 0
    }

    pub(crate) fn insert(&mut self, reg: Reg) {
        *self |= RegSet::of(reg);
    }

    pub(crate) fn remove(&mut self, reg: Reg) {
        *self = *self - RegSet::of(reg);
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The set of the member with the lowest index, if there is one.
    pub(crate) fn lowest(self) -> RegSet {
        RegSet(self.0 & self.0.wrapping_neg())
    }

    /// The members, in order of index.
    pub(crate) fn iter(self) -> impl Iterator<Item = Reg> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| Reg::physical(rest.trailing_zeros() as usize));
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }
}

impl BitOr for RegSet {
    type Output = RegSet;
    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: RegSet) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;
    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> RegSet {
        (regs.into_iter()).fold(RegSet::EMPTY, |set, reg| set | RegSet::of(reg))
    }
}

impl fmt::Display for RegSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(|reg| NAMES[reg.index()]).collect();
        out.write_str(&names.join(", "))
    }
}

/// A value for every register: the default, until another is written.
#[derive(Clone)]
pub(crate) struct RegMap<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Clone> RegMap<T> {
    /// A map with room for the registers whose index is below `bound`. It grows for others.
    pub(crate) fn filled(bound: usize, default: T) -> RegMap<T> {
        RegMap {
            values: vec![default.clone(); bound],
            default,
        }
    }

    /// The number of registers that it has room for.
    pub(crate) fn bound(&self) -> usize {
        self.values.len()
    }

    #[cold]
    fn grow(&mut self, bound: usize) {
        self.values.resize(bound, self.default.clone());
    }
}

impl<T: Clone + Default> RegMap<T> {
    pub(crate) fn new(bound: usize) -> RegMap<T> {
        RegMap::filled(bound, T::default())
    }
}

impl<T> Index<Reg> for RegMap<T> {
    type Output = T;
    fn index(&self, reg: Reg) -> &T {
        self.values.get(reg.index()).unwrap_or(&self.default)
    }
}

impl<T: Clone> IndexMut<Reg> for RegMap<T> {
    fn index_mut(&mut self, reg: Reg) -> &mut T {
        if reg.index() >= self.values.len() {
            self.grow(reg.index() + 1);
        }
        &mut self.values[reg.index()]
    }
}
