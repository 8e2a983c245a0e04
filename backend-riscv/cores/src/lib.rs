//! The figures of each core. The simulator times code by them, and the back end tunes code by them.
//!
//! A core is data: adding one adds no code. BOOM's figures are those of its stock Medium
//! configuration, the U74's are those that LLVM and GCC tune by, and the X60's are LLVM's.
//! Penalties and the costs of misses are estimates.

mod vectors;
mod x60;

pub use vectors::{Grouping, VectorClass, VectorPipe, VectorTiming, VectorUnit};
pub use x60::X60;

/// The bytes of code that a core fetches in a cycle, from an address that they divide.
pub const FETCH_BYTES: u64 = 8;

/// The kind of work that an instruction is to a core: its scheduling class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Integer arithmetic and logic that takes one cycle.
    Alu,
    /// Multiplication of 32-bit integers.
    Multiply,
    /// Division of 32-bit integers, which is not pipelined.
    Divide,
    /// A load into an integer register.
    Load,
    /// A load into a float register.
    FloatLoad,
    /// Any store.
    Store,
    /// Sums and products of singles.
    FloatArithmetic,
    /// Moves and conversions into a float register.
    FloatMove,
    /// Quotients and roots of singles, which are not pipelined.
    FloatDivide,
    /// Branches, jumps, calls and returns.
    Branch,
    /// What Zbb adds that needs more than a plain ALU: `min`, rotations and counts.
    BitManipulation,
    /// Division of 64-bit integers.
    LongDivide,
    /// Sums and products of doubles.
    DoubleArithmetic,
    /// Quotients and roots of doubles.
    DoubleDivide,
    /// Multiplication of 64-bit integers, and their high halves.
    LongMultiply,
    /// Moves, conversions and comparisons from float registers into an integer one.
    FloatToInteger,
    /// `sh1add` and its kin.
    ShiftAdd,
}

impl Unit {
    /// Whether it is simple integer work, which can [run late](CoreModel::late_operand_cycles).
    #[inline]
    pub fn is_alu(self) -> bool {
        matches!(self, Unit::Alu | Unit::BitManipulation | Unit::ShiftAdd)
    }

    /// Which of a core's [`DIVIDERS`] does this work, if any.
    #[inline]
    pub fn divider(self) -> Option<usize> {
        match self {
            Unit::Divide | Unit::LongDivide => Some(0),
            Unit::FloatDivide | Unit::DoubleDivide => Some(1),
            _ => None,
        }
    }
}

/// A core has one divider for integers and one for floats, and one multiplier of integers.
pub const DIVIDERS: usize = 2;

/// A way into the core's units that takes one instruction in a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    /// The one that serves loads and stores.
    Memory,
    /// The one that serves floats, and on some cores whatever else a plain ALU cannot do.
    Complex,
}

/// How a core runs the instructions of one [`Unit`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The cycles from issue to the result.
    pub latency: u32,
    /// The port that it needs, unless any issue slot will do.
    pub port: Option<Port>,
}

/// What schedulers, cost models and the timing models know of a core.
#[derive(Debug)]
#[non_exhaustive]
pub struct CoreModel {
    /// The instructions that can start in one cycle.
    pub width: u32,
    /// The cycles that a mispredicted branch loses.
    pub mispredict_penalty: u32,
    /// How many cycles after their issue ALU operations and branches can still take an operand,
    /// and stores their data, by running in a later stage of the pipeline.
    pub late_operand_cycles: u32,
    /// In the order of the variants of [`Unit`].
    timings: [Timing; 17],
    /// A divider takes its next operands this many cycles before its result is out.
    pub divider_overlap: u64,
    /// What lets it run instructions out of order, if it does.
    pub window: Option<Window>,
    /// What lies between it and memory.
    pub caches: Caches,
    /// Its vector unit, if it has one.
    pub vectors: Option<VectorUnit>,
}

/// How many instructions an out-of-order core holds at each stage.
#[derive(Debug)]
#[non_exhaustive]
pub struct Window {
    /// How many cycles fetching can be ahead of dispatch.
    pub fetch_lead: u64,
    /// Those between dispatch and retirement.
    pub reorder_buffer: usize,
    /// For instructions that need no port, [`Port::Memory`] and [`Port::Complex`].
    pub issue_queues: [usize; 3],
    /// The stores that have not reached the cache.
    pub store_queue: usize,
    /// The cache misses that can be served at once.
    pub misses_in_flight: usize,
}

/// The geometry of one cache.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CacheShape {
    /// Its capacity.
    pub kib: usize,
    /// The lines in each set.
    pub ways: usize,
}

