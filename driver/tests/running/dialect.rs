//! `--dialect=extended`: what its programs do, and what it may not be joined with.

use crate::Folder;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/running/data/extended");

#[test]
fn programs_mean_the_same_at_every_level() {
    for flags in ["-O0", "-O1", "-O2", "-O0 --runner=interp"] {
        let command = format!("test '{PROGRAMS}' --dialect=extended --verify-each {flags}");
        Folder::new()
            .sysyc(&command)
            .shows(0, &["5 passed, 0 failed"]);
    }
}

#[test]
fn the_strict_error_for_each_feature_names_the_flag() {
    let folder = Folder::new();
    for (top, body) in [
        ("", "for (x = 0; x < 1; x = x + 1) {}"),
        ("", "do { x = 0; } while (x);"),
        ("", "switch (x) { case 1: break; }"),
        ("", "x++;"),
        ("", "--x;"),
        ("", "x *= 2;"),
        ("", "x <<= 2;"),
        ("", "x = x & 1;"),
        ("", "x = ~x;"),
        ("", "x = x ? 1 : 2;"),
        ("", "x = (int)1.5;"),
        ("", "x = 'a';"),
        ("", "static int s;"),
        ("", "if (x = 1) {}"),
        ("int f();", ""),
        ("int f(void) { return 0; }", ""),
        ("#define N 1", ""),
    ] {
        folder.write(
            "a.sy",
            &format!("{top}\nint main() {{ int x = 1; {body} return x; }}"),
        );
        folder
            .sysyc("a.sy")
            .shows(1, &["[E0105]", "`--dialect=extended`"]);
        folder
            .sysyc("a.sy --dialect=extended -Werror")
            .shows(0, &[]);
    }
}

#[test]
fn a_header_is_an_input_and_its_errors_are_its_own() {
    let folder = Folder::new();
    folder.write("a.sy", "#include \"a.h\"\nint main() { return f(); }");
    folder.write("a.h", "int f() { return 1; }");
    folder
        .sysyc("--dialect=extended a.sy -o a.h")
        .shows(2, &["would overwrite the input"]);
    folder.write("a.h", "\nint f() { return y; }");
    folder
        .sysyc("--dialect=extended a.sy")
        .shows(1, &["a.h:2:18"]);
}

#[test]
fn it_is_only_for_sysy_that_is_not_pedantic() {
    let folder = Folder::new();
    folder
        .sysyc("--dialect=extended --pedantic cases/sum.sy")
        .shows(2, &["`--pedantic` refuses"]);
    folder
        .sysyc("--dialect=extended -x c cases/sum.sy")
        .shows(2, &["only for a source in SysY"]);
}

#[test]
fn a_zero_in_an_initialiser_overwrites_an_earlier_assignment() {
    let folder = Folder::new();
    folder.write(
        "a.sy",
        "int main() { int b[3] = {b[1] = 5, 0}; return 10 * b[0] + b[1]; }",
    );
    folder.sysyc("run --dialect=extended a.sy").shows(50, &[]);
}
