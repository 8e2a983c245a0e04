//! Runs whole programs under QEMU in each configuration, and the small ones in the interpreter.
//!
//! `SYSYC_SUITES` lists further folders of cases, as `PATH` does.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::Trial;
use sysyc_testsuite::{compiler, find_files, program_test, workspace_root};

/// Every level, with each allocator on both optimised and unoptimised code, and each core.
const CONFIGURATIONS: &[(&str, &[&str])] = &[
    ("O0", &["-O0"]),
    ("O1", &["-O1"]),
    ("O2", &["-O2", "--verify-each"]),
    ("O0-coloring", &["-O0", "--regalloc=coloring"]),
    (
        "O2-linear-u74",
        &[
            "-O2",
            "--regalloc=linear",
            "-mtune=u74",
            "-march=rv64gc_zba_zbb",
        ],
    ),
];

fn main() -> ExitCode {
    let scratch: Arc<LazyLock<_>> = Arc::new(LazyLock::new(|| {
        let folder = tempfile::tempdir()?;
        program_test::build_runtime(folder.path()).map(|runtime| (runtime, folder))
    }));
    compiler::main(|| {
        let mut trials = Vec::new();
        for (folder, is_interpreted) in folders() {
            let cases = find_files(&folder, &["sy", "sysy"]);
            assert!(
                !cases.is_empty(),
                "there is no case in {}",
                folder.display()
            );
            for case in cases {
                let name = case
                    .strip_prefix(workspace_root())
                    .unwrap_or(&case)
                    .display()
                    .to_string();
                for (configuration, options) in CONFIGURATIONS {
                    let (case, scratch) = (case.clone(), Arc::clone(&scratch));
                    trials.push(Trial::test(format!("{name}@{configuration}"), move || {
                        let (runtime, _) = LazyLock::force(&scratch).as_ref().map_err(|error| {
                            format!("{error}\n`testsuite/run` installs the RISC-V tools")
                        })?;
                        program_test::emulate(&case, options, runtime)
                    }));
                }
                if is_interpreted {
                    let name = format!("{name}@interpreter");
                    trials.push(Trial::test(name, move || program_test::interpret(&case)));
                }
            }
        }
        trials
    })
}

/// Each folder of cases, and whether they are known to be quick enough to interpret.
fn folders() -> Vec<(PathBuf, bool)> {
    let own = [
        ("testsuite/programs", true),
        ("testsuite/files/restructuring", true),
("examples", true),
        ("benches/programs", false),
    ];
    let mut folders = own
        .map(|(folder, quick)| (workspace_root().join(folder), quick))
        .to_vec();
    let extra = std::env::var_os("SYSYC_SUITES").unwrap_or_default();
    let extra = std::env::split_paths(&extra).filter(|folder| folder != Path::new(""));
    folders.extend(extra.map(|folder| (folder, false)));
    folders
}
