//! `#include`: the search, and files that are read once.

use std::fs;

use sysyc_c::preprocess::{Options, View};
use tempfile::TempDir;

use super::{Outcome, run};

/// Preprocesses `text` beside `files`, with the folders `quoted`, `user` and `system` in the search.
fn beside(files: &[(&str, &str)], text: &str) -> Outcome {
    let folder = TempDir::new().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    let mut options = Options::default();
    options.search.quoted.push(folder.path().join("quoted"));
    options.search.user.push(folder.path().join("user"));
    options.search.system.push(folder.path().join("system"));
    run(
        folder.path().join("a.c").to_str().unwrap(),
        text,
        &options,
        View::Bare,
    )
}

#[test]
fn folders_are_searched_in_order() {
    let files = [
        ("x.h", "own\n#include_next \"x.h\""),
        ("quoted/x.h", "quoted\n#include_next <x.h>"),
        ("user/x.h", "user\n#include_next <x.h>"),
        (
            "system/x.h",
            "system __has_include_next(<x.h>) __INCLUDE_LEVEL__",
        ),
    ];
    let outcome = beside(&files, "#include \"x.h\"");
    assert_eq!(outcome.words(), "own quoted user system 0 4");
    let kinds: Vec<bool> = outcome.headers.iter().map(|it| it.is_system).collect();
    assert_eq!(kinds, [false, false, false, true]);
    assert_eq!(
        beside(&files, "#define H(n) <n.h>\n#include H(x)").words(),
        "user system 0 2"
    );
}

#[test]
fn a_header_is_read_again_unless_it_says_not() {
    let files = [
        ("once.h", "#pragma once\n1"),
        ("guarded.h", "#ifndef G\n#define G\n2\n#endif"),
        ("half.h", "#ifndef H\n#define H\n#endif\n3"),
        ("user/none.h", ""),
    ];
    let all = "#include \"once.h\"\n#include \"guarded.h\"\n#include \"half.h\"\n";
    let text = format!("{all}{all}#undef G\n{all}#include \"user/../once.h\"");
    let outcome = beside(&files, &text);
    assert_eq!(
        (outcome.words().as_str(), outcome.headers.len()),
        ("1 2 3 3 2 3", 3)
    );
}

#[test]
fn only_the_users_headers_draw_warnings() {
    let twice = "#define A 1\n#define A 2\n";
    assert_eq!(
        beside(&[("system/x.h", twice)], "#include <x.h>").messages,
        ""
    );
    let messages = beside(&[("user/x.h", twice)], "#include <x.h>").messages;
    assert!(
        messages.contains("`A` is redefined") && messages.contains("x.h:2:9"),
        "{messages}"
    );
}

#[test]
fn an_error_in_a_macro_shows_both_files() {
    let files = [("x.h", "\n#define GLUE(a, b) a ## b\n")];
    let messages = beside(&files, "#include \"x.h\"\n\nint GLUE(+, /);").messages;
    let parts = [
        "a.c:3:5",
        "int GLUE(+, /);",
        "x.h:2:22",
        "expanded from this macro",
    ];
    assert!(parts.iter().all(|it| messages.contains(it)), "{messages}");
}

#[test]
fn endless_inclusion_is_stopped() {
    let deep = beside(&[("x.h", "#include \"x.h\"")], "#include \"x.h\"");
    assert!(deep.messages.contains("nests deeper than the limit, 200"));
    let doubling = "#if __INCLUDE_LEVEL__ < 60\n#include \"x.h\"\n#include \"x.h\"\n#endif";
    let wide = beside(&[("x.h", doubling)], "#include \"x.h\"");
    assert!(
        wide.messages
            .contains("more files are included than the limit")
    );
}
