//! What can be typed on the command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{ColorChoice, CommandFactory, Parser, ValueEnum};
use sysyc_backend_riscv::{Allocator, Core, Isa};

use crate::console::WarningPolicy;

const EXAMPLES: &str = "\
Examples:
  sysyc -O2 -S sort.sy                     write sort.s
  sysyc -O2 --emit=exe sort.sy -o sort     link a RISC-V executable
  sysyc --passes=mem2reg --emit=ir sort.sy run one pass and show the IR";

/// An optimising compiler from SysY to RISC-V
#[derive(Debug, Parser)]
#[command(name = "sysyc", version, after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Arguments {
    /// A SysY program, IR text if it ends in `.ir`, or `-` for SysY on standard input
    #[arg(required_unless_present = "list_passes")]
    pub(crate) file: Option<PathBuf>,

    /// What to produce [default: asm]
    #[arg(long, value_name = "KIND", help_heading = "Output")]
    pub(crate) emit: Option<Emit>,

    /// Write assembly to NAME.s, unless -o is given
    #[arg(short = 'S', conflicts_with = "emit", help_heading = "Output")]
    pub(crate) assembly_file: bool,

    /// Write to FILE, not to standard output
    #[arg(short, value_name = "FILE", help_heading = "Output")]
    pub(crate) output: Option<PathBuf>,

    /// For --emit=exe: link this runtime (.c, .o or .a), not the built-in one
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub(crate) runtime: Option<PathBuf>,

    /// For --emit=exe: the C compiler that assembles and links [default: the RISC-V gcc on PATH]
    #[arg(long, value_name = "PROGRAM", help_heading = "Output")]
    pub(crate) linker: Option<PathBuf>,

    /// 0: no pass; 1: the cheap passes; 2 and 3: every pass
    #[arg(
        short = 'O',
        value_name = "LEVEL",
        default_value_t = 0,
        help_heading = "Optimisation"
    )]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=3))]
    pub(crate) level: u8,

    /// Run these passes, not those of the level
    #[arg(long, value_name = "A,B,C", help_heading = "Optimisation")]
    pub(crate) passes: Option<String>,

    /// The register allocator, `linear` or `coloring` [default: `coloring` from -O2]
    #[arg(long, value_name = "NAME", help_heading = "Optimisation")]
    pub(crate) regalloc: Option<Allocator>,

    /// The instruction set, such as rv64gc_zba_zbb; also -march= [default: rv64gc]
    #[arg(long, value_name = "ISA", help_heading = "Optimisation")]
    pub(crate) march: Option<Isa>,

    /// The core to tune for, `boom` or `u74`; also -mtune= [default: boom]
    #[arg(long, value_name = "CORE", help_heading = "Optimisation")]
    pub(crate) mtune: Option<Core>,

    /// Show no warnings
    #[arg(short = 'w', help_heading = "Diagnostics")]
    no_warnings: bool,

    /// -Werror makes warnings errors; -Wall is the default
    #[arg(
        short = 'W',
        value_name = "WHAT",
        hide_possible_values = true,
        help_heading = "Diagnostics"
    )]
    warning_flags: Vec<WarningFlag>,

    /// Refuse what the SysY2022 specification does not allow
    #[arg(long, help_heading = "Diagnostics")]
    pub(crate) pedantic: bool,

    /// When to colour messages
    #[arg(
        long,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Diagnostics"
    )]
    pub(crate) color: ColorChoice,

    /// List every pass
    #[arg(long, help_heading = "Looking at passes")]
    pub(crate) list_passes: bool,

    /// Dump the code to standard error before each run of these passes
    #[arg(
        long,
        value_name = "PASSES",
        value_delimiter = ',',
        help_heading = "Looking at passes"
    )]
    pub(crate) print_before: Vec<String>,

    /// Dump the code to standard error after each run of these passes
    #[arg(
        long,
        value_name = "PASSES",
        value_delimiter = ',',
        help_heading = "Looking at passes"
    )]
    pub(crate) print_after: Vec<String>,

    /// Dump the code after every pass
    #[arg(long, help_heading = "Looking at passes")]
    pub(crate) print_after_all: bool,

    /// Check the code after every pass
    #[arg(long, help_heading = "Looking at passes")]
    pub(crate) verify_each: bool,

    /// Whether the program was started under the name that the contest's judge uses.
    #[arg(skip)]
    pub(crate) is_run_by_judge: bool,
}

/// What to produce, in the order of the phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Emit {
    /// The tokens, one to a line
    Tokens,
    /// The syntax tree
    Ast,
    /// IR text, after the passes
    Ir,
    /// Machine IR, after the back end's passes
    Mir,
    /// RV64GC assembly
    Asm,
    /// A statically linked executable
    Exe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum WarningFlag {
    Error,
    All,
}

impl Arguments {
    /// Parses a command line, the program's name included.
    pub(crate) fn read(words: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut words: Vec<OsString> = words.collect();
        // gcc writes these long options with one dash, which clap cannot.
        for word in words.iter_mut().take_while(|word| *word != "--") {
            if let Some(text) = word.to_str()
                && ["-march=", "-mtune=", "-pedantic"]
                    .iter()
                    .any(|option| text.starts_with(option))
            {
                *word = format!("-{text}").into();
            }
        }
        let name = words
            .first()
            .and_then(|program| Path::new(program).file_stem());
        let is_run_by_judge = name.is_some_and(|name| name == "compiler");
        Ok(Self {
            is_run_by_judge,
            ..Self::try_parse_from(words)?
        })
    }

    /// An error about the command line that clap could not see.
    pub(crate) fn error(message: impl std::fmt::Display) -> clap::Error {
        Self::command().error(clap::error::ErrorKind::InvalidValue, message)
    }

    pub(crate) fn warning_policy(&self) -> WarningPolicy {
        if self.no_warnings {
            WarningPolicy::Hide
        } else if self.warning_flags.contains(&WarningFlag::Error) {
            WarningPolicy::Refuse
        } else {
            WarningPolicy::Show
        }
    }
}
