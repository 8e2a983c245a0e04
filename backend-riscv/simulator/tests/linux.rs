//! Static executables from gcc: they do what they do under QEMU, and reach nothing but their streams.

#[path = "../../../testsuite/src/tools.rs"]
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sysyc_simulator::{Fault, Host, Program, Simulator, Stream};

const GCC: &str = "riscv64-linux-gnu-gcc";
const QEMU: &str = "qemu-riscv64";

#[derive(Default)]
struct Output(String);

impl Host for Output {
    fn write(&mut self, _: Stream, bytes: &[u8]) -> Result<(), Fault> {
        self.0 += &String::from_utf8_lossy(bytes);
        Ok(())
    }
}

fn compile(folder: &Path, source: &str) -> (PathBuf, Program) {
    fs::write(folder.join("a.c"), source).unwrap();
    let mut gcc = Command::new(GCC);
    gcc.args(["-static", "-O1", "-march=rv64gc_zba_zbb", "a.c"]);
    assert!(gcc.current_dir(folder).status().unwrap().success());
    let path = folder.join("a.out");
    let program = Program::from_elf(&fs::read(&path).unwrap()).unwrap();
    (path, program)
}

#[test]
fn every_instruction_agrees_with_qemu() {
    if tools::skips("the simulator against QEMU", &[GCC, QEMU]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, program) = compile(folder.path(), include_str!("instructions.c"));
    let expected =
        String::from_utf8(Command::new(QEMU).arg(path).output().unwrap().stdout).unwrap();
    let mut found = Output::default();
    assert_eq!(Simulator::new(&program).run(&mut found).unwrap().status, 0);
    let pairs = expected.lines().zip(found.0.lines());
    let wrong: Vec<_> = pairs
        .filter(|(expected, found)| expected != found)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(found.0 == expected && expected.ends_with("the heap works\n"));
}

#[test]
fn a_program_opens_no_file_and_can_abort() {
    if tools::skips("the simulator on a C program", &[GCC]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let source = format!(
        "#include <stdio.h>\n#include <stdlib.h>\n\
         int main(void) {{ if (!fopen({:?}, \"r\")) perror(\"open\"); abort(); }}",
        folder.path().join("a.c")
    );
    let (_, program) = compile(folder.path(), &source);
    let mut output = Output::default();
    let trap = Simulator::new(&program).run(&mut output).unwrap_err();
    assert_eq!(
        (output.0.as_str(), trap.fault),
        ("open: Permission denied\n", Fault::Signal(6))
    );
}
