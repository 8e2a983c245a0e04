//! The other commands, with `-x c`.

use std::fs;

use crate::cc::project;

const SPIN: &str = "#include <stdlib.h>\nint twice(int x) {\n  int sum = 0;\n  \
                    for (int i = 0; i < 3000; i++)\n    sum += rand() % 2 ? x : 1;\n  return sum > 0;\n}\n";

#[test]
fn run_takes_files_flags_and_arguments() {
    let Some(folder) = project("run -x c") else {
        return;
    };
    assert_eq!(
        folder.sysyc("run -x c main.c twice.c -DSEED=5 -lm").stdout,
        "10\n"
    );
    folder
        .sysyc("run -x c --check main.c twice.c")
        .shows(1, &["has no C library, and the program uses `printf`"]);
    folder.sysyc("cc -c twice.c").shows(0, &[]);
    assert_eq!(folder.sysyc("run -xc twice.o main.c").stdout, "42\n");
    folder.write(
        "echo.c",
        "int puts(const char *);\nint main(int n, char **v) { puts(v[2]); return n; }\n",
    );
    folder
        .sysyc("run -x c echo.c -- a.c -Db")
        .shows(3, &["-Db\n"]);
    folder.write(
        "twice.c",
        "int twice(int x) {\n  return *(volatile int *)(long)x;\n}\n",
    );
    folder
        .sysyc("run -x c -O0 main.c twice.c")
        .shows(125, &["twice.c:2:", "in `twice`"]);
    folder
        .sysyc("run -x c main.c twice.c twice.c")
        .shows(1, &["`twice` is defined twice"]);
}

#[test]
fn a_case_is_a_file_or_a_folder() {
    let Some(folder) = project("test and bench -x c") else {
        return;
    };
    fs::create_dir(folder.0.path().join("cases/two")).unwrap();
    for name in ["main.c", "twice.c"] {
        folder.write(&format!("cases/two/{name}"), &folder.read(name));
    }
    folder.write("cases/two.out", "42\n0\n");
    folder.write("cases/one.c", "int main(void) { return 3; }\n");
    folder.write("cases/one.out", "3\n");
    folder
        .sysyc("test -x c -I. cases")
        .shows(0, &["2 passed, 0 failed"]);
    folder
        .sysyc("test -x c -I. -DSEED=1 cases")
        .shows(1, &["FAIL cases/two: line 1"]);
    let table = folder
        .sysyc("bench -x c -I . cases/two --against gcc --against -O0")
        .shows(0, &["gcc"]);
    assert_eq!(table.row("two")[0], "two");
}

#[test]
fn a_profile_names_files_and_library_functions() {
    let Some(folder) = project("profile -x c") else {
        return;
    };
    folder.write("twice.c", SPIN);
    let parts = [
        "twice.c:5: sum += rand()",
        "random_r (library)",
        "(the C library)",
        "lines twice.c:4-5, in twice",
    ];
    folder
        .sysyc("profile -x c main.c twice.c --save saved")
        .shows(0, &parts);
    let ir = folder.sysyc("-x c main.c twice.c --profile-use saved --emit=ir");
    assert_eq!(ir.shows(0, &["odds 99"]).stderr, "");
}

#[test]
fn passes_are_shown_on_each_file() {
    let Some(folder) = project("remarks on C") else {
        return;
    };
    folder
        .sysyc("-x c -O2 main.c twice.c --remarks=inline")
        .shows(0, &["main.c:3:", "[inline]"]);
    folder
        .sysyc("cc -O2 -c twice.c --print-after mem2reg")
        .shows(0, &["define i32 @twice"]);
    let page = folder.sysyc("cc -O2 --emit=html main.c twice.c");
    let page = page.shows(0, &["// twice.c\\n#include", "[6,\"twice.c\",1]"]);
    assert!(
        !page.stdout.contains("_IO_FILE"),
        "the system's headers are left out"
    );
}

#[test]
fn bisect_runs_c_with_its_library() {
    let Some(folder) = project("bisect -x c") else {
        return;
    };
    folder
        .sysyc("bisect -x c main.c twice.c")
        .shows(0, &["No fault found"]);
    // What it prints is where its stack is, which a pass may well change.
    folder.write(
        "twice.c",
        "int twice(int x) { int a[99]; a[x] = 1; return (long)&x % 4096; }\n",
    );
    folder
        .sysyc("bisect -x c main.c twice.c")
        .shows(3, &["The guilty pass is", "Line 1 of the output"]);
}
