//! What a benchmark run found, as it is saved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::stored::Stored;

#[derive(Serialize, Deserialize)]
pub(super) struct Results {
    /// As `--runner` names it, or `command`.
    pub(super) runner: String,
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
    /// What the times were taken on. Only results that agree in this can be compared.
    pub(super) fn method(&self) -> String {
        match &self.core {
            Some(core) if self.with_startup => format!("the model of {core}, with start-up"),
            Some(core) => format!("the model of {core}"),
            None => format!("the runner `{}`", self.runner),
        }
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
