//! One machine instruction.

use super::function::{CallId, TableId};
use super::module::DataId;
use super::{Format, Opcode, Operands, OperandsId, Reg, RegClass, Slot, VectorReg};
use sysyc_middle::ir::{self, Span};

/// An instruction. The [`Format`] of its opcode says which fields count; the
/// others are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Inst {
    pub(crate) op: Opcode,
    pub(crate) rd: Reg,
    pub(crate) rs1: Reg,
    pub(crate) rs2: Reg,
    pub(crate) imm: i64,
    pub(crate) symbol: Symbol,
    /// What a load or a store may touch.
    pub(crate) regions: Regions,
    pub(crate) span: Span,
}

/// What an instruction names besides registers and a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    None,
    Data(DataId),
    /// A function, or a variable that only the linker can find.
    Linked(ir::Symbol),
    Slot(Slot),
    Table(TableId),
    Call(CallId),
    /// The vector operands, until they have registers.
    VirtualVectors(OperandsId),
    Vectors(Operands<VectorReg>),
}

/// A set of parts of memory. Two accesses whose sets are disjoint never touch the same byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Regions(u64);

impl Regions {
    /// Memory that nothing writes.
    pub(crate) const NONE: Regions = Regions(0);
    /// The parts of a frame that the program cannot address: spills, saves and arguments.
    pub(crate) const FRAME: Regions = Regions(1);
    /// Marks an access that must happen, and in its place.
    pub(crate) const VOLATILE: Regions = Regions(u64::MAX);

    /// The region of the program's object with this number. Distant numbers share one.
    pub(crate) fn of_object(number: usize) -> Regions {
        Regions(2 << (number % 63))
    }

    pub(crate) fn all_objects() -> Regions {
        Regions(!Regions::FRAME.0)
    }

    pub(crate) fn union(self, other: Regions) -> Regions {
        Regions(self.0 | other.0)
    }

    pub(crate) fn overlaps(self, other: Regions) -> bool {
        self.0 & other.0 != 0
    }
}

/// Whether `value` fits the 12 signed bits of an immediate.
pub(crate) fn fits_immediate(value: i64) -> bool {
    (-2048..2048).contains(&value)
}

/// Splits `value` into a multiple of 4,096 and an immediate, whose wrapping sum it is.
pub(crate) fn split_offset(value: i64) -> (i64, i64) {
    let low = value << 52 >> 52;
    (value.wrapping_sub(low), low)
}

impl Inst {
    /// An instruction with no operands yet.
    pub(crate) fn new(op: Opcode) -> Inst {
        Inst {
            op,
            rd: Reg::ZERO,
            rs1: Reg::ZERO,
            rs2: Reg::ZERO,
            imm: 0,
            symbol: Symbol::None,
            regions: Regions::NONE,
            span: Span::default(),
        }
    }

    pub(crate) fn binary(op: Opcode, rd: Reg, rs1: Reg, rs2: Reg) -> Inst {
        Inst {
            rd,
            rs1,
            rs2,
            ..Inst::new(op)
        }
    }

    pub(crate) fn unary(op: Opcode, rd: Reg, rs1: Reg) -> Inst {
        Inst::binary(op, rd, rs1, Reg::ZERO)
    }

    pub(crate) fn immediate(op: Opcode, rd: Reg, rs1: Reg, imm: i64) -> Inst {
        Inst {
            imm,
            ..Inst::unary(op, rd, rs1)
        }
    }

    pub(crate) fn li(rd: Reg, value: i64) -> Inst {
        Inst::immediate(Opcode::Li, rd, Reg::ZERO, value)
    }

    pub(crate) fn la(rd: Reg, symbol: Symbol, offset: i64) -> Inst {
        Inst {
            symbol,
            ..Inst::immediate(Opcode::La, rd, Reg::ZERO, offset)
        }
    }

    pub(crate) fn copy(to: Reg, from: Reg) -> Inst {
        match to.class() {
            RegClass::Int => Inst::unary(Opcode::Mv, to, from),
            RegClass::Float => Inst::unary(Opcode::Fmv, to, from),
        }
    }

    pub(crate) fn branch(op: Opcode, rs1: Reg, rs2: Reg) -> Inst {
        Inst::binary(op, Reg::ZERO, rs1, rs2)
    }

