//! `--course`, as each grader calls it, and the cases that courses write.

use crate::Folder;

const PRELUDE: &str = "int a[2], b[2], n; int f(int x) { return x; } void v() {}\n";

#[test]
fn zhejiang_has_a_status_for_each_kind_of_error() {
    let folder = Folder::new();
    for (status, body) in [
        (0, "write(read());"),
        (1, "n = ;"),
        (1, "n + 1 = 2;"),
        (1, "n = n @ 2;"),
        (1, "break;"),
        (2, "a = b;"),
        (3, "int c[1] = {1, 2};"),
        (4, "n = a;"),
        (4, "int m = v();"),
        (4, "f(a);"),
        (4, "n = f;"),
        (5, "n = a + 1;"),
        (5, "n = -v();"),
        (5, "n = f + 1;"),
        (6, "n[0] = 1;"),
        (6, "f[0];"),
        (7, "return;"),
        (7, "return a;"),
        (8, "a[b] = 1;"),
        (8, "a[v()];"),
        (9, "n();"),
        (10, "m = 1;"),
        (11, "int m; int m;"),
        (12, "int c[2] = 1;"),
        (13, "f(1, 2);"),
        // Several errors in one construct.
        (10, "a = m;"),
        (10, "int c[2] = m;"),
        (10, "int c[1] = {1, m};"),
        (10, "f(1, m);"),
        (13, "f(a, b);"),
        (6, "n[a];"),
        (5, "a = b + 1;"),
        // The first faulty line decides, unless there is an error of syntax.
        (2, "a = b;\nm = 1;"),
        (1, "a = b;\nn = ;"),
    ] {
        folder.write("a.sy", &format!("{PRELUDE}int main() {{ {body} }}"));
        let ran = folder.sysyc("--course=zju a.sy");
        assert_eq!(
            (ran.status, &*ran.stdout),
            (status, ""),
            "{body}\n{}",
            ran.stderr
        );
        assert_eq!(folder.sysyc("a.sy").status, 1, "{body}");
    }
}

#[test]
fn zhejiang_names_the_output_second_and_has_its_own_runtime() {
    let folder = Folder::new();
    folder.write(
        "a.sy",
        "int getarray; int main() { write(read()); return 0; }",
    );
    folder.sysyc("--course zju a.sy a.s").shows(0, &[]);
    let assembly = folder.read("a.s");
    assert!(
        assembly.contains("call read") && assembly.contains("call write"),
        "{assembly}"
    );
    folder
        .sysyc("--course=zju a.sy a.sy")
        .shows(2, &["would overwrite the input"]);
    folder
        .sysyc("--course=zju a.sy a.s b.s")
        .shows(2, &["unexpected argument 'b.s'"]);
}

#[test]
fn peking_and_nankai_have_flags_of_their_own() {
    let folder = Folder::new();
    folder.write("a.c", crate::SUM);
    let level = |flags: &str| folder.sysyc(&format!("{flags} a.c")).shows(0, &[]).stdout;
    for (command, same) in [
        ("--course=pku -riscv a.c -o out", "--course=pku -O0"),
        ("--course=pku -perf a.c -o out", "--course=pku -O2"),
        ("--course=nku a.c -S -o out -O1", "-O2"),
        ("--course=nku a.c -llvm -o out", "--emit=llvm"),
    ] {
        folder.sysyc(command).shows(0, &[]);
        assert_eq!(folder.read("out"), level(same), "{command}");
    }
}

#[test]
fn a_private_format_is_refused_by_name() {
    for (course, flag) in [
        ("zju", "--ir"),
        ("pku", "-koopa"),
        ("nku", "-lexer"),
        ("nku", "-parser"),
    ] {
        let ran = Folder::new().sysyc(&format!("--course={course} cases/sum.sy {flag} -o out"));
        ran.shows(2, &[&format!("`{flag}` asks for a format")]);
    }
}

#[test]
fn comments_may_hold_the_input_and_the_output() {
    let folder = Folder::new();
    for (comments, status, message) in [
        ("// Input: 4 5\n// Output: 9 1", 0, "1 passed"),
        ("// Input: None\n// Output: 0 1", 0, "1 passed"),
        (
            "// Input: 4 5\n// Output: 8 1",
            1,
            r#"expected "81", found "91""#,
        ),
        ("// Input: 3 4\n// Output: 7 1", 1, "exit status"),
    ] {
        let program =
            "int main() { int x = getint() + getint(); putint(x); putint(1); return x == 7; }";
        folder.write("a.sy", &format!("{comments}\n{program}"));
        folder.sysyc("test a.sy").shows(status, &[message]);
    }
}

#[test]
fn a_case_may_have_to_be_refused_by_any_compiler() {
    let folder = Folder::new();
    let rival = format!("--compiler='{} --course=zju'", env!("CARGO_BIN_EXE_sysyc"));
    for (comment, result, status, message) in [
        ("// Semantic Error", "x", 0, "1 passed"),
        ("// Return 10", "x", 0, "1 passed"),
        ("// Return 13", "x", 1, "with status 13, not 10"),
        (
            "// Syntax Error",
            "0",
            1,
            "must be refused, but is accepted",
        ),
        ("// Nothing", "0", 0, "1 passed"),
        ("// Nothing", "x", 1, "`x` is not defined"),
    ] {
        folder.write(
            "a.sy",
            &format!("{comment}\nint main() {{ return {result}; }}"),
        );
        for compiler in ["", &rival] {
            folder
                .sysyc(&format!("test --course=zju a.sy {compiler}"))
                .shows(status, &[message]);
        }
    }
    folder.write("a.sy", "// Error\nint main() { return x; }");
    folder.sysyc("test a.sy").shows(0, &["1 passed"]);
    folder
        .sysyc("test a.sy --compiler=\"sh -c 'kill -9 $$'\"")
        .shows(1, &["is killed"]);
}

#[test]
fn blessing_writes_only_what_is_missing() {
    let folder = Folder::new();
    folder.write("cases/new.sy", "int main() { putint(5); return 3; }");
    folder.write("cases/refused.sy", "// Error\nint main() { return x; }");
    folder.write("cases/sum.out", "wrong\n0\n");
    folder
        .sysyc("test cases")
        .shows(1, &["1 passed, 2 failed\n"]);
    folder
        .sysyc("test cases --bless")
        .shows(1, &["1 passed, 1 failed, 1 blessed"]);
    assert_eq!(folder.read("cases/new.out"), "5\n3\n");
    assert_eq!(folder.read("cases/sum.out"), "wrong\n0\n");
    assert!(!folder.0.path().join("cases/refused.out").exists());
    folder
        .sysyc("test cases --bless")
        .shows(1, &["2 passed, 1 failed, 0 blessed"]);
}

#[test]
fn blessing_finds_sources_named_c_and_gives_them_their_input() {
    let folder = Folder::new();
    folder.write(
        "cases/a.c",
        "// Input: 6\nint main() { putint(7 * getint()); return 0; }",
    );
    folder.write("cases/sylib.c", "#include <stdio.h>");
    folder
        .sysyc("test --course=pku cases --bless")
        .shows(0, &["1 blessed"]);
    assert_eq!(folder.read("cases/a.out"), "42\n0\n");
    folder
        .sysyc("test --course=pku cases")
        .shows(0, &["2 passed"]);
}

#[test]
fn a_compiler_that_cannot_be_run_refuses_nothing() {
    let folder = Folder::new();
    folder.write("a.sy", "// Error\nint main() { return x; }");
    folder
        .sysyc("test a.sy --compiler=\"sh -c 'exit 127'\"")
        .shows(1, &["status 127"]);
}
