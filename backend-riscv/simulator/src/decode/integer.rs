//! Which integer operation the function fields of an instruction name.

use super::Op::{self, *};

pub(super) fn on_registers(funct7: u32, funct3: usize) -> Option<Op> {
    Some(match (funct7, funct3) {
        (0x00, _) => [Add, Sll, Slt, Sltu, Xor, Srl, Or, And][funct3],
        (0x01, _) => [Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu][funct3],
        (0x05, 4..) => [Min, Minu, Max, Maxu][funct3 - 4],
        (0x10, 2) => Sh1add,
        (0x10, 4) => Sh2add,
        (0x10, 6) => Sh3add,
        (0x20, 0) => Sub,
        (0x20, 4..) => [Xnor, Sra, Orn, Andn][funct3 - 4],
        (0x30, 1) => Rol,
        (0x30, 5) => Ror,
        _ => return None,
    })
}

pub(super) fn on_words(funct7: u32, funct3: usize, rs2: u8) -> Option<Op> {
    Some(match (funct7, funct3) {
        (0x00, 0) => Addw,
        (0x00, 1) => Sllw,
        (0x00, 5) => Srlw,
        (0x01, 0) => Mulw,
        (0x01, 4..) => [Divw, Divuw, Remw, Remuw][funct3 - 4],
        (0x04, 0) => AddUw,
        (0x04, 4) if rs2 == 0 => ZextH,
        (0x10, 2) => Sh1addUw,
        (0x10, 4) => Sh2addUw,
        (0x10, 6) => Sh3addUw,
        (0x20, 0) => Subw,
        (0x20, 5) => Sraw,
        (0x30, 1) => Rolw,
        (0x30, 5) => Rorw,
        _ => return None,
    })
}

/// A shift reads only the low bits of its immediate, so the others can choose the operation.
pub(super) fn on_immediate(immediate: u32, funct3: usize) -> Option<Op> {
    Some(match (funct3, immediate) {
        (1, 0x000..0x040) => Sll,
        (1, 0x600) => Clz,
        (1, 0x601) => Ctz,
        (1, 0x602) => Cpop,
        (1, 0x604) => SextB,
        (1, 0x605) => SextH,
        (5, 0x000..0x040) => Srl,
        (5, 0x287) => OrcB,
        (5, 0x400..0x440) => Sra,
        (5, 0x600..0x640) => Ror,
        (5, 0x6b8) => Rev8,
        (1 | 5, _) => return None,
        _ => on_registers(0, funct3)?,
    })
}

pub(super) fn on_word_and_immediate(immediate: u32, funct3: usize) -> Option<Op> {
    Some(match (funct3, immediate) {
        (0, _) => Addw,
        (1, 0x000..0x020) => Sllw,
        (1, 0x080..0x0c0) => SllUw,
        (1, 0x600) => Clzw,
        (1, 0x601) => Ctzw,
        (1, 0x602) => Cpopw,
        (5, 0x000..0x020) => Srlw,
        (5, 0x400..0x420) => Sraw,
        (5, 0x600..0x620) => Rorw,
        _ => return None,
    })
}
