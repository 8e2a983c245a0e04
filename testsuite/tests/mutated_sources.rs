//! Any bytes give the front end either well-formed IR or an error that can be shown.

use sysyc_frontend::{Diagnostics, Renderer, Severity, Source, check, lex, lower, parse};
use sysyc_testsuite::{find_files, mutation, workspace_root};

/// A longer file only makes each mutant slower.
const MAX_CORPUS_FILE: usize = 3000;

#[rustfmt::skip]
const DICTIONARY: &[&str] = &[
    "int ", "float ", "void ", "const ", "if ", "else ", "while ", "break;", "continue;", "return ",
    "main", "putf", "getarray", "starttime()", "for", "char ", "(", ")", "[", "]", "{", "}", "[]",
    "[0]", "{}", ",", ";", "=", "+", "-", "*", "/", "%", "!", "<", "==", "&&", "||", "++", "+=", "?",
    "0", "1.5", "2147483647", "-2147483648", "536870912", "0x", "0x1p-999", "1e99", "\"", "\"%d\"",
    "'", "\\", "/*", "*/", "//", "#define ", "\n", "\r", "\x0C", "\0", "；", "－", "（", "｛", "“",
    "中", "\u{A0}", "\u{FEFF}", "\u{2028}", "tensor ", "tensor int ", "@", " @ a",
];

#[test]
fn any_bytes_give_a_module_or_an_error() {
    let folders = [
        "testsuite/programs",
        "testsuite/files/diagnostics",
        "testsuite/files/lowering",
        "examples",
    ];
    let corpus: Vec<Vec<u8>> = (folders.iter())
        .flat_map(|folder| find_files(&workspace_root().join(folder), &["sy"]))
        .map(|path| std::fs::read(path).unwrap())
        .filter(|text| text.len() <= MAX_CORPUS_FILE)
        .collect();

    let (mut accepted, mut refused) = (0, 0);
    mutation::for_each_mutant(&corpus, DICTIONARY, |bytes| {
        *(if is_accepted(bytes) {
            &mut accepted
        } else {
            &mut refused
        }) += 1;
    });
    println!("{accepted} mutants were accepted and {refused} refused");
    assert!(
        accepted > 0 && refused > 0,
        "the mutants do not reach both outcomes"
    );
}

#[rustfmt::skip]
const EXTENDED_DICTIONARY: &[&str] = &[
    "for (", "do ", "switch (x) {", "case 1:", "default:", "static ", "break;", "continue;", "++", "--", " += ", " <<= ",
    " = ", " ? ", " : ", "~", " & ", "(int)", "(float)", "(void)", "'", "'a'", "\"", "(", ")", "{", "}", ";", "tensor ",
    "int f();", "\n#define x ", "\n#define show(a) ", "\n#if ", "\n#line 7\n", "#", "##", "\\\n", "；", "“", "中",
];

#[test]
fn so_they_do_in_the_extended_dialect() {
    let files = find_files(
        &workspace_root().join("driver/tests/running/data/extended"),
        &["sy"],
    );
    // With its header in place, no mutant needs a file.
    let header = std::fs::read_to_string(files[0].with_file_name("macros.h")).unwrap();
    let corpus: Vec<Vec<u8>> = (files.iter())
        .map(|path| std::fs::read_to_string(path).unwrap())
        .map(|text| {
            text.replacen("#include \"macros.h\"", &header, 1)
                .replace("#include", "//")
                .into_bytes()
        })
        .collect();
    let mut options = sysyc::Options::default();
    (options.sysy.dialect, options.verify_each) = (sysyc::Dialect::Extended, true);

    let (mut accepted, mut refused) = (0, 0);
    mutation::for_each_mutant(&corpus, EXTENDED_DICTIONARY, |bytes| {
        let emits = [
            sysyc::Emit::Ir,
            sysyc::Emit::Ir,
            sysyc::Emit::Ast,
            sysyc::Emit::Tokens,
        ];
        options.emit = emits[bytes.len() % emits.len()];
        let compiled = sysyc::compile("mutant.sy", bytes, &options).unwrap();
        let renderer = Renderer::new(compiled.source.as_ref(), false);
        for diagnostic in &compiled.diagnostics {
            renderer.render(diagnostic, &mut Vec::new()).unwrap();
        }
        let has_error = compiled
            .diagnostics
            .iter()
            .any(|it| it.severity == Severity::Error);
        assert_eq!(compiled.output.is_none(), has_error);
        *(if has_error {
            &mut refused
        } else {
            &mut accepted
        }) += 1;
    });
    assert!(accepted > 0 && refused > 0, "{accepted} and {refused}");
}

fn is_accepted(bytes: &[u8]) -> bool {
    let source = Source::decode("mutant.sy", bytes).unwrap();
    let mut diagnostics = Diagnostics::default();
    let tokens = lex(&source, &mut diagnostics);
    let ast = parse(&tokens, &mut diagnostics);
    let program = ast.as_ref().and_then(|ast| check(ast, &mut diagnostics));
    if let Some(program) = &program {
        sysyc_middle::ir::verify(&lower(program)).unwrap();
    }
    // Printing must not panic either.
    std::hint::black_box((tokens.to_string(), ast.map(|ast| ast.to_string())));

    let diagnostics = diagnostics.into_sorted();
    let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
    assert_eq!(program.is_none(), has_error);
    let renderer = Renderer::new(Some(&source), false);
    for diagnostic in diagnostics.iter().filter(|it| it.span().is_some()) {
        let mut shown = Vec::new();
        renderer.render(diagnostic, &mut shown).unwrap();
        let shown = String::from_utf8(shown).unwrap();
        let line = source.line(diagnostic.span().unwrap().start);
        assert!(shown.contains(&format!("mutant.sy:{line}:")), "{shown}");
    }
    program.is_some()
}
