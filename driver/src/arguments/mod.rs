//! What can be typed on the command line.

mod looking;
mod running;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, ColorChoice, CommandFactory, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use sysyc_backend_riscv::{Allocator, Core, Isa};

use self::looking::Looking;
pub(crate) use self::running::{Bench, Limits, Profile, ProfileView, Run, Running, Suite, Test};
use crate::console::{Console, MessageFormat, WarningPolicy};

const EXAMPLES: &str = "\
PASSES is a list such as `mem2reg,cse#2`, where `cse#2` is the second run of `cse`.

Examples:
  sysyc run sort.sy < sort.in                 compile and run, with nothing else installed
  sysyc test cases/                           run NAME.sy on NAME.in and compare with NAME.out
  sysyc bench cases/ --against gcc            count cycles, beside those of another compiler
  sysyc profile sort.sy < sort.in             where do the cycles go?
  sysyc -O2 -S sort.sy                        write sort.s
  sysyc -O2 --emit=exe sort.sy -o sort        link a RISC-V executable
  sysyc --passes=mem2reg --emit=ir sort.sy    run one pass and show the IR
  sysyc -O2 -S --print-changed sort.sy        what did each pass change?
  sysyc -O2 -S --remarks sort.sy              why was my loop left alone?
  sysyc -O2 --emit=html sort.sy -o sort.html  see every pass side by side
  sysyc bisect sort.sy --input sort.in        which pass broke my program?";

/// An optimising compiler from SysY to RISC-V
#[derive(Debug, Parser)]
#[command(name = "sysyc", version, after_help = EXAMPLES, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(disable_help_subcommand = true)]
#[command(override_usage = "sysyc [OPTIONS] FILE\n       sysyc COMMAND [OPTIONS] FILE|DIR...")]
pub(crate) struct Arguments {
    /// A SysY program, IR text if it ends in `.ir`, or `-` for SysY on standard input
    #[arg(required_unless_present_any = ["list_passes", "print_pipeline", "completions"])]
    pub(crate) file: Option<PathBuf>,

    /// Print a script that completes this command in a shell
    #[arg(long, value_name = "SHELL")]
    pub(crate) completions: Option<Shell>,

    #[command(flatten)]
    pub(crate) output: Output,
    #[command(flatten)]
    pub(crate) shared: Shared,
    #[command(flatten)]
    pub(crate) looking: Looking,

    #[command(subcommand)]
    command: Option<Command>,

    #[arg(skip)]
    pub(crate) task: Task,

    /// Whether the program was started under the name that the contest's judge uses.
    #[arg(skip)]
    pub(crate) is_run_by_judge: bool,

    /// The command line that these were read from.
    #[arg(skip)]
    words: Vec<OsString>,
}

/// What the user wants done, with the options that only this task has.
#[derive(Debug, Default)]
pub(crate) enum Task {
    #[default]
    Compile,
    Run(Run),
    Test(Test),
    Bench(Bench),
    Profile(Profile),
    Bisect(Bisect),
}

/// A subcommand as it is typed. [`Arguments::read`] moves its file and its shared options to where
/// those of a plain compilation are, and leaves the rest as a [`Task`].
#[derive(Debug, Subcommand)]
// clap names a group after each variant, so a struct of the same name needs `#[group(skip)]`.
enum Command {
    /// Compile a program and run it
    #[command(args_override_self = true)]
    Run {
        /// A SysY program, IR text if it ends in `.ir`, or a static RISC-V executable
        file: PathBuf,
        #[command(flatten)]
        run: Run,
        #[command(flatten)]
        shared: Shared,
    },
    /// Run cases and compare their output with what is expected
    #[command(args_override_self = true)]
    Test {
        #[command(flatten)]
        test: Test,
        #[command(flatten)]
        shared: Shared,
    },
    /// Time cases, and compare with other compilers or with saved results
    #[command(args_override_self = true)]
    Bench {
        #[command(flatten)]
        bench: Bench,
        #[command(flatten)]
        shared: Shared,
    },
    /// Show where a program's cycles go
    #[command(args_override_self = true)]
    Profile {
        /// A SysY program, or IR text if it ends in `.ir`
        file: PathBuf,
        #[command(flatten)]
        profile: Profile,
        #[command(flatten)]
        shared: Shared,
    },
    /// Name the pass that changes what a program does
    #[command(args_override_self = true)]
    Bisect {
        /// A SysY program, IR text if it ends in `.ir`, or `-` for SysY on standard input
        file: PathBuf,
        #[command(flatten)]
        bisect: Bisect,
        #[command(flatten)]
        shared: Shared,
    },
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

/// The options that decide which code is made, and so matter to every command.
#[derive(Debug, Args)]
pub(crate) struct Shared {
    #[command(flatten)]
    pub(crate) optimisation: Optimisation,
    #[command(flatten)]
    pub(crate) linking: Linking,
    #[command(flatten)]
    pub(crate) messages: Messages,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// What to produce [default: asm]
    #[arg(long, value_name = "KIND")]
    pub(crate) emit: Option<Emit>,

    /// Write assembly to NAME.s, unless -o is given
    #[arg(short = 'S', conflicts_with = "emit")]
    pub(crate) assembly_file: bool,

    /// Write an object to NAME.o, unless -o is given
    #[arg(short = 'c', conflicts_with_all = ["emit", "assembly_file"])]
    pub(crate) object_file: bool,

    /// Write to FILE, not to standard output
    #[arg(short = 'o', value_name = "FILE")]
    pub(crate) path: Option<PathBuf>,

    /// Add a table of source lines, for a debugger
    #[arg(short = 'g')]
    pub(crate) debug: bool,