    /// Stores the whole of `reg` in `slot`.
    pub(crate) fn spill(slot: Slot, reg: Reg) -> Inst {
        let op = match reg.class() {
            RegClass::Int => Opcode::Sd,
            RegClass::Float => Opcode::Fsd,
        };
        Inst::binary(op, Reg::ZERO, Reg::ZERO, reg).in_slot(slot)
    }

    /// Loads the whole of `reg` from `slot`.
    pub(crate) fn reload(reg: Reg, slot: Slot) -> Inst {
        let op = match reg.class() {
            RegClass::Int => Opcode::Ld,
            RegClass::Float => Opcode::Fld,
        };
        Inst::unary(op, reg, Reg::ZERO).in_slot(slot)
    }

    /// This load or store, of a slot that the program cannot address.
    pub(crate) fn in_slot(self, slot: Slot) -> Inst {
        Inst {
            symbol: Symbol::Slot(slot),
            regions: Regions::FRAME,
            ..self
        }
    }

    pub(crate) fn at(self, span: Span) -> Inst {
        Inst { span, ..self }
    }

    /// The same computation, into another register.
    pub(crate) fn with_result(self, rd: Reg) -> Inst {
        Inst { rd, ..self }
    }

    /// What the instruction computes, without where it came from and where the result goes.
    pub(crate) fn computation(self) -> Inst {
        self.with_result(Reg::ZERO).at(Span::default())
    }

    /// The register written. A call also writes what its [`CallSite`](super::CallSite) lists.
    pub(crate) fn def(&self) -> Option<Reg> {
        (self.rd != Reg::ZERO).then_some(self.rd)
    }

    /// The registers read. A call also reads what its [`CallSite`](super::CallSite) lists.
    pub(crate) fn uses(&self) -> impl Iterator<Item = Reg> + use<> {
        [self.rs1, self.rs2]
            .into_iter()
            .filter(|&reg| reg != Reg::ZERO)
    }

    pub(crate) fn virtual_def(&self) -> Option<Reg> {
        self.rd.is_virtual().then_some(self.rd)
    }

    pub(crate) fn virtual_uses(&self) -> impl Iterator<Item = Reg> + use<> {
        [self.rs1, self.rs2]
            .into_iter()
            .filter(|reg| reg.is_virtual())
    }

    pub(crate) fn reads(&self, reg: Reg) -> bool {
        self.rs1 == reg || self.rs2 == reg
    }

    /// Replaces each virtual register that is read by what `map` makes of it.
    pub(crate) fn map_uses(&mut self, mut map: impl FnMut(Reg) -> Reg) {
        for reg in [&mut self.rs1, &mut self.rs2] {
            if reg.is_virtual() {
                *reg = map(*reg);
            }
        }
    }

    /// Replaces each virtual register by what `map` makes of it.
    pub(crate) fn map_regs(&mut self, mut map: impl FnMut(Reg) -> Reg) {
        self.map_uses(&mut map);
        if self.rd.is_virtual() {
            self.rd = map(self.rd);
        }
    }

    pub(crate) fn is_copy(&self) -> bool {
        matches!(self.op, Opcode::Mv | Opcode::Fmv | Opcode::FmvS)
    }

    pub(crate) fn is_self_copy(&self) -> bool {
        self.is_copy() && self.rd == self.rs1
    }

    /// Whether the instruction gives the same result wherever it stands in its function.
    pub(crate) fn is_constant(&self) -> bool {
        matches!(self.op, Opcode::Li | Opcode::Fli | Opcode::FliD)
            || self.op.format() == Format::Address
    }

    /// Whether the instruction does more than its operands show, so that nothing may move past it.
    pub(crate) fn is_barrier(&self) -> bool {
        self.op == Opcode::Call || self.regions == Regions::VOLATILE
    }

    /// Whether the instruction may be dropped when nothing reads its result.
    pub(crate) fn is_removable(&self) -> bool {
        self.rd.is_virtual() && (self.op.is_pure() || (self.op.is_load() && !self.is_barrier()))
    }

    pub(crate) fn slot(&self) -> Option<Slot> {
        match self.symbol {
            Symbol::Slot(slot) => Some(slot),
            _ => None,
        }
    }

    /// Whether the assembler expands the instruction with the help of the scratch register.
    pub(crate) fn writes_scratch(&self) -> bool {
        matches!(self.symbol, Symbol::Data(_))
            && (self.op.is_store() || self.rd.class() == RegClass::Float)
    }
}
