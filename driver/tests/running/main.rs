//! `sysyc run`, `test`, `bench`, `profile` and `cc`, used as from a shell.

#![cfg(unix)]

mod bench;
mod c_tools;
mod cases;
mod cc;
mod cool;
mod courses;
mod dialect;
mod explain;
mod files;
mod large_modules;
mod profile;
mod recording;
mod run;
mod rv32;
mod threads;
#[path = "../../../testsuite/src/tools.rs"]
mod tools;
mod whole_program;

use std::fs::{self, File};
use std::process::Command;

const GCC: &str = "riscv64-linux-gnu-gcc";
const QEMU: &str = "qemu-riscv64";

/// Its branch in `noise` follows no pattern. On the input 1000 it prints 500500 and returns 0.
const SUM: &str = include_str!("data/sum.sy");

/// A scratch folder, in which `cases/` holds one sound case.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fs::create_dir(folder.0.path().join("cases")).unwrap();
        folder.write("cases/sum.sy", SUM);
        folder.write("cases/sum.in", "1000");
        folder.write("cases/sum.out", "500500\n0\n");
        folder
    }

    fn write(&self, name: &str, contents: &str) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs sysyc with `cases/sum.in` as its input.
    fn sysyc(&self, arguments: &str) -> Ran {
        self.run(env!("CARGO_BIN_EXE_sysyc"), arguments)
    }

    fn run(&self, program: &str, arguments: &str) -> Ran {
        let mut command = Command::new(program);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(&self.0);
        let input = File::open(self.0.path().join("cases/sum.in")).unwrap();
        let output = command.stdin(input).output().unwrap();
        Ran {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    /// Checks the status, and that each of `parts` was written to one stream or the other.
    #[track_caller]
    fn shows(self, status: i32, parts: &[&str]) -> Self {
        let has = |part: &&str| self.stdout.contains(part) || self.stderr.contains(part);
        assert!(
            self.status == status && parts.iter().all(has),
            "{}\n{}{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }

    /// The words of the first line that holds `text`.
    #[track_caller]
    fn row(&self, text: &str) -> Vec<&str> {
        let line = self.stdout.lines().find(|it| it.contains(text));
        line.expect(&self.stdout).split_whitespace().collect()
    }
}
