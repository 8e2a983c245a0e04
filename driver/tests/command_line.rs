//! What a file test cannot show: the files that the command reads and writes, its pipes and its
//! name.

#![cfg(unix)]

#[path = "../../testsuite/src/tools.rs"]
mod tools;

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};

const GCC: &str = "riscv64-linux-gnu-gcc";
const QEMU: &str = "qemu-riscv64";

const PROGRAM: &str = "// 求和\nint main() {\n  starttime();\n  int x = getint();\n  stoptime();\n  putf(\"%d\\n\", x + x);\n  return 3;\n}\n";

/// A scratch folder that holds `a.sy`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("a.sy", PROGRAM);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path());
        command
    }

    fn sysyc(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_sysyc"), arguments)
    }
}

fn with_input(command: &mut Command, input: &str) -> Output {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    child.wait_with_output().unwrap()
}

/// The standard output of a command that must succeed in silence.
#[track_caller]
fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The standard error of a command that must end with `status` and print nothing else.
#[track_caller]
fn stderr(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.code() == Some(status) && output.stdout.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn assembly_goes_where_it_is_sent() {
    let folder = Folder::new();
    let assembly = stdout(&mut folder.sysyc(&["a.sy"]));
    assert!(assembly.contains("main:"));

    fs::create_dir(folder.0.path().join("src")).unwrap();
    folder.write("src/b.x.sysy", PROGRAM);
    assert_eq!(stdout(&mut folder.sysyc(&["-S", "src/b.x.sysy"])), "");
    assert_eq!(folder.read("b.x.s"), assembly);
    assert_eq!(
        stdout(&mut folder.sysyc(&["a.sy", "-S", "-o", "named"])),
        ""
    );
    assert_eq!(folder.read("named"), assembly);
    assert_eq!(
        stdout(&mut folder.sysyc(&["a.sy", "-S", "-o", "-"])),
        assembly
    );
    assert_eq!(
        with_input(&mut folder.sysyc(&["-"]), PROGRAM).stdout,
        assembly.as_bytes()
    );
    assert_eq!(folder.names(), ["a.sy", "b.x.s", "named", "src"]);
}

#[test]
fn an_error_leaves_files_as_they_were() {
    let folder = Folder::new();
    folder.write("bad.sy", "int main() { return x; }");
    folder.write("warns.sy", "int main() { return 1 / 0; }");
    folder.write("old.s", "precious");
    assert!(stderr(&mut folder.sysyc(&["bad.sy", "-S"]), 1).contains("bad.sy:1:21"));
    stderr(&mut folder.sysyc(&["bad.sy", "-o", "old.s"]), 1);
    stderr(
        &mut folder.sysyc(&["warns.sy", "-Werror", "-o", "old.s"]),
        1,
    );
    stderr(
        &mut folder.sysyc(&["a.sy", "--emit=exe", "--linker=false", "-o", "old.s"]),
        1,
    );
    assert!(
        stderr(&mut folder.sysyc(&["none.sy", "-o", "old.s"]), 1).contains("cannot read none.sy")
    );
    assert!(
        stderr(&mut folder.sysyc(&["a.sy", "-o", "./a.sy"]), 2).contains("overwrite the input")
    );
    assert_eq!(folder.names(), ["a.sy", "bad.sy", "old.s", "warns.sy"]);
    assert_eq!(
        (folder.read("old.s").as_str(), folder.read("a.sy").as_str()),
        ("precious", PROGRAM)
    );
}

#[test]
fn output_goes_through_a_symbolic_link() {
    let folder = Folder::new();
    folder.write("target.s", "old");
    symlink("target.s", folder.0.path().join("link.s")).unwrap();
    stdout(&mut folder.sysyc(&["a.sy", "-o", "link.s"]));
    assert!(folder.read("target.s").contains("main:"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(stderr(Folder::new().sysyc(&["a.sy"]).stdout(writer), 0), "");
}

#[test]
fn files_as_people_save_them_give_the_same_code() {
    let folder = Folder::new();
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{PROGRAM}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let (before, after) = PROGRAM.split_once("求和").unwrap();
    // The second character's last byte is a backslash, which must not continue the comment.
    let gbk = [before.as_bytes(), b"\xC7\xF3\x95\x5C", after.as_bytes()].concat();
    let variants = [
        ("crlf.sy", PROGRAM.replace('\n', "\r\n").into()),
        ("cr.sy", PROGRAM.replace('\n', "\r").into()),
        ("no-final-newline.sysy", PROGRAM.trim_end().into()),
        ("bom.c", format!("\u{FEFF}{PROGRAM}").into()),
        (
            "include.sy",
            format!("#include \"sylib.h\" {PROGRAM}").into(),
        ),
        ("little.sy", utf16(u16::to_le_bytes)),
        ("big.sy", utf16(u16::to_be_bytes)),
        ("gbk.sy", gbk),
        ("实验 一 \"a\"\n.globl b.sy", PROGRAM.into()),
    ];
    let clean = stdout(&mut folder.sysyc(&["a.sy"]));
    for (name, bytes) in variants {
        folder.write(name, bytes);
        assert_eq!(stdout(&mut folder.sysyc(&[name])), clean, "{name}");
    }
}

#[test]
fn under_the_judges_name_o1_is_o2() {
    let folder = Folder::new();
    let dumps = |name, level| {
        stderr(
            folder
                .sysyc(&["a.sy", "-S", level, "--print-after-all"])
                .arg0(name),
            0,
        )
    };
    assert_eq!(dumps("bin/compiler", "-O1"), dumps("sysyc", "-O2"));
    assert_ne!(dumps("sysyc", "-O1"), dumps("sysyc", "-O2"));
    assert_eq!(dumps("bin/compiler", "-O0"), dumps("sysyc", "-O0"));
}

#[test]
fn ir_text_is_input_too() {
    let folder = Folder::new();
    stdout(&mut folder.sysyc(&["a.sy", "--emit=ir", "-o", "a.ir"]));
    assert_eq!(
        stdout(&mut folder.sysyc(&["a.ir", "--emit=ir"])),
        folder.read("a.ir")
    );
}

#[test]
fn an_executable_runs_and_reports_its_timers() {
    if tools::skips("--emit=exe", &[GCC, QEMU]) {
        return;
    }
    let folder = Folder::new();
    stdout(&mut folder.sysyc(&["a.sy", "--emit=exe"]));
    let run = with_input(&mut folder.command(QEMU, &["a.out"]), "21");
    assert_eq!(
        (run.stdout.as_slice(), run.status.code()),
        (&b"42\n"[..], Some(3))
    );
    let timers = String::from_utf8(run.stderr).unwrap();
    assert!(
        timers.starts_with("Timer@0003-0005: 0H-") && timers.contains("us\nTOTAL: 0H-"),
        "{timers}"
    );
}

#[test]
fn a_course_can_link_its_own_runtime() {
    if tools::skips("--runtime", &[GCC, QEMU]) {
        return;
    }
    let folder = Folder::new();
    folder.write("own.sy", "int main() { return getint(); }");
    folder.write("-own.c", "int getint(void) { return 17; }");
    stdout(&mut folder.sysyc(&["own.sy", "--emit=exe", "--runtime=-own.c", "-o", "own"]));
    assert_eq!(
        folder.command(QEMU, &["own"]).status().unwrap().code(),
        Some(17)
    );
}

#[test]
fn an_executable_has_a_table_of_source_lines() {
    if tools::skips("-g", &[GCC]) {
        return;
    }
    let folder = Folder::new();
    folder.write("\"é\\.sy", PROGRAM);
    stdout(&mut folder.sysyc(&["-g", "--verbose-asm", "--emit=exe", "\"é\\.sy"]));
    let table = stdout(&mut folder.command("riscv64-linux-gnu-objdump", &["-WL", "a.out"]));
    let rows = table.lines().filter_map(|it| it.strip_prefix("\"é\\.sy "));
    let lines: Vec<_> = rows.filter_map(|it| it.split_whitespace().next()).collect();
    assert_eq!(lines, ["3", "4", "5", "6", "7", "-"], "{table}");
}

#[test]
fn bisect_names_a_pass_of_the_back_end() {
    if tools::skips("bisect with another linker", &[GCC]) {
        return;
    }
    // This linker spoils all code but `plain.s`, so the first pass to change that looks guilty.
    let linker = r#"#!/bin/sh
        for file; do
            case $file in *.s) cmp -s "$file" plain.s || sed -i /putf/d "$file" ;; esac
        done
        exec riscv64-linux-gnu-gcc "$@""#;
    let folder = Folder::new();
    folder.write("linker", linker);
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(folder.0.path().join("linker"), executable).unwrap();
    let assembly_within = |limit: &str| {
        let mut sysyc = folder.sysyc(&["-O2", "--passes=", "a.sy", limit]);
        sysyc.output().unwrap().stdout
    };
    let plain = assembly_within("--opt-bisect-limit=0");
    folder.write("plain.s", &plain);

    let mut bisect = folder.sysyc(&["bisect", "--passes=", "--linker=./linker", "a.sy"]);
    let output = bisect.output().unwrap();
    assert_eq!(output.status.code(), Some(3), "{output:?}");
    let verdict = String::from_utf8(output.stdout).unwrap();
    assert!(
        verdict.contains("machine code is wrong.\nThe guilty pass is `"),
        "{verdict}"
    );
    assert!(verdict.contains("--- @main before "), "{verdict}");
    let limit = verdict
        .split('`')
        .find(|it| it.starts_with("--opt-bisect-limit="));
    assert_eq!(assembly_within(limit.unwrap()), plain);
}

#[test]
fn without_gcc_the_message_says_what_to_install() {
    let folder = Folder::new();
    let message = stderr(
        folder
            .sysyc(&["a.sy", "--emit=exe"])
            .env("PATH", folder.0.path()),
        1,
    );
    assert!(
        message.contains("apt install gcc-riscv64-linux-gnu"),
        "{message}"
    );
}

#[test]
fn colour_is_used_only_when_asked_for_or_on_a_terminal() {
    let folder = Folder::new();
    let diff = ["-O1", "-S", "--print-changed", "a.sy"];
    assert!(!stderr(&mut folder.sysyc(&diff), 0).contains('\x1b'));
    assert!(stderr(folder.sysyc(&diff).arg("--color=always"), 0).contains("\x1b[31m-"));
    folder.write("bad.sy", "int main() { return x; } // \x1b[2J");
    assert!(!stderr(&mut folder.sysyc(&["bad.sy"]), 1).contains('\x1b'));
    assert!(stderr(&mut folder.sysyc(&["bad.sy", "--color=always"]), 1).contains("\x1b[31m"));
}

#[test]
fn the_flags_of_gcc_mean_the_nearest_of_ours() {
    let folder = Folder::new();
    folder.write("a.sy", include_str!("../../benches/programs/nbody.sy"));
    let code = |flags: &str| stdout(folder.sysyc(&[]).args(flags.split(' ')).arg("a.sy"));
    let inert = "-O2 -mabi=lp64d -mcmodel=medany -static -fwrapv -fno-pic -Wall -Wextra";
    let meanings = [
        ("-O0", &["-O2 -O0", "-Os -O0", "-g3 -g0"][..]),
        ("-O1", &["-O", "-Os", "-Og", "-O2 -Oz", "-O2 -O -w"]),
        (
            "-O2",
            &[
                inert,
                "-O 2",
                "-Ofast",
                "-Og -O2",
                "-O2 -mtune=boom -mcpu=u74",
            ],
        ),
        ("-O2 -mtune=u74", &["-O2 -mcpu=sifive-u74"]),
        ("-O2 -mtune=x60", &["-O2 -mtune=spacemit-x60"]),
        ("-g", &["-g3", "-ggdb", "-g0 -g1"]),
    ];
    let mut seen = Vec::new();
    for (ours, spellings) in meanings {
        let expected = code(ours);
        assert!(!seen.contains(&expected), "{ours} changes nothing");
        for theirs in spellings {
            assert!(code(theirs) == expected, "{theirs} is not {ours}");
        }
        seen.push(expected);
    }
    folder.write("warns.sy", "int main() { return 1 / 0; }");
    stderr(
        &mut folder.sysyc(&["warns.sy", "-S", "-Werror", "-Wno-error"]),
        0,
    );
}

#[test]
fn an_error_names_a_flag_as_it_was_typed() {
    let folder = Folder::new();
    let refused = "-mabi=lp64 -mcmodel=large -mcpu=z80 -march=rv64imac -mfoo -fPIC -ffast-math \
                   -shared -std=c99 -Wl,-s -Ox -g9";
    for flag in refused.split(' ') {
        for command in [&["-static", "-O2"][..], &["run", "-O"]] {
            let message = stderr(folder.sysyc(command).args([flag, "a.sy", "-w"]), 2);
            assert!(message.contains(&format!("'{flag}'")), "{message}");
        }
    }
    assert!(stderr(&mut folder.sysyc(&["-mabi=ilp32", "a.sy"]), 2).contains("lp64d"));
    assert!(stderr(&mut folder.sysyc(&["-g3", "-c", "a.sy"]), 2).contains("`-g3` needs"));
}

#[test]
fn a_word_after_the_file_gets_advice() {
    let folder = Folder::new();
    for (words, advice) in [
        (&["a.sy", "out.S"][..], "use `-o out.S`"),
        (&["a.sy", "b.sy"], "one run compiles one file"),
        (
            &["-O2", "run", "a.sy"],
            "`run` must come before every option",
        ),
        (&["bensh", "cases"], "did you mean the command `bench`?"),
        (&["run", "a.sy", "a.in"], "use `< a.in`"),
    ] {
        let message = stderr(&mut folder.sysyc(words), 2);
        assert!(message.contains(advice), "{message}");
    }
    assert_eq!(folder.names(), ["a.sy"]);
}

#[test]
fn joined_dumps_point_to_one_run() {
    let folder = Folder::new();
    let dump = |flag| {
        folder.write(
            "dump.ir",
            stderr(&mut folder.sysyc(&["-O2", "-S", "a.sy", flag]), 0),
        )
    };
    dump("--print-after=licm");
    let message = stderr(&mut folder.sysyc(&["dump.ir"]), 1);
    assert!(message.contains("`--print-after=licm#1`"), "{message}");
    dump("--print-after=licm#1");
    stdout(&mut folder.sysyc(&["dump.ir"]));
}

#[test]
#[cfg(target_os = "linux")]
fn memory_that_the_machine_refuses_is_not_blamed_on_the_limit() {
    let folder = Folder::new();
    let run_in_little = |flags: &str| {
        let script = format!("ulimit -v 700000; exec \"$0\" run -O0 {flags}");
        folder.command("sh", &["-c", &script, env!("CARGO_BIN_EXE_sysyc")])
    };
    folder.write("global.sy", "int a[300000000]; int main() { return a[7]; }");
    folder.write(
        "local.sy",
        "int main() { int a[300000000]; a[7] = 0; return a[7]; }",
    );
    folder.write(
        "deep.sy",
        "int f(int n) { int a[2] = {n}; return f(n + 1) + a[0]; }\nint main() { return f(0); }",
    );
    for file in ["global.sy", "local.sy", "deep.sy"] {
        for runner in ["--runner=sim", "--runner=interp", "--check"] {
            let message = stderr(&mut run_in_little(&format!("-w {file} {runner}")), 125);
            assert!(message.contains("this machine refuses"), "{message}");
        }
    }
    folder.write("small.sy", "int main() { return 0; }");
    stdout(&mut run_in_little("small.sy --max-memory=16M"));
}
