//! The SpacemiT X60, of which the K1 has two clusters of four.
//!
//! Latencies and occupancies are those of `llvm-mca-22 -mcpu=spacemit-x60`, and the misprediction
//! penalty is LLVM's too. The shapes of the caches are those in Linux's device tree of the K1. The
//! costs of misses are estimates.

use crate::vectors::{Grouping, VectorClass, VectorPipe, VectorTiming, VectorUnit};
use crate::{Caches, CoreModel, Port, anywhere, cache, on};

/// SpacemiT X60: two wide, in order, with vector registers of 256 bits.
pub static X60: CoreModel = CoreModel {
    width: 2,
    mispredict_penalty: 9,
    late_operand_cycles: 0,
    timings: [
        anywhere(1),           // Alu
        anywhere(3),           // Multiply
        anywhere(12),          // Divide
        anywhere(4),           // Load
        anywhere(4),           // FloatLoad
        anywhere(1),           // Store
        on(Port::Complex, 4),  // FloatArithmetic
        on(Port::Complex, 4),  // FloatMove
        on(Port::Complex, 15), // FloatDivide
        anywhere(1),           // Branch
        anywhere(1),           // BitManipulation
        anywhere(20),          // LongDivide
        on(Port::Complex, 5),  // DoubleArithmetic
        on(Port::Complex, 22), // DoubleDivide
        anywhere(6),           // LongMultiply
        on(Port::Complex, 6),  // FloatToInteger
        anywhere(2),           // ShiftAdd
    ],
    divider_overlap: 0,
    window: None,
    caches: Caches {
        code: cache(32, 4),
        data: cache(32, 4),
        second_level: cache(512, 16),
        second_level_cycles: 25,
        memory_cycles: 150,
        prefetched_cycles: Some(8),
        transfer_cycles: 50,
    },
    vectors: Some(VECTORS),
};

const VECTORS: VectorUnit = VectorUnit {
    register_bits: 256,
    rules: vector_timing,
};

fn vector_timing(class: VectorClass, element_bits: u32, group: Grouping) -> VectorTiming {
    let (latency, occupancy) = vector_cycles(class, element_bits, group);
    VectorTiming {
        latency,
        occupancy,
        pipe: pipe_of(class),
    }
}

/// The latency and the occupancy.
fn vector_cycles(class: VectorClass, element_bits: u32, group: Grouping) -> (u32, u32) {
    use VectorClass::*;
    let registers = group.registers();
    // Most work goes through a data path of half a register, in this many beats.
    let beats = 1 << (group.log2() + 1).max(0);
    let wide_beats = 1 << (group.log2() + 2).max(0);
    let elements = VECTORS.elements(element_bits, group).max(1);
    let is_double = element_bits == 64;
    // For up to half a register, then for one, two, four and eight.
    let row = |figures: [u32; 5]| figures[(group.log2() + 1).max(0) as usize];
    let pipelined = |occupancy: u32| (occupancy.max(4), occupancy);
    let blocking = |cycles: u32| (cycles, cycles);
    match class {
        Configure => (1, 1),

        Alu | Shift | Extend | Broadcast | FloatMove | Convert => pipelined(beats),
        Narrow | ConvertWidth => pipelined(wide_beats),
        Compare | FloatCompare => (row([4, 4, 6, 10, 18]), row([1, 2, 4, 8, 18])),
        FloatMultiply if is_double => (registers.max(5), registers),
        MinMax | FloatAdd | FloatMultiply => (row([4, 4, 4, 5, 8]), registers),
        Multiply => ((4 * registers).max(7), registers),
        FractionalMultiply => ((4 * registers).max(7), row([1, 4, 8, 16, 32])),
        Widen => (row([4, 4, 5, 8, 8]), beats),
        FloatMultiplyAdd if is_double => (row([6, 6, 6, 7, 8]), registers),
        FloatMultiplyAdd => (registers.max(5), registers),
        FloatWidenAdd => ((wide_beats + 1).max(5), row([2, 4, 8, 17, 17])),
        FloatWidenMultiply => (5, row([1, 3, 5, 9, 9])),
        FloatWidenMultiplyAdd => (row([6, 6, 6, 7, 8]), beats),

        Divide => blocking(12 * beats),
        FloatDivideScalar if !is_double => blocking(12 * registers),
        FloatDivide | FloatDivideScalar => blocking(40 * registers),

        Reduce if group < Grouping::Half => (5, 1),
        Reduce => (3 + 2 * beats, row([2, 2, 4, 10, 35])),
        FloatReduce => (9 + 3 * beats, row([8, 8, 14, 20, 57])),
        FloatReduceOrdered => in_order(3 * elements, group),
        FloatReduceWiden => in_order(4 * elements, group),

        Mask => (4, 1),
        MaskToScalar => (6, 2),
        MaskPrefix => (4, registers.div_ceil(2)),

        ToScalar => blocking(6),
        FromScalar | FloatScalarMove => blocking(4),
        Copy => blocking(beats.max(4)),
        Slide | FloatSlide => pipelined(row([1, 3, 5, 9, 17])),
        Gather => pipelined(beats * beats),
        Compress => pipelined(beats * (beats + 1) / 2),

        Load | StoreRegisters => blocking(beats.max(3)),
        LoadUntilFault => blocking(beats + 3),
        Store => blocking(row([2, 3, 4, 8, 19])),
        MaskAccess => blocking(2),
        Strided => blocking(elements),
        Indexed => blocking(elements.div_ceil(2)),
        Segments(fields) => blocking(elements * u32::from(fields)),
    }
}

/// A sum in order leaves its pipe when it is half done, unless it is of the largest group.
fn in_order(latency: u32, group: Grouping) -> (u32, u32) {
    match group {
        Grouping::Eight => (latency, latency),
        Grouping::Half => (latency, (2 * latency).div_ceil(3)),
        _ => (latency, latency / 2),
    }
}

fn pipe_of(class: VectorClass) -> VectorPipe {
    use VectorClass::*;
    match class {
        Configure => VectorPipe::Scalar,
        Alu | Shift | MinMax | Compare | Multiply | FractionalMultiply | Divide | Extend
        | Widen | Narrow | Reduce | Mask | MaskToScalar | MaskPrefix | ToScalar | FromScalar
        | FloatScalarMove | Copy | Slide | Broadcast | Gather | Compress => VectorPipe::Integer,
        FloatAdd | FloatMultiply | FloatMultiplyAdd | FloatDivide | FloatDivideScalar => {
            VectorPipe::Float
        }
        FloatWidenAdd | FloatWidenMultiply | FloatWidenMultiplyAdd => VectorPipe::Float,
        FloatReduce | FloatReduceOrdered | FloatReduceWiden => VectorPipe::Float,
        FloatCompare | FloatMove | FloatSlide | Convert | ConvertWidth => VectorPipe::Float,
        Load | LoadUntilFault | Store | StoreRegisters | MaskAccess | Strided | Indexed
        | Segments(_) => VectorPipe::Memory,
    }
}
