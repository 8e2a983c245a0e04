//! Tests a range of seeds on several threads, and reports each failure.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::check::{Coverage, Subject, Tools, Trial};
use crate::generate::{Case, generate};
use crate::shrink::Failure;
use crate::{Arguments, tensors};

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

pub(crate) fn run(arguments: &Arguments) -> io::Result<Summary> {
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
            builder.spawn_scoped(scope, || campaign.work(activity))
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
        println!("seed {seed} fails {trial}\nthe compiler does not end");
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

    fn work(&self, activity: &Activity) -> io::Result<Coverage> {
        let (tools, mut coverage) = (Tools::new()?, Coverage::default());
        while let Some(seeds) = self.next_batch() {
            if self.arguments.tensors {
                for seed in seeds.take_while(|_| !self.is_stopped()) {
                    self.test_tensors(seed, &tools, &mut coverage, activity)?;
                }
                continue;
            }
            let cases = seeds.clone().map(generate);
            let cases = cases
                .collect::<Result<Vec<_>, _>>()
                .map_err(io::Error::other)?;
            let programs: Vec<_> = cases.iter().map(|case| &case.program).collect();
            tools.build_twins(&programs)?.map_err(io::Error::other)?;
            let twins =
                (cases.iter().enumerate()).map(|(at, case)| tools.run_twin(at, &case.input));
            let twins = twins.collect::<io::Result<Vec<_>>>()?;

            for ((seed, case), twin) in seeds.zip(&cases).zip(&twins) {
                if self.is_stopped() {
                    break;
                }
                self.tested.fetch_add(1, Relaxed);
                let subject = match Subject::new(&case.program, &case.input) {
                    Ok(subject) => subject,
                    Err(reason) => {
                        self.failed.fetch_add(1, Relaxed);
                        println!("seed {seed} fails before any pass: {reason}");
                        continue;
                    }
                };
                let mut found = subject.compare(twin).map(|symptom| (Trial::Twin, symptom));
                for trial in Trial::for_seed(seed) {
                    if found.is_none() {
                        let note = |it| *activity.lock().expect("no holder panics") = it;
                        note(Some((seed, trial.clone(), Instant::now())));
                        let symptom = subject.check(&trial, &tools, &mut coverage);
                        note(None);
                        found = symptom?.map(|symptom| (trial, symptom));
                    }
                }
                if let Some((trial, symptom)) = found {
                    let Case { program, input } = case.clone();
                    self.report(
                        seed,
                        Failure {
                            program,
                            input,
                            trial,
                            symptom,
                        },
                        &tools,
                    )?;
                }
            }
        }
        Ok(coverage)
    }

    fn test_tensors(
        &self,
        seed: u64,
        tools: &Tools,
        coverage: &mut Coverage,
        activity: &Activity,
    ) -> io::Result<()> {
        self.tested.fetch_add(1, Relaxed);
        let mut case = tensors::generate(seed);
        let note = |it: Option<&Trial>| {
            *activity.lock().expect("no holder panics") =
                it.map(|it| (seed, it.clone(), Instant::now()));
        };
        let mut check = |case: &tensors::Case| case.check(seed, tools, coverage, note);
        let Some(fault) = check(&case)? else {
            return Ok(());
        };
        self.failed.fetch_add(1, Relaxed);
        println!("seed {seed} fails {fault}");
        if !self.arguments.no_shrink {
            case.shrink(|case| Ok(check(case)?.is_some()))?;
            let path = self.arguments.failures.join(format!("{seed}.sy"));
            case.save(&path)?;
            println!("seed {seed} is shrunk to {}", path.display());
        }
        Ok(())
    }

    fn report(&self, seed: u64, mut failure: Failure, tools: &Tools) -> io::Result<()> {
        self.failed.fetch_add(1, Relaxed);
        println!("seed {seed} fails {}\n{}", failure.trial, failure.symptom);
        if self.arguments.no_shrink {
            return Ok(());
        }
        failure.shrink(tools);
        let path = self.arguments.failures.join(format!("{seed}.sy"));
        save(&failure, &path)?;
        let Failure {
            program,
            trial,
            symptom,
            ..
        } = failure;
        println!(
            "seed {seed}, shrunk to {}, fails {trial}\n{symptom}\n{program}",
            path.display()
        );
        Ok(())
    }
}

/// Writes the failure as a whole-program test: its source, its input and its right output.
fn save(failure: &Failure, path: &Path) -> io::Result<()> {
    let Failure {
        program,
        input,
        trial,
        ..
    } = failure;
    let subject = Subject::new(program, input).map_err(io::Error::other)?;
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, format!("// Fails {trial}\n{program}"))?;
    fs::write(path.with_extension("in"), input)?;
    fs::write(path.with_extension("out"), subject.expected_output())
}
