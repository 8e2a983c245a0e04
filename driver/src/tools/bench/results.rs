//! What a benchmark run found, as it is saved.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::arguments::Runner;
use crate::tools::stored::Stored;

#[derive(Serialize, Deserialize)]
pub(super) struct Results {
    /// As `--runner` names it, or `command`.
    pub(super) runner: String,
    /// The words of that command. Files from before this field have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) command: Option<Vec<String>>,
    /// The core that was modelled, on the simulator.
    pub(super) core: Option<String>,
    /// Whether the count ran from the first constructor to the last destructor.
    #[serde(default)]
    pub(super) with_startup: bool,
    /// sysyc, and then its rivals.
    pub(super) contenders: Vec<Contender>,
    /// sysyc without one pass, under the name of the pass.
    #[serde(default)]
    pub(super) ablations: Vec<Contender>,
}

impl Stored for Results {
    const FORMAT: &str = "sysyc-bench";
    const VERSION: u32 = 1;
    const WRITER: &str = "sysyc bench --save";
}

impl Results {
    /// What the times were taken on, in words.
    pub(super) fn method(&self) -> String {
        let runner = (self.command.as_ref()).map_or(self.runner.clone(), |it| it.join(" "));
        let machine = match &self.core {
            Some(core) if runner == Runner::Simulator.name() => format!("the model of {core}"),
            Some(core) => format!("the runner `{runner}` with the core {core}"),
            None => format!("the runner `{runner}`"),
        };
        machine
            + if self.with_startup {
                ", with start-up"
            } else {
                ""
            }
    }

    /// Why these saved results cannot be compared with those of `current`, if they cannot.
    pub(super) fn misfit(&self, current: &Self) -> Option<String> {
        let is_alike = self.runner == current.runner
            && (self.command.is_none() || self.command == current.command)
            && self.core == current.core
            && self.with_startup == current.with_startup;
        if !is_alike {
            let (saved, current) = (self.method(), current.method());
            return Some(format!(
                "was measured on {saved}, and this run is on {current}"
            ));
        }
        let wanted = match current.core {
            Some(_) => Unit::Cycles,
            None => Unit::Microseconds,
        };
        self.contenders
            .first()?
            .cases
            .iter()
            .find_map(|(case, it)| {
                let unit = it.unit().filter(|&unit| unit != wanted)?;
                Some(format!(
                    "has `{case}` in {unit}, and this run counts {wanted}"
                ))
            })
    }
}

/// What a time is counted in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Cycles,
    Microseconds,
}

impl Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Cycles => "cycles",
            Self::Microseconds => "microseconds",
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Contender {
    pub(super) name: String,
    pub(super) cases: BTreeMap<String, Measurement>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Measurement {
    Modelled {
        cycles: u64,
        instructions: u64,
        mispredictions: u64,
        misses: u64,
    },
    /// The time of each run.
    Clocked {
        microseconds: Vec<u64>,
    },
    Failed {
        failure: String,
    },
}

impl Measurement {
    fn unit(&self) -> Option<Unit> {
        match self {
            Self::Modelled { .. } => Some(Unit::Cycles),
            Self::Clocked { .. } => Some(Unit::Microseconds),
            Self::Failed { .. } => None,
        }
    }

    /// The cycles, or the median of the times. It is above zero, so that it can be divided by.
    pub(super) fn time(&self) -> Option<f64> {
        let time = match self {
            Self::Modelled { cycles, .. } => *cycles as f64,
            Self::Clocked { microseconds } => {
                let mut sorted = microseconds.clone();
                sorted.sort_unstable();
                let last = sorted.len().checked_sub(1)?;
                (sorted[last / 2] as f64).midpoint(sorted[last.div_ceil(2)] as f64)
            }
            Self::Failed { .. } => return None,
        };
        Some(time.max(1.0))
    }
}

impl Contender {
    pub(super) fn time(&self, case: &str) -> Option<f64> {
        self.cases.get(case)?.time()
    }

    /// For each case that both have a time for, that of `other` over this one's.
    pub(super) fn speed_over<'a>(
        &'a self,
        other: &'a Contender,
    ) -> impl Iterator<Item = (&'a str, f64)> {
        (self.cases.keys())
            .filter_map(|case| Some((case.as_str(), other.time(case)? / self.time(case)?)))
    }

    /// Each case that went wrong, with the reason.
    pub(super) fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.cases
            .iter()
            .filter_map(|(case, measurement)| match measurement {
                Measurement::Failed { failure } => Some((case.as_str(), failure.as_str())),
                _ => None,
            })
    }
}

pub(super) fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), it| (count + 1.0, sum + it.ln()));
    (count > 0.0).then(|| f64::exp(sum / count))
}
