//! A copy of the release's files, in which a test may run commands and write.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use libtest_mimic::Failed;
use sysyc_testsuite::{compiler, process, workspace_root};
use tempfile::TempDir;

/// A file or folder of the release.
pub(crate) fn released(path: &str) -> PathBuf {
    workspace_root().join("testsuite/releases/0.1.0").join(path)
}

pub(crate) struct Scratch(TempDir);

/// What a command wrote.
pub(crate) struct Streams {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Scratch {
    /// Holds `programs/`, `results/` and the runtime in C, side by side.
    pub(crate) fn new() -> Result<Self, Failed> {
        let scratch = Self(tempfile::tempdir()?);
        let folders = ["programs", "results"].map(released);
        for folder in folders
            .into_iter()
            .chain([workspace_root().join("driver/runtime")])
        {
            for entry in folder.read_dir()? {
                let entry = entry?;
                // The runtime of Cool is a folder, and no release's command names it.
                if entry.path().is_file() {
                    fs::copy(entry.path(), scratch.0.path().join(entry.file_name()))?;
                }
            }
        }
        Ok(scratch)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs the compiler, which must succeed.
    pub(crate) fn sysyc(&self, arguments: &str) -> Result<Streams, Failed> {
        self.run(compiler::command().args(arguments.split_whitespace()), 0)
    }

    /// Runs a command on the input `gcd.in`. It must end with `status`.
    pub(crate) fn run(&self, command: &mut Command, status: i32) -> Result<Streams, Failed> {
        let input = File::open(self.path("gcd.in"))?;
        let output = process::run(command.current_dir(&self.0).stdin(input))?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        if output.status.code() != Some(status) {
            let arguments: Vec<_> = command.get_args().collect();
            let status = output.status;
            return Err(format!("{arguments:?} ends with {status}\n{stdout}{stderr}").into());
        }
        Ok(Streams { stdout, stderr })
    }
}
