//! Reads the words of a command line into [`Arguments`].

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use sysyc_middle::nearest_name;

use super::c::{self, Flags};
use super::compiling::OutputKind;
use super::running::ProfileView;
use super::{Arguments, Command, Task, gcc, grader, program_name};
use crate::compilation::{FrontEnd, Language};

impl Arguments {
    /// Parses a command line, the program's name included.
    pub(crate) fn read(words: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        let words: Vec<OsString> = words.collect();
        // Some tools take a compiler to be one word, so a link named `sysyc-cc` is `sysyc cc`.
        let name = program_name(words.first());
        let mut arguments = if name == "cc" || name.ends_with("-cc") {
            Self::read_cc(&words[1..])?
        } else if words.get(1).is_some_and(|it| it == "cc") {
            Self::read_cc(&words[2..])?
        } else if let Some((flags, others)) = c::read_flags(&words).map_err(Self::error)? {
            Self::read_own(&others, Some(flags))?
        } else {
            Self::read_own(&grader::respell(&words)?, None)?
        };
        arguments.is_run_by_judge = name == "compiler" || arguments.shared.course.is_some();
        arguments.words = words;
        Ok(arguments)
    }

    /// Reads the words after `cc`.
    fn read_cc(words: &[OsString]) -> Result<Self, clap::Error> {
        if words.iter().any(|it| it == "--help") {
            return Self::try_parse_from(["sysyc", "cc", "--help"]);
        }
        let takes_value = |name: &str| {
            let is_it = |it: &clap::Arg| it.get_long() == Some(name) && !it.is_require_equals_set();
            (Self::command().get_arguments()).any(|it| is_it(it) && it.get_action().takes_values())
        };
        let (mut cc, flags, others) = c::read_cc(words, takes_value).map_err(Self::error)?;
        let start = ["sysyc", "-xc", "-"].map(OsString::from);
        let mut arguments = Self::read_own(&[&start, &others[..]].concat(), Some(flags))?;
        if arguments.output.emit.is_none() {
            arguments.task = Task::Cc(Box::new(cc));
            return Ok(arguments);
        }
        // IR, a page and the like are of the whole program, as they are for `sysyc -x c`.
        let mut files = cc.inputs.into_iter().map(|it| it.path);
        arguments.file = Some(
            files
                .next()
                .ok_or_else(|| Self::error("there is no input file"))?,
        );
        arguments.more_files = files.collect();
        arguments.output.path = cc.output.take();
        Ok(arguments)
    }

    /// Reads the words that clap knows. `c` has the others, if there are any.
    fn read_own(words: &[OsString], c: Option<Flags>) -> Result<Self, clap::Error> {
        let mut arguments = Self::try_parse_from(gcc::respell(words)).map_err(|error| {
            gcc::name_as_typed(error, words, |it| Self::try_parse_from(it).err())
        })?;
        let mut operands = arguments.adopt_command();
        arguments.c =
            (arguments.shared.language == Some(Language::C)).then(|| c.unwrap_or_default());
        let front_end = FrontEnd::of(
            arguments.file.clone().unwrap_or_default(),
            arguments.shared.language,
        );
        if arguments.c.is_some() || front_end.joins_files {
            let end = words.iter().position(|it| it == "--");
            let after_end = end.map_or(0, |it| words.len() - it - 1);
            let files = operands.drain(..operands.len().saturating_sub(after_end));
            arguments.more_files.extend(files.map(PathBuf::from));
        } else {
            if !matches!(arguments.task, Task::Run(_)) {
                arguments
                    .more_files
                    .extend(operands.drain(..).map(PathBuf::from));
            }
            arguments.adopt_operands();
            arguments.refuse_more_files()?;
        }
        arguments.program_arguments = operands;
        Ok(arguments)
    }

    /// Moves a subcommand's parts to their places, and gives the words that follow its file.
    fn adopt_command(&mut self) -> Vec<OsString> {
        let (task, file, operands, shared) = match self.command.take() {
            None | Some(Command::Cc) => return Vec::new(),
            Some(Command::Run {
                file,
                operands,
                run,
                shared,
            }) => (Task::Run(run), Some(file), operands, shared),
            Some(Command::Test { test, shared }) => (Task::Test(test), None, Vec::new(), shared),
            Some(Command::Bench { bench, shared }) => {
                (Task::Bench(bench), None, Vec::new(), shared)
            }
            Some(Command::Profile {
                file,
                operands,
                profile,
                shared,
            }) => {
                self.output.path.clone_from(&profile.path);
                self.output.emit = (profile.emit == ProfileView::Html).then_some(OutputKind::Html);
                (Task::Profile(profile), Some(file), operands, shared)
            }
            Some(Command::Bisect {
                file,
                operands,
                bisect,
                shared,
            }) => (Task::Bisect(bisect), Some(file), operands, shared),
        };
        (self.task, self.file, self.shared) = (task, file, shared);
        operands
    }

    fn refuse_more_files(&self) -> Result<(), clap::Error> {
        let (Some(file), Some(surplus)) = (&self.file, self.more_files.first()) else {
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
            _ if surplus.extension().is_some_and(|it| it == "c") => {
                "one run compiles one file of SysY; for C, use `sysyc cc` or `-x c`".to_owned()
            }
            _ if surplus.extension().and_then(FrontEnd::claiming).is_some() => {
                "one run compiles one file".to_owned()
            }
            _ => format!("to write the output there, use `-o {name}`"),
        };
        Err(Self::error(format!(
            "unexpected argument '{name}' after '{word}'; {advice}"
        )))
    }
}
