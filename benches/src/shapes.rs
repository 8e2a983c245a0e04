//! Programs that grow along one axis or two, for finding work that is not linear.
//!
//! Each takes its values from the input and prints a result, so that little of it folds away.

use sysyc_frontend::Source;

/// A family of programs.
pub struct Shape {
    /// Its name on the benchmark's command line.
    pub name: &'static str,
    text: fn(usize) -> String,
}

impl Shape {
    /// The member with `size` of whatever grows.
    pub fn program(&self, size: usize) -> Source {
        crate::source((self.text)(size).as_bytes())
    }
}

/// The shapes that grow along one axis.
#[rustfmt::skip]
pub const SHAPES: [Shape; 9] = [
    Shape { name: "statements", text: statements },
    Shape { name: "branches", text: branches },
    Shape { name: "loops", text: loops },
    Shape { name: "guarded-loops", text: guarded_loops },
    Shape { name: "live-locals", text: live_locals },
    Shape { name: "functions", text: functions },
    Shape { name: "call-chain", text: call_chain },
    Shape { name: "forwarding", text: forwarding },
    Shape { name: "initialiser", text: initialiser },
];

/// The shapes whose values and edges both grow, so that their product is a square.
#[rustfmt::skip]
pub const CROSSED_SHAPES: [Shape; 5] = [
    Shape { name: "tests", text: tests },
    Shape { name: "counters", text: counters },
    Shape { name: "breaks", text: breaks },
    Shape { name: "funnel", text: funnel },
    Shape { name: "nests", text: nests },
];

fn repeat(size: usize, part: impl Fn(usize) -> String) -> String {
    (0..size).map(|index| part(index) + "\n").collect()
}

fn program(definitions: &str, body: &str) -> String {
    format!(
        "int a[64];\n{definitions}int main() {{\n\
         int n = getarray(a), x = getint(), y = getint();\n\
         {body}putarray(n, a);\nreturn x + y;\n}}\n"
    )
}

/// Statements in one block.
fn statements(size: usize) -> String {
    let body = repeat(size, |k| match k % 4 {
        0 => format!("x = x * 3 + a[{}];", k % 61),
        1 => format!("a[{}] = x - y;", k % 59),
        2 => format!("y = y + x / {};", k % 13 + 2),
        _ => format!("a[(y % 32 + 32) % 64] = y + {k};"),
    });
    program("", &body)
}

/// Branches in one function.
fn branches(size: usize) -> String {
    let body = repeat(size, |k| match k % 4 {
        0 => format!("if (x > a[{}]) x = x - y; else y = y + {k};", k % 61),
        1 => format!("if (x % 7 == {} && y < {k}) a[{}] = x;", k % 7, k % 59),
        2 => format!("if (n == {k}) putint(y); else if (y < x) x = x * 5 + 1;"),
        _ => format!("if (y == {k}) return x;"),
    });
    program("", &body)
}

/// Loops in one function.
fn loops(size: usize) -> String {
    let body = repeat(size, |k| {
        let (bound, work) = match k % 4 {
            0 => ("n", format!("x = x + a[i] * {k};")),
            1 => ("64", format!("a[i] = a[i] + x - {k};")),
            2 => ("n", "if (a[i] > y) y = a[i] - x;".to_owned()),
            _ => ("4", format!("y = y * 3 + a[i + {}];", k % 59)),
        };
        format!("{{ int i = 0; while (i < {bound}) {{ {work} i = i + 1; }} }}")
    });
    program("", &body)
}

/// Loops with one bound, so that the guard of each tells the outcome of the next.
fn guarded_loops(size: usize) -> String {
    let body = repeat(size, |k| {
        let (factor, slot) = (k + 2, k % 64);
        format!(
            "{{ int i = 0; while (i < n) {{ a[i] = a[i] + x * {factor}; i = i + 1; }} }}\n\
             x = x + a[{slot}];"
        )
    });
    program("", &body)
}

/// Locals that are all live at once, across a loop with a call.
fn live_locals(size: usize) -> String {
    let definitions = repeat(size, |k| format!("int v{k} = getint();"));
    let updates = repeat(size, |k| {
        format!("v{k} = v{k} + v{} * x;", (k * 7 + 1) % size)
    });
    let uses = repeat(size, |k| format!("y = y * 3 + v{k};"));
    program(
        "",
        &format!("{definitions}while (getint()) {{\n{updates}}}\n{uses}"),
    )
}

