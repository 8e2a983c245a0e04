//! What the compiler writes out half way still means the program: a dump that is fed back in, and
//! LLVM IR that clang compiles.
//!
//! `SYSYC_ROUND_TRIP_SUITES` lists further folders of cases, as `PATH` does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::Arc;

use libtest_mimic::{Failed, Trial};
use sysyc::Case;
use sysyc_middle::ir::{BinaryOp, Type};
use sysyc_testsuite::{
    GCC, QEMU, compiler, find_files, process, program_test, tools, vector_forms, workspace_root,
};

/// Runs of `-O2` that leave IR of three kinds: fresh SSA, whole-program, and lowered.
const DUMPED_RUNS: [&str; 3] = ["mem2reg#1", "licm#1", "strength-reduce#1"];
const DATA: &str = "testsuite/tests/data";
const VECTORS: &str = "-O2 -march=rv64gcv";

/// The first LLVM whose pointers have no type.
const OLDEST_CLANG: u32 = 15;
const NEWEST_CLANG: u32 = 30;

/// What it takes to run LLVM IR.
struct Tools {
    runtime: PathBuf,
    clang: String,
    _folder: tempfile::TempDir,
}

impl Tools {
    fn find() -> Option<Arc<Tools>> {
        let mut clangs = (OLDEST_CLANG..=NEWEST_CLANG)
            .rev()
            .map(|it| format!("clang-{it}"));
        let clang = clangs.find(|it| Command::new(it).arg("--version").output().is_ok());
        let clang = clang.unwrap_or(format!("clang-{OLDEST_CLANG}"));
        if tools::skips("LLVM IR", &[&clang, GCC, QEMU]) {
            return None;
        }
        let folder = tempfile::tempdir().expect("a scratch folder");
        let runtime = program_test::build_runtime(folder.path()).expect("the runtime compiles");
        Some(Arc::new(Tools {
            runtime,
            clang,
            _folder: folder,
        }))
    }
}

fn main() -> ExitCode {
    compiler::main(|| {
        let tools = Tools::find();
        let mut trials: Vec<_> = cases().flat_map(|case| trials(&case, &tools)).collect();
        for case in c_cases() {
            let name = case.file_name().unwrap_or_default().display().to_string();
            trials.push(with_tools(
                format!("{name}@ir-and-llvm"),
                &tools,
                move |tools| export_c(&case, tools),
            ));
        }
        trials.extend([
            with_tools("every_operator@llvm".into(), &tools, every_operator),
            with_tools("every_vector_form@llvm".into(), &tools, every_vector_form),
            with_tools("every_nan@llvm".into(), &tools, every_nan),
            with_tools("results_for_gcc@llvm".into(), &tools, results_for_gcc),
        ]);
        trials
    })
}

fn with_tools(
    name: String,
    tools: &Option<Arc<Tools>>,
    test: impl FnOnce(&Tools) -> Result<(), Failed> + Send + 'static,
) -> Trial {
    let (is_skipped, tools) = (tools.is_none(), tools.clone());
    Trial::test(name, move || {
        test(tools.as_deref().ok_or("a tool is missing")?)
    })
    .with_ignored_flag(is_skipped)
}

fn cases() -> impl Iterator<Item = PathBuf> {
    let mut folders = Vec::from(
        ["testsuite/programs", "testsuite/files/restructuring"].map(|it| workspace_root().join(it)),
    );
    if let Some(extra) = std::env::var_os("SYSYC_ROUND_TRIP_SUITES") {
        folders.extend(std::env::split_paths(&extra));
    }
    (folders.into_iter()).flat_map(|folder| find_files(&folder, &["sy", "sysy"]))
}

/// The programs of one file each.
fn c_cases() -> impl Iterator<Item = PathBuf> {
    let files = find_files(&workspace_root().join("testsuite/c"), &["c"]);
    files
        .into_iter()
        .filter(|it| it.with_extension("out").exists())
}

/// Runs a C program by way of our IR text and then LLVM's.
fn export_c(case: &Path, tools: &Tools) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let text = folder.path().join("a.ir");
    for level in ["-O0", "-O2"] {
        let mut sysyc = compiler::command();
        process::succeed(
            sysyc
                .args(["cc", "-w", level, "-S", "--emit=ir", "-o"])
                .args([&text, case]),
        )?;
        let ir = write_llvm(&text, "-O0", folder.path())?;
        program_test::run_executable(case, &link(&ir, Path::new("-latomic"), tools)?)?;
    }
    Ok(())
}

