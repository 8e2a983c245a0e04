//! Large programs. These run on a test thread's small stack, which no input may overflow.

use sysyc_frontend::limits::{MAX_DIAGNOSTICS, MAX_INSTANCES, MAX_NESTING};
use sysyc_frontend::{Diagnostics, Source, check, lex, lower, parse};

/// The messages for a `main` with this body, after every phase that it can reach.
fn messages(body: &str) -> Vec<String> {
    messages_of(&format!(
        "int f(int x) {{ return x; }} int main() {{ int x = getint(), a[1]; {body} }}"
    ))
}

fn messages_of(text: &str) -> Vec<String> {
    let source = Source::decode("large.sy", text.as_bytes()).unwrap();
    let mut diagnostics = Diagnostics::default();
    if let Some(ast) = parse(&lex(&source, &mut diagnostics), &mut diagnostics) {
        assert!(ast.to_string().contains("function int main"));
        if let Some(program) = check(&ast, &mut diagnostics) {
            sysyc_middle::ir::verify(&lower(&program)).unwrap();
        }
    }
    diagnostics
        .into_sorted()
        .into_iter()
        .map(|diagnostic| diagnostic.message)
        .collect()
}

/// Each way of nesting, `depth` times over.
fn nested(depth: usize) -> Vec<String> {
    let wrap = |open: &str, core, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    let expressions = [
        ("(", ")"),
        ("- ", ""),
        ("!", ""),
        ("f(", ")"),
        ("a[", "]"),
        ("x + (", ")"),
        ("x && (", ")"),
    ];
    let statements = [("{", "}"), ("if (x) ", ""), ("while (x) ", "")];
    let expressions =
        expressions.map(|(open, close)| format!("return {};", wrap(open, "x", close)));
    let statements = statements.map(|(open, close)| wrap(open, "x = 1;", close));
    let initialiser = format!("int b{} = {};", "[1]".repeat(depth), wrap("{", "1", "}"));
    [expressions.as_slice(), &statements, &[initialiser]].concat()
}

#[test]
fn nesting_up_to_the_limit_is_accepted() {
    for body in nested(MAX_NESTING - 1) {
        assert_eq!(messages(&body), [""; 0], "{}", &body[..20]);
    }
}

#[test]
fn nesting_past_the_limit_gives_one_message_that_names_it() {
    for body in [nested(MAX_NESTING), nested(10 * MAX_NESTING)].concat() {
        let expected = ["the program passes the limit on nesting, 10000 levels"];
        assert_eq!(messages(&body), expected, "{}", &body[..20]);
    }
}

#[test]
fn flat_chains_are_not_nesting() {
    let length = 5 * MAX_NESTING;
    for link in [" + x", " * 2", " < 1.5", " && x", " || x && x"] {
        assert_eq!(
            messages(&format!("return x{};", link.repeat(length))),
            [""; 0],
            "{link}"
        );
    }
    assert_eq!(
        messages(&("if (x == 1) x = 2; else ".repeat(length) + ";")),
        [""; 0]
    );
}

#[test]
fn a_long_tensor_expression_is_not_nesting() {
    for link in [" + t", " * 2.5", " @ t"] {
        let body = format!(
            "tensor int t[1][1] = x; t = t{};",
            link.repeat(2 * MAX_NESTING)
        );
        assert_eq!(messages(&body), [""; 0], "{link}");
    }
}

#[test]
fn a_function_has_a_limited_number_of_shapes() {
    let with_shapes = |count: usize| {
        let calls: String = (1..=count)
            .map(|it| format!("{{ tensor int t[{it}]; g(t); }}"))
            .collect();
        messages_of(&format!(
            "void g(tensor int t[]) {{ t = 1; }} int main() {{ {calls} }}"
        ))
    };
    assert_eq!(with_shapes(MAX_INSTANCES), [""; 0]);
    assert_eq!(
        with_shapes(MAX_INSTANCES + 5),
        ["`g` passes the limit on shapes, 1000 for one function"]
    );
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let messages = messages(&"break;".repeat(10 * MAX_DIAGNOSTICS));
    assert_eq!(messages.len(), MAX_DIAGNOSTICS + 1);
    assert_eq!(messages.last().unwrap(), "only 100 errors are shown");
}

/// A parser that tried a broken part again at each level would never finish these.
#[test]
fn an_error_deep_inside_is_reported_once() {
    let depth = MAX_NESTING / 10;
    let nestings = [
        ("x || x * (", ")"),
        ("x < x + f(1, ", ")"),
        ("x == -a[", "]"),
        ("if (x) ; else if (x) {", ";}"),
    ];
    for (open, close) in nestings {
        let body = format!("{}${};", open.repeat(depth), close.repeat(depth));
        assert_eq!(messages(&body), ["unexpected character `$`"], "{open}");
    }
}

#[test]
fn a_constant_counts_once_for_each_shape_of_its_function() {
    let program = |second_extent: u32| {
        messages_of(&format!(
            "int f(tensor int a[]) {{ const int T[260000000] = {{}}; a = a + 1; return T[a[0]]; }}
            int main() {{ tensor int a[2] = 1, b[{second_extent}] = 2; return f(a) + f(b); }}"
        ))
    };
    assert_eq!(program(2), [""; 0]);
    assert!(program(3)[0].contains("passes the limit on object size"));
}
