//! The release's example programs build, and do what they did.
//!
//! Each is a module here, which spares three links of the whole compiler: it differs from the
//! released file only in that its `main` is visible. The test executable, started again, runs it.

#[path = "../../releases/0.1.0/examples/build-ir.rs"]
#[rustfmt::skip]
mod build_ir;
#[path = "../../releases/0.1.0/examples/own-pass.rs"]
#[rustfmt::skip]
mod own_pass;
#[path = "../../releases/0.1.0/examples/wrong-pass.rs"]
#[rustfmt::skip]
mod wrong_pass;

use std::process::{Command, ExitCode, Termination};
use std::{env, fs};

use libtest_mimic::{Failed, Trial};
use sysyc_testsuite::{GCC, QEMU, compiler, tools};

use crate::scratch::Scratch;

/// Names the example that a process is to be.
const ACT_AS_EXAMPLE: &str = "SYSYC_TEST_ACT_AS_EXAMPLE";

/// Runs the example that this process was started as, if any.
pub(crate) fn run_if_asked() -> Option<ExitCode> {
    Some(match env::var(ACT_AS_EXAMPLE).ok()?.as_str() {
        "build-ir" => build_ir::main().report(),
        "own-pass" => own_pass::main().report(),
        "wrong-pass" => wrong_pass::main().report(),
        other => panic!("there is no example `{other}`"),
    })
}

fn example(name: &str, arguments: &str) -> Command {
    let mut command = compiler::command();
    command
        .env(ACT_AS_EXAMPLE, name)
        .args(arguments.split_whitespace());
    command
}

pub(crate) fn trials() -> Vec<Trial> {
    let lacks_tools = tools::skips("the release's `build-ir`", &[GCC, QEMU]);
    vec![
        Trial::test("build-ir", builds_a_factorial).with_ignored_flag(lacks_tools),
        Trial::test("own-pass", masks_a_remainder),
        Trial::test("wrong-pass", is_found_by_bisect),
    ]
}

fn builds_a_factorial() -> Result<(), Failed> {
    let scratch = Scratch::new()?;
    let assembly = scratch.run(&mut example("build-ir", ""), 0)?.stdout;
    let caller = "int factorial(int); int main(void) { return factorial(5) + factorial(0); }";
    fs::write(scratch.path("factorial.s"), assembly)?;
    fs::write(scratch.path("main.c"), caller)?;
    scratch.run(
        Command::new(GCC).args(["-static", "main.c", "factorial.s"]),
        0,
    )?;
    scratch.run(Command::new(QEMU).arg("a.out"), 121).map(drop)
}

fn masks_a_remainder() -> Result<(), Failed> {
    let scratch = Scratch::new()?;
    fs::write(
        scratch.path("a.sy"),
        "int main() { return getint() % 8 == 0; }",
    )?;
    let compiled = scratch.run(&mut example("own-pass", "-O2 --remarks=my-pass a.sy"), 0)?;
    assert!(
        compiled.stderr.contains("remainder replaced by a mask"),
        "{}",
        compiled.stderr
    );
    scratch
        .run(&mut example("own-pass", "test gcd.sy sort.sy mixed.sy"), 0)
        .map(drop)
}

fn is_found_by_bisect() -> Result<(), Failed> {
    let scratch = Scratch::new()?;
    fs::write(scratch.path("gcd.in"), "-12 18")?;
    let verdict = scratch
        .run(
            &mut example("wrong-pass", "bisect gcd.sy --input gcd.in"),
            3,
        )?
        .stdout;
    assert!(
        verdict.contains("The guilty pass is `unsign`."),
        "{verdict}"
    );
    Ok(())
}
