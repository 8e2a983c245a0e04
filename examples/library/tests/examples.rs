//! The examples do what they say.

#[path = "../../../testsuite/src/tools.rs"]
mod tools;

use std::fs;
use std::path::Path;
use std::process::Command;

/// The standard output of a command that must end with `status`.
#[track_caller]
fn stdout(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn bisect_names_a_wrong_pass_wherever_it_stands() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("input");
    fs::write(&input, "-12 18").unwrap();
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("../gcd.sy");
    let compiler = || Command::new(env!("CARGO_BIN_EXE_wrong-pass"));
    let options = ["-O2", "--disable-pass=unsign", "--print-pipeline"];
    let pipeline = stdout(compiler().args(options), 0);
    let sound: Vec<_> = pipeline.trim().split(',').collect();
    assert!(sound.len() >= 5);
    for place in 0..=sound.len() {
        let passes = [&sound[..place], &["unsign"], &sound[place..]].concat();
        let mut bisect = compiler();
        bisect.args(["bisect", "--passes", &passes.join(","), "--input"]);
        let verdict = stdout(bisect.args([&input, &program]), 3);
        for part in [
            "The guilty pass is `unsign`.",
            "= urem i32",
            &format!("`--opt-bisect-limit={place}` stops before it"),
        ] {
            assert!(verdict.contains(part), "at place {place}:\n{verdict}");
        }
    }
}

#[test]
fn the_own_pass_keeps_a_remainder_whose_sign_matters() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("a.sy");
    let text = "int main() { int x = getint(); if (x % 4 != 0) return x % 8 == -3; return x % 2; }";
    fs::write(&program, text).unwrap();
    let mut compiler = Command::new(env!("CARGO_BIN_EXE_own-pass"));
    compiler.args(["--passes=mem2reg,my-pass", "--emit=ir"]);
    let ir = stdout(compiler.arg(program), 0);
    assert_eq!(ir.matches("= and i32").count(), 1, "{ir}");
    assert_eq!(ir.matches("= srem i32").count(), 2, "{ir}");
}

#[test]
fn the_built_function_can_be_called_from_c() {
    if tools::skips("a call from C", &["riscv64-linux-gnu-gcc", "qemu-riscv64"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let assembly = stdout(&mut Command::new(env!("CARGO_BIN_EXE_build-ir")), 0);
    let caller = "int factorial(int); int main(void) { return factorial(5) + factorial(0); }";
    fs::write(folder.path().join("factorial.s"), assembly).unwrap();
    fs::write(folder.path().join("main.c"), caller).unwrap();
    let mut gcc = Command::new("riscv64-linux-gnu-gcc");
    gcc.args(["-static", "main.c", "factorial.s"]);
    stdout(gcc.current_dir(&folder), 0);
    stdout(
        Command::new("qemu-riscv64").arg(folder.path().join("a.out")),
        121,
    );
}

#[test]
fn the_loop_pass_is_short_and_keeps_the_results_of_the_examples() {
    assert!(include_str!("../src/bin/loop-pass.rs").lines().count() < 80);
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for factor in [0, 1, 4, 50, 200] {
        let passes = format!("--passes=mem2reg,loop-rotate,peel-odd<factor={factor}>");
        let mut compiler = Command::new(env!("CARGO_BIN_EXE_loop-pass"));
        compiler.args(["test", "--verify-each", &passes]);
        stdout(compiler.arg(examples), 0);
    }
}
