//! `cc --profile-generate`, `run --record` and `run --core`.

use crate::Folder;
use crate::cc::project;

/// With no argument, `kind` sees 0 to 3 alike; with one, it sees only 1.
const MAIN: &str = "int kind(int), twice(int);
static int step(int i) { return i < 100; }
int unused(int x) { return x > 3 ? 1 : x; }
int main(int count, char **words) {
    int sum = 0;
    for (int i = 0; step(i); i++) sum += kind(count > 1 ? 1 : i % 4);
    return sum % 7;
}";
const KIND: &str = "#include <stdlib.h>
static int step(int x) { if (x > 50) return 0; return rand() % 1; }
int kind(int x) {
    switch (x) { case 0: return 5; case 1: return step(x); case 2: return 9; case 7: return 1; }
    return 2;
}";

fn recorded(test: &str) -> Option<Folder> {
    let folder = project(test)?;
    folder.write("main.c", MAIN);
    folder.write("kind.c", KIND);
    folder
        .sysyc("cc -O2 -flto --profile-generate -c main.c kind.c")
        .shows(0, &[]);
    // With no `--record`, the probes do nothing.
    folder.build_and_run("-flto main.o kind.o").shows(1, &[]);
    folder.sysyc("run program --record=p").shows(1, &[]);
    folder.sysyc("run program --record=p again").shows(0, &[]);
    Some(folder)
}

#[test]
fn the_counts_of_several_runs_reach_each_file_and_the_whole_program() {
    let Some(folder) = recorded("recording a profile") else {
        return;
    };
    let advice = [
        "@unused(i32 %x), entered 0 {",
        "@step(i32 %i), entered 202 {",
        "(i32 %x), entered 125 {",
        ", counts 25 [0: 25, 1: 125, 2: 25]\n",
        "odds 99",
    ];
    let options = "cc -O2 --profile-use=p -Werror --verify-each";
    let apart = format!("{options} -c main.c kind.c --print-before=mem2reg#1");
    folder.sysyc(&apart).shows(0, &advice);
    // Given together, one `step` is renamed.
    let together = folder.sysyc("-x c main.c kind.c --profile-use=p -Werror --emit=ir");
    let ir = together.shows(0, &advice).stdout;
    folder.write("whole.ir", &ir);
    assert_eq!(folder.sysyc("whole.ir --emit=ir").stdout, ir);

    folder
        .sysyc(&format!("{options} -flto -c main.c kind.c"))
        .shows(0, &[]);
    let link = format!("{options} -flto -static main.o kind.o -o program");
    folder
        .sysyc(&format!("{link} --print-before=mem2reg#1"))
        .shows(0, &advice);
    folder.sysyc("run program").shows(1, &[]);
    folder.sysyc("cc -flto -c main.c kind.c").shows(0, &[]);
    folder.sysyc(&link).shows(1, &["no object has the counts"]);
}

#[test]
fn only_a_function_that_has_changed_is_stale() {
    let Some(folder) = recorded("a stale profile of C") else {
        return;
    };
    folder
        .sysyc("cc -c twice.c --profile-use=p -Werror")
        .shows(0, &[]);
    folder.write("kind.c", &KIND.replace("x > 50", "x > 60"));
    folder
        .sysyc("cc -c kind.c --profile-use=p")
        .shows(0, &["is not used for `step` [W0801]\n"]);
}

#[test]
fn the_linker_does_not_collect_the_probes() {
    let Some(folder) = recorded("probes and --gc-sections") else {
        return;
    };
    folder.build_and_run("--profile-generate -Wl,--gc-sections main.c kind.c");
    folder.sysyc("run program --record=q again").shows(0, &[]);
    assert!(folder.read("q").contains("step"));
}

#[test]
fn recording_loses_no_file() {
    let Some(folder) = recorded("what --record refuses") else {
        return;
    };
    folder
        .sysyc("run program --record=main.c")
        .shows(1, &["not written by"]);
    assert_eq!(folder.read("main.c"), MAIN);
    folder
        .sysyc("run program --record=program")
        .shows(2, &["would overwrite"]);
    let before = folder.read("p");
    folder
        .sysyc("run program --record=p --max-steps=9000")
        .shows(125, &[]);
    folder.build_and_run("main.c kind.c");
    folder
        .sysyc("run program --record=p")
        .shows(1, &["needs an executable with probes"]);
    assert_eq!(folder.read("p"), before);
}

#[test]
fn a_run_can_be_timed() {
    let folder = Folder::new();
    let profile = folder
        .sysyc("profile cases/sum.sy --core=u74")
        .shows(0, &[]);
    let cycles = profile.row("On the model")[5].replace(',', "");
    let timed = folder.sysyc("run cases/sum.sy --core=u74");
    timed.shows(0, &["500500", &format!("u74: {cycles} cycles")]);
}
