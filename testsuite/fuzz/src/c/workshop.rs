//! A scratch folder in which one thread runs our C compiler, gcc and QEMU.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output};
use std::{env, fs, io};

use sysyc_testsuite::{GCC, QEMU};
use tempfile::TempDir;

use crate::arguments::Arguments;

/// Started under this name, this program is `sysyc cc`.
pub(crate) const COMPILER_NAME: &str = "sysyc-cc";

/// The status of `timeout` when the time is up.
const TIMED_OUT: i32 = 124;
/// The lines of a tool's complaint that are shown.
const MAX_COMPLAINT_LINES: usize = 12;

#[derive(PartialEq, Eq)]
pub(super) enum Verdict {
    Pass,
    /// It is not C, and the compiler has rightly said so.
    Refused,
    /// There is nothing to compare with.
    Unfair,
    /// How and where, as it follows the word "fails".
    Fail(String),
}

pub(super) struct Workshop<'a> {
    arguments: &'a Arguments,
    folder: TempDir,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(arguments: &'a Arguments) -> io::Result<Self> {
        let folder = TempDir::new()?;
        Ok(Self { arguments, folder })
    }

    pub(super) fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        fs::write(self.folder.path().join(name), contents)
    }

    /// Builds `program` with each set of flags and then `words`, and gives it to `check`, which says
    /// what is wrong with it.
    pub(super) fn try_each_build(
        &self,
        words: &str,
        check: impl Fn() -> io::Result<Option<String>>,
    ) -> io::Result<Verdict> {
        for flags in &self.arguments.flags {
            let mut command = match &self.arguments.compiler {
                Some(path) => Command::new(std::path::absolute(path)?),
                None => Command::new(env::current_exe()?),
            };
            command.arg0(COMPILER_NAME).args(flags.split_whitespace());
            command
                .args(["-w", "-static", "-o", "program"])
                .args(words.split(' '));
            let output = self.output(&mut command)?;
            let symptom = match output.status.success() {
                true => check()?,
                false => Some(complaint(&output)),
            };
            if let Some(symptom) = symptom {
                return Ok(Verdict::Fail(format!("with {flags}\n{symptom}")));
            }
        }
        Ok(Verdict::Pass)
    }

    pub(super) fn gcc(&self, words: &str) -> io::Result<()> {
        self.must(GCC, words).map(drop)
    }

    /// The standard output of a tool that has no reason to fail.
    pub(super) fn must(&self, tool: &str, words: &str) -> io::Result<Vec<u8>> {
        let output = self.output(Command::new(tool).args(words.split(' ')))?;
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(io::Error::other(format!(
                "{tool} {words}: {}",
                complaint(&output)
            ))),
        }
    }

    /// What `program` prints and how it ends, unless it runs for more than `seconds`.
    pub(super) fn run_program(&self, seconds: u32) -> io::Result<Option<String>> {
        let words = [
            &seconds.to_string(),
            QEMU,
            "-cpu",
            "rv64,v=true,vext_spec=v1.0",
            "program",
        ];
        let output = self.output(Command::new("timeout").args(words.map(OsStr::new)))?;
        let text = format!(
            "{}{}",
            String::from_utf8_lossy(&output.stdout),
            output.status
        );
        Ok((output.status.code() != Some(TIMED_OUT)).then_some(text))
    }

    fn output(&self, command: &mut Command) -> io::Result<Output> {
        command.current_dir(&self.folder).output().map_err(|error| {
            let tool = command.get_program().display();
            io::Error::new(error.kind(), format!("cannot run {tool}: {error}"))
        })
    }
}

fn complaint(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<&str> = text.lines().take(MAX_COMPLAINT_LINES).collect();
    format!("{}\n{}", lines.join("\n"), output.status)
}
