//! Tests of the Cool compiler and its collector, on random programs.
//!
//! `generate` makes a `tree` that is well typed, and `evaluate` says what that must print. Its text is compiled to an
//! executable, which runs on the simulator. Odd seeds run in the collector's stress mode.

mod evaluate;
mod generate;
#[cfg(test)]
mod tests;
mod tree;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use sysyc::{Emit, OptLevel, Options};
use sysyc_simulator::{Call, Fault, Host, Program, Simulator, Stream};

use self::evaluate::Outcome;
use crate::arguments::Arguments;
use crate::failure::save_file;
use crate::workers::{Seeds, on_threads};

/// Far more than any program takes that the evaluator has finished.
const MAX_STEPS: u64 = 20_000_000_000;
const MAX_BYTES: u64 = 512 << 20;

pub(crate) fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    if arguments.show.is_some() {
        arguments
            .seeds
            .clone()
            .try_for_each(|seed| io::stdout().write_all(case(seed).0.as_bytes()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let seeds = Seeds::new(arguments);
    on_threads(arguments, |activity| {
        while let Some(seed) = seeds.next_batch(1).map(|it| it.start) {
            let (text, expected) = case(seed);
            let verdict = activity.watch(format!("seed {seed} fails"), || {
                judge(seed, &text, &expected)
            });
            seeds.tested.fetch_add(1, Relaxed);
            if let Err(symptom) = verdict {
                seeds.failed.fetch_add(1, Relaxed);
                let path = arguments.failures.join(format!("program{seed}.cl"));
                save_file(&path, text.as_bytes())?;
                writeln!(
                    io::stdout(),
                    "seed {seed}, saved as {}, fails {symptom}",
                    path.display()
                )?;
            }
        }
        Ok(())
    })?;
    let (tested, failed) = (seeds.tested.into_inner(), seeds.failed.into_inner());
    writeln!(io::stdout(), "{tested} programs tested, {failed} failed")?;
    Ok(ExitCode::from(u8::from(failed > 0)))
}

/// The text of the first program of `seed` that ends soon, and what it gives.
fn case(seed: u64) -> (String, Outcome) {
    let mut rng = Rng::with_seed(seed);
    loop {
        let program = generate::generate(rng.fork());
        if let Some(outcome) = evaluate::evaluate(&program) {
            return (program.to_string(), outcome);
        }
    }
}

/// Every seed is built at `-O2`. Some are built at another level too, and some are verified after each pass.
fn judge(seed: u64, text: &str, expected: &Outcome) -> Result<(), String> {
    let other = [(OptLevel::O0, "-O0"), (OptLevel::O1, "-O1")]
        .get(seed as usize % 7)
        .copied();
    for (level, flag) in [(OptLevel::O2, "-O2")].into_iter().chain(other) {
        let mut options = Options::for_level(level);
        options.cool.stress = seed % 2 == 1;
        (options.verify_each, options.backend.verify) =
            (seed.is_multiple_of(5), seed.is_multiple_of(5));
        let stress = if options.cool.stress {
            " --gc=stress"
        } else {
            ""
        };
        check("program.cl", text, options, expected)
            .map_err(|it| format!("with {flag}{stress}\n{it}"))?;
    }
    Ok(())
}

fn compile(name: &str, text: &str, options: &Options) -> Result<Vec<u8>, String> {
    let compiled = sysyc::compile(name, text, options).map_err(|it| it.to_string())?;
    compiled
        .output
        .ok_or_else(|| compiled.diagnostics[0].message.clone())
}

fn check(name: &str, text: &str, mut options: Options, expected: &Outcome) -> Result<(), String> {
    options.emit = Emit::Exe;
    let program =
        Program::from_elf(&compile(name, text, &options)?).map_err(|it| it.to_string())?;
    let mut streams = Streams::default();
    let status = Simulator::new(&program)
        .max_steps(MAX_STEPS)
        .max_bytes(MAX_BYTES)
        .run(&mut streams)
        .map_err(|it| it.to_string())?
        .status;
    let [output, errors] = [&streams.output, &streams.errors].map(|it| String::from_utf8_lossy(it));
    let ends_well = match expected.failure {
        None => status == 0 && errors.is_empty(),
        Some(cause) => status == 1 && errors.contains(cause),
    };
    if !ends_well {
        return Err(format!(
            "expected the failure {:?}, found status {status} and {errors:?}",
            expected.failure
        ));
    }
    let line = output
        .lines()
        .zip(expected.output.lines())
        .take_while(|(a, b)| a == b)
        .count()
        + 1;
    (output == expected.output)
        .then_some(())
        .ok_or(format!("line {line} of the output differs"))
}

#[derive(Default)]
struct Streams {
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl Host for Streams {
    fn read(&mut self, _: &mut [u8]) -> Result<usize, Fault> {
        Ok(0)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Fault> {
        match stream {
            Stream::Output => self.output.extend(bytes),
            Stream::Error => self.errors.extend(bytes),
        }
        Ok(())
    }

    fn call(&mut self, name: &str, _: &mut Call<'_>) -> Result<(), Fault> {
        Err(Fault::Host(format!("`{name}` is not in the executable")))
    }
}
