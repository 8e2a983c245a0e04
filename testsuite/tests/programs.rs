//! Runs whole programs through `sysyc test`, in each configuration and on each runner.
//!
//! `SYSYC_SUITES` lists further folders of cases, as `PATH` does.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use libtest_mimic::Trial;
use sysyc_testsuite::{GCC, QEMU, compiler, find_files, program_test, tools, workspace_root};

/// Every level, with each allocator on both optimised and unoptimised code, and each core.
const SIMULATED: &[(&str, &str)] = &[
    ("O0", "-O0"),
    ("O1", "-O1"),
    ("O2", "-O2 --verify-each"),
    ("O0-coloring", "-O0 --regalloc=coloring"),
    (
        "O2-linear-u74",
        "-O2 --regalloc=linear -mtune=u74 -march=rv64gc_zba_zbb",
    ),
    ("O2-vectors", "-O2 --verify-each -march=rv64gcv"),
    ("O2-x60", "-O2 -mtune=x60 -march=rv64gcv_zba_zbb"),
    ("O2-rv32", "-O2 --verify-each -march=rv32gc"),
    ("O2-threads", "-O2 --verify-each --threads=4"),
];
/// These are too slow for a benchmark.
const FOR_QUICK: &[(&str, &str)] = &[
    ("O0-rv32", "-O0 --verify-each -march=rv32imafc"),
    ("interpreter", "-O0 --verify-each --runner=interp"),
    (
        "interpreter-vectors",
        "-O2 -march=rv64gcv --threads=3 --runner=interp",
    ),
];
/// These go through the assembly, the GNU tools and the runtime in C.
const EMULATED: &[(&str, &str)] = &[
    ("O0-qemu", "-O0 --runner=qemu"),
    ("O2-qemu", "-O2 --runner=qemu"),
    (
        "O2-vectors-qemu",
        "-O2 -march=rv64gcv --regalloc=linear --threads=2 --runner=qemu",
    ),
];
const FOR_C: &[(&str, &str)] = &[
    ("O0", "-O0 --verify-each"),
    ("O1", "-O1"),
    ("O2-vector", "-O2 --verify-each -march=rv64gcv_zba_zbb"),
    ("O2-qemu", "-O2 --verify-each --runner=qemu"),
    ("O2-threads", "-O2 --verify-each --threads=4"),
];

const FOR_COOL: &[(&str, &str)] = &[
    ("O0", "-O0 --verify-each"),
    ("O1", "-O1"),
    ("O2", "-O2 --verify-each"),
    (
        "O2-linear-u74",
        "-O2 --regalloc=linear -mtune=u74 -march=rv64gcv_zba_zbb --threads=2",
    ),
    ("O2-qemu", "-O2 --runner=qemu"),
];
/// These are too slow for a program that makes many objects.
const FOR_SMALL_COOL: &[(&str, &str)] = &[
    ("O0-stress", "-O0 --gc=stress"),
    ("O2-stress", "-O2 --gc=stress"),
    ("O0-interpreter", "-O0 --runner=interp"),
    ("O2-interpreter", "-O2 --runner=interp"),
];

fn main() -> ExitCode {
    let scratch: Arc<LazyLock<_>> = Arc::new(LazyLock::new(|| {
        let folder = tempfile::tempdir()?;
        program_test::build_runtime(folder.path()).map(|runtime| (runtime, folder))
    }));
    compiler::main(|| {
        let lacks_qemu = tools::skips("whole programs under QEMU", &[GCC, QEMU]);
        let mut trials = Vec::new();
        for (folder, is_quick) in folders() {
            for (name, case) in program_test::cases(&folder) {
                for (configuration, options) in SIMULATED
                    .iter()
                    .chain(FOR_QUICK.iter().filter(|_| is_quick))
                {
                    let (name, case) = (format!("{name}@{configuration}"), case.clone());
                    trials.push(Trial::test(name, move || {
                        program_test::test(&case, options, None)
                    }));
                }
                for (configuration, options) in EMULATED {
                    let (case, scratch) = (case.clone(), Arc::clone(&scratch));
                    let trial = Trial::test(format!("{name}@{configuration}"), move || {
                        let (runtime, _) = LazyLock::force(&scratch).as_ref()?;
                        program_test::test(&case, options, Some(runtime))
                    });
                    trials.push(trial.with_ignored_flag(lacks_qemu));
                }
            }
        }
        trials.extend(c_trials());
        trials.extend(cool_trials());
        trials
    })
}

/// Each program of `testsuite/c`, which is a file or a folder with its output beside it.
fn c_trials() -> Vec<Trial> {
    let lacks_tools = tools::skips("C programs", &[GCC, QEMU]);
    let mut trials = Vec::new();
    for output in find_files(&workspace_root().join("testsuite/c"), &["out"]) {
        let folder = output.with_extension("");
        let case = if folder.is_dir() {
            folder
        } else {
            output.with_extension("c")
        };
        for (configuration, options) in FOR_C {
            let name = format!(
                "testsuite/c/{}@{configuration}",
                case.file_name().unwrap().display()
            );
            let (case, options) = (case.clone(), format!("-x c {options} -latomic"));
            let trial = Trial::test(name, move || program_test::test(&case, &options, None));
            trials.push(trial.with_ignored_flag(lacks_tools));
        }
    }
    trials
}

fn cool_trials() -> Vec<Trial> {
    let lacks_qemu = tools::skips("Cool programs under QEMU", &[QEMU]);
    let own = [
        ("testsuite/cool", true),
        ("examples", true),
        ("testsuite/cool-large", false),
        ("benches/cool", false),
    ];
    let own = own.map(|(folder, is_small)| (workspace_root().join(folder), is_small));
    let further = program_test::further_folders()
        .into_iter()
        .map(|folder| (folder, true));
    let mut trials = Vec::new();
    for (folder, is_small) in own.into_iter().chain(further) {
        for case in find_files(&folder, &["cl"]) {
            for (configuration, options) in FOR_COOL
                .iter()
                .chain(FOR_SMALL_COOL.iter().filter(|_| is_small))
            {
                let name = case
                    .strip_prefix(workspace_root())
                    .unwrap_or(&case)
                    .display();
                let (name, case) = (format!("{name}@{configuration}"), case.clone());
                let trial = Trial::test(name, move || program_test::test(&case, options, None));
                trials.push(trial.with_ignored_flag(lacks_qemu && options.contains("qemu")));
            }
        }
    }
    trials
}

/// Each folder of cases, and whether they are known to be quick enough to interpret.
fn folders() -> impl Iterator<Item = (PathBuf, bool)> {
    let own = [
        ("testsuite/programs", true),
        ("testsuite/files/restructuring", true),
        ("examples", true),
        ("benches/programs", false),
        ("benches/tensors", false),
    ];
    let own = own.map(|(folder, is_quick)| (workspace_root().join(folder), is_quick));
    let further = program_test::further_folders().into_iter();
    own.into_iter().chain(further.map(|folder| (folder, false)))
}
