//! The major opcodes, and the fields of an instruction.

pub(super) const LOAD: u32 = 0x03;
pub(super) const LOAD_FP: u32 = 0x07;
pub(super) const FENCE: u32 = 0x0f;
pub(super) const OP_IMM: u32 = 0x13;
pub(super) const AUIPC: u32 = 0x17;
pub(super) const OP_IMM_32: u32 = 0x1b;
pub(super) const STORE: u32 = 0x23;
pub(super) const STORE_FP: u32 = 0x27;
pub(super) const ATOMIC: u32 = 0x2f;
pub(super) const OP: u32 = 0x33;
pub(super) const LUI: u32 = 0x37;
pub(super) const OP_32: u32 = 0x3b;
pub(crate) const FMADD: u32 = 0x43;
pub(crate) const FMSUB: u32 = 0x47;
pub(crate) const FNMSUB: u32 = 0x4b;
pub(crate) const FNMADD: u32 = 0x4f;
pub(crate) const OP_FP: u32 = 0x53;
pub(super) const OP_V: u32 = 0x57;
pub(super) const BRANCH: u32 = 0x63;
pub(super) const JALR: u32 = 0x67;
pub(super) const JAL: u32 = 0x6f;
pub(super) const SYSTEM: u32 = 0x73;

/// The rounding mode that defers to `frm`.
pub(crate) const DYNAMIC_ROUNDING: u32 = 7;

/// Bits `high` down to `low` of `bits`.
pub(crate) fn field(bits: u32, high: u32, low: u32) -> u32 {
    bits >> low & ((1 << (high - low + 1)) - 1)
}

pub(super) fn sign_extend(value: u32, width: u32) -> i32 {
    (value << (32 - width)).cast_signed() >> (32 - width)
}
