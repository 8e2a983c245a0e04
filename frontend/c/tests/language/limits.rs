//! Large and deep programs, which compile or are refused, on the small stack of a test's thread.

use crate::{assert_refused, run};

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn in_function(body: &str) -> String {
    format!("struct s {{ struct s *next; }} *p; int f(int x) {{ {body}; return x; }}")
}

/// Each way to nest, to about `depth` levels.
fn nested(depth: usize) -> [String; 8] {
    [
        in_function(&nest("(", "x", ")", depth)),
        in_function(&nest("{", "x++;", "}", depth)),
        in_function(&nest("!", "x", "", depth)),
        in_function(&nest("x = ", "1", "", depth)),
        in_function(&nest("while (x) ", "x--", "", depth)),
        in_function(&nest("({", "x", ";})", depth)),
        format!("int {};", nest("(*", "p", ")", depth)),
        format!("int x = {};", nest("{", "1", "}", depth)),
    ]
}

#[track_caller]
fn assert_compiles(text: &str) {
    let outcome = run(text);
    assert!(
        outcome.ir.is_some(),
        "{text:.200}\n{:.2000}",
        outcome.messages
    );
}

#[test]
fn nesting_has_a_limit() {
    nested(3_000).iter().for_each(|it| assert_compiles(it));
    for text in nested(11_000) {
        assert_refused(&text, "nests more than 10000 levels");
    }
}

#[test]
fn chains_have_none() {
    for (start, link, end) in [
        ("x", " + x", ""),
        ("x", " && x", ""),
        ("x", ", x", ""),
        ("p", "->next", ""),
        ("if (x) x++;", " else if (x) x++;", ""),
    ] {
        assert_compiles(&in_function(&format!(
            "{start}{}{end}",
            link.repeat(20_000)
        )));
    }
}

#[test]
fn types_have_limits() {
    let doubling = (0..40).map(|it| format!("typedef void (*t{})(t{it}, t{it});", it + 1));
    let text = format!("typedef int t0; {}", doubling.collect::<String>());
    assert_refused(&text, "more than 10000 parts");
    assert_compiles(&nest("struct {", "int x;", "} y;", 256));
    assert_refused(&nest("struct {", "int x;", "} y;", 257), "256 deep");
    assert_refused(
        "char a[1L << 40][1L << 40];",
        "larger than the address space",
    );
}

#[test]
fn objects_have_limits() {
    assert_compiles("char a[2000000000] = {[1999999999] = 1};");
    assert_refused("char a[2000000001];", "may have 2000000000 bytes");
    assert_refused(
        "struct { char a[3000000000]; } g(void); void f(void) { g(); }",
        "may have",
    );
    assert_refused(
        "void *f(void) { _Alignas(4096) char a[2000000000]; return a; }",
        "in all",
    );
    assert_refused("int a[] = {[1000000000] = 1};", "outside `int[]`");
    assert_refused(
        "void f(void) { char a[1500000000], b[1500000000]; }",
        "in all",
    );
}

#[test]
fn a_short_text_cannot_ask_for_endless_work() {
    assert_refused("char a[] = {[0 ... 1000000000] = 1};", "may repeat");
    let arrays: String = (0..2000).map(|it| format!("int a{it}[x];")).collect();
    assert_refused(
        &in_function(&(arrays + &"if (x) return 1;".repeat(2000))),
        "too many jumps",
    );
}
