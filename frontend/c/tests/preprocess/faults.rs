//! What is refused, and the limits.

use super::assert_refused;

#[test]
fn each_fault_is_named() {
    for (text, message) in [
        ("#defin x", "did you mean `#define`?"),
        ("#define 1", "expected the name of a macro"),
        ("#define f(a, a)", "two parameters `a`"),
        ("#define f(a", "not closed"),
        ("#define f(a) #b", "`#` needs a parameter"),
        ("#define f ## a", "`##` needs a token on each side"),
        ("#define f(a, b)\nf(1)", "takes 2 arguments"),
        ("#define f(a)\nf(1", "have no `)`"),
        ("#if 1", "has no `#endif`"),
        ("#endif", "has no `#if`"),
        ("#if 1\n#else\n#elif 1\n#endif", "`#elif` after `#else`"),
        ("#if\n#endif", "expected a value"),
        ("#if 1.5\n#endif", "no integer constant"),
        ("#if 1 % 0\n#endif", "divides by zero"),
        ("#if f(1)\n#endif", "`f` is not a function-like macro"),
        ("#include none", "expected `\"FILE\"` or `<FILE>`"),
        ("#include <stdio.h>", "apt install"),
        ("#line x", "expected a line number"),
        ("#error no  way", "#error no way"),
        ("_Pragma(1)", "takes a string"),
        ("a /* b", "never closed"),
    ] {
        assert_refused(text, &[message, "a.c:"]);
    }
}

#[test]
fn one_run_shows_several() {
    assert_refused(
        "#what\n#if 1 +\n#endif\n#error last",
        &["a.c:1:2", "a.c:2:7", "a.c:4:2"],
    );
}

#[test]
fn growth_is_stopped() {
    let nested =
        |name: &str, depth| format!("{}a{}", format!("{name}(").repeat(depth), ")".repeat(depth));
    let tokens = format!("#define d(x) x x\n{}", nested("d", 60));
    let length = format!(
        "#define c(x) x ## x\n#define d(x) c(x)\n{}",
        nested("d", 60)
    );
    let escapes = format!("#define s(x) #x\n#define d(x) s(x)\n{}", nested("d", 60));
    let empty: String = (0..60)
        .map(|it| format!("#define m{it} m{0} m{0}\n", it + 1))
        .collect();
    for text in [tokens, length, escapes, format!("{empty}#define m60\nm0")] {
        assert_refused(&text, &["macros expand to more than the limit"]);
    }
    assert_refused(
        &format!("#define f(x) x\n{}", nested("f", 1500)),
        &["nest deeper"],
    );
    assert_refused(
        &format!("#if {}\n#endif", nested("", 100_000)),
        &["nests deeper"],
    );
}
