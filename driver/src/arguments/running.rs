//! The options of the commands that run programs.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use sysyc_backend_riscv::{Core, Threads};

use super::runner::Runner;

// Where a program runs, and how much it may use.
#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct Running {
    /// `sim`, `interp`, `qemu`, `native`, or a command in which `{exe}` stands for the executable
    #[arg(long, default_value = "sim")]
    pub(crate) runner: Runner,

    #[command(flatten)]
    pub(crate) limits: Limits,
}

#[derive(Clone, Copy, Debug, Default, Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct Limits {
    /// Stop a program after this time [default: 60 for test, 600 for bench, else none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) timeout: Option<Duration>,

    /// Stop a program after this many instructions (sim and interp)
    #[arg(long, value_name = "N")]
    pub(crate) max_steps: Option<u64>,

    /// Give a program this much memory, such as 256M (sim and interp) [default: 4G]
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    pub(crate) max_memory: Option<u64>,

    /// Let a program have this many threads, each on a core (sim) [default: those of --threads, or 4]
    #[arg(long, value_name = "N")]
    pub(crate) cores: Option<Threads>,
}

#[derive(Debug, Args)]
#[group(skip)]
pub(crate) struct Run {
    /// Stop at the first bad subscript, uninitialised read, division by zero or race
    #[arg(long, conflicts_with = "runner")]
    pub(crate) check: bool,

    /// Let the program read and write under this folder (sim) [default: no file opens]
    #[arg(long = "dir", value_name = "FOLDER", conflicts_with = "check")]
    #[arg(value_parser = PathBufValueParser::new().try_map(folder))]
    pub(crate) folders: Vec<PathBuf>,

    /// Add to the profile FILE the counts of an executable from `cc --profile-generate` (sim)
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    pub(crate) record: Option<PathBuf>,

    /// Time the run on the model of `boom`, `u74` or `x60`, and write the counts to standard error (sim)
    #[arg(long, conflicts_with_all = ["check", "record"])]
    pub(crate) core: Option<Core>,

    #[command(flatten)]
    pub(crate) running: Running,
}

// Which cases to run.
#[derive(Debug, Args)]
pub(crate) struct Suite {
    /// Folders to search for cases, or single cases: NAME.sy, NAME.out and an optional NAME.in
    #[arg(value_name = "DIR", required = true)]
    pub(crate) places: Vec<PathBuf>,

    /// Run only the cases whose names hold this text
    #[arg(long, value_name = "TEXT")]
    pub(crate) only: Option<String>,

    /// Run this many cases at once [default: one for each processor; 1 when timing by the clock]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
}

impl Suite {
    /// Whether `--only` lets the case of this name run.
    pub(crate) fn selects(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|it| name.contains(it))
    }
}

#[derive(Debug, Args)]
#[group(skip)]
pub(crate) struct Test {
    #[command(flatten)]
    pub(crate) suite: Suite,

    /// Test `gcc`, `clang` or any compiler's command line, not sysyc
    #[arg(long, value_name = "COMMAND", value_parser = compiler)]
    pub(crate) compiler: Option<String>,

    /// Write NAME.out for each case that has no expected result, from what it does
    #[arg(long)]
    pub(crate) bless: bool,

    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub(crate) junit: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) running: Running,
}

#[derive(Debug, Args)]
#[group(skip)]
pub(crate) struct Bench {
    #[command(flatten)]
    pub(crate) suite: Suite,

    /// Compare with `gcc`, `clang`, more flags of ours, or any compiler's command line
    #[arg(long, value_name = "RIVAL", allow_hyphen_values = true, value_parser = compiler)]
    pub(crate) against: Vec<String>,

    /// Show what each pass is worth, by leaving it out
    #[arg(long)]
    pub(crate) ablate: bool,

    /// The core to model, `boom`, `u74` or `x60` [default: that of -mtune]
    #[arg(long)]
    pub(crate) core: Option<Core>,

    /// Link with the C library, and count from the first constructor to the last destructor
    #[arg(long)]
    pub(crate) with_startup: bool,

    /// Take the median of this many runs, on a runner other than `sim`
    #[arg(long, value_name = "N", default_value = "3")]
    pub(crate) repeats: NonZeroUsize,

    /// Save the results as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,

    /// Compare with results that were saved
    #[arg(long, value_name = "FILE")]
    pub(crate) baseline: Option<PathBuf>,

    /// Exit with status 4 if a case is more than this many percent slower than the baseline
    #[arg(long, value_name = "PCT", requires = "baseline", value_parser = percent)]
    pub(crate) fail_on_regression: Option<f64>,

    /// Write a page with a sortable table and a chart
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) running: Running,
}

#[derive(Debug, Args)]
#[group(skip)]
pub(crate) struct Profile {
    /// The program's standard input [default: that of sysyc]
    #[arg(long, value_name = "FILE")]
    pub(crate) input: Option<PathBuf>,

    /// The core to model, `boom`, `u74` or `x60` [default: that of -mtune]
    #[arg(long)]
    pub(crate) core: Option<Core>,

    /// Show this many rows of each table
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub(crate) top: usize,

    /// What to produce
    #[arg(long, value_name = "KIND", default_value = "text")]
    pub(crate) emit: ProfileView,

    /// Write to FILE, not to standard output
    #[arg(short = 'o', value_name = "FILE")]
    pub(crate) path: Option<PathBuf>,

    /// Save how each branch went, for --profile-use
    #[arg(long, value_name = "FILE")]
    pub(crate) save: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) limits: Limits,
}

#[derive(Debug, Args)]
#[group(skip)]
pub(crate) struct Bisect {
    /// The program's standard input [default: none]
    #[arg(long, value_name = "FILE")]
    pub(crate) input: Option<PathBuf>,

    /// Give up if the unoptimised program runs more instructions than this
    #[arg(long, value_name = "N", default_value_t = 1_000_000_000)]
    pub(crate) max_steps: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum ProfileView {
    /// Tables of functions, loops and lines
    Text,
    /// The page of every pass, with heat on the source lines
    Html,
}

fn compiler(text: &str) -> Result<String, &'static str> {
    match shlex::split(text) {
        Some(words) if words.is_empty() => Err("expected a command, or flags of sysyc"),
        _ => Ok(text.to_owned()),
    }
}

fn folder(path: PathBuf) -> std::io::Result<PathBuf> {
    path.read_dir().map(|_| path)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&it: &f64| it > 0.0);
    let duration = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.ok_or("expected a number of seconds above 0")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|&it| it >= 0.0)
        .ok_or("expected a percentage, such as 2.5")
}

fn bytes(text: &str) -> Result<u64, &'static str> {
    let units = [
        (['K', 'k'], 1 << 10),
        (['M', 'm'], 1 << 20),
        (['G', 'g'], 1 << 30),
    ];
    let scaled = units
        .iter()
        .find_map(|&(letter, unit)| Some((text.strip_suffix(letter)?, unit)));
    let (digits, unit) = scaled.unwrap_or((text, 1));
    let bytes = digits.parse().ok().and_then(|it: u64| it.checked_mul(unit));
    bytes.ok_or("expected a number of bytes, which `K`, `M` or `G` may follow")
}