/// A core's caches, and what it costs to miss them.
#[derive(Debug)]
#[non_exhaustive]
pub struct Caches {
    /// The first level, for instructions.
    pub code: CacheShape,
    /// The first level, for data.
    pub data: CacheShape,
    /// The level behind both.
    pub second_level: CacheShape,
    /// What a miss costs if the second level has the line.
    pub second_level_cycles: u64,
    /// What it costs if the second level has not.
    pub memory_cycles: u64,
    /// What it costs if the core has a stride prefetcher, which saw it coming.
    pub prefetched_cycles: Option<u64>,
    /// What an access costs if another core must give its line up, by way of the second level.
    pub transfer_cycles: u64,
}

impl CoreModel {
    /// Whether an instruction can start before an earlier one that waits.
    #[inline]
    pub fn is_out_of_order(&self) -> bool {
        self.window.is_some()
    }

    /// How the core runs instructions of this kind.
    #[inline]
    pub fn timing(&self, unit: Unit) -> Timing {
        self.timings[unit as usize]
    }

    /// The cycles from issue to the result.
    #[inline]
    pub fn latency(&self, unit: Unit) -> u32 {
        self.timing(unit).latency
    }
}

const fn on(port: Port, latency: u32) -> Timing {
    Timing {
        latency,
        port: Some(port),
    }
}

const fn anywhere(latency: u32) -> Timing {
    Timing {
        latency,
        port: None,
    }
}

const fn cache(kib: usize, ways: usize) -> CacheShape {
    CacheShape { kib, ways }
}

/// BOOM v3 in its Medium configuration: two wide, out of order.
pub static BOOM: CoreModel = CoreModel {
    width: 2,
    mispredict_penalty: 12,
    late_operand_cycles: 0,
    timings: [
        anywhere(1),           // Alu
        anywhere(6),           // Multiply
        anywhere(22),          // Divide
        on(Port::Memory, 4),   // Load
        on(Port::Memory, 5),   // FloatLoad
        on(Port::Memory, 1),   // Store
        on(Port::Complex, 7),  // FloatArithmetic
        on(Port::Complex, 7),  // FloatMove
        on(Port::Complex, 24), // FloatDivide
        anywhere(1),           // Branch
        anywhere(1),           // BitManipulation
        anywhere(22),          // LongDivide
        on(Port::Complex, 7),  // DoubleArithmetic
        on(Port::Complex, 24), // DoubleDivide
        anywhere(6),           // LongMultiply
        on(Port::Complex, 7),  // FloatToInteger
        anywhere(1),           // ShiftAdd
    ],
    divider_overlap: 3,
    window: Some(Window {
        fetch_lead: 6,
        reorder_buffer: 64,
        issue_queues: [20, 12, 16],
        store_queue: 16,
        misses_in_flight: 2,
    }),
    caches: Caches {
        code: cache(16, 4),
        data: cache(16, 4),
        second_level: cache(512, 8),
        second_level_cycles: 24,
        memory_cycles: 50,
        prefetched_cycles: None,
        transfer_cycles: 48,
    },
    vectors: None,
};

/// SiFive U74: two wide, in order.
pub static U74: CoreModel = CoreModel {
    width: 2,
    mispredict_penalty: 5,
    late_operand_cycles: 2,
    timings: [
        anywhere(1),           // Alu
        on(Port::Complex, 3),  // Multiply
        on(Port::Complex, 34), // Divide
        on(Port::Memory, 3),   // Load
        on(Port::Memory, 2),   // FloatLoad
        on(Port::Memory, 1),   // Store
        on(Port::Complex, 5),  // FloatArithmetic
        on(Port::Complex, 3),  // FloatMove
        on(Port::Complex, 27), // FloatDivide
        on(Port::Complex, 1),  // Branch
        on(Port::Complex, 1),  // BitManipulation
        on(Port::Complex, 66), // LongDivide
        on(Port::Complex, 7),  // DoubleArithmetic
        on(Port::Complex, 56), // DoubleDivide
        on(Port::Complex, 3),  // LongMultiply
        on(Port::Complex, 3),  // FloatToInteger
        on(Port::Complex, 1),  // ShiftAdd
    ],
    divider_overlap: 1,
    window: None,
    caches: Caches {
        code: cache(32, 2),
        data: cache(32, 4),
        second_level: cache(2048, 16),
        second_level_cycles: 25,
        memory_cycles: 150,
        prefetched_cycles: Some(8),
        transfer_cycles: 50,
    },
    vectors: None,
};
