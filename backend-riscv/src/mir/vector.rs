//! The operands of vector instructions (RVV 1.0).
//!
//! An [`Inst`] holds its scalar operands as any other does, and its vector operands in its symbol.
//! It also depends on the length and the width that the last `vsetvli` set, so no pass moves, merges or drops it.

use super::{Inst, Opcode, RegClass, Symbol};
use cranelift_entity::entity_impl;
use std::fmt::{self, Display, Formatter};
use std::num::NonZeroU8;
use sysyc_middle::ir::Type;

/// A vector or a mask that has no register yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct VirtualVector(u32);
entity_impl!(VirtualVector, "%v");

/// Names the operands of one instruction, while they are virtual.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct OperandsId(u32);
entity_impl!(OperandsId, "operands");

/// Vectors that may meet in an instruction. They share a length, so their groups of registers are in
/// proportion to the widths of their lanes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Strip(u32);
entity_impl!(Strip, "strip");

/// The width of a lane, numbered as in `vtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Width {
    E8,
    E16,
    E32,
    E64,
}

impl Width {
    /// The width whose number is in the low two bits of `code`.
    pub(crate) fn from_code(code: i64) -> Width {
        [Width::E8, Width::E16, Width::E32, Width::E64][(code & 3) as usize]
    }

    pub(crate) fn of(ty: Type) -> Width {
        Width::from_code(ty.bytes().ilog2().into())
    }

    pub(crate) fn code(self) -> i64 {
        self as i64
    }

    pub(crate) fn bits(self) -> u32 {
        8 << self.code()
    }
}

/// What a `vsetvli` sets besides the length: lanes of `width`, in groups of two to the power of `scale`
/// registers. A negative scale uses a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) width: Width,
    pub(crate) scale: i64,
}

impl Setting {
    /// The one that the low bits of `vtype` stand for.
    pub(crate) fn from_code(code: i64) -> Setting {
        let (width, scale) = (Width::from_code(code >> 3), ((code & 7) ^ 4) - 4);
        Setting { width, scale }
    }

    pub(crate) fn code(self) -> i64 {
        self.width.code() << 3 | self.scale & 7
    }

    /// The setting that has as many lanes, of another width.
    pub(crate) fn at(self, width: Width) -> Setting {
        let scale = self.scale + width.code() - self.width.code();
        Setting { width, scale }
    }

    pub(crate) fn registers(self, room: Room) -> u32 {
        match room {
            Room::Group(width) => 1 << self.at(width).scale.max(0),
            Room::Single | Room::Predicate => 1,
        }
    }
}

impl Display for Setting {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let part = if self.scale < 0 { "f" } else { "" };
        write!(
            out,
            "e{}, m{part}{}",
            self.width.bits(),
            1 << self.scale.abs()
        )
    }
}

/// What a virtual vector needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Room {
    /// An aligned group of registers.
    Group(Width),
    /// One register: a mask, or the one lane of a reduction.
    Single,
    /// `v0`, where an instruction finds its mask.
    Predicate,
}

impl Room {
    /// Whether a result that needs this may not share a register with an operand that needs `other`.
    /// RVV allows only some overlaps between lanes of two widths.
    pub(crate) fn clashes_with(self, other: Room) -> bool {
        matches!((self, other), (Room::Group(a), Room::Group(b)) if a != b)
    }
}

/// One of `v0` to `v31`, or the group that starts there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VectorReg(NonZeroU8);

impl VectorReg {
    pub(crate) fn new(number: u32) -> VectorReg {
        VectorReg(NonZeroU8::MIN.saturating_add(number as u8))
    }

    pub(crate) fn number(self) -> u32 {
        u32::from(self.0.get()) - 1
    }
}

impl Display for VectorReg {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "v{}", self.number())
    }
}

/// The last operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Second<R> {
    None,
    Vector(R),
    /// `rs1`.
    Scalar,
    /// `imm`, of five bits.
    Immediate,
}

/// Where the lanes of a load or a store are. `rs1` is the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Addressing {
    Adjacent,
    /// `rs2` bytes apart.
    Strided,
    /// At the offsets in the first operand.
    Indexed,
}

