//! Our objects hold the instructions and the data that GNU as makes of our assembly, and link.
//!
//! `SYSYC_SUITES` lists further folders of cases, as `PATH` does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Failed, Trial};
use sysyc_testsuite::{
    GCC, QEMU, compiler, difference, process, program_test, tools, workspace_root,
};

const ASSEMBLER: &str = "riscv64-linux-gnu-as";
const OBJDUMP: &str = "riscv64-linux-gnu-objdump";
const CONFIGURATIONS: [&str; 5] = [
    "-O0",
    "-O2 -march=rv64gc_zba_zbb",
    "-O2 -march=rv64gcv",
    "-O2 -march=rv64g",
    "-O2 -march=rv32imafc",
];

fn main() -> ExitCode {
    compiler::main(|| {
        let is_skipped = tools::skips(
            "objects against GNU as and ld",
            &[ASSEMBLER, OBJDUMP, GCC, QEMU],
        );
        let mut trials = Vec::new();
        let own = [
            "testsuite/programs",
            "testsuite/files/restructuring",
            "benches/programs",
        ]
        .map(|it| workspace_root().join(it));
        for folder in own.into_iter().chain(program_test::further_folders()) {
            for (name, case) in program_test::cases(&folder) {
                trials.extend(CONFIGURATIONS.map(|options| {
                    let case = case.clone();
                    Trial::test(format!("{name}@{options}"), move || compare(&case, options))
                }));
            }
        }
        for name in [
            "arithmetic",
            "atomics",
            "calls",
            "control",
            "initialisers",
            "variable_length",
        ] {
            let case = workspace_root()
                .join("testsuite/c")
                .join(name)
                .with_extension("c");
            trials.extend(
                ["cc -w -O0 -fPIC", "cc -w -O2 -march=rv64gc_zba_zbb"].map(|options| {
                    let case = case.clone();
                    Trial::test(format!("{name}.c@{options}"), move || {
                        compare(&case, options)
                    })
                }),
            );
        }
        for name in ["stack_vm", "nbody"] {
            let case = workspace_root()
                .join("benches/programs")
                .join(name)
                .with_extension("sy");
            trials.push(Trial::test(format!("{name}@linked"), move || link(&case)));
        }
        trials.extend([
            Trial::test("linked_vectors_are_code", linked_vectors_are_code),
            Trial::test(
                "nothing_is_compressed_without_c",
                nothing_is_compressed_without_c,
            ),
        ]);
        trials
            .into_iter()
            .map(|it| it.with_ignored_flag(is_skipped))
            .collect()
    })
}

fn compile(case: &Path, options: &str, folder: &Path) -> Result<(), Failed> {
    let mut sysyc = compiler::command();
    Ok(process::succeed(
        sysyc.args(options.split(' ')).arg(case).current_dir(folder),
    )?)
}

fn compare(case: &Path, options: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    compile(case, &format!("{options} -S -o theirs.s"), folder.path())?;
    compile(case, &format!("{options} -c -o ours.o"), folder.path())?;
    process::succeed(
        Command::new(ASSEMBLER)
            .args(
                options
                    .split(' ')
                    .filter(|it| it.starts_with("-march=rv32")),
            )
            .args(["theirs.s", "-o", "theirs.o"])
            .current_dir(&folder),
    )?;
    let [theirs, ours] = ["theirs.o", "ours.o"].map(|it| contents(&folder.path().join(it)));
    let (theirs, ours) = (theirs?, ours?);
    assert!(ours.contains("R_RISCV_ALIGN"));
    if theirs != ours {
        return Err(difference(&theirs, &ours).into());
    }
    Ok(())
}

fn objdump(options: &[&str], file: &Path) -> Result<String, Failed> {
    let output = process::run(Command::new(OBJDUMP).args(options).arg(file))?;
    Ok(String::from_utf8(output.stdout)?)
}

/// The instructions, the kinds of their relocations, the data and its symbols, without the names of
/// labels.
fn contents(object: &Path) -> Result<String, Failed> {
    let dump = |options: &[&str]| objdump(options, object);
    let code = dump(&["-drz", "-Mno-aliases"])?;
    let code = code
        .lines()
        .filter(|it| it.starts_with([' ', '\t']))
        .map(|line| match line.find("R_RISCV") {
            Some(start) => line[start..].split_whitespace().next(),
            None => line.split(['<', '#']).next(),
        });
    let mut text = code.flatten().collect::<Vec<_>>().join("\n");
    for section in [".rodata", ".data", ".sdata"] {
        let data = dump(&["-s", "-j", section])?;
        text.extend(data.split_inclusive('\n').filter(|it| it.starts_with(' ')));
    }
    let symbols = dump(&["-t"])?;
    let variables = symbols
        .split_inclusive('\n')
        .filter(|it| it.contains(" O "));
    text.extend(variables.collect::<BTreeSet<_>>());
    Ok(text)
}

/// Links the object of `case` after the runtime, which is RV64GC.
fn executable(case: &Path, options: &str, folder: &Path) -> Result<PathBuf, Failed> {
    compile(case, &format!("{options} --emit=obj -o a.o"), folder)?;
    let runtime = program_test::build_runtime(folder)?;
    let mut gcc = Command::new(GCC);
    process::succeed(
        gcc.arg("-static")
            .arg(runtime)
            .arg("a.o")
            .current_dir(folder),
    )?;
    Ok(folder.join("a.out"))
}

fn link(case: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    program_test::run_executable(case, &executable(case, "-O2", folder.path())?)
}

fn linked_vectors_are_code() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let case = workspace_root().join("benches/tensors/stencil.sy");
    let executable = executable(&case, "-O2 -march=rv64gcv", folder.path())?;
    assert!(objdump(&["-d"], &executable)?.contains("vsetvli"));
    Ok(())
}

/// The linker compresses calls if the object lets it. The branches of this case are far.
fn nothing_is_compressed_without_c() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let case = workspace_root().join("testsuite/programs/branch_far.sy");
    for options in ["-O0 -march=rv64g", "-O2 -march=rv64imfd"] {
        let executable = executable(&case, options, folder.path())?;
        let code = objdump(&["--disassemble=main", "-Mno-aliases"], &executable)?;
        assert!(
            code.contains("\taddi\t") && !code.contains("\tc."),
            "{code}"
        );
        let mut readelf = Command::new("riscv64-linux-gnu-readelf");
        let headers = process::run(readelf.args(["-hA", "a.o"]).current_dir(&folder))?;
        let headers = String::from_utf8(headers.stdout)?;
        assert!(
            headers.contains("_d2p0\"") && !headers.contains("RVC"),
            "{headers}"
        );
        program_test::run_executable(&case, &executable)?;
        program_test::test(&case, options, None)?;
    }
    Ok(())
}
