//! What `starttime` and `stoptime` have seen.

#[derive(Default)]
pub(super) struct Timers {
    /// The line and the step of the last start.
    pub(super) start: Option<(i32, u64)>,
    pub(super) finished: Vec<Interval>,
}

/// The time between a `starttime` and its `stoptime`.
pub(super) struct Interval {
    pub(super) start_line: i32,
    pub(super) stop_line: i32,
    pub(super) microseconds: u64,
}

impl Timers {
    /// A line for each interval, and one for their total if there is any.
    pub(super) fn report(&self) -> String {
        let lines = self.finished.iter().map(|it| {
            let (start, stop) = (it.start_line, it.stop_line);
            format!(
                "Timer@{start:04}-{stop:04}: {}\n",
                duration(it.microseconds)
            )
        });
        let total = (self.finished.iter().map(|it| it.microseconds)).reduce(|a, b| a + b);
        let total = total.map(|it| format!("TOTAL: {}\n", duration(it)));
        lines.chain(total).collect()
    }
}

fn duration(microseconds: u64) -> String {
    let seconds = microseconds / 1_000_000;
    let (hours, minutes, rest) = (seconds / 3600, seconds / 60 % 60, microseconds % 1_000_000);
    format!("{hours}H-{minutes}M-{}S-{rest}us", seconds % 60)
}