/// How a vector opcode is spelt. A class is that of its scalar operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VectorFormat {
    /// `result, first, second`.
    Binary(RegClass),
    /// Likewise. The mask that it gives may not share a register with its operands.
    Compare(RegClass),
    /// `result, first, second, v0`: the second where the mask is set.
    Merge(RegClass),
    /// `result, second`.
    Splat(RegClass),
    /// Up to two vectors after the result, and a mnemonic that needs no suffix.
    Plain,
    /// `result, rs1`, into the first lane.
    FromScalar(RegClass),
    /// `rd, first`, from the first lane.
    ToScalar(RegClass),
    /// `result, first`, of `imm + 1` whole registers.
    Copy,
    /// `result, first, second`, where the lanes of the first are twice as wide.
    Narrow,
    /// `imm` is the [`Width`] of its lanes, unless it is indexed.
    Load(Addressing),
    /// It reads the vector that stands in place of a result.
    Store(Addressing),
    /// `rd, rs1`, with the [`Setting`] in `imm`.
    SetLength,
    /// `imm`, the rounding mode of floats.
    SetRounding,
}

/// The vector operands of one instruction, named after the fields that encode them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operands<R> {
    pub(crate) result: Option<R>,
    pub(crate) first: Option<R>,
    pub(crate) second: Second<R>,
    pub(crate) mask: Option<R>,
}

impl<R: Copy> Operands<R> {
    pub(crate) const NONE: Operands<R> = Operands {
        result: None,
        first: None,
        second: Second::None,
        mask: None,
    };

    pub(crate) fn written(&self, op: Opcode) -> Option<R> {
        self.result
            .filter(|_| !matches!(op.vector_format(), Some(VectorFormat::Store(_))))
    }

    pub(crate) fn read(&self, op: Opcode) -> impl Iterator<Item = R> + use<R> {
        let stored = self.result.filter(|_| self.written(op).is_none());
        let second = if let Second::Vector(it) = self.second {
            Some(it)
        } else {
            None
        };
        [stored, self.first, second, self.mask]
            .into_iter()
            .flatten()
    }

    pub(crate) fn map<S>(&self, assign: impl Fn(R) -> S) -> Operands<S> {
        Operands {
            result: self.result.map(&assign),
            first: self.first.map(&assign),
            second: match self.second {
                Second::None => Second::None,
                Second::Vector(it) => Second::Vector(assign(it)),
                Second::Scalar => Second::Scalar,
                Second::Immediate => Second::Immediate,
            },
            mask: self.mask.map(&assign),
        }
    }
}

impl<R: Copy + Display> Operands<R> {
    /// Writes all of `inst` that follows its opcode's mnemonic.
    pub(super) fn write(
        &self,
        inst: &Inst,
        format: VectorFormat,
        out: &mut Formatter<'_>,
    ) -> fmt::Result {
        let Inst {
            rd, rs1, rs2, imm, ..
        } = *inst;
        let (form, second) = match self.second {
            Second::None => ("", None),
            Second::Vector(it) => ("v", Some(it.to_string())),
            Second::Scalar if rs1.class() == RegClass::Float => ("f", Some(rs1.to_string())),
            Second::Scalar => ("x", Some(rs1.to_string())),
            Second::Immediate => ("i", Some(imm.to_string())),
        };
        let mut operands: Vec<String> = self
            .result
            .iter()
            .chain(&self.first)
            .map(R::to_string)
            .collect();
        match format {
            VectorFormat::Binary(_) | VectorFormat::Compare(_) => write!(out, ".v{form}")?,
            VectorFormat::Merge(_) => write!(out, ".v{form}m")?,
            VectorFormat::Splat(_) => write!(out, ".v.{form}")?,
            VectorFormat::Narrow => write!(out, ".w{form}")?,
            VectorFormat::Plain | VectorFormat::FromScalar(_) => {}
            VectorFormat::ToScalar(_) => operands.insert(0, rd.to_string()),
            VectorFormat::Copy => write!(out, "{}r.v", imm + 1)?,
            VectorFormat::Load(addressing) | VectorFormat::Store(addressing) => {
                if addressing != Addressing::Indexed {
                    write!(out, "{}.v", Width::from_code(imm).bits())?;
                }
                operands.insert(1, format!("({rs1})"));
                operands.extend((addressing == Addressing::Strided).then(|| rs2.to_string()));
            }
            VectorFormat::SetLength => {
                operands.push(format!("{rd}, {rs1}, {}, ta, ma", Setting::from_code(imm)))
            }
            VectorFormat::SetRounding => operands.push(imm.to_string()),
        }
        let suffix = if matches!(format, VectorFormat::Merge(_)) {
            ""
        } else {
            ".t"
        };
        operands.extend(
            second
                .filter(|_| format != VectorFormat::Copy)
                .into_iter()
                .chain(self.mask.map(|it| format!("{it}{suffix}"))),
        );
        write!(out, " {}", operands.join(", "))
    }
}

impl Inst {
    pub(crate) fn is_vector(&self) -> bool {
        matches!(self.symbol, Symbol::Vectors(_) | Symbol::VirtualVectors(_))
    }
}
