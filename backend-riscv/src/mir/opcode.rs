//! The one table of opcodes: each one's mnemonic, encoding, operands and scheduling class.
//!
//! The encoding is that of the instruction with every operand zero. A pseudo-instruction has that of
//! the last instruction that it stands for.

use super::RegClass::{self, Float, Int};
use super::{Addressing, VectorFormat};
use sysyc_cores::Unit;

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
    /// `rd, rs2, (rs1)`, where `lr` has no `rs2`.
    Atomic,
    /// `rs1, rs2`; the block's first edge is taken if they compare so, and its second if not.
    Branch,
    /// An instruction on vectors, or one that sets what those depend on.
    Vector(VectorFormat),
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

/// What the table says of one opcode.
struct Row {
    mnemonic: &'static str,
    format: Format,
    unit: Unit,
    bits: u32,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident $mnemonic:literal $bits:literal $format:expr, $unit:ident;)*) => {
        /// A machine instruction, or a pseudo-instruction that stands for a few.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Opcode { $($(#[$doc])* $name,)* }

        const TABLE: &[Row] = {
            use {Addressing::*, Format::*, VectorFormat as V};
            &[$(Row { mnemonic: $mnemonic, format: $format, unit: Unit::$unit, bits: $bits },)*]
        };
    };
}

