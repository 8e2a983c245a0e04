//! The public call, which compiles text in memory.

use std::fs;
use std::process::Command;

use sysyc::{Compiled, Emit, OptLevel, Options, Registry, Renderer, Severity, compile};
use sysyc_frontend::limits::MAX_SOURCE_BYTES;
use sysyc_middle::pass::Pass;

const SUM: &str = "int a[64];
int main() {
    int i = 0, sum = 0;
    while (i < 64) { a[i] = getint(); i = i + 1; }
    while (i > 0) { i = i - 1; sum = sum + a[i]; }
    return sum;
}";

fn emitting(emit: Emit, level: OptLevel) -> Options {
    let mut options = Options::for_level(level);
    options.emit = emit;
    options
}

/// The message of the one diagnostic, which must be an error that leaves no output.
fn only_error(compiled: &Compiled) -> &str {
    let [error] = compiled.diagnostics.as_slice() else {
        panic!("{:?}", compiled.diagnostics);
    };
    assert_eq!((error.severity, &compiled.output), (Severity::Error, &None));
    &error.message
}

#[test]
fn each_output_is_that_of_the_command() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.sy"), SUM).unwrap();
    let kinds = [
        (Emit::Tokens, "tokens"),
        (Emit::Ast, "ast"),
        (Emit::Ir, "ir"),
        (Emit::Llvm, "llvm"),
        (Emit::Dot, "dot"),
        (Emit::Mir, "mir"),
        (Emit::Asm, "asm"),
        (Emit::Obj, "obj"),
        (Emit::Html, "html"),
    ];
    for (level, flag) in [(OptLevel::O0, "-O0"), (OptLevel::O2, "-O2")] {
        for (emit, kind) in kinds {
            let command = Command::new(env!("CARGO_BIN_EXE_sysyc"))
                .args([flag, "--emit", kind, "a.sy", "-o", "-"])
                .current_dir(&folder)
                .output();
            let compiled = compile("a.sy", SUM, &emitting(emit, level)).unwrap();
            assert!(
                compiled.output == Some(command.unwrap().stdout),
                "{flag} {kind}"
            );
        }
    }
}

#[test]
fn an_error_comes_back_with_its_place() {
    let text = "int main() {\r\n    return answer;\r\n}";
    let compiled = compile("b.sy", text, &Options::default()).unwrap();
    assert_eq!(only_error(&compiled), "`answer` is not defined");
    let (source, error) = (compiled.source.unwrap(), &compiled.diagnostics[0]);
    assert_eq!(&source.text()[error.span().unwrap().range()], "answer");
    let mut shown = Vec::new();
    Renderer::new(Some(&source), false)
        .render(error, &mut shown)
        .unwrap();
    assert!(String::from_utf8(shown).unwrap().contains("b.sy:2:12"));
}

#[test]
fn a_warning_comes_back_beside_the_output() {
    let compiled = compile(
        "a.sy",
        "int main() { int x; return x; }",
        &Options::default(),
    )
    .unwrap();
    let severities: Vec<_> = compiled.diagnostics.iter().map(|it| it.severity).collect();
    assert_eq!(severities, [Severity::Warning]);
    assert!(compiled.text().unwrap().contains("main:"));
}

#[test]
fn the_name_chooses_the_language() {
    let ir = compile("a.sy", SUM, &emitting(Emit::Ir, OptLevel::O0)).unwrap();
    let (ir, options) = (ir.text().unwrap(), Options::default());
    assert!(
        compile("a.ir", ir, &options)
            .unwrap()
            .text()
            .unwrap()
            .contains("main:")
    );
    assert!(
        compile("no extension", SUM, &options)
            .unwrap()
            .output
            .is_some()
    );
    assert_eq!(compile("a.sy", ir, &options).unwrap().output, None);
    only_error(&compile("a.ir", SUM, &options).unwrap());
    assert_eq!(
        only_error(&compile("a.ir", ir, &emitting(Emit::Ast, OptLevel::O0)).unwrap()),
        "tokens and syntax trees are shown for SysY and Cool, not for IR text"
    );
}

#[test]
fn too_large_a_text_is_an_error_of_the_program() {
    let compiled = compile(
        "a.sy",
        " ".repeat(MAX_SOURCE_BYTES + 1),
        &Options::default(),
    )
    .unwrap();
    assert!(only_error(&compiled).contains("limit on source size"));
}

#[test]
fn a_pass_that_panics_is_an_internal_error() {
    let mut registry = Registry::default();
    registry.register(Pass::function("crash", "Panics", |_, _| {
        panic!("on purpose")
    }));
    let mut options = Options::default();
    options.pipeline = registry.parse_pipeline("mem2reg,crash").unwrap();
    let error = compile("a.sy", SUM, &options).unwrap_err().to_string();
    assert!(
        error.contains("crash") && error.contains("on purpose"),
        "{error}"
    );
}
