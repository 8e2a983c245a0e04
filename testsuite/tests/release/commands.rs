//! The release's commands, options and names of passes are still accepted.

use std::fs;

use libtest_mimic::{Failed, Trial};
use sysyc_middle::pass::{Pass, Registry};
use sysyc_testsuite::{GCC, QEMU, tools};

use crate::scratch::{Scratch, released};

/// The options that take any pass.
const WATCHING: [&str; 4] = [
    "--print-before",
    "--print-after",
    "--print-changed",
    "--remarks",
];

pub(crate) fn trials() -> Vec<Trial> {
    let lacks_tools = tools::skips(
        "the release's options for linking",
        &[GCC, "riscv64-linux-gnu-g++", QEMU],
    );
    vec![
        Trial::test("commands", || commands("commands.txt")),
        Trial::test("linking_commands", || commands("linking-commands.txt"))
            .with_ignored_flag(lacks_tools),
        Trial::test("ir_passes", || {
            passes("ir-passes.txt", &["--passes", "--disable-pass"])
        }),
        Trial::test("optional_machine_passes", || {
            passes("optional-machine-passes.txt", &["--disable-pass"])
        }),
        Trial::test("required_machine_passes", || {
            passes("required-machine-passes.txt", &[])
        }),
        Trial::test("passes_in_the_registry", registry),
    ]
}

/// The head of `commands.txt` gives the format.
fn commands(file: &str) -> Result<(), Failed> {
    let (scratch, text) = (Scratch::new()?, fs::read_to_string(released(file))?);
    for paragraph in text.split("\n\n").filter(|it| !it.starts_with('#')) {
        let (commands, options): (Vec<_>, Vec<_>) =
            paragraph.lines().partition(|it| it.starts_with('$'));
        assert!(!commands.is_empty(), "{paragraph}");
        for command in commands {
            for options in [""].iter().chain(&options) {
                scratch.sysyc(&format!("{} {options}", &command[1..]))?;
            }
        }
    }
    Ok(())
}

fn names(file: &str) -> Result<Vec<String>, Failed> {
    let text = fs::read_to_string(released("names").join(file))?;
    Ok(text.lines().map(str::to_owned).collect())
}

/// Each name in `file` serves in `options`, and in those that watch a pass.
fn passes(file: &str, options: &[&str]) -> Result<(), Failed> {
    let scratch = Scratch::new()?;
    for name in names(file)? {
        for option in options {
            scratch.sysyc(&format!("test gcd.sy {option}={name}"))?;
        }
        let watching = WATCHING.map(|option| format!("{option}={name}"));
        scratch.sysyc(&format!("-O2 gcd.sy {}", watching.join(" ")))?;
    }
    Ok(())
}

fn registry() -> Result<(), Failed> {
    for name in names("ir-passes.txt")? {
        let mut registry = Registry::default();
        registry.find(&name)?;
        registry.register_after(&name, Pass::function("idle", "Does nothing", |_, _| {}))?;
        registry.parse_pipeline(&format!("{name},idle"))?;
    }
    Ok(())
}
