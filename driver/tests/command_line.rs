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
