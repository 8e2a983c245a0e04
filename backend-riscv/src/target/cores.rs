//! The cores that code can be tuned for. Their figures are in [`sysyc_cores`].

use crate::option_error::ParseOptionError;
use std::fmt;
use std::str::FromStr;
use sysyc_cores::{BOOM, CoreModel, U74, X60};

/// The core that code is tuned for. It parses from what `-mtune=` takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Core {
    /// BOOM v3 in its Medium configuration: two wide, out of order.
    #[default]
    Boom,
    /// SiFive U74: two wide, in order.
    U74,
    /// SpacemiT X60: two wide, in order, with vector registers of 256 bits.
    X60,
}

impl Core {
    /// The figures of the core.
    pub fn model(self) -> &'static CoreModel {
        match self {
            Core::Boom => &BOOM,
            Core::U74 => &U74,
            Core::X60 => &X60,
        }
    }
}

impl FromStr for Core {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Core, ParseOptionError> {
        match text {
            "boom" => Ok(Core::Boom),
            "u74" | "sifive-u74" | "sifive-7-series" => Ok(Core::U74),
            "x60" | "spacemit-x60" => Ok(Core::X60),
            _ => Err(ParseOptionError(format!(
                "unknown core `{text}`; expected `boom`, `u74` or `x60`"
            ))),
        }
    }
}

impl fmt::Display for Core {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Core::Boom => "boom",
            Core::U74 => "u74",
            Core::X60 => "x60",
        })
    }
}
