//! `sysyc cc`, as a build system uses it.

use crate::{Folder, GCC, Ran, tools};

const MAIN: &str = "#include <stdio.h>\n#include \"twice.h\"\n\
                    int main(void) { printf(\"%d\\n\", twice(SEED)); }\n";
const TWICE: &str = "#include \"twice.h\"\nint twice(int x) { return 2 * x; }\n";

/// A folder with a program of two files and a header, or none if there is no gcc to link it.
pub(crate) fn project(test: &str) -> Option<Folder> {
    let folder = Folder::new();
    folder.write(
        "twice.h",
        "#ifndef SEED\n#define SEED 21\n#endif\nint twice(int);\n",
    );
    folder.write("main.c", MAIN);
    folder.write("twice.c", TWICE);
    (!tools::skips(test, &[GCC])).then_some(folder)
}

impl Folder {
    /// Links statically with `arguments`, and runs the result.
    #[track_caller]
    pub(crate) fn build_and_run(&self, arguments: &str) -> Ran {
        self.sysyc(&format!("cc -static {arguments} -o program"))
            .shows(0, &[]);
        self.sysyc("run program")
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}

#[test]
fn each_stage_goes_on_from_the_last() {
    let Some(folder) = project("the stages of cc") else {
        return;
    };
    folder
        .sysyc("cc -E -DSEED=4 main.c -o first.i")
        .shows(0, &[]);
    folder.sysyc("cc -S -O2 first.i twice.c").shows(0, &[]);
    folder.sysyc("cc -c first.s twice.s").shows(0, &[]);
    assert_eq!(folder.build_and_run("first.o twice.o").stdout, "8\n");
    assert_eq!(
        folder
            .build_and_run("-g main.c -x assembler twice.s")
            .stdout,
        "42\n"
    );
    folder
        .sysyc("cc -fsyntax-only main.c twice.h")
        .shows(0, &[]);
    assert!(!folder.has("main.o") && !folder.has("a.out"));
}

#[test]
fn assembly_may_use_macros() {
    let Some(folder) = project("cc on .S") else {
        return;
    };
    folder.write(
        "shift.S",
        "# it's a shift\n.globl twice\ntwice: slli a0, a0, BITS\nret\n",
    );
    assert_eq!(
        folder.build_and_run("-DBITS=2 main.c shift.S").stdout,
        "84\n"
    );
}

#[test]
fn libraries_keep_their_place_among_the_files() {
    let Some(folder) = project("the order of libraries") else {
        return;
    };
    folder.sysyc("cc -c twice.c").shows(0, &[]);
    folder
        .run("riscv64-linux-gnu-ar", "rcs libtwice.a twice.o")
        .shows(0, &[]);
    folder.write("words", "main.c -L. '-ltwice'\n-Wl,--gc-sections");
    assert_eq!(folder.build_and_run("@words").stdout, "42\n");
    folder
        .sysyc("cc -L . -l twice main.c")
        .shows(1, &["undefined reference to `twice'"]);
    assert!(!folder.has("a.out"));
}

#[test]
fn a_shared_library_is_loaded() {
    let Some(folder) =
        project("cc -shared").filter(|_| !tools::skips("cc -shared", &[crate::QEMU]))
    else {
        return;
    };
    folder.write(
        "twice.c",
        "extern int factor;\nint twice(int x) { return factor * x; }\n",
    );
    folder.write("factor.c", "int factor = 3;\n");
    folder
        .sysyc("cc -O2 -fPIC -shared twice.c -o libtwice.so")
        .shows(0, &[]);
    folder
        .sysyc("cc main.c factor.c libtwice.so -Wl,-rpath,. -o program")
        .shows(0, &[]);
    let library = folder.sysyc("cc -print-file-name=libc.so.6").stdout;
    let root = library.trim_end().strip_suffix("/lib/libc.so.6").unwrap();
    folder
        .run(crate::QEMU, &format!("-L {root} program"))
        .shows(0, &["63\n"]);
}

#[test]
fn rules_for_make_list_the_headers() {
    let Some(folder) = project("cc -M") else {
        return;
    };
    assert_eq!(
        folder.sysyc("cc -MM main.c").stdout,
        "main.o: main.c \\\n twice.h\n"
    );
    folder.sysyc("cc -M main.c").shows(0, &["/stdio.h \\\n"]);
    folder
        .sysyc("cc -c -MMD -MP twice.c -o 'cases/a $b.o'")
        .shows(0, &[]);
    let rule = "cases/a\\ $$b.o: twice.c \\\n twice.h\ntwice.h:\n";
    assert_eq!(folder.read("cases/a $b.d"), rule);
    folder
        .sysyc("cc -c -Wp,-MMD,rule -MT '$(X)' -MQ '$(Y)' twice.c")
        .shows(0, &[]);
    assert!(folder.read("rule").starts_with("$(X) $$(Y): twice.c"));
}

#[test]
fn a_flag_is_obeyed_or_harmless_or_refused() {
    let folder = Folder::new();
    folder.write(
        "a.c",
        "__STDC_VERSION__ __OPTIMIZE__ __PIE__ _REENTRANT __riscv_zba\n",
    );
    let harmless =
        "-Wall -Wno-such -Werror=x -fno-such -ffast-math -pipe -pedantic --param a=1 -mtune=rocket";
    let plain = folder.sysyc(&format!("cc -E -P a.c {harmless}"));
    assert_eq!(
        plain.stdout + &plain.stderr,
        "201710L __OPTIMIZE__ 2 _REENTRANT __riscv_zba\n"
    );
    let other = folder.sysyc("cc -E -P a.c -std=c99 -Os -fPIC -pthread -march=rv64gc_zba");
    assert_eq!(other.stdout, "199901L 1 __PIE__ 1 1000000\n");
    for flag in
        "-fshort-enums -fsanitize=address -fopenmp -std=c23 -mabi=lp64 -m32 -pg --what".split(' ')
    {
        folder.sysyc(&format!("cc -c a.c {flag}")).shows(2, &[flag]);
    }
    folder.write("b.c", "int b;\n");
    folder
        .sysyc("cc -S -Werror -fstack-protector b.c")
        .shows(0, &["warning: `-fstack-protector` has no"]);
    folder.sysyc("cc -c a.cpp").shows(2, &["a.cpp is not C"]);
    folder
        .sysyc("cc -c a.c -o")
        .shows(2, &["`-o` needs a value"]);
    folder.write("loop", "@loop");
    folder.sysyc("cc @loop").shows(2, &["without end"]);
}

#[test]
fn it_tells_what_it_is() {
    let folder = Folder::new();
    assert_eq!(
        folder.sysyc("cc -dumpmachine").stdout,
        "riscv64-linux-gnu\n"
    );
    folder
        .sysyc("cc --version")
        .shows(0, &[env!("CARGO_PKG_VERSION")]);
    folder.sysyc("cc -v").shows(0, &["Target: riscv64"]);
    folder.sysyc("cc --help").shows(0, &["-isystem"]);
    folder.sysyc("cc -O2").shows(2, &["no input file"]);
}

#[test]
fn no_file_is_lost() {
    let Some(folder) = project("the guard of cc") else {
        return;
    };
    for words in [
        "main.c twice.c -o twice.c",
        "-c twice.c -o twice.h",
        "-E twice.c -o twice.h",
        "-c twice.c -MD -MF twice.c",
    ] {
        folder
            .sysyc(&format!("cc {words}"))
            .shows(2, &["would overwrite the input"]);
    }
    folder
        .sysyc("cc -c main.c twice.c -o both.o")
        .shows(2, &["`-o` names one file"]);
    folder.write("program", "old");
    folder
        .sysyc("cc main.c -o program")
        .shows(1, &["linking failed"]);
    assert_eq!(
        (
            folder.read("twice.c").as_str(),
            folder.read("program").as_str()
        ),
        (TWICE, "old")
    );
}

#[test]
fn a_faulty_file_does_not_hide_the_next() {
    let folder = Folder::new();
    folder.write("a.c", "int a = ;\n");
    folder.write("b.c", "int b;\n");
    folder
        .sysyc("cc -S a.c none.c b.c")
        .shows(1, &["a.c:1:", "cannot read none.c"]);
    assert!(!folder.has("a.s") && folder.has("b.s"));
}

#[test]
fn c_that_is_read_as_sysy_gets_advice() {
    let folder = Folder::new();
    folder.write("a.c", "int main() { for (;;); }\n");
    folder
        .sysyc("a.c")
        .shows(1, &["SysY has no `for`", "`sysyc cc`"]);
    folder.write("a.c", "int main() { return x; }\n");
    assert!(
        !folder
            .sysyc("a.c")
            .shows(1, &[])
            .stderr
            .contains("sysyc cc")
    );
}

#[test]
fn the_table_of_lines_names_each_file() {
    let folder = Folder::new();
    folder.write("a.h", "\nint f(int x) { return x + 1; }\n");
    folder.write("a.c", "#include \"a.h\"\nint g(int x) { return x - 1; }\n");
    let parts = [
        ".file 1 \"a.c\"",
        ".file 2 \"a.h\"",
        ".loc 2 2",
        ".loc 1 2",
        "# line 2 of a.h: int f",
    ];
    folder
        .sysyc("cc -S -g -fverbose-asm a.c -o -")
        .shows(0, &parts);
}
