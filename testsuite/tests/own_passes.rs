//! A program that registers passes of its own gets the whole command line, and gets the blame
//! when they fail.

use std::process::ExitCode;

use libtest_mimic::{Failed, Trial};
use sysyc::Registry;
use sysyc_middle::pass::Pass;
use sysyc_testsuite::{GCC, compiler, process, tools, workspace_root};

fn main() -> ExitCode {
    let mut registry = Registry::default();
    registry.register(Pass::function("idle", "Does nothing", |_, _| {}));
    registry.register(Pass::function("crash", "Panics", |_, _| {
        panic!("on purpose")
    }));
    registry.register(Pass::function(
        "spoil",
        "Adds an empty block",
        |function, _| {
            let block = function.add_block("empty");
            function.set_jump(function.entry(), block);
        },
    ));
    registry.register(Pass::function("hang", "Never returns", |function, _| {
        let block = function.add_block("again");
        function.set_jump(block, block);
        function.set_jump(function.entry(), block);
    }));

    let cases: [(_, &[_], _, _); 3] = [
        (
            "is_dumped",
            &["--passes=idle", "--print-after=idle"],
            0,
            "; *** after idle ***",
        ),
        (
            "panic_is_an_internal_error",
            &["--passes=crash"],
            70,
            "pass `crash` failed on function `main`: on purpose",
        ),
        (
            "bad_ir_is_an_internal_error",
            &["--passes=spoil,idle", "--verify-each"],
            70,
            "pass `spoil` failed on function `main`",
        ),
    ];
    let trials = cases.map(|(name, options, status, message)| {
        Trial::test(name, move || expect(options, status, message))
    });
    let faults = [
        ("crash", "It crashes"),
        ("spoil", "It leaves ill-formed IR"),
        ("hang", "The program no longer ends"),
    ];
    let bisections = faults.map(|(pass, evidence)| {
        Trial::test(format!("bisect_blames_{pass}"), move || {
            let verdict = bisect(&["--passes", &format!("mem2reg,{pass},dce")])?;
            let start = format!("The guilty pass is `{pass}`.\n{evidence}");
            assert!(verdict.starts_with(&start), "{verdict}");
            Ok(())
        })
    });
    let machine = || {
        let is_skipped = tools::skips("bisect with another runtime", &[GCC]);
        Trial::test("bisect_blames_machine_code", wrong_machine_code).with_ignored_flag(is_skipped)
    };
    let trials = trials
        .into_iter()
        .chain(bisections)
        .chain(std::iter::once_with(machine));
    compiler::main_with(&registry, || trials.collect())
}

/// What `bisect` says of a program that is miscompiled with `options`.
fn bisect(options: &[&str]) -> Result<String, Failed> {
    let program = workspace_root().join("examples/hello.sy");
    let output = process::run(compiler::command().arg("bisect").args(options).arg(program))?;
    assert_eq!(output.status.code(), Some(3), "{output:?}");
    Ok(String::from_utf8(output.stdout)?)
}

/// A runtime that prints nothing makes right IR into a wrong executable.
fn wrong_machine_code() -> Result<(), Failed> {
    let runtime = tempfile::Builder::new().suffix(".c").tempfile()?;
    std::fs::write(&runtime, "void putf() {} void putch() {} void putint() {}")?;
    let verdict = bisect(&["--runtime", &runtime.path().to_string_lossy()])?;
    let start = "The IR is right after every pass, but the machine code is wrong.";
    assert!(verdict.starts_with(start), "{verdict}");
    assert!(verdict.contains("No optional pass"), "{verdict}");
    Ok(())
}

fn expect(options: &[&str], status: i32, message: &str) -> Result<(), Failed> {
    let program = workspace_root().join("examples/hello.sy");
    let output = process::run(compiler::command().args(options).arg(program))?;
    let stderr = String::from_utf8(output.stderr)?;
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(
        stderr.contains(message) && !stderr.contains("panicked"),
        "{stderr}"
    );
    assert_eq!(output.stdout.is_empty(), status != 0);
    Ok(())
}
