//! What the passes may know of the machine: costs and legal forms, never instructions.

use crate::ir::{BinaryOp, Constant, MAX_LIVE_VECTORS, Type, VectorOp};

/// Where the lanes of a vector load or store lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spacing {
    /// Side by side.
    Adjacent,
    /// At any other stride.
    Strided,
    /// At a vector of offsets.
    Indexed,
}

/// A vector instruction, as far as its cost depends on it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VectorWork {
    /// What it does.
    pub op: VectorOp,
    /// The widest type in its lanes.
    pub lane: Type,
    /// The registers that a vector of that type takes: 1, 2, 4 or 8.
    pub grouping: u32,
    /// It matters only to a load or a store.
    pub spacing: Spacing,
}

impl VectorWork {
    /// One whose lanes, if it accesses memory, are adjacent.
    pub fn new(op: VectorOp, lane: Type, grouping: u32) -> VectorWork {
        let spacing = Spacing::Adjacent;
        VectorWork {
            op,
            lane,
            grouping,
            spacing,
        }
    }
}

/// The time that a vector instruction takes, however few of its lanes are in use.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VectorCost {
    /// The cycles from its operands to its result.
    pub latency: u32,
    /// The cycles until its pipe can start another.
    pub occupancy: u32,
    /// Instructions with different numbers here can run at the same time.
    pub pipe: usize,
}

impl VectorCost {
    /// A cost with these fields.
    pub fn new(latency: u32, occupancy: u32, pipe: usize) -> VectorCost {
        VectorCost {
            latency,
            occupancy,
            pipe,
        }
    }
}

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
        if ty.is_float() || ty.is_vector() {
            32
        } else {
            27
        }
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

    /// The expected size of one vector register. Code is right whatever the size turns out to be.
    fn vector_bits(&self) -> u32 {
        128
    }

    /// The time that one vector instruction takes.
    fn vector_cost(&self, work: VectorWork) -> VectorCost {
        let lanes = work.grouping * self.vector_bits() / work.lane.bits();
        let is_access = matches!(work.op, VectorOp::Load | VectorOp::Store);
        let occupancy = match work.op {
            _ if is_access && work.spacing != Spacing::Adjacent => lanes,
            VectorOp::Reduce(reduction) if reduction.is_float() => {
                lanes * self.latency(BinaryOp::FAdd)
            }
            VectorOp::Binary(op) if op.is_division() || op == BinaryOp::FDiv => {
                work.grouping * self.latency(op)
            }
            _ => work.grouping,
        };
        VectorCost::new(occupancy + 1, occupancy, is_access.into())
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
