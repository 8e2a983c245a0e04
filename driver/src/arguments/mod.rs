//! The command line: what can be typed, and what it means.
//!
//! This file has the commands, and `read` reads them. Their options are in `compiling`, `looking` and
//! `running`. `settings` turns them into those of a compilation, after `files` has made sure that no
//! file would be lost. For C, `c` first takes out the words that are gcc's.
//! For a course, `grader` first respells those of its grader.

mod c;
pub(crate) mod catalogue;
mod compiling;
mod explain;
mod files;
mod gcc;
mod grader;
mod looking;
mod read;
mod runner;
mod running;
mod settings;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use sysyc_frontend::Code;

pub(crate) use self::c::{
    Cc, CcInput, Flags, InputKind, Question, RuleRequest, RuleTarget, Stage, TRIPLES,
};
use self::compiling::{Output, Shared};
pub(crate) use self::explain::explanation;
pub(crate) use self::files::{Files, is_same_file, profile_of};
use self::looking::Looking;
pub(crate) use self::runner::{EXECUTABLE, Runner};
pub(crate) use self::running::{
    Bench, Bisect, Limits, Profile, ProfileView, Run, Running, Suite, Test,
};
pub(crate) use self::settings::Settings;

const EXAMPLES: &str = "\
PASSES is a list such as `mem2reg,cse#2`, where `cse#2` is the second run of `cse`.

Examples:
  sysyc cc -O2 a.c b.c -o program             compile C, with gcc's options
  sysyc run -x c a.c b.c -- ARGUMENTS         compile C and run it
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

const CC_HELP: &str = "\
Files: .c .i .s .S .ir, `-` for standard input, and objects and libraries for the linker.

  -c  -S  -E  -fsyntax-only       stop at an object, assembly, preprocessed text, or the checks
  -o FILE  -x LANGUAGE  @FILE     the output; the language of the files that follow; more words
  -O0 to -O3  -flto  -g           optimise; also the whole program at the link; add a table of lines
  --profile-generate              add the probes for `sysyc run --record=FILE`
  --profile-use=FILE              optimise by what was recorded
  -I  -iquote  -isystem  -idirafter  -include  -nostdinc  --sysroot  -D  -U  -P  -dM
  -M  -MM  -MD  -MMD  -MF  -MT  -MQ  -MP
  -std=  -ansi  -fsigned-char  -fcommon  -fgnu89-inline  -fvisibility=  -fno-builtin  -ffreestanding
  -march=  -mtune=  -fPIC  -w  -Werror
  -l  -L  -static  -shared  -pthread  -nostdlib  -Wl,  -Xlinker  -Wa,
  -v  --version  -dumpversion  -dumpmachine  -print-file-name=  -print-search-dirs

The long options in `sysyc --help` work too, such as --print-after, --remarks and --emit=ir.";

/// An optimising compiler from C, Cool and SysY to RISC-V
#[derive(Debug, Parser)]
#[command(name = "sysyc", version, after_help = EXAMPLES, args_override_self = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(disable_help_subcommand = true)]
#[command(override_usage = "sysyc [OPTIONS] FILE\n       sysyc COMMAND [OPTIONS] FILE|DIR...")]
pub(crate) struct Arguments {
    /// A SysY program; one in Cool, `.cl`, and its other files; IR text, `.ir`; or `-` for standard input
    #[arg(required_unless_present_any = ["list_passes", "print_pipeline", "completions", "explain"])]
    pub(crate) file: Option<PathBuf>,

    /// The other files of a program in C or Cool. In another language they are a mistake, which clap would take
    /// for a command.
    #[arg(hide = true)]
    more_files: Vec<PathBuf>,

    /// Print a script that completes this command in a shell
    #[arg(long, value_name = "SHELL")]
    pub(crate) completions: Option<Shell>,

    /// Explain the code of an error or a warning, such as E0201, with examples
    #[arg(long, value_name = "CODE", value_parser = explain::code)]
    pub(crate) explain: Option<Code>,

    /// Compile a large program on at most N threads [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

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

    /// gcc's flags, if the language is C.
    #[arg(skip)]
    c: Option<Flags>,

    /// What the program that is run gets after its name.
    #[arg(skip)]
    program_arguments: Vec<OsString>,

    /// Whether a grader only wants to know if the program is accepted.
    #[arg(skip)]
    pub(crate) only_checks: bool,

    /// Whether the program was started under the name that the contest's judge uses, or for a course.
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
    Cc(Box<Cc>),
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
    /// Compile and link C, with the options of gcc
    #[command(override_usage = "sysyc cc [OPTIONS] FILE...", after_help = CC_HELP)]
    Cc,
    /// Compile a program and run it
    #[command(args_override_self = true)]
    Run {
        /// A SysY program; one in Cool, `.cl`; IR text, `.ir`; or a static RISC-V executable
        file: PathBuf,
        /// The arguments of an executable; with `-x c`, more files, and the arguments after `--`
        #[arg(value_name = "ARGUMENTS")]
        operands: Vec<OsString>,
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
        /// With `-x c`, more files, and after `--` the program's arguments
        #[arg(value_name = "FILES")]
        operands: Vec<OsString>,
        #[command(flatten)]
        profile: Profile,
        #[command(flatten)]
        shared: Shared,
    },
    /// Name the pass that changes what a program does
    #[command(args_override_self = true)]
    Bisect {
        /// A SysY program; one in Cool, `.cl`, and its other files; IR text, `.ir`; or `-` for standard input
        file: PathBuf,
        /// With `-x c`, more files, and after `--` the program's arguments
        #[arg(value_name = "FILES")]
        operands: Vec<OsString>,
        #[command(flatten)]
        bisect: Bisect,
        #[command(flatten)]
        shared: Shared,
    },
}

impl Arguments {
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
