//! The code and the commands of the tutorials in `docs/` are true.
//!
//! A `rust` block must be part of an example. In a `console` block each `$` line is run, and must
//! print the lines below it, where `...` stands for any lines, or for the rest of one.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const EXAMPLES: [&str; 4] = [
    include_str!("../src/bin/loop-pass.rs"),
    include_str!("../src/bin/own-pass.rs"),
    include_str!("../src/bin/wrong-pass.rs"),
    include_str!("../src/bin/build-ir.rs"),
];

#[test]
fn write_a_pass() {
    follow(include_str!("../../../docs/write-a-pass.md"));
}

#[test]
fn debug_a_pass() {
    follow(include_str!("../../../docs/debug-a-pass.md"));
}

fn follow(tutorial: &str) {
    for code in blocks(tutorial, "rust") {
        let is_quoted = EXAMPLES.iter().any(|it| it.contains(code));
        assert!(is_quoted, "no example holds:\n{code}");
    }

    let folder = tempfile::tempdir().unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    std::os::unix::fs::symlink(examples, folder.path().join("examples")).unwrap();
    let sessions: String = blocks(tutorial, "console").collect();
    assert!(sessions.starts_with("$ "));
    for exchange in sessions[2..].split("\n$ ") {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let actual = run(command, folder.path());
        let [wanted, found] =
            [expected, &actual].map(|it| it.lines().map(str::trim_end).collect::<Vec<_>>());
        assert!(matches(&wanted, &found), "$ {command}\n{actual}");
    }
}

fn blocks<'a>(markdown: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = markdown.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// All that a shell command prints, with the examples on its `PATH`.
fn run(command: &str, folder: &Path) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_own-pass")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec >printed 2>&1; {command}")]);
    shell
        .env("PATH", path)
        .current_dir(folder)
        .status()
        .unwrap();
    fs::read_to_string(folder.join("printed")).unwrap()
}

fn matches(wanted: &[&str], found: &[&str]) -> bool {
    match (wanted, found) {
        (["...", rest @ ..], _) => (0..=found.len()).any(|skip| matches(rest, &found[skip..])),
        ([pattern, wanted @ ..], [line, found @ ..]) => {
            let start = pattern.strip_suffix("...");
            start.map_or(line == pattern, |it| line.starts_with(it)) && matches(wanted, found)
        }
        _ => wanted.is_empty() && found.is_empty(),
    }
}
