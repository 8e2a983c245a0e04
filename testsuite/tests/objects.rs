//! Our objects hold the instructions and the data that GNU as makes of our assembly, and link.
//!
//! `SYSYC_SUITES` lists further folders of cases, as `PATH` does.

use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Failed, Trial};
use sysyc_testsuite::{
    GCC, QEMU, compiler, difference, process, program_test, tools, workspace_root,
};

const ASSEMBLER: &str = "riscv64-linux-gnu-as";
const OBJDUMP: &str = "riscv64-linux-gnu-objdump";
const CONFIGURATIONS: [&str; 3] = ["-O0", "-O2 -march=rv64gc_zba_zbb", "-O2 -march=rv64gcv"];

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
        for name in ["stack_vm", "nbody"] {
            let case = workspace_root()
                .join("benches/programs")
                .join(name)
                .with_extension("sy");
            trials.push(Trial::test(format!("{name}@linked"), move || link(&case)));
        }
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

/// The instructions, the kinds of their relocations and the data, without the names of labels.
fn contents(object: &Path) -> Result<String, Failed> {
    let dump = |options: &[&str]| -> Result<String, Failed> {
        Ok(String::from_utf8(
            process::run(Command::new(OBJDUMP).args(options).arg(object))?.stdout,
        )?)
    };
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
    Ok(text)
}

fn link(case: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    compile(case, "-O2 --emit=obj -o a.o", folder.path())?;
    let runtime = program_test::build_runtime(folder.path())?;
    process::succeed(
        Command::new(GCC)
            .args(["-static", "a.o"])
            .arg(runtime)
            .current_dir(&folder),
    )?;
    program_test::run_executable(case, &folder.path().join("a.out"))
}
