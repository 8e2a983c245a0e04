//! What the passes may know of the machine: costs and legal forms, never instructions.

use crate::ir::{BinaryOp, Constant, MAX_LIVE_VECTORS, Type};

/// The costs and limits of one machine. Each default describes a plain 64-bit RISC core.
pub trait Target {
    /// The width of an address and of a register: 64 or 32. With 32, an `i64` takes two registers, and an address that
    /// leaves the first 4 GiB wraps. A pass must then not compare one that may lie so far outside its object.
    fn address_bits(&self) -> u32 {
        64
    }

    /// The cycles from the operands of `op` to its result.
    fn latency(&self, op: BinaryOp) -> u32 {
        match op {
            BinaryOp::Mul | BinaryOp::MulHigh => 4,
            BinaryOp::FDiv => 20,
            _ if op.is_division() => 20,
            _ if op.is_float() => 5,
            _ => 1,
        }
    }

    /// The cycles that a mispredicted branch loses.
    fn mispredict_penalty(&self) -> u32 {
        10
    }

    /// The instructions that can start in one cycle.
    fn issue_width(&self) -> u32 {
        2
    }

    /// The size of the first-level data cache.
    fn cache_bytes(&self) -> u32 {
        32 << 10
    }

    /// The size of one of its lines.
    fn line_bytes(&self) -> u32 {
        64
    }

    /// Whether the core runs later instructions while an earlier one waits.
    fn is_out_of_order(&self) -> bool {
        true
    }

    /// The registers that can hold values of type `ty`.
    fn register_count(&self, ty: Type) -> u32 {
        if ty.is_float() { 32 } else { 27 }
    }

    /// Whether an addition, a load or a store can hold `offset` in the instruction itself.
    fn is_legal_offset(&self, offset: i64) -> bool {
        (-2048..2048).contains(&offset)
    }

    /// Whether one instruction computes `(a << shift) + b`.
    fn has_shift_add(&self, _shift: u32) -> bool {
        false
    }

    /// Whether it can run the [vector operations](crate::ir::VectorOp) in parallel.
    fn has_vectors(&self) -> bool {
        false
    }

    /// How many vectors its registers hold at once. The verifier accepts no more than the default.
    fn max_live_vectors(&self) -> usize {
        MAX_LIVE_VECTORS
    }

    /// How many threads the iterations of a loop may be shared among.
    fn threads(&self) -> u32 {
        1
    }

    /// Whether one instruction counts the bits of an integer, and one swaps its bytes.
    fn has_bit_counts(&self) -> bool {
        false
    }

    /// The instructions that it takes to build a 64-bit constant in a register.
    fn constant_cost(&self, _constant: Constant) -> u32 {
        2
    }

    /// Whether one instruction computes the minimum or maximum of two integers.
    fn has_min_max(&self) -> bool {
        false
    }
}

/// The machine that the defaults of [`Target`] describe.
#[derive(Clone, Copy, Debug, Default)]
pub struct GenericTarget;

impl Target for GenericTarget {}
