//! Differential testing of sysyc on random programs. `docs/testing.md` is the manual.
//!
//! `generate` makes a program from a seed, as a tree of `syntax`, and `twin` writes it in C. `check`
//! runs it in several ways and compares them, `failure` makes a failure small, and `campaign` does
//! all that for a range of seeds. `tensors` makes the other kind of `case`: programs of tensor operations.

mod campaign;
mod case;
mod check;
mod failure;
mod generate;
mod syntax;
mod tensors;
mod twin;

use std::io::{self, Write};
use std::num::{NonZeroUsize, ParseIntError};
use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::case::Case;

/// Tests sysyc on random programs, against the IR interpreter and the host's C compiler.
#[derive(Parser)]
struct Arguments {
    /// One seed, or a range such as 0..1000, whose end is left out
    #[arg(value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// Test programs of tensor operations, whose twins are in plain loops
    #[arg(long)]
    tensors: bool,
    /// Print this part of each case, and test nothing
    #[arg(long, value_name = "PART")]
    show: Option<Part>,
    /// How many programs to test at once [default: one for each core]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// Go on after a failure
    #[arg(long)]
    keep_going: bool,
    /// Report a failure without shrinking it
    #[arg(long)]
    no_shrink: bool,
    /// Also show how often each pass did each thing that it counts
    #[arg(long)]
    counts: bool,
    /// Fail if some pass never changed anything
    #[arg(long)]
    require_every_pass: bool,
    /// Where failures are saved
    #[arg(long, value_name = "FOLDER", default_value = "target/fuzz")]
    failures: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Program,
    Input,
    Twin,
}

fn parse_seeds(text: &str) -> Result<Range<u64>, String> {
    let seed = |it: &str| {
        it.parse::<u32>()
            .map(u64::from)
            .map_err(|it: ParseIntError| it.to_string())
    };
    let seeds = match text.split_once("..") {
        Some((start, end)) => seed(start)?..seed(end)?,
        None => seed(text)?..seed(text)? + 1,
    };
    match seeds.is_empty() {
        true => Err("the range is empty".to_owned()),
        false => Ok(seeds),
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.tensors {
        true => run::<tensors::TensorProgram>(&arguments),
        false => run::<generate::FreeForm>(&arguments),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("sysyc-fuzz: {error}");
        ExitCode::from(2)
    })
}

fn run<C: Case>(arguments: &Arguments) -> io::Result<ExitCode> {
    let Some(part) = arguments.show else {
        return test::<C>(arguments);
    };
    for seed in arguments.seeds.clone() {
        let case = C::generate(seed).map_err(io::Error::other)?;
        let text = match part {
            Part::Program => case.source(),
            Part::Input => case.input().to_owned(),
            Part::Twin => case.twin(),
        };
        io::stdout().write_all(text.as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn test<C: Case>(arguments: &Arguments) -> io::Result<ExitCode> {
    show_each_panic_once();
    let summary = campaign::run::<C>(arguments)?;
    let (idle, mut out) = (summary.coverage.idle_passes(), io::stdout());
    // A run that stopped early says little about which passes are reached.
    if summary.failed == 0 || arguments.keep_going {
        match arguments.counts {
            true => write!(out, "{:#}", summary.coverage)?,
            false => write!(out, "{}", summary.coverage)?,
        }
        if !idle.is_empty() {
            writeln!(out, "never changed anything: {}", idle.join(", "))?;
        }
    }
    writeln!(
        out,
        "{} programs tested, {} failed",
        summary.tested, summary.failed
    )?;
    let passed = summary.failed == 0 && (idle.is_empty() || !arguments.require_every_pass);
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Shrinking repeats a panic hundreds of times.
fn show_each_panic_once() {
    let show = std::panic::take_hook();
    let seen = std::sync::Mutex::new(std::collections::HashSet::new());
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string);
        if seen.lock().is_ok_and(|mut seen| seen.insert(place)) {
            show(panic);
        }
    }));
}
