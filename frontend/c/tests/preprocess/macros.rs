//! Replacement: C17 6.10.3.

use super::assert_gives;

#[test]
fn a_macro_is_not_replaced_inside_itself() {
    assert_gives(
        "#define a a + b\n#define b a * b\na; b",
        "a + a * b; a + b * b",
    );
    // It stays painted when it is passed on as an argument.
    assert_gives("#define n n + 1\n#define id(x) x\nid(id(n))", "n + 1");
    assert_gives("#define f(x) x(x)\nf(f)(1)", "f(f)(1)");
}

#[test]
fn a_replacement_takes_arguments_from_what_follows_it() {
    assert_gives("#define g(x) [x]\n#define f g\nf\n(1) f", "[1] g");
    assert_gives("#define g(x, y) x - y\n#define open g(1,\nopen 2)", "1 - 2");
    assert_gives("#define p(x) x q\n#define q(x) x p\np(1)(2)(3)", "1 2 3 q");
}

#[test]
fn a_bracket_that_a_macro_makes_starts_no_call() {
    let macros = "#define f() 1\n#define none\n#define again(x) x\n";
    assert_gives(&format!("{macros}f none () again(f none ())"), "f () 1");
}

#[test]
fn arguments_are_split_before_they_are_expanded() {
    let macros = "#define pair 1, 2\n#define first(a, ...) a\n#define split(x) first(x)\n";
    assert_gives(
        &format!("{macros}first(pair); split(pair); first((3, 4), 5)"),
        "1, 2; 1; (3, 4)",
    );
}

#[test]
fn stringifying_keeps_the_spelling_and_one_space() {
    let macros = "#define s(x) #x\n#define t(x) s(x)\n#define v 7\n";
    let uses = "s(  a  +/**/b\n c ) s(v) t(v) s() s(\"\\n\" '\"') s(<: \\n) t(-v)";
    let expected = r#""a + b c" "v" "7" "" "\"\\n\" '\"'" "<: \n" "-7""#;
    assert_gives(&format!("{macros}{uses}"), expected);
}

#[test]
fn pasting_makes_one_token_which_is_read_again() {
    let macros = "#define cat(a, b) a ## b\n#define x 1\n#define xy 2\n";
    assert_gives(
        &format!("{macros}cat(x, y) cat(<, <=) cat(1e, +) cat(L, 'a')"),
        "2 <<= 1e+ L'a'",
    );
    assert_gives(
        &format!("{macros}[cat(,)] cat(x,) cat(, x) cat(a x, y b)"),
        "[] 1 1 a 2 b",
    );
    // A `##` that is made, or that comes in an argument, is no operator.
    assert_gives(
        "#define both # ## #\n#define id(x) x\nid(a both b) id(a ## b)",
        "a ## b a ## b",
    );
}

#[test]
fn variable_arguments_may_be_missing() {
    assert_gives(
        "#define f(a, ...) #__VA_ARGS__\nf(1) f(1, 2,3)",
        r#""" "2,3""#,
    );
    assert_gives(
        "#define f(a, rest...) g(a, ## rest)\nf(1) f(1,) f(1, 2)",
        "g(1 ) g(1, ) g(1, 2)",
    );
    let optional = "#define none\n#define f(...) g(0 __VA_OPT__(, __VA_ARGS__))\n";
    assert_gives(
        &format!("{optional}f() f(none) f(1, 2)"),
        "g(0 ) g(0 ) g(0 , 1, 2)",
    );
}

#[test]
fn printed_tokens_do_not_join() {
    let macros = "#define id(x) x\n#define none\n";
    assert_gives(
        &format!("{macros}-id(-)1 id(a)id(b) /none* id(1)id(.) .id(.)."),
        "- -1 a b / * 1 . . . .",
    );
}

#[test]
fn lines_are_spliced_anywhere() {
    assert_gives(
        "#def\\\nine lo\\\nng 1\\\n2 // a \\\n b\nlong +\\\n+ __LINE__",
        "12 ++ 7",
    );
}

#[test]
fn built_in_macros_tell_the_place() {
    assert_gives(
        "#define here __LINE__\n\nhere __FILE__ __COUNTER__ __COUNTER__",
        "3 \"a.c\" 0 1",
    );
    assert_gives(
        "#line 40 \"a\\\\b.y\"\n__LINE__ __FILE__",
        "40 \"a\\\\b.y\"",
    );
    assert_gives("__DATE__ __TIME__", "\"Jan  1 1970\" \"00:00:00\"");
}