fn trials(case: &Path, tools: &Option<Arc<Tools>>) -> Vec<Trial> {
    let name = case
        .strip_prefix(workspace_root())
        .unwrap_or(case)
        .display();
    let dumps = DUMPED_RUNS
        .map(|run| ("-O2", run))
        .into_iter()
        .chain([(VECTORS, "loop-vectorize#1")]);
    let resumed = dumps.map(|(options, run)| {
        let case = case.to_owned();
        Trial::test(format!("{name}@after-{run}"), move || {
            resume(&case, options, run)
        })
    });
    let exported = ["-O0", "-O2", VECTORS].map(|level| {
        let case = case.to_owned();
        with_tools(format!("{name}@llvm{level}"), tools, move |tools| {
            export(&case, level, tools)
        })
    });
    resumed.chain(exported).collect()
}

/// Saves the dump after `run`, and finishes it with the passes that its heading names.
fn resume(case: &Path, options: &str, run: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let dump = folder.path().join("dump.ir");
    let mut sysyc = compiler::command();
    sysyc
        .args(options.split(' '))
        .args(["-w", "--emit=ir", "--print-after", run]);
    let text = String::from_utf8(process::run(sysyc.arg(case))?.stderr)?;
    let mut lines = text.lines();
    let rest = lines.find_map(|it| it.strip_prefix("; go on with "));
    let rest = rest.ok_or_else(|| format!("there is no dump:\n{text}"))?;
    fs::write(&dump, &text)?;

    for extension in ["in", "out"]
        .into_iter()
        .filter(|it| case.with_extension(it).exists())
    {
        fs::copy(
            case.with_extension(extension),
            dump.with_extension(extension),
        )?;
    }
    program_test::test(&dump, &format!("{options} {rest}"), None)
}

/// Runs `case` by way of LLVM IR, under QEMU.
fn export(case: &Path, level: &str, tools: &Tools) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let executable = link(
        &write_llvm(case, level, folder.path())?,
        &tools.runtime,
        tools,
    )?;
    program_test::run_executable(case, &executable)
}

fn write_llvm(case: &Path, level: &str, folder: &Path) -> Result<PathBuf, Failed> {
    let ir = folder.join("a.ll");
    let mut sysyc = compiler::command();
    process::succeed(
        sysyc
            .args(level.split(' '))
            .arg("--emit=llvm")
            .arg(case)
            .arg("-o")
            .arg(&ir),
    )?;
    Ok(ir)
}

/// Makes a RISC-V executable of `ir` and `other`, which is for gcc. clang optimises, so it makes the
/// most of anything that the LLVM IR leaves undefined.
fn link(ir: &Path, other: &Path, tools: &Tools) -> Result<PathBuf, Failed> {
    let [object, executable] = ["o", "exe"].map(|it| ir.with_extension(it));
    let mut clang = Command::new(&tools.clang);
    clang.args([
        "--target=riscv64-linux-gnu",
        "-march=rv64gc",
        "-O2",
        "-c",
        "-o",
    ]);
    process::succeed(clang.args([&object, ir]))?;
    let mut gcc = Command::new(GCC);
    process::succeed(
        gcc.args(["-static", "-O2", "-o"])
            .args([&executable, &object, other])
            .arg("-lm"),
    )?;
    Ok(executable)
}

/// gcc's callers compare whole registers, so they see a result that was not extended.
fn results_for_gcc(tools: &Tools) -> Result<(), Failed> {
    let (folder, data) = (tempfile::tempdir()?, workspace_root().join(DATA));
    let ir = write_llvm(&data.join("result_extension.ir"), "-O0", folder.path())?;
    let executable = link(&ir, &data.join("result_extension.c"), tools)?;
    Ok(process::succeed(Command::new(QEMU).arg(executable))?)
}

fn every_vector_form(tools: &Tools) -> Result<(), Failed> {
    vector_forms::programs().try_for_each(|program| {
        let folder = tempfile::tempdir()?;
        let case = program_test::interpreted_case(&program, folder.path())?;
        export(&case, "-O0", tools)
    })
}

/// Machines differ in the NaNs that they make, and LLVM's folding differs from them all.
fn every_nan(tools: &Tools) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let case = program_test::interpreted_case(include_str!("data/nans.ir"), folder.path())?;
    export(&case, "-O0", tools)?;
    let ir = write_llvm(&case, "-O0", folder.path())?;
    let [runtime, executable] = [
        workspace_root().join("driver/runtime/sylib.c"),
        folder.path().join("native"),
    ];
    for level in ["-O0", "-O2"] {
        let mut clang = Command::new(&tools.clang);
        process::succeed(
            clang
                .args([level, "-w", "-o"])
                .args([&executable, &ir, &runtime]),
        )?;
        Case::new(&case).check(&process::run(&mut Command::new(&executable))?.stdout, 0)?;
    }
    Ok(())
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

    let folder = tempfile::tempdir()?;
    let case = program_test::interpreted_case(&text, folder.path())?;
    export(&case, "-O0", tools)
}