opcodes! {
    Add         "add"       0x0000_0033 Binary(Int, Int),       Alu;
    Addw        "addw"      0x0000_003b Binary(Int, Int),       Alu;
    Sub         "sub"       0x4000_0033 Binary(Int, Int),       Alu;
    Subw        "subw"      0x4000_003b Binary(Int, Int),       Alu;
    And         "and"       0x0000_7033 Binary(Int, Int),       Alu;
    Or          "or"        0x0000_6033 Binary(Int, Int),       Alu;
    Xor         "xor"       0x0000_4033 Binary(Int, Int),       Alu;
    Sll         "sll"       0x0000_1033 Binary(Int, Int),       Alu;
    Sllw        "sllw"      0x0000_103b Binary(Int, Int),       Alu;
    Srl         "srl"       0x0000_5033 Binary(Int, Int),       Alu;
    Srlw        "srlw"      0x0000_503b Binary(Int, Int),       Alu;
    Sra         "sra"       0x4000_5033 Binary(Int, Int),       Alu;
    Sraw        "sraw"      0x4000_503b Binary(Int, Int),       Alu;
    Slt         "slt"       0x0000_2033 Binary(Int, Int),       Alu;
    Sltu        "sltu"      0x0000_3033 Binary(Int, Int),       Alu;
    Addi        "addi"      0x0000_0013 Immediate,              Alu;
    Addiw       "addiw"     0x0000_001b Immediate,              Alu;
    Andi        "andi"      0x0000_7013 Immediate,              Alu;
    Ori         "ori"       0x0000_6013 Immediate,              Alu;
    Xori        "xori"      0x0000_4013 Immediate,              Alu;
    Slti        "slti"      0x0000_2013 Immediate,              Alu;
    Sltiu       "sltiu"     0x0000_3013 Immediate,              Alu;
    Slli        "slli"      0x0000_1013 Shift(64),              Alu;
    Slliw       "slliw"     0x0000_101b Shift(32),              Alu;
    Srli        "srli"      0x0000_5013 Shift(64),              Alu;
    Srliw       "srliw"     0x0000_501b Shift(32),              Alu;
    Srai        "srai"      0x4000_5013 Shift(64),              Alu;
    Sraiw       "sraiw"     0x4000_501b Shift(32),              Alu;
    Lui         "lui"       0x0000_0037 Constant(Int),          Alu;
    Mv          "mv"        0x0000_0013 Unary(Int, Int),        Alu;

    Mul         "mul"       0x0200_0033 Binary(Int, Int),       LongMultiply;
    Mulh        "mulh"      0x0200_1033 Binary(Int, Int),       LongMultiply;
    Mulw        "mulw"      0x0200_003b Binary(Int, Int),       Multiply;
    Div         "div"       0x0200_4033 Binary(Int, Int),       LongDivide;
    Divw        "divw"      0x0200_403b Binary(Int, Int),       Divide;
    Divu        "divu"      0x0200_5033 Binary(Int, Int),       LongDivide;
    Divuw       "divuw"     0x0200_503b Binary(Int, Int),       Divide;
    Rem         "rem"       0x0200_6033 Binary(Int, Int),       LongDivide;
    Remw        "remw"      0x0200_603b Binary(Int, Int),       Divide;
    Remu        "remu"      0x0200_7033 Binary(Int, Int),       LongDivide;
    Remuw       "remuw"     0x0200_703b Binary(Int, Int),       Divide;

    // Zba.
    Sh1add      "sh1add"    0x2000_2033 Binary(Int, Int),       ShiftAdd;
    Sh2add      "sh2add"    0x2000_4033 Binary(Int, Int),       ShiftAdd;
    Sh3add      "sh3add"    0x2000_6033 Binary(Int, Int),       ShiftAdd;
    AddUw       "add.uw"    0x0800_003b Binary(Int, Int),       Alu;
    SlliUw      "slli.uw"   0x0800_101b Shift(64),              Alu;
    // Zbb.
    Andn        "andn"      0x4000_7033 Binary(Int, Int),       Alu;
    Orn         "orn"       0x4000_6033 Binary(Int, Int),       Alu;
    Min         "min"       0x0a00_4033 Binary(Int, Int),       BitManipulation;
    Minu        "minu"      0x0a00_5033 Binary(Int, Int),       BitManipulation;
    Max         "max"       0x0a00_6033 Binary(Int, Int),       BitManipulation;
    Maxu        "maxu"      0x0a00_7033 Binary(Int, Int),       BitManipulation;
    Clz         "clz"       0x6000_1013 Unary(Int, Int),        BitManipulation;
    Clzw        "clzw"      0x6000_101b Unary(Int, Int),        BitManipulation;
    Ctz         "ctz"       0x6010_1013 Unary(Int, Int),        BitManipulation;
    Ctzw        "ctzw"      0x6010_101b Unary(Int, Int),        BitManipulation;
    Cpop        "cpop"      0x6020_1013 Unary(Int, Int),        BitManipulation;
    Cpopw       "cpopw"     0x6020_101b Unary(Int, Int),        BitManipulation;
    Rev8        "rev8"      0x6b80_5013 Unary(Int, Int),        BitManipulation;
    Rol         "rol"       0x6000_1033 Binary(Int, Int),       BitManipulation;
    Rolw        "rolw"      0x6000_103b Binary(Int, Int),       BitManipulation;
    Ror         "ror"       0x6000_5033 Binary(Int, Int),       BitManipulation;
    Rorw        "rorw"      0x6000_503b Binary(Int, Int),       BitManipulation;
    Rori        "rori"      0x6000_5013 Shift(64),              BitManipulation;
    Roriw       "roriw"     0x6000_501b Shift(32),              BitManipulation;
    SextB       "sext.b"    0x6040_1013 Unary(Int, Int),        BitManipulation;
    SextH       "sext.h"    0x6050_1013 Unary(Int, Int),        BitManipulation;
    ZextH       "zext.h"    0x0800_403b Unary(Int, Int),        BitManipulation;

    Lb          "lb"        0x0000_0003 Load(Int, 1),           Load;
    Lbu         "lbu"       0x0000_4003 Load(Int, 1),           Load;
    Lh          "lh"        0x0000_1003 Load(Int, 2),           Load;
    Lhu         "lhu"       0x0000_5003 Load(Int, 2),           Load;
    Lw          "lw"        0x0000_2003 Load(Int, 4),           Load;
    Lwu         "lwu"       0x0000_6003 Load(Int, 4),           Load;
    Ld          "ld"        0x0000_3003 Load(Int, 8),           Load;
    Flw         "flw"       0x0000_2007 Load(Float, 4),         FloatLoad;
    Fld         "fld"       0x0000_3007 Load(Float, 8),         FloatLoad;
    Sb          "sb"        0x0000_0023 Store(Int, 1),          Store;
    Sh          "sh"        0x0000_1023 Store(Int, 2),          Store;
    Sw          "sw"        0x0000_2023 Store(Int, 4),          Store;
    Sd          "sd"        0x0000_3023 Store(Int, 8),          Store;
    Fsw         "fsw"       0x0000_2027 Store(Float, 4),        Store;
    Fsd         "fsd"       0x0000_3027 Store(Float, 8),        Store;

    Fadd        "fadd.s"    0x0000_7053 Binary(Float, Float),   FloatArithmetic;
    Fsub        "fsub.s"    0x0800_7053 Binary(Float, Float),   FloatArithmetic;
    Fmul        "fmul.s"    0x1000_7053 Binary(Float, Float),   FloatArithmetic;
    Fdiv        "fdiv.s"    0x1800_7053 Binary(Float, Float),   FloatDivide;
    Feq         "feq.s"     0xa000_2053 Binary(Int, Float),     FloatToInteger;
    Flt         "flt.s"     0xa000_1053 Binary(Int, Float),     FloatToInteger;
    Fle         "fle.s"     0xa000_0053 Binary(Int, Float),     FloatToInteger;
    /// `rs1`, negated if `rs2` has its sign bit set.
    Fsgnjx      "fsgnjx.s"  0x2000_2053 Binary(Float, Float),   FloatMove;
    Fneg        "fneg.s"    0x2000_1053 Unary(Float, Float),    FloatMove;
    /// Copies all 64 bits, so it serves for singles too.
    Fmv         "fmv.d"     0x2200_0053 Unary(Float, Float),    FloatMove;
    FmvS        "fmv.s"     0x2000_0053 Unary(Float, Float),    FloatMove;
    FmvWX       "fmv.w.x"   0xf000_0053 Unary(Float, Int),      FloatMove;
    FmvXW       "fmv.x.w"   0xe000_0053 Unary(Int, Float),      FloatToInteger;
    FmvXD       "fmv.x.d"   0xe200_0053 Unary(Int, Float),      FloatToInteger;
    FmvDX       "fmv.d.x"   0xf200_0053 Unary(Float, Int),      FloatMove;

    FaddD       "fadd.d"    0x0200_7053 Binary(Float, Float),   DoubleArithmetic;
    FsubD       "fsub.d"    0x0a00_7053 Binary(Float, Float),   DoubleArithmetic;
    FmulD       "fmul.d"    0x1200_7053 Binary(Float, Float),   DoubleArithmetic;
    FdivD       "fdiv.d"    0x1a00_7053 Binary(Float, Float),   DoubleDivide;
    FeqD        "feq.d"     0xa200_2053 Binary(Int, Float),     FloatToInteger;
    FltD        "flt.d"     0xa200_1053 Binary(Int, Float),     FloatToInteger;
    FleD        "fle.d"     0xa200_0053 Binary(Int, Float),     FloatToInteger;
    FnegD       "fneg.d"    0x2200_1053 Unary(Float, Float),    FloatMove;

    // A conversion to an integer rounds toward zero.
    FcvtSW      "fcvt.s.w"  0xd000_7053 Unary(Float, Int),      FloatMove;
    FcvtSWu     "fcvt.s.wu" 0xd010_7053 Unary(Float, Int),      FloatMove;
    FcvtSL      "fcvt.s.l"  0xd020_7053 Unary(Float, Int),      FloatMove;
    FcvtSLu     "fcvt.s.lu" 0xd030_7053 Unary(Float, Int),      FloatMove;
    FcvtDW      "fcvt.d.w"  0xd200_0053 Unary(Float, Int),      FloatMove;
    FcvtDWu     "fcvt.d.wu" 0xd210_0053 Unary(Float, Int),      FloatMove;
    FcvtDL      "fcvt.d.l"  0xd220_7053 Unary(Float, Int),      FloatMove;
    FcvtDLu     "fcvt.d.lu" 0xd230_7053 Unary(Float, Int),      FloatMove;
    FcvtWS      "fcvt.w.s"  0xc000_1053 Unary(Int, Float),      FloatToInteger;
    FcvtWuS     "fcvt.wu.s" 0xc010_1053 Unary(Int, Float),      FloatToInteger;
    FcvtLS      "fcvt.l.s"  0xc020_1053 Unary(Int, Float),      FloatToInteger;
    FcvtLuS     "fcvt.lu.s" 0xc030_1053 Unary(Int, Float),      FloatToInteger;
    FcvtWD      "fcvt.w.d"  0xc200_1053 Unary(Int, Float),      FloatToInteger;
    FcvtWuD     "fcvt.wu.d" 0xc210_1053 Unary(Int, Float),      FloatToInteger;
    FcvtLD      "fcvt.l.d"  0xc220_1053 Unary(Int, Float),      FloatToInteger;
    FcvtLuD     "fcvt.lu.d" 0xc230_1053 Unary(Int, Float),      FloatToInteger;
    FcvtSD      "fcvt.s.d"  0x4010_7053 Unary(Float, Float),    FloatMove;
    FcvtDS      "fcvt.d.s"  0x4200_0053 Unary(Float, Float),    FloatMove;

    // V. An operation has the bits of its form on two vectors, with a mask.
    Vadd        "vadd"         0x0000_0057 Vector(V::Binary(Int)),       Alu;
    Vsub        "vsub"         0x0800_0057 Vector(V::Binary(Int)),       Alu;
    Vrsub       "vrsub"        0x0c00_0057 Vector(V::Binary(Int)),       Alu;
    Vand        "vand"         0x2400_0057 Vector(V::Binary(Int)),       Alu;
    Vor         "vor"          0x2800_0057 Vector(V::Binary(Int)),       Alu;
    Vxor        "vxor"         0x2c00_0057 Vector(V::Binary(Int)),       Alu;
    Vsll        "vsll"         0x9400_0057 Vector(V::Binary(Int)),       Alu;
    Vsrl        "vsrl"         0xa000_0057 Vector(V::Binary(Int)),       Alu;
    Vsra        "vsra"         0xa400_0057 Vector(V::Binary(Int)),       Alu;
    Vmul        "vmul"         0x9400_2057 Vector(V::Binary(Int)),       Alu;
    Vmulh       "vmulh"        0x9c00_2057 Vector(V::Binary(Int)),       Alu;
    Vdiv        "vdiv"         0x8400_2057 Vector(V::Binary(Int)),       Alu;
    Vdivu       "vdivu"        0x8000_2057 Vector(V::Binary(Int)),       Alu;
    Vrem        "vrem"         0x8c00_2057 Vector(V::Binary(Int)),       Alu;
    Vremu       "vremu"        0x8800_2057 Vector(V::Binary(Int)),       Alu;
    Vfadd       "vfadd"        0x0000_1057 Vector(V::Binary(Float)),     Alu;
    Vfsub       "vfsub"        0x0800_1057 Vector(V::Binary(Float)),     Alu;
    Vfrsub      "vfrsub"       0x9c00_1057 Vector(V::Binary(Float)),     Alu;
    Vfmul       "vfmul"        0x9000_1057 Vector(V::Binary(Float)),     Alu;
    Vfdiv       "vfdiv"        0x8000_1057 Vector(V::Binary(Float)),     Alu;
    Vfrdiv      "vfrdiv"       0x8400_1057 Vector(V::Binary(Float)),     Alu;
    Vfsgnjn     "vfsgnjn"      0x2400_1057 Vector(V::Binary(Float)),     Alu;
    Vminu       "vminu"        0x1000_0057 Vector(V::Binary(Int)),        Alu;
    Vmin        "vmin"         0x1400_0057 Vector(V::Binary(Int)),        Alu;
    Vmaxu       "vmaxu"        0x1800_0057 Vector(V::Binary(Int)),        Alu;
    Vmax        "vmax"         0x1c00_0057 Vector(V::Binary(Int)),        Alu;
    Vslidedown  "vslidedown"   0x3c00_0057 Vector(V::Binary(Int)),        Alu;
    Vfmin       "vfmin"        0x1000_1057 Vector(V::Binary(Float)),      Alu;
    Vfmax       "vfmax"        0x1800_1057 Vector(V::Binary(Float)),      Alu;
    Vnsrl       "vnsrl"        0xb000_0057 Vector(V::Narrow),             Alu;
    Vmseq       "vmseq"        0x6000_0057 Vector(V::Compare(Int)),      Alu;
    Vmsne       "vmsne"        0x6400_0057 Vector(V::Compare(Int)),      Alu;
    Vmsltu      "vmsltu"       0x6800_0057 Vector(V::Compare(Int)),      Alu;
    Vmslt       "vmslt"        0x6c00_0057 Vector(V::Compare(Int)),      Alu;
    Vmsleu      "vmsleu"       0x7000_0057 Vector(V::Compare(Int)),      Alu;
    Vmsle       "vmsle"        0x7400_0057 Vector(V::Compare(Int)),      Alu;
    Vmsgtu      "vmsgtu"       0x7800_0057 Vector(V::Compare(Int)),      Alu;
    Vmsgt       "vmsgt"        0x7c00_0057 Vector(V::Compare(Int)),      Alu;
    Vmfeq       "vmfeq"        0x6000_1057 Vector(V::Compare(Float)),    Alu;
    Vmfle       "vmfle"        0x6400_1057 Vector(V::Compare(Float)),    Alu;
    Vmflt       "vmflt"        0x6c00_1057 Vector(V::Compare(Float)),    Alu;
    Vmfne       "vmfne"        0x7000_1057 Vector(V::Compare(Float)),    Alu;
    Vmfgt       "vmfgt"        0x7400_1057 Vector(V::Compare(Float)),    Alu;
    Vmfge       "vmfge"        0x7c00_1057 Vector(V::Compare(Float)),    Alu;
    Vmerge      "vmerge"       0x5c00_0057 Vector(V::Merge(Int)),        Alu;
    Vfmerge     "vfmerge"      0x5c00_1057 Vector(V::Merge(Float)),      Alu;
    Vmv         "vmv"          0x5c00_0057 Vector(V::Splat(Int)),        Alu;
    Vfmv        "vfmv"         0x5c00_1057 Vector(V::Splat(Float)),      Alu;
    Vcopy       "vmv"          0x9c00_0057 Vector(V::Copy),              Alu;
    Vmand       "vmand.mm"     0x6400_2057 Vector(V::Plain),             Alu;
    Vmor        "vmor.mm"      0x6800_2057 Vector(V::Plain),             Alu;
    Vmxor       "vmxor.mm"     0x6c00_2057 Vector(V::Plain),             Alu;
    Vmnand      "vmnand.mm"    0x7400_2057 Vector(V::Plain),             Alu;
    Vredsum     "vredsum.vs"   0x0000_2057 Vector(V::Plain),             Alu;
    Vredmin     "vredmin.vs"   0x1400_2057 Vector(V::Plain),             Alu;
    Vredmax     "vredmax.vs"   0x1c00_2057 Vector(V::Plain),             Alu;
    Vredminu    "vredminu.vs"  0x1000_2057 Vector(V::Plain),              Alu;
    Vredmaxu    "vredmaxu.vs"  0x1800_2057 Vector(V::Plain),              Alu;
    Vredand     "vredand.vs"   0x0400_2057 Vector(V::Plain),              Alu;
    Vredor      "vredor.vs"    0x0800_2057 Vector(V::Plain),              Alu;
    Vredxor     "vredxor.vs"   0x0c00_2057 Vector(V::Plain),              Alu;
    Vfredmin    "vfredmin.vs"  0x1400_1057 Vector(V::Plain),              Alu;
    Vfredmax    "vfredmax.vs"  0x1c00_1057 Vector(V::Plain),              Alu;
    Vfredosum   "vfredosum.vs" 0x0c00_1057 Vector(V::Plain),             Alu;
    Vid         "vid.v"        0x5008_a057 Vector(V::Plain),             Alu;
    VfcvtXF     "vfcvt.x.f.v"  0x4800_9057 Vector(V::Plain),             Alu;
    VfcvtFX     "vfcvt.f.x.v"  0x4801_9057 Vector(V::Plain),             Alu;
    VfcvtXuF    "vfcvt.xu.f.v" 0x4800_1057 Vector(V::Plain),              Alu;
    VfcvtFXu    "vfcvt.f.xu.v" 0x4801_1057 Vector(V::Plain),              Alu;
    VfwcvtXuF   "vfwcvt.xu.f.v" 0x4804_1057 Vector(V::Plain),              Alu;
    VfwcvtXF    "vfwcvt.x.f.v" 0x4804_9057 Vector(V::Plain),              Alu;
    VfwcvtFXu   "vfwcvt.f.xu.v" 0x4805_1057 Vector(V::Plain),              Alu;
    VfwcvtFX    "vfwcvt.f.x.v" 0x4805_9057 Vector(V::Plain),              Alu;
    VfwcvtFF    "vfwcvt.f.f.v" 0x4806_1057 Vector(V::Plain),              Alu;
    VfncvtXuF   "vfncvt.xu.f.w" 0x4808_1057 Vector(V::Plain),              Alu;
    VfncvtXF    "vfncvt.x.f.w" 0x4808_9057 Vector(V::Plain),              Alu;
    VfncvtFXu   "vfncvt.f.xu.w" 0x4809_1057 Vector(V::Plain),              Alu;
    VfncvtFX    "vfncvt.f.x.w" 0x4809_9057 Vector(V::Plain),              Alu;
    VfncvtFF    "vfncvt.f.f.w" 0x480a_1057 Vector(V::Plain),              Alu;
    Vzext2      "vzext.vf2"    0x4803_2057 Vector(V::Plain),              Alu;
    Vsext2      "vsext.vf2"    0x4803_a057 Vector(V::Plain),              Alu;
    Vzext4      "vzext.vf4"    0x4802_2057 Vector(V::Plain),              Alu;
    Vsext4      "vsext.vf4"    0x4802_a057 Vector(V::Plain),              Alu;
    Vzext8      "vzext.vf8"    0x4801_2057 Vector(V::Plain),              Alu;
    Vsext8      "vsext.vf8"    0x4801_a057 Vector(V::Plain),              Alu;
    VmvSX       "vmv.s.x"      0x4000_2057 Vector(V::FromScalar(Int)),   Alu;
    VfmvSF      "vfmv.s.f"     0x4000_1057 Vector(V::FromScalar(Float)), Alu;
    VmvXS       "vmv.x.s"      0x4000_2057 Vector(V::ToScalar(Int)),     Alu;
    VfmvFS      "vfmv.f.s"     0x4000_1057 Vector(V::ToScalar(Float)),   Alu;
    Vle         "vle"          0x0000_0007 Vector(V::Load(Adjacent)),    Alu;
    Vlse        "vlse"         0x0800_0007 Vector(V::Load(Strided)),     Alu;
    Vluxei      "vluxei32.v"   0x0400_6007 Vector(V::Load(Indexed)),     Alu;
    Vse         "vse"          0x0000_0027 Vector(V::Store(Adjacent)),   Alu;
    Vsse        "vsse"         0x0800_0027 Vector(V::Store(Strided)),    Alu;
    Vsoxei      "vsoxei32.v"   0x0c00_6027 Vector(V::Store(Indexed)),    Alu;
    Vsetvli     "vsetvli"      0x0c00_7057 Vector(V::SetLength),         Alu;
    Fsrmi       "fsrmi"        0x0020_5073 Vector(V::SetRounding),       Alu;

    // These stand only in the expansion of a `Sequence`.
    LrW         "lr.w.aqrl"      0x1600_202f Atomic,  Store;
    LrD         "lr.d.aqrl"      0x1600_302f Atomic,  Store;
    ScW         "sc.w.aqrl"      0x1e00_202f Atomic,  Store;
    ScD         "sc.d.aqrl"      0x1e00_302f Atomic,  Store;
    AmoswapW    "amoswap.w.aqrl" 0x0e00_202f Atomic,  Store;
    AmoswapD    "amoswap.d.aqrl" 0x0e00_302f Atomic,  Store;
    AmoaddW     "amoadd.w.aqrl"  0x0600_202f Atomic,  Store;
    AmoaddD     "amoadd.d.aqrl"  0x0600_302f Atomic,  Store;
    AmoandW     "amoand.w.aqrl"  0x6600_202f Atomic,  Store;
    AmoandD     "amoand.d.aqrl"  0x6600_302f Atomic,  Store;
    AmoorW      "amoor.w.aqrl"   0x4600_202f Atomic,  Store;
    AmoorD      "amoor.d.aqrl"   0x4600_302f Atomic,  Store;
    AmoxorW     "amoxor.w.aqrl"  0x2600_202f Atomic,  Store;
    AmoxorD     "amoxor.d.aqrl"  0x2600_302f Atomic,  Store;
    Fence       "fence"          0x0ff0_000f Control, Store;
    Ebreak      "ebreak"         0x0010_0073 Control, Store;
    Ecall       "ecall"          0x0000_0073 Control, Store;
    /// Calls the address in `rs1`.
    Jalr        "jalr"           0x0000_00e7 Control, Branch;

    /// Any integer.
    Li          "li"        0x0000_0013 Constant(Int),          Alu;
    /// The float whose bits are `imm`. It is expanded before it could be encoded.
    Fli         "fli"       0x0000_0000 Constant(Float),        FloatMove;
    /// The same for a double.
    FliD        "fli.d"     0x0000_0000 Constant(Float),        FloatMove;
    /// The address of data, of a function, of a jump table or of a stack slot.
    La          "lla"       0x0000_0013 Address,                Alu;
    /// An address from the global offset table.
    LaGot       "la"        0x0000_3003 Address,                Load;
    /// How far a thread-local variable is from the thread pointer, likewise.
    LaTlsIe     "la.tls.ie" 0x0000_3003 Address,                Load;
    /// The address of what `__tls_get_addr` takes to find a thread-local variable.
    LaTlsGd     "la.tls.gd" 0x0000_0013 Address,                Alu;

    Beq         "beq"       0x0000_0063 Branch,                 Branch;
    Bne         "bne"       0x0000_1063 Branch,                 Branch;
    Blt         "blt"       0x0000_4063 Branch,                 Branch;
    Bge         "bge"       0x0000_5063 Branch,                 Branch;
    Bltu        "bltu"      0x0000_6063 Branch,                 Branch;
    Bgeu        "bgeu"      0x0000_7063 Branch,                 Branch;
    /// Takes the block's only edge.
    Jump        "j"         0x0000_006f Control,                Branch;
    /// Like `Jump`, over any distance.
    FarJump     "jump"      0x0000_0067 Control,                Branch;
    /// Goes to the address in `rs1`, which came from the jump table that its symbol names.
    JumpTable   "jr"        0x0000_0067 Control,                Branch;
    /// Makes the call that its symbol names; `rd` is the register of the result.
    Call        "call"      0x0000_0067 Control,                Branch;
    /// Leaves the function by a call that returns to the caller.
    TailCall    "tail"      0x0000_0067 Control,                Branch;
    /// Ends a block that control is known not to get to the end of.
    Stop        "ebreak"    0x0010_0073 Control,                Branch;
    /// Leaves the function; `rs1` and `rs2` are the registers of the result.
    Ret         "ret"       0x0000_8067 Control,                Branch;
}

