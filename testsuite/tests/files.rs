//! Runs every file test under `files/`. `SYSYC_BLESS=1` rewrites their expected outputs.

use std::process::ExitCode;

use libtest_mimic::Trial;
use sysyc_testsuite::{compiler, file_test, find_files, workspace_root};

fn main() -> ExitCode {
    compiler::main(|| {
        let bless = std::env::var_os("SYSYC_BLESS").is_some_and(|value| value == "1");
        let folder = workspace_root().join("testsuite/files");
        let trial = |path: std::path::PathBuf| {
            let name = path.strip_prefix(&folder).unwrap().display().to_string();
            Trial::test(name, move || file_test::run(&path, bless))
        };
        find_files(&folder, &["sy", "ir", "c", "cl"])
            .into_iter()
            .map(trial)
            .collect()
    })
}
