//! `sysyc bench`.

use crate::{Folder, GCC, QEMU, tools};

fn number(text: &str) -> f64 {
    text.replace(',', "").parse().unwrap()
}

#[test]
fn rivals_get_ratios_and_wrong_answers_get_no_time() {
    let folder = Folder::new();
    folder.write("cases/wrong.sy", "int main() { return 1; }");
    folder.write("cases/wrong.out", "0");
    let ran = folder.sysyc("bench cases --against -O0 --save=a.json");
    let ran = ran.shows(1, &["FAIL wrong (sysyc): exit status", "(1 of 2)"]);
    assert_eq!(ran.row("wrong"), ["wrong", "FAIL", "FAIL"]);
    let slow = folder.sysyc("bench cases/sum.sy -O0").shows(0, &[]);
    let ratio = number(slow.row("sum")[1]) / number(ran.row("sum")[1]);
    assert_eq!(ran.row("sum")[5], format!("{ratio:.3}"));
    assert_eq!(ran.row("100.0"), ["sysyc", "1", "100.0"]);
    assert!(ran.stdout.contains(&format!(" {:.1}\n", 100.0 / ratio)));
}

#[test]
fn a_baseline_catches_a_regression() {
    let folder = Folder::new();
    folder.sysyc("bench cases --save=a.json").shows(0, &[]);
    let gate = "bench cases --baseline=a.json --fail-on-regression=0";
    folder.sysyc(gate).shows(0, &["vs baseline", "1.000"]);
    folder
        .sysyc(&format!("{gate} -O0"))
        .shows(4, &["REGRESSION sum"]);
    folder
        .sysyc(&format!("{gate} --core=u74"))
        .shows(1, &["was measured on the model of boom"]);
    folder.write(
        "a.json",
        &folder
            .read("a.json")
            .replace("\"version\": 1", "\"version\": 999"),
    );
    folder.sysyc(gate).shows(1, &["needs a newer sysyc"]);
    folder.write("a.json", "[");
    folder
        .sysyc(gate)
        .shows(1, &["not written by `sysyc bench --save`"]);
}

/// Never change these samples: users have files like them.
#[test]
fn results_of_version_1_open() {
    let folder = Folder::new();
    folder.write("a.json", include_str!("data/bench-1.json"));
    let ran = folder.sysyc("bench cases --baseline=a.json").shows(0, &[]);
    assert_eq!(
        ran.row("sum")[5],
        format!("{:.3}", 20_000.0 / number(ran.row("sum")[1]))
    );
    folder.write("a.json", include_str!("data/bench-1-clocked.json"));
    let gate = "bench cases --runner=interp --baseline=a.json --fail-on-regression=50";
    folder.sysyc(gate).shows(4, &["spread", "REGRESSION sum"]);
}

#[test]
fn ablation_shows_what_a_pass_is_worth() {
    let ran = Folder::new()
        .sysyc("bench cases --ablate --passes=mem2reg,form-switch")
        .shows(0, &[]);
    assert!(number(ran.row("mem2reg")[2]) > 1.0, "{ran:?}");
    assert_eq!(ran.row("form-switch"), ["form-switch", "1.000", "1.000"]);
}

#[test]
fn any_compiler_can_be_a_rival() {
    if tools::skips(
        "bench against other compilers",
        &[GCC, "riscv64-linux-gnu-g++", QEMU],
    ) {
        return;
    }
    let folder = Folder::new();
    let itself = shlex::try_quote(env!("CARGO_BIN_EXE_sysyc")).unwrap();
    let itself = format!("{itself} -O2");
    let itself = shlex::try_quote(&itself).unwrap();
    let ran = folder.sysyc(&format!(
        "bench cases --against {itself} --against 'gcc -fwrapv' --against false"
    ));
    let ran = ran.shows(0, &["FAIL sum (false): the compiler exits with status 1"]);
    // Our own linking is timed as that of GNU ld is, but for which cache lines start out cold.
    assert!((0.9..1.1).contains(&number(ran.row("sum")[5])), "{ran:?}");
    assert!(number(ran.row("sum")[6]) > 0.0);
    folder
        .sysyc("bench cases --runner=qemu --repeats=2")
        .shows(0, &["milliseconds", "%"]);
}

