//! What can be typed on the command line.

use std::num::{NonZeroUsize, ParseIntError};
use std::ops::Range;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

/// Tests sysyc on random programs, against the IR interpreter and the host's C compiler.
#[derive(Parser)]
pub(crate) struct Arguments {
    /// One seed, or a range such as 0..1000, whose end is left out
    #[arg(value_parser = parse_seeds)]
    pub(crate) seeds: Range<u64>,
    /// Test programs of tensor operations, whose twins are in plain loops
    #[arg(long)]
    pub(crate) tensors: bool,
    /// Test programs in IR, each of which is linked with an outside module
    #[arg(long, conflicts_with = "tensors")]
    pub(crate) ir: bool,
    /// Test programs in Cool, against an evaluator of their trees
    #[arg(long, conflicts_with_all = ["tensors", "ir", "c"])]
    pub(crate) cool: bool,

    /// Print this part of each case, and test nothing
    #[arg(long, value_name = "PART")]
    pub(crate) show: Option<Part>,
    /// How many programs to test at once [default: one for each core]
    #[arg(short, long)]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Go on after a failure
    #[arg(long)]
    pub(crate) keep_going: bool,
    /// Report a failure without shrinking it
    #[arg(long)]
    pub(crate) no_shrink: bool,
    /// Also show how often each pass did each thing that it counts
    #[arg(long)]
    pub(crate) counts: bool,
    /// Fail if some pass never changed anything
    #[arg(long)]
    pub(crate) require_every_pass: bool,
    /// Where failures are saved
    #[arg(long, value_name = "FOLDER", default_value = "target/fuzz")]
    pub(crate) failures: PathBuf,
    /// Test the C compiler
    #[arg(long, value_name = "MODE", conflicts_with_all = ["tensors", "ir"], help_heading = "C")]
    pub(crate) c: Option<CMode>,
    /// Build with these flags; each use is one more build
    #[arg(long, allow_hyphen_values = true, default_values = ["-O0", "-O2 --verify-each"], help_heading = "C")]
    pub(crate) flags: Vec<String>,
    /// Build with this sysyc, such as an optimised one [default: the one in this program]
    #[arg(long, value_name = "PROGRAM", help_heading = "C")]
    pub(crate) compiler: Option<PathBuf>,
    /// Mutate the C files in this folder [default: the project's]
    #[arg(long, value_name = "FOLDER", help_heading = "C")]
    pub(crate) corpus: Vec<PathBuf>,
    /// Where mutants find the C library's headers
    #[arg(
        long,
        value_name = "FOLDER",
        default_value = "/usr/riscv64-linux-gnu/include",
        help_heading = "C"
    )]
    pub(crate) headers: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum CMode {
    /// Random signatures, called both ways between our code and gcc's
    Signatures,
    /// Random loop nests over pointers, against gcc
    Nests,
    /// Random loops over arrays of every element type, against gcc
    Lanes,
    /// Random functions on bytes, bits and subscripts that wrap, against gcc
    Pieces,
    /// Csmith's programs, against gcc
    Csmith,
    /// Mutated files, which must give no panic and no hang
    Mutants,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Part {
    Program,
    Outside,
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