impl Opcode {
    pub(crate) fn mnemonic(self) -> &'static str {
        TABLE[self as usize].mnemonic
    }

    pub(crate) fn format(self) -> Format {
        TABLE[self as usize].format
    }

    pub(crate) fn unit(self) -> Unit {
        TABLE[self as usize].unit
    }

    /// The bits of the encoding that do not depend on the operands.
    pub(crate) fn bits(self) -> u32 {
        TABLE[self as usize].bits
    }

    pub(crate) fn vector_format(self) -> Option<VectorFormat> {
        match self.format() {
            Format::Vector(format) => Some(format),
            _ => None,
        }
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

    /// Whether this converts a float to an integer.
    pub(crate) fn rounds_toward_zero(self) -> bool {
        self.format() == Format::Unary(Int, Float) && !matches!(self, Opcode::FmvXW | Opcode::FmvXD)
    }

    pub(crate) fn is_branch(self) -> bool {
        self.format() == Format::Branch
    }

    pub(crate) fn is_terminator(self) -> bool {
        self.unit() == Unit::Branch && self != Opcode::Call
    }

    /// Whether the result depends on the operands alone, and is all that the instruction does.
    pub(crate) fn is_pure(self) -> bool {
        self.unit() != Unit::Branch
            && self.access_bytes().is_none()
            && self.vector_format().is_none()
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
