//! Shares the functions of a large module among threads.
//!
//! Each thread takes the next function that is left. What is reported of a function is kept apart, and
//! joined in the order of the functions, so nothing shows which thread did what.

use super::{InternalError, Report};
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::{panic, thread};

/// A module of fewer instructions is compiled in a fraction of a second, and starts no thread.
const LARGE_MODULE: usize = 40_000;
/// Threads are started for each pass, which so many instructions for each pay for.
const LEAST_SHARE: usize = 5_000;
/// Twice what Linux gives the main thread, so that what compiles there does on any other.
const STACK_BYTES: usize = 16 << 20;

/// The most threads that compile one module. The result is the same for any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Jobs(Option<NonZeroUsize>);

impl Jobs {
    /// Only the calling thread.
    pub const ONE: Jobs = Jobs::new(NonZeroUsize::MIN);
    /// One for each core that the process may use.
    pub const ALL: Jobs = Jobs(None);

    /// At most `count`, the calling thread among them.
    pub const fn new(count: NonZeroUsize) -> Jobs {
        Jobs(Some(count))
    }

    /// As many of these as pay for a module of `size` instructions.
    pub fn for_size(self, size: usize) -> Jobs {
        let useful = NonZeroUsize::new(size / LEAST_SHARE).filter(|_| is_large(size));
        useful.map_or(Jobs::ONE, |it| Jobs::new(it.min(self.count())))
    }

    fn count(self) -> NonZeroUsize {
        let cores = || thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        self.0.unwrap_or_else(cores)
    }

    /// Does `work` on every item, and reports as if it had gone through them in order. Several threads
    /// start them by increasing `rank`, so work may wait for an earlier item of a lower rank.
    ///
    /// # Errors
    /// That of the first item that has one.
    pub fn for_each<T: Send, Rank: Ord>(
        self,
        items: impl Iterator<Item = T>,
        rank: impl Fn(&T) -> Rank,
        report: &mut Report,
        work: impl Fn(T, &mut Report) -> Result<(), InternalError> + Sync,
    ) -> Result<(), InternalError> {
        let helpers = self.count().get() - 1;
        if helpers == 0 {
            return in_order(items, report, work);
        }
        let items: Vec<T> = items.collect();
        let mut results = vec![(report.blank(), Ok(())); items.len()];
        let mut queue: Vec<_> = items.into_iter().zip(&mut results).collect();
        queue.sort_by_cached_key(|it| rank(&it.0));
        let queue = Mutex::new(queue.into_iter());
        let next = || queue.lock().ok()?.next();
        let drain = || {
            while let Some((item, (report, outcome))) = next() {
                *outcome = work(item, report);
            }
        };
        thread::scope(|scope| {
            let builder = || thread::Builder::new().stack_size(STACK_BYTES);
            // If the system refuses a thread, the others do its share.
            let start = |_| builder().spawn_scoped(scope, drain).ok();
            let threads: Vec<_> = (0..helpers).map_while(start).collect();
            drain();
            for thread in threads {
                thread.join().unwrap_or_else(|it| panic::resume_unwind(it));
            }
        });
        drop(queue);
        results.into_iter().try_for_each(|(part, outcome)| {
            report.append(part);
            outcome
        })
    }
}

pub(super) fn is_large(size: usize) -> bool {
    size >= LARGE_MODULE
}

/// [`Jobs::for_each`] on this thread. It too goes on after an error, and so meets the same panics.
pub(super) fn in_order<T>(
    items: impl Iterator<Item = T>,
    report: &mut Report,
    mut work: impl FnMut(T, &mut Report) -> Result<(), InternalError>,
) -> Result<(), InternalError> {
    let mut first = Ok(());
    for item in items {
        let outcome = work(item, report);
        first = first.and(outcome);
    }
    first
}