/// Functions, each with a global of its own, that `main` calls twice.
fn functions(size: usize) -> String {
    let definitions = repeat(size, |k| {
        format!(
            "int g{k};\nint f{k}(int v[], int x) {{\n\
             while (x > {k}) {{ x = x / 3; g{k} = g{k} + v[x % 64]; }}\nreturn x + g{k};\n}}"
        )
    });
    program(
        &definitions,
        &repeat(size, |k| format!("x = f{k}(a, x + y) + f{k}(a, n);")),
    )
}

/// Functions of which each calls the one before.
fn call_chain(size: usize) -> String {
    let links = repeat(size, |k| {
        let (next, slot) = (k + 1, k % 61);
        format!(
            "int f{next}(int v[], int x) {{\n\
             if (x == {k}) return v[{slot}];\nv[{slot}] = x;\nreturn f{k}(v, x * 3 + 1) - x;\n}}"
        )
    });
    let definitions = format!("int f0(int v[], int x) {{ return v[0] + x; }}\n{links}");
    program(&definitions, &format!("x = f{size}(a, x);\n"))
}

/// A chain of functions that do nothing but call the next, so that each looks free to inline.
fn forwarding(size: usize) -> String {
    let links = repeat(size, |k| format!("void f{}(int v[]) {{ f{k}(v); }}", k + 1));
    let definitions = format!("void f0(int v[]) {{ v[0] = v[1] + 1; }}\n{links}");
    program(&definitions, &format!("f{size}(a);\n"))
}

/// Elements in the initialisers of a global and of a local.
fn initialiser(size: usize) -> String {
    let constants = repeat(size, |k| format!("{},", k * 7919 % 10_007));
    let values = repeat(size, |k| match k % 4 {
        0 => format!("x + {k},"),
        _ => format!("{},", k % 1009),
    });
    let length = size + 1;
    program(
        &format!("int table[{length}] = {{{constants} 1}};\n"),
        &format!("int local[{length}] = {{{values} y}};\nx = table[n] + local[n];\n"),
    )
}

/// `body`, with the locals `v0`, `v1` and so on set before it and printed after it.
fn with_locals(size: usize, body: &str) -> String {
    let definitions = repeat(size, |k| format!("int v{k} = a[{}];", k % 64));
    let uses = repeat(size, |k| format!("putint(v{k});"));
    program("", &format!("{definitions}{body}{uses}"))
}

/// Tests of one value, each of which guards a variable of its own.
fn tests(size: usize) -> String {
    let body = repeat(size, |k| format!("if (x == {k}) v{k} = v{k} + y;"));
    with_locals(size, &body)
}

/// The same in a loop, with globals.
fn counters(size: usize) -> String {
    let definitions = repeat(size, |k| format!("int v{k};"));
    let tests = repeat(size, |k| format!("if (a[x] == {k}) v{k} = v{k} + x;"));
    let uses = repeat(size, |k| format!("putint(v{k});"));
    let body = format!("while (x < n) {{\n{tests}x = x + 1;\n}}\n{uses}");
    program(&definitions, &body)
}

/// Exits of one loop, each of which has its own values for all the variables.
fn breaks(size: usize) -> String {
    let steps = repeat(size, |k| {
        format!("v{k} = v{k} * 3 + x; if (v{k} == y) break;")
    });
    with_locals(size, &format!("while (x) {{\n{steps}x = x - 1;\n}}\n"))
}

/// Edges that meet in an empty block, just before the phis of all the variables.
fn funnel(size: usize) -> String {
    let ways = repeat(size, |k| format!("if (getch() == {k}) break;"));
    let steps = repeat(size, |k| format!("v{k} = v{k} * 3 + x;"));
    let body = format!("if (x > y) {{\n{steps}}} else {{\nwhile (1) {{\n{ways}break;\n}}\n}}\n");
    with_locals(size, &body)
}

/// Loops inside one another, each of which changes a variable of its own.
fn nests(size: usize) -> String {
    let openings = repeat(size, |k| {
        format!("while (getch() > 48) {{ v{k} = v{k} + x;")
    });
    with_locals(size, &format!("getch();\n{openings}{}", "}".repeat(size)))
}
