//! What a user can choose about the back end.

use crate::isa::Isa;
use crate::mir::RegSet;
use crate::option_error::ParseOptionError;
use crate::target::{Core, Machine, Threads, abi};
use std::fmt;
use std::str::FromStr;
use sysyc_middle::Target;
use sysyc_middle::pass::{Jobs, OptLevel};

/// The choices for one compilation. The default is quick, unoptimised code for RV64GC.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The extensions that code may use.
    pub isa: Isa,
    /// The core that code is tuned for.
    pub core: Core,
    /// The register allocator.
    pub allocator: Allocator,
    /// Whether to run the passes that only make code faster.
    pub optimize: bool,
    /// Whether to check the work of each pass.
    pub verify: bool,
    /// Whether the code may be linked into a shared library, where exported symbols can be replaced.
    pub position_independent: bool,
    /// How many threads may compile a large module. The default is one.
    pub jobs: Jobs,
    /// Whether the program is for the simulator Venus, and so brings its own runtime. That takes RV32IM.
    pub venus: bool,
    /// How many threads the program may share its loops among. The default is one.
    pub threads: Threads,
    /// The registers that allocation may use. Tests take most of them away.
    pub(crate) allocatable: RegSet,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            isa: Isa::default(),
            core: Core::default(),
            allocator: Allocator::default(),
            optimize: false,
            verify: false,
            position_independent: false,
            jobs: Jobs::ONE,
            venus: false,
            threads: Threads::ONE,
            allocatable: abi::ALLOCATABLE,
        }
    }
}

impl Options {
    /// What `sysyc` chooses for RV64GC at this level.
    pub fn for_level(level: OptLevel) -> Options {
        Options {
            optimize: level != OptLevel::O0,
            allocator: match level {
                OptLevel::O0 | OptLevel::O1 => Allocator::Linear,
                _ => Allocator::Coloring,
            },
            ..Options::default()
        }
    }

    /// The costs and legal forms of the chosen machine, for the passes of the middle end.
    pub fn target(&self) -> impl Target + Sync + use<> {
        Machine {
            isa: self.isa,
            model: self.core.model(),
            threads: self.threads,
        }
    }
}

/// A register allocator. It parses from what `--regalloc=` takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Allocator {
    /// Linear scan with interval splitting: quick to run.
    #[default]
    Linear,
    /// Graph colouring with coalescing: better code.
    Coloring,
}

impl FromStr for Allocator {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Allocator, ParseOptionError> {
        match text {
            "linear" => Ok(Allocator::Linear),
            "coloring" | "colouring" => Ok(Allocator::Coloring),
            _ => Err(ParseOptionError(format!(
                "unknown register allocator `{text}`; expected `linear` or `coloring`"
            ))),
        }
    }
}

impl fmt::Display for Allocator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Allocator::Linear => "linear",
            Allocator::Coloring => "coloring",
        })
    }
}
