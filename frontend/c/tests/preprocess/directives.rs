//! Conditions, pragmas and options.

use sysyc_c::Standard;
use sysyc_c::preprocess::{MacroOption, Options, View};

use super::{assert_gives, bare, run};

#[test]
fn conditions_are_computed_in_64_bits() {
    for condition in [
        "-1 < 0 && -1 > 0u && (0 ? 0u : -1) > 0",
        "1 << 62 > 0 && -8 >> 1 == -4 && 0xffffffffffffffff > 0",
        "-7 / 2 == -3 && -7 % 2 == -1 && 2 + 3 * 4 == 14 && (1 | 2 ^ 3 & 4) == 3",
        "1 || 1 / 0",
        "0xffffffff > -1 && 1ul < -1 && 'ab' == 0x6162 && u'a' < -1",
        "(1 ? 2 : 1 % 0) == 2 && (0 ? 1 : 0 ? 2 : 3) == 3",
        "'a' == 97 && '\\377' == 255 && '\\n' == 10 && L'é' == 0xe9 && 010 == 0b1000",
        "!unknown && !defined unknown && defined(__riscv) && __riscv_xlen == 64",
        "__has_include(<stddef.h>) && !__has_include(\"none.h\") && !__has_builtin(none)",
    ] {
        assert_gives(
            &format!("#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif"),
            "yes",
        );
    }
}

#[test]
fn one_group_is_read_and_the_others_may_hold_anything() {
    let text = "#if 0\n#if 1 +\n#error it's\n#else\n#what\n#endif\n\
                #elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif\n#\nd";
    assert_gives(text, "a d");
    assert_gives(
        "#define f(x) [x]\nf(\n#ifdef f\n1\n#else\n2\n#endif\n)",
        "[1]",
    );
}

#[test]
fn pragmas_are_obeyed_or_passed_on() {
    let saved = "#define a 1\n#pragma push_macro(\"a\")\n#undef a\na\n#pragma pop_macro(\"a\")\na";
    assert_gives(saved, "a 1");
    assert_gives(
        "#define p(x) _Pragma(#x)\na p(pack(1)) b",
        "a #pragma pack ( 1 ) b",
    );
}

#[test]
fn options_define_macros_in_order() {
    let mut options = Options::default();
    let define = |text: &str| MacroOption::Define(text.into());
    let undefine = MacroOption::Undefine("B".into());
    options.macros = vec![
        define("A"),
        define("B=2"),
        define("F(x)=x=x"),
        undefine,
        define("E="),
    ];
    assert_eq!(bare("A B F(3) [E]", &options).words(), "1 B 3=3 []");
}

#[test]
fn the_dialect_shows_in_macros_and_trigraphs() {
    let text = "__STDC_VERSION__ unix ??( __CHAR_UNSIGNED__\n#if '\\377' < 0\nsigned\n#endif";
    let mut options = Options::default();
    assert_eq!(bare(text, &options).words(), "201710L 1 ??( 1");
    options.language.standard = Standard::C99;
    (options.language.iso_keywords, options.language.signed_char) = (true, true);
    assert_eq!(
        bare(text, &options).words(),
        "199901L unix [ __CHAR_UNSIGNED__ signed"
    );
}

#[test]
fn assembly_keeps_its_comments() {
    let mut options = Options::default();
    options.is_assembly = true;
    let text = "#define N 4\n# it's a comment\n1: li a0, N # and N\nj 1b";
    assert_eq!(
        bare(text, &options).words(),
        "# it's a comment 1: li a0, 4 # and 4 j 1b"
    );
}

#[test]
fn marked_text_gives_itself_when_it_is_read_again() {
    let text = format!(
        "#include <stddef.h>\n#define f(x) x\nf(\n1)\n{}  2\n#line 7 \"b.y\"\n3",
        "\n".repeat(20)
    );
    let mut options = Options::default();
    let marked = run("a.c", &text, &options, View::Marked).text.unwrap();
    assert!(
        marked.ends_with("# 2 \"a.c\" 2\n\n\n1\n# 25 \"a.c\"\n  2\n# 7 \"b.y\"\n3\n"),
        "{marked}"
    );
    options.is_preprocessed = true;
    let again = run("a.i", &format!("{marked}#error\n"), &options, View::Marked);
    assert!(again.messages.contains("b.y:8:2"), "{}", again.messages);
}
