//! The one table of opcodes: each one's mnemonic, operands and scheduling class.

use super::RegClass::{self, Float, Int};

/// Which fields of an [`Inst`](super::Inst) an opcode uses, and the class of each register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// `rd, rs1, rs2`, with the class of the result and then that of the operands.
    Binary(RegClass, RegClass),
    /// `rd, rs1`, likewise.
    Unary(RegClass, RegClass),
    /// `rd, rs1, imm`, with a signed immediate of 12 bits.
    Immediate,
    /// `rd, rs1, imm`, with an amount below this width.
    Shift(u8),
    /// `rd, imm`.
    Constant(RegClass),
    /// `rd, symbol + imm`.
    Address,
    /// `rd, imm(rs1)`, reading this many bytes. The address may start from a symbol instead.
    Load(RegClass, u8),
    /// `rs2, imm(rs1)`, writing this many bytes. The address may start from a symbol instead.
    Store(RegClass, u8),
    /// `rs1, rs2`; the block's first edge is taken if they compare so, and its second if not.
    Branch,
    /// A call, jump or return, each described at its opcode.
    Control,
}

impl Format {
    /// The class of `rd`.
    pub(crate) fn result_class(self) -> RegClass {
        match self {
            Format::Binary(class, _)
            | Format::Unary(class, _)
            | Format::Constant(class)
            | Format::Load(class, _) => class,
            _ => Int,
        }
    }
}

/// The kind of work that an instruction is to a core: its scheduling class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Alu,
    Multiply,
    Divide,
    Load,
    FloatLoad,
    Store,
    FloatArithmetic,
    /// Moves, conversions and comparisons of floats.
    FloatMove,
    FloatDivide,
    Branch,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident $mnemonic:literal $format:expr, $unit:ident;)*) => {
        /// A machine instruction, or a pseudo-instruction that stands for a few.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Opcode { $($(#[$doc])* $name,)* }

        const TABLE: &[(&str, Format, Unit)] = {
            use Format::*;
            &[$(($mnemonic, $format, Unit::$unit),)*]
        };
    };
}

