//! Shares a range of seeds among threads, and ends the run if one of them hangs.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::arguments::Arguments;

/// A trial takes a few seconds at most, so after this long it is not going to end.
const HANG: Duration = Duration::from_secs(120);
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// The seeds that are left, and the score so far.
pub(crate) struct Seeds<'a> {
    pub(crate) arguments: &'a Arguments,
    next: AtomicU64,
    pub(crate) tested: AtomicU64,
    pub(crate) failed: AtomicU64,
}

impl<'a> Seeds<'a> {
    pub(crate) fn new(arguments: &'a Arguments) -> Self {
        Self {
            arguments,
            next: arguments.seeds.start.into(),
            tested: 0.into(),
            failed: 0.into(),
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        !self.arguments.keep_going && self.failed.load(Relaxed) > 0
    }

    pub(crate) fn next_batch(&self, size: u64) -> Option<Range<u64>> {
        let start = self.next.fetch_add(size, Relaxed);
        let batch = start..self.arguments.seeds.end.min(start + size);
        (!batch.is_empty() && !self.is_stopped()).then_some(batch)
    }
}

/// What to say if the trial that a thread is in does not end, and when it began.
#[derive(Default)]
pub(crate) struct Activity(Mutex<Option<(String, Instant)>>);

impl Activity {
    /// Runs `trial` where the watch for hangs sees it.
    pub(crate) fn watch<T>(&self, description: String, trial: impl FnOnce() -> T) -> T {
        let note = |it| *self.0.lock().expect("no holder panics") = it;
        note(Some((description, Instant::now())));
        let outcome = trial();
        note(None);
        outcome
    }

    /// A thread cannot be stopped, so a hang ends the whole run.
    fn exit_if_hung(&self) {
        if let Some((description, start)) = &*self.0.lock().expect("no holder panics")
            && start.elapsed() > HANG
        {
            _ = writeln!(io::stdout(), "{description}\nthe trial does not end");
            std::process::exit(1);
        }
    }
}

/// Does `work` on as many threads as `--jobs` asks for.
pub(crate) fn on_threads<T: Send>(
    arguments: &Arguments,
    work: impl Fn(&Activity) -> io::Result<T> + Sync,
) -> io::Result<Vec<T>> {
    let jobs = (arguments.jobs).map_or_else(thread::available_parallelism, Ok)?;
    let activities: Vec<Activity> = (0..jobs.get()).map(|_| Activity::default()).collect();
    thread::scope(|scope| {
        let workers = activities.iter().map(|activity| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || work(activity))
        });
        let workers = workers.collect::<io::Result<Vec<_>>>()?;
        while !workers.iter().all(|worker| worker.is_finished()) {
            activities.iter().for_each(Activity::exit_if_hung);
            thread::sleep(WATCH_INTERVAL);
        }
        let results = workers.into_iter().map(|it| it.join());
        (results.map(|it| it.map_err(|_| io::Error::other("a thread panicked"))?)).collect()
    })
}
