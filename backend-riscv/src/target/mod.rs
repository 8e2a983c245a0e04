//! Facts about the machine: its cores, its calling convention and its encodings.

pub(crate) mod abi;
mod cores;
pub(crate) mod encoding;
pub(crate) mod rv32;
mod threads;
mod vector_costs;

pub use cores::Core;
pub(crate) use sysyc_cores::{CoreModel, FETCH_BYTES, Port};
pub use threads::Threads;

use crate::isa::Isa;
use crate::mir::{RegClass, Unit};
use sysyc_middle::ir::{BinaryOp, Constant, Type};
use sysyc_middle::{Target, VectorCost, VectorWork};

pub(crate) const VECTOR_REGISTERS: u32 = 32;
/// The vectors that fit in the 32 registers, beside the mask and what one instruction expands to.
const MAX_LIVE_VECTORS: usize = 20;

/// What the middle end may know of one core with one set of extensions.
pub(crate) struct Machine {
    pub(crate) isa: Isa,
    pub(crate) model: &'static CoreModel,
    pub(crate) threads: Threads,
}

impl Target for Machine {
    fn address_bits(&self) -> u32 {
        self.isa.xlen()
    }

    fn latency(&self, op: BinaryOp) -> u32 {
        self.model.latency(match op {
            BinaryOp::Mul | BinaryOp::MulHigh => Unit::Multiply,
            BinaryOp::FDiv => Unit::FloatDivide,
            _ if op.is_division() => Unit::Divide,
            _ if op.is_float() => Unit::FloatArithmetic,
            _ => Unit::Alu,
        })
    }

    fn threads(&self) -> u32 {
        self.threads.count()
    }

    fn mispredict_penalty(&self) -> u32 {
        self.model.mispredict_penalty
    }

    fn issue_width(&self) -> u32 {
        self.model.width
    }

    fn cache_bytes(&self) -> u32 {
        (self.model.caches.data.kib << 10) as u32
    }

    fn max_live_vectors(&self) -> usize {
        MAX_LIVE_VECTORS
    }

    fn is_out_of_order(&self) -> bool {
        self.model.is_out_of_order()
    }

    fn register_count(&self, ty: Type) -> u32 {
        match ty.is_vector() {
            true => VECTOR_REGISTERS,
            false => abi::ALLOCATABLE.in_class(class_of(ty)).len() as u32,
        }
    }

    fn has_shift_add(&self, shift: u32) -> bool {
        self.isa.zba && (1..=3).contains(&shift)
    }

    fn has_vectors(&self) -> bool {
        self.isa.v
    }

    fn vector_bits(&self) -> u32 {
        vector_costs::unit(self.model).register_bits
    }

    fn vector_cost(&self, work: VectorWork) -> VectorCost {
        vector_costs::cost(vector_costs::unit(self.model), work)
    }

    fn has_bit_counts(&self) -> bool {
        self.isa.zbb
    }

    fn constant_cost(&self, constant: Constant) -> u32 {
        let moves_across = u32::from(constant.ty().is_float());
        encoding::integer_cost(constant.signed()) + moves_across
    }

    fn has_min_max(&self) -> bool {
        self.isa.zbb
    }
}

/// The registers that hold values of type `ty`.
pub(crate) fn class_of(ty: Type) -> RegClass {
    match ty {
        Type::F32 | Type::F64 => RegClass::Float,
        _ => RegClass::Int,
    }
}