#[test]
fn only_a_good_run_renews_its_baseline() {
    let folder = Folder::new();
    folder.sysyc("bench cases -O1 --save a.json").shows(0, &[]);
    let first = folder.read("a.json");
    let renew = "bench cases --baseline a.json --save ./a.json";
    let gate = format!("{renew} --fail-on-regression 5 -O0");
    folder.sysyc(&gate).shows(4, &["NOT SAVED"]);
    folder
        .sysyc(&format!("{renew} --max-steps 1"))
        .shows(1, &["NOT SAVED"]);
    assert_eq!(folder.read("a.json"), first);
    folder.sysyc(&format!("{gate} --save b.json")).shows(4, &[]);
    folder.sysyc(&format!("{renew} -O0")).shows(0, &[]);
    assert_eq!(folder.read("a.json"), folder.read("b.json"));
}

#[test]
fn a_case_that_has_gone_since_the_baseline_is_noted() {
    let folder = Folder::new();
    folder.write("gone.sy", "int main() { return 0; }");
    folder.write("gone.out", "0");
    folder
        .sysyc("bench cases gone.sy --save a.json")
        .shows(0, &[]);
    folder
        .sysyc("bench cases --baseline a.json")
        .shows(0, &["MISSING gone"]);
    let ran = folder.sysyc("bench cases --baseline a.json --only sum");
    assert!(!ran.shows(0, &[]).stdout.contains("MISSING"));
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::new();
    for name in [b"cases/a\xfe", b"cases/a\xff"] {
        let path = folder.0.path().join(std::ffi::OsStr::from_bytes(name));
        std::fs::write(path.with_extension("sy"), "int main() { return 0; }").unwrap();
        std::fs::write(path.with_extension("out"), "0").unwrap();
    }
    folder.sysyc("bench cases").shows(0, &[r"a\xFE", r"a\xFF"]);
}

#[test]
fn a_blank_compiler_is_refused() {
    for command in ["bench cases --against ''", "test cases --compiler ' '"] {
        Folder::new()
            .sysyc(command)
            .shows(2, &["expected a command"]);
    }
}

#[test]
fn constructors_and_destructors_count_only_with_startup() {
    if tools::skips("bench with start-up", &[GCC]) {
        return;
    }
    let folder = Folder::new();
    folder.write("a.out", "0");
    folder.write("a.sy", "int main() { return 0; }");
    let instructions = |options: &str| {
        let ran = folder.sysyc(&format!("bench a.sy {options}")).shows(0, &[]);
        number(ran.row("a  ")[2])
    };
    let (main, whole) = (
        instructions(""),
        instructions("--with-startup --save a.json"),
    );
    assert!(
        main < 5.0 && (100.0..1000.0).contains(&whole),
        "{main} {whole}"
    );
    let mixed = folder.sysyc("bench a.sy --baseline a.json");
    mixed.shows(1, &["was measured on the model of boom, with start-up"]);

    let nops = r#"{ __asm__ volatile(".rept 2000\nnop\n.endr"); }"#;
    let hooks = ["constructor", "destructor"]
        .map(|it| format!("__attribute__(({it}(101))) static void {it}(void) {nops}\n"));
    folder.write("hooks.c", &hooks.concat());
    assert_eq!(instructions("--runtime hooks.c"), main);
    let hooked = instructions("--runtime hooks.c --with-startup");
    assert!((4000.0..5000.0).contains(&hooked), "{hooked}");
}

