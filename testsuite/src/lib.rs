//! The harnesses behind `tests/`: file tests, whole programs and mutation tests.
//!
//! The first two run the compiler as a process. That process is the test executable itself, started again
//! (see [`compiler`]), so `cargo test` needs nothing built beforehand and never tests a stale binary.

pub mod compiler;
mod directives;
pub mod file_test;
pub mod mutation;
pub mod process;
pub mod program_test;
pub mod tools;
pub mod vector_forms;

use std::path::{Path, PathBuf};

/// The RISC-V gcc.
pub const GCC: &str = "riscv64-linux-gnu-gcc";
/// The emulator.
pub const QEMU: &str = "qemu-riscv64";

/// The root of the workspace.
pub fn workspace_root() -> &'static Path {
    let testsuite = Path::new(env!("CARGO_MANIFEST_DIR"));
    testsuite.parent().expect("the crate is in a workspace")
}

/// The files below `folder` that have one of `extensions`, in order of their paths.
///
/// # Panics
/// If a folder cannot be read.
pub fn find_files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries
        .map(|entry| entry.expect("a readable folder").path())
        .collect();
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(find_files(&path, extensions));
        } else if path
            .extension()
            .is_some_and(|it| extensions.iter().any(|wanted| it == *wanted))
        {
            found.push(path);
        }
    }
    found
}

/// A unified diff, cut to a length that can be read.
pub fn difference(expected: &str, actual: &str) -> String {
    const MAX_LINES: usize = 60;
    let diff = similar::TextDiff::from_lines(expected, actual);
    let diff = diff.unified_diff().header("expected", "actual").to_string();
    diff.lines().take(MAX_LINES).collect::<Vec<_>>().join("\n")
}
