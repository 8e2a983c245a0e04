//! The command line: what can be typed, and what it means.
//!
//! This file has the commands and reads them. Their options are in `compiling`, `looking` and
//! `running`. `settings` turns them into those of a compilation, after `files` has made sure that no
//! file would be lost.

pub(crate) mod catalogue;
mod compiling;
mod files;
mod gcc;
mod looking;
mod runner;
mod running;
mod settings;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use sysyc_middle::nearest_name;

use self::compiling::{Output, OutputKind, Shared};
pub(crate) use self::files::{Files, is_same_file, profile_of};
use self::looking::Looking;
pub(crate) use self::runner::{EXECUTABLE, Runner};
pub(crate) use self::running::{
    Bench, Bisect, Limits, Profile, ProfileView, Run, Running, Suite, Test,
};
pub(crate) use self::settings::Settings;
use crate::compilation::FrontEnd;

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

    /// Words after the file, which are a mistake that clap would take for a command.
    #[arg(hide = true)]
    surplus: Vec<PathBuf>,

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

    /// The command line that these were read from, as it was typed.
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
// Only the options of the one that is typed are built. A doc comment on a struct of options would
// then replace the summary of its command, so those structs have plain comments.
#[command(defer = true)]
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

impl Arguments {
    /// Parses a command line, the program's name included.
    pub(crate) fn read(words: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let words: Vec<OsString> = words.collect();
        let mut arguments = Self::try_parse_from(gcc::respell(&words)).map_err(|error| {
            gcc::name_as_typed(error, &words, |it| Self::try_parse_from(it).err())
        })?;
        arguments.refuse_surplus()?;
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
                        (profile.emit == ProfileView::Html).then_some(OutputKind::Html);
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

    fn refuse_surplus(&self) -> Result<(), clap::Error> {
        let (Some(file), Some(surplus)) = (&self.file, self.surplus.first()) else {
            return Ok(());
        };
        let (command, word) = (Self::command(), file.to_string_lossy());
        let mut names = command.get_subcommands().map(clap::Command::get_name);
        let name = surplus.display();
        let advice = match nearest_name(
            &word,
            command.get_subcommands().map(clap::Command::get_name),
        ) {
            _ if names.any(|it| it == word) => {
                format!("the command `{word}` must come before every option")
            }
            Some(nearest) if !file.exists() => format!("did you mean the command `{nearest}`?"),
            _ if surplus.extension().and_then(FrontEnd::claiming).is_some() => {
                "one run compiles one file".to_owned()
            }
            _ => format!("to write the output there, use `-o {name}`"),
        };
        Err(Self::error(format!(
            "unexpected argument '{name}' after '{word}'; {advice}"
        )))
    }

    /// `flag` in the spelling of gcc's that the user chose.
    pub(crate) fn as_typed<'a>(&'a self, flag: &'a str) -> &'a str {
        gcc::as_typed(&self.words, flag)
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

    #[test]
    fn a_subcommand_keeps_its_summary_once_its_options_are_built() {
        let summaries = |command: &clap::Command| -> Vec<_> {
            let subcommands = command.get_subcommands();
            subcommands.map(|it| it.get_about().cloned()).collect()
        };
        let mut command = Arguments::command();
        let before = summaries(&command);
        command.build();
        assert_eq!(summaries(&command), before);
    }
}
