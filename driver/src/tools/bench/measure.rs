//! Times one case under one compiler. Every run has its output checked.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use super::results::Measurement;
use crate::console::Console;
use crate::tools::runner::{Built, Compiler, Finished, Launcher};
use crate::tools::suite::{Case, build, judge};

pub(super) struct Stopwatch<'a> {
    launcher: &'a Launcher,
    repeats: NonZeroUsize,
    console: &'a Console,
    /// A model gives the same figures for the same code, and most passes leave most programs alone.
    /// So those are kept, by a hash of the case and the code.
    known: Mutex<HashMap<u64, Measurement>>,
    hasher: RandomState,
}

impl<'a> Stopwatch<'a> {
    pub(super) fn new(launcher: &'a Launcher, repeats: NonZeroUsize, console: &'a Console) -> Self {
        Self {
            launcher,
            repeats,
            console,
            known: Mutex::default(),
            hasher: RandomState::new(),
        }
    }

    pub(super) fn measure(&self, case: &Case, compiler: &Compiler) -> Measurement {
        let program = build(case, compiler, self.launcher, self.console);
        let measurement = program.and_then(|program| match self.launcher.core {
            Some(_) => self.model(case, &program),
            None => self.clock(case, &program),
        });
        measurement.unwrap_or_else(|failure| Measurement::Failed { failure })
    }

    fn model(&self, case: &Case, program: &Built) -> Result<Measurement, String> {
        let key = self
            .hasher
            .hash_one((case.source(), program.code.program()));
        let known = || self.known.lock().expect("nothing panics under the lock");
        if let Some(measurement) = known().get(&key) {
            return Ok(measurement.clone());
        }
        let counts = judge(case, program, self.launcher)?.counts;
        let measurement = Measurement::Modelled {
            cycles: counts.cycles,
            instructions: counts.instructions,
            mispredictions: counts.mispredictions,
            misses: counts.misses,
        };
        known().insert(key, measurement.clone());
        Ok(measurement)
    }

    fn clock(&self, case: &Case, program: &Built) -> Result<Measurement, String> {
        let runs = (0..self.repeats.get())
            .map(|_| judge(case, program, self.launcher).map(|it| microseconds(&it)));
        let microseconds = runs.collect::<Result<_, _>>()?;
        Ok(Measurement::Clocked { microseconds })
    }
}

/// The total of the program's own timers, or the time of the whole run if it used none.
fn microseconds(run: &Finished) -> u64 {
    let errors = String::from_utf8_lossy(&run.errors);
    let total = errors.lines().rev().find_map(total_of).filter(|&it| it > 0);
    total.unwrap_or(run.elapsed.as_micros() as u64)
}

/// Reads `TOTAL: 0H-1M-2S-345us`.
fn total_of(line: &str) -> Option<u64> {
    const UNITS: [(&str, u64); 4] = [
        ("H", 3_600_000_000),
        ("M", 60_000_000),
        ("S", 1_000_000),
        ("us", 1),
    ];
    let mut parts = line.strip_prefix("TOTAL: ")?.trim_end().split('-');
    UNITS.iter().try_fold(0_u64, |total, (suffix, unit)| {
        let count: u64 = parts.next()?.strip_suffix(suffix)?.parse().ok()?;
        total.checked_add(count.checked_mul(*unit)?)
    })
}

#[cfg(test)]
mod tests {
    use super::total_of;

    #[test]
    fn only_a_whole_total_is_read() {
        assert_eq!(total_of("TOTAL: 1H-2M-3S-45us\r"), Some(3_723_000_045));
        assert_eq!(total_of("TOTAL: 1H-2M"), None);
        assert_eq!(total_of("Timer@0001-0002: 0H-0M-0S-1us"), None);
    }
}
