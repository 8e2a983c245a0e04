//! Tests a range of seeds on several threads, and reports each failure.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;

use crate::arguments::Arguments;
use crate::case::{Case, Naming};
use crate::check::{Behaviour, Coverage, Subject, Symptom, Tools, Trial};
use crate::failure::Failure;
use crate::workers::{Activity, Seeds, on_threads};

/// Seeds whose twins share one run of the C compiler.
const BATCH: u64 = 16;

pub(crate) struct Summary {
    pub(crate) tested: u64,
    pub(crate) failed: u64,
    pub(crate) coverage: Coverage,
}

struct Campaign<'a> {
    seeds: Seeds<'a>,
}

/// What one thread works with.
struct Worker<'a> {
    tools: Tools,
    activity: &'a Activity,
}

pub(crate) fn run<C: Case>(arguments: &Arguments) -> io::Result<Summary> {
    let campaign = Campaign {
        seeds: Seeds::new(arguments),
    };
    let mut coverage = Coverage::default();
    for part in on_threads(arguments, |activity| campaign.work::<C>(activity))? {
        coverage.merge(part);
    }
    Ok(Summary {
        tested: campaign.seeds.tested.into_inner(),
        failed: campaign.seeds.failed.into_inner(),
        coverage,
    })
}

impl Campaign<'_> {
    fn work<C: Case>(&self, activity: &Activity) -> io::Result<Coverage> {
        let (tools, mut coverage) = (Tools::new()?, Coverage::default());
        let worker = Worker { tools, activity };
        while let Some(seeds) = self.seeds.next_batch(BATCH) {
            let cases: Result<Vec<C>, String> = seeds.clone().map(C::generate).collect();
            let cases = cases.map_err(io::Error::other)?;
            let twins = C::run_twins(&cases, &worker.tools)?;
            for (at, (seed, case)) in seeds
                .zip(cases)
                .enumerate()
                .take_while(|_| !self.seeds.is_stopped())
            {
                self.seeds.tested.fetch_add(1, Relaxed);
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
                self.seeds.failed.fetch_add(1, Relaxed);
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
        self.seeds.failed.fetch_add(1, Relaxed);
        let Naming {
            prefix, extension, ..
        } = C::NAMING;
        let path = self
            .seeds
            .arguments
            .failures
            .join(format!("{prefix}{seed}.{extension}"));
        let Failure { trial, symptom, .. } = &failure;
        writeln!(io::stdout(), "seed {seed} fails {trial}\n{symptom}")?;
        // Shrinking may take minutes, and be interrupted.
        failure.save(&path)?;
        if self.seeds.arguments.no_shrink {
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
        let check = || subject.check(trial, &self.tools, coverage);
        self.activity
            .watch(format!("seed {seed} fails {trial}"), check)
    }
}