#[test]
fn timing_vector_code_without_a_vector_unit_comes_with_a_warning() {
    let folder = Folder::new();
    for command in ["bench cases", "profile cases/sum.sy"] {
        let warns = |options: &str| {
            let ran = folder.sysyc(&format!("{command} {options}")).shows(0, &[]);
            ran.stderr.contains("has no vector unit")
        };
        assert!(warns("-march=rv64gcv") && !warns(""), "{command}");
        assert!(warns("-march=rv64gcv -mtune=x60 --core=u74"), "{command}");
        assert!(!warns("-march=rv64gcv --core=x60") && !warns("-march=rv64gcv -mtune=x60"));
    }
}

#[test]
fn the_vector_code_of_rivals_is_timed_on_the_x60() {
    let programs = [GCC, "riscv64-linux-gnu-g++", "clang-22"];
    if tools::skips("bench against vector code", &programs) {
        return;
    }
    let folder = Folder::new();
    folder.write(
        "cases/squares.sy",
        "int a[1000];\n\
         int main() {\n\
           int n = getint(), i = 0, sum = 0;\n\
           while (i < n) { a[i] = i * i; i = i + 1; }\n\
           while (i > 0) { i = i - 1; sum = sum + a[i] % 7; }\n\
           putint(sum);\n\
           return 0;\n\
         }",
    );
    folder.write("cases/squares.in", "1000");
    folder.write("cases/squares.out", "2001\n0");
    let ran = folder.sysyc(
        "bench cases/squares.sy -march=rv64gcv -mtune=x60 --against gcc --against clang \
         --against 'clang -fno-vectorize'",
    );
    let ran = ran.shows(0, &["x60"]);
    let [gcc, vectors, scalars] = [5, 6, 7].map(|it| number(ran.row("squares")[it]));
    assert!(gcc > 0.0 && vectors < scalars, "{ran:?}");
}

#[test]
fn a_baseline_in_other_units_or_from_another_runner_is_refused() {
    let folder = Folder::new();
    let modelled = include_str!("data/bench-1.json");
    let clocked = include_str!("data/bench-1-clocked.json");
    for (saved, runner, reason) in [
        (
            clocked.replace("interp", "sim").replace("null", "\"boom\""),
            "sim",
            "has `sum` in microseconds, and this run counts cycles",
        ),
        (
            modelled
                .replace("sim", "interp")
                .replace("\"boom\"", "null"),
            "interp",
            "has `sum` in cycles, and this run counts microseconds",
        ),
        (
            modelled.replace("sim", "qemu"),
            "sim",
            "was measured on the runner `qemu`",
        ),
        (
            clocked.replace("null", "null, \"with_startup\": true"),
            "interp",
            "was measured on the runner `interp`, with start-up",
        ),
    ] {
        folder.write("a.json", &saved);
        let ran = folder.sysyc(&format!("bench cases --baseline=a.json --runner={runner}"));
        assert_eq!(ran.shows(1, &[reason]).stdout, "");
    }
}

#[test]
fn a_baseline_from_another_command_is_refused() {
    if tools::skips("bench with a command as the runner", &[GCC, QEMU]) {
        return;
    }
    let folder = Folder::new();
    let bench = |runner: &str, options: &str| {
        folder.sysyc(&format!(
            "bench cases --repeats=1 --runner='{runner} {{exe}}' {options}"
        ))
    };
    bench(QEMU, "--save=a.json").shows(0, &[]);
    let same = bench(QEMU, "--baseline=a.json").shows(0, &["vs baseline"]);
    assert_eq!(same.stderr, "");
    bench(&format!("env {QEMU}"), "--baseline=a.json")
        .shows(1, &["was measured on the runner `qemu-riscv64 {exe}`"]);

    let unnamed = include_str!("data/bench-1-clocked.json").replace("interp", "command");
    folder.write("a.json", &unnamed);
    bench(QEMU, "--baseline=a.json").shows(0, &["vs baseline", "does not say which command"]);
}
