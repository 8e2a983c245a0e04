//! Errors and warnings.

use crate::{assert_refused, run};

#[test]
fn each_fault_gives_its_own_error() {
    let lines = include_str!("errors.txt").lines();
    let cases: Vec<_> = lines
        .filter(|it| !it.is_empty() && !it.starts_with('#'))
        .collect();
    assert!(cases.len() > 100);
    for case in cases {
        let (text, message) = case.split_once(" => ").unwrap();
        assert_refused(text, message);
    }
}

#[test]
fn one_run_reports_independent_faults_with_their_lines() {
    let checked = "struct s bad;\nint f(int x) {\n x = a + b;\n if (c) break;\n return x;\n}\n";
    let unparsed = "int a = ;\nint f(void) {\n for (;;;) {}\n return 1 1;\n}\n";
    for (text, lines) in [(checked, &[1, 3, 3, 4, 4][..]), (unparsed, &[1, 3, 4])] {
        let messages = run(text).messages;
        let places = messages.split("a.c:").skip(1);
        let found: Vec<u32> = places
            .map(|it| it.split(':').next().unwrap().parse().unwrap())
            .collect();
        assert_eq!(found, lines, "{messages}");
    }
}

#[test]
fn a_failed_declaration_adds_no_errors_at_its_uses() {
    assert_refused(
        "typedef int t[-1]; t a; int f(void) { return a[0] + sizeof(t); }",
        "negative",
    );
}

#[test]
fn an_error_shows_the_other_places_that_matter() {
    assert_refused("int x;\nlong x;", "first declared here");
    assert_refused(
        "#define BUMP(x) ++x\nint f(void) { return BUMP(1); }",
        "expanded from this macro",
    );
}

#[test]
fn what_gcc_accepts_with_a_warning_gets_one() {
    for (text, message) in [
        ("int f(void) { return g(); }", "without a declaration"),
        ("f(void) { return 0; }", "so it is `int`"),
        (
            "int *f(long x) { return x; }",
            "`long` is converted to `int *` without a cast",
        ),
        ("int *f(long *x) { return x; }", "without a cast"),
        ("char *f(const char *x) { return x; }", "loses a qualifier"),
        (
            "int f(int *a, long *b) { return a == b; }",
            "mixed without a cast",
        ),
        ("int a[1] = {1, 2};", "more values than `int[1]` holds"),
        ("char a[1] = \"abc\";", "longer than `char[1]`"),
        ("int a[];", "gets one element"),
        ("int f(void) { return; }", "no value is given"),
        ("void f(void) { return 1; }", "the value is dropped"),
        ("int x __attribute__((shiny));", "unknown attribute `shiny`"),
    ] {
        let outcome = run(text);
        let is_warned = outcome.messages.contains("warning:") && outcome.messages.contains(message);
        assert!(
            outcome.ir.is_some() && is_warned,
            "{text}\n{}",
            outcome.messages
        );
    }
}
