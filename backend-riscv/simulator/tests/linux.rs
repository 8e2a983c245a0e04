//! Static executables from gcc: they do what they do under QEMU, and reach nothing but their streams and
//! the folders that they are given.

#[path = "../../../testsuite/src/tools.rs"]
mod tools;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sysyc_simulator::cores::U74;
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
    compile_with(folder, source, "-march=rv64gc_zba_zbb -lm")
}

fn compile_with(folder: &Path, source: &str, flags: &str) -> (PathBuf, Program) {
    fs::write(folder.join("a.c"), source).unwrap();
    fs::write(folder.join("show.h"), include_str!("show.h")).unwrap();
    fs::write(folder.join("operands.h"), include_str!("operands.h")).unwrap();
    let mut gcc = Command::new(GCC);
    gcc.args(["-static", "-O1", "a.c"]).args(flags.split(' '));
    assert!(gcc.current_dir(folder).status().unwrap().success());
    let path = folder.join("a.out");
    let program = Program::from_elf(&fs::read(&path).unwrap()).unwrap();
    (path, program)
}

#[test]
fn every_instruction_agrees_with_qemu() {
    compare_instructions(
        include_str!("instructions.c"),
        "-march=rv64gc_zba_zbb -lm",
        QEMU,
        "the heap works\n",
    );
}

#[test]
fn every_instruction_of_rv32_agrees_with_qemu() {
    let flags =
        "-march=rv32gc -mabi=ilp32d -nostdlib -ffreestanding -fno-pic -mno-relax -Wl,--no-relax";
    compare_instructions(
        include_str!("instructions32.c"),
        flags,
        "qemu-riscv32",
        "done 00000000\n",
    );
}

fn compare_instructions(source: &str, flags: &str, qemu: &str, last_line: &str) {
    if tools::skips("the simulator against QEMU", &[GCC, qemu]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, program) = compile_with(folder.path(), source, flags);
    compare_lines(
        Command::new(qemu).arg(path),
        &Simulator::new(&program),
        last_line,
    );
}

#[test]
fn every_vector_instruction_agrees_with_qemu() {
    if tools::skips("the simulator's vectors against QEMU", &[GCC, QEMU]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, program) = compile_with(folder.path(), include_str!("vectors.c"), "-march=rv64gcv");
    for bits in [128, 256] {
        let mut qemu = Command::new(QEMU);
        qemu.args(["-cpu", &format!("rv64,v=true,vlen={bits},vext_spec=v1.0")]);
        qemu.arg(&path).arg("truncate by frm");
        compare_lines(
            &mut qemu,
            &Simulator::new(&program).vector_bits(bits),
            "done\n",
        );
    }
}

