//! A program that registers passes of its own gets the whole command line, and gets the blame
//! when they fail.

use std::process::ExitCode;

use libtest_mimic::{Failed, Trial};
use sysyc::Registry;
use sysyc_middle::pass::Pass;
use sysyc_testsuite::{compiler, process, workspace_root};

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
    compiler::main_with(&registry, || trials.into())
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
