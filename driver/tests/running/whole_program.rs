//! `sysyc cc -flto`.

use crate::Folder;
use crate::cc::project;

impl Folder {
    /// The IR that the link starts from. The program is left in `program`.
    #[track_caller]
    fn whole_program(&self, arguments: &str) -> String {
        let command = format!("cc -flto --print-before=mem2reg#1 {arguments} -o program");
        self.sysyc(&command).shows(0, &[]).stderr
    }
}

#[test]
fn objects_and_the_members_that_are_needed_become_one_module() {
    let Some(folder) = project("-flto") else {
        return;
    };
    folder.write(
        "idle.c",
        "int missing(void);\nint idle(void) { return missing(); }\n",
    );
    folder
        .sysyc("cc -O2 -flto -c main.c twice.c idle.c")
        .shows(0, &[]);
    folder
        .run("riscv64-linux-gnu-ar", "rcs libtwice.a idle.o twice.o")
        .shows(0, &[]);
    let ir = folder.whole_program("-static main.o -L. -ltwice");
    assert!(
        ir.contains("define internal i32 @twice") && !ir.contains("idle"),
        "{ir}"
    );
    assert_eq!(folder.sysyc("run program").stdout, "42\n");
    // They are ordinary objects too.
    assert_eq!(folder.build_and_run("main.o libtwice.a").stdout, "42\n");
    let whole = "-flto main.o -Wl,--whole-archive libtwice.a -Wl,--no-whole-archive";
    folder.write("missing.c", "int missing(void) { return 0; }\n");
    assert_eq!(
        folder.build_and_run(&format!("{whole} missing.c")).stdout,
        "42\n"
    );
}

#[test]
fn what_other_files_use_stays_exported() {
    let Some(folder) = project("-flto with other objects") else {
        return;
    };
    folder.write(
        "twice.c",
        "int two(void) { return 2; }\nint twice(int x) { return two() * x; }\n",
    );
    folder.sysyc("cc -c main.c").shows(0, &[]);
    folder.sysyc("cc -flto -c twice.c").shows(0, &[]);
    let ir = folder.whole_program("-static main.o twice.o");
    assert!(
        ir.contains("define i32 @twice") && ir.contains("define internal i32 @two"),
        "{ir}"
    );
    assert_eq!(folder.sysyc("run program").stdout, "42\n");
    for words in [
        "-shared twice.o",
        "-rdynamic main.o twice.o",
        "-Wl,-u,two main.o twice.o",
    ] {
        assert!(
            folder.whole_program(words).contains("define i32 @two"),
            "{words}"
        );
    }
}

#[test]
fn a_weak_definition_gives_way_with_or_without_ir() {
    let Some(folder) = project("-flto with weak symbols") else {
        return;
    };
    folder.write(
        "weak.c",
        "__attribute__((weak)) int twice(int x) { return 0; }\n",
    );
    assert_eq!(
        folder.build_and_run("-O2 -flto main.c weak.c").stdout,
        "0\n"
    );
    assert_eq!(
        folder
            .build_and_run("-O2 -flto main.c weak.c twice.c")
            .stdout,
        "42\n"
    );
    folder.sysyc("cc -c twice.c").shows(0, &[]);
    assert_eq!(
        folder
            .build_and_run("-O2 -flto main.c weak.c twice.o")
            .stdout,
        "42\n"
    );
}

#[test]
fn the_linker_keeps_its_own_rules() {
    let Some(folder) = project("-flto and the linker's rules") else {
        return;
    };
    folder
        .sysyc("cc -flto main.c twice.c twice.c")
        .shows(1, &["multiple definition"]);
    folder.write(
        "wrap.c",
        "int __real_twice(int);\nint __wrap_twice(int x) { return __real_twice(x) + 1; }\n",
    );
    assert_eq!(
        folder
            .build_and_run("-flto main.c twice.c wrap.c -Wl,--wrap=twice")
            .stdout,
        "43\n"
    );
    // The IR in a partial link is of only a part of it.
    folder.sysyc("cc -flto -c main.c").shows(0, &[]);
    folder.sysyc("cc -r main.o twice.c -o both.o").shows(0, &[]);
    assert_eq!(folder.build_and_run("-flto both.o").stdout, "42\n");
}

#[test]
fn the_world_is_closed_only_if_main_is_the_one_way_in() {
    let Some(folder) = project("-flto and a closed world") else {
        return;
    };
    let is_closed = |files: &str| folder.whole_program(files).contains("closed_world");
    assert!(is_closed("main.c twice.c"));
    assert!(!is_closed("main.c twice.c -rdynamic"));
    let early = "__attribute__((constructor)) static void early(void) {}\n";
    folder.write("early.c", early);
    assert!(!is_closed("main.c twice.c early.c"));
    folder.write(
        "again.c",
        "int main(void);\nint again(void) { return main(); }\n",
    );
    folder.sysyc("cc -c again.c").shows(0, &[]);
    assert!(!is_closed("main.c twice.c again.o"));
}
