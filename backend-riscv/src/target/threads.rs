//! How many threads a program may use.

use crate::option_error::ParseOptionError;
use std::fmt;
use std::str::FromStr;

/// As many as `legalize/pool.ir` has room for.
const MAX_THREADS: u32 = 64;

/// A number of threads, from 1 to 64. It parses from what `--threads=` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threads(u32);

impl Threads {
    /// No loop is shared.
    pub const ONE: Threads = Threads(1);

    /// The number.
    pub fn count(self) -> u32 {
        self.0
    }
}

impl FromStr for Threads {
    type Err = ParseOptionError;

    fn from_str(text: &str) -> Result<Threads, ParseOptionError> {
        match text.parse() {
            Ok(count @ 1..=MAX_THREADS) => Ok(Threads(count)),
            _ => Err(ParseOptionError(format!(
                "expected a number from 1 to {MAX_THREADS}"
            ))),
        }
    }
}

impl fmt::Display for Threads {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
