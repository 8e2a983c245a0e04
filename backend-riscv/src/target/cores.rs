//! Models of the cores that code can be tuned for. A model is data: adding a core adds no code.

use crate::ParseOptionError;
use crate::mir::Unit;
use std::fmt;
use std::str::FromStr;

/// The bytes of code that either core fetches in a cycle, from an address that they divide.
pub(crate) const FETCH_BYTES: u64 = 8;

/// The core that code is tuned for. It parses from what `-mtune=` takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Core {
    /// BOOM v3 in its Medium configuration: two wide, out of order.
    #[default]
    Boom,
    /// SiFive U74: two wide, in order.
    U74,
}

impl Core {
    pub(crate) fn model(self) -> &'static CoreModel {
        match self {
            Core::Boom => &BOOM,
            Core::U74 => &U74,
        }
    }
}

impl FromStr for Core {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Core, ParseOptionError> {
        match text {
            "boom" => Ok(Core::Boom),
            "u74" | "sifive-u74" | "sifive-7-series" => Ok(Core::U74),
            _ => Err(ParseOptionError(format!(
                "unknown core `{text}`; expected `boom` or `u74`"
            ))),
        }
    }
}

impl fmt::Display for Core {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Core::Boom => "boom",
            Core::U74 => "u74",
        })
    }
}

/// A way into the core's units that takes one instruction in a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Port {
    Memory,
    /// The one that serves floats, and on some cores whatever else a plain ALU cannot do.
    Complex,
}

/// How a core runs the instructions of one [`Unit`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The cycles from issue to the result.
    pub(crate) latency: u32,
    /// The port that it needs, unless any issue slot will do.
    pub(crate) port: Option<Port>,
}

/// What the scheduler and the cost models know of a core.
#[derive(Debug)]
pub(crate) struct CoreModel {
    /// The instructions that can start in one cycle.
    pub(crate) width: u32,
    pub(crate) is_out_of_order: bool,
    pub(crate) mispredict_penalty: u32,
    /// How many cycles after their issue ALU operations and branches can still take an operand,
    /// and stores their data, by running in a later stage of the pipeline.
    pub(crate) late_operand_cycles: u32,
    /// In the order of the variants of [`Unit`].
    timings: [Timing; 10],
}

impl CoreModel {
    pub(crate) fn timing(&self, unit: Unit) -> Timing {
        self.timings[unit as usize]
    }

    pub(crate) fn latency(&self, unit: Unit) -> u32 {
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

static BOOM: CoreModel = CoreModel {
    width: 2,
    is_out_of_order: true,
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
    ],
};

static U74: CoreModel = CoreModel {
    width: 2,
    is_out_of_order: false,
    mispredict_penalty: 5,
    late_operand_cycles: 2,
    timings: [
        anywhere(1),           // Alu
        on(Port::Complex, 3),  // Multiply
        on(Port::Complex, 20), // Divide
        on(Port::Memory, 3),   // Load
        on(Port::Memory, 2),   // FloatLoad
        on(Port::Memory, 1),   // Store
        on(Port::Complex, 5),  // FloatArithmetic
        on(Port::Complex, 3),  // FloatMove
        on(Port::Complex, 27), // FloatDivide
        on(Port::Complex, 1),  // Branch
    ],
};