opcodes! {
    Add         "add"       Binary(Int, Int),       Alu;
    Addw        "addw"      Binary(Int, Int),       Alu;
    Sub         "sub"       Binary(Int, Int),       Alu;
    Subw        "subw"      Binary(Int, Int),       Alu;
    And         "and"       Binary(Int, Int),       Alu;
    Or          "or"        Binary(Int, Int),       Alu;
    Xor         "xor"       Binary(Int, Int),       Alu;
    Sll         "sll"       Binary(Int, Int),       Alu;
    Sllw        "sllw"      Binary(Int, Int),       Alu;
    Srl         "srl"       Binary(Int, Int),       Alu;
    Srlw        "srlw"      Binary(Int, Int),       Alu;
    Sra         "sra"       Binary(Int, Int),       Alu;
    Sraw        "sraw"      Binary(Int, Int),       Alu;
    Slt         "slt"       Binary(Int, Int),       Alu;
    Sltu        "sltu"      Binary(Int, Int),       Alu;
    Addi        "addi"      Immediate,              Alu;
    Addiw       "addiw"     Immediate,              Alu;
    Andi        "andi"      Immediate,              Alu;
    Ori         "ori"       Immediate,              Alu;
    Xori        "xori"      Immediate,              Alu;
    Slti        "slti"      Immediate,              Alu;
    Sltiu       "sltiu"     Immediate,              Alu;
    Slli        "slli"      Shift(64),              Alu;
    Slliw       "slliw"     Shift(32),              Alu;
    Srli        "srli"      Shift(64),              Alu;
    Srliw       "srliw"     Shift(32),              Alu;
    Srai        "srai"      Shift(64),              Alu;
    Sraiw       "sraiw"     Shift(32),              Alu;
    Lui         "lui"       Constant(Int),          Alu;
    Mv          "mv"        Unary(Int, Int),        Alu;

    Mul         "mul"       Binary(Int, Int),       Multiply;
    Mulh        "mulh"      Binary(Int, Int),       Multiply;
    Mulw        "mulw"      Binary(Int, Int),       Multiply;
    Div         "div"       Binary(Int, Int),       Divide;
    Divw        "divw"      Binary(Int, Int),       Divide;
    Divu        "divu"      Binary(Int, Int),       Divide;
    Divuw       "divuw"     Binary(Int, Int),       Divide;
    Rem         "rem"       Binary(Int, Int),       Divide;
    Remw        "remw"      Binary(Int, Int),       Divide;
    Remu        "remu"      Binary(Int, Int),       Divide;
    Remuw       "remuw"     Binary(Int, Int),       Divide;

    // Zba.
    Sh1add      "sh1add"    Binary(Int, Int),       Alu;
    Sh2add      "sh2add"    Binary(Int, Int),       Alu;
    Sh3add      "sh3add"    Binary(Int, Int),       Alu;
    AddUw       "add.uw"    Binary(Int, Int),       Alu;
    SlliUw      "slli.uw"   Shift(64),              Alu;
    // Zbb.
    Andn        "andn"      Binary(Int, Int),       Alu;
    Orn         "orn"       Binary(Int, Int),       Alu;
    Min         "min"       Binary(Int, Int),       Alu;
    Minu        "minu"      Binary(Int, Int),       Alu;
    Max         "max"       Binary(Int, Int),       Alu;
    Maxu        "maxu"      Binary(Int, Int),       Alu;

    Lw          "lw"        Load(Int, 4),           Load;
    Ld          "ld"        Load(Int, 8),           Load;
    Flw         "flw"       Load(Float, 4),         FloatLoad;
    Fld         "fld"       Load(Float, 8),         FloatLoad;
    Sw          "sw"        Store(Int, 4),          Store;
    Sd          "sd"        Store(Int, 8),          Store;
    Fsw         "fsw"       Store(Float, 4),        Store;
    Fsd         "fsd"       Store(Float, 8),        Store;

    Fadd        "fadd.s"    Binary(Float, Float),   FloatArithmetic;
    Fsub        "fsub.s"    Binary(Float, Float),   FloatArithmetic;
    Fmul        "fmul.s"    Binary(Float, Float),   FloatArithmetic;
    Fdiv        "fdiv.s"    Binary(Float, Float),   FloatDivide;
    Feq         "feq.s"     Binary(Int, Float),     FloatMove;
    Flt         "flt.s"     Binary(Int, Float),     FloatMove;
    Fle         "fle.s"     Binary(Int, Float),     FloatMove;
    /// `rs1`, negated if `rs2` has its sign bit set.
    Fsgnjx      "fsgnjx.s"  Binary(Float, Float),   FloatMove;
    Fneg        "fneg.s"    Unary(Float, Float),    FloatMove;
    /// Copies all 64 bits, so it serves for the doubles of a variadic call too.
    Fmv         "fmv.d"     Unary(Float, Float),    FloatMove;
    FmvWX       "fmv.w.x"   Unary(Float, Int),      FloatMove;
    FmvXW       "fmv.x.w"   Unary(Int, Float),      FloatMove;
    FmvXD       "fmv.x.d"   Unary(Int, Float),      FloatMove;
    FcvtSW      "fcvt.s.w"  Unary(Float, Int),      FloatMove;
    /// Always rounds toward zero.
    FcvtWS      "fcvt.w.s"  Unary(Int, Float),      FloatMove;
    FcvtDS      "fcvt.d.s"  Unary(Float, Float),    FloatMove;

    /// Any integer.
    Li          "li"        Constant(Int),          Alu;
    /// The float whose bits are `imm`.
    Fli         "fli"       Constant(Float),        FloatMove;
    /// The address of data, of a jump table or of a stack slot.
    La          "lla"       Address,                Alu;

    Beq         "beq"       Branch,                 Branch;
    Bne         "bne"       Branch,                 Branch;
    Blt         "blt"       Branch,                 Branch;
    Bge         "bge"       Branch,                 Branch;
    Bltu        "bltu"      Branch,                 Branch;
    Bgeu        "bgeu"      Branch,                 Branch;
    /// Takes the block's only edge.
    Jump        "j"         Control,                Branch;
    /// Like `Jump`, over any distance.
    FarJump     "jump"      Control,                Branch;
    /// Goes to the address in `rs1`, which came from the jump table that its symbol names.
    JumpTable   "jr"        Control,                Branch;
    /// Makes the call that its symbol names; `rd` is the register of the result.
    Call        "call"      Control,                Branch;
    /// Leaves the function by a call that returns to the caller.
    TailCall    "tail"      Control,                Branch;
    /// Leaves the function; `rs1` is the register of the result.
    Ret         "ret"       Control,                Branch;
}

impl Opcode {
    pub(crate) fn mnemonic(self) -> &'static str {
        TABLE[self as usize].0
    }

    pub(crate) fn format(self) -> Format {
        TABLE[self as usize].1
    }

    pub(crate) fn unit(self) -> Unit {
        TABLE[self as usize].2
    }

    pub(crate) fn is_load(self) -> bool {
        matches!(self.format(), Format::Load(..))
    }

    pub(crate) fn is_store(self) -> bool {
        matches!(self.format(), Format::Store(..))
    }

    /// The number of bytes that a load or a store moves.
    pub(crate) fn access_bytes(self) -> Option<i64> {
        match self.format() {
            Format::Load(_, bytes) | Format::Store(_, bytes) => Some(bytes.into()),
            _ => None,
        }
    }

    pub(crate) fn is_branch(self) -> bool {
        self.format() == Format::Branch
    }

    pub(crate) fn is_terminator(self) -> bool {
        self.unit() == Unit::Branch && self != Opcode::Call
    }

    /// Whether the result depends on the operands alone, and is all that the instruction does.
    pub(crate) fn is_pure(self) -> bool {
        self.unit() != Unit::Branch && self.access_bytes().is_none()
    }

    /// Whether `rs1` and `rs2` may be swapped.
    pub(crate) fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Addw | And | Or | Xor | Mul | Mulw)
            || matches!(self, Min | Minu | Max | Maxu | Beq | Bne)
    }

    /// The branch that is taken exactly when this one is not.
    pub(crate) fn inverted(self) -> Opcode {
        match self {
            Opcode::Beq => Opcode::Bne,
            Opcode::Bne => Opcode::Beq,
            Opcode::Blt => Opcode::Bge,
            Opcode::Bge => Opcode::Blt,
            Opcode::Bltu => Opcode::Bgeu,
            Opcode::Bgeu => Opcode::Bltu,
            _ => unreachable!("{} is not a branch", self.mnemonic()),
        }
    }
}
