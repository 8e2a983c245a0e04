//! `sysyc run` and `sysyc test`.

use std::process::{Command, Stdio};

use crate::{Folder, GCC, QEMU, tools};

#[test]
fn a_program_has_its_own_streams_and_status() {
    let folder = Folder::new();
    let ran = folder
        .sysyc("run cases/sum.sy")
        .shows(0, &["Timer@0012-0018: 0H-0M-0S-", "TOTAL: "]);
    assert_eq!(ran.stdout, "500500");
    folder.write(
        "a.sy",
        "int main() { putint(getint()); putint(getch()); return 300; }",
    );
    for runner in ["sim", "interp"] {
        assert_eq!(
            folder
                .sysyc(&format!("run a.sy --runner={runner}"))
                .shows(44, &[])
                .stdout,
            "1000-1"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = Folder::new();
    folder.write("yes.sy", "int main() { while (1) putch(121); }");
    let mut sysyc = Command::new(env!("CARGO_BIN_EXE_sysyc"));
    sysyc.args(["run", "yes.sy"]).current_dir(&folder.0);
    let mut child = sysyc
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn a_fault_is_reported_with_its_function_and_line() {
    let folder = Folder::new();
    folder.write("stray.sy", "int a[4];\nint get(int i) {\nreturn a[i * 1000];\n}\nint main() { putint(7); return get(getint()); }");
    let ran = folder
        .sysyc("run stray.sy")
        .shows(125, &["stray read", "in `get`", "stray.sy:3:"]);
    assert_eq!(ran.stdout, "7");
    folder.write(
        "deep.sy",
        "void f(int n) {\nif (n) { f(n); putint(n); } }\nint main() { f(1); }",
    );
    folder
        .sysyc("run deep.sy --max-memory=4M")
        .shows(125, &["stack overflow", "in `f`", "deep.sy:"]);
    folder.write("endless.sy", "int main() { while (1); }");
    for runner in ["sim", "interp"] {
        let run = |limit| folder.sysyc(&format!("run endless.sy --runner={runner} {limit}"));
        run("--max-steps=1000").shows(125, &["step limit"]);
        run("--timeout=0.01").shows(125, &["time limit"]);
    }
    folder.write(
        "large.sy",
        "int a[9000000]; int main() { return getarray(a); }",
    );
    folder
        .sysyc("run large.sy --max-memory=1M")
        .shows(125, &["memory limit"]);
}

#[test]
fn check_finds_what_compiled_code_passes_over() {
    let folder = Folder::new();
    let faults = [
        ("int a[2][3] = {}; return a[0][n];", "out of bounds"),
        ("int x; if (n < 0) x = 1; return x;", "uninitialised"),
        ("return 1 % (n - 3);", "divided by zero"),
    ];
    for (body, message) in faults {
        folder.write(
            "a.sy",
            &format!("int f(int n) {{\n{body}\n}}\nint main() {{\nreturn f(3);\n}}"),
        );
        folder.sysyc("run -w --check a.sy").shows(
            125,
            &[message, "a.sy:2:", "return f(3)", "within this call"],
        );
    }
    folder
        .sysyc("run --check cases/sum.sy")
        .shows(0, &["500500"]);
}

#[test]
fn test_tells_why_each_case_fails() {
    let folder = Folder::new();
    folder.sysyc("test cases").shows(0, &["1 passed, 0 failed"]);
    for (name, body) in [
        ("<wrong>", "putint(2);"),
        ("refused", "x;"),
        ("endless", "while (1);"),
    ] {
        folder.write(
            &format!("cases/{name}.sy"),
            &format!("int main() {{ {body} }}"),
        );
        folder.write(&format!("cases/{name}.out"), "1\n0");
    }
    let reasons = [
        "FAIL cases/<wrong>.sy: line 1: expected \"1\", found \"2\"",
        "FAIL cases/refused.sy: error at line 1: `x` is not defined",
        "FAIL cases/endless.sy: the program runs past the step limit",
        "1 passed, 3 failed",
    ];
    folder
        .sysyc("test cases --max-steps=1000000 --junit=report.xml")
        .shows(1, &reasons);
    let report = folder.read("report.xml");
    assert!(report.contains(r#"tests="4" failures="3""#) && report.contains("&#60;wrong&#62;"));
    folder
        .sysyc("test cases --only=none")
        .shows(1, &["there is no case"]);
    folder
        .sysyc("test cases --junit=cases/sum.out")
        .shows(2, &["would overwrite"]);
}

#[test]
fn executables_run_under_qemu_a_command_and_the_simulator() {
    if tools::skips("the runners of executables", &[GCC, QEMU]) {
        return;
    }
    let folder = Folder::new();
    folder
        .sysyc("run cases/sum.sy --runner=qemu")
        .shows(0, &["500500", "TOTAL: "]);
    folder
        .sysyc("test cases --runner='qemu-riscv64 {exe}'")
        .shows(0, &["1 passed"]);
    folder
        .sysyc("test cases --runner='tail -f {exe}' --timeout=0.5")
        .shows(1, &["time limit"]);
    folder.sysyc("cases/sum.sy --emit=exe").shows(0, &[]);
    folder.sysyc("run a.out").shows(0, &["500500", "TOTAL: "]);
}

#[test]
fn an_executable_gets_its_arguments_its_input_and_the_named_folders() {
    if tools::skips("the arguments and files of an executable", &[GCC, QEMU]) {
        return;
    }
    let folder = Folder::new();
    folder.write("a.c", include_str!("data/arguments.c"));
    folder.write("cases/sum.in", "two\nlines\n");
    let mut gcc = Command::new(GCC);
    assert!(
        gcc.args(["-static", "a.c"])
            .current_dir(&folder.0)
            .status()
            .unwrap()
            .success()
    );
    let both = "10 bytes; cases/sum.out opens; a.c opens; -O2 does not; ";
    for options in ["--dir=.", "--runner=qemu", "--runner='qemu-riscv64 {exe}'"] {
        let ran = folder.sysyc(&format!("run a.out cases/sum.out {options} -- a.c -O2"));
        assert_eq!(ran.shows(0, &[]).stdout, both);
    }
    folder
        .sysyc("run --dir cases a.out cases/sum.out cases/../a.c")
        .shows(0, &["sum.out opens; cases/../a.c does not"]);
    folder.sysyc("run a.out a.c").shows(0, &["a.c does not"]);
    folder
        .sysyc("run a.out --dir=a.c")
        .shows(2, &["Not a directory"]);
    folder
        .sysyc("run a.out --dir=. --runner=qemu")
        .shows(2, &["needs the runner `sim`"]);
}
