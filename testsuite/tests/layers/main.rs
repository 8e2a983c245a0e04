//! Imports point one way inside every crate of the workspace, as Cargo makes them between crates.

mod cycles;
mod modules;

use std::fs;
use std::path::PathBuf;

use sysyc_testsuite::{find_files, workspace_root};

use crate::cycles::{Rule, cycles};
use crate::modules::Crate;

/// The root of each library, program and test that has files of its own.
fn crate_roots() -> Vec<PathBuf> {
    let manifest = fs::read_to_string(workspace_root().join("Cargo.toml")).unwrap();
    let (_, members) = manifest.split_once("members = [").unwrap();
    let members = members.split_once(']').unwrap().0.split('"');
    let folders = members.skip(1).step_by(2).flat_map(|member| {
        ["src", "tests"].map(|folder| workspace_root().join(member).join(folder))
    });
    let files = (folders.filter(|it| it.is_dir())).flat_map(|it| find_files(&it, &["rs"]));
    files
        .filter(|it| it.ends_with("lib.rs") || it.ends_with("main.rs"))
        .collect()
}

fn assert_no_cycle(roots: &[PathBuf], rule: Rule) {
    let mut report = String::new();
    for root in roots {
        for cycle in cycles(&Crate::read(root), rule) {
            report += &format!("\nin {}, these import each other: {cycle}", root.display());
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn no_two_folders_of_a_crate_import_each_other() {
    let mut roots = crate_roots();
    assert!(roots.iter().any(|it| it.ends_with("simulator/src/lib.rs")));
    roots.sort();
    assert_no_cycle(&roots, Rule::Folders);
}

#[test]
fn no_two_files_of_the_driver_import_each_other() {
    assert_no_cycle(&[workspace_root().join("driver/src/lib.rs")], Rule::Files);
}

/// The parts of each cycle in a crate of these files.
fn cycles_among(files: &[(&str, &str)], rule: Rule) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let found = cycles(&Crate::read(&folder.path().join("lib.rs")), rule);
    let first_line = |it: &String| it.lines().next().unwrap().to_owned();
    found.iter().map(first_line).collect()
}

/// The cycles of a crate in which `high` imports `low`, and a file of `low` holds `text`.
fn cycles_with(text: &str) -> Vec<String> {
    let root = "mod high; mod low; mod side; pub use high::Top as Renamed; pub use high::*;";
    let files = [
        ("lib.rs", root),
        ("high/mod.rs", "mod top; pub use self::top::Top;"),
        ("high/top.rs", "pub struct Top(crate::low::Base);"),
        ("low/mod.rs", "mod inner; pub struct Base;"),
        ("low/inner.rs", text),
        ("side.rs", "pub fn help(_: crate::high::Top) {}"),
    ];
    cycles_among(&files, Rule::Folders)
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for text in [
        "use crate::high::Top;",
        "use super::super::high::{self, Top as Other};",
        "use crate::{high::*, low};",
        "use crate::Renamed;",
        "use crate::Top;",
        "fn f() { use crate::high; }",
        "fn f() { println!(\"{}\", crate::high::Top::new()); }",
        "pub(crate) use crate::high::Top; fn f(_: Top) {}",
        "#[cfg(test)] fn f() {} mod inline { use crate::Renamed; }",
    ] {
        assert_eq!(cycles_with(text), ["high, low"], "{text}");
    }
    assert_eq!(cycles_with("use crate::side::help;"), ["high, low, side"]);
}

#[test]
fn comments_strings_tests_and_other_crates_are_no_imports() {
    for text in [
        "/// See [`crate::high::Top`].\nconst A: &str = \"crate::high::Top\";",
        "#[cfg(test)] mod tests { use crate::high::Top; }",
        "pub(crate) fn f(high: u8) -> u8 { high }",
        "use other::high::Top; use super::Base;",
    ] {
        assert_eq!(cycles_with(text), [""; 0], "{text}");
    }
}

#[test]
fn files_of_one_folder_may_import_each_other_but_its_folders_may_not() {
    let mut files = vec![
        ("lib.rs", "mod outer;"),
        ("outer/mod.rs", "mod a; mod b;"),
        ("outer/a.rs", "pub struct A(super::b::B);"),
        ("outer/b.rs", "pub struct B(super::a::A);"),
    ];
    assert_eq!(cycles_among(&files, Rule::Folders), [""; 0]);
    assert_eq!(cycles_among(&files, Rule::Files), ["outer::a, outer::b"]);
    files[3].1 = "mod c; pub struct B;";
    files.push(("outer/b/c.rs", "use crate::outer::a::A;"));
    assert_eq!(cycles_among(&files, Rule::Folders), ["outer::a, outer::b"]);
}
