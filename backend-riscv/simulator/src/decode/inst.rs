//! A decoded instruction.

use sysyc_cores::Unit;

/// Registers are numbered in one row: `x0` to `x31`, then `f0` to `f31`, then [`NOWHERE`].
pub(crate) const FLOAT_REGS: u8 = 32;
/// Takes what is written to `x0`, and the result of an instruction that has none.
pub(crate) const NOWHERE: u8 = 64;
pub(crate) const RA: u8 = 1;
pub(crate) const SP: u8 = 2;
pub(crate) const TP: u8 = 4;
pub(crate) const A0: u8 = 10;
pub(crate) const A7: u8 = 17;
pub(crate) const FA0: u8 = FLOAT_REGS + 10;

/// What an instruction does.
///
/// An integer operation's second operand is `rs2 + imm`, of which one is zero, so `add` and `addi`
/// are one operation. The families from `FaddS` on keep their bits in `imm`, and are decoded further
/// when they run; a new extension can start out the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Op {
    Add, Sub, And, Or, Xor, Sll, Srl, Sra, Slt, Sltu,
    Addw, Subw, Sllw, Srlw, Sraw, Auipc,
    Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu,
    Mulw, Mulhw, Mulhsuw, Mulhuw, Divw, Divuw, Remw, Remuw,
    // Zba.
    Sh1add, Sh2add, Sh3add, AddUw, Sh1addUw, Sh2addUw, Sh3addUw, SllUw,
    // Zbb.
    Andn, Orn, Xnor, Min, Minu, Max, Maxu, Rol, Ror, Rolw, Rorw,
    Clz, Ctz, Cpop, Clzw, Ctzw, Cpopw, SextB, SextH, ZextH, OrcB, Rev8,
    // The 64-bit loads and the stores serve floats too.
    Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu, Flw, Sb, Sh, Sw, Sd,
    Beq, Bne, Blt, Bge, Bltu, Bgeu, Jal, Jalr,
    // The commonest float operations, which have a quick path.
    FaddS, FsubS, FmulS, FdivS,
    Float, Vector, Atomic, Csr, Ecall, Illegal,
    /// The whole of a function that the host runs, its return included.
    HostCall,
    /// No instruction: the code goes on in the block at this address.
    EndOfBlock,
}

impl Op {
    /// Whether the next instruction can run directly after this one.
    pub(crate) fn falls_through(self) -> bool {
        use Op::*;
        !matches!(self, Jal | Jalr | Ecall | Illegal | HostCall | EndOfBlock)
    }
}

/// How an instruction changes the flow of control, as a branch predictor sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    None,
    Conditional,
    Jump,
    Call,
    Return,
    Indirect,
}

/// An instruction with its fields taken apart. A source that it does not have is `x0`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub(crate) op: Op,
    pub(crate) rd: u8,
    pub(crate) rs1: u8,
    pub(crate) rs2: u8,
    pub(crate) rs3: u8,
    /// In bytes.
    pub(crate) size: u8,
    pub(crate) unit: Unit,
    pub(crate) transfer: Transfer,
    pub(crate) imm: i32,
    pub(crate) address: u32,
}

impl Inst {
    pub(crate) fn new(op: Op, address: u32) -> Inst {
        Inst {
            op,
            rd: NOWHERE,
            rs1: 0,
            rs2: 0,
            rs3: 0,
            size: 4,
            unit: Unit::Alu,
            transfer: Transfer::None,
            imm: 0,
            address,
        }
    }

    pub(crate) fn host_call(address: u32) -> Inst {
        Inst {
            rs1: RA,
            size: 2,
            unit: Unit::Branch,
            transfer: Transfer::Return,
            ..Inst::new(Op::HostCall, address)
        }
    }

    pub(crate) fn next_address(&self) -> u64 {
        u64::from(self.address) + u64::from(self.size)
    }

    /// The encoding, for the operations that keep it.
    pub(crate) fn bits(&self) -> u32 {
        self.imm.cast_unsigned()
    }
}
