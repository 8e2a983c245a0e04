//! What the compiler writes out half way still means the program: a dump that is fed back in, and
//! LLVM IR that clang compiles.
//!
//! `SYSYC_ROUND_TRIP_SUITES` lists further folders of cases, as `PATH` does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;

use libtest_mimic::{Failed, Trial};
use sysyc::runtime::Runtime;
use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir::{self, BinaryOp, Type};
use sysyc_testsuite::{compiler, find_files, process, program_test, workspace_root};

/// Runs of `-O2` that leave IR of three kinds: fresh SSA, whole-program, and lowered.
const DUMPED_RUNS: [&str; 3] = ["mem2reg#1", "licm#1", "strength-reduce#1"];

/// The first LLVM whose pointers have no type.
const OLDEST_CLANG: u32 = 15;
const NEWEST_CLANG: u32 = 30;

struct Tools {
    runtime: PathBuf,
    clang: Option<String>,
    _folder: tempfile::TempDir,
}

fn main() -> ExitCode {
    compiler::main(|| {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let runtime = program_test::build_runtime(folder.path());
        let mut clangs = (OLDEST_CLANG..=NEWEST_CLANG)
            .rev()
            .map(|it| format!("clang-{it}"));
        let tools = Arc::new(Tools {
            runtime: runtime.expect("`testsuite/run` installs the RISC-V tools"),
            clang: clangs.find(|it| Command::new(it).arg("--version").output().is_ok()),
            _folder: folder,
        });
        if tools.clang.is_none() {
            eprintln!("LLVM IR is not tested: there is no `clang-{OLDEST_CLANG}` or later");
        }
        let mut trials: Vec<_> = cases().flat_map(|case| trials(&case, &tools)).collect();
        let has_clang = tools.clang.is_some();
        let operators = Trial::test("every_operator@llvm", move || every_operator(&tools));
        trials.push(operators.with_ignored_flag(!has_clang));
        trials
    })
}

fn cases() -> impl Iterator<Item = PathBuf> {
    let mut folders = vec![workspace_root().join("testsuite/programs")];
    if let Some(extra) = std::env::var_os("SYSYC_ROUND_TRIP_SUITES") {
        folders.extend(std::env::split_paths(&extra));
    }
    (folders.into_iter()).flat_map(|folder| find_files(&folder, &["sy", "sysy"]))
}

fn trials(case: &Path, tools: &Arc<Tools>) -> Vec<Trial> {
    type Test = fn(&Path, &str, &Tools) -> Result<(), Failed>;
    let trial = |kind: &str, option: &'static str, test: Test| {
        let name = case.strip_prefix(workspace_root()).unwrap_or(case);
        let (case, tools) = (case.to_owned(), Arc::clone(tools));
        let name = format!("{}@{kind}{option}", name.display());
        Trial::test(name, move || test(&case, option, &tools))
    };
    let resumed = DUMPED_RUNS.map(|run| trial("after-", run, resume));
    let exported = ["-O0", "-O2"]
        .map(|level| trial("llvm", level, export).with_ignored_flag(tools.clang.is_none()));
    resumed.into_iter().chain(exported).collect()
}

/// Saves the dump after `run`, and finishes it with the passes that its heading names.
fn resume(case: &Path, run: &str, tools: &Tools) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let [dump, executable] = ["dump.ir", "program"].map(|it| folder.path().join(it));
    let mut sysyc = compiler::command();
    sysyc.args(["-O2", "-w", "--emit=ir", "--print-after", run]);
    let text = String::from_utf8(process::run(sysyc.arg(case))?.stderr)?;
    let mut lines = text.lines();
    let rest = lines.find_map(|it| it.strip_prefix("; go on with "));
    let rest = rest.ok_or_else(|| format!("there is no dump:\n{text}"))?;
    fs::write(&dump, &text)?;

    let mut sysyc = compiler::command();
    sysyc.args(["-O2", rest, "--emit=exe", "--runtime"]);
    process::succeed(
        sysyc
            .args([&tools.runtime, &dump])
            .arg("-o")
            .arg(&executable),
    )?;
    program_test::run_executable(case, &executable)
}

/// clang optimises, so it makes the most of anything that the LLVM IR leaves undefined.
fn export(case: &Path, level: &str, tools: &Tools) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let [ir, object, executable] = ["a.ll", "a.o", "program"].map(|it| folder.path().join(it));
    let mut sysyc = compiler::command();
    process::succeed(
        sysyc
            .args([level, "--emit=llvm"])
            .arg(case)
            .arg("-o")
            .arg(&ir),
    )?;
    let mut clang = Command::new(tools.clang.as_ref().ok_or("there is no clang")?);
    clang.args([
        "--target=riscv64-linux-gnu",
        "-march=rv64gc",
        "-O2",
        "-c",
        "-o",
    ]);
    process::succeed(clang.args([&object, &ir]))?;
    let mut gcc = Command::new("riscv64-linux-gnu-gcc");
    process::succeed(
        gcc.args(["-static", "-o"])
            .args([&executable, &object, &tools.runtime]),
    )?;
    program_test::run_executable(case, &executable)
}

/// Corner cases that no SysY program is sure to reach. The interpreter gives the right answers.
fn every_operator(tools: &Tools) -> Result<(), Failed> {
    let mut steps = Vec::new();
    for ty in [Type::I32, Type::I64] {
        let min = i64::MIN >> (64 - ty.bits());
        let operands = [min, -7, -1, 0, 67, !min];
        for op in BinaryOp::ALL.iter().filter(|op| op.accepts(ty)) {
            let pairs = operands.iter().flat_map(|a| operands.map(|b| (a, b)));
            steps.extend(pairs.map(|(a, b)| (ty, format!("{op} {ty} {a}, {b}"))));
        }
    }
    for float in ["0x7fc00000", "1e20", "-1e20", "-2.5"] {
        steps.push((Type::I32, format!("fptosi f32 {float} to i32")));
    }
    for address in ["@pair", "%second"] {
        steps.push((Type::I32, format!("misalign ptr {address} to i32")));
    }
    let steps = steps.iter().enumerate().map(|(number, (ty, step))| {
        format!("  %v{number} = {step}\n  call void @print.{ty}({ty} %v{number})\n")
    });
    let steps = steps.collect::<String>();
    let text = include_str!("data/operators.ir").replace("  ; steps\n", &steps);

    let module = ir::parse(&text)?;
    let mut runtime = Runtime::new(b"");
    let main = module.function_named("main").ok_or("there is no `main`")?;
    Interpreter::new(&module).run(main, &[], &mut runtime)?;
    assert!(!runtime.output().is_empty());
    let folder = tempfile::tempdir()?;
    let case = folder.path().join("operators.ir");
    fs::write(&case, text)?;
    fs::write(
        case.with_extension("out"),
        [runtime.output(), b"0"].concat(),
    )?;
    export(&case, "-O0", tools)
}
