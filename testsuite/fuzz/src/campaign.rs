//! Tests a range of seeds on several threads, and reports each failure.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crate::arguments::Arguments;
use crate::case::{Case, Naming};
use crate::check::{Behaviour, Coverage, Subject, Symptom, Tools, Trial};
use crate::failure::Failure;

/// Seeds whose twins share one run of the C compiler.
const BATCH: u64 = 16;
/// A seed takes a fraction of a second, so after this long a pass is not going to end.
const HANG: Duration = Duration::from_secs(120);
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

pub(crate) struct Summary {
    pub(crate) tested: u64,
    pub(crate) failed: u64,
    pub(crate) coverage: Coverage,
}

struct Campaign<'a> {
    arguments: &'a Arguments,
    next_seed: AtomicU64,
    tested: AtomicU64,
    failed: AtomicU64,
}

/// The trial that a thread is in, and since when.
type Activity = Mutex<Option<(u64, Trial, Instant)>>;

/// What one thread works with.
struct Worker<'a> {
    tools: Tools,
    activity: &'a Activity,
}

pub(crate) fn run<C: Case>(arguments: &Arguments) -> io::Result<Summary> {
    let campaign = Campaign {
        arguments,
        next_seed: arguments.seeds.start.into(),
        tested: 0.into(),
        failed: 0.into(),
    };
    let jobs = arguments
        .jobs
        .map_or_else(thread::available_parallelism, Ok)?;
    let activities: Vec<Activity> = (0..jobs.get()).map(|_| Activity::default()).collect();
    let mut coverage = Coverage::default();
    thread::scope(|scope| {
        let workers = activities.iter().map(|activity| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || campaign.work::<C>(activity))
        });
        let workers = workers.collect::<io::Result<Vec<_>>>()?;
        while !workers.iter().all(|worker| worker.is_finished()) {
            activities.iter().for_each(exit_if_hung);
            thread::sleep(WATCH_INTERVAL);
        }
        for worker in workers {
            coverage.merge(
                worker
                    .join()
                    .map_err(|_| io::Error::other("a thread panicked"))??,
            );
        }
        io::Result::Ok(())
    })?;
    Ok(Summary {
        tested: campaign.tested.into_inner(),
        failed: campaign.failed.into_inner(),
        coverage,
    })
}

/// A thread cannot be stopped, so a hang ends the whole run.
fn exit_if_hung(activity: &Activity) {
    if let Some((seed, trial, start)) = &*activity.lock().expect("no holder panics")
        && start.elapsed() > HANG
    {
        _ = writeln!(
            io::stdout(),
            "seed {seed} fails {trial}\nthe trial does not end"
        );
        std::process::exit(1);
    }
}

impl Campaign<'_> {
    fn is_stopped(&self) -> bool {
        !self.arguments.keep_going && self.failed.load(Relaxed) > 0
    }

    fn next_batch(&self) -> Option<Range<u64>> {
        let start = self.next_seed.fetch_add(BATCH, Relaxed);
        let batch = start..self.arguments.seeds.end.min(start + BATCH);
        (!batch.is_empty() && !self.is_stopped()).then_some(batch)
    }

    fn work<C: Case>(&self, activity: &Activity) -> io::Result<Coverage> {
        let (tools, mut coverage) = (Tools::new()?, Coverage::default());
        let worker = Worker { tools, activity };
        while let Some(seeds) = self.next_batch() {
            let cases: Result<Vec<C>, String> = seeds.clone().map(C::generate).collect();
            let cases = cases.map_err(io::Error::other)?;
            let twins = C::run_twins(&cases, &worker.tools)?;
            for (at, (seed, case)) in seeds
                .zip(cases)
                .enumerate()
                .take_while(|_| !self.is_stopped())
            {
                self.tested.fetch_add(1, Relaxed);
                let twin = twins.as_ref().map(|twins| &twins[at]);
                self.test(&worker, seed, case, twin, &mut coverage)?;
            }
        }
        Ok(coverage)
    }

    fn test<C: Case>(
        &self,
        worker: &Worker<'_>,
        seed: u64,
        case: C,
        twin: Option<&Behaviour>,
        coverage: &mut Coverage,
    ) -> io::Result<()> {
        let subject = match case.subject() {
            Ok(subject) => subject,
            Err(reason) => {
                self.failed.fetch_add(1, Relaxed);
                return writeln!(io::stdout(), "seed {seed} fails before any pass: {reason}");
            }
        };
        if let Some(symptom) = twin.and_then(|it| subject.compare(it)) {
            return self.report(
                worker,
                seed,
                Failure {
                    case,
                    trial: Trial::Twin,
                    symptom,
                },
            );
        }
        for trial in C::trials(seed) {
            if let Some(symptom) = worker.check(seed, &subject, &trial, coverage)? {
                return self.report(
                    worker,
                    seed,
                    Failure {
                        case,
                        trial,
                        symptom,
                    },
                );
            }
        }
        Ok(())
    }

    fn report<C: Case>(
        &self,
        worker: &Worker<'_>,
        seed: u64,
        mut failure: Failure<C>,
    ) -> io::Result<()> {
        self.failed.fetch_add(1, Relaxed);
        let Naming {
            prefix, extension, ..
        } = C::NAMING;
        let path = self
            .arguments
            .failures
            .join(format!("{prefix}{seed}.{extension}"));
        let Failure { trial, symptom, .. } = &failure;
        writeln!(io::stdout(), "seed {seed} fails {trial}\n{symptom}")?;
        // Shrinking may take minutes, and be interrupted.
        failure.save(&path)?;
        if self.arguments.no_shrink {
            return Ok(());
        }
        failure.shrink(&|case, trial| {
            let subject = case.subject().ok()?;
            worker
                .check(seed, &subject, trial, &mut Coverage::default())
                .ok()?
        });
        failure.save(&path)?;
        let (path, source) = (path.display(), failure.case.source());
        let Failure { trial, symptom, .. } = failure;
        writeln!(
            io::stdout(),
            "seed {seed}, shrunk to {path}, fails {trial}\n{symptom}\n{source}"
        )
    }
}

impl Worker<'_> {
    /// Runs one trial where the watch for hangs sees it.
    fn check(
        &self,
        seed: u64,
        subject: &Subject<'_>,
        trial: &Trial,
        coverage: &mut Coverage,
    ) -> io::Result<Option<Symptom>> {
        let note = |it| *self.activity.lock().expect("no holder panics") = it;
        note(Some((seed, trial.clone(), Instant::now())));
        let symptom = subject.check(trial, &self.tools, coverage);
        note(None);
        symptom
    }
}