    /// Quote source lines in the assembly's comments
    #[arg(long)]
    pub(crate) verbose_asm: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Linking")]
pub(crate) struct Linking {
    /// Link this runtime (.c, .o or .a), not the built-in one
    #[arg(long, value_name = "FILE")]
    pub(crate) runtime: Option<PathBuf>,

    /// The C compiler that assembles and links [default: the RISC-V gcc on PATH]
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) linker: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Optimisation")]
pub(crate) struct Optimisation {
    /// 0: no pass; 1: the cheap passes; 2 and 3: every pass [default: 0; for a COMMAND, 2]
    #[arg(short = 'O', value_name = "LEVEL")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=3))]
    pub(crate) level: Option<u8>,

    /// Run these passes, not those of the level
    #[arg(long, value_name = "A,B,C")]
    pub(crate) passes: Option<String>,

    /// Leave these passes out
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    pub(crate) disable_pass: Vec<String>,

    /// The register allocator, `linear` or `coloring` [default: `coloring` from -O2]
    #[arg(long, value_name = "NAME")]
    pub(crate) regalloc: Option<Allocator>,

    /// The instruction set, such as rv64gc_zba_zbb; also -march= [default: rv64gc]
    #[arg(long, value_name = "ISA")]
    pub(crate) march: Option<Isa>,

    /// The core to tune for, `boom` or `u74`; also -mtune= [default: boom]
    #[arg(long, value_name = "CORE")]
    pub(crate) mtune: Option<Core>,

    /// Optimise by what `profile --save` saved; in a folder, NAME.profile is for NAME.sy
    #[arg(long, value_name = "PATH")]
    pub(crate) profile_use: Option<PathBuf>,

    /// Check the code after every pass
    #[arg(long)]
    pub(crate) verify_each: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Diagnostics")]
pub(crate) struct Messages {
    /// Show no warnings
    #[arg(short = 'w')]
    no_warnings: bool,

    /// -Werror makes warnings errors; -Wall is the default
    #[arg(short = 'W', value_name = "WHAT", hide_possible_values = true)]
    warning_flags: Vec<WarningFlag>,

    /// Refuse what the SysY2022 specification does not allow
    #[arg(long)]
    pub(crate) pedantic: bool,

    /// When to colour messages and diffs
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,

    /// How to write errors, warnings and remarks
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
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
    /// LLVM IR, after the passes
    Llvm,
    /// Control flow graphs for Graphviz, after the passes
    Dot,
    /// Machine IR, after the back end's passes
    Mir,
    /// RV64GC assembly
    Asm,
    /// An ELF object, made with no assembler
    Obj,
    /// A statically linked executable
    Exe,
    /// A page that shows the source, each pass and the assembly side by side
    Html,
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
        let mut is_value = false;
        for word in words.iter_mut().take_while(|word| *word != "--") {
            if !std::mem::replace(&mut is_value, word == "--against")
                && let Some(text) = word.to_str()
                && ["-march=", "-mtune=", "-pedantic"]
                    .iter()
                    .any(|option| text.starts_with(option))
            {
                *word = format!("-{text}").into();
            }
        }
        let mut arguments = Self::try_parse_from(&words)?;
        arguments.is_run_by_judge = program_name(words.first()) == "compiler";
        if let Some(command) = arguments.command.take() {
            (arguments.task, arguments.file, arguments.shared) = match command {
                Command::Run { file, run, shared } => (Task::Run(run), Some(file), shared),
                Command::Test { test, shared } => (Task::Test(test), None, shared),
                Command::Bench { bench, shared } => (Task::Bench(bench), None, shared),
                Command::Profile {
                    file,
                    profile,
                    shared,
                } => {
                    arguments.output.path.clone_from(&profile.path);
                    arguments.output.emit =
                        (profile.emit == ProfileView::Html).then_some(Emit::Html);
                    (Task::Profile(profile), Some(file), shared)
                }
                Command::Bisect {
                    file,
                    bisect,
                    shared,
                } => (Task::Bisect(bisect), Some(file), shared),
            };
        }
        arguments.words = words;
        Ok(arguments)
    }

    /// The same command line with more options, which override those that it has.
    pub(crate) fn followed_by(&self, options: &[String]) -> Result<Self, clap::Error> {
        let end = self.words.iter().position(|word| word == "--");
        let (before, after) = self.words.split_at(end.unwrap_or(self.words.len()));
        let options = options.iter().map(OsString::from);
        Self::read(
            before
                .iter()
                .cloned()
                .chain(options)
                .chain(after.iter().cloned()),
        )
    }

    /// An error about the command line that clap could not see.
    pub(crate) fn error(message: impl std::fmt::Display) -> clap::Error {
        Self::command().error(clap::error::ErrorKind::InvalidValue, message)
    }

    pub(crate) fn console(&self) -> Console {
        let messages = &self.shared.messages;
        let warnings = if messages.no_warnings {
            WarningPolicy::Hide
        } else if messages.warning_flags.contains(&WarningFlag::Error) {
            WarningPolicy::Refuse
        } else {
            WarningPolicy::Show
        };
        Console {
            color: messages.color,
            warnings,
            format: messages.message_format,
            kept: None,
        }
    }
}

/// The name that the program was started under, given the first word of its command line.
pub(crate) fn program_name(word: Option<&OsString>) -> String {
    let name = word.and_then(|word| Path::new(word).file_stem());
    name.map_or("sysyc".into(), |name| name.to_string_lossy().into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(not(debug_assertions), ignore = "clap's checks need debug assertions")]
    fn the_options_of_every_subcommand_are_well_defined() {
        Arguments::command().debug_assert();
    }
}
