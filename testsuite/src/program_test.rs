//! Whole programs: `NAME.sy`, with `NAME.in` as its input if there is one, must print `NAME.out`.
//!
//! As in the contest, `NAME.out` is the standard output, a line end if that lacks one, and the
//! exit status. Carriage returns and white space at the end of a line do not count.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use libtest_mimic::Failed;
use sysyc::runtime::Runtime;
use sysyc_frontend::{Diagnostics, Source};
use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir;

use crate::{compiler, difference, process, workspace_root};

/// Compiles the runtime into `folder`, which saves doing so for each program.
///
/// # Errors
/// If the RISC-V gcc is missing or fails.
pub fn build_runtime(folder: &Path) -> io::Result<PathBuf> {
    let (source, object) = (
        workspace_root().join("driver/runtime/sylib.c"),
        folder.join("sylib.o"),
    );
    let mut gcc = Command::new("riscv64-linux-gnu-gcc");
    process::succeed(
        gcc.args(["-O1", "-Wall", "-Werror", "-c"])
            .arg(source)
            .arg("-o")
            .arg(&object),
    )?;
    Ok(object)
}

/// Compiles a case with `options`, links it with `runtime`, and runs it under QEMU.
///
/// # Errors
/// If any step fails or the output is wrong.
pub fn emulate(case: &Path, options: &[&str], runtime: &Path) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let executable = folder.path().join("program");
    let mut sysyc = compiler::command();
    sysyc
        .args(options)
        .args(["--emit=exe", "--runtime"])
        .arg(runtime);
    process::succeed(sysyc.arg(case).arg("-o").arg(&executable))?;
    run_executable(case, &executable)
}

/// Runs an executable that was made from `case` under QEMU.
///
/// # Errors
/// If it is killed or its output is wrong.
pub fn run_executable(case: &Path, executable: &Path) -> Result<(), Failed> {
    let input =
        if_present(File::open(case.with_extension("in")))?.map_or(Stdio::null(), Stdio::from);
    // The contest's programs keep large arrays on the stack.
    let mut qemu = Command::new("qemu-riscv64");
    let result = process::run(qemu.args(["-s", "1024M"]).arg(executable).stdin(input))?;
    let status = result
        .status
        .code()
        .ok_or(format!("the program ended with {}", result.status))?;
    compare(case, &result.stdout, status)
}

/// Lowers a case and runs its unoptimised IR in the interpreter.
///
/// # Errors
/// If it is refused, its IR is ill formed, it traps, or its output is wrong.
pub fn interpret(case: &Path) -> Result<(), Failed> {
    let source =
        Source::decode(case.display().to_string(), &fs::read(case)?).map_err(|it| it.message)?;
    let mut diagnostics = Diagnostics::default();
    let module = sysyc_frontend::compile(&source, &mut diagnostics)
        .ok_or_else(|| format!("{:#?}", diagnostics.into_sorted()))?;
    ir::verify(&module)?;

    let input = if_present(fs::read(case.with_extension("in")))?.unwrap_or_default();
    let mut runtime = Runtime::new(&input);
    let main = module.function_named("main").ok_or("there is no `main`")?;
    let result = Interpreter::new(&module)
        .run(main, &[], &mut runtime)
        .map_err(|trap| {
            let line = trap
                .calls
                .first()
                .map_or(0, |(_, span)| source.line(span.start));
            format!("line {line}: {trap}")
        })?;
    let status = result.ok_or("`main` gave no result")?.as_i32() & 0xFF;
    compare(case, runtime.output(), status)
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn compare(case: &Path, stdout: &[u8], status: i32) -> Result<(), Failed> {
    let separator = if stdout.last().is_none_or(|&byte| byte == b'\n') {
        ""
    } else {
        "\n"
    };
    let actual = normalise(&[stdout, format!("{separator}{status}").as_bytes()].concat());
    let expected = normalise(&fs::read(case.with_extension("out"))?);
    if actual != expected {
        return Err(difference(&expected, &actual).into());
    }
    Ok(())
}

/// Drops what does not count, and escapes the bytes that are not printable ASCII.
fn normalise(output: &[u8]) -> String {
    let output: Vec<u8> = output
        .iter()
        .copied()
        .filter(|&byte| byte != b'\r')
        .collect();
    let lines = output.trim_ascii_end().split(|&byte| byte == b'\n');
    lines
        .map(|line| format!("{}\n", line.trim_ascii_end().escape_ascii()))
        .collect()
}
