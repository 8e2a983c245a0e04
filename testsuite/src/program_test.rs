//! Whole programs, which are found and judged by the code behind `sysyc test`.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::Failed;
use sysyc::Case;
use sysyc::runtime::Runtime;
use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir;

use crate::{GCC, QEMU, compiler, process, workspace_root};

/// The folders that `SYSYC_SUITES` lists.
pub fn further_folders() -> Vec<PathBuf> {
    let list = std::env::var_os("SYSYC_SUITES").unwrap_or_default();
    std::env::split_paths(&list)
        .filter(|folder| folder != Path::new(""))
        .collect()
}

/// The name and the path of each program in `folder` but those in Cool, which has its own configurations.
///
/// # Panics
/// If there is none.
pub fn cases(folder: &Path) -> Vec<(String, PathBuf)> {
    let cases = Case::find(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    assert!(
        !cases.is_empty(),
        "there is no case in {}",
        folder.display()
    );
    let paths = cases
        .iter()
        .map(Case::source)
        .filter(|it| it.extension().is_none_or(|it| it != "cl"));
    let name = |path: &Path| {
        path.strip_prefix(workspace_root())
            .unwrap_or(path)
            .display()
            .to_string()
    };
    paths.map(|path| (name(path), path.to_owned())).collect()
}

/// Compiles the runtime into `folder`, which saves doing so for each program.
///
/// # Errors
/// If the RISC-V gcc is missing or fails.
pub fn build_runtime(folder: &Path) -> io::Result<PathBuf> {
    let (source, object) = (
        workspace_root().join("driver/runtime/sylib.c"),
        folder.join("sylib.o"),
    );
    let mut gcc = Command::new(GCC);
    process::succeed(
        gcc.args(["-O1", "-Wall", "-Werror", "-c"])
            .arg(source)
            .arg("-o")
            .arg(&object),
    )?;
    Ok(object)
}

/// Saves IR text in `folder` as a case that must print what the interpreter does, and exit with 0.
///
/// # Errors
/// If the text is faulty or prints nothing.
pub fn interpreted_case(text: &str, folder: &Path) -> Result<PathBuf, Failed> {
    let module = ir::parse(text)?;
    let mut runtime = Runtime::new(b"");
    let main = module.function_named("main").ok_or("there is no `main`")?;
    Interpreter::new(&module).run(main, &[], &mut runtime)?;
    if runtime.output().is_empty() {
        return Err("the program prints nothing".into());
    }
    let case = folder.join("case.ir");
    fs::write(&case, text)?;
    fs::write(
        case.with_extension("out"),
        [runtime.output(), b"0"].concat(),
    )?;
    Ok(case)
}

/// Runs `sysyc test` on one case, with `options` and any `runtime`.
///
/// # Errors
/// With what it says, if the case fails.
pub fn test(case: &Path, options: &str, runtime: Option<&Path>) -> Result<(), Failed> {
    let mut sysyc = compiler::command();
    sysyc
        .args(["test", "--timeout=240"])
        .args(options.split(' '))
        .arg(case);
    if let Some(runtime) = runtime {
        sysyc.arg("--runtime").arg(runtime);
    }
    let result = process::run(&mut sysyc)?;
    if !result.status.success() || result.stdout != b"1 passed, 0 failed\n" {
        return Err(String::from_utf8_lossy(&[result.stdout, result.stderr].concat()).into());
    }
    Ok(())
}

/// Runs an executable that was made from `case` under QEMU.
///
/// # Errors
/// If it is killed or its output is wrong.
pub fn run_executable(case: &Path, executable: &Path) -> Result<(), Failed> {
    let (case, mut input) = (Case::new(case), tempfile::tempfile()?);
    input.write_all(&case.input()?)?;
    input.rewind()?;
    // The contest's programs keep large arrays on the stack.
    let mut qemu = Command::new(QEMU);
    let result = process::run(qemu.args(["-s", "1024M"]).arg(executable).stdin(input))?;
    let status = result
        .status
        .code()
        .ok_or(format!("the program ended with {}", result.status))?;
    Ok(case.check(&result.stdout, status as u8)?)
}
