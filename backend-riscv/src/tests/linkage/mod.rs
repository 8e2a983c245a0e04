//! A module among others: linked with code from gcc, statically and as a shared library.

use super::{EMULATOR, LINKER, options_for, tools};
use crate::{Allocator, MachineModule, compile};
use std::process::Command;
use sysyc_middle::ir::parse;
use sysyc_middle::pass::{OptLevel, PassManager, Registry};

/// The registers of the first seeds of [`options_for`] are few, so that values are spilled.
fn machine_code(text: &str, seed: u64, is_shared: bool) -> MachineModule {
    let (mut module, mut options) = (parse(text).unwrap(), options_for(seed, Allocator::Coloring));
    options.position_independent = is_shared;
    let level = if options.optimize {
        OptLevel::O2
    } else {
        OptLevel::O0
    };
    let (pipeline, target) = (Registry::default().pipeline(level), options.target());
    PassManager::new(&target)
        .verify_each(true)
        .run(&pipeline, &mut module, &mut ())
        .unwrap();
    compile(&module, &options, &mut ()).unwrap()
}

/// Runs each of `commands` of the linker in a folder with `files`, and then the program.
fn passes(files: &[(&str, &[u8])], commands: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        std::fs::write(folder.path().join(name), contents).unwrap();
    }
    for command in commands {
        let mut gcc = Command::new(LINKER);
        let linked = gcc
            .args(command.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            linked.status.success() && linked.stderr.is_empty(),
            "{command}: {linked:?}"
        );
    }
    let library = Command::new(LINKER)
        .arg("-print-file-name=libc.so.6")
        .output()
        .unwrap();
    let library = String::from_utf8(library.stdout).unwrap();
    let root = library.trim_end().trim_end_matches("lib/libc.so.6");
    let run = Command::new(EMULATOR)
        .args(["-L", root, "./a.out"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!(run.stdout, b"passed\n", "{commands:?}: {run:?}");
}

#[test]
fn symbols_of_every_kind_link_and_load() {
    if tools::skips("linkage", &[LINKER, EMULATOR]) {
        return;
    }
    let main = ("main.c", &include_bytes!("main.c")[..]);
    for (seed, link) in [
        (0, "-static"),
        (1, "-pie"),
        (3, "-no-pie"),
        (0, "-shared"),
        (3, "-shared"),
    ] {
        let machine = machine_code(include_str!("module.ir"), seed, link == "-shared");
        for (name, bytes) in [
            ("a.s", machine.assembly().into_bytes()),
            ("a.o", machine.object()),
        ] {
            let files = [main, (name, &bytes)];
            match link {
                "-shared" => passes(
                    &files,
                    &[
                        &format!("-shared {name} -o liba.so"),
                        "-fPIC main.c ./liba.so",
                    ],
                ),
                _ => passes(&files, &[&format!("{link} main.c {name}")]),
            }
        }
    }
}

#[test]
fn inline_assembly_gets_its_operands_and_needs_an_assembler() {
    let text = r#"
        @text = constant "passed\00"
        declare i32 @puts(ptr)
        declare ptr @mix(ptr, f64) = assembly "fcvt.l.d $0, $2\0Asub $0, $1, $0 # $$1"
        define i32 @main(), section ".text.own" {
        entry:
          %past = ptradd @text, 3
          %start = call ptr @mix(ptr %past, f64 3.0)
          %status = call i32 @puts(ptr %start)
          ret i32 0
        }"#;
    let machine = machine_code(text, 3, false);
    assert!(machine.needs_assembler() && machine.executable().is_err());
    assert!(machine.assembly().contains("\tsub t0, a0, t0 # $1\n"));
    if !tools::skips("inline assembly", &[LINKER, EMULATOR]) {
        passes(&[("a.s", machine.assembly().as_bytes())], &["-static a.s"]);
    }
}
