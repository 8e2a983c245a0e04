//! Tests of the C compiler: `signatures`, `nests`, `lanes`, `pieces` and `csmith` against gcc, and `mutants` by itself.
//!
//! Each is a [`Mode`], which gives a file for some seeds and judges it. Seeds that share a file are
//! tried again one by one if it fails, so a saved failure is of one seed.

mod csmith;
mod lanes;
mod mutants;
mod nests;
mod pieces;
mod signatures;
mod types;
mod workshop;

use std::io::{self, Write};
use std::ops::Range;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use self::workshop::COMPILER_NAME;
use self::workshop::{Verdict, Workshop};
use crate::arguments::{Arguments, CMode};
use crate::failure::save_file;
use crate::workers::{Activity, Seeds, on_threads};

struct Mode<'a> {
    /// What is counted, and what comes before the seed in the name of a saved failure.
    noun: &'static str,
    /// How many seeds share a file.
    batch: u64,
    generate: &'a Generator<'a>,
    judge: &'a Judge<'a>,
}

type Generator<'a> = dyn Fn(Range<u64>, &Workshop) -> io::Result<Vec<u8>> + Sync + 'a;
type Judge<'a> = dyn Fn(&[u8], &Workshop) -> io::Result<Verdict> + Sync + 'a;

pub(crate) fn run(kind: CMode, arguments: &Arguments) -> io::Result<ExitCode> {
    match kind {
        CMode::Signatures => campaign(
            arguments,
            &Mode {
                noun: "signature",
                batch: signatures::BATCH,
                generate: &|seeds, _| Ok(signatures::program(seeds).into_bytes()),
                judge: &signatures::judge,
            },
        ),
        CMode::Nests => campaign(
            arguments,
            &Mode {
                noun: "nest",
                batch: nests::BATCH,
                generate: &|seeds, _| Ok(nests::program(seeds).into_bytes()),
                judge: &nests::judge,
            },
        ),
        CMode::Lanes => campaign(
            arguments,
            &Mode {
                noun: "loop",
                batch: lanes::BATCH,
                generate: &|seeds, _| Ok(lanes::program(seeds).into_bytes()),
                judge: &nests::judge,
            },
        ),
        CMode::Pieces => campaign(
            arguments,
            &Mode {
                noun: "function",
                batch: pieces::BATCH,
                generate: &|seeds, _| Ok(pieces::program(seeds).into_bytes()),
                judge: &nests::judge,
            },
        ),
        CMode::Csmith => campaign(
            arguments,
            &Mode {
                noun: "program",
                batch: 1,
                generate: &|seeds, workshop| csmith::program(seeds.start, workshop),
                judge: &csmith::judge,
            },
        ),
        CMode::Mutants => {
            let corpus = mutants::corpus(&arguments.corpus)?;
            campaign(
                arguments,
                &Mode {
                    noun: "mutant",
                    batch: 1,
                    generate: &|seeds, _| Ok(mutants::program(seeds.start, &corpus)),
                    judge: &|text, _| Ok(mutants::judge(text, &arguments.headers)),
                },
            )
        }
    }
}

fn campaign(arguments: &Arguments, mode: &Mode) -> io::Result<ExitCode> {
    if arguments.show.is_some() {
        let text = (mode.generate)(arguments.seeds.clone(), &Workshop::new(arguments)?)?;
        return io::stdout().write_all(&text).map(|()| ExitCode::SUCCESS);
    }
    let campaign = Campaign {
        mode,
        seeds: Seeds::new(arguments),
        skipped: 0.into(),
        refused: 0.into(),
    };
    on_threads(arguments, |activity| {
        let workshop = Workshop::new(arguments)?;
        while let Some(seeds) = campaign.seeds.next_batch(mode.batch) {
            campaign.test(seeds, &workshop, activity)?;
        }
        Ok(())
    })?;
    let Seeds { tested, failed, .. } = campaign.seeds;
    let (tested, failed) = (tested.into_inner(), failed.into_inner());
    let remarks = [
        (campaign.refused.into_inner(), "were refused with an error"),
        (
            campaign.skipped.into_inner(),
            "more were left out, as gcc's build is too slow",
        ),
    ];
    let remarks = remarks.iter().filter(|it| it.0 > 0);
    let remarks: String = remarks
        .map(|(count, what)| format!("; {count} {what}"))
        .collect();
    writeln!(
        io::stdout(),
        "{tested} {}s tested, {failed} failed{remarks}",
        mode.noun
    )?;
    Ok(ExitCode::from(u8::from(failed > 0 || tested == 0)))
}

struct Campaign<'a> {
    mode: &'a Mode<'a>,
    seeds: Seeds<'a>,
    skipped: AtomicU64,
    refused: AtomicU64,
}

impl Campaign<'_> {
    /// Tells whether they pass.
    fn test(
        &self,
        seeds: Range<u64>,
        workshop: &Workshop,
        activity: &Activity,
    ) -> io::Result<bool> {
        let (first, count) = (seeds.start, seeds.end - seeds.start);
        let text = (self.mode.generate)(seeds.clone(), workshop)?;
        let verdict = activity.watch(format!("seed {first} fails"), || {
            (self.mode.judge)(&text, workshop)
        })?;
        let symptom = match verdict {
            Verdict::Fail(symptom) => symptom,
            Verdict::Unfair => {
                self.skipped.fetch_add(count, Relaxed);
                return Ok(true);
            }
            Verdict::Pass | Verdict::Refused => {
                self.refused
                    .fetch_add(u64::from(verdict == Verdict::Refused), Relaxed);
                self.seeds.tested.fetch_add(count, Relaxed);
                return Ok(true);
            }
        };
        if count == 1 {
            self.seeds.tested.fetch_add(1, Relaxed);
        } else {
            let mut pass_alone = true;
            for seed in seeds.take_while(|_| !self.seeds.is_stopped()) {
                pass_alone &= self.test(seed..seed + 1, workshop, activity)?;
            }
            if !pass_alone {
                return Ok(false);
            }
        }
        self.seeds.failed.fetch_add(1, Relaxed);
        let path = (self.seeds.arguments.failures).join(format!("{}{first}.c", self.mode.noun));
        save_file(&path, &text)?;
        writeln!(
            io::stdout(),
            "seed {first}, saved as {}, fails {symptom}",
            path.display()
        )?;
        Ok(false)
    }
}
