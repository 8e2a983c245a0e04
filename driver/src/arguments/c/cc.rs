//! What only `sysyc cc` takes: its inputs, where to stop, rules for make, and questions.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use sysyc_c::preprocess::View;

use super::words::{Words, text};

/// The extensions of other languages' files, which the gcc that links would compile if it got them.
const OTHER_LANGUAGES: &str =
    "C CPP F F90 H M adb ads c++ cc cp cpp cxx d f f90 go hh hpp hxx ii m mm sy sysy";

#[derive(Debug, Default)]
pub(crate) struct Cc {
    pub(crate) inputs: Vec<CcInput>,
    pub(crate) stage: Stage,
    /// `-o`.
    pub(crate) output: Option<PathBuf>,
    /// What `-E` prints.
    pub(crate) view: View,
    pub(crate) rule: RuleRequest,
    pub(crate) question: Option<Question>,
    /// `-v`.
    pub(crate) is_verbose: bool,
    /// What the last `-x` says of the inputs that follow it.
    kind: Option<InputKind>,
}

#[derive(Debug)]
pub(crate) struct CcInput {
    /// `-` is standard input.
    pub(crate) path: PathBuf,
    pub(crate) kind: InputKind,
    /// How many of the linker's words come before it.
    pub(crate) position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputKind {
    C,
    /// It can be preprocessed and checked, but gives no code.
    Header,
    PreprocessedC,
    Ir,
    Assembly,
    AssemblyWithMacros,
    /// An object, a library or a script.
    Linked,
}

/// The last step that is taken. Of several, the earliest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// `-M`.
    Rule,
    /// `-E`.
    Preprocess,
    /// `-fsyntax-only`.
    Check,
    /// `-S`.
    Compile,
    /// `-c`.
    Assemble,
    #[default]
    Link,
}

/// The rule for make that lists the headers of each input.
#[derive(Debug, Default)]
pub(crate) struct RuleRequest {
    pub(crate) is_wanted: bool,
    pub(crate) omits_system_headers: bool,
    /// `-MF`.
    pub(crate) file: Option<PathBuf>,
    pub(crate) targets: Vec<RuleTarget>,
    /// `-MP`.
    pub(crate) has_phony_headers: bool,
}

#[derive(Debug)]
pub(crate) enum RuleTarget {
    /// `-MT`.
    Verbatim(String),
    /// `-MQ`.
    File(PathBuf),
}

/// What build systems ask a compiler about itself.
#[derive(Debug)]
pub(crate) enum Question {
    Version,
    VersionNumber,
    Machine,
    /// `-print-` and more, about the linker's files.
    Toolchain(String),
}

impl Cc {
    /// Takes the flag `word` with any value that follows it, and tells whether it is one of these.
    pub(super) fn take(&mut self, word: &str, words: &mut Words) -> Result<bool, String> {
        match word {
            "-E" => self.stop_at(Stage::Preprocess),
            "-fsyntax-only" => self.stop_at(Stage::Check),
            "-S" | "--emit=asm" => self.stop_at(Stage::Compile),
            "-c" | "--emit=obj" => self.stop_at(Stage::Assemble),
            "--emit=exe" => {}
            "-P" if self.view == View::Marked => self.view = View::Bare,
            "-P" => {}
            "-dM" => self.view = View::Macros,
            "-M" | "-MM" | "-MD" | "-MMD" => {
                self.rule.is_wanted = true;
                self.rule.omits_system_headers = word.starts_with("-MM");
                if !word.ends_with('D') {
                    self.stop_at(Stage::Rule);
                }
            }
            "-MP" => self.rule.has_phony_headers = true,
            "-v" | "--verbose" => self.is_verbose = true,
            "--version" => self.question = Some(Question::Version),
            "-dumpversion" | "-dumpfullversion" => self.question = Some(Question::VersionNumber),
            "-dumpmachine" => self.question = Some(Question::Machine),
            _ if is_about_toolchain(word) => self.question = Some(Question::Toolchain(word.into())),
            _ => return self.take_with_value(word, words),
        }
        Ok(true)
    }

    fn take_with_value(&mut self, word: &str, words: &mut Words) -> Result<bool, String> {
        if let Some(path) = words.value(word, "-o")? {
            self.output = Some(path.into());
        } else if let Some(path) = words.value(word, "-MF")? {
            self.rule.file = Some(path.into());
        } else if let Some(target) = words.value(word, "-MT")? {
            self.rule.targets.push(RuleTarget::Verbatim(text(&target)));
        } else if let Some(target) = words.value(word, "-MQ")? {
            self.rule.targets.push(RuleTarget::File(target.into()));
        } else if let Some(language) = words.value(word, "-x")? {
            self.kind = InputKind::named(&text(&language))?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn stop_at(&mut self, stage: Stage) {
        self.stage = self.stage.min(stage);
    }

    pub(super) fn add_input(&mut self, word: OsString, position: usize) -> Result<(), String> {
        let path = PathBuf::from(word);
        let kind = self.kind.map_or_else(|| InputKind::of(&path), Ok)?;
        self.inputs.push(CcInput {
            path,
            kind,
            position,
        });
        Ok(())
    }
}

impl InputKind {
    /// What `-x` means by `name`.
    fn named(name: &str) -> Result<Option<Self>, String> {
        Ok(Some(match name {
            "none" => return Ok(None),
            "c" => Self::C,
            "c-header" => Self::Header,
            "cpp-output" => Self::PreprocessedC,
            "ir" => Self::Ir,
            "assembler" => Self::Assembly,
            "assembler-with-cpp" => Self::AssemblyWithMacros,
            _ => return Err(format!("`-x {name}` is not supported")),
        }))
    }

    /// What a file is, by the end of its name.
    pub(crate) fn of(path: &Path) -> Result<Self, String> {
        Ok(match path.extension().and_then(OsStr::to_str) {
            _ if path == "-" => Self::C,
            Some("c") => Self::C,
            Some("h") => Self::Header,
            Some("i") => Self::PreprocessedC,
            Some("ir") => Self::Ir,
            Some("s") => Self::Assembly,
            Some("S" | "sx") => Self::AssemblyWithMacros,
            Some(other) if OTHER_LANGUAGES.split(' ').any(|it| it == other) => {
                return Err(format!("{} is not C, by its name", path.display()));
            }
            _ => Self::Linked,
        })
    }
}

/// Our own `--print-after` and its kin have the same start.
fn is_about_toolchain(word: &str) -> bool {
    let subjects = [
        "file-name",
        "libgcc",
        "multi",
        "prog-name",
        "search-dirs",
        "sysroot",
    ];
    let subject = word
        .strip_prefix("--print-")
        .or(word.strip_prefix("-print-"));
    subject.is_some_and(|subject| subjects.iter().any(|it| subject.starts_with(it)))
}