fn compare_lines(qemu: &mut Command, simulator: &Simulator<'_>, last_line: &str) {
    let expected = String::from_utf8(qemu.output().unwrap().stdout).unwrap();
    let mut found = Output::default();
    assert_eq!(simulator.run(&mut found).unwrap().status, 0);
    let pairs = expected.lines().zip(found.0.lines());
    let wrong: Vec<_> = pairs
        .filter(|(expected, found)| expected != found)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(found.0 == expected && expected.ends_with(last_line));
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

/// Runs `source` on both, each time with an empty folder as its first argument.
fn agrees_with_qemu(source: &str) {
    if tools::skips("C programs against QEMU", &[GCC, QEMU]) {
        return;
    }
    let [folder, theirs, ours] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let (path, program) = compile(folder.path(), source);
    let arguments = |folder: &Path| -> [OsString; 4] {
        [
            path.clone().into(),
            folder.into(),
            "two words".into(),
            "".into(),
        ]
    };
    let expected = Command::new(QEMU)
        .args(arguments(theirs.path()))
        .output()
        .unwrap();
    assert!(
        expected.status.success() && !expected.stdout.is_empty(),
        "{expected:?}"
    );
    let (arguments, folders) = (arguments(ours.path()), [ours.path().to_owned()]);
    let mut found = Output::default();
    let simulator = Simulator::new(&program)
        .arguments(&arguments)
        .folders(&folders)
        .cores(4);
    let status = simulator.run(&mut found).map(|it| it.status);
    assert_eq!(found.0, String::from_utf8(expected.stdout).unwrap());
    assert_eq!(status, Ok(0));
}

#[test]
fn memory_is_given_and_taken_back_as_under_qemu() {
    agrees_with_qemu(include_str!("memory.c"));
}

#[test]
fn files_are_as_under_qemu() {
    agrees_with_qemu(include_str!("files.c"));
}

#[test]
fn arguments_clocks_and_signals_are_as_under_qemu() {
    agrees_with_qemu(include_str!("process.c"));
}

#[test]
fn threads_are_as_under_qemu() {
    agrees_with_qemu(include_str!("threads.c"));
}

#[test]
fn a_thread_needs_a_core_and_can_wait_in_vain() {
    if tools::skips("the simulator on a C program", &[GCC]) {
        return;
    }
    let source = "#include <pthread.h>\n#include <unistd.h>\n\
                  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n\
                  void *take(void *it) { pthread_mutex_lock(&lock); return it; }\n\
                  int main(void) { pthread_t other; take(0);\n\
                  return pthread_create(&other, 0, take, 0) ?: pthread_join(other, 0); }";
    let folder = tempfile::tempdir().unwrap();
    let (_, program) = compile(folder.path(), source);
    let run = |it: Simulator<'_>| it.run(&mut ()).map(|it| it.status).map_err(|it| it.fault);
    const EAGAIN: u8 = 11;
    assert_eq!(run(Simulator::new(&program)), Err(Fault::Threads));
    assert_eq!(run(Simulator::new(&program).cores(1)), Ok(EAGAIN));
    assert_eq!(run(Simulator::new(&program).cores(2)), Err(Fault::Deadlock));
}

#[test]
fn cores_run_side_by_side_and_pay_for_a_line_that_moves() {
    if tools::skips("the simulator on a C program", &[GCC]) {
        return;
    }
    const STEPS: u64 = 200_000;
    let folder = tempfile::tempdir().unwrap();
    let counts = |other_place: usize| {
        let source = format!(
            "#include <pthread.h>\n_Alignas(64) volatile long words[16];\n\
             void *count(void *at) {{ for (int i = 0; i < {STEPS}; i++) words[(long)at]++; return 0; }}\n\
             int main(void) {{ pthread_t other; pthread_create(&other, 0, count, (void *){other_place});\n\
             count(0); return pthread_join(other, 0); }}"
        );
        let (_, program) = compile(folder.path(), &source);
        let run = || {
            Simulator::new(&program)
                .cores(2)
                .timed_on(&U74)
                .run(&mut ())
                .unwrap()
        };
        assert_eq!(run(), run());
        run().counts
    };
    let (apart, in_one_line) = (counts(8), counts(1));
    // One core would take at least a cycle for each two instructions.
    assert!(
        apart.instructions > 10 * STEPS && apart.cycles < apart.instructions / 2,
        "{apart:?}"
    );
    assert!(
        apart.misses < 1000 && in_one_line.misses > STEPS / 10,
        "{in_one_line:?}"
    );
    assert!(in_one_line.cycles > 2 * apart.cycles, "{in_one_line:?}");
}

#[test]
fn pages_that_were_given_back_or_protected_fault() {
    if tools::skips("the simulator on a C program", &[GCC]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for call in ["munmap(p, 1)", "mprotect(p, 1, PROT_READ)"] {
        let source = format!(
            "#include <sys/mman.h>\nint main(void) {{\n\
             char *p = mmap(0, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);\n\
             if ({call} == 0) *p = 1; }}"
        );
        let (_, program) = compile(folder.path(), &source);
        let trap = Simulator::new(&program).run(&mut ()).unwrap_err();
        assert!(matches!(trap.fault, Fault::StrayWrite(_)), "{trap}");
    }
}

#[test]
#[cfg(unix)]
fn no_path_leads_out_of_the_named_folder() {
    if tools::skips("the simulator on a C program", &[GCC]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (_, program) = compile(folder.path(), include_str!("confined.c"));
    let at = |name| folder.path().join(name);
    for name in ["in", "inner"] {
        fs::create_dir(at(name)).unwrap();
    }
    for name in ["in/own", "inner/kept"] {
        fs::write(at(name), "precious").unwrap();
    }
    for (link, target) in [
        ("in/up", "../inner"),
        ("in/link", "../inner/kept"),
        ("in/dangling", "../inner/new"),
        ("in/near", "own"),
    ] {
        std::os::unix::fs::symlink(target, at(link)).unwrap();
    }
    let (arguments, folders) = (["confined".into(), at("in").into()], [at("in")]);
    let mut output = Output::default();
    let simulator = Simulator::new(&program)
        .arguments(&arguments)
        .folders(&folders);
    let status = simulator.run(&mut output).unwrap().status;
    assert_eq!((output.0.as_str(), status), ("", 0));
    assert_eq!(fs::read_to_string(at("inner/kept")).unwrap(), "precious");
    assert_eq!(at("inner").read_dir().unwrap().count(), 1);
}
